"""medspaCy's side of benchmarks.annotation. It runs in its own environment: a job on stdin, results on stdout."""

import json
import sys
import time

import medspacy
from loguru import logger
from medspacy.ner import TargetRule


def is_negated(pipeline, sentence: str, start: int, end: int) -> bool:
    document = pipeline(sentence, disable=["medspacy_target_matcher", "medspacy_context"])
    span = document.char_span(start, end, label="FINDING", alignment_mode="expand")
    if not span:
        return False
    document.ents = [span]
    return bool(pipeline.get_pipe("medspacy_context")(document).ents[0]._.is_negated)


def main() -> None:
    logger.remove()  # its sentence splitter logs every token, which would be timed too
    job, pipeline = json.load(sys.stdin), medspacy.load()
    negated = [is_negated(pipeline, *finding) for finding in job["findings"]]
    pipeline.get_pipe("medspacy_target_matcher").add([TargetRule(term, "CONCEPT") for term in job["terms"]])
    pipeline(job["notes"][0])
    started = time.process_time()
    for _ in pipeline.pipe(job["notes"]):
        pass
    speed = sum(len(note.split()) for note in job["notes"]) / (time.process_time() - started)
    print(json.dumps({"negated": negated, "speed": speed}))


if __name__ == "__main__":
    main()
