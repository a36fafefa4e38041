"""Ranking by vectors: FAISS proposes passages by their sign bits, and their documents are scored exactly."""

from dataclasses import dataclass

import faiss
import numpy as np

from medsift.arrays import Array
from medsift.indexer.shard import BEST_PASSAGE_SHARE, VECTOR_SCALE, Shard
from medsift.indexer.snapshot import Snapshot
from medsift.jit import summing_kernel
from medsift.search.bm25f import NOTHING, Ranked

# A shard of no more passages than this is scored whole, and so is a filter's choice of it.
EXACT_PASSAGES = 4000
_CANDIDATES, _CANDIDATES_PER_HIT = 600, 4


@dataclass(frozen=True, slots=True)
class _Part:
    shard: Shard
    numbers: Array  # per document of the shard, its number in the snapshot; -1 if masked or without a passage
    owner: Array  # per passage, its document in the shard


class Vectors:
    def __init__(self, snapshot: Snapshot) -> None:
        self.parts: list[_Part] = []
        self.part_of, self.place_of = np.full(snapshot.size, -1, np.int32), np.zeros(snapshot.size, np.int64)
        for shard in snapshot.shards:
            numbers = np.where(shard.counts > 0, snapshot.numbers_of(shard.serials), -1)
            places = np.flatnonzero(numbers >= 0)
            self.part_of[numbers[places]], self.place_of[numbers[places]] = len(self.parts), places
            self.parts.append(_Part(shard, numbers, np.repeat(np.arange(len(numbers)), shard.counts)))

    def of(self, documents: Array) -> Array:
        """A unit vector for each document; zeros for one that has none."""
        vectors = np.zeros((len(documents), len(self.parts[0].shard.centre)), np.float32)
        holder, places = self.part_of[documents], self.place_of[documents]
        for number, part in enumerate(self.parts):
            _sum_passages(part.shard.vectors, part.shard.document_passages, places, holder == number, vectors)
        return vectors


@dataclass(frozen=True, slots=True)
class DenseRanker:
    vectors: Vectors
    query: Array

    def top(self, k: int, allowed: Array | None) -> Ranked:
        proposed = [self._candidates(part, k, allowed) for part in self.vectors.parts]
        if not proposed:
            return NOTHING
        documents = np.concatenate(proposed)
        scores = self.scores(documents)
        if len(scores) > k:
            kept = scores >= np.partition(scores, -k)[-k]
            documents, scores = documents[kept], scores[kept]
        best = np.lexsort((documents, -scores))[:k]
        return documents[best], scores[best]

    def scores(self, documents: Array) -> Array:
        """NaN for a document that has no vector."""
        scores = np.full(len(documents), np.nan)
        holder, places = self.vectors.part_of[documents], self.vectors.place_of[documents]
        for number, part in enumerate(self.vectors.parts):
            _similarities(
                part.shard.vectors, part.shard.document_passages, places, holder == number, self.query, scores
            )
        return scores

    def _candidates(self, part: _Part, k: int, allowed: Array | None) -> Array:
        shard, wanted = part.shard, _CANDIDATES + _CANDIDATES_PER_HIT * k
        usable = part.numbers >= 0 if allowed is None else (part.numbers >= 0) & allowed[part.numbers]
        passages = None if usable.all() else np.flatnonzero(usable[part.owner])
        signs = shard.signs if passages is None else shard.signs.take(passages, axis=0)
        asked = np.packbits(self.query * VECTOR_SCALE > shard.centre, bitorder="little")[None]
        while len(signs) > max(EXACT_PASSAGES, wanted):
            nearest = faiss.knn_hamming(asked, signs, wanted, variant="mc")[1][0]
            found = np.unique(part.owner[nearest if passages is None else passages[nearest]])
            # A few long documents may own most of the nearest passages.
            if len(found) >= max(k, wanted // 4):
                return part.numbers[found]  # type: ignore[no-any-return]
            wanted *= 4
        return part.numbers[usable]


@summing_kernel
def _similarities(
    vectors: Array, document_passages: Array, places: Array, held: Array, query: Array, scores: Array
) -> None:
    for at in range(len(places)):
        if not held[at]:
            continue
        start, stop = document_passages[places[at]], document_passages[places[at] + 1]
        best, total = -np.inf, 0.0
        for passage in range(start, stop):
            vector, product = vectors[passage], np.float32(0)
            for dimension in range(len(query)):
                product += np.float32(vector[dimension]) * query[dimension]
            best, total = max(best, float(product)), total + float(product)
        scores[at] = (BEST_PASSAGE_SHARE * best + (1 - BEST_PASSAGE_SHARE) * total / (stop - start)) / VECTOR_SCALE


@summing_kernel
def _sum_passages(vectors: Array, document_passages: Array, places: Array, held: Array, summed: Array) -> None:
    for at in range(len(places)):
        if not held[at]:
            continue
        own, square = summed[at], np.float32(0)
        for passage in range(document_passages[places[at]], document_passages[places[at] + 1]):
            for dimension in range(len(own)):
                own[dimension] += np.float32(vectors[passage, dimension])
        for dimension in range(len(own)):
            square += own[dimension] * own[dimension]
        own *= np.float32(1) / max(np.sqrt(square), np.float32(1))
