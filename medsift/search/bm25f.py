"""BM25F over a snapshot's words or concepts."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Any, Literal, Protocol

import numpy as np

from medsift.arrays import Array
from medsift.indexer.fields import Bm25f
from medsift.indexer.postings import Postings, combined_frequency, find_rows, saturate
from medsift.indexer.snapshot import Snapshot
from medsift.jit import kernel
from medsift.search.bounded import MOST_TERMS, best_first, exact_scores, top_by_bounds

Source = Literal["words", "concepts"]
Ranked = tuple[Array, Array]  # documents and their scores, best first
NOTHING: Ranked = np.zeros(0, np.int64), np.zeros(0)

_ALL = np.zeros(0, bool)
# Bounds looser than this let so many candidates through that, in more than this share of the documents, scoring
# everything is quicker.
_MOST_GROWTH, _MOST_LOOSE = 1.5, 0.1


class Ranker(Protocol):
    """One kind of evidence, bound to one question."""

    def top(self, k: int, allowed: Array | None) -> Ranked: ...

    def scores(self, documents: Array) -> Array: ...


@dataclass(frozen=True, slots=True)
class Group:
    """Keys that count as one term, such as a concept and its descendants. Each occurrence counts for its share."""

    keys: Array
    shares: Array
    weight: float = 1.0


Sources = dict[Source, Mapping[Any, Group]]  # by the word or concept number that was asked for


@dataclass(frozen=True, slots=True)
class _Part:
    """A segment's postings, with what the snapshot's statistics make of them."""

    postings: Postings
    arrays: tuple[Array, ...]
    base: int
    live: Array  # empty when all are
    live_counts: Array  # per row; filled as asked for, since a masked document may hold any key
    norms: Array
    growth: float


class Scorer:
    def __init__(self, snapshot: Snapshot, source: Source, scoring: Bm25f) -> None:
        self.snapshot, self.source, self.k1 = snapshot, source, float(scoring.k1)
        self.parts = []
        for segment in snapshot.segments:
            postings: Postings = getattr(segment, source)
            norms = scoring.norms(snapshot.average_lengths)[segment.used_fields]
            live = _ALL if segment.live.all() else segment.live
            counts = np.full(len(postings.keys), -1, np.int32) if len(live) else np.zeros(0, np.int32)
            self.parts.append(
                _Part(postings, tuple(postings), segment.base, live, counts, norms, _growth(postings, norms, self.k1))
            )
        loose = [part for part in self.parts if part.growth > _MOST_GROWTH]
        self._bounded = all(math.isfinite(part.growth) for part in loose) and (
            sum(len(part.postings.lengths) for part in loose) <= _MOST_LOOSE * snapshot.size
        )

    def look_up(self, keys: Array, weights: Array = NOTHING[1]) -> tuple[list[Array], Array]:
        """Each segment's rows for the keys, and their live documents' number or, given weights, weight times idf."""
        holding, all_rows = np.zeros(len(keys)), []
        for part in self.parts:
            # A kernel takes a microsecond to return an array, and far less to fill one.
            all_rows.append(rows := np.empty(len(keys), np.int64))
            last = weights if part is self.parts[-1] else NOTHING[1]
            _look_up(part.arrays[:3], part.live, part.live_counts, keys, rows, holding, last, self.snapshot.live_count)
        return all_rows, holding

    def idf(self, keys: Array) -> Array:
        return self.look_up(keys, np.ones(len(keys)))[1]

    def terms(self, keys: Array, weights: Array) -> Ranker:
        if self._bounded and len(keys) <= MOST_TERMS:
            return _Terms(self, keys, weights)
        return self._score_all(keys, np.ones(len(keys)), np.arange(len(keys) + 1), weights)

    def groups(self, groups: Sequence[Group]) -> "Scored":
        keys = np.concatenate([NOTHING[0], *(group.keys for group in groups)])
        shares = np.concatenate([NOTHING[1], *(group.shares for group in groups)])
        members = np.array([0, *accumulate(len(group.keys) for group in groups)])
        return self._score_all(keys, shares, members, np.array([group.weight for group in groups], np.float64))

    def _score_all(self, keys: Array, shares: Array, members: Array, weights: Array) -> "Scored":
        scores = np.zeros(self.snapshot.size)
        found = [_saturated(p.postings, p.norms, self.k1, p.live, keys, shares, members) for p in self.parts]
        weighed = sum((counts for counts, _, _ in found), np.zeros(len(weights)))
        _weigh(weights, weighed, self.snapshot.live_count)
        for part, (counts, documents, saturated) in zip(self.parts, found, strict=True):
            _add(scores[part.base :], documents, saturated, counts, weighed)
        return Scored(scores)


class _Terms:
    __slots__ = ("_rows", "_scorer", "_weights")

    def __init__(self, scorer: Scorer, keys: Array, weights: Array) -> None:
        self._scorer = scorer
        self._rows, self._weights = scorer.look_up(keys, weights)

    def top(self, k: int, allowed: Array | None) -> Ranked:
        tops, k1 = [], self._scorer.k1
        for part, rows in zip(self._scorer.parts, self._rows, strict=True):
            mask = part.live if allowed is None else allowed[part.base : part.base + len(part.postings.lengths)]
            found, scores = np.empty(k, np.int64), np.empty(k)
            count = top_by_bounds(part.arrays, part.norms, k1, part.growth, rows, self._weights, mask, found, scores)
            if count < k:
                found, scores = found[:count], scores[:count]
            tops.append((found + part.base if part.base else found, scores))
        return tops[0] if len(tops) == 1 else best_of(tops, k)

    def scores(self, documents: Array) -> Array:
        scores = np.zeros(len(documents))
        for part, rows in zip(self._scorer.parts, self._rows, strict=True):
            held = (documents >= part.base) & (documents < part.base + len(part.postings.lengths))
            local = documents[held] - part.base
            scores[held] = exact_scores(part.postings, part.norms, self._scorer.k1, rows, self._weights, local)
        return scores


@dataclass(frozen=True, slots=True)
class Scored:
    """A ranker that already has every document's score."""

    every: Array

    def top(self, k: int, allowed: Array | None) -> Ranked:
        best = best_first(self.every if allowed is None else self.every * allowed, k)
        return best, self.every[best]

    def scores(self, documents: Array) -> Array:
        scores: Array = self.every[documents]
        return scores


