"""Relevance judgements, to be downloaded as TREC qrels."""

from dataclasses import dataclass

from medsift.cohorts.lookup import document_number
from medsift.errors import UsageError
from medsift.review.engine import ReviewedEngine
from medsift.review.overlays import checked, now

GRADES = range(4)


@dataclass(frozen=True, slots=True)
class Topic:
    id: str
    query: str
    judged: int
    relevant: int


class Judgements:
    def __init__(self, engine: ReviewedEngine) -> None:
        self._engine, self._overlays = engine, engine.overlays

    def set(self, topic: str, document_id: str, grade: int | None, user: str, query: str = "") -> None:
        """A grade of None takes the judgement back."""
        if checked("the topic", topic).split() != [topic]:
            raise UsageError("a topic's id must have no spaces, as in qrels; use a number or a_name")
        if grade is not None and grade not in GRADES:
            raise UsageError(f"a grade is a whole number from 0 to {GRADES[-1]}")
        patient = self._engine.owner(document_number(self._engine.snapshot, document_id))[0]
        key = self._overlays.view, topic, document_id
        if grade is None:
            self._overlays.write("DELETE FROM judgements WHERE (view, topic, document) = (?, ?, ?)", *key)
            return
        if document_id.split() != [document_id]:
            raise UsageError("qrels cannot hold a document whose id has spaces; index it under another id")
        row = *key, patient, int(grade), user, checked("the query", query, required=False), now()
        self._overlays.write("INSERT OR REPLACE INTO judgements VALUES (?, ?, ?, ?, ?, ?, ?, ?)", *row)

    def of(self, topic: str) -> dict[str, int]:
        select = "SELECT document, grade FROM judgements WHERE view = ? AND topic = ? ORDER BY document"
        rows = self._overlays.read(select, self._overlays.view, topic)
        return {id: grade for id, grade in rows if self._engine.snapshot.number_of(id) is not None}

    def topics(self) -> list[Topic]:
        """Each with the query by which it was last judged."""
        select = "SELECT topic, query, max(rowid) FROM judgements WHERE view = ? GROUP BY topic ORDER BY topic"
        return [
            Topic(topic, query, len(grades), sum(map(bool, grades.values())))
            for topic, query, _ in self._overlays.read(select, self._overlays.view)
            if (grades := self.of(topic))
        ]

    def to_qrels(self, topic: str | None = None) -> bytes:
        topics = [topic] if topic else [each.id for each in self.topics()]
        return "".join(f"{each} 0 {id} {grade}\n" for each in topics for id, grade in self.of(each).items()).encode()
