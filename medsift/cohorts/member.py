"""One patient, visit or note of a cohort."""

import datetime
from dataclasses import dataclass
from typing import Any

from medsift.arrays import Array
from medsift.cohorts.criterion import STATES, Criterion, State
from medsift.cohorts.evidence import Evidence, collapsed, evidence_in
from medsift.cohorts.report import member_report
from medsift.corpora.document import Sex
from medsift.indexer.snapshot import Snapshot
from medsift.search.lazy import lazy
from medsift.search.proof import Proof
from medsift.search.spans import joined


class Finding:
    """What a member's notes say of one criterion. The sentences are read when first asked for."""

    def __init__(self, snapshot: Snapshot, criterion: Criterion, unit: int, documents: Array) -> None:
        """`documents` are all of the member's, oldest first."""
        self._snapshot, self._criterion, self._documents = snapshot, criterion, documents
        self.criterion = criterion.text
        self.state: State = STATES[criterion.state[unit]]
        self.conflict = bool(criterion.conflict[unit])

    def __repr__(self) -> str:
        return f"Finding(criterion={self.criterion!r}, state={self.state!r}, conflict={self.conflict})"

    @lazy
    def evidence(self) -> tuple[Evidence, ...]:
        """The sentences that meet the criterion. For an exclusion, those that deny the finding or think it possible."""
        criterion = self._criterion
        return self._read(criterion.hedges + criterion.denials if criterion.excludes else criterion.proofs)

    @lazy
    def against(self) -> tuple[Evidence, ...]:
        """Where there is a conflict, the sentences that deny what others affirm."""
        return self._read(self._criterion.denials) if self.conflict else ()

    def _read(self, proofs: list[Proof]) -> tuple[Evidence, ...]:
        found = []
        for document in self._documents.tolist():
            if len(spans := joined([proof.spans_in(document) for proof in proofs])):
                found += evidence_in(self._snapshot, document, spans)
        return collapsed(found)


@dataclass(frozen=True, slots=True)
class Member:
    id: str
    patient_id: str
    sex: Sex | None
    age: float | None  # at the first qualifying note that tells
    first_date: datetime.date | None
    last_date: datetime.date | None
    document_ids: tuple[str, ...]  # of the qualifying notes, oldest first
    findings: tuple[Finding, ...]  # one for each criterion that is not a filter

    def to_dict(self, evidence: bool = False) -> dict[str, Any]:
        return member_report(self, evidence)
