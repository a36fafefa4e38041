"""How far back a cue governs, as in "fever and rash were absent"."""

import numpy as np

from medsift.annotator.annotations import (
    ABSENT,
    ALLERGY,
    CLAUSE_START,
    HYPOTHETICAL,
    POSSIBLE,
    PRESENT,
    SENTENCE_START,
    STATUS_BITS,
)
from medsift.annotator.cues import CLAUSE, LIST, ONE_WORD, PHRASE
from medsift.annotator.lists import LONGEST_LOOK
from medsift.annotator.scopes import govern
from medsift.annotator.steps import step
from medsift.annotator.stream import (
    ADJUNCT,
    ADVERB,
    AND,
    ANSWER,
    CHEMICAL,
    DEFINITE,
    FUNCTION,
    LEADING,
    LINKING,
    NEGATOR,
    NORMAL,
    OR,
    PLACE,
    POSSESSIVE,
    PREPOSITION,
    PROBLEM,
    PROCEDURE,
    RELATIVE,
    VERB,
    WORD,
    opens_segment,
)
from medsift.arrays import Array
from medsift.text.tokens import (
    CLOSE,
    COLON,
    COMMA,
    OPEN,
    SLASH,
)


@step
def _is_known_object(stream: Array, at: int) -> bool:
    """As the cyst in "a biopsy of the liver cyst was negative"."""
    for before in range(at - 1, at - 5, -1):
        if opens_segment(stream, before + 1):
            break
        if stream[before].traits & FUNCTION:
            is_object = stream[before - 1].traits & PREPOSITION and not opens_segment(stream, before)
            return bool(is_object and stream[before].traits & (DEFINITE | POSSESSIVE))
    return False


@step
def _may_change(token: np.record, cue: np.record, effect: np.record) -> bool:
    """Whether a cue that looks back overrules one that came before."""
    status, new = token.context & STATUS_BITS, effect.bits & STATUS_BITS
    if status in (PRESENT, ALLERGY) or not effect.mask & STATUS_BITS or not token.cue_size:
        return True
    if new == PRESENT:
        return bool(cue.context & STATUS_BITS == PRESENT)  # "the planned biopsy showed", but not "if a biopsy shows"
    return bool(status == POSSIBLE and new in (ABSENT, HYPOTHETICAL))  # "suspected sepsis was ruled out"


@step
def govern_backward(stream: Array, first: int, stop: int, effect: np.record) -> None:
    covered, in_list, in_brackets = 0, False, False
    for at in range(first - 1, max(first - LONGEST_LOOK, -1), -1):
        token, following = stream[at], stream[at + 1]
        starts = following.context & (CLAUSE_START if covered else SENTENCE_START)
        if (starts and at + 1 < stop) or token.heading:
            return
        in_brackets |= following.gap & CLOSE != 0
        if effect.reach == ONE_WORD and not covered:
            is_parted = following.gap & COMMA and not stream[first].traits & ANSWER
            if is_parted or (token.traits & (PREPOSITION | AND | OR) and not token.joined):
                return  # "pneumonia, swab negative" and "asthma and vaccines"
        if covered and not following.joined:
            if effect.reach == ONE_WORD and not following.gap & SLASH:
                return
            if following.gap & OPEN and not in_brackets:
                return
            if following.gap & COLON or (following.gap & COMMA and not in_list and effect.reach < CLAUSE):
                return
            if token.traits & (VERB | RELATIVE | NEGATOR | NORMAL) and effect.reach < CLAUSE:
                return
            if token.traits & ADJUNCT and not stream[at - 1].traits & LEADING and effect.reach < CLAUSE:
                return
            if token.traits & (AND | OR):
                if effect.reach < LIST and token.traits & AND:
                    return
                in_list = effect.reach >= LIST
            if effect.reach == PHRASE and token.traits & PLACE and covered & (PROBLEM | CHEMICAL | PROCEDURE):
                return
        exists = effect.mask == STATUS_BITS and token.kind & PROBLEM and _is_known_object(stream, at)
        if _may_change(token, stream[first], effect) and not exists:
            govern(stream, at, effect, first, stop)
        if not token.traits & (FUNCTION | ADVERB | LINKING) or token.kind != WORD:
            covered |= token.kind
