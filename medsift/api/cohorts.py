"""The part of `medsift.Index` that makes, saves, reviews and validates cohorts."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from medsift.api.strategies import Query
from medsift.browse.catalogue import BrowsingEngine
from medsift.cohorts.cohort import Cohort
from medsift.cohorts.exclusion import without
from medsift.errors import QueryError
from medsift.query.printing import to_text
from medsift.query.reading import Reading, read_query
from medsift.query.shapes import EVERYTHING, Sizes
from medsift.query.tree import And, Node, Not, Unit
from medsift.review import definitions
from medsift.review.definitions import Definition, Rerun
from medsift.review.queue import Queue
from medsift.review.validation import Validations
from medsift.search.settings import check_choice

_MOST_ROWS = 100


@dataclass(frozen=True, slots=True)
class _Read(Query):
    readings: Sequence[Reading] = ()


class CohortMethods:
    _engine: BrowsingEngine

    def cohort(
        self,
        criteria: str | Query,
        *,
        unit: Unit = "patient",
        include_possible: bool = False,
        exclude: Iterable[str] = (),
    ) -> Cohort:
        """Every match. `exclude` names descendants, by key or name, that the criteria's concepts are not to cover."""
        check_choice("unit", unit, Unit)
        engine = self._engine
        if isinstance(criteria, str):
            reading = read_query(criteria, engine.snapshot.annotator)
            criteria = _Read(criteria, reading.tree, reading.notes, [reading])
        tree = without(criteria.tree, exclude, engine.snapshot.vocabulary)
        notes = [*criteria.notes, *engine.filters.warnings(tree)]
        readings = criteria.readings if isinstance(criteria, _Read) else ()
        return Cohort(engine, criteria.text, tree, unit, include_possible, notes, readings)

    def criteria(self, include: Sequence[str], exclude: Sequence[str] = ()) -> Query:
        """Rows of inclusion and exclusion criteria, for `cohort`. Each that is not blank is one step of attrition."""
        snapshot, readings = self._engine.snapshot, []
        parts: list[Node] = []
        for label, rows in (("inclusion", include), ("exclusion", exclude)):
            if isinstance(rows, str) or len(rows) > _MOST_ROWS:
                raise QueryError(f"the {label} criteria must be a list of at most {_MOST_ROWS} rows")
            for number, row in enumerate(rows, 1):
                if not row.strip():
                    continue
                try:
                    readings.append(reading := read_query(row, snapshot.annotator))
                    if reading.tree is EVERYTHING and label == "exclusion":
                        raise QueryError("it names no criterion, and would exclude everyone; reword it")
                except QueryError as error:
                    raise QueryError(f"{label} {number}: {error}") from None
                parts.append(reading.tree if label == "inclusion" else Not(reading.tree))
        tree = Sizes().check(And(tuple(parts))) if parts else EVERYTHING
        notes = tuple(note for reading in readings for note in reading.notes)
        return _Read(to_text(tree, snapshot.vocabulary), tree, notes, readings)

    def save_cohort(self, name: str, cohort: Cohort, user: str = "") -> Definition:
        return definitions.save(self._engine, name, cohort, user)

    def saved_cohorts(self) -> list[Definition]:
        return definitions.saved(self._engine)

    def rerun_cohort(self, name: str) -> Rerun:
        """Runs a saved definition, and says who has joined and left since it was saved."""
        return definitions.rerun(self._engine, name)

    def review(self, name: str) -> Queue:
        """The members of a saved cohort, to be included or excluded one by one."""
        return Queue(self._engine, name)

    @property
    def validations(self) -> Validations:
        return Validations(self._engine)
