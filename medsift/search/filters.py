"""Which documents pass a filter."""

import datetime
import fnmatch
import operator
import re
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any

import numpy as np

from medsift.arrays import Array
from medsift.errors import QueryError
from medsift.indexer.analysis import SEXES
from medsift.indexer.forward import LABELS
from medsift.query.shapes import children
from medsift.query.tree import Comparison, Filter, Node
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
_TAG_COLUMNS = ("authors", "journal", "language", "major_headings", "publication_types")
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
        elif node.name == "date":
            values, known, wanted = self._charts.date, self._charts.date > 0, _day(node.value)
        else:
            passing, accepts = np.zeros(self._snapshot.size, bool), _test(node)
            for item, documents in self.column(node.name).items():
                if accepts(item):
                    passing[documents] = True
            return passing, ~passing
        if not isinstance(wanted, int | float):
            raise QueryError(f"{node.name} cannot be compared with {node.value!r}")
        passing = COMPARISONS[node.comparison](values, wanted)
        return passing & known, ~passing & known

    def warnings(self, tree: Node) -> list[str]:
        """One for each filter of the tree that no document has any value for."""
        names = {node.name for node in walk(tree) if isinstance(node, Filter)}
        return [f"no document has a known {name}" for name in sorted(names) if self._lacks(name)]

    def _lacks(self, name: str) -> bool:
        if name in ("age", "sex", "date"):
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
        if _column_key(name) not in self._metadata and name not in _TAG_COLUMNS:
            columns = ", ".join(["age", "sex", "date", *LABELS, *sorted(self._metadata)[:30]])
            raise QueryError(f"no document has a column {name!r} to filter on; there are: {columns}")
        return self._metadata.get(_column_key(name), {})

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
        return columns


def walk(tree: Node) -> Iterator[Node]:
    """Each node once, however often it is shared."""
    waiting, seen = [tree], set()
    while waiting:
        if id(node := waiting.pop()) not in seen:
            seen.add(id(node))
            waiting += children(node)
            yield node


def _column_key(name: str) -> str:
    return re.sub(r"[\W_]+", "_", name.casefold()).strip("_")


def _plain(text: str) -> str:
    folded = text.lower() if text.isascii() else _NOT_ASCII.sub(lambda found: fold(found.group()), text).lower()
    return " ".join(folded.split())


def _sex(value: object) -> int | None:
    return SEXES.index(value) if value in SEXES else None


def _day(value: object) -> int | None:
    return value.toordinal() if isinstance(value, datetime.date) else None


def _test(node: Filter) -> Callable[[str], bool]:
    compare, wanted = COMPARISONS[node.comparison], node.value
    if isinstance(wanted, int | float):

        def as_number(item: str) -> bool:
            try:
                return bool(compare(float(item), wanted))
            except ValueError:
                return False

        return as_number
    if isinstance(wanted, datetime.date):
        return lambda item: bool(re.match(r"\d{4}-\d\d-\d\d", item) and compare(item[:10], wanted.isoformat()))
    text = _plain(wanted)
    if node.comparison != "=":
        return lambda item: bool(compare(item, text))
    pattern = re.compile(fnmatch.translate(re.sub(r"[?[]", r"[\g<0>]", text)))
    return lambda item: bool(pattern.match(item))
