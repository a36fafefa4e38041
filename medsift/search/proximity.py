"""Spans that stand near each other."""

import numpy as np

from medsift.annotator.annotations import (
    ABSENT,
    ALLERGY,
    CONDITIONAL,
    HISTORICAL,
    HYPOTHETICAL,
    NO_CONCEPT,
    OTHER_SUBJECT,
    POSSIBLE,
    PRESENT,
    STATUS_BITS,
)
from medsift.arrays import Array, ranges
from medsift.indexer.segment import Segment
from medsift.query.tree import Near
from medsift.search.spans import NO_SPANS, distinct

_FROM_AFFIRMED_TO_DENIED = np.array([PRESENT, CONDITIONAL, POSSIBLE, ALLERGY, HYPOTHETICAL, ABSENT], np.uint8)
_DOUBT = np.argsort(_FROM_AFFIRMED_TO_DENIED)


def near(segment: Segment, left: Array, right: Array, node: Near) -> Array:
    """A span over each close pair, as doubtful as the more doubtful of the two."""
    if not len(left) or not len(right):
        return NO_SPANS
    borders = segment.token_borders(node.scope)
    scope = np.searchsorted(borders, left["first"].astype(borders.dtype), "right")
    starts = np.ascontiguousarray(right["first"])
    low = np.searchsorted(starts, left["stop"] if node.ordered else borders[scope - 1])
    high = np.searchsorted(starts, borders[scope])
    if node.gap is None:
        # Only the nearest on either side: all pairs of a long field would be too many.
        following = np.searchsorted(starts, left["stop"] if node.ordered else left["first"])
        low, high = np.maximum(low, following - 1), np.minimum(high, following + 2)
    else:
        gap, longest = min(node.gap, len(segment.form)), (right["stop"] - right["first"]).max()
        low = np.maximum(low, np.searchsorted(starts, left["first"] - gap - longest))
        high = np.minimum(high, np.searchsorted(starts, left["stop"] + gap, "right"))
    high = np.maximum(low, high)
    one, other = np.repeat(left, high - low), right[ranges(low, high)]
    if node.gap is not None:
        apart = (one["first"] != other["first"]) | (one["stop"] != other["stop"])
        close = apart & (one["first"] - other["stop"] <= node.gap)
        one, other = one[close], other[close]
    return distinct(_covering(one, other))


def _covering(one: Array, other: Array) -> Array:
    both = one.copy()
    both["first"], both["stop"] = np.minimum(one["first"], other["first"]), np.maximum(one["stop"], other["stop"])
    both["concept"] = np.where(one["concept"] == NO_CONCEPT, other["concept"], one["concept"])
    both["side"] |= other["side"]
    doubt = np.maximum(_DOUBT[one["context"] & STATUS_BITS], _DOUBT[other["context"] & STATUS_BITS])
    shared = (one["context"] | other["context"]) & (OTHER_SUBJECT | HISTORICAL)
    both["context"] = _FROM_AFFIRMED_TO_DENIED[doubt] | shared
    return both
