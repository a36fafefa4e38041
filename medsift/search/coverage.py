"""How much of a question one sentence of a document holds."""

import numpy as np

from medsift.annotator.annotations import SENTENCE_START
from medsift.arrays import Array, distinct
from medsift.indexer.fields import UNAFFIRMED_WORD
from medsift.indexer.postings import find_rows
from medsift.indexer.prefetch import prefetch
from medsift.jit import kernel
from medsift.search.bm25f import Scorer

_MOST_TERMS = 255


def best_sentence_shares(scorer: Scorer, keys: Array, documents: Array) -> Array:
    """For each document, the largest share of the terms' idf that any of its sentences affirms."""
    keys = distinct(keys)
    holding = scorer.look_up(keys)[1]
    keys = keys[holding > 0][np.argsort(holding[holding > 0], kind="stable")[:_MOST_TERMS]]
    idf, shares = scorer.idf(keys), np.zeros(len(documents))
    for segment, places in scorer.snapshot.by_segment(documents):
        rows, unaffirmed = find_rows(segment.words.keys, keys), UNAFFIRMED_WORD & (segment.kind == "note")
        tokens = segment.form, segment.form_row, segment.context, segment.document_tokens
        shares[places] = _best_sentences(*tokens, documents[places] - segment.base, rows, idf, unaffirmed)
    return shares / (idf.sum() or 1)


@kernel
def _best_sentences(
    form: Array,
    form_row: Array,
    context: Array,
    document_tokens: Array,
    documents: Array,
    rows: Array,
    idf: Array,
    unaffirmed: Array,
) -> Array:
    term_of_row = np.zeros(len(form_row) + 1, np.uint8)
    term_of_row[rows] = np.arange(1, len(rows) + 1)  # a row of -1 falls in the spare place
    best, counted_in = np.zeros(len(documents)), np.full(len(rows) + 1, -1)
    sentence, total = 0, 0.0
    for place, document in enumerate(documents):
        following = document_tokens[documents[min(place + 2, len(documents) - 1)]]
        for token in range(following, following + 256, 16):
            prefetch(form, token)
            prefetch(context, token)
        for token in range(np.uint64(document_tokens[document]), np.uint64(document_tokens[document + 1])):
            if context[token] & SENTENCE_START:
                sentence, total = sentence + 1, 0.0
            term = term_of_row[np.uint32(form_row[np.uint32(form[token])])]
            if term and counted_in[term] != sentence and not unaffirmed[context[token]]:
                counted_in[term] = sentence
                total += idf[term - 1]
                best[place] = max(best[place], total)
    return best
