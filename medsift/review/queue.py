"""Going through a saved cohort's members, and keeping a decision on each."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import astuple, dataclass
from typing import Literal

from medsift.cohorts.lookup import document_number
from medsift.cohorts.spreadsheets import to_csv
from medsift.review.definitions import rerun
from medsift.review.engine import ReviewedEngine
from medsift.review.overlays import checked, now
from medsift.search.settings import check_choice

Verdict = Literal["include", "exclude", "unsure"]


@dataclass(frozen=True, slots=True)
class Decision:
    id: str
    verdict: Verdict
    reviewer: str
    comment: str
    at: str

    @classmethod
    def made(cls, id: str, verdict: Verdict, reviewer: str, comment: str) -> "Decision":
        check_choice("the verdict", verdict, Verdict)
        return cls(id, verdict, checked("the reviewer", reviewer), checked("a comment", comment, required=False), now())


@dataclass(frozen=True, slots=True)
class Progress:
    total: int
    include: int
    exclude: int
    unsure: int
    remaining: int


def next_undecided(ids: Sequence[str], decided: Collection[str], after: str | None = None) -> str | None:
    start = ids.index(after) + 1 if after in ids else 0
    return next((id for id in (*ids[start:], *ids[:start]) if id not in decided), None)


class Queue:
    """Its members are those who meet the definition now. The decision on one who leaves is kept for their return."""

    def __init__(self, engine: ReviewedEngine, name: str) -> None:
        found = rerun(engine, name)
        self.definition, self.cohort = found.definition, found.cohort
        self._engine, self._key = engine, (engine.overlays.view, name, found.cohort.unit)

    @property
    def decisions(self) -> dict[str, Decision]:
        select = "SELECT id, verdict, reviewer, comment, at FROM decisions WHERE (view, name, unit) = (?, ?, ?)"
        rows = {row[0]: row for row in self._engine.overlays.read(select, *self._key)}
        return {id: Decision(*rows[id]) for id in self.cohort.ids if id in rows}

    @property
    def progress(self) -> Progress:
        counts, total = Counter(decision.verdict for decision in self.decisions.values()), len(self.cohort)
        return Progress(total, counts["include"], counts["exclude"], counts["unsure"], total - counts.total())

    def next(self, after: str | None = None) -> str | None:
        """The next member with no decision, going round to the start if need be."""
        return next_undecided(self.cohort.ids, self.decisions, after)

    def decide(self, id: str, verdict: Verdict, reviewer: str, comment: str = "") -> Decision:
        decision = Decision.made(id, verdict, reviewer, comment)
        note = document_number(self._engine.snapshot, self.cohort.member(id).document_ids[0])
        self._engine.overlays.write(
            "INSERT OR REPLACE INTO decisions VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            *(*self._key, id, *self._engine.owner(note, self.cohort.unit), *astuple(decision)[1:]),
        )
        return decision

    def undo(self, id: str) -> None:
        self._engine.overlays.write("DELETE FROM decisions WHERE (view, name, unit, id) = (?, ?, ?, ?)", *self._key, id)

    def to_csv(self) -> bytes:
        decisions = self.decisions
        rows = (astuple(decisions[id]) if id in decisions else (id, "", "", "", "") for id in self.cohort.ids)
        return to_csv([(f"{self.cohort.unit}_id", "verdict", "reviewer", "comment", "at"), *rows])
