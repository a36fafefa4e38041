"""The notes that a study is allowed to see."""

import datetime
from dataclasses import dataclass

import numpy as np

from medsift.arrays import Array
from medsift.indexer.segment import Segment


@dataclass(frozen=True, slots=True)
class Study:
    """None sets no limit. A note with no patient, or no date, is left out where there is a limit on that."""

    patients: frozenset[str] | None = None
    first_date: datetime.date | None = None
    last_date: datetime.date | None = None

    def admits(self, segment: Segment) -> Array:
        admitted = np.ones(len(segment), bool)
        if segment.kind != "note":
            return admitted
        if self.patients is not None:
            admitted &= [patient in self.patients for patient in segment.labels["patient_id"].tolist()]
        if self.first_date or self.last_date:
            first, last = self.first_date or datetime.date.min, self.last_date or datetime.date.max
            admitted &= (segment.facts["date"] >= first.toordinal()) & (segment.facts["date"] <= last.toordinal())
        return admitted
