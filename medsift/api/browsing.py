"""The part of `medsift.Index` that reads documents, charts and concepts, and keeps what people add."""

from medsift.browse import documents
from medsift.browse.catalogue import BrowsingEngine, Counts
from medsift.browse.concepts import Concepts
from medsift.browse.corrections import CorrectedQuestion, Corrections
from medsift.browse.documents import DocumentView
from medsift.browse.facets import WherePart, where_parts
from medsift.browse.timeline import Timeline, timeline
from medsift.cohorts.lookup import document_number
from medsift.corpora.document import Document
from medsift.query.reading import read_query
from medsift.query.tree import Unit
from medsift.review.audit import Audit
from medsift.review.history import History
from medsift.review.judgements import Judgements
from medsift.review.marks import Marks
from medsift.search.question import Question
from medsift.search.ranking import Search
from medsift.search.settings import DEFAULTS, Mode, check_choice


class BrowsingMethods:
    _engine: BrowsingEngine

    @property
    def counts(self) -> Counts:
        return self._engine.counts

    @property
    def has_notes(self) -> bool:
        return self.counts.notes > 0

    def document(self, id: str) -> Document:
        snapshot = self._engine.snapshot
        return snapshot.documents([document_number(snapshot, id)])[0]

    def read(
        self,
        id: str,
        query: str | None = None,
        *,
        mode: Mode = "hybrid",
        unit: Unit = "document",
        corrections: Corrections | None = None,
    ) -> DocumentView:
        """A document with its sections and mentions, and with all that matches the query."""
        check_choice("mode", mode, Mode)
        check_choice("unit", unit, Unit)
        engine, search = self._engine, None
        number = document_number(engine.snapshot, id)
        if query:
            question = Question(query, engine.snapshot)
            question = CorrectedQuestion(question, engine.snapshot, corrections) if corrections else question
            search = Search(engine, question, mode, unit, DEFAULTS, None)
        return documents.read(engine, number, search)

    def patient(self, id: str) -> Timeline:
        return timeline(self._engine, id)

    def where_parts(self, where: str | None) -> list[WherePart]:
        """Each filter of a search's `where`, with the `where` that does without it."""
        snapshot = self._engine.snapshot
        return where_parts(read_query(where, snapshot.annotator).tree, snapshot.vocabulary) if where else []

    @property
    def concepts(self) -> Concepts:
        return Concepts(self._engine)

    @property
    def marks(self) -> Marks:
        return Marks(self._engine)

    @property
    def judgements(self) -> Judgements:
        return Judgements(self._engine)

    @property
    def history(self) -> History:
        return History(self._engine.overlays)

    @property
    def audit(self) -> Audit:
        return Audit(self._engine.overlays)
