"""Which module reads a file. A new format is a module with `recognises` and `read`, listed in READERS."""

import re
from typing import Protocol

from medsift.corpora import json_rows, plain_text, tables
from medsift.corpora.rows import Options, Rows
from medsift.corpora.source import Source


class Reader(Protocol):
    def recognises(self, source: Source, head: str, options: Options) -> bool: ...

    def read(self, source: Source, options: Options) -> Rows: ...


READERS: tuple[Reader, ...] = (json_rows, tables, plain_text)  # the first to recognise a file reads it

# These often come as .txt or .json, and would pass for one long note or for rows with strange columns.
_UNREAD = {
    name: re.compile(opening)
    for name, opening in {
        "PDF": r"%PDF-",
        "zip, Excel or Word": r"PK\x03\x04",
        "bzip2": r"BZh\d1AY",
        "RTF": r"\s*\{\\rtf",
        "XML or HTML": r"(?i)\s*<(\?xml|!doctype|html|doc>|[\w:]+\s+xmlns|PubmedArticle)",
        "FHIR": r'\s*\{[^{]*"resourceType"\s*:',
        "HL7 v2": r"\s*(MSH|FHS|BHS)\|",
        "MEDLINE": r"\s*PMID- ",
        "RIS": r"(.*\n){0,8}TY  - ",
        "OHSUMED": r"\s*\.I \d+\s+\.[A-Z]\s",
        "PubTator": r"\s*\d+\|t\|",
        "USPTO Green Book": r"(.*\n)?PATN\s+WKU ",
    }.items()
}


def reader_for(source: Source, options: Options) -> Reader | str:
    """The file's reader, or the reason why it has none."""
    head = source.head()
    name = next((name for name, opening in _UNREAD.items() if opening.match(head)), None)
    reader = None if name else next((each for each in READERS if each.recognises(source, head, options)), None)
    if reader is plain_text and "\0" in head.rstrip("\0\r\n"):
        name, reader = "binary", None
    return reader or f"{name or source.suffix} files cannot be read; convert it to JSON Lines, CSV or plain text"
