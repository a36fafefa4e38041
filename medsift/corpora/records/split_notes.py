"""Rows that split one note over numbered lines, as warehouses with a limit on the size of a cell export it."""

import itertools
import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from medsift.corpora import columns
from medsift.corpora.records.markup import RTF
from medsift.corpora.rows import Row, Rows
from medsift.corpora.source import MAX_RECORD, TOO_LARGE
from medsift.errors import InputError

WAITING_TEXT = 200_000_000  # characters of unfinished notes held at once; the others wait for another reading

# Clarity keeps each edit of a note as another contact, with the same id and line numbers.
_VERSIONS = ("contactdatereal", "contactnum", "notecsnid")
_NUMBER = re.compile(r"\s*\d{1,18}(\.\d{1,9})?\s*")
_Key = tuple[str, ...]


@dataclass(slots=True)
class _Survey:
    rows: Counter[_Key] = field(default_factory=Counter)
    sizes: Counter[_Key] = field(default_factory=Counter)
    width: int = 0  # at which the text was cut, if it was cut without regard to words


@dataclass(frozen=True, slots=True)
class _Layout:
    found: Mapping[str, str]
    version: str | None

    def key(self, row: Row) -> _Key:
        fields = ("id",) if "id" in self.found else ("patient_id", "visit_id", "date", "type")
        return tuple(self.cell(row, name).strip() for name in fields)

    def cell(self, row: Row, name: str) -> str:
        return str(row.values[self.found[name]]) if name in self.found else ""

    def line(self, row: Row) -> float:
        return _number(self.cell(row, "line"))

    def is_numbered(self, row: Row) -> bool:
        return _NUMBER.fullmatch(self.cell(row, "line")) is not None

    def edit(self, row: Row) -> float:
        return _number(str(row.values[self.version])) if self.version else 0


def joined(place: str, names: list[str], chosen: Mapping[str, str], read: Callable[[], Rows]) -> Rows:
    """One row for each note. The table is read more than once, which keeps its text out of temporary files."""
    found = columns.match(names, chosen)
    by_bare = {columns.bare(name): name for name in names}
    layout = _Layout(found, next((by_bare[name] for name in _VERSIONS if name in by_bare), None))
    survey = _survey(read(), layout) if {"line", "text"} <= found.keys() else None
    if survey is None:
        yield from read()
        return
    first_reading = True
    while first_reading or survey.rows:
        before = len(survey.rows)
        for item in _whole_notes(read(), layout, survey):
            if isinstance(item, list):
                yield _note(place, item, layout, survey.width)
            elif first_reading:
                yield item
        if survey.rows and len(survey.rows) == before:
            raise InputError(place, None, "the file changed while it was being read; run the command again")
        first_reading = False


def _number(spelling: str) -> float:
    return float(spelling) if _NUMBER.fullmatch(spelling) else 0


def _survey(rows: Rows, layout: _Layout) -> _Survey | None:
    """None if the column turns out to be no numbering, such as a line of therapy."""
    survey, lengths, last = _Survey(), Counter[int](), dict[_Key, tuple[float, int]]()
    numbered = 0
    for row in rows:
        if isinstance(row, InputError):
            continue
        numbered += layout.is_numbered(row)
        key, piece = layout.key(row), (layout.line(row), len(layout.cell(row, "text")))
        survey.rows[key] += 1
        survey.sizes[key] += piece[1]
        earlier, last[key] = sorted((last.get(key, piece), piece))
        if earlier[0] < last[key][0]:
            lengths[earlier[1]] += 1
    # Of the pieces that another follows, most are full; an export that trims spaces shortens the rest.
    widest = max(lengths, default=0)
    if lengths[widest] > 0.6 * lengths.total() and (lengths[widest] > 1 or widest >= 250):
        survey.width = widest
    return survey if numbered else None


def _whole_notes(rows: Rows, layout: _Layout, survey: _Survey) -> Iterator[list[Row] | InputError]:
    """The notes that fit in memory on this reading. Each is struck from the survey."""
    waiting: dict[_Key, list[Row]] = {}
    put_off: set[_Key] = set()
    held = 0
    for row in rows:
        if isinstance(row, InputError):
            yield row
            continue
        key = layout.key(row)
        if key not in survey.rows or key in put_off:
            continue
        size = survey.sizes[key] + 1000 * survey.rows[key]  # the other cells take room too
        if key not in waiting:
            if waiting and held + size > WAITING_TEXT:
                put_off.add(key)
                continue
            held += size
        pieces = waiting.setdefault(key, [])
        too_large = survey.sizes[key] > MAX_RECORD
        pieces.append(row._replace(values={}) if too_large else row)
        if len(pieces) == survey.rows[key]:
            held -= size
            del survey.rows[key], survey.sizes[key]
            yield waiting.pop(key)


def _note(place: str, rows: list[Row], layout: _Layout, width: int) -> Row | InputError:
    def refusal(row: Row, cause: str) -> InputError:
        return InputError(row.place or place, row.line, cause)

    if not rows[0].values:
        return refusal(rows[0], TOO_LARGE)
    if len({layout.cell(row, "patient_id").strip() for row in rows} - {""}) > 1:
        return refusal(rows[-1], "the lines of one note belong to different patients; check the id column")
    for row in rows if len(rows) > 1 else ():
        if layout.cell(row, "text") and not layout.is_numbered(row):
            return refusal(row, f"the value of '{layout.found['line']}' must be a number")
    latest = max(map(layout.edit, rows))
    lines: dict[float, Row] = {}
    for row in sorted((row for row in rows if layout.edit(row) == latest), key=layout.line):
        if layout.cell(lines.setdefault(layout.line(row), row), "text") != layout.cell(row, "text"):
            cause = "two rows of one note have the same line number; name the notes' own id with --column id=NAME"
            return refusal(row, cause)
    ordered = list(lines.values())
    if min(lines) > 1:
        remedy = f"give all its CSV files in one run, or rename '{layout.found['line']}' if it does not number lines"
        return refusal(ordered[0], f"the note's first line is missing; {remedy}")
    values: dict[str, Any] = {
        name: next((row.values[name] for row in ordered if row.values[name] != ""), "") for name in ordered[0].values
    }
    values[layout.found["text"]] = _text([layout.cell(row, "text") for row in ordered], width)
    del values[layout.found["line"]]
    return ordered[0]._replace(values=values)


def _text(pieces: list[str], width: int) -> str:
    if RTF.match(pieces[0]):
        return "".join(pieces)
    parts = pieces[:1]
    for before, piece in itertools.pairwise(pieces):
        if width:
            gap = "" if len(before) == width else " "
        else:
            gap = "" if before.endswith((" ", "\n", "\r")) or piece.startswith(("\n", "\r")) else "\n"
        parts += [gap, piece]
    return "".join(parts)
