"""`medsift ontology`"""

from dataclasses import asdict
from typing import Annotated

from typer import Argument, Option, Typer

from medsift.cli.options import Json
from medsift.cli.output import print_json
from medsift.errors import MedsiftError

ontology = Typer(help="Look concepts up in the vocabulary.", no_args_is_help=True, rich_markup_mode=None)


@ontology.command()
def show(
    words: Annotated[list[str], Argument(metavar="CONCEPT", help="A name, an id such as MESH:D006333, or a code.")],
    as_json: Json = False,
) -> None:
    """Show a concept's names, parents, children and cross-references."""
    from medsift.api.vocabulary import look_up

    entry = look_up(" ".join(words))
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
    as_json: Json = False,
) -> None:
    """List the concepts whose names are nearest to the text."""
    from medsift.api import vocabulary

    concepts = vocabulary.find(" ".join(words), limit)
    if as_json:
        print_json([{"id": each.id, "key": each.key, "name": each.name, "type": each.type} for each in concepts])
    elif not concepts:
        raise MedsiftError("no concept has a name like that; try fewer or other words")
    else:
        print(*(f"{each.key}\t{each.name}\t{each.type}" for each in concepts), sep="\n")
