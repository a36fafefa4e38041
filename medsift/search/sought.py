"""Which of a question's words or concepts each of a document's answers."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from medsift.arrays import Array
from medsift.jit import kernel
from medsift.search.bm25f import Group


class Sought:
    """Made once for a search, and asked for each hit."""

    def __init__(self, groups: Mapping[Any, Group]) -> None:
        self.names = list(groups)
        keys = np.concatenate([np.zeros(0, np.int64), *(group.keys for group in groups.values())])
        owners = np.repeat(np.arange(len(groups)), [len(group.keys) for group in groups.values()])
        order = np.argsort(keys, kind="stable")
        self._keys, self._owners = keys[order], owners[order]

    def among(self, keys: Array) -> list[tuple[int, int]]:
        """In order, each place in `keys` that holds one of a group's, with that group's place in `names`."""
        return [(place, group) for place, group in _pairs(self._keys, self._owners, keys.astype(np.int64)).tolist()]


@kernel
def _pairs(known: Array, owners: Array, keys: Array) -> Array:
    pairs = []
    for place, key in enumerate(keys):
        at = np.searchsorted(known, key)
        while at < len(known) and known[at] == key:
            pairs.append(place)
            pairs.append(owners[at])
            at += 1
    return np.array(pairs, np.int64).reshape(-1, 2)
