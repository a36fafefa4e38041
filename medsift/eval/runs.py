"""TREC runs: `topic Q0 document rank score tag`."""

import math
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TextIO

import numpy as np

from medsift.corpora.source import Source, StrPath
from medsift.errors import InputError, UsageError
from medsift.eval.lines import data_lines, escaped

Rankings = Iterable[tuple[str, Iterable[tuple[str, float]]]]  # each topic, with its documents and scores, best first

_LARGEST = 1e38  # a little inside the range of a 32-bit float, leaving room to step down
_SMALLEST = float(np.finfo(np.float32).smallest_normal)


@dataclass(frozen=True, slots=True)
class Run:
    scores: Mapping[str, Mapping[str, float]]  # topic -> document -> score
    tag: str = "medsift"


def read_run(path: StrPath) -> Run:
    """As in trec_eval, the rank and anything after the tag are ignored, and the last line's tag names the run."""
    scores: dict[str, dict[str, float]] = {}
    tag = ""
    for number, line in data_lines(Source(Path(path))):
        try:
            topic, _, document, _, spelling, tag = line.split()[:6]
            score = float(spelling)
        except ValueError:
            raise InputError(path, number, "expected 'topic Q0 document rank score tag', the score a number") from None
        if math.isnan(score):
            raise InputError(path, number, "the score is not a number")
        ranking = scores.setdefault(topic, {})
        if document in ranking:
            raise InputError(path, number, f"topic {topic} lists this document twice; keep one")
        ranking[document] = score
    return Run(scores, tag)


def write_run(file: StrPath | TextIO, rankings: Rankings, tag: str = "medsift") -> None:
    """Keeps the given order under any evaluator: a score that would tie or rise is set just below the one before."""
    if isinstance(file, str | os.PathLike):
        with Path(file).open("w", encoding="utf-8", newline="\n") as stream:
            return write_run(stream, rankings, tag)
    tag = _column(tag)
    for topic, ranking in rankings:
        topic, hits = _column(topic), [(_column(document), score) for document, score in ranking]
        if len(dict(hits)) < len(hits):
            raise UsageError(f"topic {topic} lists a document twice")
        scores = _decreasing(score for _, score in hits)
        file.writelines(
            f"{topic} Q0 {document} {rank} {score:.9g} {tag}\n"  # nine digits tell all 32-bit floats apart
            for rank, ((document, _), score) in enumerate(zip(hits, scores, strict=True), 1)
        )


def _column(id: str) -> str:
    if id == "":
        raise UsageError("a run cannot hold an empty id or tag")
    return escaped(str(id))


def _decreasing(scores: Iterable[float]) -> list[float]:
    given = np.fromiter(scores, np.float64)
    if np.isnan(given).any():
        raise UsageError("a run cannot hold a score that is not a number")
    written: list[float] = []
    for score in given.clip(-_LARGEST, _LARGEST).astype(np.float32).tolist():
        if written and score >= written[-1] - _SMALLEST:
            # Never by less than the smallest normal float, as some programs read anything smaller as zero.
            step = np.nextafter(np.float32(written[-1]), np.float32(-np.inf))
            score = min(float(step), float(np.float32(written[-1] - _SMALLEST)))
        written.append(score)
    return written
