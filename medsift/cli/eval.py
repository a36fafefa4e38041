"""`medsift eval`"""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option


def evaluate(
    qrels: Annotated[Path, Argument(metavar="QRELS", help="Judgements: TREC's, BEIR's qrels/*.tsv, or CSV.")],
    run: Annotated[Path, Argument(metavar="RUN", help="A TREC run.")],
    per_topic: Annotated[bool, Option("-q", "--per-topic", help="Also print each topic's figures.")] = False,
    complete: Annotated[bool, Option("-c", "--complete", help="Count a judged topic with no results as zero.")] = False,
    measures: Annotated[
        list[str] | None,
        Option("-m", "--measure", metavar="NAME", help="As in map, P.5,10, ndcg_cut.10 or all_trec. Repeatable."),
    ] = None,
    level: Annotated[int, Option("-l", "--level", metavar="N", help="The lowest grade that is relevant.")] = 1,
    depth: Annotated[int | None, Option("-M", "--depth", metavar="N", help="Score only each topic's top N.")] = None,
) -> None:
    """Score a run against judgements, as trec_eval does."""
    from medsift.api import evaluation

    result = evaluation.evaluate(qrels, run, measures or (), complete=complete, level=level, depth=depth)
    for line in result.lines(per_topic):
        print(line)
    if result.unanswered and not complete:
        note = "judged topics left out for having no results (-c counts them as zero)"
        print(f"medsift: {note}: {len(result.unanswered)}", file=sys.stderr)
