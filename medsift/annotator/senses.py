"""Choosing what an abbreviation or an ambiguous word means: by a definition in the text, or by the words around it."""

import numpy as np

from medsift.annotator.annotations import NO_CONCEPT, SENTENCE_START
from medsift.annotator.linking import UNDECIDED
from medsift.annotator.phrases import extend, look_up
from medsift.annotator.steps import step
from medsift.annotator.stream import ACRONYM, FUNCTION, HONORIFIC, NO_ENTRY, NUMBER, UPPER
from medsift.arrays import Array
from medsift.jit import kernel
from medsift.text.tokens import CLOSE, COMMA, OPEN, PERIOD, SEMICOLON, SPACE, TEXT_START

# The senses of one spelling are consecutive rows, of which the last says so.
SENSE = np.dtype(
    (
        np.record,
        [
            ("concept", np.int32),
            ("default_in", np.uint8),  # bits of the modes in which it needs no evidence
            ("reach", np.uint8),  # how many tokens away a clue may be
            ("is_word", np.bool_),  # an English word too, so that capitals tell nothing in a line of capitals
            ("is_narrower", np.bool_),  # only a kind of its concept, which a question therefore does not ask for
            ("last", np.bool_),
        ],
    )
)
IN_NOTE, IN_ARTICLE, IN_QUESTION = 1, 2, 4

# Bits of a value in the table of clues: where the clue must stand.
BEFORE, AFTER, IN_SENTENCE, IN_TEXT = 1, 2, 4, 8
SENTENCE_REACH, TEXT_REACH = 12, 80
A_NUMBER = np.uint64(1)  # stands for the key of any number
_SLOTS = 512  # for what one text defines and names; two that collide only lose a piece of evidence


@step
def _long_form(stream: Array, characters: Array, short: int, stop: int) -> int:
    """The first token of the words before `stop` that spell the acronym `short`, or -1 (Schwartz and Hearst)."""
    letter = stream[short].at + stream[short].size - 1
    letter -= characters[letter] == ord("s")
    at = stop - 1
    place = stream[at].at + stream[at].size - 1
    while stop - at <= stream[short].size + 4:
        initial = letter == stream[short].at
        if characters[place] | 32 == characters[letter] | 32 and (not initial or place == stream[at].at):
            if initial:
                return at
            letter -= 1
        place -= 1
        if place < stream[at].at:
            if stream[at].context & SENTENCE_START:
                break
            at -= 1
            place = stream[at].at + stream[at].size - 1
    return -1


@step
def _definition(stream: Array, characters: Array, found: Array, row: int) -> int:
    """The concept that "long form (SHORT)" gives the acronym in this row; UNDECIDED if it is no definition."""
    short = found[row].first
    if not stream[short].gap & OPEN or stream[short].context & SENTENCE_START:
        return UNDECIDED
    if not (stream[short].after == ord(")") or stream[short + 1].gap & (CLOSE | SEMICOLON | COMMA)):
        return UNDECIDED
    first = _long_form(stream, characters, short, short)
    concept, longest = NO_CONCEPT if first >= 0 else UNDECIDED, 0
    for earlier in range(row - 1, max(row - 40, -1), -1):
        name = found[earlier]
        size = name.stop - name.first
        if name.stop == short and name.concept >= 0 and size > longest:
            # The name must be most of the long form: "acute tubular necrosis" does not define ATN as necrosis.
            spelled = first >= 0 and (name.first <= first or (size > 1 and name.first == first + 1))
            if spelled or (first < 0 and size == stream[short].size):
                concept, longest = name.concept, size
    return concept


@step
def _clue(stream: Array, at: int, clues: Array, sense: int, where: int) -> bool:
    key = A_NUMBER if stream[at].traits & NUMBER else stream[at].key
    places = look_up(clues, extend(np.uint64(sense + 1), key))
    return places > 0 and places & where != 0


