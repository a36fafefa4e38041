"""The vocabulary while it is being compiled: a graph of concepts that sources and tables add to."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from medsift.ontology.curation import normal, slug

# A name's priority. When concepts share a name, only those that hold it with the lowest keep it.
OURS, HEADING, SYNONYM, SENSE, ENTRY_TERM, ATTACHED_NAME, ATTACHED_SYNONYM = range(7)
LOADED_NAME, LOADED_SYNONYM = 7, 8  # from a user's terminologies
UNMATCHED = 9  # can be looked up, but is never a mention
_GROUPING = re.compile(r"(?:Diseases|Disorders|Infections|Neoplasms|Abnormalities|Injuries|Complications)\b")


@dataclass(eq=False, slots=True)
class Node:
    key: str
    name: str
    type: str
    tree_numbers: tuple[str, ...] = ()
    xrefs: list[str] = field(default_factory=list)
    names: dict[str, tuple[int, str]] = field(default_factory=dict)  # normal form -> priority, spelling
    parents: dict["Node", bool] = field(default_factory=dict)  # true where the parent is a supertype
    children: dict["Node", bool] = field(default_factory=dict)

    @property
    def is_descriptor(self) -> bool:
        return self.key.startswith("MESH:D") and "#" not in self.key

    @property
    def is_grouping(self) -> bool:
        """Whatever is filed under `Lung Diseases` is a lung disease; the same cannot be said of `Hypertension`."""
        return _GROUPING.search(self.name) is not None

    def loosen(self, parent: "Node") -> None:
        """It is no kind of the parent, but it does remain in the parent's groupings."""
        self.link(parent, False)
        for above, strict in list(parent.parents.items()):
            if strict and above.is_descriptor and above.is_grouping and above not in self.parents:
                self.link(above, True)

    def link(self, parent: "Node", strict: bool) -> None:
        if parent is not self:
            self.parents[parent] = parent.children[self] = strict

    def supertypes(self) -> dict["Node", None]:
        """Itself and everything that it is a kind of, nearest first."""
        return _reach(self, "parents")

    def subtypes(self) -> dict["Node", None]:
        return _reach(self, "children")


def _reach(start: Node, direction: str) -> dict[Node, None]:
    seen, queue = {start: None}, [start]
    for node in queue:
        for other, strict in getattr(node, direction).items():
            if strict and other not in seen:
                seen[other] = None
                queue.append(other)
    return seen


class Draft:
    def __init__(self) -> None:
        self.nodes: list[Node] = []
        self.by_key: dict[str, Node] = {}  # also by the ids of the records merged into a node
        self.by_name: defaultdict[str, list[Node]] = defaultdict(list)
        self.settled: set[tuple[Node, Node]] = set()  # the subtypes and supertypes that our table states

    def add(self, key: str, name: str, kind: str, priority: int) -> Node:
        node = self.by_key[key] = Node(key, name, kind)
        self.nodes.append(node)
        self.name(node, [name], priority)
        return node

    def sense(self, heading: Node, name: str) -> Node:
        """The narrower sense of a heading that goes by this name. It is made if need be."""
        key = f"{heading.key}#{slug(name)}"
        if key not in self.by_key:
            self.add(key, name, heading.type, SENSE).link(heading, True)
        return self.by_key[key]

    def name(self, node: Node, names: Iterable[str], priority: int) -> None:
        for name in names:
            form = normal(name)
            held = node.names.get(form)
            if held is None:
                self.by_name[form].append(node)
            if held is None or priority < held[0]:
                node.names[form] = (priority, name)

    def numbers(self) -> dict[Node, int]:
        """Concepts are numbered in the order of their keys."""
        return {node: number for number, node in enumerate(sorted(self.nodes, key=lambda node: node.key))}

    def holder(self, form: str) -> tuple[int, Node] | None:
        """The node with the best claim to a normal form, and its priority."""
        if not self.by_name.get(form):
            return None
        node = min(self.by_name[form], key=lambda node: node.names[form][0])
        return node.names[form][0], node
