"""Where one leaf of a query tree is met."""

import bisect
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from medsift.arrays import Array
from medsift.indexer.segment import Segment
from medsift.query.tree import Node
from medsift.search.spans import NO_SPANS


@dataclass(frozen=True, slots=True)
class Proof:
    """A mask of documents, and spans per segment unless the leaf is a filter."""

    leaf: Node
    documents: Array
    spans: list[tuple[Segment, Array]]

    def spans_in(self, document: int) -> Array:
        if self.documents[document]:
            for segment, spans in self.spans:
                if 0 <= (local := document - segment.base) < len(segment):
                    owners = spans["document"]
                    return spans[bisect.bisect_left(owners, local) : bisect.bisect_right(owners, local)]
        return NO_SPANS

    @classmethod
    def of(cls, leaf: Node, spans: Iterable[tuple[Segment, Array]]) -> "Proof":
        """From the spans of every segment of a snapshot."""
        listed = list(spans)
        documents = np.zeros(sum(len(segment) for segment, _ in listed), bool)
        for segment, own in listed:
            documents[segment.base :][own["document"]] = True
        return cls(leaf, documents, listed)

    def only(self, kept: Array) -> "Proof":
        """`kept` is a mask of all the spans, segment after segment."""
        masks = np.split(kept, np.cumsum([len(spans) for _, spans in self.spans])[:-1])
        return Proof.of(
            self.leaf,
            ((segment, spans.compress(mask)) for (segment, spans), mask in zip(self.spans, masks, strict=True)),
        )
