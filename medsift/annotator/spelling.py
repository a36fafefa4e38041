"""Repair of misspelt terms. A word is changed only if it is unknown, long, and one likely slip from one term."""

import bisect
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import OSA

from medsift.annotator.phrases import word_code
from medsift.arrays import Array, Strings

SHORTEST = 7
_VOWELS = set("aeiouy")
_SOUND_ALIKE = ({"c", "s"}, {"c", "k"}, {"s", "z"}, {"s", "t"}, {"m", "n"}, {"g", "j"})
# One letter is all that parts these, and they mean different things.
_DISTINCT = ("micro", "macro", "ostom", "otom", "ureter", "urethr", "ileo", "ilio", "myo", "myel", "hyper", "hypo")


def speller_arrays(real: Iterable[str], terms: Iterable[str]) -> dict[str, Array]:
    """`real` are the keys of words to leave alone, and `terms` those that a misspelling may become."""
    long_enough = (key for key in real if len(key) >= SHORTEST - 2)
    targets = sorted({key for key in terms if len(key) >= SHORTEST - 1 and key.isalpha()})
    known = np.unique(np.fromiter(map(word_code, long_enough), np.uint64))
    return {"spelling.real": known, **Strings.of(targets).arrays("spelling.terms")}


def is_slip(typed: str, term: str) -> bool:
    """Whether two words that are one edit apart differ as a typist's or a poor speller's would."""
    if any((part in typed) != (part in term) for part in _DISTINCT):
        return False
    at = next((at for at, pair in enumerate(zip(typed, term, strict=False)) if pair[0] != pair[1]), None)
    if at is None:
        return False  # a longer or shorter ending makes another word
    if len(typed) != len(term):
        longer = max(typed, term, key=len)
        doubled = longer[at] == longer[at - 1]
        return doubled or longer[at] in "aeiouyh" or len(typed) >= 9
    if sorted(typed) == sorted(term):
        return True
    letters = {typed[at], term[at]}
    return at < len(term) - 1 and (letters <= _VOWELS or letters in _SOUND_ALIKE)


@dataclass(frozen=True, slots=True)
class Speller:
    real: memoryview
    terms: Strings
    _by_start: dict[str, list[str]] = field(default_factory=dict)

    @classmethod
    def read(cls, arrays: Mapping[str, Array]) -> "Speller":
        return cls(arrays["spelling.real"].data, Strings.read(arrays, "spelling.terms"))

    def repaired(self, form: str, key: str) -> str:
        """The key of the term that was meant, or else the word's own."""
        if len(form) < SHORTEST or not (form.isalpha() and form.isascii()) or self._is_real(key):
            return key
        if form.endswith("is") and self._is_real(form[:-2] + "e"):
            return self._nearest(form[:-2] + "e", key, exact=True)  # diabetis: the key of diabetes has lost its s
        return self._nearest(key, key, exact=False)

    def _nearest(self, typed: str, otherwise: str, exact: bool) -> str:
        near = process.extract(typed, self._starting(typed[0]), scorer=OSA.distance, score_cutoff=int(not exact))
        meant = [term for term, _, _ in near if exact or is_slip(typed, term)]
        return meant[0] if len(meant) == 1 else otherwise

    def _is_real(self, key: str) -> bool:
        code = word_code(key)
        at = bisect.bisect_left(self.real, code)
        return at < len(self.real) and self.real[at] == code

    def _starting(self, letter: str) -> list[str]:
        if letter not in self._by_start:
            places = range(self.terms.bisect(letter), self.terms.bisect(letter + "~"))
            self._by_start[letter] = [self.terms[at] for at in places]
        return self._by_start[letter]
