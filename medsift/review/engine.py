"""An engine whose matches leave out the mentions that reviewers have marked incorrect."""

import hashlib
from collections import defaultdict

import numpy as np

from medsift.arrays import Array
from medsift.indexer.fields import TEXT_FIELDS
from medsift.indexer.snapshot import Snapshot
from medsift.query.tree import Field, Unit
from medsift.review.overlays import Overlays
from medsift.search.engine import Engine
from medsift.search.matching import Matcher
from medsift.search.stored_text import StoredText
from medsift.search.strikes import Strikes, Struck

_INCORRECT = "FROM marks WHERE verdict = 'incorrect'"


def text_hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def tokens_between(stored: StoredText, field: Field, start: int, end: int) -> tuple[int, int]:
    """The first and the stop of the tokens that a field's characters touch."""
    low, high = stored.tokens.text_tokens[TEXT_FIELDS.index(field) :][:2].tolist()
    first = np.searchsorted(stored.tokens.end[low:high], start, "right")
    return low + int(first), low + int(np.searchsorted(stored.tokens.start[low:high], end))


class ReviewedEngine(Engine):
    def __init__(self, snapshot: Snapshot, overlays: Overlays) -> None:
        super().__init__(snapshot)
        self.overlays = overlays
        self._places: dict[int, tuple[int, int, int] | None] = {}  # by a mark's serial
        self._units: dict[Unit, dict[str, int]] = {}
        self._struck: tuple[object, Struck] = (None, {})

    def matcher(self, documents: Array | None = None) -> Matcher:
        return Matcher(self.charts, self.filters, self.snapshot.live if documents is None else documents, self.struck())

    def struck(self) -> Struck:
        """As the marks stand now. It is the same object for as long as they stay the same."""
        state, (known, struck) = self.overlays.read(f"SELECT count(*), max(serial) {_INCORRECT}"), self._struck
        if state == known:
            return struck
        runs = defaultdict(list)
        for serial, *mark in self.overlays.read(f"SELECT serial, document, field, hash, start, end {_INCORRECT}"):
            if serial not in self._places:
                self._places[serial] = self._place(*mark)
            if place := self._places[serial]:
                runs[place[0]].append(place[1:])
        struck = {base: Strikes(*np.array(sorted(own), np.int64).T) for base, own in runs.items()}
        self._struck = state, struck
        return struck

    def _place(self, id: str, field: Field, hash: str, start: int, end: int) -> tuple[int, int, int] | None:
        number = self.snapshot.number_of(id)
        if number is None:
            return None
        stored = StoredText.of(self.snapshot, number)
        if text_hash(stored.tokens.texts[TEXT_FIELDS.index(field)]) != hash:
            return None
        first, stop = tokens_between(stored, field, start, end)
        return stored.segment.base, stored.base + first, stored.base + stop

    def owner(self, document: int, unit: Unit = "document") -> tuple[str, str]:
        """Whose erasure takes a row about the document's unit with it: a patient's, and a document's if it is all."""
        segment = self.snapshot.segment_of(document)
        id, patient, visit = (
            segment.labels[name][document - segment.base] for name in ("id", "patient_id", "visit_id")
        )
        is_all = unit == "document" or not (visit or (patient and unit == "patient"))
        return patient or visit or id, id if is_all else ""

    def units(self, unit: Unit) -> dict[str, int]:
        """The id of each visible patient, visit or note, and one of its notes."""
        if unit not in self._units:
            units, notes = self.charts[unit], np.flatnonzero(self.snapshot.live & self.snapshot.is_note)
            ids = map(units.ids.__getitem__, units.of[notes].tolist())
            self._units[unit] = dict(zip(ids, notes.tolist(), strict=True))
        return self._units[unit]
