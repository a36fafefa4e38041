"""The annotator's working view of a batch: one record per token, which each stage reads and adds to."""

import numpy as np

from medsift.annotator.annotations import CLAUSE_START, SENTENCE_START
from medsift.annotator.steps import step
from medsift.arrays import Array
from medsift.jit import kernel
from medsift.text.tokens import (
    APOSTROPHE,
    CLOSE,
    COLON,
    COMMA,
    HYPHEN,
    NEWLINE,
    OPEN,
    SEMICOLON,
    SLASH,
    SPACE,
    TEXT_START,
    Tokens,
)

# Bits of `traits`. The first come from a word's shape, the rest from its classes in words.txt.
UPPER, TITLE, NUMBER, ACRONYM, PARTICIPLE = (1 << bit for bit in range(5))
CLASSES: dict[str, int] = {}


def _classes(names: str) -> list[int]:
    return [CLASSES.setdefault(name, 1 << (5 + len(CLASSES))) for name in names.split()]


ARTICLE, DEFINITE, POSSESSIVE, PRONOUN, RELATIVE = _classes("article definite possessive pronoun relative")
VERB, LINKING, SEEN, AILING, ADVERB = _classes("verb linking seen ailing adverb")
AND, OR, CONTRAST, PLACE, ADJUNCT, LEADING = _classes("and or contrast place adjunct leading")
AFFIRMING, DECISIVE, NORMAL, NEGATOR, PREFIX, ANSWER = _classes("affirming decisive normal negator prefix answer")
HONORIFIC, SHORTENED, VAGUE, EVERYDAY, SITE = _classes("honorific shortened vague everyday site")
LEFT_WORD, RIGHT_WORD, COMPARING = _classes("left right comparing")
SHOWING, NOUN, OF, CAUSAL = _classes("showing noun of causal")
KIN, MASCULINE, FEMININE = _classes("kin masculine feminine")
CAPITAL = UPPER | TITLE
DETERMINER = ARTICLE | DEFINITE | POSSESSIVE
PREPOSITION = PLACE | ADJUNCT
FUNCTION = DETERMINER | PREPOSITION | PRONOUN | VERB | AND | OR | CONTRAST | RELATIVE | NEGATOR

# Bits of `kind`: the type of the mention that a token lies in, or "word".
KINDS = {
    name: 1 << bit
    for bit, name in enumerate(
        ("word", "problem", "chemical", "procedure", "test", "device", "anatomy", "organism", "protein", "other")
    )
}
WORD, PROBLEM, CHEMICAL, PROCEDURE, TEST, DEVICE, ANATOMY, ORGANISM, PROTEIN, OTHER = KINDS.values()

PAUSE = COMMA | COLON | SEMICOLON | OPEN | CLOSE
NO_ENTRY = -1
SHORTHAND = ("discontinue", "negative", "not")  # what the c of "d/c", "-ve" and the t of "doesn't" are read as

# What is known from the spelling alone. A hash stands for a word, so that no list of words need be loaded.
_SPELLING = [
    ("key", np.uint64),  # the same for singular and plural, British and American
    ("root", np.uint64),  # the same throughout a word family
    ("traits", np.int64),
    ("entry", np.int32),  # where its senses start, if it is an abbreviation or ambiguous
    ("alias", np.uint32),  # the same for an acronym and its plural
]
SPELLING = np.dtype((np.record, _SPELLING))
TOKEN = np.dtype(
    (
        np.record,
        [
            *_SPELLING,
            ("number", np.int32),  # among the batch's tokens, which leaves out the blanks
            ("at", np.int32),  # in the batch's characters
            ("size", np.int32),
            ("gap", np.uint16),
            ("kind", np.uint16),
            ("before", np.uint8),  # the characters that touch it
            ("after", np.uint8),
            ("context", np.uint8),
            ("section", np.uint8),
            ("joined", np.bool_),  # it continues a name
            ("heading", np.bool_),
            ("cue_back", np.int16),  # how far back the cue that governs it starts; negative if that lies ahead
            ("cue_size", np.uint8),
        ],
    ),
)


def stream_of(tokens: Tokens, spellings: Array) -> Array:
    """`spellings` are those of the surfaces, and then those of SHORTHAND.

    A blank token follows each text, so that a stage may look one token either way and never see another text.
    """
    stream = np.zeros(len(tokens) + len(tokens.texts), TOKEN)
    where = (tokens.characters, tokens.text_characters, tokens.text_tokens, tokens.start, tokens.end)
    _fill(stream, spellings, tokens.surface, tokens.gap, *where)
    return stream


@kernel
def _fill(
    stream: Array,
    spellings: Array,
    surface: Array,
    gap: Array,
    characters: Array,
    text_characters: Array,
    text_tokens: Array,
    start: Array,
    end: Array,
) -> None:
    for text in range(len(text_tokens) - 1):
        base, limit = text_characters[text], text_characters[text + 1]
        for at in range(text_tokens[text], text_tokens[text + 1]):
            token, first, stop = stream[at + text], base + start[at], base + end[at]
            row, initial = surface[at], characters[first] | 32
            if gap[at] == APOSTROPHE and stop - first == 1 and initial == ord("t"):
                row = len(spellings) - 1
            elif gap[at] & HYPHEN and stop - first == 2 and initial == ord("v") and characters[first + 1] == ord("e"):
                row = len(spellings) - 2
            elif gap[at] == SLASH and stop - first == 1 and initial == ord("c") and end[at - 1] - start[at - 1] == 1:
                row = len(spellings) - 3 if characters[first - 2] | 32 == ord("d") else row  # it is no D&C
            word = spellings[row]
            token.key, token.root, token.traits = word.key, word.root, word.traits
            token.entry, token.alias, token.number = word.entry, word.alias, at
            token.at, token.size, token.gap, token.kind = first, stop - first, gap[at], WORD
            token.before = min(characters[first - 1], 255) if first > base else 0
            token.after = min(characters[stop], 255) if stop < limit else 0
            if token.after == ord("-"):
                token.traits &= ~PREPOSITION  # "near-syncope", "post-nasal"
            previous = stream[at + text - 1]
            if token.traits & OF and previous.traits & NOUN:
                previous.traits &= ~VERB
            if token.traits & PLACE and previous.traits & CAUSAL:
                previous.traits |= ADJUNCT
        blank = stream[text_tokens[text + 1] + text]
        blank.gap, blank.context, blank.entry = TEXT_START | NEWLINE | SPACE, SENTENCE_START | CLAUSE_START, NO_ENTRY


@kernel
def per_token(stream: Array, context: Array, section: Array, cues: Array) -> None:
    for at in range(len(stream)):
        token = stream[at]
        if token.size:
            context[token.number], section[token.number] = token.context, token.section
            cues[token.number]["back"], cues[token.number]["size"] = token.cue_back, token.cue_size


@step
def opens_segment(stream: Array, at: int) -> bool:
    """Whether punctuation, or the start of a clause, stands before the token."""
    return bool(stream[at].gap & PAUSE or stream[at].context & CLAUSE_START)
