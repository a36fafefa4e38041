"""Leaving descendants out of a query's concepts."""

from collections.abc import Callable, Iterable
from dataclasses import replace

from medsift.errors import QueryError
from medsift.ontology.vocabulary import Vocabulary
from medsift.query.tree import After, And, AtLeast, Concept, Near, Node, Not, Or, Same, Where


def without(tree: Node, names: Iterable[str], vocabulary: Vocabulary) -> Node:
    for name in [names] if isinstance(names, str) else names:
        number = vocabulary.number(name)
        if number is None and (number := vocabulary.named(name)) is None:
            raise QueryError(f"there is no concept {name!r} to exclude; look for it with: medsift ontology find")
        narrowed = narrowed_by(tree, [number], vocabulary)
        if narrowed == tree:
            raise QueryError(f"{name!r} is not below any concept of the criteria; to leave its patients out, use NOT")
        tree = narrowed
    return tree


def narrowed_by(tree: Node, numbers: Iterable[int], vocabulary: Vocabulary) -> Node:
    """Each concept less those of `numbers` that lie below it."""
    ancestors = {number: set(vocabulary.ancestors(number)) for number in numbers}

    def narrow(concept: Concept) -> Concept:
        below = {number for number, above in ancestors.items() if concept.number in above}
        return concept if concept.expansion == "none" else replace(concept, without=concept.without | below)

    return with_concepts(tree, narrow)


def with_concepts(tree: Node, change: Callable[[Concept], Node]) -> Node:
    match tree:
        case Concept():
            return change(tree)
        case And() | Or() | Near():
            return replace(tree, parts=tuple(with_concepts(part, change) for part in tree.parts))
        case Not() | Where() | Same() | AtLeast():
            return replace(tree, child=with_concepts(tree.child, change))
        case After():
            return replace(tree, later=with_concepts(tree.later, change), earlier=with_concepts(tree.earlier, change))
    return tree
