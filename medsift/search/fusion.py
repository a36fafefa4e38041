"""Several rankers' scores for the same documents, made one."""

import numpy as np

from medsift.arrays import Array
from medsift.jit import kernel, summing_kernel
from medsift.search.settings import Fusion

_RANK_CONSTANT = 60


def contributions(scores: Array, weights: Array, method: Fusion, depth: int) -> Array:
    """What each ranker (a row) adds to each document (a column). The best `depth` of every ranker are among them.

    NaN marks a document that a ranker cannot score, such as one whose vector is still to come. It gets the mean of
    what the others say.
    """
    known = ~np.isnan(scores)
    scaled = np.zeros_like(scores)
    for row, own, has in zip(scaled, scores, known, strict=True):
        if has.any():
            row[has] = _SCALES[method](own[has], depth)
    if not known.all():
        mean = weights @ scaled / np.maximum(weights @ known, 1e-9)
        scaled = np.where(known, scaled, mean)
    weighted: Array = scaled * (weights / (weights.sum() or 1))[:, None]
    return weighted


def _min_max(scores: Array, depth: int) -> Array:
    # The minimum is the score at a fixed depth, so a document's score does not depend on how many are asked for.
    low = np.partition(scores, -depth)[-depth] if len(scores) > depth else min(scores.min(), 0)
    high = scores.max()
    if high <= low:
        low = min(scores.min(), 0)
    scaled: Array = (scores - low) / ((high - low) or 1)
    return scaled


def _ranks(scores: Array) -> Array:
    return 1 + np.searchsorted(np.sort(-scores), -scores)


def _reciprocal_rank(scores: Array, depth: int) -> Array:
    return (scores != 0) * (_RANK_CONSTANT + 1) / (_RANK_CONSTANT + _ranks(scores))  # type: ignore[no-any-return]


def _score_over_rank(scores: Array, depth: int) -> Array:
    return scores / (np.abs(scores).max() or 1) / _ranks(scores)


_SCALES = {"minmax": _min_max, "rrf": _reciprocal_rank, "score-rank": _score_over_rank}


def from_neighbours(scores: Array, vectors: Array, neighbours: int) -> Array:
    """For each document, the mean score of the most similar of the others, weighted by similarity."""
    return _neighbour_means(scores, _products(vectors), min(neighbours, len(scores) - 1))


@summing_kernel
def _products(vectors: Array) -> Array:
    # Too small for BLAS, whose threads would cost more to wake than they save.
    products = np.zeros((len(vectors), len(vectors)), np.float32)
    for one in range(len(vectors)):
        for other in range(one):
            left, right, product = vectors[one], vectors[other], np.float32(0)
            for dimension in range(len(left)):
                product += left[dimension] * right[dimension]
            products[one, other] = products[other, one] = product
    return products


@kernel
def _neighbour_means(scores: Array, similarities: Array, neighbours: int) -> Array:
    means = scores.copy()
    nearest, closeness = np.zeros(neighbours + 1, np.int64), np.zeros(neighbours + 1)
    for document in range(len(scores) if neighbours else 0):
        closeness[:] = 0
        for other in range(len(scores)):
            similarity = similarities[document, other]
            if similarity > closeness[neighbours - 1] and other != document:
                at = neighbours - 1
                while at and closeness[at - 1] < similarity:
                    nearest[at], closeness[at] = nearest[at - 1], closeness[at - 1]
                    at -= 1
                nearest[at], closeness[at] = other, similarity
        if closeness[0] > 0:
            means[document] = (closeness * scores[nearest]).sum() / closeness.sum()
    return means
