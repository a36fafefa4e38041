"""Where sentences and clauses start, in prose, hard-wrapped text, lists and forms."""

from medsift.annotator.annotations import CLAUSE_START, SENTENCE_START
from medsift.annotator.steps import step
from medsift.annotator.stream import (
    ADVERB,
    AND,
    ANSWER,
    CAPITAL,
    CONTRAST,
    DEFINITE,
    DETERMINER,
    FUNCTION,
    HONORIFIC,
    LINKING,
    NEGATOR,
    NUMBER,
    OR,
    POSSESSIVE,
    PREPOSITION,
    PRONOUN,
    RELATIVE,
    SEEN,
    SHORTENED,
    TITLE,
    UPPER,
    VERB,
)
from medsift.arrays import Array
from medsift.jit import kernel
from medsift.text.tokens import (
    BLANK_LINE,
    COLON,
    COMMA,
    HYPHEN,
    NEWLINE,
    OPEN,
    PERIOD,
    QUESTION,
    SEMICOLON,
    SLASH,
    SPACE,
    SYMBOL,
    TEXT_START,
)

LONGEST_LABEL = 6  # words before a colon
LONGEST_SUBJECT = 10
WRAPPED_LINE = 55  # characters; a shorter line was ended on purpose


@step
def label_stop(stream: Array, first: int) -> int:
    """Where a label such as "Chest pain:" stops, or 0 if none starts here."""
    for at in range(first + 1, first + LONGEST_LABEL + 1):
        if stream[at - 1].after == ord(":") or (stream[at].gap & COLON and not stream[at].gap & TEXT_START):
            return 0 if stream[at - 1].traits & NUMBER and not stream[at].gap & SPACE else at  # not a time of day
        if stream[at].gap & (NEWLINE | PERIOD | SEMICOLON | TEXT_START):
            break
    return 0


@step
def is_list_item(stream: Array, at: int) -> bool:
    token = stream[at]
    if token.traits & NUMBER or token.size == 1:
        return bool(token.size <= 2 and token.after in (ord("."), ord(")")) and stream[at + 1].gap & SPACE)
    return bool(token.gap & (HYPHEN | SYMBOL) and stream[at - 1].after != ord("-") and stream[at - 1].after != ord("%"))


@step
def is_filled_in(stream: Array, at: int) -> bool:
    """Whether a word stands after a label as an answer would: "Fever: no", "Fever - no" or "Fever   No"."""
    token = stream[at]
    if token.gap & TEXT_START:
        return False
    is_parted = token.gap & (COLON | QUESTION | OPEN) or (token.gap & (HYPHEN | SYMBOL) and token.gap & SPACE)
    ends_line = stream[at + 1].gap & NEWLINE
    return bool(is_parted or (token.traits & TITLE and token.gap == SPACE and ends_line))


@step
def _stop_ends_sentence(stream: Array, at: int) -> bool:
    token, previous = stream[at], stream[at - 1]
    if not token.gap & SPACE:
        run_on = token.traits & TITLE or (token.traits & UPPER and token.size > 1)
        return bool(run_on and previous.size > 2 and not previous.traits & (NUMBER | HONORIFIC))
    if previous.traits & HONORIFIC and not (previous.traits & UPPER and previous.size == 2):
        return False
    if token.before == ord(".") and previous.after != ord("."):
        return False  # .5 mg
    if previous.traits & NUMBER:
        return not (previous.size <= 2 and previous.context & SENTENCE_START)
    if (previous.size == 1 and not previous.gap & SLASH) or previous.traits & SHORTENED:  # an initial, but not n/v
        return bool(token.traits & (CAPITAL | NEGATOR | PRONOUN) or token.gap & NEWLINE) and not token.gap & COMMA
    return True


