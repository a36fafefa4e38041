"""Applies the project's own tables, which have the last word. They refer to a concept as `KEY name`."""

from collections.abc import Iterable
from pathlib import Path

from medsift.ontology.curation import normal
from medsift.ontology.draft import OURS, Draft, Node
from medsift.ontology.records import TYPES
from medsift.ontology.tables import Row, rows


def resolve(draft: Draft, row: Row, reference: str) -> Node:
    """The name guards against a mistyped id."""
    key, _, name = reference.partition(" ")
    node = draft.by_key.get(key)
    if node is None:
        raise row.error(f"{key} is not in the vocabulary; look it up with `medsift ontology find`")
    if normal(name) not in node.names:
        raise row.error(f"{key} is {node.name!r}, not {name!r}; correct the id or the name")
    return node


def add_concepts(draft: Draft, folder: Path) -> None:
    """Our own concepts and senses, and our names for the spine's: attached ontologies then merge into them."""
    for row in rows("concepts.tsv", folder):
        key, _, name = row.cells[0].partition(" ")
        if key in draft.by_key:
            raise row.error(f"{key} exists already; add names to it in names.tsv")
        node = draft.add(key, name, _type(row, 1), OURS)
        draft.name(node, row.items(3), OURS)
        if "#" in key:
            if key.partition("#")[0] not in draft.by_key:
                raise row.error(f"{key} is not a sense of a known heading; correct the id")
            node.link(draft.by_key[key.partition("#")[0]], True)
    _name(draft, (row for row in rows("names.tsv", folder) if row.cells[0].partition(" ")[0] in draft.by_key))


def amend(draft: Draft, folder: Path) -> None:
    _name(draft, rows("names.tsv", folder))
    for row in rows("concepts.tsv", folder):
        _link(draft, row, resolve(draft, row, row.cells[0]), 2)
    for row in rows("drugs.tsv", folder):
        drug = resolve(draft, row, row.cells[0])
        drug.type = "chemical"
        draft.name(drug, row.items(2), OURS)
        _link(draft, row, drug, 1)
    for row in rows("subtypes.tsv", folder):
        parent = resolve(draft, row, row.cells[0])
        for child in (resolve(draft, row, reference) for reference in row.items(1)):
            child.link(parent, True)
            draft.settled.add((child, parent))


def cut_false_subtypes(draft: Draft, folder: Path) -> None:
    """Loosens each edge from the child to the parent or to a kind of the parent, so that no strict path is left."""
    for row in rows("subtypes.tsv", folder):
        parent = resolve(draft, row, row.cells[0])
        kinds = parent.subtypes()
        for child in (resolve(draft, row, reference) for reference in row.items(2)):
            for above in [above for above, strict in child.parents.items() if strict and above in kinds]:
                child.link(above, False)
                child.loosen(parent)


def verdicts(draft: Draft, folder: Path) -> dict[str, list[list[Node]]]:
    """What a user's terminologies may not overrule: the reviewed subtypes, and our drugs' classes."""
    drugs, subtypes = list(rows("drugs.tsv", folder)), list(rows("subtypes.tsv", folder))
    return {
        "reviewed": [[resolve(draft, row, row.cells[0])] for row in subtypes],
        "not_kinds": [
            [resolve(draft, row, child), resolve(draft, row, row.cells[0])]
            for row in subtypes
            for child in row.items(2)
        ],
        "drugs": [[resolve(draft, row, row.cells[0])] for row in drugs],
        "classes": [[resolve(draft, row, reference)] for row in drugs for reference in row.items(1)],
    }


def _link(draft: Draft, row: Row, node: Node, column: int) -> None:
    for reference in row.items(column):
        node.link(resolve(draft, row, reference), True)


def _name(draft: Draft, table: Iterable[Row]) -> None:
    for row in table:
        node = resolve(draft, row, row.cells[0])
        draft.name(node, row.items(1), OURS)
        if row.cells[2]:
            node.type = _type(row, 2)
        for name in row.items(3):
            if normal(name) in node.names:
                del node.names[normal(name)]
                draft.by_name[normal(name)].remove(node)


def _type(row: Row, column: int) -> str:
    if row.cells[column] not in TYPES:
        raise row.error(f"{row.cells[column]!r} is not a type; use one of {', '.join(TYPES)}")
    return row.cells[column]
