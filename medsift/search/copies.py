"""Sentences that were copied forward from one of the patient's earlier notes."""

from collections.abc import Sequence

import numpy as np

from medsift.arrays import Array
from medsift.indexer.fields import CODES
from medsift.indexer.segment import Segment
from medsift.jit import kernel
from medsift.search.units import Charts


def sentence_keys(segment: Segment, tokens: Array) -> Array:
    """A key for the words of the sentence around each token, whatever their case, spacing and punctuation."""
    sentence = np.searchsorted(segment.sentence_tokens, tokens, "right")
    starts, stops = segment.sentence_tokens[sentence - 1], segment.sentence_tokens[sentence]
    return _hash_sentences(segment.form_keys, segment.form, starts, stops)


def without_copies(charts: Charts, found: Sequence[Array]) -> list[Array]:
    """Of spans per segment, those whose sentence is in no earlier note among them. A code given again is no copy."""
    segments = charts.snapshot.segments
    if not segments:
        return []
    pairs = list(zip(segments, found, strict=True))
    document = np.concatenate([spans["document"] + segment.base for segment, spans in pairs])
    key = np.concatenate([sentence_keys(segment, spans["first"]) for segment, spans in pairs])
    coded = np.concatenate([segment.field_at(spans["first"]) == CODES for segment, spans in pairs])
    patient = charts["patient"].of[document]
    order = np.lexsort((document, charts.date[document], key, patient))
    opens = np.r_[True, (np.diff(key[order]) != 0) | (np.diff(patient[order]) != 0)][: len(order)]
    original = np.empty_like(document)
    original[order] = document[order][opens][np.cumsum(opens) - 1]
    fresh = np.split(coded | (original == document), np.cumsum([len(spans) for spans in found])[:-1])
    return [spans[kept] for spans, kept in zip(found, fresh, strict=True)]


@kernel
def _hash_sentences(form_keys: Array, form: Array, starts: Array, stops: Array) -> Array:
    keys = np.zeros(len(starts), np.int64)
    for sentence in range(len(starts)):
        if sentence and starts[sentence] == starts[sentence - 1]:
            keys[sentence] = keys[sentence - 1]
            continue
        for token in range(starts[sentence], stops[sentence]):
            keys[sentence] = (keys[sentence] ^ form_keys[form[token]]) * 0x100000001B3
    return keys
