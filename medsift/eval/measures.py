"""Scores a run as trec_eval 10 does."""

import functools
import math
import operator
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import pytrec_eval_ext

from medsift.errors import MedsiftError, UsageError
from medsift.eval import version10
from medsift.eval.lines import escaped
from medsift.eval.measure_names import Measure, parse_measures
from medsift.eval.qrels import MAX_GRADE
from medsift.eval.runs import Run
from medsift.eval.version10 import Judged

Figures = dict[str, Any]  # floats, but whole numbers for num_*, and strings for runid and relstring
Value = TypeVar("Value")

_OF_THE_RUN = ("runid", "num_q")
_GEOMETRIC_FLOOR = 0.00001


@dataclass(frozen=True, slots=True)
class Evaluation:
    """Figures under trec_eval's labels, such as `map` and `ndcg_cut_10`. `evaluation[label]` is the overall one."""

    overall: Figures
    topics: dict[str, Figures]
    unanswered: tuple[str, ...]  # judged topics for which the run has nothing
    unjudged: tuple[str, ...]  # the run's topics that have no judgements, and so never count

    def __getitem__(self, label: str) -> Any:
        return self.overall[label]

    def lines(self, per_topic: bool = False) -> Iterator[str]:
        """trec_eval's three columns."""
        for topic, figures in [*(self.topics.items() if per_topic else ()), ("all", self.overall)]:
            for label, value in figures.items():
                shown = f"{value:6.4f}" if isinstance(value, float) else value
                yield f"{label:<22}\t{topic}\t" + (f"'{shown}'" if label.startswith("relstring") else f"{shown}")


def evaluate(
    qrels: Mapping[str, Mapping[str, int]],
    run: Run,
    measures: Iterable[str] = (),
    *,
    complete: bool = False,
    level: int = 1,
    depth: int | None = None,
) -> Evaluation:
    """`measures`, `complete`, `level` and `depth` are trec_eval's -m, -c, -l and -M."""
    chosen = parse_measures(list(measures) or ["official"])
    if not 1 <= level <= MAX_GRADE or (depth is not None and depth < 1):
        raise UsageError(f"the relevance level (-l) must be from 1 to {MAX_GRADE:,}, and the depth (-M) at least 1")
    grades, scores = _by_escaped_ids(qrels), _by_escaped_ids(run.scores)
    if not (grades if complete else grades.keys() & scores.keys()):
        first_judged, first_run = next(iter(grades), "nothing"), next(iter(scores), "nothing")
        raise MedsiftError(f"no topic has both judgements and results: they begin with {first_judged} and {first_run}")
    judged = {
        topic: Judged(_ranking(scores.get(topic, {}))[:depth], _checked(grades[topic]), level)
        for topic in sorted(grades)
        if complete or topic in scores
    }
    overall: Figures = {}
    topics: dict[str, Figures] = {topic: {} for topic in judged}
    library = _from_library(chosen, judged, level)
    for measure in chosen:
        if measure.name in _OF_THE_RUN:
            overall[measure.name] = run.tag if measure.name == "runid" else len(judged)
            continue
        figures = [_figures(measure, judged[topic], library.get(topic)) for topic in judged]
        for label, values in zip(measure.labels, zip(*figures, strict=True), strict=True):
            if measure.name != "relstring":
                overall[label] = _summary(label, values)
            if not label.startswith("gm_"):
                for topic, value in zip(judged, values, strict=True):
                    topics[topic][label] = int(value) if label.startswith("num_") else value
    unanswered, unjudged = sorted(grades.keys() - scores.keys()), sorted(scores.keys() - grades.keys())
    return Evaluation(overall, topics, tuple(unanswered), tuple(unjudged))


def _by_escaped_ids(table: Mapping[str, Mapping[str, Value]]) -> dict[str, dict[str, Value]]:
    """So that ids match whether or not they have been through a TREC file."""
    return {
        escaped(str(topic)): {escaped(str(document)): value for document, value in values.items()}
        for topic, values in table.items()
        if values
    }


def _checked(grades: Mapping[str, int]) -> dict[str, int]:
    if not all(abs(grade) <= MAX_GRADE and grade == int(grade) for grade in grades.values()):
        raise UsageError(f"a grade must be a whole number, at most {MAX_GRADE:,} in size")
    return {document: int(grade) for document, grade in grades.items()}


def _ranking(scores: Mapping[str, float]) -> list[str]:
    """Of two equal scores, trec_eval puts the later id first."""
    if any(map(math.isnan, scores.values())):
        raise UsageError("a score is not a number")
    return sorted(scores, key=lambda document: (scores[document], document), reverse=True)


def _from_library(measures: list[Measure], judged: Mapping[str, Judged], level: int) -> dict[str, dict[str, float]]:
    """Calls the extension itself, because its Python wrapper refuses gains and negative parameters."""
    requests = {
        f"{measure.name}.{measure.parameters}" if measure.parameters else measure.name
        for measure in measures
        if measure.name not in (*version10.MEASURES, *_OF_THE_RUN)
    }
    answered = {name: topic for name, topic in judged.items() if topic.ranking}
    if not requests or not answered:
        return {}
    # It sizes an array by the highest grade, so one must not be negative. No escaped id is a space.
    qrels = {
        name: dict(topic.grades) | ({" ": 0} if max(topic.grades.values()) < 0 else {})
        for name, topic in answered.items()
    }
    # Ranks stand in for scores, which it would round to 32 bits where version 10 keeps 64.
    run = {name: {id: -float(rank) for rank, id in enumerate(topic.ranking)} for name, topic in answered.items()}
    evaluator = pytrec_eval_ext.RelevanceEvaluator(query_relevance=qrels, measures=requests, relevance_level=level)
    return dict(evaluator.evaluate(run))


def _figures(measure: Measure, topic: Judged, library: Mapping[str, float] | None) -> Sequence[float | str]:
    """One topic's figure for each of the measure's labels. The gm_ measures come as logarithms."""
    if measure.name in version10.MEASURES:
        return version10.MEASURES[measure.name](topic, measure)
    if library is None:
        return [math.log(_GEOMETRIC_FLOOR) if measure.name.startswith("gm_") else 0.0] * len(measure.labels)
    return [library[label] for label in (measure.labels if measure.cutoffs else [measure.name])]


def _summary(label: str, values: Sequence[float]) -> float:
    if label.startswith("num_"):
        return int(sum(values))
    # Added one by one, as trec_eval does: sum() compensates for rounding, which can move a figure that ends in 5.
    mean = functools.reduce(operator.add, values) / len(values)
    return math.exp(mean) if label.startswith("gm_") else mean
