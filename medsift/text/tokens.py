"""The one tokenizer, for documents, names, rules and questions.

A token is a run of letters and digits. Punctuation is not a token: each token records what stood before it.
"""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from medsift.arrays import Array, offsets_of
from medsift.jit import kernel

# Bits of `Tokens.gap`.
SPACE = 1 << 0
NEWLINE = 1 << 1
BLANK_LINE = 1 << 2
PERIOD = 1 << 3
COMMA = 1 << 4
COLON = 1 << 5
SEMICOLON = 1 << 6
HYPHEN = 1 << 7
SLASH = 1 << 8
OPEN = 1 << 9
CLOSE = 1 << 10
QUESTION = 1 << 11
APOSTROPHE = 1 << 12
PLUS = 1 << 13
SYMBOL = 1 << 14
TEXT_START = 1 << 15

_LETTER = 1 << 16
_MARK = 1 << 17
_SHORT_TEXT = 500
_PUNCTUATION = {
    "\n\r\v\f\x85\u2028\u2029": SPACE | NEWLINE,
    "\u200b": SPACE,
    ".!\u2026": PERIOD,
    ",": COMMA,
    ":": COLON,
    ";": SEMICOLON,
    "-\u2010\u2011\u2012\u2013\u2212": HYPHEN,
    "/": SLASH,
    "([{": OPEN,
    ")]}": CLOSE,
    "?": QUESTION,
    "'`\u2018\u2019\u02bc\u00b4": APOSTROPHE,
    "+": PLUS,
}


def _classify(character: str) -> int:
    for characters, flag in _PUNCTUATION.items():
        if character in characters:
            return flag
    if character.isalnum():
        return _LETTER
    if unicodedata.category(character) in ("Mn", "Mc", "Me", "Cf"):
        return _MARK
    return SPACE if character.isspace() else SYMBOL


# Filled as characters are met: classifying all of Unicode would slow every start.
_CLASSES = np.zeros(0x110000, np.uint32)
_CLASSES[:128] = [_classify(chr(code)) for code in range(128)]
_ASCII_LETTERS = bytes(code if _CLASSES[code] == _LETTER else ord(" ") for code in range(256))


@dataclass(frozen=True, slots=True)
class Tokens:
    """The tokens of a batch of texts, as parallel arrays. Offsets count characters of each token's own text."""

    texts: Sequence[str]
    characters: Array  # the code points of all the texts, joined
    text_characters: Array  # where each text starts in `characters`
    text_tokens: Array  # text i holds the tokens text_tokens[i] to text_tokens[i + 1]
    surfaces: list[str]  # the distinct spellings in this batch, case kept, without a possessive 's
    surface: Array  # per token, its place in `surfaces`
    start: Array
    end: Array  # past a possessive 's
    gap: Array  # per token, the bits of what stands between it and the token before

    def __len__(self) -> int:
        return len(self.surface)


def tokenize(texts: Sequence[str]) -> Tokens:
    characters = _code_points("".join(texts))
    text_characters = offsets_of(map(len, texts))
    text_tokens, start, stop, end, gap = _scan(characters, text_characters, _CLASSES)
    surface, spelled = _intern(characters, text_characters, text_tokens, start, stop)
    return Tokens(texts, characters, text_characters, text_tokens, _split(spelled), surface, start, end, gap)


def words(text: str) -> list[str]:
    """The surfaces of one text's tokens, in order: all that a short query needs of `tokenize`."""
    if text.isascii() and "'" not in text and "`" not in text:
        return text.encode().translate(_ASCII_LETTERS).decode().split()
    return _split(_spell(_code_points(text), _CLASSES))


def _code_points(text: str) -> Array:
    characters = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)
    if not text.isascii():
        for code in map(ord, set(text)) if len(text) < _SHORT_TEXT else set(characters[characters > 127].tolist()):
            if not _CLASSES[code]:
                _CLASSES[code] = _classify(chr(code))
    return characters


