"""`medsift ontology`"""

import sys
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option, Typer

from medsift.cli.options import IndexFolder, Json, Terminologies
from medsift.cli.output import print_json
from medsift.errors import MedsiftError

ontology = Typer(help="Look concepts up in the vocabulary.", no_args_is_help=True, rich_markup_mode=None)

OfIndex = Annotated[Path | None, Option("--index", metavar="INDEX", help="Use this index's vocabulary.")]


@ontology.command()
def show(
    words: Annotated[list[str], Argument(metavar="CONCEPT", help="A name, an id such as MESH:D006333, or a code.")],
    index: OfIndex = None,
    terminologies: Terminologies = None,
    as_json: Json = False,
) -> None:
    """Show a concept's names, parents, children and cross-references."""
    from medsift.api.vocabulary import look_up, open_vocabulary

    entry = look_up(" ".join(words), open_vocabulary(index, terminologies or ()))
    if as_json:
        print_json(asdict(entry))
        return
    print(f"{entry.name}  {entry.key}  {entry.type}")
    lists = {"Names": entry.names, "Cross-references": entry.xrefs, "MeSH tree numbers": entry.tree_numbers}
    for title, items in lists.items():
        if items:
            print(f"{title}: {'; '.join(items)}")
    for title, relatives, subtype in (
        ("A kind of", entry.parents, True),
        ("Filed under, but not a kind of", entry.parents, False),
        ("Kinds", entry.children, True),
        ("Filed here, but not kinds", entry.children, False),
    ):
        lines = [f"  {relative.name}  {relative.key}" for relative in relatives if relative.subtype == subtype]
        if lines:
            print(f"{title}:", *lines, sep="\n")


@ontology.command()
def find(
    words: Annotated[list[str], Argument(metavar="TEXT", help="A name, part of one, or a misspelling.")],
    limit: Annotated[int, Option("-k", "--limit", metavar="N", help="How many concepts to list.")] = 10,
    index: OfIndex = None,
    terminologies: Terminologies = None,
    as_json: Json = False,
) -> None:
    """List the concepts whose names are nearest to the text."""
    from medsift.api import vocabulary

    concepts = vocabulary.find(" ".join(words), limit, vocabulary.open_vocabulary(index, terminologies or ()))
    if as_json:
        print_json([{"id": each.id, "key": each.key, "name": each.name, "type": each.type} for each in concepts])
    elif not concepts:
        raise MedsiftError("no concept has a name like that; try fewer or other words")
    else:
        print(*(f"{each.key}\t{each.name}\t{each.type}" for each in concepts), sep="\n")


@ontology.command()
def coverage(
    index: IndexFolder,
    limit: Annotated[int, Option("-k", "--limit", metavar="N", help="How many unlinked phrases to list.")] = 30,
    as_json: Json = False,
) -> None:
    """Report how much of each terminology a collection uses, and its frequent phrases that link to nothing."""
    from medsift.api.coverage import coverage_of

    report = coverage_of(index, limit)
    if as_json:
        print_json(asdict(report))
        return
    labels = [f"{use.name} ({use.release})" for use in report.terminologies]
    width = max(map(len, labels))
    print(f"{'Terminology':{width}}{'concepts':>10}{'exactly':>10}{'partly':>10}{'not at all':>12}")
    for label, use in zip(labels, report.terminologies, strict=True):
        print(f"{label:{width}}{use.concepts:>10,}{use.exactly:>10,}{use.partly:>10,}{use.not_at_all:>12,}")
    print(
        "\nUnlinked phrases, by the documents that have them" if report.unlinked else "\nNo unlinked phrase is frequent"
    )
    for phrase in report.unlinked:
        print(f"{phrase.documents:>8,}  {phrase.text}")


@ontology.command()
def download(
    terminology: Annotated[Literal["mesh"], Argument(metavar="mesh", help="The others need a licence of your own.")],
    folder: Annotated[Path, Option("-o", "--output", metavar="FOLDER", help="Where to put it.")] = Path("mesh"),
    year: Annotated[int | None, Option(help="The release; the current one unless told.")] = None,
    url: Annotated[str | None, Option(metavar="URL", help="A mirror of NLM's folder of MeSH XML.")] = None,
) -> None:
    """Get NLM's current MeSH: descriptors, supplementary records and pharmacological actions."""
    from medsift.api.vocabulary import download_mesh

    download_mesh(folder, year, url, print)
    print(f"Load it with: medsift index INDEX --terminology {folder}", file=sys.stderr)
