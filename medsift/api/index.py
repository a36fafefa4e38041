"""`medsift.Index`: everything that can be done with an index."""

import hashlib
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any, Self, get_args
from weakref import WeakSet

from medsift.api import maintenance
from medsift.api.browsing import BrowsingMethods
from medsift.api.building import ReadOptions, Sources, update
from medsift.api.cohorts import CohortMethods
from medsift.api.strategies import Query, StrategyLine, count_lines
from medsift.browse.catalogue import BrowsingEngine
from medsift.browse.corrections import Corrections
from medsift.browse.paging import RefinedSearch, Refinements, Sort
from medsift.browse.results import Results
from medsift.cohorts.cohort import Cohort
from medsift.cohorts.evidence import Evidence
from medsift.cohorts.member import Member
from medsift.corpora.document import KINDS, Kind
from medsift.corpora.source import StrPath
from medsift.errors import QueryError, UsageError
from medsift.indexer.admission import Changes
from medsift.indexer.erasure import is_unfinished
from medsift.indexer.snapshot import Snapshot
from medsift.indexer.study import Study
from medsift.query.reading import read_query
from medsift.query.tree import Unit
from medsift.review.overlays import Overlays
from medsift.search.hits import Hit
from medsift.search.question import Question
from medsift.search.ranking import Search
from medsift.search.settings import DEFAULTS, Mode, Settings, check_choice

__all__ = ["Cohort", "Evidence", "Hit", "Index", "Member", "Results", "Settings", "StrategyLine", "Study"]

_MODES, _UNITS = get_args(Mode), get_args(Unit)


class Index(CohortMethods, BrowsingMethods):
    """A view of an index as it was when opened or last refreshed. Threads may share one."""

    def __init__(self, path: Path, kinds: Collection[Kind], study: Study | None) -> None:
        self.path, self._kinds, self._study = path, kinds, study
        self._overlays = Overlays(path, _view_name(kinds, study))
        self._snapshots = WeakSet[Snapshot]()  # earlier ones too, for as long as results hold them
        self.refresh()

    @classmethod
    def open(cls, path: StrPath, kinds: Collection[Kind] = KINDS, study: Study | None = None) -> Self:
        """With `kinds`, the others are not read at all, not even for statistics. So too notes outside a `study`."""
        for kind in kinds:
            check_choice("a kind", kind, Kind)
        return cls(Path(path), kinds, study)

    @classmethod
    def build(cls, path: StrPath, sources: Sources = (), reading: ReadOptions | None = None, **options: Any) -> Self:
        """Creates or updates an index from paths, Documents or rows, and opens it. The options are `add`'s."""
        update(path, sources, reading, **options)
        return cls.open(path)

    def add(self, sources: Sources = (), reading: ReadOptions | None = None, **options: Any) -> Changes:
        """Adds and replaces. `vectors=False` leaves the vectors for later, and `model` changes the encoder."""
        try:
            return update(self.path, sources, reading, **options)
        finally:
            self.refresh()

    def delete(self, ids: Iterable[str] = (), patients: Iterable[str] = ()) -> int:
        """Erases documents or patients from every file, as `medsift delete` does. Earlier results stop working."""
        self._close_snapshots()
        try:
            return maintenance.delete(self.path, ids, patients)
        finally:
            self.refresh()

    def refresh(self) -> None:
        """Sees what has been committed since. Earlier results keep the state that they came from."""
        self._engine = BrowsingEngine(Snapshot(self.path, self._kinds, self._study), self._overlays)
        self._snapshots.add(self._engine.snapshot)

    @property
    def is_stale(self) -> bool:
        """Whether something has been committed since it was opened or refreshed."""
        return self._engine.snapshot.is_stale()

    @property
    def delays_erasure(self) -> bool:
        """Whether it was opened during an erasure, which cannot finish until it is closed or refreshed."""
        return is_unfinished(self._engine.snapshot.store)

    def close(self) -> None:
        self._overlays.close()
        self._close_snapshots()

    def _close_snapshots(self) -> None:
        for snapshot in [*self._snapshots]:
            snapshot.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __len__(self) -> int:
        return self._engine.snapshot.live_count

    def search(
        self,
        query: str | Query = "",
        k: int = 10,
        mode: Mode = "hybrid",
        *,
        unit: Unit = "document",
        where: str | None = None,
        settings: Settings = DEFAULTS,
        plain: bool = False,
        offset: int = 0,
        sort: Sort = "relevance",
        collapse: bool = False,
        corrections: Corrections | None = None,
        like: str | None = None,
        relevant: Sequence[str] = (),
    ) -> Results:
        """The best k for a question or a strict query.

        `where` is a query that each document must meet, such as `date:2020..2022`. With `plain`, operators and
        quotes are ordinary text. `collapse` folds near-duplicates into the best of them. `like` and `relevant` are
        the ids of documents to go by; the first is left out of the hits, and needs no query.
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
        if offset or collapse or corrections or relevant or like is not None or sort != "relevance":
            refinements = Refinements(offset, sort, collapse, corrections, like, relevant)
            return Results(RefinedSearch(engine, question, mode, unit, settings, within, refinements), k)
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

    def strategy(
        self, strategy: str | Path, *, unit: Unit = "document", include_possible: bool = False, notes_only: bool = False
    ) -> list[StrategyLine]:
        """Counts each line of a numbered PubMed or Ovid search strategy, given as its text or as a Path."""
        check_choice("unit", unit, Unit)
        return count_lines(self._engine, strategy, unit, include_possible, notes_only)

    def warm(self) -> None:
        """Loads and works out now what the first searches, facets and completions would wait for."""
        for unit in _UNITS:
            results = self.search("heart failure", unit=unit, collapse=True)
            results.to_dict(explain=True), results.facets(), results.chips
        self.search('"heart failure" OR asthma[concept]').chips  # noqa: B018
        self.search("asthmaa").to_dict()
        self.concepts.complete("a")

    def info(self) -> dict[str, Any]:
        """Counts, and the settings that built the index. `vectors` counts documents, and `passages` their parts."""
        snapshot, charts = self._engine.snapshot, self._engine.charts
        notes = snapshot.live & snapshot.is_note
        passages = sum(int(shard.counts[snapshot.numbers_of(shard.serials) >= 0].sum()) for shard in snapshot.shards)
        return {
            "documents": snapshot.live_count,
            **asdict(self.counts),
            "visits": int(charts["visit"].holding(notes).sum()),
            "vectors": snapshot.live_count - len(snapshot.without_vectors()),
            "passages": passages,
            # The files hold what a restricted view must not learn of.
            "segments": None if self._overlays.view else len(snapshot.segments),
            "bytes": None if self._overlays.view else sum(path.stat().st_size for path in self.path.iterdir()),
            "format": snapshot.store.version,
            "model": snapshot.settings.get("model"),
            "vocabulary": snapshot.vocabulary.sources,
            "annotator": snapshot.settings["annotator"],
            "settings": DEFAULTS.flat(),
        }


def _view_name(kinds: Collection[Kind], study: Study | None) -> str:
    """Tells apart the views in which cohorts are saved and reviewed. The whole index's is empty."""
    study = study or Study()
    if set(kinds) == set(KINDS) and study == Study():
        return ""
    patients = None if study.patients is None else sorted(study.patients)
    limits = [sorted(set(kinds)), patients, str(study.first_date), str(study.last_date)]
    return hashlib.sha256(ascii(limits).encode()).hexdigest()[:32]
