"""A cohort as a table: safe to open in a spreadsheet, and readable by its owner only."""

import csv
import secrets
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Literal, get_args

from medsift.cohorts.evidence import Evidence
from medsift.cohorts.member import Member
from medsift.cohorts.spreadsheets import Cell, Table, to_csv, to_workbook
from medsift.errors import InputError, UsageError
from medsift.files import replacing
from medsift.search.settings import check_choice

if TYPE_CHECKING:
    from medsift.cohorts.cohort import Cohort

Format = Literal["csv", "xlsx"]

_MOST_SENTENCES = 5
_EXCEL_ROWS = 1_048_576
KEY_HEADER = ["study_id", "unit", "id"]


def export(cohort: "Cohort", path: Path, evidence: bool, key: Path | None) -> None:
    format = path.suffix.lower().removeprefix(".")
    if format not in get_args(Format):
        raise UsageError(f"a cohort is exported to a file that ends in .csv or .xlsx, not {path.name}")
    if key and key.resolve() == path.resolve():
        raise UsageError("the key to the study ids must be a file of its own")
    write_private(path, to_bytes(cohort, format, evidence, key))


def to_bytes(cohort: "Cohort", format: str, evidence: bool, key: Path | None = None) -> bytes:
    """With a `key` file, study ids stand for patients and visits, and no note id is written."""
    check_choice("the format", format, Format)
    if format == "xlsx" and len(cohort) >= _EXCEL_ROWS:
        raise UsageError(f"a sheet holds fewer than {len(cohort):,} rows; export to .csv")
    members = cohort.members()
    wanted = (
        (unit, id) for member in members for unit, id in ((cohort.unit, member.id), ("patient", member.patient_id))
    )
    study_ids = _study_ids(key, wanted) if key else None
    if study_ids:
        members.sort(key=lambda member: study_ids[cohort.unit, member.id])  # the order of the real ids would tell
    rows = _rows(cohort, members, evidence, study_ids)
    return to_csv(rows) if format == "csv" else to_workbook({"Cohort": rows, "Attrition": _definition(cohort)})


def _rows(
    cohort: "Cohort", members: Sequence[Member], evidence: bool, study_ids: Mapping[tuple[str, str], str] | None
) -> Iterator[list[Cell]]:
    units = list(dict.fromkeys((cohort.unit, "patient")))
    header: list[Cell] = [f"{unit}_id" if study_ids is None else f"{unit}_study_id" for unit in units]
    header += ["sex", "age", "first_date", "last_date", "qualifying_notes"]
    for criterion in cohort.criteria:
        if not criterion.is_filter:
            header += [criterion.text, f"{criterion.text}: conflict", *[f"{criterion.text}: evidence"] * evidence]
    yield header
    for member in members:
        ids = zip(units, (member.id, member.patient_id), strict=False)
        row: list[Cell] = [id if study_ids is None else study_ids[unit, id] for unit, id in ids]
        row += [member.sex, member.age, member.first_date, member.last_date, len(member.document_ids)]
        for finding in member.findings:
            row += [finding.state, "yes" if finding.conflict else "no"]
            if evidence:
                parts = (_sentences(found, study_ids is None) for found in (finding.evidence, finding.against))
                row.append("\n".join(line for part in parts for line in part))
        yield row


def _sentences(evidence: Sequence[Evidence], with_ids: bool) -> Iterator[str]:
    for item in evidence[:_MOST_SENTENCES]:
        source = ", ".join(str(part) for part in (with_ids and item.document_id, item.date, item.status) if part)
        yield f"[{source}] {' '.join(item.sentence.split())}"
    if len(evidence) > _MOST_SENTENCES:
        yield f"[and {len(evidence) - _MOST_SENTENCES} more]"


def _study_ids(key: Path, wanted: Iterable[tuple[str, str]]) -> dict[tuple[str, str], str]:
    """Random ids. Those already in the key are kept, so that a patient has the same one in every export."""
    known: dict[tuple[str, str], str] = {}
    if key.exists():
        with key.open(encoding="utf-8-sig", errors="replace", newline="") as file:
            rows = [row for row in csv.reader(file) if row]
        if rows[:1] != [KEY_HEADER] or any(len(row) != len(KEY_HEADER) for row in rows):
            raise InputError(key, None, "not a key as medsift wrote it; give the original, or a new file name")
        known = {(unit, id.removeprefix("'")): study_id for study_id, unit, id in rows[1:]}
    for unit, id in wanted:
        known.setdefault((unit, id), f"S{secrets.token_hex(8).upper()}")
    write_private(key, to_csv([KEY_HEADER, *([study_id, unit, id] for (unit, id), study_id in known.items())]))
    return known


def write_private(path: Path, content: bytes) -> None:
    with replacing(path) as temporary:
        temporary.write_bytes(content)


def _definition(cohort: "Cohort") -> Table:
    return [
        ["criterion", "remaining", "failed", "unknown"],
        [f"all {cohort.unit}s", cohort.population],
        *((step.criterion, step.remaining, step.failed, step.unknown) for step in cohort.attrition),
        [],
        ["read as", cohort.reading],
        ["possible findings count", "yes" if cohort.include_possible else "no"],
        *(["note", note] for note in cohort.notes),
    ]
