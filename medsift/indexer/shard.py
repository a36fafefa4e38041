"""Passage vectors of some documents, in one immutable file.

A shard refers to documents by serial, so it outlasts any merge of the segments.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path

import numpy as np

from medsift.arrays import Array, offsets_of, read_arrays, write_arrays
from medsift.corpora.document import Kind
from medsift.jit import kernel

# Unit vectors are stored as 16-bit integers: as small as half floats, more exact, and quicker to multiply.
VECTOR_SCALE = 32767
# A document's similarity is this share of its best passage's, and the rest of its passages' mean.
BEST_PASSAGE_SHARE = 0.5
# So few passages are quicker scored whole than through their codes.
EXACT_PASSAGES = 1024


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
    centroids, codes = np.zeros(0, np.float32), np.zeros((0, 0), np.uint8)
    if len(vectors) > EXACT_PASSAGES:
        from medsift.indexer.quantiser import compress  # FAISS is slow to import, and a search by words does without

        centroids, codes = compress(len(vectors), partial(_blended, vectors, document_passages))
    arrays = {
        "serials": np.concatenate([part.serials for part in parts]),
        "document_passages": document_passages,
        "keys": np.concatenate([part.keys for part in parts]),
        "vectors": vectors,
        "centroids": centroids,
        "codes": codes,
    }
    write_arrays(path, arrays)


@kernel
def _blended(vectors: Array, document_passages: Array, passages: Array) -> Array:
    """Passages, in order, each mixed with its document's mean. A document's similarity is that of its best such mix."""
    blended = np.empty((len(passages), vectors.shape[1]), np.float32)
    stop, rest = 0, np.zeros(vectors.shape[1])
    for place, passage in enumerate(passages):
        if passage >= stop:
            following = np.searchsorted(document_passages, passage, "right")
            start, stop = document_passages[following - 1], document_passages[following]
            rest[:] = 0
            for own in range(start, stop):
                for at in range(len(rest)):
                    rest[at] += vectors[own, at] * (1 - BEST_PASSAGE_SHARE) / (stop - start)
        for at in range(len(rest)):
            blended[place, at] = (BEST_PASSAGE_SHARE * vectors[passage, at] + rest[at]) / VECTOR_SCALE
    return blended


class Shard:
    def __init__(self, path: Path, kind: Kind) -> None:
        arrays = read_arrays(path)
        self.path, self.kind = path, kind
        self.serials = arrays["serials"]
        self.document_passages = arrays["document_passages"]
        self.keys = arrays["keys"]
        self.vectors = arrays["vectors"]
        self.centroids, self.codes = arrays["centroids"], arrays["codes"]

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
