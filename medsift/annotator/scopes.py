"""Finding cues, and giving each token the context of those that govern it."""

import numpy as np

from medsift.annotator.annotations import (
    ABSENT,
    ALLERGY,
    CLAUSE_START,
    HYPOTHETICAL,
    OTHER_SUBJECT,
    POSSIBLE,
    PRESENT,
    SENTENCE_START,
    STATUS_BITS,
)
from medsift.annotator.cues import (
    AS_ANSWER,
    BACKWARD,
    CLAUSE,
    FORWARD,
    LIST,
    MINUS_SIGN,
    NOWHERE,
    ONE_WORD,
    PHRASE,
    QUESTION_MARK,
    SENTENCE,
)
from medsift.annotator.phrases import EMPTY, MISSING, extend, look_up
from medsift.annotator.sentences import is_list_item, label_stop
from medsift.annotator.stream import (
    ADJUNCT,
    ADVERB,
    AFFIRMING,
    AND,
    ARTICLE,
    CHEMICAL,
    CONTRAST,
    DEFINITE,
    DETERMINER,
    FUNCTION,
    LEADING,
    NEGATOR,
    NORMAL,
    NUMBER,
    OR,
    PAUSE,
    PLACE,
    POSSESSIVE,
    PREPOSITION,
    PROBLEM,
    PROCEDURE,
    PRONOUN,
    RELATIVE,
    SEEN,
    VERB,
    WORD,
    opens_segment,
)
from medsift.arrays import Array
from medsift.jit import kernel
from medsift.text.tokens import (
    BLANK_LINE,
    CLOSE,
    COLON,
    COMMA,
    HYPHEN,
    NEWLINE,
    OPEN,
    PLUS,
    QUESTION,
    SEMICOLON,
    SLASH,
    SPACE,
    TEXT_START,
)

LONGEST_CUE = 12
LONGEST_SCOPE = 120  # tokens; it keeps the time linear in a text with no full stops
_LONGEST_LOOK = 40
_DASH = HYPHEN | SPACE


@kernel
def _cue_at(stream: Array, first: int, limit: int, phrases: Array) -> tuple[int, int]:
    """The longest cue that starts here: where it stops, or 0, and its row. An adverb may stand inside it."""
    code, stop, row = EMPTY, 0, 0
    for at in range(first, limit):
        if at > first and (stream[at].context & SENTENCE_START or stream[at].gap & (COMMA | COLON | SEMICOLON)):
            break
        longer = extend(code, stream[at].key)
        value = look_up(phrases, longer)
        if value != MISSING:
            code = longer
        elif at == first or not stream[at].traits & ADVERB:
            break
        if value >= 0:
            stop, row = at + 1, value
    return stop, row


@kernel
def _govern(stream: Array, at: int, effect: np.record, first: int, stop: int) -> None:
    token = stream[at]
    if not token.kind & effect.targets or token.heading:
        return
    token.context = token.context & (0xFF ^ effect.mask) | effect.bits
    if effect.bits and (effect.mask & STATUS_BITS or not token.cue_size or not token.context & STATUS_BITS):
        token.cue_back, token.cue_size = at - first, stop - first


@kernel
def _choice_ahead(stream: Array, first: int, conjunctions: int) -> bool:
    """Whether the list that goes on here is closed by one of these conjunctions."""
    for at in range(first, first + _LONGEST_LOOK):
        token = stream[at]
        if token.context & CLAUSE_START or token.traits & (NEGATOR | VERB | RELATIVE):
            return False
        if token.traits & conjunctions:
            return True
    return False


@kernel
def _list_goes_on(stream: Array, at: int, effect: np.record, suspended: bool) -> bool:
    """Whether the item after a comma or "and" still belongs to the cue."""
    item = at + 1 if stream[at].traits & AND else at
    if stream[item].context & SENTENCE_START:
        return False
    traits = stream[item].traits
    if traits & OR or (not traits & (PREPOSITION | NORMAL) and _choice_ahead(stream, item, OR)):
        return True
    if not effect.mask & STATUS_BITS:
        return bool(effect.reach >= LIST)
    if effect.bits & STATUS_BITS == ABSENT:
        if traits & (AFFIRMING | NORMAL | DETERMINER | NUMBER) or stream[item].gap & PLUS:
            return False
        if traits & PREPOSITION and not traits & LEADING:
            return False
        following = stream[item + 1]
        if following.traits & (NORMAL | NUMBER) and not following.context & CLAUSE_START:
            return False  # "no rash, reflexes normal"
    return bool(effect.reach >= LIST or (item > at and not suspended and not stream[at].gap & COMMA))


