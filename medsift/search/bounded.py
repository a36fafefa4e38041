"""The exact top k of one segment, found by adding one-byte upper bounds and rescoring the few that could win."""

import math

import numpy as np

from medsift.arrays import Array
from medsift.indexer.postings import BLOCK, DENSE_LEVELS, IMPACT_LEVELS, Postings, advance, combined_frequency, saturate
from medsift.indexer.prefetch import prefetch
from medsift.jit import kernel

# A sum of bounds fits 16 bits: each term has its share of these units, and at least one for every level of impact.
_UNITS = 0xFFFF
MOST_TERMS = 100
# For a term that carries most of a question, four bits would leave thousands of documents tied.
_MOST_DENSE_WEIGHT = 0.6 * _UNITS


@kernel
def top_by_bounds(
    arrays: tuple[Array, ...],
    norms: Array,
    k1: float,
    growth: float,
    rows: Array,
    weights: Array,
    allowed: Array,
    best_documents: Array,
    best_scores: Array,
) -> int:
    """Fills the last two arrays, best first, and returns how far. `allowed` is empty when all documents are.

    No saturated frequency is more than `growth` times its stored impact.
    """
    postings = Postings(*arrays)  # a plain tuple is passed in half the time
    k, total = len(best_documents), 0.0
    for term in range(len(rows)):
        total += weights[term] * (rows[term] >= 0)
    if total <= 0:
        return 0
    scale = (_UNITS - 272 * len(rows)) / total
    bounds, rounding = _sum_bounds(postings, rows, weights, scale, allowed)
    peaks = _block_peaks(bounds)
    candidates = _reaching(bounds, peaks, int(_kth_largest(peaks, k)) - rounding)
    floor = int(_kth_largest(bounds[candidates], k)) - rounding
    candidates = candidates[bounds[candidates] >= floor]
    scores = exact_scores(postings, norms, k1, rows, weights, candidates)
    best = best_first(scores, k)
    kth_score = scores[best[-1]] if len(best) == k else 0.0
    # If a document that was passed over could still beat the k-th, look again. Products were rounded down.
    needed = int(kth_score / growth * scale * IMPACT_LEVELS / 256) - len(rows) - 1
    if needed < floor and floor > 1:
        candidates = _reaching(bounds, peaks, needed)
        scores = exact_scores(postings, norms, k1, rows, weights, candidates)
        best = best_first(scores, k)
    for rank, place in enumerate(best):
        best_documents[rank], best_scores[rank] = candidates[place], scores[place]
    return len(best)


@kernel
def exact_scores(postings: Postings, norms: Array, k1: float, rows: Array, weights: Array, documents: Array) -> Array:
    held, frequencies, lengths, offsets = postings.documents, postings.frequencies, postings.lengths, postings.offsets
    columns, scores = lengths.shape[1], np.zeros(len(documents))
    # Three passes, each of which asks for the memory that the next will read.
    found, sizes = _search_ranges(postings, rows, documents)
    for term in range(len(rows)):
        advance(found[term], sizes[term], held, documents)
        for place in range(len(documents) if sizes[term] else 0):
            prefetch(frequencies, found[term, place] * columns)
    for term in range(len(rows)):
        for place in range(len(documents) if sizes[term] else 0):
            posting, document = found[term, place], documents[place]
            if posting < offsets[rows[term] + 1] and held[posting] == document:
                frequency = combined_frequency(frequencies, posting, lengths, document, norms)
                scores[place] += weights[term] * saturate(frequency, k1)
    return scores


