"""A cohort as JSON values."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from medsift.cohorts.evidence import Evidence

if TYPE_CHECKING:
    from medsift.cohorts.cohort import Cohort
    from medsift.cohorts.member import Finding, Member


def cohort_report(cohort: "Cohort", evidence: bool = False) -> dict[str, Any]:
    """Without `evidence`, it holds no text of any note."""
    steps = zip(cohort.attrition, cohort.criteria, strict=True)
    return {
        "total": len(cohort),
        "population": cohort.population,
        "unit": cohort.unit,
        "include_possible": cohort.include_possible,
        "reading": cohort.reading,
        "notes": list(cohort.notes),
        "suggestion": cohort.suggestion,
        "with_excepted": cohort.with_excepted,
        "demographics": asdict(cohort.demographics),
        "attrition": [asdict(step) | {"admitted": list(map(asdict, criterion.admitted))} for step, criterion in steps],
        "members": [member_report(member, evidence) for member in cohort],
    }


def member_report(member: "Member", evidence: bool) -> dict[str, Any]:
    return {
        "id": member.id,
        "patient_id": member.patient_id,
        "sex": member.sex,
        "age": member.age,
        "first_date": member.first_date and member.first_date.isoformat(),
        "last_date": member.last_date and member.last_date.isoformat(),
        "document_ids": list(member.document_ids),
        "findings": [_finding(finding, evidence) for finding in member.findings],
    }


def _finding(finding: "Finding", evidence: bool) -> dict[str, Any]:
    found: dict[str, Any] = {"criterion": finding.criterion, "state": finding.state, "conflict": finding.conflict}
    if evidence:
        found |= {"evidence": list(map(_evidence, finding.evidence)), "against": list(map(_evidence, finding.against))}
    return found


def _evidence(item: Evidence) -> dict[str, Any]:
    return asdict(item) | {"date": item.date and item.date.isoformat()}
