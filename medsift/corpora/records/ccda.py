"""C-CDA and other CDA R2 documents: each is one note."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from medsift.corpora import xml_stream
from medsift.corpora.document import Record
from medsift.corpora.records.attachments import ELSEWHERE, attachment_text, from_base64
from medsift.corpora.records.cda_narrative import body_text, title_of
from medsift.corpora.records.markup import decoded
from medsift.corpora.records.notes import NoTextError, day, note
from medsift.corpora.rows import Options, content_id
from medsift.corpora.source import Source
from medsift.errors import InputError

_SOCIAL_SECURITY = "2.16.840.1.113883.4.1"
_PATIENT = "recordTarget/patientRole"
_SHARED_NUMBER = "only its patient's number, which several issuers use; those patients are kept, as root^extension"


class _Identifier(NamedTuple):
    root: str = ""
    extension: str = ""

    @property
    def full(self) -> str:
        return "^".join(filter(None, self))

    @property
    def local(self) -> str:
        return self.extension or self.root


def recognises(source: Source, head: str, options: Options) -> bool:
    return xml_stream.root_name(head) == "ClinicalDocument"


def read_together(sources: Sequence[Source], options: Options) -> Iterator[Record | InputError]:
    """Some products give all their documents one id, so a first reading finds the ids that tell nothing apart."""
    contents, issuers = defaultdict[str, dict[str, _Identifier]](dict), defaultdict[str, set[str]](set)
    for _, found in _documents(sources):
        if not isinstance(found, InputError):
            patient = _patient(found.element)
            contents[_first_id(found.element, "id").full][_digest(found.element)] = patient
            issuers[patient.local].add(patient.root)
    told = set[tuple[str, str]]()

    def tell_once(source: Source, shared: str, why: str) -> None:
        if (shared, why) not in told:
            told.add((shared, why))
            options.on_skipped(source.path, why)

    for source, found in _documents(sources):
        if isinstance(found, InputError):
            yield found
            continue
        id, patient = _first_id(found.element, "id").full, _patient(found.element)
        if id and (count := len(contents[id])) > 1:
            tell_once(source, id, f"only its id, which {count:,} different documents share; each is kept, as id#digest")
        if not id or len(contents[id]) > 1:
            id = f"{id}#{_digest(found.element)}".lstrip("#")
        patient_id = patient.local
        if len(issuers[patient.local]) > 1:
            patient_id = patient.full
            tell_once(source, patient.local, _SHARED_NUMBER)
        parents = list(_parents(found.element))
        shared = [parent for parent in parents if len(contents[parent]) > 1]
        parents += [f"{old}#{digest}" for old in shared for digest, owner in contents[old].items() if owner == patient]
        try:
            values = _fields(source, found.element, options) | {"id": id, "patient_id": patient_id}
            yield note(source, found.line, values, tuple(parents))
        except NoTextError as error:
            options.on_skipped(source.path, str(error))
        except ValueError as error:
            yield InputError(source.path, found.line, str(error))


def _documents(sources: Sequence[Source]) -> Iterator[tuple[Source, xml_stream.Found | InputError]]:
    for source in sources:
        try:
            for found in xml_stream.elements(source, "{*}ClinicalDocument"):
                yield source, found
        except InputError as error:
            yield source, error


def _fields(source: Source, document: Any, options: Options) -> dict[str, Any]:
    if len(_all(document, "recordTarget")) > 1:
        raise ValueError("the document is about more than one patient; export one for each")
    if not (text := body_text(document) or _unstructured(document, source, options)):
        raise NoTextError("the document has no narrative")
    return {
        "text": text,
        "title": title_of(document),
        "type": " ".join(_attribute(document, "code", "displayName").split()),
        "visit_id": _first_id(document, "componentOf/encompassingEncounter/id").local,
        "date": day(_attribute(document, "effectiveTime", "value")),
        "sex": {"F": "female", "M": "male"}.get(_attribute(document, f"{_PATIENT}/patient/administrativeGenderCode")),
        "birth_date": day(_attribute(document, f"{_PATIENT}/patient/birthTime", "value")),
    }


def _parents(document: Any) -> Iterator[str]:
    for link in _all(document, "relatedDocument"):
        if link.get("typeCode") == "RPLC":
            yield from (id.full for id in _ids(link, "parentDocument/id") if id.full)


def _unstructured(document: Any, source: Source, options: Options) -> str:
    for body in _all(document, "component/nonXMLBody/text"):
        content = "".join([body.text or "", *(child.tail or "" for child in body)]).strip()
        if not content and _all(body, "reference"):
            raise NoTextError(ELSEWHERE)
        if body.get("compression"):
            raise NoTextError("its attachment is compressed; export it without compression")
        if body.get("representation") != "B64":
            return decoded(content)
        media_type = body.get("mediaType", "")
        return attachment_text(from_base64(content), media_type, lambda why: options.on_skipped(source.path, why))
    return ""


def _digest(document: Any) -> str:
    header = (*_patient(document), _attribute(document, "effectiveTime", "value"), title_of(document))
    bodies = ("".join(body.itertext()) for body in _all(document, "component"))
    return content_id(*header, _first_id(document, "componentOf/encompassingEncounter/id"), *bodies)[:12]


def _all(element: Any, path: str) -> list[Any]:
    return list(element.iterfind("/".join(f"{{*}}{step}" for step in path.split("/"))))


def _attribute(element: Any, path: str, name: str = "code") -> str:
    return next((each.get(name, "").strip() for each in _all(element, path)), "")


def _ids(element: Any, path: str) -> list[_Identifier]:
    # With a null flavour, a root says only what kind of number is missing.
    known = (id for id in _all(element, path) if id.get("extension") or not id.get("nullFlavor"))
    return [_Identifier(id.get("root", "").strip(), id.get("extension", "").strip()) for id in known]


def _first_id(element: Any, path: str) -> _Identifier:
    return next(iter(_ids(element, path)), _Identifier())


def _patient(document: Any) -> _Identifier:
    return min(_ids(document, f"{_PATIENT}/id"), key=lambda id: id.root == _SOCIAL_SECURITY, default=_Identifier())