@kernel
def _search_ranges(postings: Postings, rows: Array, documents: Array) -> tuple[Array, Array]:
    """Per term: where among the postings to look for each document, and through how many."""
    found, sizes = np.empty((len(rows), len(documents)), np.int64), np.zeros(len(rows), np.int64)
    held, blocks, lengths = postings.documents, postings.dense_blocks, postings.lengths
    for document in documents:
        prefetch(lengths, document * lengths.shape[1])
    for term, row in enumerate(rows):
        if row < 0:
            continue
        start, stop, dense = postings.offsets[row], postings.offsets[row + 1], postings.dense_row[row]
        if dense < 0:
            found[term], sizes[term] = start, stop - start
            continue
        for document in documents:
            sizes[term] = max(sizes[term], blocks[dense, document // BLOCK + 1] - blocks[dense, document // BLOCK])
        for place, document in enumerate(documents):
            found[term, place] = min(start + blocks[dense, document // BLOCK], stop - sizes[term])
            prefetch(held, found[term, place] + sizes[term] // 2)
    return found, sizes


@kernel
def best_first(scores: Array, k: int) -> Array:
    """The places of the k highest scores above zero. Ties keep their order."""
    floor = _kth_largest(scores, k) if len(scores) > 2 * k + 64 else 0
    places = np.array([place for place, score in enumerate(scores) if score >= floor and score > 0], np.int64)
    best: Array = places[np.argsort(-scores[places], kind="mergesort")[:k]]
    return best


@kernel
def _sum_bounds(postings: Postings, rows: Array, weights: Array, scale: float, allowed: Array) -> tuple[Array, int]:
    """Each document's bound, and about how much rounding has added to one."""
    half = postings.dense.shape[1]
    for row in rows:
        if row >= 0 and postings.dense_row[row] < 0:
            for posting in range(
                postings.offsets[row], min(postings.offsets[row + 1], postings.offsets[row] + 256), 16
            ):
                prefetch(postings.documents, posting)
                prefetch(postings.impacts, posting)
    bounds = np.zeros(2 * half, np.uint16)
    lower, upper, rounding = bounds[:half], bounds[half:], len(rows)
    for term in range(len(rows)):
        row, weight = rows[term], max(math.ceil(weights[term] * scale), 256)
        if row < 0:
            continue
        if postings.dense_row[row] >= 0 and weight < _MOST_DENSE_WEIGHT:
            pairs, step = postings.dense[postings.dense_row[row]], np.uint16(-(-weight // DENSE_LEVELS))
            for place in range(half):
                lower[place] += (pairs[place] & 15) * step
                upper[place] += (pairs[place] >> 4) * step
            rounding += int(step)
        else:
            documents = postings.documents[postings.offsets[row] : postings.offsets[row + 1]]
            impacts = postings.impacts[postings.offsets[row] : postings.offsets[row + 1]]
            for posting in range(len(documents)):
                bounds[np.uint32(documents[posting])] += (impacts[posting] * weight) >> 8
            rounding += weight >> 8
    for document in range(len(allowed)):
        bounds[document] *= allowed[document]
    return bounds, rounding * 2 // 3  # it seldom adds all that it can


@kernel
def _block_peaks(bounds: Array) -> Array:
    peaks = np.empty(len(bounds) // BLOCK, np.uint16)
    for block in range(len(peaks)):
        peak = np.uint16(0)
        for place in range(BLOCK):
            peak = max(peak, bounds[np.uint64(block * BLOCK + place)])
        peaks[block] = peak
    return peaks


@kernel
def _reaching(bounds: Array, peaks: Array, floor: int) -> Array:
    """The documents whose bound is at least `floor`, and above zero."""
    floor = max(floor, 1)
    blocks = np.flatnonzero(peaks >= floor)
    documents = np.empty(len(blocks) * BLOCK + 1, np.int64)
    count = 0
    for block in blocks:
        for document in range(block * BLOCK, (block + 1) * BLOCK):
            documents[np.uint64(count)] = document
            count += bounds[np.uint64(document)] >= floor
    return documents[:count]


@kernel
def _kth_largest(values: Array, k: int) -> int:
    """Of values that are not negative; 0 if there are fewer than k."""
    heap = np.zeros(min(k, len(values) + 1), values.dtype)
    for value in values:
        if value > heap[0]:
            at, child = 0, 1
            while child < len(heap):
                child += child + 1 < len(heap) and heap[child + 1] < heap[child]
                if heap[child] >= value:
                    break
                heap[at] = heap[child]
                at, child = child, 2 * child + 1
            heap[at] = value
    return heap[0]  # type: ignore[no-any-return]
