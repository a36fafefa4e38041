"""Places that a reviewer has marked as misread, and that therefore meet no criterion."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from medsift.arrays import Array


@dataclass(frozen=True, slots=True)
class Strikes:
    """Runs of one segment's tokens, at least one, in order of `first`."""

    first: Array
    stop: Array

    def names(self, spans: Array) -> Array:
        """A mask of the spans that are a struck mention, or its first or last word. One between is another finding."""
        first, stop = spans["first"].astype(np.int64), spans["stop"]
        struck: Array = np.isin(first << 32 | stop, self.first << 32 | self.stop)
        struck |= (stop - first == 1) & (np.isin(first, self.first) | np.isin(stop, self.stop))
        return struck

    def touches(self, spans: Array) -> Array:
        """A mask of the spans that share a token with a struck mention."""
        reach = np.r_[0, np.maximum.accumulate(self.stop)]
        return reach[np.searchsorted(self.first, spans["stop"])] > spans["first"]  # type: ignore[no-any-return]


Struck = Mapping[int, Strikes]  # by a segment's base
