"""The part of a document that best shows why it was found, with the matches marked."""

import bisect
import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from operator import attrgetter
from typing import NamedTuple

from medsift.annotator.annotations import HISTORICAL, OTHER_SUBJECT, STATUS_BITS, STATUSES, Status, Subject
from medsift.arrays import Array
from medsift.indexer.fields import TEXT_FIELDS, UNAFFIRMED_WORD
from medsift.query.tree import Field
from medsift.search.sought import Sought
from medsift.search.stored_text import StoredText

_TOKENS, _LEAST_TOKENS, _LEAD = 40, 12, 10
_LONGEST_PROOF = 5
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


class _Match(NamedTuple):
    first: int
    stop: int
    worth: float
    asked: tuple[str, int]  # which word, concept or criterion of the question it answers


def excerpt(stored: StoredText, words: Sought, concepts: Sought, proven: Sequence[Array]) -> Excerpt:
    """`proven` has the spans of each phrase or criterion that the document meets."""
    if not len(stored.tokens):
        return Excerpt("", "text", 0, ())
    matches = _matches(stored, words, concepts, proven)
    low, high = _window(stored, _best_match(stored, matches))
    start, text = stored.passage(low, high)
    return Excerpt(text, TEXT_FIELDS[stored.field_of(low)], start, _highlights(stored, matches, low, high, start))


def field_highlights(
    stored: StoredText, words: Sought, concepts: Sought, proven: Sequence[Array]
) -> list[tuple[Highlight, ...]]:
    """Every match, for each of TEXT_FIELDS."""
    matches = _matches(stored, words, concepts, proven)
    return [_highlights(stored, matches, low, high, 0) for low, high in pairwise(stored.tokens.text_tokens.tolist())]


def _highlights(stored: StoredText, matches: list[_Match], low: int, high: int, origin: int) -> tuple[Highlight, ...]:
    """The matches that start between two tokens. Of those that overlap, the first and longest."""
    highlights: list[Highlight] = []
    shown = (match for match in matches if low <= match.first < high)
    # Two things that a criterion wants near each other are marked by themselves, and not with all between them.
    shown = (match for match in shown if match.asked[0] != "proof" or match.stop - match.first <= _LONGEST_PROOF)
    for first, back in sorted({(match.first, -match.stop) for match in shown}):
        opens, closes = stored.offsets(first, min(-back, high))
        if not highlights or opens - origin >= highlights[-1].end:
            context = stored.contexts.item(first) if stored.document.kind == "note" else 0
            subject: Subject = "other" if context & OTHER_SUBJECT else "patient"
            status, historical = STATUSES[context & STATUS_BITS], bool(context & HISTORICAL)
            highlights.append(Highlight(opens - origin, closes - origin, status, subject, historical))
    return tuple(highlights)


def _matches(stored: StoredText, words: Sought, concepts: Sought, proven: Sequence[Array]) -> list[_Match]:
    found, held = [], words.among(stored.term_keys)
    pairs = set(held)
    for token, word in held:
        form, follows = words.names[word], (token - 1, word - 1) in pairs
        if follows or form not in ("a", "i"):
            worth = (_ONE_LETTER if len(form) == 1 else 1) + follows * _IN_PHRASE
            found.append(_Match(token, token + 1, worth, ("word", word)))
    firsts, stops = stored.mentions["first"], stored.mentions["stop"]
    for mention, concept in concepts.among(stored.mentions["concept"]):
        found.append(_Match(firsts.item(mention), stops.item(mention), _CONCEPT, ("concept", concept)))
    for place, spans in enumerate(proven):
        edges = spans[["first", "stop"]].tolist()
        found += [_Match(first - stored.base, stop - stored.base, _PROVEN, ("proof", place)) for first, stop in edges]
    if stored.document.kind != "note":
        return found
    unaffirmed = UNAFFIRMED_WORD[stored.contexts]
    return [match._replace(worth=match.worth * _UNAFFIRMED) if unaffirmed[match.first] else match for match in found]


def _best_match(stored: StoredText, matches: list[_Match]) -> int:
    """The strongest match of the sentence that answers most of the question. The title is shown anyway."""
    title_stop = stored.tokens.text_tokens.item(1)
    has_body = title_stop < len(stored.tokens)
    if not matches or (has_body and max(matches).first < title_stop):
        return title_stop if has_body else 0
    starts, by_sentence = stored.sentences.tolist(), defaultdict(list)
    for match in sorted(matches):
        by_sentence[bisect.bisect(starts, match.first)].append(match)

    def worth(own: list[_Match]) -> float:
        best_of_each = {match.asked: match.worth for match in sorted(own, key=attrgetter("worth"))}
        return math.fsum(best_of_each.values()) * (_IN_TITLE if own[0].first < title_stop else 1)

    return max(max(by_sentence.values(), key=worth), key=attrgetter("worth")).first


def _window(stored: StoredText, token: int) -> tuple[int, int]:
    """The token's sentence, cut down if it is long, and with the next ones if it is short."""
    low, high = stored.sentences_around(token, token + 1)
    field_stop = stored.tokens.text_tokens[stored.field_of(token) + 1]
    while high - low < _LEAST_TOKENS and high < field_stop:
        high = stored.sentences_around(high, high + 1)[1]
    low = max(low, min(token - _LEAD, high - _TOKENS))
    return low, min(high, low + _TOKENS)
