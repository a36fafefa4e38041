"""One committed state of an index, which stays the same whatever a writer does meanwhile."""

import mmap
from collections.abc import Collection, Iterator, Sequence
from contextlib import closing
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from medsift.arrays import Array
from medsift.corpora.document import KINDS, Document, Kind
from medsift.errors import MedsiftError
from medsift.indexer.fields import SCORED_FIELDS, average_lengths
from medsift.indexer.forward import FACTS
from medsift.indexer.language import kept_annotator
from medsift.indexer.segment import Segment
from medsift.indexer.shard import Shard
from medsift.indexer.store import Role, Store, database_errors
from medsift.indexer.study import Study

_OPENING_TRIES = 5
_MOST_PAGED_IN = 2 << 30


class Snapshot:
    """Documents are numbered through all its segments, masked ones included. Statistics count the live ones.

    It opens for a set of kinds, and then reads nothing of the others. Notes outside a study count as masked.
    """

    def __init__(self, folder: Path, kinds: Collection[Kind] = KINDS, study: Study | None = None) -> None:
        self.folder, self.kinds = folder, kinds
        self.store = Store.finished(folder)
        try:
            with database_errors(folder):
                self._open_files()
        except BaseException:
            self.close()
            raise
        if study:
            for segment in self.segments:
                segment.live &= study.admits(segment)
        self.bases = np.array([*(segment.base for segment in self.segments), self.size])
        self.live = np.concatenate([np.zeros(0, bool), *(segment.live for segment in self.segments)])
        self.live_count = int(np.count_nonzero(self.live))
        self.has_notes = any(segment.kind == "note" and segment.live.any() for segment in self.segments)

    def _open_files(self) -> None:
        for tries_left in reversed(range(_OPENING_TRIES)):
            self.store.begin()
            self.settings: dict[str, Any] = self.store.settings()
            masked = self.store.masked()
            try:
                self.segments = [Segment(path, kind, masked) for path, kind in self._files("segment")]
                self.shards = [Shard(path, kind) for path, kind in self._files("vectors")]
                self.annotator = kept_annotator(self.store)
                self.vocabulary = self.annotator.vocabulary
                break
            except FileNotFoundError as error:
                # A writer merged the file away after this transaction began.
                self.store.sql.rollback()
                if not tries_left:
                    raise MedsiftError(f"{error.filename} is missing; run: medsift check {self.folder}") from error
        self.segments.sort(key=lambda segment: (segment.kind, segment.facts["serial"][0]))
        self.size = 0
        for segment in self.segments:
            segment.base = self.size
            self.size += len(segment)

    def _files(self, role: Role) -> list[tuple[Path, Kind]]:
        return [(path, kind) for path, kind in self.store.files(role) if kind in self.kinds]

    def page_in(self) -> None:
        """Maps what rankings read, since a first touch of a page can cost as much as a search. Not if it is huge."""
        arrays = [shard.vectors for shard in self.shards]
        for segment in self.segments:
            arrays += [*segment.words, *segment.concepts, segment.form, segment.context, segment.mentions]
        if sum(array.nbytes for array in arrays) <= _MOST_PAGED_IN:
            for array in arrays:
                array.reshape(-1).view(np.uint8)[:: mmap.PAGESIZE].max(initial=0)

    def is_stale(self) -> bool:
        with database_errors(self.folder), closing(Store(self.folder)) as store:
            return store.settings().get("commit") != self.settings.get("commit")

    def close(self) -> None:
        self.store.close()

    @cached_property
    def facts(self) -> Array:
        return np.concatenate([np.zeros(0, FACTS), *(segment.facts for segment in self.segments)])

    @cached_property
    def is_note(self) -> Array:
        return np.repeat(np.array([segment.kind == "note" for segment in self.segments], bool), np.diff(self.bases))

    @cached_property
    def average_lengths(self) -> Array:
        none = np.zeros((0, len(SCORED_FIELDS)), np.int32)
        return average_lengths(np.concatenate([none, *(segment.live_lengths() for segment in self.segments)]))

    def labels(self, name: str) -> list[str]:
        """Every document's id, patient_id, visit_id or type."""
        return [label for segment in self.segments for label in segment.labels[name].tolist()]

    @cached_property
    def ids(self) -> list[str]:
        return self.labels("id")

    def segment_of(self, document: int) -> Segment:
        for segment in reversed(self.segments):
            if segment.base <= document:
                return segment
        raise IndexError(document)

    def by_segment(self, documents: Array) -> Iterator[tuple[Segment, Array]]:
        """Each segment that holds some of the documents, and their places in `documents`."""
        holder = np.searchsorted(self.bases, documents, "right") - 1
        for number, segment in enumerate(self.segments):
            if len(places := np.flatnonzero(holder == number)):
                yield segment, places

    @cached_property
    def _by_serial(self) -> tuple[Array, Array]:
        live = np.flatnonzero(self.live)
        order = live[np.argsort(self.facts["serial"][live], kind="stable")]
        return np.append(self.facts["serial"][order], np.iinfo(np.int64).max), np.append(order, -1)

    def numbers_of(self, serials: Array) -> Array:
        """The live document with each serial, or -1."""
        known, numbers = self._by_serial
        places = np.searchsorted(known, serials)
        return np.where(known[places] == serials, numbers[places], -1)

    def number_of(self, document_id: str) -> int | None:
        found = self.store.find(document_id)
        number = int(self.numbers_of(np.array([found[0]]))[0]) if found else -1
        return number if number >= 0 else None

    def documents(self, numbers: Sequence[int] | Array) -> list[Document]:
        with database_errors(self.folder):
            return self.store.documents(self.facts["serial"][np.asarray(numbers, np.int64)].tolist())

    def without_vectors(self) -> Array:
        done = np.concatenate([np.zeros(0, np.int64), *(shard.serials for shard in self.shards)])
        return np.flatnonzero(self.live & ~np.isin(self.facts["serial"], done))
