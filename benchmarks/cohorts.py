"""Cohorts from plain questions: set F1 on the Open-i reports, and precision of the TREC Medical topics on MTSamples."""

import argparse
import csv
import hashlib
import json
import shutil
import time
from collections import Counter
from pathlib import Path
from statistics import mean, median

import medsift
from benchmarks.common import DATA, WORK, print_table
from medsift.annotator.annotator import Annotator
from medsift.api.evaluation import read_qrels, read_topics
from medsift.query.reading import read_query
from medsift.query.syntax import is_strict

TREC_TOPICS = DATA / "topics" / "trec-medical-records" / "topics2011.tsv"
LABELS = Path(__file__).with_name("mtsamples_labels.tsv")
JUDGEMENTS = ("right", "setting", "wrong")
NOTES_READ = 20


def fresh_index(name: str, sources: object) -> medsift.Index:
    """Built anew each time, since the annotator's rules may have changed."""
    folder = WORK / f"{name}.cohorts.idx"
    shutil.rmtree(folder, ignore_errors=True)
    return medsift.Index.build(folder, sources, vectors=False)


def openi() -> None:
    folder = DATA / "retrieval" / "openi"
    qrels, rows = read_qrels(folder / "qrels" / "test.tsv"), []
    with fresh_index("openi", folder) as index:
        for topic in read_topics(folder / "queries.jsonl"):
            found = set(index.cohort(topic.text, include_possible=True).ids)
            relevant = {id for id, grade in qrels[topic.id].items() if grade > 0}
            right = len(found & relevant)
            scores = right / max(len(found), 1), right / len(relevant), 2 * right / (len(found) + len(relevant))
            rows.append((topic.text, len(relevant), len(found), *scores))
    rows.append(("Mean", "", "", *(mean(row[column] for row in rows) for column in (3, 4, 5))))
    header = ["Open-i", "Coded", "Found", "Precision", "Recall", "F1"]
    print_table(header, [(*row[:3], *(f"{score:.3f}" for score in row[3:])) for row in rows])


def mtsamples(show_unlabelled: bool) -> None:
    with (DATA / "notes" / "mtsamples" / "mtsamples.jsonl").open(encoding="utf-8") as lines:
        notes = [{"id": str(row["id"]), "text": row["text"]} for row in map(json.loads, lines) if row["text"].strip()]
    with LABELS.open(encoding="utf-8") as lines:
        table = csv.DictReader((line for line in lines if not line.startswith("#")), delimiter="\t")
        labels = {(row["topic"], row["note"]): row["label"] for row in table}
    rows, total = [], Counter()
    with fresh_index("mtsamples", [note | {"patient_id": note["id"]} for note in notes]) as index:
        for topic in read_topics(TREC_TOPICS):
            cohort = index.cohort(topic.text)
            # An order that has nothing to do with the notes, and that keeps most of the sample when a cohort changes.
            sample = sorted(cohort, key=lambda member: hashlib.sha256(member.id.encode()).digest())[:NOTES_READ]
            counts = Counter(labels.get((topic.id, member.id), "") for member in sample)
            total += counts
            rows.append((topic.id, len(cohort), *(counts[label] for label in (*JUDGEMENTS, ""))))
            for member in sample:
                if show_unlabelled and (topic.id, member.id) not in labels:
                    sentences = {each.sentence: None for finding in member.findings for each in finding.evidence[:3]}
                    print(topic.id, member.id, *(" ".join(each.split()) for each in sentences), sep="\t")
    print_table(["Topic", "Admitted", "Right", "Right but for the setting", "Wrong", "Unlabelled"], rows)
    read = sum(total[label] for label in JUDGEMENTS)
    print(f"Model-labelled precision over {read} notes read; {total['']} more admitted notes have no label.")
    print(f"  As the topics are written: {total['right'] / read:.3f}")
    print(f"  With the setting of care set aside, as the readings do: {(read - total['wrong']) / read:.3f}")
    print(f"{sum(not row[1] for row in rows)} of the {len(rows)} topics admit nobody.\n")


def reading_speed() -> None:
    annotator, questions = Annotator.builtin(), [topic.text for topic in read_topics(TREC_TOPICS)]
    rows = []
    for name, work in (("is_strict", is_strict), ("read_query", lambda text: read_query(text, annotator))):
        seconds = []
        for question in questions:
            work(question)
            start = time.process_time()
            for _ in range(200):
                work(question)
            seconds.append((time.process_time() - start) / 200)
        rows.append((name, f"{median(seconds) * 1e6:.1f}", f"{max(seconds) * 1e6:.1f}"))
    print_table(["Microseconds of CPU for a TREC topic, warm", "Median", "Slowest"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=["openi", "mtsamples", "speed"])
    parser.add_argument("--unlabelled", action="store_true", help="print the evidence of notes that have no label")
    arguments = parser.parse_args()
    WORK.mkdir(parents=True, exist_ok=True)
    parts = {"openi": openi, "mtsamples": lambda: mtsamples(arguments.unlabelled), "speed": reading_speed}
    for name, part in parts.items():
        if arguments.only in (None, name):
            part()


if __name__ == "__main__":
    main()
