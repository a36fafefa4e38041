"""Negation on the NegEx kit, linking on BC5CDR, and words read per second, with medspaCy beside them.

python -m benchmarks.annotation [--medspacy PYTHON]

medspaCy needs an environment of its own: give its interpreter, or set MEDSIFT_MEDSPACY_PYTHON.
"""

import argparse
import gzip
import itertools
import json
import os
import re
import subprocess
import time
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from benchmarks.common import DATA, print_table
from medsift.annotator.annotator import Annotator
from medsift.ontology.vocabulary import TYPES
from medsift.text.tokens import tokenize

BATCH = 1000
PEER_NOTES = 100  # medspaCy is timed on every so-manyth note, to keep the run short


@dataclass(frozen=True)
class Finding:
    number: int
    sentence: str
    start: int
    end: int
    negated: bool


def negex_findings() -> list[Finding]:
    """The kit puts each finding in capitals, which would give it away, so the capitals are removed."""
    findings = []
    for line in (DATA / "annotation/negex/sentences.tsv").read_text().splitlines()[1:]:
        number, words, sentence, label, *_ = line.split("\t")
        pattern = r"\s+".join(map(re.escape, words.split()))
        found = re.search(pattern.upper().replace(r"\S+", r"\s+"), sentence) or re.search(pattern, sentence, re.I)
        if found and not sentence.isupper():
            written = " ".join(words.split())
            sentence = sentence[: found.start()] + written + sentence[found.end() :]
            span = (found.start(), found.start() + len(written))
        else:
            span = found.span() if found else (0, 0)  # a finding that its sentence lacks counts as affirmed
        findings.append(Finding(int(number), sentence, *span, label == "Negated"))
    return findings


def negations(annotator: Annotator, findings: list[Finding]) -> list[bool]:
    read = annotator.annotate(tokenize([finding.sentence for finding in findings]), "note")
    spans = ([(finding.start, finding.end)] for finding in findings)
    return [annotator.mentions(read, at, span)[0].status == "absent" for at, span in enumerate(spans)]


def f1(found: set, true: set) -> tuple[float, float, float]:
    right = len(found & true)
    return right / max(len(found), 1), right / len(true), 2 * right / (len(found) + len(true))


def negation_scores(findings: list[Finding], said: list[bool], half: int | None = None) -> tuple[float, float, float]:
    """Half 0 is the one whose errors were read. A sentence's findings all fall in one half."""
    halves = {}
    for finding in findings:
        halves.setdefault(" ".join(finding.sentence.lower().split()), len(halves) % 2)
    pairs = [
        (finding, negated)
        for finding, negated in zip(findings, said, strict=True)
        if half in (None, halves[" ".join(finding.sentence.lower().split())])
    ]
    return f1({finding for finding, negated in pairs if negated}, {finding for finding, _ in pairs if finding.negated})


def bc5cdr(name: str) -> tuple[dict[str, str], dict[str, set[tuple[str, str]]]]:
    """Each abstract's text, and for each type its pairs of abstract and MeSH id."""
    texts, true = defaultdict(str), defaultdict(set)
    for line in (DATA / f"annotation/bc5cdr/CDR_{name}Set.PubTator.txt").read_text().splitlines():
        if found := re.match(r"(\d+)\|[ta]\|(.*)", line):
            texts[found[1]] += found[2] + "\n\n"
        elif len(cells := line.split("\t")) >= 6:
            true[cells[4]] |= {(cells[0], f"MESH:{id}") for id in cells[5].split("|") if id != "-1"}
    return texts, true


def links(annotator: Annotator, texts: dict[str, str]) -> dict[str, set[tuple[str, str]]]:
    read, found = annotator.annotate(tokenize(list(texts.values())), "article"), defaultdict(set)
    for at, pmid in enumerate(texts):
        for mention in annotator.mentions(read, at):
            if mention.concept.startswith("MESH:"):
                found[{"problem": "Disease", "chemical": "Chemical"}.get(mention.type)].add((pmid, mention.concept))
    return found


