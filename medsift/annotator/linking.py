"""Finding every name of the vocabulary in the stream, and telling which lie inside others."""

import numpy as np

from medsift.annotator.annotations import CLAUSE_START, NO_CONCEPT, SENTENCE_START
from medsift.annotator.phrases import EMPTY, MISSING, extend, look_up
from medsift.annotator.steps import step
from medsift.annotator.stream import (
    ACRONYM,
    ARTICLE,
    CAPITAL,
    EVERYDAY,
    FUNCTION,
    HONORIFIC,
    NO_ENTRY,
    NUMBER,
    PREFIX,
    PRONOUN,
    SEEN,
    TITLE,
    opens_segment,
)
from medsift.arrays import Array
from medsift.jit import kernel
from medsift.text.tokens import APOSTROPHE, BLANK_LINE, CLOSE, COLON, COMMA, OPEN, PERIOD, SEMICOLON, SPACE, TEXT_START

# `head` is the token whose context the mention takes.
FOUND = np.dtype(
    (
        np.record,
        [("first", np.int32), ("stop", np.int32), ("concept", np.int32), ("head", np.int32), ("nested", np.bool_)],
    ),
)

# A value in the table of names is (concept + 1) * FLAGS, plus these bits.
INVERTED = 1  # a name like "Hypertension, Renal"
NARROWER = 2  # only a kind of its concept: a note that says it has the concept, but a question asks for less
FLAGS = 4
UNDECIDED = -2  # as a concept: the word has senses, or may be an acronym that the text defines
LONGEST_NAME = 12


@kernel
def with_room(found: Array, needed: int) -> Array:
    if needed <= len(found):
        return found
    larger = np.empty(2 * needed, FOUND)
    for row in range(len(found)):
        larger[row] = found[row]
    return larger


@step
def put(found: Array, row: int, first: int, stop: int, concept: int, head: int) -> None:
    mention = found[row]
    mention.first, mention.stop, mention.concept, mention.head, mention.nested = first, stop, concept, head, False


@step
def _is_whole(stream: Array, first: int, stop: int, value: int, crossed_comma: bool) -> bool:
    """Whether words that spell a name are used as that name here."""
    last, following = stream[stop - 1], stream[stop]
    if stop - first == 1:
        return not last.traits & (EVERYDAY | FUNCTION) and last.entry == NO_ENTRY
    if stream[first - 1].traits & PREFIX and not opens_segment(stream, first):
        return False  # a non-productive cough is no productive cough, but it is a cough
    if last.size == 1 and last.gap & (PERIOD | APOSTROPHE) and stream[stop - 2].size == 1:
        return False  # "t.i.d." and "I'd" are no I&D
    at_end = opens_segment(stream, stop) or bool(following.traits & (FUNCTION | SEEN))
    if crossed_comma and stop - first > 2 and (last.traits & NUMBER or last.size == 1):
        return True  # "diabetes, type 2"
    if value & INVERTED:
        return at_end or bool(last.traits & NUMBER)  # not in "hypertension, renal failure"
    if last.traits & (ARTICLE | PRONOUN) and not last.traits & CAPITAL:
        return at_end and not crossed_comma  # not in "hepatitis a year ago"
    return not crossed_comma


@kernel
def find_names(stream: Array, names: Array, is_question: bool) -> Array:
    """In order of their first tokens, and longest first."""
    found, count = np.empty(len(stream) // 3 + LONGEST_NAME + 1, FOUND), 0
    for first in range(len(stream) - 1):
        token = stream[first]
        titled = stream[first - 1].traits & (HONORIFIC | TITLE) == HONORIFIC | TITLE
        if titled and token.traits & TITLE and not token.context & SENTENCE_START:
            continue  # Dr. Parkinson
        if count + LONGEST_NAME + 1 > len(found):
            found = with_room(found, count + LONGEST_NAME + 1)
        shortest, code, crossed_comma = count, EMPTY, False
        undecided = token.entry != NO_ENTRY or token.traits & ACRONYM
        for at in range(first, first + LONGEST_NAME):
            gap = stream[at].gap
            if at > first:
                initial = at == first + 1 and token.size == 1  # E. Coli
                if gap & (TEXT_START | BLANK_LINE | COLON | SEMICOLON) or (gap & (OPEN | CLOSE) and gap & SPACE):
                    break
                if stream[at].context & SENTENCE_START and not initial:
                    break
                crossed_comma |= gap & COMMA != 0 and gap & SPACE != 0
            code = extend(code, stream[at].key)
            value = look_up(names, code)
            if (
                value >= 0
                and not (is_question and value & NARROWER)
                and _is_whole(stream, first, at + 1, value, crossed_comma)
            ):
                put(found, count, first, at + 1, value // FLAGS - 1, first)
                count += 1
            elif at == first and undecided:
                put(found, count, first, at + 1, UNDECIDED, first)
                count += 1
            if value == MISSING:
                break
        for place in range((count - shortest) // 2):
            low, high = found[shortest + place], found[count - 1 - place]
            low.stop, high.stop, low.concept, high.concept = high.stop, low.stop, high.concept, low.concept
    return found[:count]


@kernel
def settle(stream: Array, found: Array, kinds: Array) -> Array:
    """Marks nested mentions and gives tokens their kinds. Drops what is no concept, and all that it contains."""
    count, reach, barred = 0, 0, 0
    for row in range(len(found)):
        first, stop, concept = found[row].first, found[row].stop, found[row].concept
        if concept == NO_CONCEPT and stop - first > 1 and stop > reach:
            barred = reach = stop
        if concept < 0 or stop <= barred:
            continue
        put(found, count, first, stop, concept, first)
        found[count].nested = stop <= reach
        count += 1
        if stop > reach:
            reach = stop
            for at in range(first, stop):
                stream[at].kind = kinds[concept]
                if at > first:
                    stream[at].joined = True
                    stream[at].context &= 0xFF ^ (SENTENCE_START | CLAUSE_START)
    return found[:count]
