"""`medsift.Index`: everything that can be done with an index."""

from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from typing import Any, Self, get_args

from medsift.api.building import Reading, Sources, update
from medsift.api.strategies import Query, StrategyLine, count_lines
from medsift.cohorts import definitions
from medsift.cohorts.cohort import Cohort
from medsift.cohorts.definitions import Definition, Rerun
from medsift.cohorts.evidence import Evidence
from medsift.cohorts.exclusion import without
from medsift.cohorts.member import Member
from medsift.corpora.document import KINDS, Document, Kind
from medsift.corpora.source import StrPath
from medsift.errors import MedsiftError, QueryError, UsageError
from medsift.indexer.snapshot import Snapshot
from medsift.indexer.study import Study
from medsift.indexer.writer import Changes
from medsift.query.reading import read_query
from medsift.query.tree import Unit
from medsift.search.engine import Engine
from medsift.search.hits import Hit, Results
from medsift.search.question import Question
from medsift.search.ranking import Search
from medsift.search.settings import DEFAULTS, Mode, Settings, check_choice

__all__ = ["Cohort", "Evidence", "Hit", "Index", "Member", "Results", "Settings", "StrategyLine"]

_MODES, _UNITS = get_args(Mode), get_args(Unit)


class Index:
    """A view of an index as it was when opened or last refreshed. Threads may share one."""

    def __init__(self, path: Path, kinds: Collection[Kind], study: Study | None) -> None:
        self.path, self._kinds, self._study = path, kinds, study
        self.refresh()

    @classmethod
    def open(cls, path: StrPath, kinds: Collection[Kind] = KINDS, study: Study | None = None) -> Self:
        """With `kinds`, the others are not read at all, not even for statistics. So too notes outside a `study`."""
        for kind in kinds:
            check_choice("a kind", kind, Kind)
        return cls(Path(path), kinds, study)

    @classmethod
    def build(cls, path: StrPath, sources: Sources = (), reading: Reading | None = None, **options: Any) -> Self:
        """Creates or updates an index from paths, Documents or rows, and opens it. The options are `add`'s."""
        update(path, sources, reading, **options)
        return cls.open(path)

    def add(self, sources: Sources = (), reading: Reading | None = None, **options: Any) -> Changes:
        """Adds and replaces. `vectors=False` leaves the vectors for later, and `model` changes the encoder."""
        try:
            return update(self.path, sources, reading, **options)
        finally:
            self.refresh()

    def refresh(self) -> None:
        """Sees what has been committed since. Earlier results keep the state that they came from."""
        self._engine = Engine(Snapshot(self.path, self._kinds, self._study))

    @property
    def is_stale(self) -> bool:
        """Whether something has been committed since it was opened or refreshed."""
        return self._engine.snapshot.is_stale()

    def close(self) -> None:
        self._engine.snapshot.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __len__(self) -> int:
        return self._engine.snapshot.live_count

    def document(self, id: str) -> Document:
        snapshot = self._engine.snapshot
        number = snapshot.number_of(id)
        if number is None:
            raise MedsiftError(f"the index has no document {id!r}")
        return snapshot.documents([number])[0]

    def search(
        self,
        query: str | Query,
        k: int = 10,
        mode: Mode = "hybrid",
        *,
        unit: Unit = "document",
        where: str | None = None,
        settings: Settings = DEFAULTS,
        plain: bool = False,
    ) -> Results:
        """The best k for a question or a strict query.

        `where` is a query that each document must meet, such as `date:2020..2022`. With `plain`, operators and
        quotes are ordinary text.
        """
        if mode not in _MODES or unit not in _UNITS or k < 1:
            check_choice("mode", mode, Mode)
            check_choice("unit", unit, Unit)
            raise UsageError("k must be 1 or more")
        engine = self._engine
        if isinstance(query, str):
            question = Question(query, engine.snapshot, plain)
        else:
            question = Question(query.text, engine.snapshot, tree=query.tree)
        within = read_query(where, engine.snapshot.annotator).tree if where else None
        return Results(Search(engine, question, mode, unit, settings, within), min(k, engine.snapshot.size + 1))

    def run(
        self, topics: Iterable[tuple[str, str]], k: int = 1000, mode: Mode = "hybrid", **options: Any
    ) -> Iterator[tuple[str, list[tuple[str, float]]]]:
        """For each topic id and text, read as natural language, its hits' ids and scores. Options as `search`."""
        for topic, text in topics:
            try:
                yield topic, [(hit.id, hit.score) for hit in self.search(text, k, mode, plain=True, **options)]
            except QueryError as error:
                raise QueryError(f"topic {topic}: {error}") from None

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
            suggested = [f"did you mean: {reading.suggestion}"] if reading.suggestion else []
            criteria = Query(criteria, reading.tree, (*reading.notes, *suggested))
        tree = without(criteria.tree, exclude, engine.snapshot.vocabulary)
        return Cohort(
            engine, criteria.text, tree, unit, include_possible, [*criteria.notes, *engine.filters.warnings(tree)]
        )

    def strategy(
        self, strategy: str | Path, *, unit: Unit = "document", include_possible: bool = False, notes_only: bool = False
    ) -> list[StrategyLine]:
        """Counts each line of a numbered PubMed or Ovid search strategy, given as its text or as a Path."""
        check_choice("unit", unit, Unit)
        return count_lines(self._engine, strategy, unit, include_possible, notes_only)

    def save_cohort(self, name: str, cohort: Cohort) -> Definition:
        definition = definitions.define(name, cohort, self._engine.snapshot)
        definitions.save(self.path, definition)
        return definition

    def saved_cohorts(self) -> list[Definition]:
        return list(definitions.saved(self.path).values())

    def rerun_cohort(self, name: str) -> Rerun:
        """Runs a saved definition, and says who has joined and left since it was saved."""
        saved = definitions.named(self.path, name)
        query = Query(saved.question, read_query(saved.reading, self._engine.snapshot.annotator).tree)
        cohort = self.cohort(query, unit=saved.unit, include_possible=saved.include_possible)
        before, now = set(saved.ids), set(cohort.ids)
        return Rerun(saved, cohort, sorted(now - before), sorted(before - now))

    def info(self) -> dict[str, Any]:
        """Counts, and the settings that built the index. `vectors` counts documents, and `passages` their parts."""
        snapshot, charts = self._engine.snapshot, self._engine.charts
        notes = snapshot.live & snapshot.is_note
        passages = sum(int(shard.counts[snapshot.numbers_of(shard.serials) >= 0].sum()) for shard in snapshot.shards)
        return {
            "documents": snapshot.live_count,
            "notes": int(notes.sum()),
            "articles": snapshot.live_count - int(notes.sum()),
            "patients": int(charts["patient"].holding(notes).sum()),
            "visits": int(charts["visit"].holding(notes).sum()),
            "vectors": snapshot.live_count - len(snapshot.without_vectors()),
            "passages": passages,
            "segments": len(snapshot.segments),
            "bytes": sum(path.stat().st_size for path in self.path.iterdir()),
            "format": snapshot.store.version,
            "model": snapshot.settings.get("model"),
            "vocabulary": snapshot.vocabulary.sources,
            "annotator": snapshot.settings["annotator"],
            "settings": DEFAULTS.flat(),
        }
