"""Kills a writer, or fills its disk, at random moments. A program of its own, since it forks."""

import os
import random
import resource
import shutil
import signal
import sys
import time
from pathlib import Path

import medsift
from medsift.api import maintenance
from medsift.api.building import update
from medsift.indexer import embedding, writer

writer.BATCH_CHARACTERS, writer.SEGMENT_TOKENS, embedding.CHUNK_TOKENS = 1500, 500, 200
FIRST = [{"id": f"n{at}", "patient_id": f"p{at % 5}", "text": f"Has gout, day {at}."} for at in range(20)]
SECOND = [{"id": f"n{at}", "patient_id": f"p{at % 5}", "text": f"Has asthma, day {at}."} for at in range(10, 40)]
STEPS = [lambda folder: update(folder, SECOND), lambda folder: maintenance.delete(folder, patients=["p1"])]


def state(folder):
    with medsift.Index.open(folder) as index:
        hits = [hit for word in ("gout", "asthma") for hit in index.search(word, 99, "lexical")]
        return len(index), sorted((hit.id, round(hit.score, 9), hit.text) for hit in hits)


def suffer(folder, fault, rng, seconds):
    child = os.fork()
    if not child:
        try:
            if fault == "full disk":
                resource.setrlimit(resource.RLIMIT_FSIZE, (int(2 ** rng.uniform(10, 19)),) * 2)
            for step in STEPS:
                step(folder)
        except (OSError, medsift.MedsiftError):
            os._exit(1)
        except BaseException:
            os._exit(2)
        os._exit(0)
    if fault == "kill":
        time.sleep(rng.uniform(0, seconds))
        os.kill(child, signal.SIGKILL)
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])


def main(scratch, fault, times):
    start, folder = scratch / "start", scratch / "index"
    update(start, FIRST)
    for _ in range(2):  # the second time, nothing has to be compiled
        shutil.rmtree(folder, ignore_errors=True)
        shutil.copytree(start, folder)
        states, seconds = [state(folder)], 0
        for step in STEPS:
            began = time.perf_counter()
            step(folder)
            seconds += time.perf_counter() - began
            states.append(state(folder))
    for seed in range(times):
        shutil.rmtree(folder)
        shutil.copytree(start, folder)
        status = suffer(folder, fault, random.Random(seed), seconds)
        assert status != 2, "an error that the command line would not explain"
        print(states.index(state(folder)), bool(status))
        for step in STEPS:
            step(folder)
        assert state(folder) == states[-1]
        assert maintenance.check(folder) == []
        assert not any(b"asthma, day 11" in path.read_bytes() for path in folder.iterdir())
        with medsift.Index.open(folder) as index:
            assert index.info()["vectors"] == len(index)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2], int(sys.argv[3]))