@step
def _evidence(stream: Array, at: int, clues: Array, sense: int, reach: int) -> int:
    """Higher the nearer the sense's nearest clue; 0 if it has none."""
    best = 0
    for way in (-1, 1):
        where = (BEFORE if way < 0 else AFTER) | IN_SENTENCE | IN_TEXT
        for distance in range(1, reach + 1):
            other = at + way * distance
            edge = stream[other + 1 if way < 0 else other]
            if edge.gap & TEXT_START:
                break
            if edge.context & SENTENCE_START or distance > SENTENCE_REACH:
                where = IN_TEXT
            elif distance > 1 or edge.gap & COMMA:
                where &= IN_SENTENCE | IN_TEXT
            if where == IN_TEXT and reach < TEXT_REACH:
                break
            if _clue(stream, other, clues, sense, where):
                best = max(best, (400 if where & (BEFORE | AFTER) else 300 if where & IN_SENTENCE else 100) - distance)
                break
    return best


@step
def _is_plain_word(stream: Array, at: int) -> bool:
    """Whether a word in capitals stands in a line of them."""
    shouting = 0
    for other in (at - 1, at + 1):
        neighbour, between = stream[other], stream[max(at, other)]
        if neighbour.traits & UPPER and not between.gap & (TEXT_START | COMMA | PERIOD):
            shouting += neighbour.entry == NO_ENTRY and (neighbour.size > 3 or neighbour.traits & FUNCTION != 0)
            shouting -= neighbour.after == ord(":") and other < at
    return shouting > 0 or (stream[at].after == ord(":") and stream[at].traits & FUNCTION != 0)


@step
def _choose(stream: Array, at: int, senses: Array, clues: Array, named: Array, mode: int) -> int:
    token, sense = stream[at], stream[at].entry
    titles = token.traits & HONORIFIC and stream[at + 1].gap == PERIOD | SPACE
    if titles and stream[at + 1].traits & UPPER and not stream[at + 1].traits & FUNCTION:
        return NO_CONCEPT  # MR. SMITH
    if senses[sense].is_word and token.traits & UPPER and _is_plain_word(stream, at):
        return NO_CONCEPT
    best, concept = 0, NO_CONCEPT
    while True:
        row = senses[sense]
        score = _evidence(stream, at, clues, sense, row.reach) if mode != IN_ARTICLE or row.default_in & mode else 0
        if mode == IN_ARTICLE and not token.traits & ACRONYM:
            score = _evidence(stream, at, clues, sense, row.reach)
        if row.concept >= 0 and token.traits & ACRONYM and named[row.concept % _SLOTS] == row.concept:
            score = max(score, 200)
        if row.default_in & mode:
            score = max(score, 1)
        if score > best:
            best, concept = score, NO_CONCEPT if mode == IN_QUESTION and row.is_narrower else row.concept
        if row.last:
            return concept
        sense += 1


@kernel
def choose_senses(
    stream: Array, characters: Array, text_tokens: Array, found: Array, senses: Array, clues: Array, mode: int
) -> None:
    named, aliases, meanings = np.empty(_SLOTS, np.int32), np.empty(_SLOTS, np.uint32), np.empty(_SLOTS, np.int32)
    stop = 0
    for text in range(len(text_tokens) - 1):
        start = stop
        named[:], aliases[:] = NO_CONCEPT, 0
        while stop < len(found) and stream[found[stop].first].number < text_tokens[text + 1]:
            if found[stop].concept >= 0:
                named[found[stop].concept % _SLOTS] = found[stop].concept
            stop += 1
        for row in range(start, stop):
            mention, token = found[row], stream[found[row].first]
            if token.traits & ACRONYM and mention.stop - mention.first == 1:
                slot = token.alias % _SLOTS
                defined = _definition(stream, characters, found, row)
                # A long form that is no name of ours may still mean what the acronym always does.
                trusted = mention.concept >= 0 or (token.entry != NO_ENTRY and senses[token.entry].default_in & mode)
                if defined >= 0 or (defined == NO_CONCEPT and not (trusted and token.size > 2)):
                    aliases[slot], meanings[slot] = token.alias, defined
                if aliases[slot] == token.alias:
                    mention.concept = meanings[slot]
            if mention.concept == UNDECIDED and token.entry != NO_ENTRY:
                mention.concept = _choose(stream, mention.first, senses, clues, named, mode)
