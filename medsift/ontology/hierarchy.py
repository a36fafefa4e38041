"""One direction of the hierarchy, and walks along it."""

from collections.abc import Mapping

import numpy as np

from medsift.arrays import Array, ranges


class Edges:
    def __init__(self, arrays: Mapping[str, Array], name: str) -> None:
        self._starts, self._ends = arrays[f"{name}.starts"], arrays[f"{name}.concept"]
        self._strict = arrays[f"{name}.strict"]

    def of(self, concept: int, strict: bool) -> list[int]:
        run = slice(self._starts.item(concept), self._starts.item(concept + 1))
        ends: list[int] = (self._ends[run][self._strict[run]] if strict else self._ends[run]).tolist()
        return ends

    def paths(self, concept: int, strict: bool) -> dict[int, int]:
        """Everything reachable, nearest first, each with the concept from which it was reached."""
        came_from, queue = {concept: concept}, [concept]
        for reached in queue:
            for end in self.of(reached, strict):
                if end not in came_from:
                    came_from[end] = reached
                    queue.append(end)
        return came_from

    def levels(self, concept: int, strict: bool, without: frozenset[int]) -> tuple[Array, Array]:
        """Everything reachable and its distance, as read-only arrays: a level at a time, for large subtrees."""
        seen = np.zeros(len(self._starts), np.bool_)
        for excluded in without:
            seen[self.levels(excluded, strict, frozenset())[0]] = True
        seen[concept] = True
        levels = [np.array([concept], np.int32)]
        while len(levels[-1]):
            edges = ranges(self._starts[levels[-1]], self._starts[levels[-1] + 1])
            ends = self._ends[edges[self._strict[edges]] if strict else edges]
            ends = np.sort(ends[~seen[ends]])
            seen[ends] = True
            levels.append(np.concatenate((ends[:1], ends[1:][ends[1:] != ends[:-1]])))
        numbers = np.concatenate(levels)
        distances = np.repeat(np.arange(len(levels), dtype=np.int32), [len(level) for level in levels])
        numbers.flags.writeable = distances.flags.writeable = False
        return numbers, distances
