"""What the readers of records share: checked fields, the place of a note that has no row, and names for codes."""

import re
from collections.abc import Callable, Iterator
from pathlib import PurePosixPath
from typing import Any

from medsift.corpora.document import Record
from medsift.corpora.rows import DocumentMaker, Options
from medsift.corpora.source import Source
from medsift.errors import InputError

_MAKER = DocumentMaker(Options(kind="note"), lambda: iter(()))
_DATE_IN_NAME = re.compile(r"(?<!\d)(?:19|20)\d\d-(?:0[1-9]|1[0-2])-(?:0[1-9]|[12]\d|3[01])(?!\d)")
_PREFIXES = {
    "SNOMEDCT": "http://snomed.info/sct urn:oid:2.16.840.1.113883.6.96 SCT",
    "ICD10CM": "http://hl7.org/fhir/sid/icd-10-cm urn:oid:2.16.840.1.113883.6.90 I10C I10 ICD10 ICD-10 ICD-10-CM",
    "ICD10": "http://hl7.org/fhir/sid/icd-10 urn:oid:2.16.840.1.113883.6.3",
    "ICD9CM": "http://hl7.org/fhir/sid/icd-9-cm urn:oid:2.16.840.1.113883.6.103 I9C I9CDX I9 ICD9 ICD-9 ICD-9-CM",
}
_SYSTEMS = {system: prefix for prefix, systems in _PREFIXES.items() for system in systems.split()}


class NoTextError(Exception):
    """The content is sound but holds no words to read, as a scan does. The note is named and passed over."""


def note(source: Source, line: int | None, values: dict[str, Any], replaces: tuple[str, ...] = ()) -> Record:
    """Holds the values to the same rules as a table's cells. Raises ValueError."""
    document = _MAKER.document(values)
    return Record(document, str(source.path), line, replaces=tuple(id for id in replaces if id and id != document.id))


def curie(system: str, code: str) -> str:
    """Empty for a site's own code, which no terminology could explain."""
    return f"{_SYSTEMS[system]}:{code}" if code and system in _SYSTEMS else ""


def day(timestamp: str) -> str:
    """HL7's YYYY[MM[DD...]] as YYYY-MM-DD. The day stays the sender's own, whatever the time zone."""
    parts = re.match(r"(\d{4})-?(\d\d)?-?(\d\d)?", timestamp.strip())
    if not parts:
        return timestamp
    return "" if parts[1] == "0000" else "-".join(part for part in parts.groups() if part and part != "00")


def file_fields(source: Source, options: Options, id: str) -> dict[str, Any]:
    """What its place says of a file that is one note."""
    if not options.patient_folders:
        return {"id": id}
    path = PurePosixPath(source.name)
    if len(path.parts) < 2:
        raise InputError(source.path, None, "it is in no patient's folder; name the folder that holds those folders")
    date = _DATE_IN_NAME.search(path.name)
    return {"id": id, "patient_id": path.parts[0], "date": date and date[0]}


def whole_file(source: Source, options: Options, text: Callable[[], str]) -> Iterator[Record]:
    """A file that is one note, named by its path. The suffix stays, since a letter is often kept in two forms."""
    fields = file_fields(source, options, source.uncompressed_name)
    try:
        if not (words := text()):
            raise NoTextError("it holds no text")
        yield note(source, None, fields | {"text": words})
    except NoTextError as error:
        options.on_skipped(source.path, str(error))
    except ValueError as error:
        raise InputError(source.path, None, str(error)) from None
