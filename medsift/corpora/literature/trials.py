"""ClinicalTrials.gov: the JSON of its second API and its downloads, and the `clinical_study` XML before that."""

import re
from collections.abc import Callable, Iterator
from typing import Any

from medsift.corpora import json_rows, xml_stream
from medsift.corpora.document import Record
from medsift.corpora.literature.article import Article, heading, keyword, paragraphs, xml_articles
from medsift.corpora.literature.spellings import published
from medsift.corpora.rows import Options
from medsift.corpora.source import SURROGATE, Source
from medsift.corpora.xml_stream import Element
from medsift.errors import InputError

# Each field's path in the JSON, below `protocolSection`, and in the XML.
_PATHS = {
    "id": ("identificationModule.nctId", "id_info/nct_id"),
    "title": ("identificationModule.briefTitle", "brief_title"),
    "official title": ("identificationModule.officialTitle", "official_title"),
    "acronym": ("identificationModule.acronym", "acronym"),
    "summary": ("descriptionModule.briefSummary", "brief_summary/textblock"),
    "description": ("descriptionModule.detailedDescription", "detailed_description/textblock"),
    "conditions": ("conditionsModule.conditions", "condition"),
    "keywords": ("conditionsModule.keywords", "keyword"),
    "interventions": ("armsInterventionsModule.interventions.name", "intervention/intervention_name"),
    "other names": ("armsInterventionsModule.interventions.otherNames", "intervention/other_name"),
    "intervention details": ("armsInterventionsModule.interventions.description", "intervention/description"),
    "primary outcomes": ("outcomesModule.primaryOutcomes.measure", "primary_outcome/measure"),
    "secondary outcomes": ("outcomesModule.secondaryOutcomes.measure", "secondary_outcome/measure"),
    "eligibility": ("eligibilityModule.eligibilityCriteria", "eligibility/criteria/textblock"),
    "sex": ("eligibilityModule.sex", "eligibility/gender"),
    "minimum age": ("eligibilityModule.minimumAge", "eligibility/minimum_age"),
    "maximum age": ("eligibilityModule.maximumAge", "eligibility/maximum_age"),
    "status": ("statusModule.overallStatus", "overall_status"),
    "start": ("statusModule.startDateStruct.date", "start_date"),
    "study type": ("designModule.studyType", "study_type"),
    "phases": ("designModule.phases", "phase"),
    "enrollment": ("designModule.enrollmentInfo.count", "enrollment"),
    "sponsor": ("sponsorCollaboratorsModule.leadSponsor.name", "sponsors/lead_sponsor/agency"),
    "countries": ("contactsLocationsModule.locations.country", "location_countries/country"),
    "citations": ("referencesModule.references.pmid", "reference/PMID | results_reference/PMID"),
}
_LISTED = ("official title", "acronym", "conditions", "interventions", "other names")
_PROSE = ("description", "intervention details", "primary outcomes", "secondary outcomes", "eligibility")
_PER_YEAR = {"year": 1, "month": 12, "week": 52.18, "day": 365.25, "hour": 8766, "minute": 525_960}


def recognises(source: Source, head: str, options: Options) -> bool:
    in_json = re.match(r"\s*+\[?\s*+\{", head) and re.search(r'"protocolSection"\s*:', head)
    return bool(in_json) or xml_stream.root_name(head) == "clinical_study"


def read(source: Source, options: Options) -> Iterator[Record | InputError]:
    if xml_stream.root_name(source.head()):
        yield from xml_articles(source, ["clinical_study"], _from_xml, concatenated=True)
        return
    for row in json_rows.read(source, options):
        if isinstance(row, InputError):
            yield row
            continue
        for study in json_rows.at(row.values, "studies") if "studies" in row.values else [row.values]:
            yield _from_json(study).record(source, row.line)


def _from_xml(study: Element) -> Article:
    def values(name: str) -> list[str]:
        # A text block is wrapped and indented, with an empty line between its paragraphs.
        blocks = (re.split(r"\n\s*\n", each.text or "") for each in study.xpath(_PATHS[name][1]))
        return ["\n".join(" ".join(part.split()) for part in block).strip() for block in blocks]

    terms = study.xpath("condition_browse/mesh_term/text() | intervention_browse/mesh_term/text()")
    return _article(values, [heading(term.strip()) for term in terms])


def _from_json(study: Any) -> Article:
    def strings(value: Any, path: str) -> list[str]:
        found = (str(each) for each in json_rows.at(value, path) if isinstance(each, str | int | float))
        return [SURROGATE.sub("\ufffd", text).strip() for text in found]

    meshes = [
        heading("".join(strings(mesh, "term")), "".join(strings(mesh, "id")))
        for module in ("conditionBrowseModule", "interventionBrowseModule")
        for mesh in json_rows.at(study, f"derivedSection.{module}.meshes")
    ]
    return _article(lambda name: strings(study, f"protocolSection.{_PATHS[name][0]}"), meshes)


def _article(values: Callable[[str], list[str]], headings: list[str]) -> Article:
    every = {name: list(dict.fromkeys(filter(None, values(name)))) for name in _PATHS}
    one = {name: next(iter(found), "") for name, found in every.items()}
    if not one["id"]:
        return Article()
    listed = "\n".join(f"{name.capitalize()}: {'; '.join(every[name])}" for name in _LISTED if every[name])
    prose = ["\n".join([f"{name.capitalize()}:", *every[name]]) for name in _PROSE if every[name]]
    phases = re.findall(r"(early)?[ _]?phase ?(\d)", " ".join(every["phases"]).lower())
    return Article(
        own_id=one["id"],
        title=one["title"] or one["official title"],
        abstract=one["summary"],
        text=paragraphs(listed, *prose),
        date=published(one["start"]),
        type="trial",
        codes=[*headings, *map(keyword, every["keywords"])],
        more={
            **{name: every[name] for name in ("conditions", "interventions", "countries", "citations")},
            "recruitment": _words(one["status"]),
            "study_type": _words(one["study type"]),
            "phases": [f"{early} phase {number}".strip() for early, number in phases],
            "sponsor": one["sponsor"],
            "enrollment": int(count[0]) if (count := re.match(r"\d{1,12}", one["enrollment"])) else None,
            "eligible_sex": _words(one["sex"]).replace("both", "all"),
            "minimum_age": _years(one["minimum age"]),
            "maximum_age": _years(one["maximum age"]),
        },
    )


def _words(label: str) -> str:
    """`ACTIVE_NOT_RECRUITING` and `Active, not recruiting` are one status."""
    return " ".join(re.findall(r"[a-z]+", label.lower()))


def _years(age: str) -> float | None:
    found = re.match(rf"(\d{{1,6}}) ({'|'.join(_PER_YEAR)})", age.lower())
    return round(int(found[1]) / _PER_YEAR[found[2]], 4) if found else None
