"""CSV and its kin. The header is the first line that names an id and a text; it also shows the separator."""

import csv
import itertools
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from medsift.corpora import columns
from medsift.corpora.rows import Options, Row, Rows
from medsift.corpora.source import MAX_RECORD, TOO_LARGE, UNDECODABLE, Source, has_surrogates
from medsift.errors import InputError

_SEPARATORS = ",\t;|"
TITLE_ROWS = 30  # how far down a header is looked for


class Header(NamedTuple):
    names: list[str]
    separator: str
    line: int


def recognises(source: Source, head: str, options: Options) -> bool:
    if source.suffix in (".csv", ".tsv", ".tab", ".psv"):
        return True
    # Spreadsheets and database tools save tables as .txt too.
    first = head.splitlines()[:1]
    return any(len(header.names) > 1 and not columns.lack(header.names, options.columns) for header in _headers(first))


def read(source: Source, options: Options) -> Rows:
    lines = source.lines()
    top = list(itertools.islice(lines, TITLE_ROWS))
    if not "".join(top).strip():
        return
    header = _header(source, top, options)
    padded = f"{header.separator} " in top[header.line - 1]
    body = itertools.chain(top[header.line :], lines)
    for line, cells in cells_of(source, body, header.separator, header.line, padded):
        if isinstance(cells, InputError):
            yield cells
        elif len(cells) < len(header.names) or "".join(cells[len(header.names) :]).strip():
            cause = f"the row has {len(cells)} cells and the header {len(header.names)}"
            yield InputError(source.path, line, f"{cause}; put quotes round a cell with a separator or a line break")
        elif [cell.strip() for cell in cells[: len(header.names)]] != header.names:  # joined files repeat it
            yield Row({name: cell for name, cell in zip(header.names, cells, strict=False) if name}, line)


def cells_of(
    source: Source, lines: Iterable[str], separator: str, lines_before: int = 0, padded: bool = False
) -> Iterator[tuple[int, list[str] | InputError]]:
    """Each row that is not blank, with the line on which it starts."""
    csv.field_size_limit(MAX_RECORD)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=padded, strict=True)
    while True:
        line = lines_before + reader.line_num + 1
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            unpaired = "a quoted cell is not closed properly; double each quote inside a cell"
            yield line, InputError(source.path, line, TOO_LARGE if "limit" in str(error) else unpaired)
            continue
        if any(map(has_surrogates, cells)):
            yield line, InputError(source.path, line, UNDECODABLE)
        elif any(cell.strip("\x1a \t\r\n") for cell in cells):
            yield line, cells


def _headers(lines: list[str]) -> Iterator[Header]:
    for number, line in enumerate(lines, 1):
        for separator in _SEPARATORS:
            cells = next(csv.reader([line[:100_000]], delimiter=separator, skipinitialspace=True), [])
            names = [cell.strip() for cell in cells]
            while names and not names[-1]:
                names.pop()
            yield Header(names, separator, number)


def _header(source: Source, top: list[str], options: Options) -> Header:
    candidates = list(_headers(top))
    header = next((header for header in candidates if not columns.lack(header.names, options.columns)), None)
    if header is None:
        likeliest = max(candidates, key=lambda each: (len(columns.match(each.names, options.columns)), _fit(each)))
        raise InputError(source.path, likeliest.line, str(columns.lack(likeliest.names, options.columns)))
    for name in filter(None, header.names):
        if sum(other.casefold() == name.casefold() for other in header.names) > 1:
            raise InputError(source.path, header.line, f"two columns are named '{name}'; rename one")
    return header


def _fit(header: Header) -> tuple[bool, int, int]:
    named = sum(re.fullmatch(r"[\w .-]+", name) is not None for name in header.names)
    return named > 1, -header.line, named