def _split(spelled: Array) -> list[str]:
    return spelled.tobytes().decode("utf-32-le").split()


@kernel
def _word_end(characters: Array, at: int, limit: int, classes: Array) -> tuple[int, int]:
    """Where the word at `at` ends, without and with a possessive."""
    while at < limit and classes[characters[at]] & (_LETTER | _MARK):
        at += 1
    possessive = (
        at + 1 < limit
        and classes[characters[at]] == APOSTROPHE
        and characters[at + 1] | 32 == ord("s")
        and (at + 2 == limit or classes[characters[at + 2]] != _LETTER)
    )
    return at, at + 2 if possessive else at


@kernel
def _scan(characters: Array, text_characters: Array, classes: Array) -> tuple[Array, Array, Array, Array, Array]:
    most = len(characters) // 2 + len(text_characters)
    start, stop, end = np.empty(most, np.int32), np.empty(most, np.int32), np.empty(most, np.int32)
    gap = np.empty(most, np.uint16)
    text_tokens = np.zeros(len(text_characters), np.int64)
    count = 0
    for text in range(len(text_characters) - 1):
        base, limit = text_characters[text], text_characters[text + 1]
        at, seen = base, TEXT_START
        while at < limit:
            kind = classes[characters[at]]
            if kind == _LETTER:
                word_stop, word_end = _word_end(characters, at, limit, classes)
                start[count], stop[count], end[count], gap[count] = at - base, word_stop - base, word_end - base, seen
                count += 1
                at, seen = word_end, 0
                continue
            if kind & seen & NEWLINE and not (characters[at] == 10 and characters[at - 1] == 13):
                seen |= BLANK_LINE
            seen |= kind & 0xFFFF
            at += 1
        text_tokens[text + 1] = count
    return text_tokens, start[:count].copy(), stop[:count].copy(), end[:count].copy(), gap[:count].copy()


@kernel
def _intern(
    characters: Array, text_characters: Array, text_tokens: Array, start: Array, stop: Array
) -> tuple[Array, Array]:
    """Each token's number among the distinct spellings, and those spellings, separated by spaces."""
    surface = np.empty(len(start), np.int32)
    spelled = np.empty(len(characters) + len(start), np.uint32)
    spelled_at = np.empty(len(start) + 1, np.int64)
    spelled_at[0] = 0
    bits = 4
    while 1 << bits <= len(start) + len(start) // 4:
        bits += 1
    slots = np.full(1 << bits, -1, np.int32)
    count = 0
    for text in range(len(text_tokens) - 1):
        for token in range(text_tokens[text], text_tokens[text + 1]):
            first, size = text_characters[text] + start[token], stop[token] - start[token]
            code = np.uint64(0)
            for at in range(first, first + size):
                code = (code ^ np.uint64(characters[at])) * np.uint64(0x9E3779B97F4A7C15)
            slot = np.int64(code >> np.uint64(64 - bits))
            while slots[slot] >= 0:
                known = spelled_at[slots[slot]]
                if spelled_at[slots[slot] + 1] - known - 1 == size:
                    same = 0
                    while same < size and spelled[known + same] == characters[first + same]:
                        same += 1
                    if same == size:
                        break
                slot = (slot + 1) & (len(slots) - 1)
            if slots[slot] < 0:
                slots[slot] = count
                for at in range(size):
                    spelled[spelled_at[count] + at] = characters[first + at]
                spelled[spelled_at[count] + size] = 32
                spelled_at[count + 1] = spelled_at[count] + size + 1
                count += 1
            surface[token] = slots[slot]
    return surface, spelled[: spelled_at[count]]


@kernel
def _spell(characters: Array, classes: Array) -> Array:
    spelled = np.full(len(characters), 32, np.uint32)
    at = 0
    while at < len(characters):
        if classes[characters[at]] == _LETTER:
            stop, end = _word_end(characters, at, len(characters), classes)
            for letter in range(at, stop):
                spelled[letter] = characters[letter]
            at = end
        else:
            at += 1
    return spelled
