"""From a token's spelling to its record. This is the only Python that runs per word, and each result is kept."""

import struct
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from medsift.annotator.morphology import Morphology
from medsift.annotator.phrases import word_code
from medsift.annotator.rules import Rules
from medsift.annotator.spelling import Speller
from medsift.annotator.stream import (
    ACRONYM,
    ADVERB,
    CLASSES,
    EVERYDAY,
    NO_ENTRY,
    NUMBER,
    PARTICIPLE,
    SITE,
    SPELLING,
    TITLE,
    UPPER,
)
from medsift.arrays import Array
from medsift.text.forms import fold

Mode = Literal["note", "article", "question"]
MODES: tuple[Mode, ...] = ("note", "article", "question")
MOST_REMEMBERED = 400_000
LONGEST_WORD = 100

_RECORD = struct.Struct("=QQqiI")


def read_classes(rules: Rules, morphology: Morphology) -> dict[str, int]:
    """The traits of each listed word: by its form, but by its key for everyday words, so that plurals follow."""
    classes: dict[str, int] = {}
    for line in rules.lines("words"):
        names = line.group.split()
        if not names or set(names) - set(CLASSES):
            raise line.error(f"must stand under a line of '=' and some of: {', '.join(CLASSES)}")
        for form in map(fold, line.phrases()):
            classes[form] = classes.get(form, 0) | sum(CLASSES[name] for name in set(names))
    for line in rules.lines("everyday"):
        for key in (morphology.key(fold(word)) for word in line.phrases()):
            classes[key] = classes.get(key, 0) | EVERYDAY
    return classes


def is_acronym(surface: str) -> bool:
    """CHF, HbA1c, eGFR and T4 are; Aspirin is not."""
    return 2 <= len(surface) <= 10 and (surface[1:] != surface[1:].lower() or surface.isupper())


@dataclass(frozen=True, slots=True)
class Lexicon:
    morphology: Morphology
    classes: dict[str, int]
    sites: frozenset[str]  # roots
    speller: Speller
    entry: Callable[[str, str, Mode], int]

    def record(self, surface: str, mode: Mode) -> bytes:
        surface = surface[:LONGEST_WORD]
        form = fold(surface)
        key, entry = self.morphology.key(form), self.entry(surface, form, mode)
        traits = self.classes.get(form, 0) | self.classes.get(key, 0) & EVERYDAY
        if mode != "article" and entry == NO_ENTRY and not traits:
            key = self.speller.repaired(form, key)
        root = self.morphology.root(key)
        if root in self.sites:
            traits |= SITE
        if not traits and form.endswith(("ally", "ely", "tly", "dly", "sly", "rly", "lly", "bly", "gly", "ily")):
            traits |= ADVERB
        if len(form) > 4 and form.endswith(("ed", "ing")):
            traits |= PARTICIPLE
        alias = 0
        if surface != form:
            traits |= UPPER if surface.isupper() else TITLE if surface[0].isupper() else 0
            if is_acronym(surface):
                traits, alias = traits | ACRONYM, zlib.crc32(surface.removesuffix("s").encode())
        if surface[0].isdigit() or key.isdigit():
            traits |= NUMBER
        code = word_code(key)
        return _RECORD.pack(code, code if root == key else word_code(root), traits, entry, alias)


class Spellings(dict[str, bytes]):
    """The records of the spellings met so far. Threads may share it: at worst, two make the same record."""

    def __init__(self, lexicon: Lexicon, mode: Mode) -> None:
        self.lexicon, self.mode = lexicon, mode

    def __missing__(self, surface: str) -> bytes:
        if len(self) >= MOST_REMEMBERED:
            self.clear()
        record = self[surface] = self.lexicon.record(surface, self.mode)
        return record

    def of(self, surfaces: list[str]) -> Array:
        return np.frombuffer(b"".join(map(self.__getitem__, surfaces)), SPELLING)
