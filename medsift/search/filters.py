"""Which documents pass a filter."""

import datetime
import fnmatch
import operator
import re
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from typing import Any

import numpy as np

from medsift.arrays import Array
from medsift.errors import QueryError
from medsift.indexer.analysis import SEXES
from medsift.indexer.fields import code_text
from medsift.indexer.forward import LABELS
from medsift.query.shapes import walk
from medsift.query.tree import Comparison, Filter, Node
from medsift.search.cells import dates_in, is_year, numbers_in
from medsift.search.units import Charts
from medsift.text.forms import fold

COMPARISONS: dict[Comparison, Callable[[Any, Any], Any]] = {
    "=": operator.eq,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
# What PubMed's tags ask for. A strategy still runs on articles that lack them.
_TAG_COLUMNS = ("authors", "doi", "journal", "language", "major_headings", "publication_types")
_FACTS = ("age", "sex", "date", "birth_date")
_PERIOD = re.compile(r"(?:19|20)\d\d(?:[-/]\d\d){0,2}")
_NOT_ASCII = re.compile(r"[^\W\x00-\x7f]+")

Column = dict[str, list[int]]  # each distinct item, and the documents that hold it


class Filters:
    def __init__(self, charts: Charts) -> None:
        self._charts, self._snapshot = charts, charts.snapshot
        self._labels: dict[str, Column] = {}

    def check(self, node: Filter) -> tuple[Array, Array]:
        """Masks of the documents that pass, and of those that fail. An unknown age, sex or date does neither."""
        wanted: object
        if node.name == "age":
            values, known, wanted = self._charts.age, ~np.isnan(self._charts.age), node.value
        elif node.name == "sex":
            values, known, wanted = self._charts.sex, self._charts.sex > 0, _sex(node.value)
        elif node.name in ("date", "birth_date"):
            values = getattr(self._charts, node.name)
            known, wanted = values > 0, _day(node.value)
        else:
            passing, column = np.zeros(self._snapshot.size, bool), self.column(node.name)
            for item in _passing(node, column):
                passing[column[item]] = True
            return passing, ~passing
        if not isinstance(wanted, int | float):
            raise QueryError(f"{node.name} cannot be compared with {node.value!r}")
        passing = COMPARISONS[node.comparison](values, wanted)
        return passing & known, ~passing & known

    def warnings(self, tree: Node) -> list[str]:
        """One for each filter of the tree that no document has any value for, or that cannot read some values."""
        filters = sorted((node for node in walk(tree) if isinstance(node, Filter)), key=lambda node: node.name)
        warnings = [f"no document has a known {node.name}" for node in filters if self._lacks(node.name)]
        for node in filters:
            if node.name not in _FACTS and not isinstance(node.value, str):
                column = self.column(node.name)
                if unread := sum(len(column[item]) for item in column.keys() - _comparable(node, column).keys()):
                    kind = "number or date" if isinstance(node.value, float) else "date"
                    warnings.append(
                        f"{node.name} is not clearly a {kind} in {unread:,} of the documents, which fail it"
                    )
        return list(dict.fromkeys(warnings))

    def _lacks(self, name: str) -> bool:
        if name in _FACTS:
            return not self._snapshot.live[np.nan_to_num(getattr(self._charts, name)) > 0].any()
        return not self.column(name)

    def column(self, name: str) -> Column:
        if name in (*LABELS, "kind"):
            if name not in self._labels:
                kinds = np.where(self._snapshot.is_note, "note", "article")
                column: Column = {}
                live = self._snapshot.live.tolist()
                for document, label in enumerate(kinds.tolist() if name == "kind" else self._snapshot.labels(name)):
                    if label and live[document]:
                        column.setdefault(_plain(label), []).append(document)
                self._labels[name] = column  # only when whole, since threads share it
            return self._labels[name]
        if name == "codes":
            return self._codes
        if _column_key(name) not in self._metadata and name not in _TAG_COLUMNS:
            columns = ", ".join(dict.fromkeys([*_FACTS, *LABELS, "kind", "codes", *sorted(self._metadata)[:30]]))
            raise QueryError(f"no document has a column {name!r} to filter on; there are: {columns}")
        return self._metadata.get(_column_key(name), {})

    @cached_property
    def _codes(self) -> Column:
        """Each code as it was written, and also without its system and its dot."""
        rows = list(self._snapshot.store.codes())
        numbers = self._snapshot.numbers_of(np.array([serial for serial, _ in rows], np.int64)).tolist()
        column: Column = {}
        for document, (_, codes) in zip(numbers, rows, strict=True):
            for code in map(_plain, map(code_text, codes if document >= 0 else ())):
                bare = code.rpartition(":")[2].strip()
                for spelling in {code, bare, bare.replace(".", "")}:
                    column.setdefault(spelling, []).append(document)
        return column

    @cached_property
    def _metadata(self) -> dict[str, Column]:
        rows = list(self._snapshot.store.metadata())
        numbers = self._snapshot.numbers_of(np.array([serial for serial, _ in rows], np.int64)).tolist()
        columns: dict[str, Column] = {}
        named: dict[str, Column] = {}
        for document, (_, metadata) in zip(numbers, rows, strict=True):
            if document < 0:
                continue
            for name, value in metadata.items():
                if name not in named:
                    named[name] = columns.setdefault(_column_key(name), {})
                for item in value if isinstance(value, list) else (value,):
                    if item is not None and item != "":
                        named[name].setdefault(_plain(str(item)), []).append(document)
        # A journal goes by either of its names.
        for item, documents in columns.get("journal_abbreviation", {}).items():
            for spelling in {item, item.replace(".", "")}:
                columns.setdefault("journal", {}).setdefault(spelling, []).extend(documents)
        return columns


def _column_key(name: str) -> str:
    return re.sub(r"[\W_]+", "_", name.casefold()).strip("_")


def _plain(text: str) -> str:
    folded = text.lower() if text.isascii() else _NOT_ASCII.sub(lambda found: fold(found.group()), text).lower()
    return " ".join(folded.split())


def _sex(value: object) -> int | None:
    return SEXES.index(value) if value in SEXES else None


def _day(value: object) -> int | None:
    return value.toordinal() if isinstance(value, datetime.date) else None


def _passing(node: Filter, column: Column) -> Iterable[str]:
    compare = COMPARISONS[node.comparison]
    if not isinstance(node.value, str):
        return (item for item, value in _comparable(node, column).items() if compare(value, node.value))
    text = _plain(node.value)
    if node.comparison != "=":
        return (item for item in column if compare(item, text))
    matching = [*filter(re.compile(fnmatch.translate(re.sub(r"[?[]", r"[\g<0>]", text))).match, column)]
    if _PERIOD.fullmatch(text) and node.name not in (*LABELS, "codes"):  # discharge_date:2020
        dates = dates_in(column.keys() - numbers_in(column).keys())
        matching += [item for item, date in dates.items() if date.isoformat().startswith(text.replace("/", "-"))]
    return matching


def _comparable(node: Filter, column: Column) -> Mapping[str, object]:
    """The items that can be compared with the filter's date or number. A year compares with the years of dates."""
    if isinstance(node.value, datetime.date):
        return dates_in(column)
    numbers = numbers_in(column)
    dates = dates_in(column.keys() - numbers.keys()) if is_year(float(node.value)) else {}
    return numbers | {item: float(date.year) for item, date in dates.items()}
