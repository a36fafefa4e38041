"""Excel workbooks (.xlsx): each sheet is a table, and each cell reads as the sheet shows it."""

import contextlib
import datetime
import itertools
import re
import warnings
import zipfile
from collections.abc import Iterator
from functools import partial
from typing import Any

from medsift.corpora import columns, tables
from medsift.corpora.document import Removal
from medsift.corpora.records.sheet_gaps import SheetGaps, gaps_in
from medsift.corpora.records.word import ZIP_DAMAGE, is_office_file
from medsift.corpora.rows import Options, Row, Rows
from medsift.corpora.source import Source
from medsift.errors import InputError

MAX_TEXT = 1_000_000_000  # bytes of any part but a sheet; the cells' text is one such part, and is held in memory

_DAMAGED = "the workbook is damaged, locked or in an older format; save it as .xlsx without a password"
_PADDED = re.compile(r"0[0 -]*0")  # 00000 or 000-00-0000
_DAY_NUMBER = re.compile(r"\d{5}(\.\d+)?")
_EXACT_DIGITS = 15
_LONGEST_CELL, _MOST_ROWS = 32_767, 1_048_576


def recognises(source: Source, head: str, options: Options) -> bool:
    return is_office_file(source, head, "xl/") or source.suffix in (".xlsx", ".xlsm")


def read(source: Source, options: Options) -> Iterator[Row | Removal | InputError]:
    import openpyxl

    with source.binary() as stream:
        with _guarded(source):
            parts = zipfile.ZipFile(stream).infolist()
            if any(part.file_size > MAX_TEXT and "/worksheets/" not in part.filename for part in parts):
                raise InputError(source.path, None, f"its text is past the limit of {MAX_TEXT:,} bytes; save it as CSV")
            book = openpyxl.load_workbook(stream, read_only=True, data_only=True, keep_links=False)
        with contextlib.closing(book):
            yield from _sheets(source, book.worksheets, options)


def _sheets(source: Source, sheets: list[Any], options: Options) -> Iterator[Row | Removal | InputError]:
    found, unread = [], []
    for sheet in sheets:
        place = f"{source.path}, sheet '{sheet.title}'" if len(sheets) > 1 else str(source.path)
        top = list(itertools.islice(_cells(source, sheet), tables.TITLE_ROWS))
        if top:
            try:
                candidates = [tables.Header(tables.names_in(cells), "", line) for line, cells in top]
                found.append((place, sheet, tables.best_header(place, candidates, options)))
            except InputError as error:
                unread.append((sheet.title, error))
    if unread and not found:
        raise unread[0][1]
    for title, refusal in unread:
        options.on_skipped(source.path, f"sheet '{title}': {refusal.cause}")
    for place, sheet, header in found:
        if sheet.sheet_state != "visible":
            options.on_skipped(source.path, f"sheet '{sheet.title}' is hidden")
            continue
        with _guarded(source):
            gaps = gaps_in(source, sheet)
        yield from tables.notes(place, header, options, partial(_rows, source, place, sheet, header, gaps, options))


def _rows(source: Source, place: str, sheet: Any, header: tables.Header, gaps: SheetGaps, options: Options) -> Rows:
    found = columns.match(header.names, options.columns)
    used = {column: name for column, name in enumerate(header.names, 1) if name in found.values()}
    lost = {line: used[column] for line, column in gaps.uncalculated if line > header.line and column in used}
    for line, name in lost.items():
        yield InputError(place, line, f"'{name}' is a formula with no saved result; open and save the file in Excel")
    merged: dict[str, tuple[int, str]] = {}  # by column, the last line of a merged cell and its value
    for line, cells in _cells(source, sheet):
        if line > header.line and not tables.is_furniture(cells, header):
            values = dict(zip(header.names, cells + [""] * len(header.names), strict=False))
            values |= {name: value for name, (last, value) in merged.items() if line <= last}
            for column, last in gaps.merged.get(line, ()):
                if column <= len(header.names) and (name := header.names[column - 1]) != found.get("text"):
                    merged[name] = last, values[name]
            values.pop("", None)
            if line in lost:
                continue
            for name in (found[field] for field in ("date", "birth_date") if field in found):
                if _DAY_NUMBER.fullmatch(values[name]):  # a date that has lost its format
                    values[name] = str(sheet.parent.epoch + datetime.timedelta(days=int(values[name][:5])))
            if len(values.get(found.get("text", ""), "")) == _LONGEST_CELL:
                yield InputError(place, line, "Excel has cut this note at its limit for a cell; export it as CSV")
            else:
                yield Row(values, line)


def _cells(source: Source, sheet: Any) -> Iterator[tuple[int, list[str]]]:
    """Each row that is not blank, with its number."""
    sheet.reset_dimensions()  # some programs state too small a range, and the rest would go unread
    rows = enumerate(sheet.iter_rows(), 1)
    while True:
        with _guarded(source):
            line, row = next(rows, (0, ()))
            cells = [_shown(cell) for cell in row]
        if line > _MOST_ROWS:  # the rows before a wrongly numbered one would be counted through
            raise InputError(source.path, None, _DAMAGED)
        if not line:
            return
        if "".join(cells).strip():
            yield line, cells


@contextlib.contextmanager
def _guarded(source: Source) -> Iterator[None]:
    """openpyxl has no error of its own for a damaged part, and its warnings may quote a cell."""
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except (*ZIP_DAMAGE, ValueError, LookupError, TypeError, AttributeError, SyntaxError, ArithmeticError):
        raise InputError(source.path, None, _DAMAGED) from None


def _shown(cell: Any) -> str:
    value = cell.value
    if value is None or cell.data_type == "e":  # an error, such as #N/A
        return ""
    if isinstance(value, str):
        return re.sub("_x(00[01][0-9A-F])_", lambda escape: chr(int(escape[1], 16)), value)  # control characters
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ", "seconds").removesuffix(" 00:00:00")
    if not isinstance(value, int | float) or value % 1:
        return str(value)
    if abs(value) >= 10**_EXACT_DIGITS:  # its last digits are lost, and this spelling is refused as an id
        return f"{value:.{_EXACT_DIGITS - 1}E}"
    return _padded(str(int(value)), cell.number_format)


def _padded(digits: str, number_format: str) -> str:
    pattern = re.sub(r'[\\"]', "", number_format.partition(";")[0])
    if not _PADDED.fullmatch(pattern) or len(digits) > pattern.count("0") or digits.startswith("-"):
        return digits
    filling = iter(digits.zfill(pattern.count("0")))
    return "".join(next(filling) if mark == "0" else mark for mark in pattern)
