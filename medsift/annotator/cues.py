"""Compiling cues.txt: the phrases that change how what is near them is asserted."""

import numpy as np

from medsift.annotator.annotations import HISTORICAL, OTHER_SUBJECT, STATUS_BITS, STATUSES
from medsift.annotator.morphology import Morphology
from medsift.annotator.phrases import phrase_table
from medsift.annotator.rules import Line, Rules
from medsift.annotator.stream import KINDS
from medsift.arrays import Array

# How far a cue reaches.
REACHES = ("none", "word", "phrase", "choice", "list", "clause", "sentence")
NOWHERE, ONE_WORD, PHRASE, CHOICE, LIST, CLAUSE, SENTENCE = range(len(REACHES))

# A phrase has one effect for each way of using it. Its value in the table is a row of three effects.
USES = ("forward", "backward", "answer")
FORWARD, BACKWARD, AS_ANSWER = range(len(USES))
# Where a cue must stand: anywhere, at the opening of a phrase, or before anything is said in its clause.
PLACES = ("anywhere", "opening", "fronted")
ANYWHERE, OPENING, FRONTED = range(len(PLACES))
EFFECT = np.dtype(
    (
        np.record,
        [
            ("reach", np.uint8),
            ("mask", np.uint8),  # the bits of a context that it decides
            ("bits", np.uint8),
            ("place", np.uint8),
            ("targets", np.uint16),  # kinds
        ],
    )
)

# The first rows are the meanings of punctuation: "(-) fever" or "[ ] fever", and "?pneumonia" or "pneumonia?".
# The next is that of a "he" or "she" that stands for a relative.
MINUS_SIGN, QUESTION_MARK, RELATIVES_PRONOUN = range(3)
_FIXED = (
    ["absent; forward phrase", "absent; backward phrase"],
    ["possible; forward phrase", "possible; backward phrase"],
    ["other; forward sentence"],
)

_MEANINGS: dict[str, tuple[int, int]] = {
    **{status: (STATUS_BITS, number) for number, status in enumerate(STATUSES)},
    "other": (OTHER_SUBJECT, OTHER_SUBJECT),
    "patient": (OTHER_SUBJECT, 0),
    "historical": (HISTORICAL, HISTORICAL),
    "current": (HISTORICAL, 0),
}


def _effect(group: str) -> tuple[int, tuple[int, int, int, int, int]]:
    """Reads a heading such as "absent historical; backward list; problem word"."""
    meanings, manner, targets = (part.split() for part in f"{group};".split(";")[:3])
    use, reach, *options = manner
    [place] = options or ["anywhere"]
    mask, bits = (sum(column) for column in zip(*(_MEANINGS[meaning] for meaning in meanings), strict=True))
    kinds = sum(KINDS[target] for target in set(targets) or KINDS)
    return USES.index(use), (REACHES.index(reach), mask, bits, PLACES.index(place), kinds)


def _checked(line: Line) -> str:
    if line.group != "nothing":
        try:
            _effect(line.group)
        except (KeyError, ValueError):
            raise line.error(
                f"must stand under '= nothing' or '= MEANING; USE REACH', with a meaning among {', '.join(_MEANINGS)},"
                f" a use among {', '.join(USES)} and a reach among {', '.join(REACHES[1:])}"
            ) from None
    return line.group


def cue_arrays(rules: Rules, morphology: Morphology) -> dict[str, Array]:
    groups: dict[tuple[int, ...], tuple[str, ...]] = {}
    for line in rules.lines("cues"):
        group = _checked(line)
        for phrase in line.phrases():
            codes = tuple(morphology.codes(phrase))
            groups[codes] = () if group == "nothing" else (*groups.get(codes, ()), group)
    rows = {row: number for number, row in enumerate(dict.fromkeys(groups.values()), len(_FIXED))}
    effects = np.zeros((len(_FIXED) + len(rows), len(USES)), EFFECT)
    for number, row in enumerate([*_FIXED, *rows]):
        for use, effect in map(_effect, row):
            effects[number, use] = effect
    return {"cues.phrases": phrase_table(list(groups), map(rows.__getitem__, groups.values())), "cues.effects": effects}