def best_of(tops: Sequence[Ranked], k: int) -> Ranked:
    """One ranking from those of several segments."""
    documents, scores = (np.concatenate(column) for column in zip(NOTHING, *tops, strict=True))
    best = np.argsort(-scores, kind="stable")[:k]
    return documents[best], scores[best]


def _growth(postings: Postings, norms: Array, k1: float) -> float:
    """How many times larger a saturated frequency can be now than when its impact was stored.

    It depends only on frequency / k1, and grows no faster than that ratio does.
    """
    with np.errstate(all="ignore"):
        ratios = postings.settings[0] * postings.settings[1:].reshape(-1, 2) / (k1 * norms)
    ratios = np.where(np.isinf(norms[:, :1]), 0, ratios)
    return math.inf if np.isnan(ratios).any() else float(ratios.max(initial=1.0))


@kernel
def _weigh(weights: Array, holding: Array, total: int) -> None:
    """Turns the counts in `holding` into weight times Lucene's idf, which stays positive for the commonest term."""
    for term in range(len(weights)):
        holding[term] = weights[term] * np.log1p((total - holding[term] + 0.5) / (holding[term] + 0.5))


@kernel
def _look_up(
    lists: tuple[Array, ...],
    live: Array,
    live_counts: Array,
    keys: Array,
    rows: Array,
    holding: Array,
    weights: Array,
    total: int,
) -> None:
    known, offsets, documents = lists
    for place, row in enumerate(find_rows(known, keys)):
        rows[place] = row
        if row < 0:
            continue
        if len(live) and live_counts[row] < 0:
            live_counts[row] = live[documents[offsets[row] : offsets[row + 1]]].sum()
        holding[place] += live_counts[row] if len(live) else offsets[row + 1] - offsets[row]
    _weigh(weights, holding, total)


@kernel
def _saturated(
    postings: Postings, norms: Array, k1: float, live: Array, keys: Array, shares: Array, members: Array
) -> tuple[Array, Array, Array]:
    """For each group in turn: how many live documents hold it, which ones, and their saturated frequencies."""
    rows = find_rows(postings.keys, keys)
    held, frequencies, lengths = postings.documents, postings.frequencies, postings.lengths
    found = rows[rows >= 0]
    most = (postings.offsets[found + 1] - postings.offsets[found]).sum()
    documents, saturated = np.empty(most, np.int32), np.zeros(most)
    slot = np.full(len(lengths), -1, np.int32)
    counts = np.zeros(len(members) - 1, np.int64)
    stop = 0
    for group in range(len(counts)):
        start = stop
        for member in range(members[group], members[group + 1]):
            if rows[member] < 0:
                continue
            for posting in range(postings.offsets[rows[member]], postings.offsets[rows[member] + 1]):
                document = held[posting]
                if len(live) and not live[document]:
                    continue
                if slot[document] < start:
                    slot[document], documents[stop] = stop, document
                    stop += 1
                frequency = combined_frequency(frequencies, posting, lengths, document, norms)
                saturated[slot[document]] += shares[member] * frequency
        for at in range(start, stop):
            saturated[at] = saturate(saturated[at], k1)
        counts[group] = stop - start
    return counts, documents, saturated


@kernel
def _add(scores: Array, documents: Array, saturated: Array, counts: Array, weights: Array) -> None:
    start = 0
    for group in range(len(counts)):
        for at in range(start, start + counts[group]):
            scores[documents[at]] += weights[group] * saturated[at]
        start += counts[group]
