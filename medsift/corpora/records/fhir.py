"""FHIR R4 notes (DocumentReference, DiagnosticReport, Composition), joined to their patients, visits and codes."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from medsift.corpora.document import Change, Removal
from medsift.corpora.json_rows import at
from medsift.corpora.records import fhir_links
from medsift.corpora.records.attachments import ELSEWHERE, attachment_text, from_base64
from medsift.corpora.records.fhir_links import NOTES, Links, Visit, attachments, is_withdrawn, reference
from medsift.corpora.records.fhir_resources import Resource, address, resources, string
from medsift.corpora.records.markup import html_text, titled
from medsift.corpora.records.notes import NoTextError, note
from medsift.corpora.rows import MAX_NESTING, TOO_DEEP, Options, content_id
from medsift.corpora.source import Source
from medsift.errors import InputError

_SIGNS = re.compile(
    r'"resourceType"\s*:\s*"[A-Z]'
    r'|"content"\s*:\s*\[\s*\{\s*"attachment"|"presentedForm"\s*:'  # with sorted keys, a long attachment comes first
    r'|"requiresAccessToken"\s*:|"exportId".{0,200}"eventId"'  # a bulk export's manifest and log
)
_BEST_FORMS = ("text/plain", "html", "xml", "rtf")


def recognises(source: Source, head: str, options: Options) -> bool:
    return re.match(r'\s*(\[\s*)?\{\s*"', head) is not None and _SIGNS.search(head) is not None


def read_together(sources: Sequence[Source], options: Options) -> Iterator[Change | InputError]:
    links, kinds = Links(), []
    for source in sources:
        kinds.append(set[str]())
        for resource in resources(source):
            if isinstance(resource, InputError):
                yield resource
            else:
                links.add(resource)
                kinds[-1].add(resource.type)
        if not kinds[-1] & {*NOTES, "Patient", "Encounter", "Condition", "Binary"}:
            options.on_skipped(source.path, "it holds no FHIR notes, patients, encounters or conditions")
    links.finish()

    def again(*wanted: str) -> Iterator[tuple[Source, Resource]]:
        for source in (source for source, held in zip(sources, kinds, strict=True) if held.intersection(wanted)):
            for resource in resources(source):
                if isinstance(resource, Resource) and resource.type in wanted and not links.is_outdated(resource):
                    yield source, resource

    waiting = defaultdict[str, list[tuple[Source, Resource]]](list)  # for a Binary that holds their text
    wordless = Counter[Source]()
    for source, resource in again(*NOTES):
        if _is_only_results(resource):
            wordless[source] += 1
        elif binary := _binary(resource, links):
            waiting[binary].append((source, resource))
        else:
            yield from _changes(source, resource, attachments(resource.content), links, options)
    for _, content in again("Binary") if waiting else ():
        for source, resource in waiting.pop(content.key, ()):
            yield from _changes(source, resource, [content.content], links, options)
    for source, count in wordless.items():
        options.on_skipped(source.path, f"DiagnosticReports with coded results and no text: {count}")


def _is_only_results(resource: Resource) -> bool:
    """As most laboratory reports are, in such numbers that they are counted instead of named."""
    worded = resource.content.keys() & {"presentedForm", "text", "conclusion"}
    return resource.type == "DiagnosticReport" and not worded and not is_withdrawn(resource.content)


def _binary(resource: Resource, links: Links) -> str:
    forms = sorted(attachments(resource.content), key=_preference)
    keys = [] if any(string(form, "data") for form in forms) else [address(string(form, "url")) for form in forms]
    return next((key for key in map(links.resolve, keys) if key in links.binaries), "")


def _changes(
    source: Source, resource: Resource, forms: list[Any], links: Links, options: Options
) -> Iterator[Change | InputError]:
    name = resource.key or resource.type

    def on_skipped(why: str) -> None:
        options.on_skipped(source.path, f"{name}: {why}")

    twins = links.twins(resource)
    withdrawn = is_withdrawn(resource.content) or (bool(twins) and all(twin.withdrawn for twin in twins))
    fields = _fields(resource, links)
    if withdrawn:
        if fields["id"]:
            yield Removal(fields["id"], str(source.path), resource.line, fields["patient_id"])
        return
    if twins and resource.type == "DiagnosticReport":
        return
    try:
        fields["text"] = _text(resource, forms, on_skipped)
        fields["id"] = fields["id"] or content_id(fields["patient_id"], fields["date"], fields["text"])
        # An earlier run may have had the report without its twin.
        replaced = (*_replaced(resource, links), *(twin.key for twin in twins))
        yield note(source, resource.line, fields, tuple(dict.fromkeys(map(_note_id, replaced))))
    except NoTextError as error:
        on_skipped(str(error))
    except ValueError as error:
        yield InputError(source.path, resource.line, f"{name}: {error}")


def _note_id(key: str) -> str:
    """Each type of resource numbers its own from 1, so only the usual type can go without its name."""
    return key.removeprefix("DocumentReference/").removeprefix("urn:uuid:")


def _plain_id(key: str) -> str:
    return re.sub(r"^(\w+\?identifier=([^|]*\|)?|Patient/|Encounter/|urn:uuid:)", "", key)


def _fields(resource: Resource, links: Links) -> dict[str, Any]:
    content = resource.content
    visit = links.resolve(fhir_links.encounter(content))
    known = links.visits.get(visit, Visit()) if visit else Visit()
    patient = links.resolve(fhir_links.subject(content) or known.patient)
    inside = fhir_links.person(fhir_links.contained(content, string(content, "subject.reference")))
    person = links.people.get(patient, inside) if patient else inside
    return {
        "id": _note_id(resource.key),
        "title": string(content, "title", "description", "content.attachment.title"),
        "type": " ".join(
            string(content, "type.text", "type.coding.display", "code.text", "code.coding.display").split()
        ),
        "patient_id": _plain_id(patient),
        "visit_id": _plain_id(visit),
        "date": fhir_links.note_date(content) or known.date,
        "sex": person.sex,
        "birth_date": person.birth_date,
        "codes": links.codes(visit, patient) if visit else [],
        "status": string(content, "docStatus", "status"),
        "author": string(content, "author.display", "resultsInterpreter.display", "performer.display"),
    }


def _replaced(resource: Resource, links: Links) -> Iterator[str]:
    for link in at(resource.content, "relatesTo"):
        if string(link, "code") == "replaces":
            by_identifier = {"target": {"identifier": at(link, "targetIdentifier")}}
            for holder, path in ((link, "target"), (link, "targetReference"), (by_identifier, "target")):
                yield links.resolve(reference(holder, path, resource.type))


def _text(resource: Resource, forms: list[Any], on_partial: Callable[[str], object]) -> str:
    content = resource.content
    if resource.type == "Composition":
        text = _sections(content) or html_text(string(content, "text.div"))
    elif resource.type == "DocumentReference":  # whose own narrative only describes the reference
        text = _attached(content, forms, on_partial)
    else:
        conclusion = string(content, "conclusion")
        try:
            text = _attached(content, forms, on_partial) or html_text(string(content, "text.div"))
        except NoTextError as error:
            if not (text := html_text(string(content, "text.div"))) and not conclusion:
                raise
            on_partial(f"in part, {error}")
        if " ".join(conclusion.split()) not in " ".join(text.split()):
            text = f"{text}\n\n{titled('Conclusion', [conclusion])}".strip()
    if not text.strip():
        raise NoTextError("it has no text")
    return text


def _attached(content: Any, forms: list[Any], on_partial: Callable[[str], object]) -> str:
    """Attachments of different types are forms of one note, and those of one type are its parts."""
    unread, texts, chosen = "", list[str](), None
    for form in sorted(forms, key=_preference):
        form = fhir_links.contained(content, string(form, "url")) or form
        if chosen not in (None, string(form, "contentType")):
            continue
        try:
            if not string(form, "data") and string(form, "url"):
                raise NoTextError(ELSEWHERE)
            if text := attachment_text(from_base64(string(form, "data")), string(form, "contentType"), on_partial):
                texts, chosen = [*texts, text], string(form, "contentType")
        except NoTextError as error:
            unread = unread or str(error)
            if chosen is not None:
                on_partial(f"in part, {error}")
    if unread and not texts:
        raise NoTextError(unread)
    return "\n\n".join(dict.fromkeys(texts))


def _preference(form: Any) -> int:
    media_type = string(form, "contentType").partition(";")[0]
    return next((rank for rank, best in enumerate(_BEST_FORMS) if media_type.endswith(best)), len(_BEST_FORMS))


def _sections(parent: Any, depth: int = 0) -> str:
    if depth > MAX_NESTING:
        raise ValueError(TOO_DEEP)
    texts = []
    for section in at(parent, "section"):
        parts = (html_text(string(section, "text.div")), _sections(section, depth + 1))
        texts.append(titled(string(section, "title", "code.text", "code.coding.display"), parts))
    return "\n\n".join(filter(None, texts))
