"""The patient's age and sex, as a note states them."""

import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from medsift.annotator.annotations import OTHER_SUBJECT
from medsift.arrays import Array
from medsift.text.tokens import Tokens

FEMALE, MALE = 1, 2
OPENING = 20_000  # characters in which a note is taken to have introduced its patient
OLDEST = 120

_UNITS = "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_NUMBERS = {word: n for n, word in enumerate(f"{_UNITS} seventeen eighteen nineteen".split(), 1)}
_NUMBERS |= {word: 10 * n for n, word in enumerate(_TENS.split(), 2)}
_YEARS = {"y": 1.0, "m": 1 / 12, "w": 7 / 365.25, "d": 1 / 365.25}
# The marker is found first, since a pattern that began with the number would be tried at every character.
_MARKER = re.compile(r"old\b|y[./]?o\b|y[./]?o[./]?[mf]\b|age\b|aged\b")
_AMOUNT = rf"(?<![\w./])(\d{{1,3}}(?:\.\d)?|(?:{'|'.join(_NUMBERS)})(?:[- ](?:{'|'.join(_NUMBERS)}))?)"
_BEFORE_OLD = re.compile(
    rf"{_AMOUNT}(?:[- ]1/2|[- ]and[- ]a[- ]half)?[-\s]*(y(?:ea)?r?|mo(?:nth)?|w(?:ee)?k|day)s?\.?"
    r"(?:[-\s]+\d+[-\s]months?)?(?:[-\s]*|\s+of\s+)$"
)
_BEFORE_YO = re.compile(rf"{_AMOUNT}[-\s]*()$")
_AFTER_AGE = re.compile(rf"(?::| is|(?<=d))\s*{_AMOUNT}\s*(month|week|day|)")
_SHORTHAND = re.compile(
    r"(?:^|[:.\n]\s*|\ba\s)(\d{2}) ?([MF])\b(?= (?:with|w/|who|p/w|presents?|presenting|h/o|hx|s/p)\b)"
)
_PAST = re.compile(r"\b(?:at|since|when|until|by|was|were|than|under|over)\s+(?:(?:s?he|was|about|around|the)\s+)*$")
_SEX_FIELD = re.compile(r"(?:sex|gender)\s*:\s*([mf])(?:ale|emale)?\b")


def _any_of(words: Iterable[str]) -> str:
    return "|".join(sorted(map(re.escape, words), key=len, reverse=True))


@dataclass(frozen=True, slots=True)
class PeopleReader:
    sexes: Mapping[str, int]
    noun: re.Pattern[str]  # a word for a person, soon after an age
    relative: re.Pattern[str]
    pronouns: Mapping[str, int]

    @classmethod
    def of(cls, words: Mapping[str, list[str]]) -> "PeopleReader":
        sexes = dict.fromkeys(words["female"], FEMALE) | dict.fromkeys(words["male"], MALE)
        pronouns = dict.fromkeys(words["female pronouns"], FEMALE) | dict.fromkeys(words["male pronouns"], MALE)
        noun = re.compile(rf"[^.:;\n]{{0,60}}?(?<![\w/])({_any_of([*sexes, *words['relatives']])})(?![\w/])")
        return cls(sexes, noun, re.compile(rf"\b(?:{_any_of(words['relatives'])})s?\b[^.;:\n]{{0,25}}$"), pronouns)

    def read(self, tokens: Tokens, context: Array) -> tuple[Array, Array]:
        stated = [self._stated(text[:OPENING]) for text in tokens.texts]
        age = np.array([age for age, _ in stated], np.float32)
        sex = np.array([sex for _, sex in stated], np.uint8)
        return age, np.where(sex > 0, sex, self._by_pronouns(tokens, context))

    def _stated(self, text: str) -> tuple[float, int]:
        lower = text.lower()
        field = _SEX_FIELD.search(lower) if "sex" in lower or "gender" in lower else None
        sex = self.sexes[field[1]] if field else 0
        for marker in _MARKER.finditer(lower):
            age, start, end = _age_at(lower, marker)
            before = lower[max(start - 40, 0) : start]
            if not age <= OLDEST or _PAST.search(before):
                continue
            noun = self.noun.match(lower, end)
            introduced = re.search(r"\b(?:is|this)\b(?: an?)?(?: [\w-]+){0,2} $", before)
            if (self.relative.search(before) and "patient" not in before[-20:]) or re.search(r"\bto an? $", before):
                continue
            if noun and noun[1] not in self.sexes and not introduced and len(noun[0]) < 20:
                continue  # "her 5-year-old son"
            suffix = marker[0][-1] if marker[0][0] == "y" else ""
            return age, sex or self.sexes.get(suffix, 0) or (self.sexes.get(noun[1], 0) if noun else 0)
        if short := _SHORTHAND.search(text, 0, 300):
            return float(short[1]), sex or self.sexes[short[2].lower()]
        return math.nan, sex

    def _by_pronouns(self, tokens: Tokens, context: Array) -> Array:
        """The sex that three in four of a note's pronouns have, leaving out what is said of relatives."""
        pronouns = self.pronouns
        sex = np.array([pronouns.get(word.lower(), 0) if len(word) < 8 else 0 for word in tokens.surfaces], np.uint8)
        at = np.flatnonzero(sex[tokens.surface])
        at = at[context[at] & OTHER_SUBJECT == 0]
        text = np.searchsorted(tokens.text_tokens, at, "right") - 1
        counts = np.bincount(text * 3 + sex[tokens.surface[at]], minlength=3 * len(tokens.texts)).reshape(-1, 3)
        female, male = counts[:, FEMALE], counts[:, MALE]
        decided = (female > 0) & (female >= 3 * male), (male > 0) & (male >= 3 * female)
        return np.select(decided, (FEMALE, MALE)).astype(np.uint8)


def _age_at(text: str, marker: re.Match[str]) -> tuple[float, int, int]:
    """The age in years that a marker belongs to, or NaN, and where the phrase starts and ends."""
    start, end = marker.span()
    found = (_BEFORE_YO if marker[0][0] == "y" else _BEFORE_OLD).search(text, max(start - 40, 0), start)
    if found:
        start = found.start()
    elif marker[0][0] == "a" and not text[start - 1 : start].isalpha() and not text.endswith("al ", 0, start):
        found = _AFTER_AGE.match(text, end)
        end = found.end() if found else end
    if not found:
        return math.nan, start, end
    amount = float(found[1]) if found[1][0].isdigit() else sum(_NUMBERS[word] for word in re.split("[- ]", found[1]))
    return amount * _YEARS[(found[2] or "y")[0]], start, end
