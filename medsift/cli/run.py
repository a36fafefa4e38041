"""`medsift run`"""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from medsift.cli import options
from medsift.cli.output import counted, note, progress, results_to


def run(
    folder: options.IndexFolder,
    topics: Annotated[Path, Argument(metavar="TOPICS", help="TREC topics, BEIR queries or TSV.")],
    output: Annotated[Path | None, Option("-o", "--output", metavar="RUN", help="Instead of standard output.")] = None,
    k: Annotated[int, Option("-k", min=1, metavar="N", help="How deep.")] = 1000,
    mode: options.Mode = "hybrid",
    unit: options.Unit = "document",
    fields: Annotated[str | None, Option(metavar="NAMES", help="The topics' fields to use, as in title,desc.")] = None,
    qrels: Annotated[Path | None, Option(metavar="FILE", help="Run only the topics that these judge.")] = None,
    where: options.Where = None,
    fusion: options.Fusion = None,
    assignments: options.Assignments = None,
    tag: Annotated[str, Option(metavar="NAME", help="The run's name.")] = "medsift",
) -> None:
    """Write a TREC run for a file of topics, which are read as natural language."""
    from medsift.api.evaluation import read_qrels, read_topics, write_run
    from medsift.api.index import Index, Settings
    from medsift.api.outputs import check_output

    check_output(output, folder, topics, qrels)
    settings = Settings().changed(*options.assignments(assignments, fusion))
    asked = read_topics(topics, fields.split(",") if fields else None)
    if qrels:
        judged = read_qrels(qrels)
        asked = [topic for topic in asked if topic.id in judged]
    unanswered = 0
    with Index.open(folder) as index, progress() as show:

        def rankings() -> Iterator[tuple[str, list[tuple[str, float]]]]:
            nonlocal unanswered
            ranked = index.run(
                ((topic.id, topic.text) for topic in asked), k, mode, unit=unit, where=where, settings=settings
            )
            for done, (topic, ranking) in enumerate(ranked, 1):
                show("topics", done, len(asked))
                unanswered += not ranking
                yield topic, ranking

        with results_to(output) as file:
            write_run(file, rankings(), tag)
    note(f"Ran {counted(len(asked), 'topic')}" + (f"; {unanswered} found nothing." if unanswered else "."))
