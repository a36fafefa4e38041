"""Measurements in notes: a named measure, the number after it, and its unit."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise
from operator import itemgetter
from string import digits
from typing import Any

import numpy as np

from medsift.annotator.annotations import CLAUSE_START, SENTENCE_START, VALUE
from medsift.annotator.morphology import Morphology
from medsift.annotator.names import Names
from medsift.annotator.phrases import EMPTY, MISSING, extend, look_up, phrase_table, value_of
from medsift.annotator.rules import Rules
from medsift.annotator.steps import step
from medsift.annotator.stream import NUMBER, PROBLEM
from medsift.arrays import Array
from medsift.jit import kernel
from medsift.text.tokens import COMMA, Tokens

FILLER = 0  # as a value in the table of triggers; a measure's is its place plus one
_MOST_FILLERS = 7
_THOUSANDS = re.compile(r"[1-9]\d{0,2}(?:,\d{3})+(?!\d)")
_AMOUNT = rf"({_THOUSANDS.pattern}|(?:0,\d+|\d{{1,3}},\d\d?)(?!,?\d|[./]\d)|\d*\.?\d+)"
_BOUND = re.compile(
    r"(?:(<|\b(?:less than|below|under))|(?<![-=])>|\b(?:greater than|above|over))\s*\.?$", re.IGNORECASE
)
_READING = re.compile(rf"{_AMOUNT}(?:\s*%?\s*(-|to|/|over)\s*{_AMOUNT})?(/\d|[:-]\d|[a-z]?\d)?[ \t]*", re.IGNORECASE)
_FUSED_AMOUNT = re.compile(r"(?!0\d)(?:\d+\.\d|\d\d+(?![\d-]))")  # not vitamin K2, the code K08.1 or CA15-3
_UNIT = re.compile(r"(?:deg(?:rees)? )?[%°/a-zµμ]{1,10}(?: per [a-z]+|\d(?!\d))?", re.IGNORECASE)
_UNIT_SPELLING = str.maketrans("µμ", "uu", " .°^")
# A dose, a time or a size, or a concentration in a unit that the measure lacks.
_NO_MEASUREMENT = re.compile(
    r"(?:mg|mcg|meq|g|gm|grams?|units?|iu|ml|cc|l|liters?|tabs?|tablets?)\b|[mnpu]?(?:g|mol)/"
    r"|-?(?:hours?|hrs?|days?|weeks?|months?|years?|times|x|am|pm|a\.m|p\.m|st|nd|rd|th|cm|mm(?!\s*(?:hg|/|per)))\b|\+",
    re.IGNORECASE,
)


def _plain(unit: str) -> str:
    return unit.lower().replace(" per ", "/").replace("gm", "g").replace("g%", "g/dl").translate(_UNIT_SPELLING)


@dataclass(frozen=True, slots=True)
class Measure:
    """Something measured, with its standard unit."""

    concept: int
    unit: str
    least: float  # what is possible in a living patient; a number outside is not this measure
    most: float
    conversions: Mapping[str, tuple[float, float]]  # another unit -> its factor and offset
    paired: bool  # written "120/80", of which this is the first number
    needs_unit: bool  # a weight of 180 may be in pounds or in kilograms
    second: bool = False  # the second number of the paired measure before it

    def convert(self, amount: float, unit: str = "") -> float | None:
        """The amount in the standard unit, or None if the unit is not one of this measure's."""
        if _plain(unit) in ("", _plain(self.unit)):
            return amount
        factor, offset = self.conversions.get(_plain(unit)) or self.conversions.get(_plain(unit).rstrip("s"), (0, 0))
        return amount * factor + offset if factor else None

    def read(self, amount: float, rest: str) -> tuple[float, int] | None:
        """The value of a number that `rest` follows, and the length of its unit; None if it cannot be this measure."""
        written = _UNIT.match(rest)
        for end in range(written.end() if written else 0, 0, -1):  # "kg/m2" before "kg"
            unit = _plain(rest[:end]).removeprefix("degrees").removeprefix("deg")
            is_whole = unit and rest[end - 1] not in " ./" and not rest[end : end + 1].isalpha()
            if is_whole and (value := self.convert(amount, unit)) is not None:
                return (value, end) if self.least <= value <= self.most else None
        if self.needs_unit or _NO_MEASUREMENT.match(rest):
            return None
        # With no unit, a temperature of 98.6 or a platelet count of 250,000 still tells which is meant.
        values = (self.convert(amount, unit) for unit in ("", "?"))
        return next(((value, 0) for value in values if value is not None and self.least <= value <= self.most), None)


def compile_measures(rules: Rules, names: Names) -> tuple[Array, list[list[Any]]]:
    triggers: dict[tuple[int, ...], int] = {}
    measures: list[list[Any]] = []
    for line in rules.lines("measures"):
        if line.group == "fillers":
            triggers |= {tuple(names.morphology.codes(phrase)): FILLER for phrase in line.phrases()}
            continue
        phrases, target, unit, span, others = line.cells(4, 5)
        try:
            least, most = map(float, span.split(" to "))
            listed = [re.split(" = | [+] ", other) for other in line.phrases(others)]
            conversions = {_plain(name): (float(factor), float(*offset or "0")) for name, factor, *offset in listed}
        except (ValueError, TypeError):
            raise line.error("must read: names; concept; unit; LEAST to MOST; other unit = FACTOR + OFFSET") from None
        if (concept := names.resolve(line, target)) is not None:
            kinds = [line.group == group for group in ("paired", "with a unit", "second of a pair")]
            measures.append([concept, unit, least, most, conversions, *kinds])
            triggers |= {tuple(names.morphology.codes(phrase)): len(measures) for phrase in line.phrases(phrases)}
    return phrase_table(list(triggers), triggers.values()), measures


