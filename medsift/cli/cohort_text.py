"""A cohort, laid out for a terminal."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from medsift.cli.output import counted, marked, one_line

if TYPE_CHECKING:
    from medsift.api.index import Cohort, Evidence, Member


def show_reading(cohort: "Cohort", say: Callable[[str], None]) -> None:
    say(one_line(f"Read as: {cohort.reading}"))
    if cohort.suggestion:
        say(one_line(f"Did you mean: {cohort.suggestion}"))
    for remark in cohort.notes:
        say(one_line(f"Note: {remark}"))
    for name, count in cohort.with_excepted.items():
        admitted = f"{counted(count, cohort.unit)} with {name} got in by another mention"
        say(one_line(f"Note: {admitted}; to leave them out, use NOT."))


def show_attrition(cohort: "Cohort") -> None:
    print(f"\n{'Remain':>9} {'Failed':>9} {'Unknown':>9}  Criterion")
    print(f"{cohort.population:>9,} {'':19}  all {cohort.unit}s")
    for step in cohort.attrition:
        print(f"{step.remaining:>9,} {step.failed:>9,} {step.unknown:>9,}  {one_line(step.criterion)}")
        if step.states:
            print(f"{'':33}{', '.join(f'{count:,} {state}' for state, count in step.states.items())}")
    for criterion in cohort.criteria:
        if criterion.admitted:
            print(f"\nAdmitted to {one_line(criterion.text)} by:")
        for concept in criterion.admitted:
            print(f"{concept.count:>9,}  {concept.name} ({concept.key}); {concept.alone:,} by this alone")
    print(f"\n{counted(len(cohort), cohort.unit)}")
    summary = cohort.demographics
    for name, counts in (("Sex", summary.sex), ("Age", summary.ages)):
        if counts["unknown"] < len(cohort):
            print(f"{name}: {', '.join(f'{label} ({count:,})' for label, count in counts.items() if count)}")


def show_members(cohort: "Cohort", every_sentence: bool) -> None:
    for member in cohort:
        print(f"\n{one_line(_heading(member))}")
        for finding in member.findings:
            print(
                f"  {one_line(finding.criterion)}: {finding.state}" + (", but also denied" if finding.conflict else "")
            )
            for sign, evidence in (("-", finding.evidence), ("!", finding.against)):
                for item in evidence if every_sentence else evidence[:1]:
                    print(f"    {sign} {_sentence(item)}")
                if not every_sentence and len(evidence) > 1:
                    print(f"      (and {len(evidence) - 1} more)")


def _heading(member: "Member") -> str:
    dates = " to ".join(dict.fromkeys(str(date) for date in (member.first_date, member.last_date) if date))
    patient = member.patient_id != member.id and f"patient {member.patient_id}"
    facts = [patient, member.sex, member.age is not None and f"aged {member.age}", dates]
    return f"{member.id}  {', '.join(fact for fact in facts if fact)}".rstrip()


def _sentence(item: "Evidence") -> str:
    doubt = item.status != "present" and item.status
    copies = item.repeated_in and f"repeated in {counted(len(item.repeated_in), 'later note')}"
    source = ", ".join(
        str(part) for part in (item.document_id, item.date, doubt, item.historical and "past", copies) if part
    )
    span = item.start - item.sentence_start, item.end - item.sentence_start
    return f"{marked(item.sentence, [span])} [{one_line(source)}]"
