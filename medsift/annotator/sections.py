"""Headings, the sections that they open, and what a section implies of everything in it."""

import re
from collections.abc import Mapping

import numpy as np

from medsift.annotator.annotations import (
    ALLERGY,
    CLAUSE_START,
    HISTORICAL,
    HYPOTHETICAL,
    NO_SECTION,
    OTHER_SUBJECT,
    POSSIBLE,
    SENTENCE_START,
)
from medsift.annotator.morphology import Morphology
from medsift.annotator.phrases import EMPTY, MISSING, extend, look_up, phrase_table
from medsift.annotator.rules import Rules
from medsift.annotator.sentences import LONGEST_LABEL, label_stop
from medsift.annotator.steps import step
from medsift.annotator.stream import (
    ANATOMY,
    CAPITAL,
    CHEMICAL,
    KINDS,
    NUMBER,
    PLACE,
    PROBLEM,
    PROCEDURE,
    TEST,
    UPPER,
    VERB,
)
from medsift.arrays import Array, Strings
from medsift.jit import kernel
from medsift.text.tokens import BLANK_LINE, COLON, HYPHEN, NEWLINE, PERIOD, SPACE, TEXT_START

SUBHEADING = 255
_IMPLIED = {
    "": 0,
    "other": OTHER_SUBJECT,
    "historical": HISTORICAL,
    "allergy": ALLERGY,
    "possible": POSSIBLE,
    "hypothetical": HYPOTHETICAL,
    "planned": HYPOTHETICAL,
}
# What it is implied of, where that is not everything: a rash under "Allergies" is no allergen.
_EVERYTHING = sum(KINDS.values())
_TARGETS = {"allergy": _EVERYTHING & ~(PROBLEM | ANATOMY | PROCEDURE | TEST), "planned": PROCEDURE | TEST}


def section_arrays(rules: Rules, morphology: Morphology) -> dict[str, Array]:
    implied, phrases, numbers = {"none": ""}, [], []
    for line in rules.lines("sections"):
        name, _, implies = (part.strip() for part in line.group.partition(";"))
        if not re.fullmatch(r"[a-z][a-z0-9_]*", name) or implies not in _IMPLIED or len(implied) == SUBHEADING:
            choices = ", ".join(filter(None, _IMPLIED))
            raise line.error(f"must stand under '= section_name', perhaps with ';' and one of: {choices}")
        if name != "subheading":
            implied[name] = implies or implied.get(name, "")
        headings = [morphology.codes(heading) for heading in line.phrases()]
        phrases += headings
        numbers += [SUBHEADING if name == "subheading" else list(implied).index(name)] * len(headings)
    return {
        "sections.headings": phrase_table(phrases, numbers),
        "sections.implied": np.array([(_IMPLIED[how], _TARGETS.get(how, _EVERYTHING)) for how in implied.values()]),
        **Strings.of(implied).arrays("sections.names"),
    }


def mark_sections(stream: Array, arrays: Mapping[str, Array]) -> None:
    _mark(stream, arrays["sections.headings"], arrays["sections.implied"])


@step
def _known_heading(stream: Array, first: int, headings: Array) -> tuple[int, int]:
    """The longest listed heading that starts here: where it stops, and its section."""
    code, stop, section = EMPTY, 0, NO_SECTION
    for at in range(first, first + LONGEST_LABEL + 2):
        if at > first and stream[at].gap & (NEWLINE | COLON | PERIOD | TEXT_START):
            break
        code = extend(code, stream[at].key)
        value = look_up(headings, code)
        if value == MISSING:
            break
        if value >= 0:
            stop, section = at + 1, value
    return stop, section


@step
def _heading(stream: Array, first: int, headings: Array) -> tuple[int, int]:
    """Where a heading that starts here stops, or 0, and its section, which is NO_SECTION if it is not listed."""
    token = stream[first]
    on_new_line = token.gap & (NEWLINE | TEXT_START)
    stop, section = _known_heading(stream, first, headings)
    label = label_stop(stream, first)
    if stop and stop == label and (token.context & SENTENCE_START or stream[stop - 1].traits & UPPER):
        return stop, section
    if stop and on_new_line and token.traits & CAPITAL and token.context & SENTENCE_START:
        following = stream[stop].gap
        alone = following & NEWLINE and not following & TEXT_START and not stream[stop].joined
        if (alone and stream[stop].context & SENTENCE_START) or (following & HYPHEN and following & SPACE):
            return stop, section
    if not (label and token.context & SENTENCE_START and token.traits & CAPITAL and not token.traits & NUMBER):
        return 0, NO_SECTION
    for at in range(first, label):
        if stream[at].traits & VERB or (stream[at].kind & PROBLEM and stream[at - 1].traits & PLACE and at > first):
            return 0, NO_SECTION
    for at in range(first, label):  # "Pertinent family history:"
        stop, section = _known_heading(stream, at, headings)
        if stop - at > 1 or (stop == label and token.gap & (BLANK_LINE | TEXT_START) and token.traits & UPPER):
            return label, section
    names_something = token.kind & (PROBLEM | CHEMICAL | PROCEDURE | TEST | ANATOMY)
    stands_out = token.gap & BLANK_LINE and stream[label - 1].traits & UPPER
    return (label if stands_out and not names_something else 0), NO_SECTION


@step
def _is_brief(context: int) -> bool:
    return context in (OTHER_SUBJECT, ALLERGY)


@kernel
def _mark(stream: Array, headings: Array, implied: Array) -> None:
    section, context, body = NO_SECTION, 0, 0
    for at in range(len(stream) - 1):
        token = stream[at]
        if token.gap & TEXT_START:
            section, context = NO_SECTION, 0
        if at >= body and (token.context & SENTENCE_START or (token.traits & UPPER and not token.joined)):
            stop, found = _heading(stream, at, headings)
            if stop and found != SUBHEADING:
                section, context, body = found, implied[found, 0], stop
                token.context |= SENTENCE_START | CLAUSE_START
            elif stop:
                token.context |= CLAUSE_START
                if _is_brief(context) and token.gap & BLANK_LINE:
                    section, context = NO_SECTION, 0
            elif token.gap & BLANK_LINE and at > body and _is_brief(context) and not label_stop(stream, at):
                section, context = NO_SECTION, 0  # a new paragraph is rarely more relatives or allergies
        token.section = section
        if at < body:
            token.heading = True
        elif token.kind & implied[section, 1]:
            token.context |= context
