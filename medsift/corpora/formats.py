"""Which module reads a file. A new format is a module with `recognises` and `read`, listed in READERS."""

import re
from collections.abc import Iterator, Sequence
from typing import Protocol, runtime_checkable

from medsift.corpora import exported, json_rows, plain_text, tables
from medsift.corpora.document import Change
from medsift.corpora.literature import (
    citation_tables,
    jats,
    mediawiki,
    medline,
    ohsumed,
    patents,
    pubmed_xml,
    pubtator,
    ris,
    trec_text,
    trials,
)
from medsift.corpora.records import ccda, excel, fhir, hl7, pages, pdf, word
from medsift.corpora.rows import Options, Row
from medsift.corpora.source import Source
from medsift.errors import InputError


class FileReader(Protocol):
    def recognises(self, source: Source, head: str, options: Options) -> bool: ...

    def read(self, source: Source, options: Options) -> Iterator[Row | Change | InputError]: ...


@runtime_checkable
class JointReader(Protocol):
    """Is given all of its files in the run at once, because they refer to one another."""

    def recognises(self, source: Source, head: str, options: Options) -> bool: ...

    def read_together(self, sources: Sequence[Source], options: Options) -> Iterator[Change | InputError]: ...


Reader = FileReader | JointReader

# The first to recognise a file reads it. These know a format by its content.
READERS: tuple[Reader, ...] = (
    exported,
    # Records
    *(pdf, word, excel, pages, ccda, hl7, fhir),
    # Literature
    pubmed_xml,
    jats,
    patents,
    trials,
    mediawiki,
    medline,
    ris,
    ohsumed,
    trec_text,
    pubtator,
    citation_tables,
)
_GENERAL: tuple[Reader, ...] = (json_rows, tables, plain_text)

# Where no reader claims them, these would pass for one long note or for rows with strange columns.
_UNREAD = {
    name: re.compile(opening)
    for name, opening in {
        "pre-2005 USPTO": r"(.*\n)?PATN\s+WKU |(?s:.{0,200})<(!DOCTYPE )?(PATDOC|patent-application-publication)\b",
        "Office": r"PK\x03\x04",
        "RTF": r"\s*\{\\rtf",
        "XML or HTML": r"(?i)\s*<(\?xml|!doctype|html|[\w:]+\s+xmlns)",
        "FHIR": r'\s*\{[^{]*"resourceType"\s*:',
        "HL7 v2": r"\s*(MSH|FHS|BHS)\|",
    }.items()
}


def reader_for(source: Source, options: Options) -> Reader | str:
    """The file's reader, or the reason why it has none."""
    head = source.head()
    name = next((name for name, opening in _UNREAD.items() if opening.match(head)), None)
    candidates = READERS if name else READERS + _GENERAL
    reader = next((each for each in candidates if each.recognises(source, head, options)), None)
    if reader is plain_text and "\0" in head.rstrip("\0\r\n"):
        name, reader = "binary", None
    if not reader and not head:
        return "the file is empty"
    return reader or f"this {name or source.suffix} file cannot be read; convert it to JSON Lines, CSV or plain text"