def words_per_second(texts: list[str], kind: str) -> float:
    """From characters to arrays, on one core, by an annotator that has met no word yet."""
    Annotator.builtin().annotate(tokenize(texts[:1]), kind)  # loads the compiled kernels
    annotator, started = Annotator.builtin(), time.process_time()
    for at in range(0, len(texts), BATCH):
        annotator.annotate(tokenize(texts[at : at + BATCH]), kind)
    return sum(len(text.split()) for text in texts) / (time.process_time() - started)


def question_microseconds(annotator: Annotator) -> float:
    lines = (DATA / "retrieval/nfcorpus/queries.jsonl").read_text().splitlines()
    questions = [json.loads(line)["text"] for line in lines]
    annotator.read_question("chest pain")
    times = []
    for question in questions:
        started = time.perf_counter()
        annotator.read_question(question)
        times.append(time.perf_counter() - started)
    return sorted(times)[len(times) // 2] * 1e6


def run_medspacy(python: str, annotator: Annotator, findings: list[Finding], notes: list[str]) -> dict:
    """It is given the vocabulary's names of problems and drugs to match."""
    names, concepts, priorities = annotator.vocabulary.all_names()
    wanted = {TYPES.index("problem"), TYPES.index("chemical")}
    types = annotator.vocabulary.types[concepts].tolist()
    terms = [name for name, kind, rank in zip(names, types, priorities, strict=True) if kind in wanted and rank <= 3]
    job = {"terms": terms, "notes": notes, "findings": [(one.sentence, one.start, one.end) for one in findings]}
    script = Path(__file__).with_name("annotation_medspacy.py")
    done = subprocess.run([python, "-I", script], input=json.dumps(job), stdout=subprocess.PIPE, text=True, check=True)
    return json.loads(done.stdout.splitlines()[-1]) | {"terms": len(terms)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--medspacy", default=os.environ.get("MEDSIFT_MEDSPACY_PYTHON"), metavar="PYTHON")
    python = parser.parse_args().medspacy
    annotator, findings = Annotator.builtin(), negex_findings()
    notes = [json.loads(line)["text"] for line in (DATA / "notes/mtsamples/mtsamples.jsonl").read_text().splitlines()]
    with gzip.open(DATA / "speed/abstracts.jsonl.gz", "rt") as lines:
        abstracts = [json.loads(line)["text"] for line in itertools.islice(lines, 20_000)]
    peer = run_medspacy(python, annotator, findings, notes[:: len(notes) // PEER_NOTES]) if python else None

    said = {"medsift": negations(annotator, findings)} | ({"medspaCy": peer["negated"]} if peer else {})
    halves = {"all": None, "errors read": 0, "held out": 1}
    rows = [(who, part, negation_scores(findings, said[who], half)) for who in said for part, half in halves.items()]
    print_table(["NegEx kit", "Part", "P", "R", "F1"], [(*row[:2], *(f"{x:.3f}" for x in row[2])) for row in rows])

    texts, true = bc5cdr("Development")
    found = links(annotator, texts)
    scores = [(kind, *(f"{x:.3f}" for x in f1(found[kind], true[kind]))) for kind in ("Disease", "Chemical")]
    print_table(["BC5CDR development set, MeSH ids per abstract", "P", "R", "F1"], scores)

    ours = words_per_second(notes, "note")
    speeds = [
        ("medsift, notes", f"{ours:,.0f}"),
        ("medsift, abstracts", f"{words_per_second(abstracts, 'article'):,.0f}"),
    ]
    if peer:
        speeds.append((f"medspaCy with {peer['terms']:,} terms, notes", f"{peer['speed']:,.0f}"))
        speeds.append(("ratio on notes", f"{ours / peer['speed']:.0f}x"))
    print_table(["One core", "Words a second"], speeds)
    print(f"A question not seen before takes {question_microseconds(annotator):.0f} microseconds (median).")


if __name__ == "__main__":
    main()
