"""`medsift demo`"""

import shlex
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from medsift.cli.cohort_text import show_attrition, show_members, show_reading
from medsift.cli.output import note, progress
from medsift.cli.search import show_results
from medsift.errors import EncoderError

_QUESTION = "patients on anticoagulants"
_CRITERIA = "women over 50 with osteopenia, not on bisphosphonates"


def demo(
    folder: Annotated[Path, Argument(metavar="[FOLDER]", help="Where to put demo.idx and the sample.")] = Path(),
    vectors: Annotated[bool, Option(" /--no-vectors", show_default=False, help="Do without the encoder.")] = True,
) -> None:
    """Index the bundled synthetic sample, and show a search, a cohort and an evaluation."""
    from medsift.api.evaluation import evaluate, read_topics
    from medsift.api.index import Index
    from medsift.api.sample import copy_sample

    sample, path = copy_sample(folder / "sample"), folder / "demo.idx"
    note("Indexing the sample, whose notes and articles are invented. A first run also compiles, for a minute or two.")
    index = Index.build(path, [sample / "notes.jsonl", sample / "articles.jsonl"], vectors=False)
    try:
        with progress() as show:
            index.add(vectors=vectors, on_progress=show)
    except EncoderError as error:
        note(f"Going on without vectors: {error}")
    with index:
        _command("search", path, _QUESTION, "-k", "3", "--explain")
        show_results(index.search(_QUESTION, k=3), "document", explain=True)

        _command("cohort", path, _CRITERIA)
        cohort = index.cohort(_CRITERIA)
        show_reading(cohort, print)
        show_attrition(cohort)
        show_members(cohort, every_sentence=False)

        _command("run", path, sample / "topics.tsv", "-o", "demo.run")
        _command(
            "eval", sample / "qrels.txt", "demo.run", "-m", "map", "-m", "Rprec", "-m", "bpref", "-m", "ndcg_cut.10"
        )
        topics = [(topic.id, topic.text) for topic in read_topics(sample / "topics.tsv")]
        run = {topic: dict(ranking) for topic, ranking in index.run(topics)}
        print(*evaluate(sample / "qrels.txt", run, ["map", "Rprec", "bpref", "ndcg_cut.10"]).lines(False), sep="\n")
    print("(The judgements are model-labelled.)\n\nTo open the web page:")
    _command("serve", path)


def _command(*words: object) -> None:
    print(f"\n$ medsift {shlex.join(map(str, words))}", flush=True)
