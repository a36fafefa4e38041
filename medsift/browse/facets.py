"""Exact counts over a search's matches, each with the filter that selects it."""

import datetime
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice, pairwise

import numpy as np

from medsift.arrays import Array
from medsift.browse.catalogue import LISTED_TYPES, BrowsingEngine, is_analyte
from medsift.browse.tally import Lists, tally
from medsift.cohorts.demographics import BAND_STARTS, BANDS, age_bands
from medsift.corpora.document import KINDS
from medsift.indexer.analysis import SEXES
from medsift.ontology.vocabulary import TYPES, Vocabulary
from medsift.query.filters import between
from medsift.query.printing import to_text
from medsift.query.tree import Concept, Filter, Node, Or
from medsift.search.ranking import Search, conjuncts

_MOST_BARS = 30
_SPARE = 50  # concepts, to take the places of analytes
_YEARS_IN_A_BAR = (1, 2, 5, 10, 20, 50, 100, 200, 500)
_AGE_FILTERS = [
    *(between("age", float(low), high - 1.0) for low, high in pairwise(BAND_STARTS)),
    Filter("age", ">=", float(BAND_STARTS[-1])),
]

Counted = tuple[str, int, Node]


@dataclass(frozen=True, slots=True)
class FacetValue:
    label: str
    count: int
    where: str  # the search's own, narrowed to this value


@dataclass(frozen=True, slots=True)
class Facet:
    name: str
    values: tuple[FacetValue, ...]


@dataclass(frozen=True, slots=True)
class WherePart:
    label: str
    without: str | None


def where_parts(where: Node | None, vocabulary: Vocabulary) -> list[WherePart]:
    parts = conjuncts(where) if where else []
    texts = [_operand(part, vocabulary) for part in parts]
    return [
        WherePart(
            vocabulary.concept(part.number).name if isinstance(part, Concept) else text,
            " AND ".join(other for other in texts if other != text) or None,
        )
        for part, text in zip(parts, texts, strict=True)
    ]


def _operand(part: Node, vocabulary: Vocabulary) -> str:
    return f"({to_text(part, vocabulary)})" if isinstance(part, Or) else to_text(part, vocabulary)


def facets(engine: BrowsingEngine, search: Search, limit: int) -> list[Facet]:
    vocabulary, counter = engine.snapshot.vocabulary, _Counter(engine, search)
    chosen = [_operand(part, vocabulary) for part in conjuncts(search.where)] if search.where else []

    def value(label: str, count: int, node: Node) -> FacetValue:
        return FacetValue(label, count, " AND ".join(dict.fromkeys([*chosen, engine.spelled(node)])))

    found = [Facet(name, tuple(value(*each) for each in counted)) for name, counted in counter.all(limit)]
    return [facet for facet in found if facet.values]


class _Counter:
    def __init__(self, engine: BrowsingEngine, search: Search) -> None:
        documents, of = np.flatnonzero(search.matches), engine.charts[search.unit].of
        self._engine = engine
        self._documents = documents if search.unit == "document" else documents[np.argsort(of[documents])]
        self._units = of[self._documents]

    def all(self, limit: int) -> Iterator[tuple[str, Iterable[Counted]]]:
        engine, documents, vocabulary = self._engine, self._documents, self._engine.snapshot.vocabulary
        counts = engine.catalogue.count_listed(documents, self._units)
        mentioned = np.flatnonzero(counts)
        for name, type in LISTED_TYPES.items():
            numbers = _most(counts, mentioned[vocabulary.types[mentioned] == TYPES.index(type)], limit + _SPARE)
            numbers = list(islice((n for n in numbers if not is_analyte(engine.snapshot.annotator, n)), limit))
            yield name, [(vocabulary.concept(n).name, counts.item(n), Concept(n, "none")) for n in numbers]
        if engine.counts.notes and engine.counts.articles:
            counts = self._count(~engine.snapshot.is_note[documents], len(KINDS))
            yield (
                "kind",
                [(kind, n, Filter("kind", "=", kind)) for kind, n in zip(KINDS, counts.tolist(), strict=True) if n],
            )
        names, places = engine.types
        counts = self._count(places[documents], len(names))
        commonest = _most(counts, np.flatnonzero(counts), limit)
        yield "type", [(names[n], counts.item(n), Filter("type", "=", names[n])) for n in commonest]
        counts = self._count(engine.charts.sex[documents], len(SEXES))
        yield (
            "sex",
            [(sex, n, Filter("sex", "=", sex)) for sex, n in zip(SEXES, counts.tolist(), strict=True) if sex and n],
        )
        ages = engine.charts.age[documents]
        if not np.isnan(ages).all():
            counts = self._count(age_bands(ages), len(BANDS))
            yield "age", [band for band in zip(BANDS, counts.tolist(), _AGE_FILTERS, strict=True) if band[1]]
        yield "date", self._histogram(engine.charts.date[documents])

    def _count(self, places: Array, size: int) -> Array:
        """`places` has one for each matching document. `size` stands for none."""
        if not size:
            return np.zeros(0, np.int32)
        return tally(Lists.single(places), Lists.empty(size + 1), np.arange(len(places)), self._units)[:size]

    def _histogram(self, days: Array) -> Iterator[Counted]:
        if not len(known := days[days > 0]):
            return
        bars = _bars(*(datetime.date.fromordinal(day) for day in (known.min().item(), known.max().item())))
        places = np.searchsorted([first.toordinal() for _, first, _ in bars], days, "right") - 1
        counts = self._count(np.where(days > 0, places, len(bars)), len(bars))
        for (label, first, last), count in zip(bars, counts.tolist(), strict=True):
            yield label, count, Filter("date", "=", first) if first == last else between("date", first, last)


def _most(counts: Array, among: Array, limit: int) -> list[int]:
    if len(among) > limit:
        among = among[counts[among] >= np.partition(counts[among], -limit)[-limit]]
    most: list[int] = among[np.argsort(-counts[among], kind="stable")[:limit]].tolist()
    return most


def _bars(first: datetime.date, last: datetime.date) -> list[tuple[str, datetime.date, datetime.date]]:
    """The label, first day and last day of each of the shortest periods that are few enough."""
    for unit in ("D", "M"):
        start, end = np.datetime64(first, unit), np.datetime64(last, unit)
        if (end - start).astype(int) < _MOST_BARS:
            periods = np.arange(start, end + 1)
            ends = (periods + 1).astype("datetime64[D]") - 1
            return list(zip(map(str, periods), periods.astype("datetime64[D]").tolist(), ends.tolist(), strict=True))
    size = next(size for size in _YEARS_IN_A_BAR if last.year // size - first.year // size < _MOST_BARS)
    spans = [(max(year, 1), year + size - 1) for year in range(first.year // size * size, last.year + 1, size)]
    return [
        (str(low) if size == 1 else f"{low}\u2013{high}", datetime.date(low, 1, 1), datetime.date(high, 12, 31))
        for low, high in spans
    ]
