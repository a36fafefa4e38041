"""Ranking by vectors: FAISS proposes passages by their compressed codes, and their documents are scored exactly."""

from dataclasses import dataclass

import numpy as np

from medsift.arrays import Array, distinct
from medsift.indexer.prefetch import prefetch
from medsift.indexer.quantiser import Scanner
from medsift.indexer.shard import BEST_PASSAGE_SHARE, EXACT_PASSAGES, VECTOR_SCALE, Shard
from medsift.indexer.snapshot import Snapshot
from medsift.jit import summing_kernel
from medsift.search.bm25f import NOTHING, Ranked

_CANDIDATES, _CANDIDATES_PER_HIT = 200, 2
_AHEAD = 3  # documents


class _Part:
    """A shard as one snapshot sees it."""

    def __init__(self, shard: Shard, snapshot: Snapshot) -> None:
        self.shard = shard
        self.numbers = snapshot.numbers_of(shard.serials)  # per document of the shard
        self.usable = (self.numbers >= 0) & (shard.counts > 0)
        self.usable_passages = int(shard.counts @ self.usable)
        self.owner = np.repeat(np.arange(len(self.numbers), dtype=np.int32), shard.counts)  # per passage
        self.scanner = Scanner(shard.centroids, shard.codes) if len(shard.codes) else None


class Vectors:
    def __init__(self, snapshot: Snapshot) -> None:
        self.parts = [_Part(shard, snapshot) for shard in snapshot.shards]
        self.part_of, self.place_of = np.full(snapshot.size, -1, np.int32), np.zeros(snapshot.size, np.int64)
        for number, part in enumerate(self.parts):
            places = np.flatnonzero(part.usable)
            self.part_of[part.numbers[places]], self.place_of[part.numbers[places]] = number, places

    def of(self, documents: Array) -> Array:
        """A unit vector for each document; zeros for one that has none."""
        vectors = np.zeros((len(documents), self.parts[0].shard.vectors.shape[1]), np.float32)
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
        usable, count = part.usable, part.usable_passages
        if allowed is not None:
            usable = usable & allowed[part.numbers]
            count = int(part.shard.counts @ usable)
        enough = _CANDIDATES + _CANDIDATES_PER_HIT * k
        wanted = enough * len(part.owner) // max(count, 1)
        while part.scanner and count > EXACT_PASSAGES and wanted < count:
            owners = part.owner[part.scanner.nearest(self.query, wanted)]
            owners = owners[usable[owners]]
            found = distinct(owners)
            # A filter may leave out most of the nearest passages, or a few long documents may own them.
            if len(owners) >= enough * 0.8 and len(found) >= k + _CANDIDATES // 4:
                return part.numbers[found]
            wanted *= 3
        return part.numbers[usable]


@summing_kernel
def _similarities(
    vectors: Array, document_passages: Array, places: Array, held: Array, query: Array, scores: Array
) -> None:
    for at in range(len(places)):
        if at + _AHEAD < len(places) and held[at + _AHEAD]:
            first = document_passages[places[at + _AHEAD]] * len(query)
            for item in range(first, first + 2 * len(query), 32):
                prefetch(vectors, item)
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
