"""Compiling abbreviations.txt and ambiguous.txt, with the vocabulary's own acronyms, into tables of senses."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from medsift.annotator.lexicon import Mode, is_acronym
from medsift.annotator.names import A_KIND_OF, HEADING_PRIORITY, OWN_PRIORITY, TRUSTED_PRIORITY, Names
from medsift.annotator.phrases import look_up, phrase_table, word_code
from medsift.annotator.rules import Line, Rules
from medsift.annotator.senses import (
    A_NUMBER,
    AFTER,
    BEFORE,
    IN_ARTICLE,
    IN_NOTE,
    IN_QUESTION,
    IN_SENTENCE,
    IN_TEXT,
    SENSE,
    SENTENCE_REACH,
    TEXT_REACH,
)
from medsift.annotator.stream import NO_ENTRY
from medsift.arrays import Array
from medsift.text.forms import fold

EVERYDAY_FREQUENCY = 2000  # in the English word list: "cad" is below it, "pet" and "all" far above
_EVERYWHERE = IN_NOTE | IN_ARTICLE | IN_QUESTION
_DEFAULT_IN = {"anywhere": _EVERYWHERE, "notes": IN_NOTE | IN_QUESTION}
_PLACES = {"<": BEFORE, ">": AFTER, "~": IN_TEXT}


@dataclass(frozen=True, slots=True)
class _Sense:
    concept: int
    default_in: int
    clues: dict[int, int]  # a word's code -> where it must stand
    is_narrower: bool = False


def _sense(line: Line, names: Names) -> tuple[list[str], _Sense | None]:
    spellings, target, listed = line.cells(2, 3)
    if line.group not in _DEFAULT_IN:
        raise line.error("must stand under '= anywhere' or '= notes'")
    if not all(spelling.isalnum() for spelling in line.phrases(spellings)):
        raise line.error("must give single words; put a phrase in names.txt")
    clues: dict[int, int] = {}
    for clue in listed.replace("*", "").replace("?", "").split():
        for code in [int(A_NUMBER)] if clue.endswith("#") else names.morphology.codes(clue):
            clues[code] = clues.get(code, 0) | _PLACES.get(clue[0], IN_SENTENCE)
    default_in = _DEFAULT_IN[line.group] if not clues or "*" in listed else IN_QUESTION * ("?" in listed)
    concept = names.resolve(line, target)
    return line.phrases(spellings), None if concept is None else _Sense(
        concept, default_in, clues, target.startswith(A_KIND_OF)
    )


def compile_senses(rules: Rules, names: Names) -> tuple[dict[str, Array], dict[str, dict[str, int]]]:
    """The arrays, and where each spelling's senses start: as written, and by its folded form in each mode."""
    listed: dict[str, list[_Sense]] = {}
    for line in (*rules.lines("abbreviations"), *rules.lines("ambiguous")):
        spellings, sense = _sense(line, names)
        if sense is None:
            continue
        for spelling in spellings:
            listed.setdefault(spelling, []).insert(0, sense)  # of two defaults, a site's comes first and wins
    borrowed = {
        spelling: [_Sense(concept, _trust(spelling, priority, names), {})]
        for spelling, (concept, priority) in names.acronyms.items()
        if spelling not in listed
    }
    rows: list[tuple[int, int, int, bool, bool, bool]] = []
    clues: dict[tuple[int, int], int] = {}
    starts: dict[str, int] = {}
    for spelling, senses in (listed | borrowed).items():
        starts[spelling] = len(rows)
        is_word = is_acronym(spelling) and names.frequency(spelling) > 0
        for sense in senses:
            places = set(sense.clues.values())
            reach = max(
                (TEXT_REACH if p & IN_TEXT else SENTENCE_REACH if p & IN_SENTENCE else 1 for p in places), default=0
            )
            clues |= {(len(rows) + 1, code): place for code, place in sense.clues.items()}
            rows.append((sense.concept, sense.default_in, reach, is_word, sense.is_narrower, sense is senses[-1]))
    entries: dict[str, dict[str, int]] = {"written": {}, "article": {}, "note": {}, "question": {}}
    for spelling in (*(spelling for spelling, [sense] in borrowed.items() if sense.default_in), *listed):
        for table in _tables(spelling, names.frequency(spelling), spelling in listed):
            entries[table][spelling if table == "written" else fold(spelling)] = starts[spelling]
    arrays = {
        "senses": np.array(rows, SENSE),
        "senses.clues": phrase_table(list(clues), clues.values()),
        "senses.acronyms": phrase_table(
            [[word_code(spelling)] for spelling in borrowed], map(starts.__getitem__, borrowed)
        ),
    }
    return arrays, entries


def _trust(spelling: str, priority: int, names: Names) -> int:
    """Where an acronym of the vocabulary stands for its concept even though the text lacks the long form."""
    if len(spelling) < 3 or priority > TRUSTED_PRIORITY:
        return 0
    if priority == OWN_PRIORITY:
        return IN_NOTE | IN_QUESTION
    return _EVERYWHERE if priority <= HEADING_PRIORITY and not names.frequency(spelling) else IN_QUESTION


def _tables(spelling: str, frequency: int, is_listed: bool) -> list[str]:
    if spelling.islower():
        return ["article", "note", "question"]
    tables = ["written"] if is_listed else []
    if is_listed and not frequency and len(spelling) > 2:
        tables.append("note")
    if frequency < EVERYDAY_FREQUENCY if is_listed else not frequency:
        tables.append("question")
    return tables


@dataclass(frozen=True, slots=True)
class Entries:
    """Finds where a spelling's senses start."""

    tables: Mapping[str, Mapping[str, int]]
    acronyms: Array

    @classmethod
    def read(cls, arrays: Mapping[str, Array], about: Mapping[str, Any]) -> "Entries":
        return cls(about["entries"], arrays["senses.acronyms"])

    def __call__(self, surface: str, form: str, mode: Mode) -> int:
        written, folded, single = self.tables["written"], self.tables[mode], surface.removesuffix("s")
        entry = written.get(surface, NO_ENTRY)
        if entry == NO_ENTRY and surface != single and is_acronym(single):
            entry = written.get(single, NO_ENTRY)
        if entry == NO_ENTRY:
            entry = folded.get(form, NO_ENTRY)
        if entry == NO_ENTRY and mode == "question" and len(form) > 3:
            entry = self._plural(form)
        if entry == NO_ENTRY and surface != form and is_acronym(single):
            entry = max(look_up(self.acronyms, np.uint64(word_code(single))), NO_ENTRY)
        return entry

    def _plural(self, form: str) -> int:
        single = form.removesuffix("s")
        entry = self.tables["note"].get(single, NO_ENTRY)
        return entry if entry == self.tables["written"].get(single.upper()) else NO_ENTRY
