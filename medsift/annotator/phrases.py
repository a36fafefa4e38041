"""A hash table from sequences of words to numbers, which holds names, cues and headings alike."""

import hashlib
from collections.abc import Iterable, Sequence

import numpy as np

from medsift.arrays import Array, offsets_of
from medsift.jit import kernel

SLOT = np.dtype((np.record, [("code", np.uint64), ("value", np.int32)]))
MISSING = -2
PREFIX = -1  # the words begin a phrase, but are not one
EMPTY = np.uint64(0)  # the code of no words


def word_code(word: str) -> int:
    return int.from_bytes(hashlib.blake2b(word.encode("utf-8", "surrogatepass"), digest_size=8).digest())


def phrase_table(phrases: Sequence[Sequence[int]], values: Iterable[int]) -> Array:
    """Phrases are given as their words' codes. Of two equal phrases, the later one's value stands."""
    words = np.fromiter((word for phrase in phrases for word in phrase), np.uint64)
    table = np.zeros(1 << (len(words) + len(words) // 4 + 1).bit_length(), SLOT)
    _insert(table, words, offsets_of(map(len, phrases)), np.fromiter(values, np.int32))
    return table


def value_of(table: Array, phrase: Iterable[int]) -> int:
    code = EMPTY
    for word in phrase:
        code = np.uint64(extend(code, np.uint64(word)))
    return look_up(table, code)


@kernel
def extend(code: np.uint64, word: np.uint64) -> np.uint64:
    """The code of a phrase with one more word."""
    return np.uint64((code * np.uint64(0x9E3779B97F4A7C15)) + word)


@kernel
def look_up(table: Array, code: np.uint64) -> int:
    mask = len(table) - 1
    at = np.int64(code >> np.uint64(32)) & mask
    while table[at].code != EMPTY:
        if table[at].code == code:
            return int(table[at].value)
        at = (at + 1) & mask
    return MISSING


@kernel
def _insert(table: Array, words: Array, offsets: Array, values: Array) -> None:
    mask = len(table) - 1
    for phrase in range(len(values)):
        code = EMPTY
        for word in range(offsets[phrase], offsets[phrase + 1]):
            code = extend(code, words[word])
            at = np.int64(code >> np.uint64(32)) & mask
            while table[at].code != EMPTY and table[at].code != code:
                at = (at + 1) & mask
            if table[at].code == EMPTY:
                table[at].code, table[at].value = code, PREFIX
            if word + 1 == offsets[phrase + 1]:
                table[at].value = values[phrase]
