"""How far a cue governs: through lists, but not into the next statement."""

import numpy as np

from medsift.annotator.annotations import (
    ABSENT,
    CLAUSE_START,
    HISTORICAL,
    POSSIBLE,
    SENTENCE_START,
    STATUS_BITS,
)
from medsift.annotator.cues import CLAUSE, LIST, ONE_WORD, PHRASE, SENTENCE
from medsift.annotator.lists import choice_after_semicolon, is_numbered, list_goes_on
from medsift.annotator.sentences import is_list_item, label_stop
from medsift.annotator.steps import step
from medsift.annotator.stream import (
    ADJUNCT,
    ADVERB,
    AFFIRMING,
    AILING,
    AND,
    ANSWER,
    CHEMICAL,
    CONTRAST,
    DEFINITE,
    FUNCTION,
    LEADING,
    LINKING,
    NEGATOR,
    NUMBER,
    OR,
    PARTICIPLE,
    PAUSE,
    PLACE,
    POSSESSIVE,
    PREPOSITION,
    PROBLEM,
    PROCEDURE,
    PRONOUN,
    RELATIVE,
    SEEN,
    SHOWING,
    TEST,
    VERB,
    WORD,
    opens_segment,
)
from medsift.arrays import Array
from medsift.text.tokens import (
    BLANK_LINE,
    CLOSE,
    COLON,
    COMMA,
    HYPHEN,
    NEWLINE,
    SEMICOLON,
    SPACE,
    TEXT_START,
)

LONGEST_SCOPE = 300  # tokens; it keeps the time linear in a text with no full stops
NO_STATUS = -1
DASH = HYPHEN | SPACE
_INTERVENTION = CHEMICAL | PROCEDURE | TEST


@step
def govern(stream: Array, at: int, effect: np.record, first: int, stop: int) -> None:
    token = stream[at]
    if not token.kind & effect.targets or token.heading:
        return
    token.context = token.context & (0xFF ^ effect.mask) | effect.bits
    if effect.bits and (effect.mask & STATUS_BITS or not token.cue_size or not token.context & STATUS_BITS):
        token.cue_back, token.cue_size = at - first, stop - first


@step
def _leaves_scope(stream: Array, at: int, effect: np.record, covered: int) -> bool:
    """Whether a phrase starts here that the cue does not govern, as in "no aspirin for his migraine"."""
    token, previous = stream[at], stream[at - 1]
    if not effect.mask & STATUS_BITS:
        return False
    status = effect.bits & STATUS_BITS
    if token.traits & (POSSESSIVE | DEFINITE) and not stream[at + 1].traits & PRONOUN:
        # What is called "his" or "the" is taken to exist, unless it is the very object of the cue.
        if effect.reach >= CLAUSE:
            return bool(token.traits & POSSESSIVE)
        if not covered:
            return bool(status == POSSIBLE and previous.traits & PREPOSITION and not stream[at + 1].traits & LEADING)
        return not (previous.traits & (OR | AND) or token.gap & COMMA or stream[at + 1].traits & LEADING)
    if not covered or effect.reach >= CLAUSE:
        return False
    if token.traits & ADJUNCT and not token.traits & NEGATOR:
        return bool(not previous.traits & LEADING or (previous.traits & PARTICIPLE and covered & PROBLEM))
    if token.traits & AFFIRMING and previous.traits & PREPOSITION:
        return status == ABSENT and not stream[at - 2].traits & LEADING
    opens_item = previous.traits & (OR | AND) or token.gap & COMMA
    return bool(token.traits & SEEN and covered & ~WORD and not opens_item)


@step
def _is_subject(stream: Array, at: int) -> bool:
    """Whether "she" or "the patient" starts a statement here."""
    at += stream[at].traits & DEFINITE != 0
    if not stream[at].traits & PRONOUN:
        return False
    following = stream[at + 1].traits  # "and she died of a stroke" is still about the relative
    return bool(following & (VERB | SEEN | PARTICIPLE | ADVERB) and not following & AILING)


@step
def _denies_subject(stream: Array, first: int, effect: np.record) -> bool:
    """Whether the cue opens a subject, as in "no node shows ..." and "none of the nodes show ..."."""
    traits = stream[first].traits
    is_quantifier = traits & (NEGATOR | ANSWER) and not traits & (VERB | PREPOSITION)
    return bool(
        is_quantifier and stream[first].context & CLAUSE_START and effect.bits == ABSENT and effect.reach == LIST
    )


