"""Arguments and options that several commands take."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from medsift.errors import UsageError

IndexFolder = Annotated[Path, Argument(metavar="INDEX", help="The index's folder.")]
Mode = Annotated[
    Literal["lexical", "concept", "ontology", "dense", "hybrid"],
    Option(help="Rank by words, the query's concepts, those and their descendants, vectors, or everything."),
]
Unit = Annotated[Literal["document", "visit", "patient"], Option(help="What is counted and listed.")]
Fusion = Annotated[
    Literal["minmax", "rrf", "score-rank"] | None,
    Option(help="How hybrid mode joins its rankings: scaled scores (the default), reciprocal ranks, or score / rank."),
]
Assignments = Annotated[
    list[str] | None,
    Option("--set", metavar="NAME=VALUE", help="A ranking setting, as in words.k1=0.9 or words.title=3. Repeatable."),
]
Where = Annotated[
    str | None,
    Option(metavar="QUERY", help="Only documents that meet this, as in 'date:2020..2022 AND type:radiology'."),
]
Strategy = Annotated[
    Path | None, Option(metavar="FILE", help="Run a numbered PubMed or Ovid strategy, with a count for each line.")
]
Terminologies = Annotated[
    list[Path] | None,
    Option("--terminology", metavar="PATH", help="SNOMED CT, MeSH, UMLS or another, to add. Repeatable."),
]
Json = Annotated[bool, Option("--json", help="Print JSON.")]


def columns(pairs: list[str] | None) -> dict[str, str]:
    if not all("=" in pair for pair in pairs or ()):
        raise UsageError("--column takes FIELD=COLUMN, as in text=NOTE_TEXT")
    return {field: name for field, _, name in (pair.partition("=") for pair in pairs or ())}


def assignments(given: list[str] | None, fusion: str | None) -> list[str]:
    return [*(given or ()), *([f"fusion={fusion}"] if fusion else [])]
