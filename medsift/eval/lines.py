"""What the files of topics, judgements and runs have in common: lines of cells, and ids without white space."""

import csv
import re
from collections.abc import Iterator
from urllib.parse import quote

from medsift.corpora.source import MAX_RECORD, UNDECODABLE, Source, has_surrogates
from medsift.errors import InputError

_UNWRITABLE = re.compile(r"[\s\x00]|^#")


def escaped(id: str) -> str:
    """An id as one column of a TREC file: `note 1` becomes `note%201`. Escaping twice changes nothing more."""
    return _UNWRITABLE.sub(lambda found: quote(found[0]), id)


def data_lines(source: Source, comment: str = "#") -> Iterator[tuple[int, str]]:
    """The numbered lines that are neither blank nor begin with `comment`."""
    for number, line in enumerate(source.lines(), 1):
        if has_surrogates(line):
            raise InputError(source.path, number, UNDECODABLE)
        if "\0" in line:
            raise InputError(source.path, number, "the line holds a NUL character; save the file as UTF-8 text")
        if line.strip(' \t\r\n,;"\x1a') and not line.lstrip().startswith(comment):
            yield number, line.lstrip("\ufeff").rstrip("\r\n")


def split(line: str, separator: str | None) -> list[str]:
    """The cells of one line, less any empty ones at its end. No separator means any white space."""
    cells = line.split(separator)
    if separator is None:
        return cells
    # A spreadsheet quotes whole cells. Any other quote is part of the text, as in Anserini's files.
    if '"' in line and re.fullmatch(rf'(?:(?:"(?:[^"]|"")*+"|[^"{separator}]*+)(?:{separator}|$))*+', line):
        csv.field_size_limit(MAX_RECORD)
        cells = next(csv.reader([line], delimiter=separator))
    cells = [cell.strip() for cell in cells]
    while cells and not cells[-1]:
        cells.pop()
    return cells
