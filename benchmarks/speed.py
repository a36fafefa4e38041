"""Indexing, encoding and searching the 74,130 abstracts, side by side with the peers. Run nothing else meanwhile."""

import argparse
import random
import re
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np

import medsift
from benchmarks import peers
from benchmarks.common import DATA, WORK, print_table, texts_of
from medsift.api.evaluation import read_topics
from medsift.corpora.reading import read_records
from medsift.indexer.encoder import DEFAULT_MODEL, load_encoder
from medsift.indexer.passages import passages
from medsift.indexer.snapshot import Snapshot
from medsift.search.dense import DenseRanker, Vectors

ABSTRACTS = DATA / "speed" / "abstracts.jsonl.gz"
INDEX = WORK / "abstracts.idx"
WARM_UP, TIMED, BLOCK = 100, 1000, 250
_MEASURE = """
import resource, subprocess, sys, time
began = time.perf_counter()
subprocess.run(sys.argv[1:], capture_output=True, check=True)
print(time.perf_counter() - began, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def query_sets() -> dict[str, list[str]]:
    """Real questions and claims, each asked once. Quotes are dropped, since the peers here would ignore them."""
    sets = {}
    for name, least_words in (("nfcorpus", 3), ("scifact", 1)):
        topics = read_topics(DATA / "retrieval" / name / "queries.jsonl")
        texts = sorted(
            {re.sub('["\u201c\u201d]', "", topic.text) for topic in topics if len(topic.text.split()) >= least_words}
        )
        random.Random(0).shuffle(texts)
        del texts[WARM_UP + TIMED :]
        sets[f"{np.mean([len(text.split()) for text in texts]):.0f} words"] = texts
    return sets


def race(systems: dict[str, Callable[[str], object]], queries: Sequence[str]) -> dict[str, float]:
    """Mean milliseconds a query. The systems take turns, so that a drift in the machine's speed hits all alike."""
    seconds = dict.fromkeys(systems, 0.0)
    for start, stop in pairwise([0, *range(WARM_UP, len(queries), BLOCK), len(queries)]):
        for name, search in systems.items():
            time.sleep(0.1)  # lets the last one's spinning threads go to sleep
            began = time.perf_counter()
            for query in queries[start:stop]:
                search(query)
            seconds[name] += (time.perf_counter() - began) * (start >= WARM_UP)
    return {name: 1000 * total / (len(queries) - WARM_UP) for name, total in seconds.items()}


def print_races(title: str, systems: dict[str, Callable[[str], object]]) -> None:
    rows = []
    for name, queries in query_sets().items():
        ours, *theirs = race(systems, queries).values()
        rows.append([name, *(f"{ms:.3g} ms" for ms in (ours, *theirs)), f"{min(theirs) / ours:.1f}x"])
    print_table([title, *systems, "Lead"], rows)


def lexical() -> None:
    index, texts = medsift.Index.build(INDEX, ABSTRACTS, vectors=False), texts_of(ABSTRACTS)
    bm25s, tantivy = peers.Bm25s(texts), peers.Tantivy(texts)
    systems = {
        "medsift": lambda query: [hit.id for hit in index.search(query, 10, "lexical")],
        "bm25s (numba)": lambda query: bm25s.search(query, 10),
        "tantivy": lambda query: tantivy.search(query, 10),
    }
    print_races("Lexical top 10", systems)


def hybrid() -> None:
    index = medsift.Index.build(INDEX, ABSTRACTS)
    snapshot = Snapshot(INDEX)
    # A flat index takes the same time whatever its vectors are, and encoding them its own way takes an hour.
    vectors = Vectors(snapshot).of(np.flatnonzero(snapshot.live))
    stack = peers.PyseriniHybrid(texts_of(ABSTRACTS), WORK / "abstracts.pyserini", vectors)
    systems = {
        "medsift": lambda query: [hit.id for hit in index.search(query)],
        "Pyserini + sentence-transformers + FAISS": lambda query: stack.search(query, 10),
    }
    print_races("Hybrid top 10", systems)


def recall() -> None:
    medsift.Index.build(INDEX, ABSTRACTS).close()
    snapshot, encoder, rows = Snapshot(INDEX), load_encoder(DEFAULT_MODEL), []
    vectors, everything = Vectors(snapshot), np.flatnonzero(snapshot.live)
    for name, queries in query_sets().items():
        shares = []
        for query in queries[:500]:
            ranker = DenseRanker(vectors, encoder.encode_query(query))
            tenth = np.sort(np.nan_to_num(ranker.scores(everything), nan=-1))[-10]
            shares.append(np.mean(ranker.top(10, None)[1] >= tenth))
        rows.append([name, f"{np.mean(shares):.3f}"])
    print_table(["Dense top 10", "Recall against exact search"], rows)


def measured(command: Sequence[object]) -> tuple[float, float]:
    """Seconds and peak gigabytes of a whole command."""
    # Through a small process, since a child's peak starts from its parent's size.
    done = subprocess.run([sys.executable, "-c", _MEASURE, *map(str, command)], capture_output=True, check=True)
    seconds, kilobytes = map(float, done.stdout.split())
    return seconds, kilobytes / 1e6


def indexing() -> None:
    scratch = WORK / "indexing"
    collection = peers.pyserini_input(texts_of(ABSTRACTS), WORK / "abstracts.pyserini" / "input")
    commands = {
        "medsift, annotating": [sys.executable, "-m", "medsift", "index", scratch, ABSTRACTS, "--no-vectors"],
        "Pyserini, plain": peers.pyserini_index_command(collection, scratch),
    }
    runs: dict[str, list[tuple[float, float]]] = {name: [] for name in commands}
    for _ in range(3):
        for name, command in commands.items():
            shutil.rmtree(scratch, ignore_errors=True)
            runs[name].append(measured(command))
    shutil.rmtree(scratch)
    ours, theirs = medians = [np.median(measures, axis=0) for measures in runs.values()]
    rows = [[name, f"{seconds:.1f} s", f"{peak:.2f} GB"] for name, (seconds, peak) in zip(runs, medians, strict=True)]
    print_table(["Indexing, median of 3", "Time", "Peak memory"], [*rows, ["ratio", f"{ours[0] / theirs[0]:.2f}", ""]])


def encoding() -> None:
    documents = random.Random(0).sample([record.document for record in read_records(ABSTRACTS)], 600)
    texts = [text for document in documents for text in passages(document.title, document.text)]
    encoders = {
        "medsift": load_encoder(DEFAULT_MODEL).encode_passages,
        "sentence-transformers": peers.sentence_transformer().encode,
    }
    rates, vectors = [], []
    for encode in encoders.values():
        encode(texts[:32])
        began = time.perf_counter()
        vectors.append(encode(texts))
        rates.append(len(texts) / (time.perf_counter() - began))
    cosine = np.mean(np.sum(vectors[0] * vectors[1], axis=1))
    row = [
        f"{len(texts):,} passages",
        *(f"{rate:.0f} a second" for rate in rates),
        f"{rates[0] / rates[1]:.1f}x",
        f"{cosine:.3f}",
    ]
    print_table(["Encoding", *encoders, "Lead", "Mean cosine"], [row])


def main() -> None:
    parts = {part.__name__: part for part in (indexing, lexical, encoding, recall, hybrid)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=[*parts], help=", ".join(parts))
    for name in parser.parse_args().parts:
        parts[name]()


if __name__ == "__main__":
    main()
