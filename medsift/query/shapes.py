"""Building and inspecting query trees, and the limits on their size."""

import re
from collections.abc import Iterable, Iterator

from medsift.errors import QueryError
from medsift.ontology.vocabulary import Vocabulary
from medsift.query.tree import After, And, AtLeast, Concept, Filter, Near, Node, Not, Or, Phrase, Same, Value, Where
from medsift.text.forms import fold
from medsift.text.tokens import words

MAX_DEPTH = 50
MAX_NODES = 100_000
EVERYTHING = Filter("id", "=", "*")
DAYS = {"day": 1, "week": 7, "month": 30, "year": 365}

# Three rare letters stand in for the wildcards while the tokenizer runs, so that it keeps them inside their words.
_HIDE, _SHOW = str.maketrans("*?#", "\u01c0\u01c1\u01c2"), str.maketrans("\u01c0\u01c1\u01c2", "*?#")
WILDCARD = re.compile(r"[*?#]")


def phrase_of(text: str) -> Phrase:
    """The words of the text as the index has them, wildcards kept."""
    found = tuple(fold(word).translate(_SHOW) for word in words(text.translate(_HIDE)))
    if not found or not all(word.strip("*?#") for word in found):
        raise QueryError("there is no word to search for; a wildcard needs letters beside it, as in diabet*")
    return Phrase(found)


def all_of(parts: Iterable[Node]) -> Node:
    distinct = tuple(dict.fromkeys(parts))
    return distinct[0] if len(distinct) == 1 else And(distinct)


def any_of(parts: Iterable[Node]) -> Node:
    distinct = tuple(
        dict.fromkeys(leaf for part in parts for leaf in (part.parts if isinstance(part, Or) else (part,)))
    )
    return distinct[0] if len(distinct) == 1 else Or(distinct)


def without(whole: Node, left_out: Node, vocabulary: Vocabulary) -> Concept | None:
    """The concept less some of its subtypes, or None if that is not what the nodes are."""
    if not isinstance(whole, Concept):
        return None
    parts, below = (
        left_out.parts if isinstance(left_out, Or) else (left_out,),
        vocabulary.descendants(whole.number)[0][1:],
    )
    numbers = [part.number for part in parts if isinstance(part, Concept) and part.number in below]
    return Concept(whole.number, whole.expansion, whole.without.union(numbers)) if len(numbers) == len(parts) else None


def children(node: Node) -> tuple[Node, ...]:
    match node:
        case And() | Or() | Near():
            return node.parts
        case Not() | Where() | Same() | AtLeast():
            return (node.child,)
        case After():
            return (node.later, node.earlier)
    return ()


def walk(tree: Node) -> Iterator[Node]:
    """Each node once, however often it is shared."""
    waiting, seen = [tree], set()
    while waiting:
        if id(node := waiting.pop()) not in seen:
            seen.add(id(node))
            waiting += children(node)
            yield node


def is_finding(node: Node) -> bool:
    """Whether the node occurs at places in a document, so that it can be near another."""
    if isinstance(node, Or | Where):
        return all(map(is_finding, children(node)))
    return isinstance(node, Concept | Phrase | Value | Near)


def is_filter(node: Node) -> bool:
    return isinstance(node, Filter) or (isinstance(node, And | Or | Not) and all(map(is_filter, children(node))))


class Sizes:
    """Refuses trees that are too deep or too large. A shared subtree is measured once but counts at each use."""

    def __init__(self) -> None:
        self._known: dict[int, tuple[Node, int, int]] = {}  # holding the node keeps its id from being reused

    def check(self, node: Node) -> Node:
        self._measure(node, 0)
        return node

    def _measure(self, node: Node, above: int) -> tuple[int, int]:
        if id(node) not in self._known and above <= MAX_DEPTH:
            below = [self._measure(child, above + 1) for child in children(node)]
            depth, size = max((depth + 1 for depth, _ in below), default=0), 1 + sum(size for _, size in below)
            self._known[id(node)] = node, depth, size
        _, depth, size = self._known.get(id(node), (node, 0, 1))
        if above + depth > MAX_DEPTH:
            raise QueryError(f"the query nests more than {MAX_DEPTH} levels deep; flatten it or split it in two")
        if size > MAX_NODES:
            raise QueryError(f"written out, the query has more than {MAX_NODES:,} terms; split it in two")
        return depth, size
