"""Every patient, visit or note that meets some criteria: an exact set, never a top k."""

import bisect
import datetime
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from medsift.arrays import Array, offsets_of
from medsift.cohorts.criterion import Criterion, State
from medsift.cohorts.demographics import Demographics, shown_age, summarise
from medsift.cohorts.export import Format, export, to_bytes
from medsift.cohorts.lookup import NotFoundError
from medsift.cohorts.member import Finding, Member
from medsift.cohorts.report import cohort_report
from medsift.corpora.source import StrPath
from medsift.errors import MedsiftError
from medsift.indexer.analysis import SEXES
from medsift.query.printing import to_text
from medsift.query.reading import Reading
from medsift.query.tree import And, Concept, Node, Unit
from medsift.search.engine import Engine
from medsift.search.findings import AFFIRMED, AFFIRMED_OR_POSSIBLE, Demands
from medsift.search.lazy import lazy
from medsift.search.matching import Scope
from medsift.search.question import sought
from medsift.search.ranking import qualifying


@dataclass(frozen=True, slots=True)
class Step:
    """What one more criterion does to those that met the ones before."""

    criterion: str
    remaining: int
    failed: int
    unknown: int  # left out only because an age, a sex or a date is not known
    states: dict[State, int]  # of those before this step; empty for a filter


