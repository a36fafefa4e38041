"""The default ranking: fuse words, concepts and vectors; feed the best back into all three; fuse again; smooth."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from medsift.arrays import Array, distinct
from medsift.search.bm25f import Ranked, Ranker
from medsift.search.fusion import contributions, from_neighbours
from medsift.search.lazy import lazy
from medsift.search.rankers import Rankers

# Fused scores below this are squeezed towards zero, so that none is negative.
_KNEE = 0.05


@dataclass(frozen=True, slots=True)
class Fused:
    """Documents, best first, with the parts that their scores were summed from."""

    documents: Array
    scores: Array
    parts: dict[str, Array]


class Hybrid:
    """The head of the ranking is the same however many hits are asked for, so pages and runs agree."""

    def __init__(self, rankers: Rankers, allowed: Array | None, tiers: Sequence[Array]) -> None:
        """`tiers` are ever narrower masks of documents; those of a narrower one rank first."""
        self._rankers, self._settings = rankers, rankers.settings
        self._allowed, self._tiers = allowed, tiers
        # Feedback and smoothing help a broad question. A precise one they blur: its best sentence says more.
        self._breadth = 1 / (1 + (len(rankers.question.forms) / self._settings.precise_words) ** 2)

    @lazy
    def _final(self) -> dict[str, Ranker]:
        first, count = self._rankers.first, self._settings.feedback_documents
        if not count:
            return first
        fused = self._fuse(first, self._settings.depth)
        if not len(fused.documents):
            return first
        weights = (fused.scores[:count] / fused.scores[0]) ** self._settings.feedback_focus
        return self._rankers.with_feedback(fused.documents[:count], weights / weights.sum(), self._breadth)

    @lazy
    def head(self) -> Fused:
        depth = self._settings.depth
        fused = self._fuse(self._final, depth)
        documents, parts = fused.documents[:depth], {name: part[:depth] for name, part in fused.parts.items()}
        if self._settings.sentence_weight and len(documents):
            share = self._settings.sentence_weight * (1 - self._breadth)
            parts["sentence"] = share * self._rankers.sentence_coverage(documents)
        share = self._settings.smoothing * self._breadth
        if share and "vectors" in parts and len(documents):
            own = _fused(parts)
            vectors = self._rankers.engine.vectors.of(documents)
            parts["neighbours"] = share * (from_neighbours(own, vectors, self._settings.neighbours) - own)
        return _ordered(documents, parts)

    def top(self, k: int) -> Ranked:
        head = self.head
        if k <= len(head.documents) or len(head.documents) < self._settings.depth:
            return head.documents[:k], head.scores[:k]
        deeper = self._fuse(self._final, k)
        return extended((head.documents, head.scores), (deeper.documents, deeper.scores), k)

    def _fuse(self, rankers: dict[str, Ranker], depth: int) -> Fused:
        """Every ranker proposes documents, and every ranker scores them all."""
        proposed = [ranker.top(depth, self._allowed)[0] for ranker in rankers.values()]
        for tier in self._tiers:
            if len(members := np.flatnonzero(tier)) > 2 * depth:
                proposed += [ranker.top(depth, tier)[0] for ranker in rankers.values()]
            proposed.append(members[: 2 * depth])
        documents = distinct(np.concatenate(proposed))
        scores = np.array([ranker.scores(documents) for ranker in rankers.values()])
        added = contributions(scores, self._rankers.weights(list(rankers)), self._settings.fusion, self._settings.depth)
        parts = dict(zip(rankers, added, strict=True))
        if self._tiers:
            worth = 1 + self._settings.sentence_weight  # the most that a fused score can be
            parts["criteria"] = np.sum([tier[documents] for tier in self._tiers], axis=0, dtype=float) * worth
        return _ordered(documents, parts)


def extended(ranking: Ranked, deeper: Ranked, k: int) -> Ranked:
    """The ranking, filled up to k with what else the deeper one has, scaled down so that no score rises."""
    (documents, scores), (others, worth) = ranking, deeper
    new = np.flatnonzero(~np.isin(others, documents))[: k - len(documents)]
    lowered = worth[new] * min(1, scores[-1] / worth[new].max(initial=scores[-1]))
    return np.append(documents, others[new]), np.append(scores, lowered)


def _fused(parts: dict[str, Array]) -> Array:
    total: Array = np.sum([part for name, part in parts.items() if name != "criteria"], axis=0)
    return total


def _ordered(documents: Array, parts: dict[str, Array]) -> Fused:
    fused = _fused(parts)
    scores = np.where(fused >= _KNEE, fused, _KNEE**2 / (2 * _KNEE - np.minimum(fused, _KNEE))) + parts.get(
        "criteria", 0
    )
    order = np.argsort(-scores, kind="stable")
    return Fused(documents[order], scores[order], {name: part[order] for name, part in parts.items()})