@step
def _line_ends_sentence(stream: Array, at: int, line: int) -> bool:
    token, previous = stream[at], stream[at - 1]
    if is_list_item(stream, at):
        return True
    label = label_stop(stream, at)
    if label and (token.traits & CAPITAL or label - at <= 2):
        return True
    if token.gap & COLON:
        return not token.traits & ANSWER
    if token.gap & COMMA or previous.after == ord("-"):
        return False
    is_answer = previous.traits & ANSWER and is_filled_in(stream, at - 1)
    dangling = previous.traits & FUNCTION and not is_answer and previous.size > 1
    if dangling or (token.traits & (AND | OR | PREPOSITION) and not token.traits & TITLE):
        return False
    width = previous.at + previous.size - stream[line].at
    if token.traits & TITLE:
        return not (width >= WRAPPED_LINE and token.entry >= 0 and not token.traits & FUNCTION)
    if token.traits & (UPPER | NUMBER):
        return width < WRAPPED_LINE or bool(token.traits & (NEGATOR | PRONOUN))
    # A small letter continues the line, unless the lines are a list written in small letters.
    return bool(width < WRAPPED_LINE // 2 and not stream[line].traits & CAPITAL and stream[line].context)


@kernel
def mark_sentences(stream: Array) -> None:
    line = 0
    for at in range(len(stream) - 1):
        token = stream[at]
        if token.gap == SPACE:
            continue
        if token.gap & (TEXT_START | BLANK_LINE):
            starts = True
        elif token.gap & QUESTION and stream[at - 1].after == ord("?"):
            starts = not token.traits & ANSWER or not stream[at + 1].gap & (NEWLINE | PERIOD | COMMA | TEXT_START)
        else:
            starts = bool(token.gap & PERIOD) and _stop_ends_sentence(stream, at)
            if not starts and token.gap & NEWLINE:
                starts = _line_ends_sentence(stream, at, line)
        if starts:
            token.context = SENTENCE_START | CLAUSE_START
        if token.gap & (NEWLINE | TEXT_START):
            line = at


@step
def _verb_ahead(stream: Array, first: int) -> int:
    """The finite verb of the words from here to the next comma or conjunction, or 0."""
    for at in range(first, first + LONGEST_SUBJECT):
        token = stream[at]
        if at > first and (token.gap & (COMMA | SEMICOLON | COLON) or token.context & SENTENCE_START):
            break
        if token.traits & (OR | CONTRAST | RELATIVE) or (token.traits & AND and not stream[first].traits & DEFINITE):
            break
        if token.traits & VERB:
            return at
        if at > first and token.traits & PRONOUN and not stream[at - 1].traits & DEFINITE:
            break
    return 0


@step
def _only_says_seen(stream: Array, verb: int) -> bool:
    """As in "... are noted", which may close a list that began with "no"."""
    at = verb
    while at < verb + 4 and stream[at].traits & (LINKING | ADVERB | VERB) and not stream[at].traits & SEEN:
        at += 1
        if stream[at].context & SENTENCE_START:
            return False
    return bool(stream[at].traits & SEEN)


@step
def _joins_clause(stream: Array, first: int, seen: int) -> bool:
    """Whether what follows a comma or "and" is a clause of its own. `seen` holds the traits of the clause so far."""
    if stream[first].context & SENTENCE_START:
        return False
    verb = _verb_ahead(stream, first)
    if not verb:
        return False
    if verb == first:
        return bool(seen & VERB) or (bool(seen & NEGATOR) and not _only_says_seen(stream, verb))
    if seen & VERB or stream[first].traits & PRONOUN or stream[verb - 1].traits & PRONOUN:
        return True
    return bool(seen & NEGATOR) and bool(stream[first].traits & DETERMINER or not _only_says_seen(stream, verb))


@kernel
def mark_clauses(stream: Array) -> None:
    seen = 0
    for at in range(len(stream) - 1):
        token = stream[at]
        if token.joined:
            continue
        starts = bool(token.context & CLAUSE_START or token.gap & SEMICOLON or token.traits & CONTRAST)
        if not starts and token.traits & AND:
            starts = _joins_clause(stream, at + 1, seen)
        elif not starts and token.gap & COMMA and token.gap & SPACE:
            label = label_stop(stream, at)
            starts = (0 < label <= at + 2 and not stream[at + 1].gap & COMMA) or _joins_clause(stream, at, seen)
        elif not starts and token.traits & CAPITAL and token.after == ord(":") and token.gap & SPACE:
            previous = stream[at - 1]
            ends_name = previous.joined and previous.traits & NUMBER  # "COVID-19 PCR:"
            starts = not (previous.traits & (CAPITAL | AND | PREPOSITION | POSSESSIVE) or ends_name)
        if starts:
            token.context |= CLAUSE_START
            seen = 0
        seen |= token.traits