class Cohort:
    """Its size and ids are ready at once. Attrition, members and evidence are worked out when first asked for."""

    def __init__(
        self,
        engine: Engine,
        question: str,
        tree: Node,
        unit: Unit,
        include_possible: bool,
        notes: Sequence[str] = (),
        readings: Sequence[Reading] = (),
    ) -> None:
        snapshot = engine.snapshot
        if snapshot.live_count and not snapshot.has_notes:
            raise MedsiftError(
                "the index holds only articles; search them, or index patients' records with --kind note"
            )
        self.tree, self.unit, self.include_possible = tree, unit, include_possible
        self.question, self.notes = question, tuple(dict.fromkeys(notes))
        self._readings = readings
        self._engine, self._units = engine, engine.charts[unit]
        self._whole = tree if isinstance(tree, And) else And((tree,))
        self._documents = snapshot.live & snapshot.is_note
        self._matcher = engine.matcher(self._documents)
        self._scope = Scope(unit, Demands(AFFIRMED_OR_POSSIBLE if include_possible else AFFIRMED))
        self._held = self._matcher.holds(self._whole, self._scope)

    def __len__(self) -> int:
        return int(np.count_nonzero(self._held))

    def __repr__(self) -> str:
        return f"Cohort({len(self)} of {self.population} {self.unit}s: {self.reading})"

    @property
    def reading(self) -> str:
        """The criteria in the query language, to be corrected and run again."""
        return to_text(self.tree, self._engine.snapshot.vocabulary)

    @property
    def suggestion(self) -> str | None:
        """The question, or a row of it, with a misspelled name mended."""
        return next((reading.suggestion for reading in self._readings if reading.suggestion), None)

    @lazy
    def _numbers(self) -> list[int]:
        return sorted(np.flatnonzero(self._held).tolist(), key=self._units.ids.__getitem__)

    @property
    def ids(self) -> list[str]:
        return [self._units.ids[number] for number in self._numbers]

    @property
    def population(self) -> int:
        return int(np.count_nonzero(self._units.holding(self._documents)))

    @lazy
    def criteria(self) -> list[Criterion]:
        scope = self._matcher.beside_filters(self._whole, self._scope)
        return [Criterion(self._engine, self._matcher, part, scope, self._held) for part in self._whole.parts]

    @lazy
    def attrition(self) -> list[Step]:
        steps, before = [], self._units.holding(self._documents)
        for count, criterion in enumerate(self.criteria, 1):
            so_far = And(self._whole.parts[:count])
            held = before & self._matcher.holds(so_far, self._scope)
            perhaps = before & self._matcher.holds(so_far, replace(self._scope, unknown_passes=True))
            states = {} if criterion.is_filter else criterion.state_counts(before)
            remaining, failed, unknown = (
                int(mask.sum()) for mask in (held, before & ~perhaps & ~held, perhaps & ~held)
            )
            steps.append(Step(criterion.text, remaining, failed, unknown, states))
            before = held
        return steps

    @lazy
    def with_excepted(self) -> dict[str, int]:
        """For each subtype that was left out, the members who have it all the same, admitted by another mention."""
        numbers = {number for leaf in sought(self.tree) if isinstance(leaf, Concept) for number in leaf.without}
        vocabulary, counts = self._engine.snapshot.vocabulary, {}
        for number in sorted(numbers):
            if count := int(np.count_nonzero(self._held & self._matcher.holds(Concept(number), self._scope))):
                counts[vocabulary.concept(number).name] = count
        return counts

    @lazy
    def _qualifies(self) -> Array:
        proofs = [proof for criterion in self.criteria for proof in criterion.proofs]
        return qualifying(self._engine, proofs, self._matcher.documents(self._whole, self._scope), self.unit)

    @lazy
    def _notes(self) -> tuple[Array, Array]:
        """All the members' notes, by unit and then by date, and where each unit's start."""
        units = self._units
        documents = np.flatnonzero(self._documents & self._held[units.of])
        documents = documents[np.lexsort((self._engine.charts.date[documents], units.of[documents]))]
        return documents, offsets_of(units.count(documents))

    @lazy
    def _ages(self) -> Array:
        """Per unit, at the first qualifying note that tells."""
        documents, age = self._notes[0], self._engine.charts.age
        telling = documents[self._qualifies[documents] & ~np.isnan(age[documents])]
        numbers, first = np.unique(self._units.of[telling], return_index=True)
        ages = np.full(len(self._units), np.nan)
        ages[numbers] = age[telling[first]]
        return ages

    @lazy
    def demographics(self) -> Demographics:
        documents, offsets = self._notes
        return summarise(self._engine.charts.sex[documents[offsets[:-1][self._held]]], self._ages[self._held])

    def __iter__(self) -> Iterator[Member]:
        """In order of id."""
        return map(self._member, self._numbers)

    def members(self, offset: int = 0, limit: int | None = None) -> list[Member]:
        return [*map(self._member, self._numbers[offset:][:limit])]

    def member(self, id: str) -> Member:
        ids = self._units.ids
        place = bisect.bisect_left(self._numbers, id, key=ids.__getitem__)
        if place == len(self._numbers) or ids[self._numbers[place]] != id:
            raise NotFoundError(f"the cohort has no {self.unit} {id!r}")
        return self._member(self._numbers[place])

    def export(self, path: StrPath, evidence: bool = False, study_ids: StrPath | None = None) -> None:
        """Writes a .csv or .xlsx file. `study_ids` is the file that keeps the key from them to the real ids."""
        export(self, Path(path), evidence, Path(study_ids) if study_ids else None)

    def to_bytes(self, format: Format = "csv", evidence: bool = False) -> bytes:
        return to_bytes(self, format, evidence)

    def to_dict(self, evidence: bool = False) -> dict[str, Any]:
        return cohort_report(self, evidence)

    def _member(self, number: int) -> Member:
        charts, snapshot, (notes, offsets) = self._engine.charts, self._engine.snapshot, self._notes
        documents = notes[offsets[number] : offsets[number + 1]]
        qualifying = documents[self._qualifies[documents]]
        dates = [datetime.date.fromordinal(day) for day in charts.date[qualifying].tolist() if day]
        return Member(
            id=self._units.ids[number],
            patient_id=charts["patient"].ids[charts["patient"].of[documents[0]]],
            sex=SEXES[charts.sex[documents[0]]],
            age=shown_age(self._ages[number]),
            first_date=dates[0] if dates else None,
            last_date=dates[-1] if dates else None,
            document_ids=tuple(snapshot.ids[document] for document in qualifying.tolist()),
            findings=tuple(
                Finding(snapshot, criterion, number, documents)
                for criterion in self.criteria
                if not criterion.is_filter
            ),
        )
