"""The measures that trec_eval 10 added or changed. pytrec_eval, which gives the rest, is built on version 9."""

import itertools
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

from medsift.eval.measure_names import TENTHS, Measure


@dataclass(frozen=True, slots=True)
class Judged:
    """One topic's ranking beside its judgements."""

    ranking: Sequence[str]
    grades: Mapping[str, int]
    level: int  # the lowest grade that is relevant

    @property
    def relevant(self) -> int:
        return sum(grade >= self.level for grade in self.grades.values())

    @property
    def ranked_grades(self) -> list[int]:
        """Negative where a document was not judged."""
        return [self.grades.get(document, -1) for document in self.ranking]


def _interpolated_precisions(topic: Judged, recalls: Iterable[float]) -> list[float]:
    ranks = [rank for rank, grade in enumerate(topic.ranked_grades, 1) if grade >= topic.level]
    precisions = [found / rank for found, rank in enumerate(ranks, 1)]
    best_from = list(itertools.accumulate(reversed(precisions), max))[::-1]
    # A recall level becomes the nearest number of relevant documents. Version 9 added 0.9 and rounded down.
    needed = [max(1, math.floor(recall * topic.relevant + 0.5)) for recall in recalls]
    return [best_from[count - 1] if count <= len(best_from) else 0.0 for count in needed]


def _eleven_point_average(topic: Judged, measure: Measure) -> list[float]:
    precisions = _interpolated_precisions(topic, map(float, (measure.parameters or TENTHS).split(",")))
    return [sum(reversed(precisions)) / len(precisions)]


def _persistence(measure: Measure) -> float:
    return float(measure.parameters.removeprefix("p=") or 0.9)


def _rank_biased_precision(topic: Judged, measure: Measure) -> list[float]:
    p, best = _persistence(measure), max(1, *topic.grades.values())
    return [(1 - p) * sum(grade / best * p**rank for rank, grade in enumerate(topic.ranked_grades) if grade > 0)]


def _rank_biased_residual(topic: Judged, measure: Measure) -> list[float]:
    p = _persistence(measure)
    unjudged = [p**rank for rank, grade in enumerate(topic.ranked_grades) if grade < 0]
    return [p ** len(topic.ranking) + (1 - p) * sum(unjudged) if unjudged else 0.0]


def _unjudged(topic: Judged, measure: Measure) -> list[float]:
    grades = topic.ranked_grades
    return [sum(grade < 0 for grade in grades[: int(cutoff)]) / cutoff for cutoff in measure.cutoffs]


def _grade_string(topic: Judged, measure: Measure) -> list[str]:
    grades = [topic.grades.get(document) for document in topic.ranking[: int(measure.parameters or 10)]]
    return [
        "".join("-" if grade is None else "." if grade < 0 else ">" if grade > 9 else str(grade) for grade in grades)
    ]


# Each gives a figure for each of the measure's labels.
MEASURES: dict[str, Callable[[Judged, Measure], Sequence[float | str]]] = {
    "num_rel": lambda topic, _: [topic.relevant],  # version 10 gives it for a topic with no results too
    "iprec_at_recall": lambda topic, measure: _interpolated_precisions(topic, measure.cutoffs),
    "11pt_avg": _eleven_point_average,
    "rbp": _rank_biased_precision,
    "rbp_resid": _rank_biased_residual,
    "unj": _unjudged,
    "relstring": _grade_string,
}