@kernel
def _leaves_scope(stream: Array, at: int, effect: np.record, covered: int) -> bool:
    """Whether a phrase starts here that the cue does not govern, as in "no aspirin for his migraine"."""
    token, previous = stream[at], stream[at - 1]
    if not effect.mask & STATUS_BITS:
        return False
    if token.traits & POSSESSIVE and not stream[at + 1].traits & PRONOUN:
        return bool(covered and previous.traits & PREPOSITION) or effect.reach >= CLAUSE
    if not covered or effect.reach >= CLAUSE:
        return False
    if token.traits & ADJUNCT:
        return not (previous.traits | token.traits) & LEADING
    if token.traits & (DEFINITE | AFFIRMING) and previous.traits & PREPOSITION:
        return not stream[at - 2].traits & LEADING or effect.bits & STATUS_BITS == HYPOTHETICAL
    return bool(token.traits & SEEN and covered & ~WORD and not token.traits & LEADING)


@kernel
def _ends_scope(stream: Array, at: int, effect: np.record, covered: int, listing: bool) -> bool:
    token = stream[at]
    if token.heading or token.gap & (TEXT_START | BLANK_LINE):
        return True
    if token.context & SENTENCE_START:
        if not (listing and token.gap & NEWLINE) or label_stop(stream, at):
            return True
        return bool(covered and not is_list_item(stream, at) and stream[at - 1].after == ord("."))
    if effect.reach == SENTENCE:
        status = effect.mask & STATUS_BITS
        return bool(token.context & CLAUSE_START and (token.gap & SEMICOLON or (status and token.traits & CONTRAST)))
    if token.context & CLAUSE_START:
        return not (listing and token.gap & SEMICOLON)
    if effect.reach == CLAUSE:
        return False
    if effect.reach == ONE_WORD:
        return covered != 0
    if covered and (token.traits & (VERB | RELATIVE) or token.gap & COLON or token.gap & _DASH == _DASH):
        return not (token.traits & RELATIVE and stream[at - 1].traits & LEADING)
    if token.traits & PRONOUN and covered and not stream[at - 1].traits & (PREPOSITION | DETERMINER | RELATIVE):
        return True
    if effect.reach == PHRASE:
        return bool(token.gap & PAUSE or (covered and token.traits & (AND | PREPOSITION)))
    return bool(not covered and token.gap & (COMMA | CLOSE) and not token.traits & (ADVERB | LEADING))


@kernel
def _forward(stream: Array, first: int, stop: int, effect: np.record) -> None:
    covered, suspended = 0, False
    listing = False
    for at in range(stop, min(stop + LONGEST_SCOPE, len(stream))):
        token = stream[at]
        if not token.joined:
            listing |= token.gap & COLON != 0 and effect.reach >= LIST and (not covered or at - stop <= 3)
            if listing and token.gap & COLON:
                covered = 0
            if _ends_scope(stream, at, effect, covered, listing):
                return
            separates = (token.gap & COMMA and token.gap & SPACE) or token.traits & AND
            if token.context & CLAUSE_START or (separates and effect.reach >= CLAUSE):
                suspended = False
            elif separates and covered:
                if not _list_goes_on(stream, at, effect, suspended):
                    return
                suspended = suspended and not token.gap & COMMA
            elif token.traits & OR and effect.reach >= LIST:
                suspended = False
            if _leaves_scope(stream, at, effect, covered):
                suspended = True
        if not suspended:
            _govern(stream, at, effect, first, stop)
        if not token.traits & (FUNCTION | ADVERB) or token.kind != WORD:
            covered |= token.kind


@kernel
def _backward(stream: Array, first: int, stop: int, effect: np.record) -> None:
    covered, in_list = 0, False
    for at in range(first - 1, max(first - _LONGEST_LOOK, -1), -1):
        token, following = stream[at], stream[at + 1]
        if following.context & (CLAUSE_START if covered else SENTENCE_START) or token.heading:
            return
        if covered and not following.joined:
            if effect.reach == ONE_WORD and not following.gap & SLASH:
                return
            if following.gap & COLON or (following.gap & COMMA and not in_list and effect.reach < CLAUSE):
                return
            if token.traits & (VERB | RELATIVE | NEGATOR | NORMAL) and effect.reach < CLAUSE:
                return
            if token.traits & ADJUNCT and not stream[max(at - 1, 0)].traits & LEADING and effect.reach < CLAUSE:
                return
            if token.traits & (AND | OR):
                if effect.reach < LIST and token.traits & AND:
                    return
                in_list = effect.reach >= LIST
            if effect.reach == PHRASE and token.traits & PLACE and covered & (PROBLEM | CHEMICAL | PROCEDURE):
                return
        if token.context & STATUS_BITS in (PRESENT, ALLERGY) or not effect.mask & STATUS_BITS or not token.cue_size:
            _govern(stream, at, effect, first, stop)
        elif effect.bits & STATUS_BITS == ABSENT and token.context & STATUS_BITS == POSSIBLE:
            _govern(stream, at, effect, first, stop)  # "suspected sepsis was ruled out"
        if not token.traits & (FUNCTION | ADVERB) or token.kind != WORD:
            covered |= token.kind


