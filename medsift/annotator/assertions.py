"""Finding cues, and deciding how each is used."""

import numpy as np

from medsift.annotator.annotations import (
    ABSENT,
    CLAUSE_START,
    HISTORICAL,
    HYPOTHETICAL,
    OTHER_SUBJECT,
    POSSIBLE,
    SENTENCE_START,
    STATUS_BITS,
)
from medsift.annotator.backward_scopes import govern_backward
from medsift.annotator.cues import (
    AS_ANSWER,
    BACKWARD,
    CLAUSE,
    FORWARD,
    FRONTED,
    MINUS_SIGN,
    NOWHERE,
    OPENING,
    QUESTION_MARK,
)
from medsift.annotator.phrases import EMPTY, MISSING, extend, look_up
from medsift.annotator.relatives import is_the_one_ill
from medsift.annotator.scopes import DASH, NO_STATUS, govern_forward
from medsift.annotator.sentences import is_filled_in, label_stop
from medsift.annotator.steps import step
from medsift.annotator.stream import (
    ADJUNCT,
    ADVERB,
    AND,
    ANSWER,
    ARTICLE,
    CHEMICAL,
    CONTRAST,
    DEVICE,
    FUNCTION,
    LINKING,
    OR,
    OTHER,
    PARTICIPLE,
    PREPOSITION,
    PROBLEM,
    PROCEDURE,
    PRONOUN,
    RELATIVE,
    SEEN,
    TEST,
    VERB,
    WORD,
    opens_segment,
)
from medsift.arrays import Array
from medsift.jit import kernel
from medsift.text.tokens import (
    CLOSE,
    COLON,
    COMMA,
    NEWLINE,
    OPEN,
    PERIOD,
    PLUS,
    QUESTION,
    SEMICOLON,
    SPACE,
    SYMBOL,
)

LONGEST_CUE = 12
_LONGEST_LEAD = 5  # words before a fronted cue
_UNUSED = -1
_OPENERS, _CLOSERS, _SPACE_OR_OPENER = tuple(b"(["), tuple(b")]"), tuple(b" ([")


@step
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


@step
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


@step
def _is_fronted(stream: Array, first: int) -> bool:
    """As the date in "about two years ago, she had a stroke"."""
    for at in range(first, first - _LONGEST_LEAD, -1):
        if stream[at].context & CLAUSE_START:
            return not stream[at].traits & CONTRAST  # "until last year"
        if stream[at - 1].traits & VERB or not stream[at - 1].kind & (WORD | OTHER):
            break
    return False


@step
def _use(stream: Array, first: int, stop: int, effects: Array) -> int:
    """How the cue is used here, or _UNUSED."""
    following = stream[stop]
    ends = opens_segment(stream, stop) and not (following.gap & COLON and not following.context & CLAUSE_START)
    answers = effects[AS_ANSWER].reach != NOWHERE and is_filled_in(stream, first)
    if answers and (ends or label_stop(stream, stop) == stop + 1):
        return AS_ANSWER
    forward, backward = effects[FORWARD].reach != NOWHERE, effects[BACKWARD].reach != NOWHERE
    previous = stream[first - 1]
    if forward and effects[FORWARD].place == FRONTED:
        if _is_fronted(stream, first):
            return FORWARD
        forward = False
    if forward and effects[FORWARD].place == OPENING:
        is_parted = opens_segment(stream, first) or stream[first].gap & DASH == DASH
        forward = is_parted or bool(previous.traits & (FUNCTION | ADVERB))
    if forward and effects[FORWARD].bits == OTHER_SUBJECT and stop - first == 1:
        forward = is_the_one_ill(stream, first)
    if forward and backward:
        # "The biopsy is scheduled for Monday", against "she is scheduled for a biopsy".
        has_subject = stream[first].traits & LINKING and previous.kind & (PROCEDURE | TEST) & effects[BACKWARD].targets
        return BACKWARD if ends or has_subject or following.traits & (PREPOSITION | AND | CONTRAST) else FORWARD
    return FORWARD if forward else BACKWARD if backward else _UNUSED


@step
def _has_object(stream: Array, first: int, stop: int, effect: np.record) -> bool:
    """Whether a cue that usually looks back is followed by what it is about: "he was not given heparin"."""
    following = stream[stop]
    if stop - first < 2 or opens_segment(stream, stop) or following.gap != SPACE:
        return False
    is_verb = stream[stop - 1].traits & (PARTICIPLE | SEEN | ADJUNCT) or following.traits & ARTICLE
    is_denial_or_offer = effect.mask == STATUS_BITS and effect.bits in (ABSENT, HYPOTHETICAL)
    names = following.kind & (PROBLEM | CHEMICAL | PROCEDURE | TEST | DEVICE) or following.traits & ARTICLE
    subject = stream[first - 1]
    takes_one = (is_verb and subject.kind & (WORD | OTHER)) or subject.traits & PRONOUN
    return bool(takes_one and is_denial_or_offer and names)


