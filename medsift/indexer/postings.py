"""Inverted lists with a frequency per field, the same for words and for concepts."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from medsift.arrays import Array
from medsift.indexer.fields import Bm25f
from medsift.jit import inlined, kernel

IMPACT_LEVELS, DENSE_LEVELS = 255, 15
BLOCK = 128  # documents; the halves of a dense row are padded to whole blocks
# A key in more than this share of the documents also gets an impact for every document: those adds vectorise.
_DENSE_SHARE = 1 / 32


class Postings(NamedTuple):
    """A named tuple, because numba kernels take it whole. A row is the place of a key in `keys`."""

    keys: Array  # sorted: term keys, or concept numbers
    offsets: Array  # row r holds the postings offsets[r] to offsets[r + 1]
    documents: Array
    frequencies: Array  # per posting, a column for each field that the segment uses
    lengths: Array  # per document, with the same columns
    impacts: Array  # per posting: its saturated frequency under `settings`, rounded up to a byte
    dense_row: Array  # per row, its place in `dense`, or -1
    dense: Array  # four-bit impacts: the first half of the documents in the low bits, the second in the high
    dense_blocks: Array  # per dense row, how many of its postings come before each block of documents
    settings: Array  # k1, then `Bm25f.norms` of each column, when the impacts were made

    @classmethod
    def read(cls, arrays: Mapping[str, Array], name: str) -> "Postings":
        return cls(*(arrays[f"{name}.{part}"] for part in cls._fields))

    def arrays(self, name: str) -> dict[str, Array]:
        return {f"{name}.{part}": array for part, array in self._asdict().items()}


def invert(
    keys: Array, row: Array, column: Array, document_items: Array, lengths: Array, scoring: Bm25f, norms: Array
) -> Postings:
    """Postings from items (tokens or mentions) in document order, each with its key's row and its field's column."""
    offsets = _count(len(keys), row, document_items)
    documents, frequencies = _fill(offsets, row, column, document_items, lengths.shape[1])
    impacts = _impacts(documents, frequencies, lengths, norms, scoring.k1)
    common = np.flatnonzero(np.diff(offsets) > max(len(lengths) * _DENSE_SHARE, 64))
    dense_row = np.full(len(keys), -1, np.int32)
    dense_row[common] = np.arange(len(common))
    half = -(-len(lengths) // (2 * BLOCK)) * BLOCK
    dense = np.zeros((len(common), half), np.uint8)
    borders = np.arange(0, 2 * half + 1, BLOCK, dtype=np.int32)
    dense_blocks = np.zeros((len(common), len(borders)), np.int32)
    for place, common_row in enumerate(common):
        held = slice(offsets[common_row], offsets[common_row + 1])
        levels = np.zeros(2 * half, np.uint8)
        levels[documents[held]] = -(-impacts[held].astype(np.int16) // (IMPACT_LEVELS // DENSE_LEVELS))
        dense[place] = levels[:half] | levels[half:] << 4
        dense_blocks[place] = np.searchsorted(documents[held], borders)
    settings = np.concatenate(([scoring.k1], norms.ravel()))
    return Postings(keys, offsets, documents, frequencies, lengths, impacts, dense_row, dense, dense_blocks, settings)


@inlined
def combined_frequency(frequencies: Array, posting: int, lengths: Array, document: int, norms: Array) -> float:
    """BM25F's heart: the fields' weighted, length-normalised frequencies are summed before they saturate."""
    total = 0.0
    for column in range(frequencies.shape[1]):
        if frequencies[posting, column]:
            total += frequencies[posting, column] / (norms[column, 0] + norms[column, 1] * lengths[document, column])
    return total


@inlined
def saturate(frequency: float, k1: float) -> float:
    return frequency / (k1 + frequency) if frequency > 0 else 0.0


@kernel
def find_rows(keys: Array, wanted: Array) -> Array:
    """The row of each wanted key, or -1."""
    rows = np.zeros(len(wanted), np.int64)
    advance(rows, len(keys), keys, wanted)
    for place in range(len(wanted)):
        if rows[place] == len(keys) or keys[rows[place]] != wanted[place]:
            rows[place] = -1
    return rows


@inlined
def advance(found: Array, size: int, haystack: Array, needles: Array) -> None:
    """Moves each place past those of the next `size` items that are less than its needle.

    The binary searches go in step and without branches, so that their cache misses overlap.
    """
    while size > 0:
        half = (size + 1) >> 1
        for place in range(len(needles)):
            found[place] += half * (haystack[np.uint64(found[place] + half - 1)] < needles[place])
        size -= half


@kernel
def _count(rows: int, row: Array, document_items: Array) -> Array:
    offsets = np.zeros(rows + 1, np.int64)
    last_document = np.full(rows, -1, np.int32)
    for document in range(len(document_items) - 1):
        for item in range(document_items[document], document_items[document + 1]):
            offsets[row[item] + 1] += last_document[row[item]] != document
            last_document[row[item]] = document
    return np.cumsum(offsets)


@kernel
def _fill(offsets: Array, row: Array, column: Array, document_items: Array, columns: int) -> tuple[Array, Array]:
    documents = np.empty(offsets[-1], np.int32)
    frequencies = np.zeros((offsets[-1], columns), np.uint16)
    posting = offsets[:-1] - 1
    last_document = np.full(len(posting), -1, np.int32)
    for document in range(len(document_items) - 1):
        for item in range(document_items[document], document_items[document + 1]):
            posting[row[item]] += last_document[row[item]] != document
            last_document[row[item]] = document
            at = posting[row[item]]
            documents[at] = document
            frequencies[at, column[item]] += frequencies[at, column[item]] < 0xFFFF
    return documents, frequencies


@kernel
def _impacts(documents: Array, frequencies: Array, lengths: Array, norms: Array, k1: float) -> Array:
    impacts = np.empty(len(documents), np.uint8)
    for posting in range(len(documents)):
        frequency = combined_frequency(frequencies, posting, lengths, documents[posting], norms)
        impacts[posting] = np.ceil(saturate(frequency, k1) * IMPACT_LEVELS)
    return impacts
