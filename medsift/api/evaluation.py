"""Topics, judgements and runs, and trec_eval's figures for them."""

import os
from collections.abc import Iterable, Mapping

from medsift.corpora.source import StrPath
from medsift.eval import measures as trec_measures
from medsift.eval.measures import Evaluation
from medsift.eval.qrels import Qrels, read_qrels
from medsift.eval.runs import Rankings, Run, read_run, write_run
from medsift.eval.topics import Topic, read_topics

__all__ = [
    "Evaluation",
    "Qrels",
    "Rankings",
    "Run",
    "Topic",
    "evaluate",
    "read_qrels",
    "read_run",
    "read_topics",
    "write_run",
]


def evaluate(
    qrels: StrPath | Mapping[str, Mapping[str, int]],
    run: StrPath | Run | Mapping[str, Mapping[str, float]],
    measures: str | Iterable[str] = (),
    *,
    complete: bool = False,
    level: int = 1,
    depth: int | None = None,
) -> Evaluation:
    """Scores a run. Each input is a path, or a dictionary of topic -> document -> grade or score.

    `measures` are named as for trec_eval (`map`, `P.5,10`, `ndcg_cut_10`, `all_trec`); the default is its own.
    With `complete`, a judged topic that has no results counts as zero. `level` is the lowest relevant grade,
    and `depth` cuts each ranking.
    """
    if isinstance(qrels, str | os.PathLike):
        qrels = read_qrels(qrels)
    if not isinstance(run, Run):
        run = read_run(run) if isinstance(run, str | os.PathLike) else Run(run)
    measures = [measures] if isinstance(measures, str) else measures
    return trec_measures.evaluate(qrels, run, measures, complete=complete, level=level, depth=depth)