@step
def _apply(stream: Array, first: int, stop: int, use: int, effects: Array) -> None:
    if use != FORWARD and not _has_object(stream, first, stop, effects[use]):
        govern_backward(stream, first, stop, effects[use])
        return
    outer = stream[first].context & STATUS_BITS if _is_overruled(stream, first, effects[use]) else NO_STATUS
    govern_forward(stream, first, stop, effects[use], outer)
    if stop > first and stream[first].traits & OR and effects[BACKWARD].reach != NOWHERE:
        govern_backward(stream, first, stop, effects[BACKWARD])  # "versus" doubts both its sides


@step
def _punctuation(stream: Array, at: int, effects: Array) -> None:
    """A sign before the token is a cue of no words."""
    token, previous = stream[at], stream[at - 1]
    is_box = token.gap & (OPEN | CLOSE | PLUS | SYMBOL | QUESTION) == OPEN | CLOSE and token.before not in _OPENERS
    if is_box and previous.after not in _CLOSERS:
        trails = token.gap & (COMMA | PERIOD | NEWLINE) and previous.after in _SPACE_OR_OPENER  # "fever (-), cough"
        _apply(stream, at, at, BACKWARD if trails else FORWARD, effects[MINUS_SIGN])
    if previous.after == ord("?") and not token.traits & ANSWER:
        _apply(stream, at, at, BACKWARD, effects[QUESTION_MARK])
    if token.gap & QUESTION and previous.after != ord("?"):
        _apply(stream, at, at, FORWARD, effects[QUESTION_MARK])


@step
def _gives_way(stream: Array, first: int, stop: int, phrases: Array, effects: Array) -> bool:
    """As "is negative" does to "negative for", and "is likely" to the "likely" of "likely atelectasis"."""
    if _cue_at(stream, stop - 1, first + LONGEST_CUE, phrases)[0] > stop:
        return True
    inner, row = _cue_at(stream, first + 1, first + LONGEST_CUE, phrases)
    if inner != stop:
        return inner > stop
    doubts = stream[first].traits & LINKING and effects[row, FORWARD].bits == POSSIBLE
    names_next = not stream[stop].traits & (ADVERB | SEEN | RELATIVE | VERB | PARTICIPLE | LINKING)
    return bool(doubts and names_next and _use(stream, first + 1, stop, effects[row]) == FORWARD)


@step
def _usable_cue(stream: Array, first: int, phrases: Array, effects: Array) -> tuple[int, int, int]:
    """Where the cue that starts here stops, or 0; its row; and its use."""
    stop, row, use = first + LONGEST_CUE + 1, 0, _UNUSED
    while stop:  # a shorter cue is tried if this one ends inside a name, or answers no label
        stop, row = _cue_at(stream, first, stop - 1, phrases)
        use = _use(stream, first, stop, effects[row]) if stop else _UNUSED
        if not (stream[stop].joined or (use == _UNUSED and effects[row, AS_ANSWER].reach != NOWHERE)):
            break
    if use == BACKWARD and stop > first + 1 and _gives_way(stream, first, stop, phrases, effects):
        return 0, 0, _UNUSED
    return stop, row, use


@step
def _dates_its_name(stream: Array, first: int, phrases: Array, effects: Array) -> bool:
    """Whether a name such as "former smoker" opens with a cue of the past."""
    row = look_up(phrases, stream[first].key)
    return bool(row >= 0 and effects[row, FORWARD].bits == HISTORICAL and effects[row, FORWARD].place != OPENING)


@kernel
def mark_assertions(stream: Array, phrases: Array, effects: Array) -> None:
    resume = 0
    for first in range(len(stream)):
        token = stream[first]
        if (token.gap & (QUESTION | CLOSE) or stream[first - 1].after == ord("?")) and not token.joined:
            _punctuation(stream, first, effects)
        in_name = token.joined and not token.traits & PREPOSITION
        if first < resume or token.heading or in_name or look_up(phrases, token.key) == MISSING:
            continue
        stop, row, use = _usable_cue(stream, first, phrases, effects)
        if use == _UNUSED or effects[row, use].bits:
            resume = max(resume, stop)  # but a mere return to the patient ("the patient denies") may hold another cue
        if use != _UNUSED:
            _apply(stream, first, stop, use, effects[row])
        elif stream[first + 1].joined and _dates_its_name(stream, first, phrases, effects):
            token.context |= HISTORICAL
            stream[first + 1].context |= HISTORICAL
