"""CSV and its kin. The header is the first line that names the columns of a note; it also shows the separator."""

import csv
import itertools
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from medsift.corpora import columns
from medsift.corpora.document import Removal
from medsift.corpora.records.markup import decoded
from medsift.corpora.records.split_notes import joined
from medsift.corpora.rows import Options, Row, Rows, is_empty
from medsift.corpora.source import MAX_RECORD, TOO_LARGE, UNDECODABLE, Source, has_surrogates
from medsift.errors import InputError

_SEPARATORS = ",\t;|"
_FURNITURE = re.compile(r"(?i)(-{2,}+\s*+)++|\(\d+ rows?( affected)?\)\s*|(grand )?totals?:?[\s\d.,]*")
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


def read(source: Source, options: Options) -> Iterator[Row | Removal | InputError]:
    return read_as_one([source], options)


def read_as_one(sources: Sequence[Source], options: Options) -> Iterator[Row | Removal | InputError]:
    """Files that have the same columns."""
    files = [(source, *opening) for source in sources if (opening := _opening(source, options))]
    if files:
        yield from notes(str(sources[0].path), files[0][1], options, lambda: _rows_of_all(files))


def split_columns(source: Source, options: Options) -> frozenset[str] | None:
    """Those of a table whose notes are split over numbered lines, and so may go on in another file."""
    try:
        opening = _opening(source, options, scan=False)
    except InputError:
        return None  # it is reported when the file is read
    names = opening[0].names if opening else []
    return frozenset(names) if {"line", "text"} <= columns.match(names, options.columns).keys() else None


def _opening(source: Source, options: Options, scan: bool = True) -> tuple[Header, bool] | None:
    """The header, and whether a space follows each separator. None for a blank file."""
    top = list(itertools.islice(source.lines(scan), TITLE_ROWS))
    if not "".join(top).strip():
        return None
    header = best_header(str(source.path), list(_headers(top)), options)
    return header, f"{header.separator} " in top[header.line - 1]


def notes(
    place: str, header: Header, options: Options, rows: Callable[[], Rows]
) -> Iterator[Row | Removal | InputError]:
    """A table's rows as whole notes in plain text. `rows` starts again from the top each time that it is called."""
    chosen = columns.past_empty(header.names, options.columns, lambda column: is_empty(column, rows()))
    found = columns.match(header.names, chosen)
    options.on_layout(place, found)
    in_error = next((name for name in header.names if columns.bare(name) == "iserror" and "id" in found), None)
    for row in joined(place, header.names, chosen, rows):
        if isinstance(row, InputError) or "text" not in found:
            yield row
        elif in_error and row.values[in_error].strip().lower() in ("1", "1.0", "true"):  # MIMIC-III's mark
            patient = row.values.get(found.get("patient_id", ""), "")
            yield Removal(row.values[found["id"]].strip(), row.place or place, row.line, patient.strip())
        else:
            try:
                row.values[found["text"]] = decoded(row.values[found["text"]])
            except ValueError as error:
                yield InputError(row.place or place, row.line, str(error))
            else:
                yield row


def _rows_of_all(files: list[tuple[Source, Header, bool]]) -> Rows:
    for file in files:
        try:
            yield from _rows(*file)
        except InputError as error:  # the rest of that file is lost, but not the other files
            yield error


def _rows(source: Source, header: Header, padded: bool) -> Rows:
    body = itertools.islice(source.lines(), header.line, None)
    place = str(source.path)
    for line, cells in cells_of(source, body, header.separator, header.line, padded):
        if isinstance(cells, InputError):
            yield cells
        elif is_furniture(cells, header):
            continue
        elif len(cells) < len(header.names) or "".join(cells[len(header.names) :]).strip():
            cause = f"the row has {len(cells)} cells and the header {len(header.names)}"
            yield InputError(source.path, line, f"{cause}; put quotes round a cell with a separator or a line break")
        else:
            yield Row({name: cell for name, cell in zip(header.names, cells, strict=False) if name}, line, place)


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
            yield Header(names_in(cells), separator, number)


def is_furniture(cells: list[str], header: Header) -> bool:
    """The header again, as joined files repeat it; a rule under it; or the count or total that a report ends with."""
    return names_in(cells) == header.names or (len(cells[0]) < 300 and bool(_FURNITURE.fullmatch("\t".join(cells))))


def names_in(cells: list[str]) -> list[str]:
    names = [cell.strip() for cell in cells]
    while names and not names[-1]:
        names.pop()
    return names


def best_header(place: str, candidates: list[Header], options: Options) -> Header:
    header = next((header for header in candidates if not columns.lack(header.names, options.columns)), None)
    if header is None:
        likeliest = max(candidates, key=lambda each: (len(columns.match(each.names, options.columns)), _fit(each)))
        raise InputError(place, likeliest.line, str(columns.lack(likeliest.names, options.columns)))
    for name in filter(None, header.names):
        if sum(other.casefold() == name.casefold() for other in header.names) > 1:
            raise InputError(place, header.line, f"two columns are named '{name}'; rename one")
    return header


def _fit(header: Header) -> tuple[bool, int, int]:
    named = sum(re.fullmatch(r"[\w .-]+", name) is not None for name in header.names)
    return named > 1, -header.line, named
