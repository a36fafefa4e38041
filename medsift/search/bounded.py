"""The exact top k of one segment, found by adding one-byte upper bounds and rescoring the few that could win."""

import numpy as np

from medsift.arrays import Array
from medsift.indexer.postings import IMPACT_LEVELS, Postings, combined_frequency, lower_bounds, saturate
from medsift.jit import kernel

_BLOCK = 128
# The weights are scaled to sum to this, so that a sum of bounds fits 31 bits.
_WEIGHT_UNITS = 1 << 22


@kernel
def top_by_bounds(
    postings: Postings, norms: Array, k1: float, growth: float, rows: Array, weights: Array, allowed: Array, k: int
) -> tuple[Array, Array]:
    """Documents and scores, best first. `allowed` is empty when all are.

    No saturated frequency is more than `growth` times its stored impact.
    """
    total = 0.0
    for term in range(len(rows)):
        total += weights[term] * (rows[term] >= 0)
    if total <= 0:
        return np.empty(0, np.int64), np.empty(0, np.float64)
    bounds = _sum_bounds(postings, rows, weights * (_WEIGHT_UNITS / total), allowed)
    peaks = _block_peaks(bounds)
    # One level of each term's impact: all that rounding can have added to a bound.
    rounding = _WEIGHT_UNITS + 2 * IMPACT_LEVELS * len(rows)
    candidates = _reaching(bounds, peaks, _kth_largest(peaks, k) - rounding)
    floor = _kth_largest(bounds[candidates], k) - rounding
    candidates = candidates[bounds[candidates] >= floor]
    scores = exact_scores(postings, norms, k1, rows, weights, candidates)
    best = best_first(scores, k)
    kth_score = scores[best[-1]] if len(best) == k else 0.0
    needed = int(kth_score / growth / total * _WEIGHT_UNITS * IMPACT_LEVELS) - 1
    if needed < floor and floor > 1:
        candidates = _reaching(bounds, peaks, needed)
        scores = exact_scores(postings, norms, k1, rows, weights, candidates)
        best = best_first(scores, k)
    return candidates[best], scores[best]


@kernel
def exact_scores(postings: Postings, norms: Array, k1: float, rows: Array, weights: Array, documents: Array) -> Array:
    held, frequencies, lengths = postings.documents, postings.frequencies, postings.lengths
    scores = np.zeros(len(documents))
    for term in range(len(rows)):
        if rows[term] < 0:
            continue
        stop = postings.offsets[rows[term] + 1]
        found = lower_bounds(held, postings.offsets[rows[term]], stop, documents)
        for place in range(len(documents)):
            if found[place] < stop and held[found[place]] == documents[place]:
                frequency = combined_frequency(frequencies, found[place], lengths, documents[place], norms)
                scores[place] += weights[term] * saturate(frequency, k1)
    return scores


@kernel
def best_first(scores: Array, k: int) -> Array:
    """The places of the k highest scores above zero. Ties keep their order."""
    places = np.flatnonzero(scores > 0)
    if len(places) > 2 * k + 64:
        places = places[scores[places] >= _kth_largest(scores[places], k)]
    best: Array = places[np.argsort(-scores[places], kind="mergesort")[:k]]
    return best


@kernel
def _sum_bounds(postings: Postings, rows: Array, weights: Array, allowed: Array) -> Array:
    size = len(postings.lengths)
    bounds = np.zeros(size + -size % _BLOCK, np.int32)
    for term in range(len(rows)):
        row, weight = rows[term], np.int32(np.ceil(weights[term]))
        if row < 0:
            continue
        if postings.dense_row[row] >= 0:
            impacts = postings.dense[postings.dense_row[row]]
            for document in range(size):
                bounds[document] += weight * impacts[document]
        else:
            documents = postings.documents[postings.offsets[row] : postings.offsets[row + 1]]
            impacts = postings.impacts[postings.offsets[row] : postings.offsets[row + 1]]
            for posting in range(len(documents)):
                bounds[np.uint32(documents[posting])] += weight * impacts[posting]
    for document in range(len(allowed)):
        bounds[document] *= allowed[document]
    return bounds


@kernel
def _block_peaks(bounds: Array) -> Array:
    blocks = bounds.reshape(-1, _BLOCK)
    peaks = np.empty(len(blocks), np.int32)
    for block in range(len(blocks)):
        peak = np.int32(0)
        for place in range(blocks.shape[1]):
            peak = max(peak, blocks[block, place])
        peaks[block] = peak
    return peaks


@kernel
def _reaching(bounds: Array, peaks: Array, floor: int) -> Array:
    """The documents whose bound is at least `floor`, and above zero."""
    floor = max(floor, 1)
    blocks = np.flatnonzero(peaks >= floor)
    documents = np.empty(len(blocks) * _BLOCK + 1, np.int64)
    count = 0
    for block in blocks:
        for document in range(block * _BLOCK, (block + 1) * _BLOCK):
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