@step
def _ends_scope(stream: Array, at: int, effect: np.record, covered: int, listing: bool) -> bool:
    token = stream[at]
    if token.heading or token.gap & (TEXT_START | BLANK_LINE):
        return True
    if token.context & SENTENCE_START:
        if not (listing and token.gap & NEWLINE) or label_stop(stream, at):
            return True
        return bool(covered and not is_list_item(stream, at) and stream[at - 1].after == ord("."))
    if effect.reach == SENTENCE:
        if effect.mask & STATUS_BITS:
            return bool(token.traits & CONTRAST and covered & PROBLEM and not stream[at + 1].traits & NEGATOR)
        if not covered and effect.bits == HISTORICAL:
            return False  # "in 2004, he had ..."
        turns = token.context & CLAUSE_START or stream[at - 1].traits & (AND | CONTRAST | RELATIVE)
        return bool(effect.bits and (token.gap & SEMICOLON or (turns and _is_subject(stream, at))))
    if token.context & CLAUSE_START:
        return not (token.gap & SEMICOLON and (listing or choice_after_semicolon(stream, at)))
    if effect.reach == CLAUSE:
        return False
    if effect.reach == ONE_WORD:
        return covered != 0
    is_dash = token.gap & DASH == DASH and not stream[at - 1].traits & NUMBER
    if covered and (token.traits & (VERB | RELATIVE | SHOWING) or token.gap & COLON or is_dash):
        return not (token.traits & RELATIVE and stream[at - 1].traits & LEADING)
    if covered and _is_subject(stream, at) and not stream[at - 1].traits & (PREPOSITION | RELATIVE):
        return True
    if effect.reach == PHRASE:
        return bool(token.gap & PAUSE or (covered and token.traits & (AND | PREPOSITION)))
    return bool(not covered and token.gap & (COMMA | CLOSE) and not token.traits & (ADVERB | LEADING))


@step
def govern_forward(stream: Array, first: int, stop: int, effect: np.record, outer: int) -> None:
    """`outer` is a status that stands where it is already, or NO_STATUS."""
    covered, suspended, listing, placed = 0, False, False, False
    for at in range(stop, min(stop + LONGEST_SCOPE, len(stream))):
        token = stream[at]
        if not token.joined:
            announces = not covered or (covered == WORD and stream[at - 1].traits & LEADING)
            if token.gap & COLON and effect.reach >= LIST and announces:
                listing, covered = True, 0  # "denies the following:"
            shows = token.traits & SHOWING and not (opens_segment(stream, at) or covered & PROBLEM or suspended)
            if shows and _denies_subject(stream, first, effect):
                covered = 0
            if at > first and _ends_scope(stream, at, effect, covered, listing):
                return
            if is_numbered(stream, at) and is_numbered(stream, first - 1):
                return
            separates = (token.gap & COMMA and token.gap & SPACE) or token.traits & AND
            if token.context & CLAUSE_START or (separates and effect.reach >= CLAUSE):
                suspended = False
            elif separates and covered:
                if not list_goes_on(stream, first, at, effect, suspended):
                    return
                suspended = suspended and not token.gap & COMMA
            elif token.traits & OR and effect.reach >= LIST:
                suspended = False
            if token.traits & (PLACE | OR) or separates:
                is_object = covered == WORD and stream[at - 1].traits & PARTICIPLE  # "not started on heparin"
                placed = token.traits & (PLACE | LEADING) == PLACE and not is_object
            # "No bleeding on warfarin" and "no mass on CT" deny neither the drug nor the scan.
            is_circumstance = placed and covered and token.kind & _INTERVENTION and effect.bits & STATUS_BITS == ABSENT
            if is_circumstance or _leaves_scope(stream, at, effect, covered):
                suspended = True
        # In "suspected embolism on heparin", only the illness is in doubt.
        is_certain = effect.bits == POSSIBLE and covered & PROBLEM and token.kind & _INTERVENTION
        if not (suspended or is_certain) and token.context & STATUS_BITS != outer:
            govern(stream, at, effect, first, stop)
        if not token.traits & (FUNCTION | ADVERB | LINKING) or token.kind != WORD:
            covered |= token.kind
