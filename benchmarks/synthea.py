"""Cohorts from the text of Synthea's notes, against its coded Conditions: python -m benchmarks.synthea [--list]

The notes are indexed without their codes, and the Conditions are read from the export without medsift's reader.
"""

import datetime
import json
import re
import shutil
import sys
from collections import Counter
from dataclasses import dataclass, replace

import medsift
from benchmarks.common import DATA, WORK, print_table
from medsift.corpora.reading import read_records

EXPORT = DATA / "formats" / "synthea_fhir"

# Diseases that two or more of the patients have: the question, and the names of the Conditions that answer it.
DISEASES = {
    "pharyngitis": "pharyngitis|sore throat",
    "sinusitis": "sinusitis",
    "bronchitis": "bronchitis",
    "obesity": "obes",
    "prediabetes": "prediabetes",
    "miscarriage": "miscarriage",
    "anemia": "anemia",
    "urinary tract infection": "urinary tract infection",
    "sepsis": "sepsis",
    "ischemic heart disease": "ischemic heart disease",
    "hyperlipidemia": "hyperlipidemia|hypertriglyceridemia",
    "hypertension": "hypertension",
    "laceration": "laceration",
    "sprain": "sprain",
    "fracture": "fracture",
    "low back pain": "low back pain",
    "neck pain": "neck pain",
    "COVID-19": "(?<!suspected )covid-19",
}
WINDOWS = (30, 365, 1825)  # days; each is asked of every ordered pair of the diseases


@dataclass(frozen=True)
class Condition:
    name: str
    patient: str
    visit: str
    date: datetime.date


def conditions():
    def rows(kind):
        return map(json.loads, (EXPORT / f"{kind}.000.ndjson").read_text().splitlines())

    began = {row["id"]: datetime.date.fromisoformat(row["period"]["start"][:10]) for row in rows("Encounter")}
    for row in rows("Condition"):
        patient, visit = (row[link]["reference"].partition("/")[2] for link in ("subject", "encounter"))
        yield Condition(row["code"]["text"].lower(), patient, visit, began[visit])


def why_missed(disease, notes):
    named = any(re.search(DISEASES[disease], note.text.lower()) for note in notes)
    return "coded and written, but not found" if named else "coded, but never written"


def why_added(disease, notes):
    lines = [line for note in notes for line in note.text.lower().splitlines() if re.search(DISEASES[disease], line)]
    if not lines:
        return "found under another name"
    in_history = all("has a history of" in line for line in lines)
    return "listed as history, but read as current" if in_history else "written, but not coded there"


class Comparison:
    def __init__(self, unit):
        self.unit, self.questions, self.coded, self.agreed, self.differences = unit, 0, 0, 0, Counter()

    def add(self, question, found, coded, explain):
        self.questions += 1
        self.coded += len(coded)
        self.agreed += len(found & coded)
        for id in sorted(found ^ coded):
            reason = explain(id, id in coded)
            self.differences[reason] += 1
            if "--list" in sys.argv:
                print(self.unit, question, id, reason, sep="\t")


def by_unit(index, unit, notes, coded):
    comparison, owner = Comparison(unit), {note.id: getattr(note, f"{unit}_id") for note in notes}
    for disease, cases in coded.items():
        question = disease if unit == "patient" else f"({disease})[current]"

        def explain(id, missed, disease=disease):
            own = [note for note in notes if owner[note.id] == id]
            return (why_missed if missed else why_added)(disease, own)

        found = {owner[member.document_ids[0]] for member in index.cohort(question, unit=unit)}
        comparison.add(question, found, {getattr(case, unit) for case in cases}, explain)
    return comparison


def by_window(index, notes, coded):
    """A difference is put down to the visits if the same window over those found in the text gives the cohort."""
    comparison = Comparison("time window")
    written = {
        disease: [note for note in notes if note.id in ids]
        for disease in coded
        for ids in [set(index.cohort(f"({disease})[current]", unit="document").ids)]
    }

    def patients(earlier, later, days):
        return {a for a, first in earlier for b, then in later if a == b and 0 <= (then - first).days <= days}

    for first, then, days in ((a, b, days) for a in coded for b in coded if a != b for days in WINDOWS):
        question = f"({then}) WITHIN {days} DAYS AFTER ({first})"
        expected = patients(*([(case.patient, case.date) for case in coded[each]] for each in (first, then)), days)
        by_text = patients(*([(note.patient_id, note.date) for note in written[each]] for each in (first, then)), days)

        def explain(id, missed, by_text=by_text):
            if missed == (id in by_text):
                return "a fault in the window itself"
            return "follows from a visit that is missed" if missed else "follows from a visit that is added"

        comparison.add(question, set(index.cohort(question).ids), expected, explain)
    return comparison


def main():
    notes = [replace(record.document, codes=()) for record in read_records(EXPORT)]
    print(f"{len(notes):,} notes of {len({note.patient_id for note in notes})} patients\n")
    known = list(conditions())
    coded = {disease: [each for each in known if re.search(names, each.name)] for disease, names in DISEASES.items()}
    folder = WORK / "synthea.idx"
    shutil.rmtree(folder, ignore_errors=True)
    WORK.mkdir(parents=True, exist_ok=True)
    with medsift.Index.build(folder, notes, vectors=False) as index:
        comparisons = [by_unit(index, unit, notes, coded) for unit in ("patient", "visit")]
        comparisons.append(by_window(index, notes, coded))
    print_table(
        ["Cohorts by", "Questions", "Coded", "Also found in the text", "Differences"],
        [
            [each.unit, each.questions, each.coded, each.agreed, "; ".join(f"{n} {why}" for why, n in counts) or "none"]
            for each in comparisons
            for counts in [each.differences.most_common()]
        ],
    )


if __name__ == "__main__":
    main()
