"""How long cohorts take over 100,000 dated notes, recombined from the sentences of MTSamples."""

import argparse
import datetime
import json
import random
import re
import shutil
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from statistics import median

import medsift
from benchmarks.common import DATA, WORK, print_table

NOTES, SENTENCES = 100_000, 30
PEOPLE = ["women over 50", "men over 40", "adults", "women", "patients under 65", "elderly patients"]
PROBLEMS_AND_DRUGS = {
    "hypertension": "beta blockers",
    "diabetes": "insulin",
    "cancer": "opioids",
    "heart failure": "diuretics",
    "asthma": "albuterol",
    "depression": "antidepressants",
    "pneumonia": "antibiotics",
    "anemia": "proton pump inhibitors",
    "atrial fibrillation": "anticoagulants",
    "coronary artery disease": "statins",
    "stroke": "warfarin",
    "back pain": "NSAIDs",
    "arthritis": "corticosteroids",
    "kidney disease": "ACE inhibitors",
    "chest pain": "aspirin",
    "infection": "acetaminophen",
    "obesity": "metformin",
    "fracture": "calcium channel blockers",
    "hypothyroidism": "benzodiazepines",
    "seizures": "gabapentin",
}
DESCRIBED = ["enlarged heart", "tortuous aorta", "swollen left knee", "poor appetite", "elevated liver enzymes"]


def notes() -> Iterator[dict[str, object]]:
    """A patient's notes draw mostly on three transcriptions, so sentences recur as they do when copied forward."""
    with (DATA / "notes" / "mtsamples" / "mtsamples.jsonl").open(encoding="utf-8") as lines:
        texts = [re.split(r"(?<=[.])\s+", json.loads(line)["text"]) for line in lines]
    texts, chance = [sentences for sentences in texts if len(sentences) >= 10], random.Random(1)
    everything, seen, patient = [sentence for sentences in texts for sentence in sentences], set(), 0
    while True:
        patient += 1
        own = [sentence for sentences in chance.sample(texts, 3) for sentence in sentences]
        day = datetime.date(2015, 1, 1) + datetime.timedelta(chance.randrange(2000))
        facts = {
            "patient_id": f"p{patient}",
            "sex": chance.choice("FM"),
            "birth_date": f"{chance.randint(1930, 2010)}-06-15",
        }
        for _ in range(chance.randint(1, 9)):
            day += datetime.timedelta(chance.randrange(90))
            text = " ".join(chance.sample(own, SENTENCES - 3) + chance.sample(everything, 3))
            if hash(text) not in seen:
                seen.add(hash(text))
                yield {"id": f"n{len(seen)}", "visit_id": f"v{patient}-{day}", "date": str(day), "text": text, **facts}
            if len(seen) == NOTES:
                return


def measure(index: medsift.Index) -> dict[str, list[float]]:
    """Milliseconds. No criterion has been asked before in this process."""
    taken = defaultdict(list)

    def timed(name: str, work: Callable[..., object], *arguments: object) -> object:
        start = time.perf_counter()
        result = work(*arguments)
        taken[name].append(1000 * (time.perf_counter() - start))
        return result

    def counted(criteria: str) -> object:
        len(cohort := index.cohort(criteria))
        return cohort

    timed("The first cohort after opening", counted, "men over 30 with gout, not on allopurinol")
    counted("gout[at least 2 notes] AND (colchicine AFTER gout) AND (red NEAR toe)").to_bytes(evidence=True)
    for at, (problem, drug) in enumerate(PROBLEMS_AND_DRUGS.items()):
        cohort = timed("Three criteria, counted", counted, f"{PEOPLE[at % len(PEOPLE)]} with {problem}, not on {drug}")
        timed("... then attrition", getattr, cohort, "attrition")
        timed("... then age and sex", getattr, cohort, "demographics")
        timed("... then 20 members' evidence", lambda c: [member.to_dict(True) for member in c.members(0, 20)], cohort)
        timed("... then the CSV", cohort.to_bytes)
        timed("A time window", counted, f"{drug} within 30 days after {problem}")
        timed("A count of notes", counted, f"{problem} in at least 2 notes")
    for words in DESCRIBED:
        timed("A finding in the user's own words", counted, f"women with {words}, not on aspirin")
    return taken


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--keep", action="store_true", help="use the index of the last run")
    folder = WORK / "cohort-speed.idx"
    if not parser.parse_args().keep:
        shutil.rmtree(folder, ignore_errors=True)
        medsift.Index.build(folder, notes(), vectors=False).close()
    with medsift.Index.open(folder) as index:
        rows = [(name, f"{median(times):.0f}", f"{max(times):.0f}") for name, times in measure(index).items()]
        print_table([f"{len(index):,} notes, {index.counts.patients:,} patients", "Median, ms", "Slowest, ms"], rows)


if __name__ == "__main__":
    main()
