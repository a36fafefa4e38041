"""A segment: the words, concepts and facts of some documents of one kind, in one immutable file."""

from functools import cached_property
from pathlib import Path
from typing import Literal

import numpy as np

from medsift.annotator.annotations import CLAUSE_START, SENTENCE_START
from medsift.arrays import Array, Strings, read_arrays, write_arrays
from medsift.corpora.document import Kind
from medsift.indexer.fields import (
    CONCEPT_SCORING,
    SCORED_FIELDS,
    UNAFFIRMED,
    UNAFFIRMED_CONCEPT,
    UNAFFIRMED_WORD,
    WORD_SCORING,
    Bm25f,
    average_lengths,
)
from medsift.indexer.forward import FIELDS, LABELS, Forward
from medsift.indexer.postings import Postings, invert
from medsift.jit import kernel
from medsift.text.keys import string_keys, term_keys


def write_segment(path: Path, forward: Forward, kind: Kind) -> None:
    """`forward` has distinct, sorted forms, as `join` leaves them."""
    document_tokens = forward.field_tokens[::FIELDS].copy()
    mentions = forward.mentions
    document_mentions = np.searchsorted(mentions["first"], document_tokens)
    in_notes = kind == "note"
    field, lengths = _scored_fields(forward.field_tokens, forward.context, UNAFFIRMED_WORD & in_notes)
    mention_field = field_at(forward.field_tokens, mentions["first"])
    mention_field[UNAFFIRMED_CONCEPT[mentions["context"]] & in_notes] = UNAFFIRMED

    used: Array = np.count_nonzero(lengths, axis=0) > 0
    used[mention_field] = True
    column = (np.cumsum(used) - 1).astype(np.uint8)
    used_lengths = np.ascontiguousarray(lengths[:, used])

    def postings(keys: Array, row: Array, fields: Array, document_items: Array, scoring: Bm25f) -> Postings:
        norms = scoring.norms(average_lengths(lengths))[used]
        return invert(keys, row, column[fields], document_items, used_lengths, scoring, norms)

    terms, form_row = np.unique(term_keys(forward.forms), return_inverse=True)
    form_row = form_row.astype(np.int32)
    named = np.bincount(mentions["concept"]) > 0
    concept_row = (np.cumsum(named, dtype=np.int32) - 1)[mentions["concept"]]
    section_start = np.flatnonzero(np.r_[True, forward.section[1:] != forward.section[:-1]][: len(field)])
    arrays = {
        "facts": forward.facts,
        "used_fields": used,
        "field_tokens": forward.field_tokens,
        "form": forward.form,
        "form_row": form_row,
        "context": forward.context,
        "section_start": section_start.astype(np.int32),
        "section": forward.section[section_start],
        "mentions": mentions,
        "document_mentions": document_mentions,
        "values": forward.values,
        **Strings.of(forward.forms).arrays("forms"),
        **postings(terms, form_row[forward.form], field, document_tokens, WORD_SCORING).arrays("words"),
        **postings(np.flatnonzero(named), concept_row, mention_field, document_mentions, CONCEPT_SCORING).arrays(
            "concepts"
        ),
    }
    for name in LABELS:
        arrays |= Strings.of(forward.labels[name]).arrays(name)
    write_arrays(path, arrays)


def field_at(field_tokens: Array, tokens: Array) -> Array:
    """The place in TEXT_FIELDS of each token's field."""
    return ((np.searchsorted(field_tokens, tokens, "right") - 1) % FIELDS).astype(np.uint8)


@kernel
def _scored_fields(field_tokens: Array, context: Array, unaffirmed: Array) -> tuple[Array, Array]:
    """Each token's scored field, and each document's length in each."""
    field = np.empty(len(context), np.uint8)
    lengths = np.zeros(((len(field_tokens) - 1) // FIELDS, UNAFFIRMED + 1), np.int32)
    for text in range(len(field_tokens) - 1):
        for token in range(field_tokens[text], field_tokens[text + 1]):
            field[token] = UNAFFIRMED if unaffirmed[context[token]] else text % FIELDS
            lengths[text // FIELDS, field[token]] += 1
    return field, lengths


class Segment:
    """A segment as one snapshot sees it. Its documents are numbered from 0; in the snapshot, from `base`."""

    def __init__(self, path: Path, kind: Kind, masked_serials: Array, base: int = 0) -> None:
        arrays = self._arrays = read_arrays(path)
        self.path, self.kind, self.base = path, kind, base
        self.facts = arrays["facts"]
        self.labels = {name: Strings.read(arrays, name) for name in LABELS}
        self.used_fields = arrays["used_fields"]
        self.field_tokens = arrays["field_tokens"]
        self.forms = Strings.read(arrays, "forms")
        self.form = arrays["form"]
        self.form_row = arrays["form_row"]
        self.context = arrays["context"]
        self.mentions = arrays["mentions"]
        self.document_mentions = arrays["document_mentions"]
        self.values = arrays["values"]
        self.words = Postings.read(arrays, "words")
        self.concepts = Postings.read(arrays, "concepts")
        self.live = ~np.isin(self.facts["serial"], masked_serials)

    def __len__(self) -> int:
        return len(self.facts)

    @cached_property
    def document_tokens(self) -> Array:
        return self.field_tokens[::FIELDS].copy()

    @cached_property
    def sentence_tokens(self) -> Array:
        """Where each sentence starts, and where the last one ends."""
        return self._borders(SENTENCE_START)

    @cached_property
    def clause_tokens(self) -> Array:
        return self._borders(CLAUSE_START)

    def token_borders(self, scope: Literal["clause", "sentence", "field"]) -> Array:
        if scope == "field":
            return self.field_tokens
        return self.clause_tokens if scope == "clause" else self.sentence_tokens

    def _borders(self, flag: int) -> Array:
        return np.append(np.flatnonzero((self.context & flag).astype(bool)), len(self.context)).astype(np.int32)

    @cached_property
    def form_keys(self) -> Array:
        return string_keys(self.forms.tolist())

    def field_at(self, tokens: Array) -> Array:
        return field_at(self.field_tokens, tokens)

    def live_lengths(self) -> Array:
        """Of every scored field, for each live document."""
        lengths = np.zeros((np.count_nonzero(self.live), len(SCORED_FIELDS)), np.int32)
        lengths[:, self.used_fields] = self.words.lengths[self.live]
        return lengths

    def section_at(self, tokens: Array) -> Array:
        runs = np.searchsorted(self._arrays["section_start"], tokens.astype(np.int32), "right") - 1
        sections: Array = self._arrays["section"][runs]
        return sections

    def live_forward(self) -> Forward:
        run_sizes = np.diff(self._arrays["section_start"], append=len(self.form))
        whole = Forward(
            self.facts,
            {name: strings.tolist() for name, strings in self.labels.items()},
            self.field_tokens,
            self.forms.tolist(),
            self.form,
            self.context,
            np.repeat(self._arrays["section"], run_sizes),
            self.mentions,
            self.values,
        )
        return whole if self.live.all() else whole.keep(self.live)
