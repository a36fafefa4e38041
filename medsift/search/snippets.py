"""The part of a document that best shows why it was found, with the matches marked."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from medsift.annotator.annotations import HISTORICAL, OTHER_SUBJECT, STATUS_BITS, STATUSES, Status, Subject
from medsift.arrays import Array
from medsift.indexer.fields import TEXT_FIELDS, UNAFFIRMED_WORD
from medsift.query.tree import Field
from medsift.search.bm25f import Sources
from medsift.search.stored_text import StoredText

_TOKENS, _LEAST_TOKENS, _LEAD = 40, 12, 10
# What a match is worth to its sentence, where a word is worth 1. Only the best match of each thing asked counts.
_CONCEPT, _PROVEN, _IN_PHRASE, _ONE_LETTER = 2.0, 5.0, 1.0, 0.05
_IN_TITLE, _UNAFFIRMED = 0.01, 0.1  # factors


@dataclass(frozen=True, slots=True)
class Highlight:
    """Offsets count characters of the snippet, or of the field when the whole document is shown."""

    start: int
    end: int
    status: Status
    subject: Subject
    historical: bool


@dataclass(frozen=True, slots=True)
class Excerpt:
    """`text` stands in the document's `field` at `start`, character for character."""

    text: str
    field: Field
    start: int
    highlights: tuple[Highlight, ...]


def excerpt(stored: StoredText, sources: Sources, proven: Sequence[Array]) -> Excerpt:
    """`proven` has the spans of each phrase or criterion that the document meets."""
    if not len(stored.tokens):
        return Excerpt("", "text", 0, ())
    first, stop, worth, asked = _matches(stored, sources, proven)
    low, high = _window(stored, _best_match(stored, first, worth, asked))
    start, text = stored.passage(low, high)
    return Excerpt(text, TEXT_FIELDS[stored.field_of(low)], start, _highlights(stored, first, stop, low, high, start))


def field_highlights(stored: StoredText, sources: Sources, proven: Sequence[Array]) -> list[tuple[Highlight, ...]]:
    """Every match, for each of TEXT_FIELDS."""
    first, stop, _, _ = _matches(stored, sources, proven)
    return [_highlights(stored, first, stop, *field, 0) for field in pairwise(stored.tokens.text_tokens.tolist())]


def _highlights(
    stored: StoredText, first: Array, stop: Array, low: int, high: int, origin: int
) -> tuple[Highlight, ...]:
    """The matches that start between two tokens. Of those that overlap, the first and longest."""
    shown, contexts = np.flatnonzero((first >= low) & (first < high)), stored.contexts
    highlights: list[Highlight] = []
    for at in shown[np.lexsort((-stop[shown], first[shown]))].tolist():
        opens, closes = (offset - origin for offset in stored.offsets(first[at], min(stop[at], high)))
        if not highlights or opens >= highlights[-1].end:
            context = contexts.item(first[at]) if stored.document.kind == "note" else 0
            subject: Subject = "other" if context & OTHER_SUBJECT else "patient"
            status = STATUSES[context & STATUS_BITS]
            highlights.append(Highlight(opens, closes, status, subject, bool(context & HISTORICAL)))
    return tuple(highlights)


def _matches(stored: StoredText, sources: Sources, proven: Sequence[Array]) -> tuple[Array, Array, Array, Array]:
    """Each match's first and stop token, its worth, and which word or concept of the question it answers."""
    found: list[tuple[int, int, float, int]] = []
    asked, keys, before = 0, stored.term_keys, set[int]()
    for form, group in sources.get("words", {}).items():
        tokens = np.flatnonzero(np.isin(keys, group.keys)).tolist()
        for token in tokens:
            follows = token - 1 in before
            if follows or form not in ("a", "i"):
                found.append((token, token + 1, (_ONE_LETTER if len(form) == 1 else 1) + follows * _IN_PHRASE, asked))
        asked, before = asked + 1, set(tokens)
    for group in sources.get("concepts", {}).values():
        mentions = stored.mentions[np.isin(stored.mentions["concept"], group.keys)]
        found += [(first, stop, _CONCEPT, asked) for first, stop in mentions[["first", "stop"]].tolist()]
        asked += 1
    for place, spans in enumerate(proven, asked):
        edges = spans[["first", "stop"]].tolist()
        found += [(first - stored.base, stop - stored.base, _PROVEN, place) for first, stop in edges]
    table = np.array(found, np.float64).reshape(-1, 4)
    first, stop, answers = table[:, [0, 1, 3]].astype(np.int64).T
    unaffirmed = UNAFFIRMED_WORD[stored.contexts[first]] & (stored.document.kind == "note")
    return first, stop, table[:, 2] * np.where(unaffirmed, _UNAFFIRMED, 1), answers


def _best_match(stored: StoredText, first: Array, worth: Array, asked: Array) -> int:
    """The strongest match of the sentence that answers most of the question. The title is shown anyway."""
    title_stop = int(stored.tokens.text_tokens[1])
    has_body = title_stop < len(stored.tokens)
    if not len(first) or (has_body and first.max() < title_stop):
        return title_stop if has_body else 0
    sentence = np.searchsorted(stored.sentences, first, "right")
    pairs, pair = np.unique(sentence * (asked.max() + 1) + asked, return_inverse=True)
    best_of_pair = np.zeros(len(pairs))
    np.maximum.at(best_of_pair, pair, worth * np.where(first < title_stop, _IN_TITLE, 1))
    best = sentence == np.bincount(pairs // (asked.max() + 1), best_of_pair).argmax()
    return int(first[best][np.lexsort((first[best], -worth[best]))[0]])


def _window(stored: StoredText, token: int) -> tuple[int, int]:
    """The token's sentence, cut down if it is long, and with the next ones if it is short."""
    low, high = stored.sentences_around(token, token + 1)
    field_stop = stored.tokens.text_tokens[stored.field_of(token) + 1]
    while high - low < _LEAST_TOKENS and high < field_stop:
        high = stored.sentences_around(high, high + 1)[1]
    low = max(low, min(token - _LEAD, high - _TOKENS))
    return low, min(high, low + _TOKENS)
