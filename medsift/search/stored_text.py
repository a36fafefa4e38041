"""A stored document's text beside what its segment knows of each token."""

import bisect
from dataclasses import dataclass

import numpy as np

from medsift.annotator.annotations import SENTENCE_START
from medsift.arrays import Array
from medsift.corpora.document import Document
from medsift.indexer.fields import field_texts
from medsift.indexer.segment import Segment
from medsift.indexer.snapshot import Snapshot
from medsift.text.tokens import Tokens, tokenize

_MOST_CLOSING_MARKS = 3


@dataclass(frozen=True, slots=True)
class StoredText:
    """Tokens are numbered within the document. The index holds no offsets: tokenizing again gives them."""

    document: Document
    tokens: Tokens
    segment: Segment
    base: int  # the segment's number for the first token
    mentions: Array
    sentences: Array  # where each starts, and where the last one ends

    @classmethod
    def of(cls, snapshot: Snapshot, number: int) -> "StoredText":
        segment, (document,) = snapshot.segment_of(number), snapshot.documents([number])
        own = slice(number - segment.base, number - segment.base + 2)
        base, limit = segment.document_tokens[own].tolist()
        mentions = segment.mentions[slice(*segment.document_mentions[own])].copy()
        mentions["first"] -= base
        mentions["stop"] -= base
        sentences = np.append(np.flatnonzero(segment.context[base:limit] & SENTENCE_START), limit - base)
        return cls(document, tokenize(field_texts(document)), segment, base, mentions, sentences)

    @property
    def contexts(self) -> Array:
        return self.segment.context[self.base : self.base + len(self.tokens)]

    @property
    def term_keys(self) -> Array:
        forms = self.segment.form[self.base : self.base + len(self.tokens)]
        return self.segment.words.keys[self.segment.form_row[forms]]

    def field_of(self, token: int) -> int:
        return bisect.bisect(self.tokens.text_tokens.tolist(), token) - 1

    def sentences_around(self, first: int, stop: int) -> tuple[int, int]:
        starts = self.sentences.data
        return starts[bisect.bisect(starts, first) - 1], starts[bisect.bisect(starts, stop - 1)]

    def offsets(self, first: int, stop: int) -> tuple[int, int]:
        return self.tokens.start.item(first), self.tokens.end.item(stop - 1)

    def passage(self, first: int, stop: int) -> tuple[int, str]:
        """Where these tokens start in their field, and their text with the punctuation that closes it."""
        text, (start, end) = self.tokens.texts[self.field_of(first)], self.offsets(first, stop)
        closing = text[end : end + _MOST_CLOSING_MARKS]
        return start, text[start : end + len(closing) - len(closing.lstrip(".!?%)]\"'"))]
