"""Compiles a generated SNOMED CT release of real size, annotator included, and opens the result.

    python -m benchmarks.terminologies [CONCEPTS]

The release is made up. Its names are built from the built-in vocabulary's, so that many must be merged or curated.
"""

import json
import os
import random
import subprocess
import sys
import tempfile
import time
import zipfile
from collections.abc import Iterator
from itertools import count
from pathlib import Path

from benchmarks.common import WORK, print_table
from medsift.ontology.vocabulary import Vocabulary

CONCEPTS = 370_000
MODULE, FIRST_ID = 900000000000207008, 100_000_000
COMMON = "id\teffectiveTime\tactive\tmoduleId\t"
HEADERS = {
    "sct2_Concept_Snapshot": "definitionStatusId",
    "sct2_Description_Snapshot-en": "conceptId\tlanguageCode\ttypeId\tterm\tcaseSignificanceId",
    "sct2_Relationship_Snapshot": "sourceId\tdestinationId\trelationshipGroup\ttypeId\t"
    "characteristicTypeId\tmodifierId",
    "der2_cRefset_LanguageSnapshot-en": "refsetId\treferencedComponentId\tacceptabilityId",
}
CONCEPT, DESCRIPTION, RELATIONSHIP, LANGUAGE = HEADERS
TAGS = {"problem": "disorder", "procedure": "procedure", "chemical": "substance", "anatomy": "body structure"}
TAGS |= {"organism": "organism", "other": "qualifier value"}
WEIGHTS = (35, 18, 14, 11, 9, 13)

COMPILE = """
import json, resource, sys, time
from medsift.annotator.annotator import Annotator
from medsift.ontology.vocabulary import Vocabulary
times = [time.process_time()]
vocabulary = Vocabulary.with_terminologies(sys.argv[1:])
times.append(time.process_time())
annotator = Annotator.builtin(None, vocabulary)
times.append(time.process_time())
peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024
print(json.dumps([times[1] - times[0], times[2] - times[1], peak, str(vocabulary.path), str(annotator.path)]))
"""


def rows(size: int) -> Iterator[tuple[str, str]]:
    """Four descriptions a concept, each in two dialects; one to three parents; and five other relationships."""
    rng, vocabulary, ids = random.Random(1), Vocabulary.builtin(), count(10 * FIRST_ID)
    known = {kind: [] for kind in TAGS}
    for concept in map(vocabulary.concept, range(len(vocabulary))):
        if concept.type in known and "," not in concept.name and concept.name.count(" ") < 3:
            known[concept.type].append(concept.name)
    words = sorted({word.lower() for names in known.values() for name in names for word in name.split()})
    # Words that are names themselves would have most of the generated names set aside, and spare the annotator.
    words = [word for word in words if word.isalpha() and vocabulary.named(word) is None]
    earlier = {kind: [] for kind in TAGS}

    def row(file: str, *cells: object, active: int = 1, id: int = 0) -> tuple[str, str]:
        return file, "\t".join(map(str, (id or next(ids), 20250101, active, MODULE, *cells))) + "\r\n"

    for code in range(FIRST_ID, FIRST_ID + size):
        [kind] = rng.choices(list(TAGS), WEIGHTS)
        peers = earlier[kind]
        # Parents are neighbours about a quarter of the way back, which gives some ten levels.
        near = {len(peers) // 4 + rng.randrange(-3, 4) for _ in range(rng.randint(1, 3))}
        parents = [peers[place] for place in sorted(near) if 0 <= place < len(peers)]
        head = parents[0][1] if parents and rng.random() < 0.8 else rng.choice(known[kind])
        names = [" ".join([*rng.choices(words, k=rng.randint(1, 4)), head.lower()]).capitalize() for _ in range(3)]
        if not parents or head != parents[0][1]:
            names[0] = head
        peers.append((code, head))
        yield row(CONCEPT, 900000000000074008, id=code)
        for place, name in enumerate([f"{names[0]} ({TAGS[kind]})", *names, *names[:1] * (code % 18 == 0)]):
            description, type = next(ids), 900000000000013009 if place else 900000000000003001
            yield row(DESCRIPTION, code, "en", type, name, 900000000000448009, id=description, active=int(place < 4))
            for dialect in (900000000000509007, 900000000000508004):
                yield row(LANGUAGE, dialect, description, 900000000000548007 if place < 2 else 900000000000549004)
        others = [(rng.randrange(FIRST_ID, code + 1), 363698007) for _ in range(5)]
        for target, type in [*((parent, 116680003) for parent, _ in parents), *others]:
            yield row(RELATIONSHIP, code, target, 0, type, 900000000000011006, 900000000000451002)


def release(size: int) -> Path:
    path = WORK / f"SnomedCT_Generated_{size}.zip"
    if not path.exists():
        files = {name: [f"{COMMON}{columns}\r\n"] for name, columns in HEADERS.items()}
        for name, line in rows(size):
            files[name].append(line)
        WORK.mkdir(parents=True, exist_ok=True)
        with zipfile.ZipFile(path.with_suffix(".part"), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            for name, lines in files.items():
                archive.writestr(f"Snapshot/{name}_INT_20250101.txt", "".join(lines))
        path.with_suffix(".part").rename(path)
    return path


def compiled(cache: str, *paths: Path) -> list:
    """In a process of its own, with its own cache."""
    environment = os.environ | {"MEDSIFT_CACHE": cache}
    return json.loads(subprocess.check_output([sys.executable, "-c", COMPILE, *map(str, paths)], env=environment))


def opening_ms(vocabulary_path: str, annotator_path: str) -> float:
    from medsift.annotator.annotator import Annotator

    times = []
    for _ in range(20):
        start = time.perf_counter()
        vocabulary = Vocabulary.open(vocabulary_path)
        Annotator.open(annotator_path, vocabulary)
        vocabulary.named("heart failure")
        times.append(time.perf_counter() - start)
    return min(times) * 1000


def main() -> None:
    size = int(sys.argv[1]) if len(sys.argv) > 1 else CONCEPTS
    # Generated apart, since a child's peak memory starts from its parent's.
    subprocess.run([sys.executable, "-c", f"from {__spec__.name} import release; release({size})"], check=True)
    table = []
    with tempfile.TemporaryDirectory() as cache:
        for label, paths in (("Built in", ()), (f"With {size:,} generated concepts", (release(size),))):
            merging, matching, peak, *files = compiled(cache, *paths)
            vocabulary, megabytes = Vocabulary.open(files[0]), sum(Path(file).stat().st_size for file in files) / 1e6
            sizes = f"{len(vocabulary):,}", f"{len(vocabulary.all_names()[0]):,}", f"{megabytes:.0f} MB"
            costs = f"{merging:.0f} s", f"{matching:.0f} s", f"{peak / 1e9:.1f} GB", f"{opening_ms(*files):.1f} ms"
            table.append((label, *sizes, *costs))
    print_table(("", "Concepts", "Matched names", "Files", "Vocabulary", "Annotator", "Peak memory", "Opening"), table)


if __name__ == "__main__":
    main()
