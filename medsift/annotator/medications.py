"""How a drug is taken, from the words after its name."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

_NUMBER = r"(?:\d[\d,]{0,9}(?:\.\d{1,4})?|\.\d{1,4})"
_AMOUNT = rf"{_NUMBER}(?:\s?(?:/|-|to)\s?{_NUMBER})?"


@dataclass(frozen=True, slots=True)
class Medication:
    """Each part as the note words it, or None."""

    strength: str | None = None
    dose: str | None = None
    route: str | None = None
    frequency: str | None = None
    duration: str | None = None
    reason: str | None = None


def _any_of(phrases: Iterable[str]) -> str:
    """In a phrase, `#` is a number, and a space or a full stop may be left out."""
    patterns = (re.escape(phrase) for phrase in sorted(phrases, key=len, reverse=True))
    loose = (pattern.replace(r"\ ", r"[\s-]?").replace(r"\.", r"\.?\s??") for pattern in patterns)
    return f"(?:{'|'.join(loose)})"


@dataclass(frozen=True, slots=True)
class MedicationReader:
    patterns: Mapping[str, re.Pattern[str]]
    before: re.Pattern[str]
    reason: re.Pattern[str]

    @classmethod
    def of(cls, words: Mapping[str, list[str]]) -> "MedicationReader":
        count = rf"(?:{_AMOUNT}|{_any_of(words['numbers'])})"
        listed = {name: _any_of(phrases).replace(r"\#", count) for name, phrases in words.items()}
        strength = rf"{_AMOUNT}\s?{listed['units']}(?:\s?(?:/|per )\s?{_NUMBER}?\s?{listed['per']}){{0,2}}"
        sources = {
            "strength": rf"{strength}|(?<=^ ){_AMOUNT}(?=\s(?:{listed['route']}|{listed['frequency']})(?!\w))",
            "dose": rf"{count}[\s-]?{listed['forms']}s?",
            "route": listed["route"],
            "frequency": rf"{listed['frequency']}(?:,?\s{listed['frequency']}){{0,2}}",
            "duration": listed["duration"],
        }
        patterns = {name: re.compile(rf"(?<![\w.])(?:{source})(?!\w)", re.I) for name, source in sources.items()}
        before = re.compile(rf"(?<![\w.])(?:(?<!^ )({strength})\s(?:of\s)?)?(?:({listed['route']})\s)?$", re.I)
        return cls(patterns, before, re.compile(rf"\b{listed['reason']}\s(?:[\w-]+\s){{0,3}}$", re.I))

    def read(self, before: str, after: str, problem: tuple[int, str] | None) -> Medication | None:
        """`before` and `after` reach to the neighbouring drugs; `problem` is the first in `after`, with its offset."""
        found = {name: pattern.search(after) for name, pattern in self.patterns.items()}
        parts = {name: match[0].strip() for name, match in found.items() if match}
        if leading := self.before.search(before):
            parts |= {name: value for name, value in zip(("strength", "route"), leading.groups(), strict=True) if value}
            parts |= {"strength": found["strength"][0]} if found["strength"] and found["strength"].start() < 3 else {}
        if problem and self.reason.search(after, 0, problem[0]):
            parts["reason"] = problem[1]
        return Medication(**parts) if parts else None
