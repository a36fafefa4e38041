"""Product quantisation in FAISS: four bits for every four dimensions, scanned to propose passages for rescoring.

Only plain centroids and codes are stored, so that an index does not depend on FAISS's file format.
"""

import math
from collections.abc import Callable
from typing import Any

import faiss
import numpy as np

from medsift.arrays import Array

_BITS = 4
_TRAINING_PASSAGES = 4096
_CHUNK = 16384


def _quantiser(dimensions: int) -> Any:
    return faiss.IndexPQ(dimensions, dimensions // math.gcd(dimensions, 4), _BITS, faiss.METRIC_INNER_PRODUCT)


def compress(count: int, vectors_at: Callable[[Array], Array]) -> tuple[Array, Array]:
    """Centroids and codes. The vectors are asked for in pieces, since all of them as floats would be large."""
    sample = vectors_at(np.linspace(0, count - 1, min(count, _TRAINING_PASSAGES)).astype(np.int64))
    # The mean adds the same to every product with a query, and would only blunt FAISS's 8-bit tables.
    centre = sample.mean(axis=0)
    index = _quantiser(len(centre))
    index.train(sample - centre)
    chunks = np.array_split(np.arange(count), -(-count // _CHUNK))
    codes = np.concatenate([index.sa_encode(vectors_at(chunk) - centre) for chunk in chunks])
    return faiss.vector_to_array(index.pq.centroids), codes


class Scanner:
    def __init__(self, centroids: Array, codes: Array) -> None:
        self._plain = _quantiser(len(centroids) >> _BITS)  # the fast index keeps a pointer into it
        faiss.copy_array_to_vector(centroids, self._plain.pq.centroids)
        self._plain.is_trained = True
        self._plain.add_sa_codes(codes)
        self._fast = faiss.IndexPQFastScan(self._plain)

    def nearest(self, query: Array, count: int) -> Array:
        found: Array = self._fast.search(query[None], count)[1][0]
        return found[found >= 0]
