"""Ranking quality of each mode on the public collections, with Pyserini beside it."""

import argparse
from collections.abc import Callable, Iterator
from functools import partial

import medsift
from benchmarks.common import DATA, WORK, print_table, texts_of
from benchmarks.peers import PyseriniHybrid, Ranking
from medsift.api.evaluation import read_qrels, read_topics

# Each collection's topics for tuning, where it has any. All are reported on "test".
COLLECTIONS = {"nfcorpus": "dev", "scifact": "train", "medlars": None, "sigir2016-trials": "dev", "openi": None}
MODES = ("lexical", "concept", "ontology", "dense", "hybrid")
MEASURES = {"ndcg_cut_10": "nDCG@10", "map": "MAP", "bpref": "bpref", "Rprec": "R-precision"}
DEPTH = 1000


def systems(name: str, arguments: argparse.Namespace) -> Iterator[tuple[str, Callable[[str], Ranking]]]:
    index = medsift.Index.build(WORK / f"{name}.idx", DATA / "retrieval" / name)
    settings = medsift.Settings().changed(*arguments.set)

    def search(mode: str, text: str) -> Ranking:
        return [(hit.id, hit.score) for hit in index.search(text, DEPTH, mode, settings=settings, plain=True)]

    for mode in arguments.modes:
        yield mode, partial(search, mode)
    if arguments.peers:
        peer = PyseriniHybrid(texts_of(DATA / "retrieval" / name), WORK / f"{name}.pyserini")
        yield "Pyserini BM25", partial(peer.bm25, k=DEPTH)
        yield "Pyserini hybrid", partial(peer.search, k=DEPTH)


def rows(name: str, split: str, arguments: argparse.Namespace) -> Iterator[list[str]]:
    qrels = read_qrels(DATA / "retrieval" / name / "qrels" / f"{split}.tsv")
    topics = [topic for topic in read_topics(DATA / "retrieval" / name / "queries.jsonl") if topic.id in qrels]
    for system, search in systems(name, arguments):
        # Scored by rank, as a written run is, so that ties do not fall to the order of the ids.
        run = {topic.id: {id: -rank for rank, (id, _) in enumerate(search(topic.text))} for topic in topics}
        scores = medsift.evaluate(qrels, run, MEASURES, complete=True)
        yield [f"{name} ({split})", system, *(f"{scores[measure]:.3f}" for measure in MEASURES)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("collections", nargs="*", default=[*COLLECTIONS])
    parser.add_argument("--modes", nargs="*", default=MODES)
    parser.add_argument("--set", action="append", default=[], metavar="NAME=VALUE")
    parser.add_argument("--tuning", action="store_true", help="use the train and dev topics")
    parser.add_argument("--no-peers", dest="peers", action="store_false")
    arguments = parser.parse_args()
    splits = {name: COLLECTIONS[name] if arguments.tuning else "test" for name in arguments.collections}
    table = [row for name, split in splits.items() if split for row in rows(name, split, arguments)]
    print_table(["Collection", "System", *MEASURES.values()], table)


if __name__ == "__main__":
    main()
