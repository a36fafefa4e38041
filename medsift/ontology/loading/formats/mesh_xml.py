"""NLM's MeSH XML: descriptors, supplementary records and pharmacological actions."""

from collections.abc import Iterator, Sequence

from medsift.corpora.source import Source
from medsift.corpora.xml_stream import Element, elements, root_name
from medsift.errors import InputError
from medsift.ontology.loading.formats.mesh_records import IDENTIFIER, MeshRecord, terminologies
from medsift.ontology.loading.terminology import Terminology

_RECORDS = {
    "DescriptorRecordSet": "DescriptorRecord",
    "SupplementalRecordSet": "SupplementalRecord",
    "PharmacologicalActionSet": "PharmacologicalAction",
    "PharmacologicalActionSubstanceSet": "Substance",
}
_REFERRED = "DescriptorReferredTo/DescriptorUI"


def recognises(source: Source, head: str) -> bool:
    return root_name(head) in _RECORDS


def read(sources: Sequence[Source]) -> Iterator[Terminology]:
    for source in sources:
        yield from terminologies(source, _records(source))


def _records(source: Source) -> Iterator[MeshRecord]:
    tag = _RECORDS[root_name(source.head())]
    for found in elements(source, tag):
        if isinstance(found, InputError):
            raise found
        element = found.element
        if tag == "PharmacologicalAction":
            actions = _texts(element, _REFERRED)
            records = [MeshRecord(code, "", actions=actions) for code in _texts(element, "*/Substance/RecordUI")]
        elif tag == "Substance":
            records = [MeshRecord(_text(element, "RecordUI"), "", actions=_texts(element, f"*/*/{_REFERRED}"))]
        else:
            records = [_record(element, "Descriptor" if tag == "DescriptorRecord" else tag)]
        if not all(IDENTIFIER.fullmatch(each.id) and (each.name or "Record" not in tag) for each in records):
            raise InputError(source.path, found.line, "the record has no MeSH id or no name; get the file again")
        yield from records


def _record(element: Element, kind: str) -> MeshRecord:
    record = MeshRecord(_text(element, f"{kind}UI"), _text(element, f"{kind}Name/String"))
    record.tree_numbers = _texts(element, "TreeNumberList/TreeNumber")
    record.actions = _texts(element, f"PharmacologicalActionList/PharmacologicalAction/{_REFERRED}")
    record.mapped_to = _texts(element, f"HeadingMappedToList/HeadingMappedTo/{_REFERRED}")
    relations = element.iterfind("ConceptList/Concept/ConceptRelationList/ConceptRelation")
    not_narrower = {_text(each, "Concept2UI") for each in relations if each.get("RelationName") in ("BRD", "REL")}
    for concept in element.iterfind("ConceptList/Concept"):
        names = _texts(concept, "TermList/Term/String")
        if concept.get("PreferredConceptYN") == "Y":
            record.synonyms += names
        else:
            others = record.related if _text(concept, "ConceptUI") in not_narrower else record.narrower
            others.append([*_texts(concept, "ConceptName/String"), *names])
    return record


def _texts(element: Element, path: str) -> list[str]:
    return [" ".join(found.text.split()) for found in element.iterfind(path) if found.text]


def _text(element: Element, path: str) -> str:
    return next(iter(_texts(element, path)), "")