@step
def _trigger_at(stream: Array, first: int, triggers: Array) -> tuple[int, int]:
    code, stop, found = EMPTY, 0, MISSING
    for at in range(first, len(stream) - 1):
        if at > first and stream[at].context & SENTENCE_START:
            break
        code = extend(code, stream[at].key)
        value = look_up(triggers, code)
        if value == MISSING:
            break
        if value >= 0:
            stop, found = at + 1, value
    return stop, found


@kernel
def _candidates(stream: Array, triggers: Array) -> Array:
    """Rows of a measure's first token, the number's token and the measure's place."""
    rows, count, first = np.empty((len(stream) // 2 + 1, 3), np.int32), 0, 0
    while first < len(stream) - 1:
        at, measure = _trigger_at(stream, first, triggers)
        if measure <= FILLER:
            first = max(at, first + 1)
            continue
        stop = at
        for _ in range(_MOST_FILLERS if not (stream[at].joined and stream[at].kind & PROBLEM) else 0):
            if stream[at].context & CLAUSE_START or (stream[at].gap & COMMA and at == stop and at - first == 1):
                break
            if stream[at].traits & NUMBER:
                rows[count, 0], rows[count, 1] = stream[first].number, stream[at].number
                rows[count, 2] = measure - 1
                count += 1
                break
            at, filler = _trigger_at(stream, at, triggers)
            if filler != FILLER:
                break
        first = stop
    return rows[:count]


@dataclass(frozen=True, slots=True)
class MeasureReader:
    triggers: Array
    measures: list[Measure]
    morphology: Morphology

    def named(self, words: str) -> Measure | None:
        place = value_of(self.triggers, self.morphology.codes(words))
        return self.measures[place - 1] if place > FILLER else None

    def read(self, tokens: Tokens, stream: Array, contexts: Array) -> Array:
        rows = _candidates(stream, self.triggers)
        starts = tokens.start[rows[:, 1]].tolist()
        apart = [
            (first, at, self.measures[place], start)
            for (first, at, place), start in zip(rows.tolist(), starts, strict=True)
        ]
        candidates = sorted([*apart, *self._fused(tokens)], key=itemgetter(0))
        texts = (np.searchsorted(tokens.text_tokens, [first for first, *_ in candidates], "right") - 1).tolist()
        values = []
        for (first, number, measure, start), text in zip(candidates, texts, strict=True):
            if first == number and not _FUSED_AMOUNT.match(tokens.texts[text], start):
                continue
            for concept, value, end in _readings(tokens.texts[text], start, measure, self._second_of(measure)):
                stop = number + int(np.searchsorted(tokens.start[number : tokens.text_tokens[text + 1]][:9], end))
                if first < stop:
                    values.append(
                        (first, stop, concept, contexts.item(number) & ~(SENTENCE_START | CLAUSE_START), value)
                    )
                first = stop
        return np.array(values, VALUE)

    def _second_of(self, measure: Measure) -> Measure | None:
        pairs = pairwise(self.measures if measure.paired else ())
        return next((following for each, following in pairs if each is measure and following.second), None)

    def _fused(self, tokens: Tokens) -> list[tuple[int, int, Measure, int]]:
        """Candidates written with no space, as K4.7 is: the token, twice, its measure and where its number starts."""
        names = {}
        for place, surface in enumerate(tokens.surfaces):
            if (
                surface[-1] <= "9" < surface[0]
                and (name := surface.rstrip(digits)) != surface
                and (measure := self.named(name))
            ):
                names[place] = measure, len(name)
        if not names:
            return []
        found = (
            (at, *names[tokens.surface[at]]) for at in np.flatnonzero(np.isin(tokens.surface, list(names))).tolist()
        )
        return [(at, at, measure, tokens.start.item(at) + size) for at, measure, size in found]


def _readings(text: str, start: int, measure: Measure, following: Measure | None) -> list[tuple[int, float, int]]:
    """The concept, value and end of what is written at `start`: two of a pair, and the middle of a range."""
    found = _READING.match(text, start - (text[start - 1] == "." and not text[start - 2].isalnum()), start + 40)
    if not found or found[4]:
        return []  # a date, a time or a code
    amount, joint, rest = _number(found[1]), (found[2] or "").lower(), text[found.end() : found.end() + 24]
    is_pair = joint in ("/", "over")
    if joint in ("-", "to") and amount < (upper := _number(found[3])) < amount * 2:
        amount = (amount + upper) / 2
    elif is_pair and not measure.paired:
        return []
    if not (reading := measure.read(amount, rest)):
        return []
    value, end = reading[0], found.end() + reading[1] if reading[1] else found.end(3 if joint else 1)
    bound = _BOUND.search(text, max(start - 16, 0), start)
    if is_pair and following and (second := following.read(_number(found[3]), rest)):
        return [(measure.concept, _past(value, bound), found.end(1)), (following.concept, _past(second[0], bound), end)]
    return [(measure.concept, _past(value, bound), end)]


def _number(text: str) -> float:
    return float(text.replace(",", "" if _THOUSANDS.fullmatch(text) else "."))


def _past(value: float, bound: re.Match[str] | None) -> float:
    """A result of "<0.01" is kept as the nearest number below 0.01, so that it compares as less."""
    return float(np.nextafter(np.float32(value), np.float32(-np.inf if bound[1] else np.inf))) if bound else value
