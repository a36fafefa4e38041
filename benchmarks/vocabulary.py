"""The built-in vocabulary against NLM's full MeSH 2024 and the ICD code lists, and its speed.

python -m benchmarks.vocabulary
"""

import csv
import gzip
import os
import subprocess
import sys
import tempfile
import time
from collections import defaultdict

from lxml import etree

from benchmarks.common import DATA
from medsift.ontology.curation import natural_order, normal
from medsift.ontology.tables import rows
from medsift.ontology.vocabulary import Vocabulary

TERMINOLOGIES = DATA / "terminologies"
TIMED_OPEN = """
import time, numpy
start = time.process_time()
from medsift.ontology.vocabulary import Vocabulary
Vocabulary.builtin().concept(0)
print(time.process_time() - start)
"""


def mesh(name):
    with gzip.open(TERMINOLOGIES / "mesh2024" / f"{name}.tsv.gz", "rt", encoding="utf-8") as file:
        yield from csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)


def share(label, found):
    print(f"{label:<58}{sum(found) / len(found):.3f} of {len(found):,}")


def terms(vocabulary):
    names, concepts, _ = vocabulary.all_names()
    ids = [vocabulary.concept(number).id for number in range(len(vocabulary))]
    linked = defaultdict(set)
    for name, concept in zip(names, concepts.tolist(), strict=True):
        linked[normal(name)].add(ids[concept])
    found = defaultdict(list)
    for row in (row for row in mesh("terms") if row["permuted"] == "N"):
        curie = f"MESH:{row['descriptor_ui']}"
        held = linked[normal(row["term"])] | linked[normal(natural_order(row["term"]))]
        found[vocabulary.concept(vocabulary.number(curie)).type].append(curie in held)
        found["all types"].append(curie in held)
    for kind in ("all types", "problem", "chemical", "procedure", "test", "anatomy"):
        share(f"MeSH terms that lead to their descriptor: {kind}", found[kind])


def drug_classes(vocabulary):
    """NLM lists every action, however minor, and lacks classes for new drugs: agreement is not accuracy."""
    actions = defaultdict(set)
    for row in mesh("pharmacological_actions"):
        action = vocabulary.number(f"MESH:{row['action_ui']}")
        actions[f"MESH:{row['substance_ui']}"] |= {action, *vocabulary.ancestors(action)}
    classes = set().union(*actions.values())
    agreed = []
    for row in rows("drugs.tsv"):
        ours = {vocabulary.number(reference.split()[0]) for reference in row.items(1)} & classes
        if nlm := actions.get(row.cells[0].split()[0]):
            agreed += [each in nlm for each in ours]
    share("Our drug classes that NLM also gives the drug", agreed)


def codes(vocabulary):
    listed = (TERMINOLOGIES / "icd9cm" / "CMS32_DESC_LONG_DX.txt").read_text("latin-1").splitlines()
    nine = [f"ICD9:{line.split()[0]}" for line in listed if line[0].isdigit()]
    tabular = etree.parse(next((TERMINOLOGIES / "icd10cm").glob("*.xml")))
    ten = [f"ICD10:{name}" for name in tabular.xpath("//diag[not(diag)]/name/text()") if name < "S"]
    share("ICD-9-CM codes 001 to 999 with a concept", [vocabulary.from_code(code) is not None for code in nine])
    share("ICD-10-CM codes A to R with a concept", [vocabulary.from_code(code) is not None for code in ten])


def speed(vocabulary):
    with tempfile.TemporaryDirectory() as cache:
        for label in ("Compile on first use", "Import and open"):
            environment = os.environ | {"MEDSIFT_CACHE": cache}
            seconds = subprocess.check_output([sys.executable, "-c", TIMED_OPEN], env=environment)
            print(f"{label + ', CPU':<58}{float(seconds):.3f} s")
    neoplasms, times = vocabulary.heading("Neoplasms"), []
    for _ in range(20):
        fresh = Vocabulary.open(vocabulary.path)
        start = time.process_time()
        numbers, _ = fresh.descendants(neoplasms)
        times.append(time.process_time() - start)
    print(f"{f'The {len(numbers):,} descendants of Neoplasms, uncached, median':<58}{sorted(times)[10] * 1e3:.2f} ms")


if __name__ == "__main__":
    builtin = Vocabulary.builtin()
    print(f"{len(builtin):,} concepts, {len(builtin.all_names()[0]):,} names, {builtin.path.stat().st_size:,} bytes")
    for measure in (terms, drug_classes, codes, speed):
        measure(builtin)
