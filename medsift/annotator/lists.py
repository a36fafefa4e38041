"""Whether the next item of a list still belongs to the cue before it."""

import numpy as np

from medsift.annotator.annotations import (
    ABSENT,
    CLAUSE_START,
    HISTORICAL,
    SENTENCE_START,
    STATUS_BITS,
)
from medsift.annotator.cues import LIST
from medsift.annotator.steps import step
from medsift.annotator.stream import (
    AFFIRMING,
    ANATOMY,
    AND,
    ARTICLE,
    CONTRAST,
    DECISIVE,
    DETERMINER,
    LEADING,
    NEGATOR,
    NORMAL,
    NUMBER,
    OR,
    OTHER,
    PREPOSITION,
    RELATIVE,
    SEEN,
    VERB,
    WORD,
    opens_segment,
)
from medsift.arrays import Array
from medsift.text.tokens import (
    COMMA,
    PLUS,
    SEMICOLON,
)

LONGEST_LOOK = 40


@step
def _choice_ahead(stream: Array, first: int, conjunctions: int) -> bool:
    """Whether the list that goes on here is closed by one of these conjunctions."""
    for at in range(first, first + LONGEST_LOOK):
        token = stream[at]
        if token.context & CLAUSE_START or token.traits & (NEGATOR | VERB | RELATIVE):
            return False
        if token.traits & conjunctions:
            return True
    return False


@step
def choice_after_semicolon(stream: Array, first: int) -> bool:
    """Whether semicolons part the items of one list, as in "denies pain; change in vision; or tinnitus"."""
    for at in range(first, first + LONGEST_LOOK):
        token = stream[at]
        if token.context & SENTENCE_START or token.traits & (NEGATOR | VERB | CONTRAST):
            break
        if token.traits & OR and token.gap & SEMICOLON:
            return True
    return False


@step
def is_numbered(stream: Array, at: int) -> bool:
    """As the items of "1) no fracture 2) osteopenia" are."""
    return bool(stream[at].traits & NUMBER and stream[at].after == ord(")") and stream[at].size <= 2)


@step
def _is_new_statement(stream: Array, item: int, is_verb: bool) -> bool:
    """Whether an item after a denial affirms something, as in "no effusion, mild cardiomegaly"."""
    token, following = stream[item], stream[item + 1]
    if token.gap & PLUS or (token.traits & PREPOSITION and not token.traits & LEADING):
        return True
    if following.joined:
        return False  # the "low" of "low back pain"
    if following.traits & (NORMAL | NUMBER) and not opens_segment(stream, item + 1):
        return True  # "no rash, reflexes normal"
    if is_verb and (token.traits & ARTICLE or _choice_ahead(stream, item, AND)):
        return False  # "denies a fever, severe headache and a rash"
    return bool(token.traits & (AFFIRMING | NORMAL | DETERMINER | NUMBER))


@step
def list_goes_on(stream: Array, first: int, at: int, effect: np.record, suspended: bool) -> bool:
    """Whether the item after a comma or "and" still belongs to the cue that starts at `first`."""
    cue, item = stream[first], at + 1 if stream[at].traits & AND else at
    if stream[item].context & SENTENCE_START:
        return False
    traits = stream[item].traits
    decided = PREPOSITION | NORMAL | (DECISIVE if effect.bits & STATUS_BITS == ABSENT and not cue.traits & VERB else 0)
    if traits & OR or (not traits & decided and _choice_ahead(stream, item, OR)):
        return True
    if not effect.mask & STATUS_BITS:
        return bool(effect.reach >= LIST)
    if stream[at - 1].traits & SEEN:
        return False
    if effect.bits & STATUS_BITS == ABSENT and _is_new_statement(stream, item, cue.traits & VERB != 0):
        return False
    # In "diabetes without complications, asthma" and "PMH: gout, no diabetes, asthma", the cue is about one item.
    follows_name = not opens_segment(stream, first) and stream[first - 1].kind & ~(WORD | ANATOMY | OTHER)
    if cue.traits & NEGATOR and follows_name and cue.traits & PREPOSITION:
        return False
    if effect.reach >= LIST and not (cue.traits & NEGATOR and cue.context & HISTORICAL and cue.gap & COMMA):
        return True
    return bool(item > at and not suspended and not stream[at].gap & COMMA)
