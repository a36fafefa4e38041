"""Where words, concepts and values stand in one segment, whatever is asserted of them."""

import fnmatch
import re
from collections.abc import Sequence

import numpy as np

from medsift.annotator.annotations import NO_CONCEPT, OTHER_SUBJECT, SENTENCE_START, STATUS_BITS
from medsift.arrays import Array, ranges
from medsift.errors import QueryError
from medsift.indexer.forward import FIELDS
from medsift.indexer.postings import Postings, find_rows
from medsift.indexer.segment import Segment
from medsift.jit import kernel
from medsift.query.shapes import WILDCARD
from medsift.text.keys import term_keys

# Documents and tokens are numbered within the segment. Arrays of these are ordered by `first`.
SPAN = np.dtype(
    [
        ("document", np.int32),
        ("first", np.int32),
        ("stop", np.int32),
        ("concept", np.int32),
        ("context", np.uint8),
        ("side", np.uint8),
    ],
    align=True,
)
NO_SPANS = np.zeros(0, SPAN)

_MOST_OPTIONAL_LETTERS = 4
# "Chest. Pain" is not "chest pain", but a longer phrase may be a quotation of several sentences.
_LONGEST_WITHIN_SENTENCE = 3


def wildcard_forms(segment: Segment, pattern: str) -> Array:
    """The places in the segment's forms of those that a word with wildcards spells."""
    if pattern.count("?") > _MOST_OPTIONAL_LETTERS:
        raise QueryError(f"a word may hold at most {_MOST_OPTIONAL_LETTERS} ? wildcards; use * for more")
    prefix = WILDCARD.split(pattern)[0]
    start, stop = segment.forms.bisect(prefix), segment.forms.bisect(prefix + "\U0010ffff")
    if pattern == prefix + "*":
        return np.arange(start, stop)
    globs = [""]
    for character in pattern:
        letters = {"?": ("", "?"), "#": ("?",)}.get(character, (character,))
        globs = [glob + letter for glob in globs for letter in letters]
    spelled = re.compile("|".join(map(fnmatch.translate, globs)))
    return np.array([place for place in range(start, stop) if spelled.match(segment.forms[place])], np.int64)


def word_forms(segment: Segment, word: str) -> Array:
    """The forms that one word of a phrase stands for."""
    if WILDCARD.search(word):
        return wildcard_forms(segment, word)
    return np.flatnonzero(segment.form_row == find_rows(segment.words.keys, term_keys([word])).item())


def holding_words(segment: Segment, forms: Sequence[Array]) -> Array:
    """A mask of the live documents that hold, anywhere, one of each word's forms."""
    held: Array = segment.live.copy()
    for own in forms:
        held &= holding(segment.words, np.unique(segment.form_row[own]).astype(np.int64))
    return held


def concept_rows(segment: Segment, numbers: Array) -> Array:
    rows = find_rows(segment.concepts.keys, numbers.astype(np.int64))
    return rows.compress(rows >= 0)


def phrase_spans(segment: Segment, words: Sequence[str], among: Array) -> Array:
    forms = [word_forms(segment, word) for word in words]
    accepted = np.zeros((len(words), len(segment.forms)), bool)
    for place, own in enumerate(forms):
        accepted[place, own] = True
    documents = np.flatnonzero(holding_words(segment, forms) & among)
    if not len(documents) or not words:
        return NO_SPANS
    first = _phrase_starts(segment.form, segment.field_tokens, documents, accepted)
    contexts = segment.context[first[:, None] + np.arange(len(words))]
    if len(words) <= _LONGEST_WITHIN_SENTENCE:
        whole = ~(contexts[:, 1:] & SENTENCE_START).any(axis=1)
        first, contexts = first[whole], contexts[whole]
    # A phrase that holds its own cue, such as "no fever", is affirmed as a whole.
    context = contexts[np.arange(len(first)), (contexts & (STATUS_BITS | OTHER_SUBJECT)).argmin(axis=1)]
    return _spans(segment, first, first + len(words), NO_CONCEPT, context)


def concept_spans(segment: Segment, numbers: Array, among: Array) -> Array:
    rows = concept_rows(segment, numbers)
    if not len(rows):
        return NO_SPANS
    wanted = np.zeros(segment.concepts.keys[-1] + 1, bool)
    wanted[segment.concepts.keys[rows]] = True
    documents = np.flatnonzero(holding(segment.concepts, rows) & among)
    return _mentions_of(segment.mentions, segment.document_mentions, documents, wanted)


def value_spans(segment: Segment, chosen: Array) -> Array:
    values = segment.values[chosen]
    spans = _spans(segment, values["first"], values["stop"], values["concept"], values["context"])
    return spans[segment.live[spans["document"]]]  # type: ignore[no-any-return]


def holding(postings: Postings, rows: Array) -> Array:
    """A mask of the documents that hold any of the rows."""
    held = np.zeros(len(postings.lengths), bool)
    held[postings.documents[ranges(postings.offsets[rows], postings.offsets[rows + 1])]] = True
    return held


def joined(parts: Sequence[Array]) -> Array:
    """The distinct spans of several arrays, in order."""
    filled = [part for part in parts if len(part)]
    if len(filled) <= 1:
        return filled[0] if filled else NO_SPANS
    return distinct(np.concatenate(filled))


def distinct(spans: Array) -> Array:
    spans = spans[np.lexsort((spans["context"], spans["concept"], spans["stop"], spans["first"]))]
    return spans.compress(np.r_[True, spans[1:] != spans[:-1]][: len(spans)])


def _spans(segment: Segment, first: Array, stop: Array, concept: Array | int, context: Array) -> Array:
    spans = np.zeros(len(first), SPAN)
    spans["document"] = np.searchsorted(segment.document_tokens, first, "right") - 1
    spans["first"], spans["stop"], spans["concept"], spans["context"] = first, stop, concept, context
    return spans


@kernel
def _phrase_starts(form: Array, field_tokens: Array, documents: Array, accepted: Array) -> Array:
    starts = []
    opening = accepted[0]
    for document in documents:
        for text in range(document * FIELDS, (document + 1) * FIELDS):
            for token in range(field_tokens[text], field_tokens[text + 1] - len(accepted) + 1):
                if opening[np.uint32(form[np.uint64(token)])]:
                    word = 1
                    while word < len(accepted) and accepted[word, form[token + word]]:
                        word += 1
                    if word == len(accepted):
                        starts.append(token)
    return np.array(starts, np.int64)


@kernel
def _mentions_of(mentions: Array, document_mentions: Array, documents: Array, wanted: Array) -> Array:
    spans = np.empty((document_mentions[documents + 1] - document_mentions[documents]).sum(), SPAN)
    count = 0
    for document in documents:
        for place in range(document_mentions[document], document_mentions[document + 1]):
            mention = mentions[np.uint64(place)]
            if wanted[np.uint32(mention["concept"])] and not mention["nested"]:
                span = spans[count]
                span["document"], span["first"], span["stop"] = document, mention["first"], mention["stop"]
                span["concept"], span["context"], span["side"] = mention["concept"], mention["context"], mention["side"]
                count += 1
    return spans[:count].copy()
