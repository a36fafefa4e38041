"""Passage vectors of some documents, in one immutable file.

A shard refers to documents by serial, so it outlasts any merge of the segments.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from medsift.arrays import Array, offsets_of, read_arrays, write_arrays
from medsift.corpora.document import Kind
from medsift.jit import kernel

# Unit vectors are stored as 16-bit integers: as small as half floats, more exact, and quicker to multiply.
VECTOR_SCALE = 32767
# A document's similarity is this share of its best passage's, and the rest of its passages' mean.
BEST_PASSAGE_SHARE = 0.5


@dataclass(frozen=True, slots=True)
class Embedded:
    serials: Array
    counts: Array  # of passages, per document; a document with nothing to encode has none
    keys: Array  # per passage, of its text
    vectors: Array


def quantise(vectors: Array) -> Array:
    return np.rint(np.nan_to_num(vectors).clip(-1, 1) * VECTOR_SCALE).astype(np.int16)  # type: ignore[no-any-return]


def write_shard(path: Path, parts: Sequence[Embedded]) -> None:
    vectors = np.concatenate([part.vectors for part in parts])
    document_passages = offsets_of(np.concatenate([part.counts for part in parts]))
    # Vectors crowd round their mean, so that the signs of uncentred ones say little.
    centre = (vectors.sum(axis=0, dtype=np.int64) / max(len(vectors), 1)).astype(np.float32)
    arrays = {
        "serials": np.concatenate([part.serials for part in parts]),
        "document_passages": document_passages,
        "keys": np.concatenate([part.keys for part in parts]),
        "vectors": vectors,
        "centre": centre,
        "signs": _signs(vectors, document_passages, centre),
    }
    write_arrays(path, arrays)


@kernel
def _signs(vectors: Array, document_passages: Array, centre: Array) -> Array:
    """A bit per dimension of each passage, blended with its document's mean as its similarity will be."""
    signs = np.zeros((len(vectors), (len(centre) + 7) // 8), np.uint8)
    for document in range(len(document_passages) - 1):
        start, stop = document_passages[document], document_passages[document + 1]
        rest = vectors[start:stop].sum(axis=0) * ((1 - BEST_PASSAGE_SHARE) / max(stop - start, 1)) - centre
        for passage in range(start, stop):
            for at in range(len(centre)):
                signs[passage, at >> 3] |= (BEST_PASSAGE_SHARE * vectors[passage, at] + rest[at] > 0) << (at & 7)
    return signs


class Shard:
    def __init__(self, path: Path, kind: Kind) -> None:
        arrays = read_arrays(path)
        self.path, self.kind = path, kind
        self.serials = arrays["serials"]
        self.document_passages = arrays["document_passages"]
        self.keys = arrays["keys"]
        self.vectors = arrays["vectors"]
        self.centre = arrays["centre"]
        self.signs = arrays["signs"]

    @cached_property
    def counts(self) -> Array:
        return np.diff(self.document_passages)

    @cached_property
    def _key_order(self) -> Array:
        return np.argsort(self.keys)

    def find(self, keys: Array) -> Array:
        """The passage with each key, or -1."""
        if not len(self.keys):
            return np.full(len(keys), -1)
        found = self._key_order[np.searchsorted(self.keys, keys, sorter=self._key_order) % len(self.keys)]
        return np.where(self.keys[found] == keys, found, -1)

    def only(self, wanted: Array) -> Embedded:
        kept = np.repeat(wanted, self.counts)
        return Embedded(self.serials[wanted], self.counts[wanted], self.keys[kept], self.vectors[kept])