@kernel
def _is_overruled(stream: Array, first: int, effect: np.record) -> bool:
    """In "no opacity to suggest pneumonia" and "if there is no fever", the outer cue stands."""
    token = stream[first]
    outer, inner = token.context & STATUS_BITS, effect.bits & STATUS_BITS
    if not effect.mask & STATUS_BITS or not token.cue_size:
        return False
    opens_item = opens_segment(stream, first) or stream[first - 1].traits & AND
    if outer == ABSENT:
        return inner != ABSENT and not opens_item and (inner != HYPOTHETICAL or effect.reach < CLAUSE)
    return bool(outer == HYPOTHETICAL and (inner == POSSIBLE or (inner != HYPOTHETICAL and not opens_item)))


@kernel
def _use(stream: Array, first: int, stop: int, effects: Array) -> int:
    """How the cue is used here, or -1 if it is not a cue here."""
    token, following = stream[first], stream[stop]
    ends = opens_segment(stream, stop) and not (following.gap & COLON and not following.context & CLAUSE_START)
    after_label = token.gap & (COLON | QUESTION) or token.gap & _DASH == _DASH
    answers = effects[AS_ANSWER].reach != NOWHERE and after_label and not token.gap & TEXT_START
    if answers and (ends or label_stop(stream, stop) == stop + 1):
        return AS_ANSWER
    forward, backward = effects[FORWARD].reach != NOWHERE, effects[BACKWARD].reach != NOWHERE
    if forward and effects[FORWARD].opening:
        previous = stream[max(first - 1, 0)]
        forward = opens_segment(stream, first) or bool(previous.traits & (FUNCTION | ADVERB))
    if forward and effects[FORWARD].bits & OTHER_SUBJECT and not opens_segment(stream, first):
        forward = not _is_bystander(stream, first, stop)
    if forward and backward:
        return BACKWARD if ends or following.traits & (PREPOSITION | AND | CONTRAST) else FORWARD
    return FORWARD if forward else BACKWARD if backward else -1


@kernel
def _is_bystander(stream: Array, first: int, stop: int) -> bool:
    """A relative after a preposition ("came with her mother for a rash") is not who the rest is about."""
    at = first - 1
    while at > first - 4 and stream[at].traits & (DETERMINER | AND) and not opens_segment(stream, at):
        at -= 1
    if not stream[at].traits & PREPOSITION:
        return False
    return not (stream[stop].traits & RELATIVE or (stream[at + 1].traits & ARTICLE and stream[stop].traits & ADJUNCT))


@kernel
def _apply(stream: Array, first: int, stop: int, use: int, effect: np.record) -> None:
    if use != FORWARD:
        _backward(stream, first, stop, effect)
    elif not _is_overruled(stream, first, effect):
        _forward(stream, first, stop, effect)


@kernel
def _punctuation(stream: Array, at: int, effects: Array) -> None:
    token = stream[at]
    if token.gap & (OPEN | HYPHEN | CLOSE) == OPEN | HYPHEN | CLOSE:
        _forward(stream, at, at, effects[MINUS_SIGN, FORWARD])
    elif token.gap & QUESTION and (token.gap & TEXT_START or stream[at - 1].after != ord("?")):
        _forward(stream, at, at, effects[QUESTION_MARK, FORWARD])


@kernel
def mark_scopes(stream: Array, phrases: Array, effects: Array) -> None:
    resume = 0
    for first in range(len(stream) - 1):
        token = stream[first]
        if token.gap & (QUESTION | CLOSE) and not token.joined:
            _punctuation(stream, first, effects)
        if first < resume or token.heading:
            continue
        stop, row = _cue_at(stream, first, first + LONGEST_CUE, phrases)
        use = _use(stream, first, stop, effects[row]) if stop else -1
        if use < 0 and stop and effects[row, AS_ANSWER].reach != NOWHERE:
            stop, row = _cue_at(stream, first, stop - 1, phrases)
            use = _use(stream, first, stop, effects[row]) if stop else -1
        if not stop or stream[stop].joined or (token.joined and not token.traits & PREPOSITION):
            continue  # part of a name, as in "non-small cell carcinoma"
        if (
            use == BACKWARD
            and token.traits & VERB
            and _cue_at(stream, first + 1, first + LONGEST_CUE, phrases)[0] > stop
        ):
            continue  # "is negative" gives way to "negative for"
        resume = stop
        if use >= 0:
            _apply(stream, first, stop, use, effects[row, use])
