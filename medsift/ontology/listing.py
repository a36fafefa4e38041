"""Each concept's strings of one kind, with a sorted order to look them up by."""

import bisect
from collections.abc import Callable, Mapping

import numpy as np

from medsift.arrays import Array, Strings


class Listing:
    def __init__(self, arrays: Mapping[str, Array], name: str, form: Callable[[str], str]) -> None:
        self.strings = Strings.read(arrays, name)
        self.starts = arrays[f"{name}.starts"]
        self._order = arrays[f"{name}.order"]
        self._form = form

    def of(self, concept: int) -> list[str]:
        return [self.strings[place] for place in range(self.starts.item(concept), self.starts.item(concept + 1))]

    def owners(self, places: Array) -> Array:
        return np.searchsorted(self.starts, places.astype(np.int32), "right") - 1

    def between(self, first: str, last: str) -> Array:
        """The places of the strings whose forms lie in this closed range."""
        order = self._order.data
        start = bisect.bisect_left(order, first, key=self._form_at)
        if start == len(order) or self._form_at(order[start]) > last:
            return self._order[:0]
        return self._order[start : bisect.bisect_right(order, last, start, key=self._form_at)]

    def _form_at(self, place: int) -> str:
        return self._form(self.strings[place])
