"""A Word (.docx) file is one note, read as it would stand with its tracked changes accepted."""

import re
import zipfile
import zlib
from collections.abc import Iterator
from typing import IO, Any

from medsift.corpora.document import Record
from medsift.corpora.records.markup import local_name, parsed_xml, table_row
from medsift.corpora.records.notes import whole_file
from medsift.corpora.rows import Options
from medsift.corpora.source import MAX_RECORD, TOO_LARGE, Source

ZIP_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError, OSError)

_PARTS = [re.compile(rf"word/{name}\d*\.xml") for name in ("header", "document", "footnotes", "endnotes", "footer")]
_CHARACTERS = {"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_UNSEEN = frozenset({"del", "moveFrom", "Fallback", "pPr"})  # a fallback repeats a text box for older programs
_HIDING = frozenset({"vanish", "strike", "dstrike"})


def is_office_file(source: Source, head: str, folder: str) -> bool:
    """Whether it is a zip with parts in this folder, which is how Word's and Excel's files differ."""
    if not head.startswith("PK\x03\x04"):
        return False
    try:
        with source.binary() as stream, zipfile.ZipFile(stream) as package:
            return any(name.startswith(folder) for name in package.namelist())
    except (*ZIP_DAMAGE, ValueError):
        return False


def recognises(source: Source, head: str, options: Options) -> bool:
    return is_office_file(source, head, "word/") or source.suffix == ".docx"


def read(source: Source, options: Options) -> Iterator[Record]:
    with source.binary() as stream:
        yield from whole_file(source, options, lambda: word_text(stream))


def word_text(stream: IO[bytes]) -> str:
    try:
        with zipfile.ZipFile(stream) as package:
            parts = [part for pattern in _PARTS for part in package.infolist() if pattern.fullmatch(part.filename)]
            if sum(part.file_size for part in parts) > MAX_RECORD:
                raise ValueError(TOO_LARGE)
            texts = [_text(parsed_xml(package.read(part))).strip() for part in parts]
    except ZIP_DAMAGE:
        raise ValueError("the Word file is cut short, damaged or locked; save it again without a password") from None
    return "\n\n".join(dict.fromkeys(filter(None, texts)))  # odd and even pages often have the same header


def _text(element: Any) -> str:
    name = local_name(element)
    if name == "t":
        return str(element.text or "")
    if name in _UNSEEN or (name == "r" and _is_hidden(element)):
        return ""
    parts = [_text(child) for child in element]
    if name == "tr":
        cells = [part.strip() for child, part in zip(element, parts, strict=True) if local_name(child) in ("tc", "sdt")]
        return f"{table_row(cells)}\n"
    text = _CHARACTERS.get(name) or "".join(parts)
    if name == "p":
        return f"- {text}\n" if text and element.find("{*}pPr/{*}numPr") is not None else f"{text}\n"
    return f"\n{text}" if name == "txbxContent" else text


def _is_hidden(run: Any) -> bool:
    marks = (mark for mark in run.iterfind("{*}rPr/*") if local_name(mark) in _HIDING)
    return any(not {"0", "false", "off"}.intersection(mark.values()) for mark in marks)
