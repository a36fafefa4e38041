"""A search that is paged, sorted by date, collapsed, corrected or guided by examples."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from medsift.browse.corrections import CorrectedQuestion, Corrections
from medsift.browse.duplicates import Collapser
from medsift.browse.examples import LikeRankers, RelevantRankers, question_like
from medsift.cohorts.lookup import document_number
from medsift.errors import UsageError
from medsift.query.tree import Node, Unit
from medsift.search.bm25f import Ranked
from medsift.search.engine import Engine
from medsift.search.question import Question
from medsift.search.ranking import Search
from medsift.search.settings import Mode, Settings, check_choice

Sort = Literal["relevance", "newest", "oldest"]

_MOST_RELEVANT = 100


@dataclass(frozen=True, slots=True)
class Refinements:
    offset: int
    sort: Sort
    collapse: bool
    corrections: Corrections | None
    like: str | None
    relevant: Sequence[str]

    def __post_init__(self) -> None:
        check_choice("sort", self.sort, Sort)
        if self.offset < 0:
            raise UsageError("the offset must be 0 or more")
        if isinstance(self.relevant, str) or len(self.relevant) > _MOST_RELEVANT:
            raise UsageError(f"relevant must be a list of at most {_MOST_RELEVANT} document ids")


class RefinedSearch(Search):
    def __init__(
        self,
        engine: Engine,
        question: Question,
        mode: Mode,
        unit: Unit,
        settings: Settings,
        where: Node | None,
        refinements: Refinements,
    ) -> None:
        snapshot, self.refinements = engine.snapshot, refinements
        example = None if refinements.like is None else document_number(snapshot, refinements.like)
        relevant = [document_number(snapshot, id) for id in dict.fromkeys(refinements.relevant)]
        self.by_example = example is not None and not question.text.strip()
        if example is not None and self.by_example:
            question = question_like(engine, example, settings)
        elif refinements.corrections:
            question = CorrectedQuestion(question, snapshot, refinements.corrections)
        super().__init__(engine, question, mode, unit, settings, where)
        if example is not None:
            units = engine.charts[unit].of
            self.narrow(snapshot.live & (units != units[example]))
            if self.by_example:
                self.rankers = LikeRankers(engine, question, mode, settings, example)
            else:
                relevant.append(example)
        if relevant:
            if mode != "hybrid":
                raise UsageError("documents can guide a query only in hybrid mode; leave out the mode")
            self.rankers = RelevantRankers(self.rankers, np.array(relevant))
        self._folded: dict[int, list[int]] = {}

    def duplicates_of(self, document: int) -> list[int]:
        return self._folded.get(document, [])

    def suggestion(self) -> str | None:
        return None if self.by_example else super().suggestion()

    def top(self, k: int) -> Ranked:
        documents, scores = self.first(self.refinements.offset + k)
        return documents[self.refinements.offset :], scores[self.refinements.offset :]

    def first(self, count: int) -> Ranked:
        count = min(count, self.engine.snapshot.size + 1)
        if not self.refinements.collapse:
            return self._ordered(count)
        depth = 2 * count
        while True:
            collapser, (documents, scores) = Collapser(self.engine.snapshot), self._ordered(depth)
            kept = np.flatnonzero([collapser.keeps(document) for document in documents.tolist()])
            if len(kept) >= count or len(documents) < depth:
                self._folded = self._folded or collapser.folded
                return documents[kept[:count]], scores[kept[:count]]
            depth *= 4

    def _ordered(self, count: int) -> Ranked:
        if self.refinements.sort == "relevance":
            return super().top(count)
        documents = np.flatnonzero(self.matches)
        days = self.engine.charts.date[documents]
        keys = -days if self.refinements.sort == "newest" else np.where(days > 0, days, np.iinfo(days.dtype).max)
        documents = documents[np.argsort(keys, kind="stable")]
        if self.unit != "document":
            documents = documents[np.sort(np.unique(self.engine.charts[self.unit].of[documents], return_index=True)[1])]
        return documents[:count], np.zeros(len(documents[:count]))
