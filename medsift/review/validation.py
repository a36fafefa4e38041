"""Validating a definition: two reviewers read a random sample, knowing neither who matched nor what the other said."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import astuple, dataclass

from medsift.cohorts.lookup import NotFoundError, notes_of
from medsift.cohorts.spreadsheets import Cell, to_csv
from medsift.errors import UsageError
from medsift.query.tree import Unit
from medsift.review.agreement import Proportion, agreement, cohens_kappa, proportion
from medsift.review.definitions import rerun
from medsift.review.engine import ReviewedEngine
from medsift.review.overlays import checked
from medsift.review.queue import Decision, Verdict, next_undecided


@dataclass(frozen=True, slots=True)
class Case:
    id: str
    patient_id: str
    document_ids: tuple[str, ...]  # all of them, since the qualifying ones would tell


@dataclass(frozen=True, slots=True)
class Report:
    """The predictive values count the cases on which both agreed, or that were settled afterwards."""

    ppv: Proportion | None
    npv: Proportion | None
    kappa: float | None
    agreement: float
    unresolved: tuple[str, ...]


class Validation:
    def __init__(self, engine: ReviewedEngine, serial: int, name: str, plan: str) -> None:
        self._engine, self._serial, self.name = engine, serial, name
        planned = json.loads(plan)
        self.cohort_name: str = planned["cohort_name"]
        self.question: str = planned["question"]
        self.reading: str = planned["reading"]
        self.unit: Unit = planned["unit"]
        self.seed: int = planned["seed"]
        self.reviewers: tuple[str, ...] = tuple(planned["reviewers"])
        rows = engine.overlays.read("SELECT id, matched FROM cases WHERE validation = ? ORDER BY place", serial)
        visible = engine.units(self.unit)
        self._matched = {id: bool(matched) for id, matched in rows if id in visible}
        self.ids = list(self._matched)

    def case(self, id: str) -> Case:
        charts, notes = self._engine.charts, self._notes(id)
        patient = charts["patient"].ids[charts["patient"].of[notes[0]]]
        return Case(id, patient, tuple(self._engine.snapshot.ids[note] for note in notes))

    def decisions(self, reviewer: str) -> dict[str, Decision]:
        return {decision.id: decision for decision in self._labels(settles=False) if decision.reviewer == reviewer}

    def next(self, reviewer: str) -> str | None:
        return next_undecided(self.ids, self.decisions(reviewer))

    @property
    def progress(self) -> dict[str, int]:
        return {reviewer: len(self.decisions(reviewer)) for reviewer in self.reviewers}

    @property
    def is_finished(self) -> bool:
        return all(done == len(self.ids) for done in self.progress.values())

    def decide(self, id: str, verdict: Verdict, reviewer: str, comment: str = "") -> Decision:
        if reviewer not in self.reviewers:
            raise UsageError(f"only {' and '.join(self.reviewers)} review this sample")
        if self.is_finished:
            raise UsageError("both reviewers have finished, so their answers stand; settle a case instead")
        return self._label(Decision.made(id, verdict, reviewer, comment), settles=False)

    def settle(self, id: str, verdict: Verdict, reviewer: str, comment: str = "") -> Decision:
        """The last word on a case that the two did not agree on. It changes the predictive values, and not kappa."""
        if verdict == "unsure" or not self.is_finished or self._agreed().get(id):
            raise UsageError("once both reviewers have finished, a case that they left open is included or excluded")
        return self._label(Decision.made(id, verdict, reviewer, comment), settles=True)

    def report(self) -> Report | None:
        """None until both have finished."""
        if not self.ids or not self.is_finished:
            return None
        truth, (one, other) = self._truth(), self._answers()
        return Report(
            ppv=proportion([verdict == "include" for id, verdict in truth.items() if self._matched[id]]),
            npv=proportion([verdict == "exclude" for id, verdict in truth.items() if not self._matched[id]]),
            kappa=cohens_kappa(one, other),
            agreement=agreement(one, other),
            unresolved=tuple(id for id in self.ids if id not in truth),
        )

    def to_csv(self) -> bytes:
        if not self.is_finished:
            raise UsageError("the sample is exported once both reviewers have finished")
        truth, said = self._truth(), [self.decisions(reviewer) for reviewer in self.reviewers]
        columns = (f"{reviewer}{part}" for reviewer in self.reviewers for part in ("", ": comment"))
        rows: list[list[Cell]] = [[f"{self.unit}_id", "matched", *columns, "final"]]
        for id, matched in self._matched.items():
            answers = (cell for own in said for cell in (own[id].verdict, own[id].comment))
            rows.append([id, "yes" if matched else "no", *answers, truth.get(id)])
        return to_csv(rows)

    def _notes(self, id: str) -> list[int]:
        if id not in self._matched:
            raise NotFoundError(f"the sample has no {self.unit} {id!r}")
        notes: list[int] = notes_of(self._engine.charts, self.unit, id).tolist()
        return notes

    def _answers(self) -> list[list[Verdict]]:
        return [[own[id].verdict for id in self.ids] for own in map(self.decisions, self.reviewers)]

    def _agreed(self) -> dict[str, Verdict]:
        return {id: one for id, one, other in zip(self.ids, *self._answers(), strict=True) if one == other != "unsure"}

    def _truth(self) -> dict[str, Verdict]:
        return self._agreed() | {decision.id: decision.verdict for decision in self._labels(settles=True)}

    def _labels(self, settles: bool) -> list[Decision]:
        select = "SELECT id, verdict, reviewer, comment, at FROM labels WHERE validation = ? AND settles = ?"
        rows = self._engine.overlays.read(f"{select} ORDER BY rowid", self._serial, settles)
        return [Decision(*row) for row in rows if row[0] in self._matched]

    def _label(self, decision: Decision, settles: bool) -> Decision:
        owner = self._engine.owner(self._notes(decision.id)[0], self.unit)
        self._engine.overlays.write(
            "INSERT OR REPLACE INTO labels VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
            *(self._serial, decision.id, *owner, settles, *astuple(decision)[1:]),
        )
        return decision


class Validations:
    def __init__(self, engine: ReviewedEngine) -> None:
        self._engine = engine

    def create(
        self,
        name: str,
        cohort_name: str,
        reviewers: Sequence[str],
        matches: int = 25,
        non_matches: int = 25,
        seed: int = 1,
    ) -> Validation:
        """The sample is drawn once, from the saved cohort as it is now. The same seed draws the same one."""
        name = checked("the name of a validation", name)
        if isinstance(reviewers, str) or len(reviewers) != 2 or len({checked("a reviewer", r) for r in reviewers}) != 2:
            raise UsageError("a validation needs two different reviewers")
        if matches < 1 or non_matches < 1:
            raise UsageError("a sample needs at least one match and one non-match, or its reviewers are not blind")
        engine, cohort = self._engine, rerun(self._engine, cohort_name).cohort
        units, members = engine.units(cohort.unit), set(cohort.ids)
        if not members:
            raise UsageError(f"nobody meets {cohort_name!r}, so there is nothing to validate")
        drawn = _shuffled(list(members), seed)[:matches] + _shuffled(list(units.keys() - members), seed)[:non_matches]
        plan = {"cohort_name": cohort_name, "question": cohort.question, "reading": cohort.reading, "unit": cohort.unit}
        row = engine.overlays.view, name, json.dumps(plan | {"seed": seed, "reviewers": list(reviewers)})
        with engine.overlays.transaction() as sql:
            inserted = sql.execute("INSERT OR IGNORE INTO validations VALUES (NULL, ?, ?, ?)", row)
            if not inserted.rowcount:
                raise UsageError(f"there is already a validation named {name!r}; choose another name")
            for place, id in enumerate(_shuffled(drawn, f"order {seed}")):
                case = inserted.lastrowid, place, id, *engine.owner(units[id], cohort.unit), id in members
                sql.execute("INSERT INTO cases VALUES (?, ?, ?, ?, ?, ?)", case)
        return self.get(name)

    def all(self) -> list[Validation]:
        return self._found("ORDER BY name")

    def get(self, name: str) -> Validation:
        for validation in self._found("AND name = ?", name):
            return validation
        raise NotFoundError(f"there is no validation named {name!r}")

    def _found(self, rest: str, *values: str) -> list[Validation]:
        overlays = self._engine.overlays
        rows = overlays.read(
            f"SELECT serial, name, plan FROM validations WHERE view = ? {rest}", overlays.view, *values
        )
        return [Validation(self._engine, *row) for row in rows]


def _shuffled(ids: list[str], seed: object) -> list[str]:
    """By a hash, so that the draw depends neither on the order of indexing nor on a library's generator."""
    return sorted(ids, key=lambda id: hashlib.sha256(f"{seed} {id}".encode()).digest())
