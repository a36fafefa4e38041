"""From the ids that users give to the numbers of a snapshot."""

import numpy as np

from medsift.arrays import Array
from medsift.errors import MedsiftError
from medsift.indexer.snapshot import Snapshot
from medsift.query.tree import Unit
from medsift.search.units import Charts


class NotFoundError(MedsiftError):
    """The message is the same whether the thing is absent or outside the view."""


def document_number(snapshot: Snapshot, id: str) -> int:
    number = snapshot.number_of(id)
    if number is None:
        raise NotFoundError(f"the index has no document {id!r}")
    return number


def notes_of(charts: Charts, unit: Unit, id: str) -> Array:
    """The numbers of a patient's or a visit's notes, oldest first."""
    units, snapshot = charts[unit], charts.snapshot
    place = -1
    for _ in range(units.ids.count(id)):  # a masked unit may have the same id
        place = units.ids.index(id, place + 1)
        if len(notes := np.flatnonzero((units.of == place) & snapshot.live & snapshot.is_note)):
            return notes[np.argsort(charts.date[notes], kind="stable")]
    raise NotFoundError(f"the index has no {unit} {id!r}")
