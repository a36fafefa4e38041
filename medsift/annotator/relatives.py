"""Whether what is said beside a relative, or of a pronoun after one, is the relative's."""

from medsift.annotator.annotations import OTHER_SUBJECT, SENTENCE_START
from medsift.annotator.cues import FORWARD, RELATIVES_PRONOUN
from medsift.annotator.scopes import DASH, NO_STATUS, govern_forward
from medsift.annotator.steps import step
from medsift.annotator.stream import (
    ADJUNCT,
    ADVERB,
    AILING,
    AND,
    DETERMINER,
    FEMININE,
    KIN,
    LINKING,
    MASCULINE,
    NEGATOR,
    NUMBER,
    PARTICIPLE,
    POSSESSIVE,
    PREPOSITION,
    PROBLEM,
    PRONOUN,
    RELATIVE,
    SEEN,
    opens_segment,
)
from medsift.arrays import Array
from medsift.jit import kernel
from medsift.text.tokens import BLANK_LINE, COLON, COMMA, OPEN, TEXT_START

_SEXES = MASCULINE | FEMININE


@step
def is_the_one_ill(stream: Array, relative: int) -> bool:
    """As in "her mother has asthma", but not "her mother noticed a rash" or "came with her mother for a rash"."""
    at = relative
    while at > relative - 3 and not opens_segment(stream, at) and stream[at - 1].traits & (DETERMINER | AND | PRONOUN):
        at -= 1
    following = stream[relative + 1]
    if at < relative and stream[at].traits & PRONOUN and stream[at + 1].traits & AND:
        return False  # "he and his wife are anxious"
    if not opens_segment(stream, at) and stream[at - 1].traits & PREPOSITION:
        is_described = following.traits & (ADJUNCT | AILING) == ADJUNCT | AILING  # "born to a mother with ..."
        is_described = is_described and not (stream[at - 1].traits & AILING and stream[at].traits & POSSESSIVE)
        if not (is_described or following.traits & (RELATIVE | LINKING)):
            return False
    for at in range(relative + 1, relative + 6):
        token = stream[at]
        if token.context & SENTENCE_START or token.gap & (COLON | OPEN) or token.gap & DASH == DASH:
            return True
        if token.traits & (AILING | NUMBER) or token.kind & PROBLEM:
            return True
        if not token.traits & (LINKING | ADVERB | RELATIVE | NEGATOR):
            has = stream[at - 1].traits & (LINKING | ADVERB | NEGATOR) and at > relative + 1
            ends = stream[at + 1].context & SENTENCE_START and not token.traits & SEEN  # "her brother has snoring."
            aside = token.gap & COMMA and not token.traits & PRONOUN  # "her mother, a nurse, has ..."
            return bool((has and (ends or not token.traits & (PARTICIPLE | SEEN))) or aside)
    return True


@kernel
def follow_pronouns(stream: Array, effects: Array) -> None:
    """ "He" after a sentence about a father is the father, unless it could be the patient.

    Where the patient's sex is not yet known, only "he also ..." is followed.
    """
    patient, relative = 0, 0  # the sex of each; the relative is the one that the sentence is about
    for at in range(len(stream) - 1):
        token = stream[at]
        sex = token.traits & _SEXES
        if token.context & SENTENCE_START:
            if token.gap & TEXT_START:
                patient = 0
            goes_on = sex and sex == relative and token.traits & PRONOUN and not token.gap & (TEXT_START | BLANK_LINE)
            if (
                goes_on
                and (sex != patient if patient else stream[at + 1].traits & ADVERB != 0)
                and is_the_one_ill(stream, at)
            ):
                govern_forward(stream, at, at + 1, effects[RELATIVES_PRONOUN, FORWARD], NO_STATUS)
                token.context |= OTHER_SUBJECT
                continue
            relative = 0
        if token.traits & KIN:
            if stream[at + 1].context & OTHER_SUBJECT:
                relative = sex
        elif not patient and not token.context & OTHER_SUBJECT:
            patient = sex
