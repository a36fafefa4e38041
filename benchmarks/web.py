"""The web server on the 74,130 abstracts: a results page, autocomplete, and 16 clients beside Pyserini's hybrid.

Each server runs in a process of its own, on a copy of the index, so that the audit trail of the original stays empty.
"""

import argparse
import http.client
import itertools
import os
import secrets
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from pathlib import Path
from urllib.parse import urlencode

import numpy as np
from flask import Flask, request

import medsift
from benchmarks import peers
from benchmarks.common import WORK, print_table, texts_of
from benchmarks.speed import ABSTRACTS, INDEX, WARM_UP, query_sets
from medsift.indexer.snapshot import Snapshot
from medsift.search.dense import Vectors
from medsift.webui import server
from medsift.webui.logs import discreet_logging

CLIENTS = 16
TOKEN = secrets.token_urlsafe()
PEER = "Pyserini + sentence-transformers + FAISS"


def serve_peer() -> None:
    """It is spared all that medsift does besides ranking: signing in, the audit trail, the total and snippets."""
    snapshot, texts = Snapshot(INDEX), texts_of(ABSTRACTS)
    # A flat index takes the same time whatever its vectors are.
    stack = peers.PyseriniHybrid(
        texts, WORK / "abstracts.pyserini", Vectors(snapshot).of(np.flatnonzero(snapshot.live))
    )
    app = Flask(__name__)

    @app.get("/api/search")
    def search() -> object:
        hits = stack.search(request.args["q"], 10)
        return {"hits": [{"id": id, "score": score, "snippet": texts[id][:300]} for id, score in hits]}

    with discreet_logging(), server.listen("127.0.0.1", 0) as listener:
        print(f"http://127.0.0.1:{listener.getsockname()[1]}/", flush=True)
        server.create_server(app, listener).run()


@contextmanager
def serving(*arguments: object) -> Iterator[str]:
    """Gives the server's host and port."""
    command, environment = [sys.executable, "-m", *map(str, arguments)], os.environ | {"MEDSIFT_TOKEN": TOKEN}
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield next(line for line in process.stdout if "http://" in line).split("http://")[1].strip("/\n")
        finally:
            process.terminate()


def ask(address: str, path: str, queries: Iterable[str]) -> tuple[list[float], int]:
    """The milliseconds that each answer took, to its last byte, and the number of errors."""
    times, errors = [], 0
    with closing(http.client.HTTPConnection(address, timeout=60)) as connection:
        for query in queries:
            began = time.perf_counter()
            try:
                connection.request(
                    "GET", f"{path}?{urlencode({'q': query})}", headers={"Authorization": f"Bearer {TOKEN}"}
                )
                answer = connection.getresponse()
                answer.read()
                errors += answer.status != 200
            except (OSError, http.client.HTTPException):
                connection.close()
                errors += 1
            times.append(1000 * (time.perf_counter() - began))
    return times, errors


def percentiles(times: list[float]) -> list[str]:
    return [f"{ms:.1f} ms" for ms in np.percentile(times, [50, 95])]


def one_client(address: str, sets: dict[str, list[str]], count: int) -> None:
    asked = {f"Results page with facets, {name}": ("/", queries) for name, queries in sets.items()}
    questions = next(iter(sets.values()))
    asked["Autocomplete"] = "/api/complete", [text[: 2 + at % len(text)] for at, text in enumerate(questions)]
    rows = []
    for name, (path, queries) in asked.items():
        times, errors = ask(address, path, queries[:count])
        rows.append([name, *percentiles(times), errors])
    print_table(["One client", "Median", "95th percentile", "Errors"], rows)


def under_load(address: str, path: str, queries: list[str], seconds: float) -> list[object]:
    ask(address, path, queries[:WARM_UP])
    began = time.perf_counter()

    def client(number: int) -> tuple[list[float], int]:
        own = itertools.cycle(queries[WARM_UP + number :: CLIENTS])
        return ask(address, path, itertools.takewhile(lambda _: time.perf_counter() - began < seconds, own))

    with ThreadPoolExecutor(CLIENTS) as pool:
        times, errors = zip(*pool.map(client, range(CLIENTS)), strict=True)
    every = [*itertools.chain(*times)]
    return [round(len(every) / (time.perf_counter() - began), 1), *percentiles(every), sum(errors)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=60, help="how long each load lasts")
    parser.add_argument("--queries", type=int, default=500, help="how many each row of the first table asks")
    parser.add_argument("--no-peer", action="store_true", help="leave Pyserini out")
    parser.add_argument("--serve-peer", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.serve_peer:
        serve_peer()
        return
    if not INDEX.exists():
        medsift.Index.build(INDEX, ABSTRACTS).close()
    with medsift.Index.open(INDEX) as index:
        if index.info()["vectors"] < len(index):
            raise SystemExit(f"{INDEX} lacks vectors; add them with: medsift index {INDEX}")
    sets = query_sets()
    mixed = [query for pair in zip(*sets.values(), strict=False) for query in pair]
    with tempfile.TemporaryDirectory(dir=WORK) as scratch:
        copy = shutil.copytree(INDEX, Path(scratch) / INDEX.name)
        with serving("medsift", "serve", copy, "--port", 0) as address:
            one_client(address, sets, options.queries)
            paths = {"medsift, results page": "/", "medsift, JSON": "/api/search"}
            rows = [[name, *under_load(address, path, mixed, options.seconds)] for name, path in paths.items()]
    if not options.no_peer:
        with serving("benchmarks.web", "--serve-peer") as address:
            rows.append([f"{PEER}, JSON", *under_load(address, "/api/search", mixed, options.seconds)])
        rows.append(["Lead, JSON", f"{rows[1][1] / rows[2][1]:.1f}x", "", "", ""])
    header = [
        f"{CLIENTS} clients for {options.seconds:g} s",
        "Requests a second",
        "Median",
        "95th percentile",
        "Errors",
    ]
    print_table(header, rows)


if __name__ == "__main__":
    main()
