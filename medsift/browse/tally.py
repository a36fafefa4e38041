"""Counting the documents, visits or patients that hold each of many items."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from medsift.arrays import Array, offsets_of
from medsift.jit import kernel


@dataclass(frozen=True, slots=True)
class Lists:
    """A list of numbers for each of several owners."""

    offsets: Array
    items: Array

    @classmethod
    def single(cls, items: Array) -> "Lists":
        return cls(np.arange(len(items) + 1), items.astype(np.int32))

    @classmethod
    def empty(cls, owners: int) -> "Lists":
        return cls(np.zeros(owners + 1, np.int64), np.zeros(0, np.int32))

    @classmethod
    def reached(cls, starts: Iterable[int], owners: int, step: Callable[[int], list[int]]) -> "Lists":
        """`step` of each start, and of all that it leads to."""
        found, waiting = dict[int, list[int]](), list(starts)
        while waiting:
            if (owner := waiting.pop()) not in found:
                found[owner] = step(owner)
                waiting += found[owner]
        sizes = np.zeros(owners, np.int64)
        sizes[list(found)] = [len(items) for items in found.values()]
        return cls(offsets_of(sizes), np.array([item for owner in sorted(found) for item in found[owner]], np.int32))

    def only(self, kept: Array) -> "Lists":
        """`kept` is a mask of the items."""
        return Lists(offsets_of(kept)[self.offsets], self.items[kept])


def tally(held: Lists, above: Lists, documents: Array, units: Array) -> Array:
    """Per item, how many units hold it or something below it. `units` has each document's, and equal ones adjoin."""
    return _tally(held.offsets, held.items, above.offsets, above.items, documents, units)


@kernel
def _tally(offsets: Array, items: Array, above_offsets: Array, above: Array, documents: Array, units: Array) -> Array:
    size = len(above_offsets) - 1
    counts, last, waiting = np.zeros(size, np.int32), np.full(size, -1, np.int32), np.empty(size, np.int32)
    for place, document in enumerate(documents):
        unit = units[place]
        for at in range(offsets[document], offsets[document + 1]):
            if last[items[at]] == unit:
                continue
            last[items[at]], waiting[0], count = unit, items[at], 1
            while count:
                count -= 1
                item = waiting[count]
                counts[item] += 1
                for edge in range(above_offsets[item], above_offsets[item + 1]):
                    if last[above[edge]] != unit:
                        last[above[edge]], waiting[count] = unit, above[edge]
                        count += 1
    return counts
