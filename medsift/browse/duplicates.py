"""Near-duplicates: documents that share most of their runs of three words."""

from collections import Counter, defaultdict
from itertools import chain

import numpy as np

from medsift.arrays import Array
from medsift.indexer.snapshot import Snapshot

_LEAST_SHARED = 0.8  # Jaccard's index
_SIGNS = 8


def shingles(snapshot: Snapshot, document: int) -> Array:
    segment = snapshot.segment_of(document)
    first, stop = segment.document_tokens[document - segment.base :][:2]
    keys = np.append(segment.words.keys[segment.form_row[segment.form[first:stop]]], (0, 0))
    return np.unique((keys[:-2] * 0x100000001B3 ^ keys[1:-1]) * 0x100000001B3 ^ keys[2:])


class Collapser:
    """Is given documents best first. Two patients' notes are never duplicates, however alike."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._shingles: dict[int, Array] = {}
        # Near-duplicates all but surely share one of their lowest hashes, so only such pairs are compared.
        self._by_sign: defaultdict[tuple[str, int], list[int]] = defaultdict(list)
        self.folded: dict[int, list[int]] = {}

    def keeps(self, document: int) -> bool:
        own, segment = shingles(self._snapshot, document), self._snapshot.segment_of(document)
        patient = segment.labels["patient_id"][document - segment.base]
        signs = [(patient, sign) for sign in own[:_SIGNS].tolist()]
        for kept, _ in Counter(chain.from_iterable(self._by_sign[sign] for sign in signs)).most_common(_SIGNS):
            other = self._shingles[kept]
            shared = len(np.intersect1d(own, other, assume_unique=True))
            if shared >= _LEAST_SHARED * (len(own) + len(other) - shared):
                self.folded[kept].append(document)
                return False
        self._shingles[document], self.folded[document] = own, []
        for sign in signs:
            self._by_sign[sign].append(document)
        return True
