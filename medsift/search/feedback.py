"""What the best documents of a first ranking have in common: words and concepts for a second."""

import numpy as np

from medsift.arrays import Array, ranges
from medsift.indexer.fields import UNAFFIRMED_CONCEPT, UNAFFIRMED_WORD
from medsift.indexer.segment import Segment
from medsift.jit import kernel
from medsift.search.bm25f import Scorer

# So that one very long document costs no more than a few ordinary ones.
_MOST_ITEMS = 4000


def word_keys(segment: Segment, documents: Array) -> tuple[Array, Array]:
    """The affirmed words of the documents, and for each the place of its document."""
    tokens, owner = _items(segment.document_tokens, documents)
    if segment.kind == "note":
        affirmed = ~UNAFFIRMED_WORD[segment.context[tokens]]
        tokens, owner = tokens[affirmed], owner[affirmed]
    return segment.words.keys[segment.form_row[segment.form[tokens]]], owner


def concept_keys(segment: Segment, documents: Array) -> tuple[Array, Array]:
    places, owner = _items(segment.document_mentions, documents)
    if segment.kind == "note":
        affirmed = ~UNAFFIRMED_CONCEPT[segment.mentions["context"][places]]
        places, owner = places[affirmed], owner[affirmed]
    return segment.mentions["concept"][places].astype(np.int64), owner


def _items(document_items: Array, documents: Array) -> tuple[Array, Array]:
    starts = document_items[documents]
    stops = np.minimum(document_items[documents + 1], starts + _MOST_ITEMS)
    return ranges(starts, stops), np.repeat(np.arange(len(documents)), stops - starts)


def telling_keys(scorer: Scorer, documents: Array, weights: Array, count: int) -> tuple[Array, Array]:
    """The keys that are frequent in the weighted documents and rare elsewhere, with weights that sum to one."""
    keys_of = word_keys if scorer.source == "words" else concept_keys
    all_keys, shares = [], []
    for segment, places in scorer.snapshot.by_segment(documents):
        keys, owner = keys_of(segment, documents[places] - segment.base)
        all_keys.append(keys)
        shares.append((weights[places] / np.maximum(np.bincount(owner, minlength=len(places)), 1))[owner])
    keys, mass = _sum_by_key(np.concatenate(all_keys), np.concatenate(shares))
    idf = scorer.idf(keys)
    worth = mass * idf
    best = np.lexsort((keys, -worth))[:count]
    return keys[best], worth[best] / (worth[best].sum() or 1)


@kernel
def _sum_by_key(keys: Array, amounts: Array) -> tuple[Array, Array]:
    slots = np.full(2 * len(keys) + 1, -1, np.int32)
    distinct, sums = np.empty_like(keys), np.zeros(len(keys))
    count = 0
    for at, key in enumerate(keys):
        slot = key % len(slots)
        while slots[slot] >= 0 and distinct[slots[slot]] != key:
            slot = (slot + 1) % len(slots)
        if slots[slot] < 0:
            slots[slot], distinct[count] = count, key
            count += 1
        sums[slots[slot]] += amounts[at]
    return distinct[:count], sums[:count]
