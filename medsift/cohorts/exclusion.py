"""Leaving descendants out of a query's concepts."""

from collections.abc import Iterable
from dataclasses import fields, is_dataclass, replace
from typing import Any

from medsift.errors import QueryError
from medsift.ontology.vocabulary import Vocabulary
from medsift.query.tree import Concept, Node


def without(tree: Node, names: Iterable[str], vocabulary: Vocabulary) -> Node:
    for name in [names] if isinstance(names, str) else names:
        number = vocabulary.number(name)
        if number is None and (number := vocabulary.named(name)) is None:
            raise QueryError(f"there is no concept {name!r} to exclude; look for it with: medsift ontology find")
        narrowed = _narrowed(tree, number, set(vocabulary.ancestors(number)))
        if narrowed == tree:
            raise QueryError(f"{name!r} is not below any concept of the criteria; to leave its patients out, use NOT")
        tree = narrowed
    return tree


def _narrowed(node: Any, number: int, ancestors: set[int]) -> Any:
    if isinstance(node, Concept):
        covers = node.number in ancestors and node.expansion != "none"
        return replace(node, without=node.without | {number}) if covers else node
    if isinstance(node, tuple):
        return tuple(_narrowed(part, number, ancestors) for part in node)
    if is_dataclass(node) and not isinstance(node, type):
        return replace(
            node, **{part.name: _narrowed(getattr(node, part.name), number, ancestors) for part in fields(node)}
        )
    return node
