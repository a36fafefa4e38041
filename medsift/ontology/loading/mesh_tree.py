"""The edges of a loaded MeSH release, judged as the built-in one's were."""

from collections.abc import Sequence

from medsift.ontology.loading.graph import Graph
from medsift.ontology.loading.terminology import Term
from medsift.ontology.mesh import is_named_after, is_one_substance


def link_mesh(graph: Graph, terms: Sequence[Term]) -> None:
    by_key = graph.draft.by_key
    placed = [(term, by_key[term.id]) for term in terms if term.id in by_key]
    at = {number: node for node in graph.draft.nodes for number in node.tree_numbers}
    at |= {number: node for term, node in placed for number in term.tree_numbers}
    for term, node in placed:
        node.tree_numbers = node.tree_numbers or term.tree_numbers
        for number in term.tree_numbers:
            if parent := at.get(number.rpartition(".")[0]):
                derived = number[0] == "D" and is_one_substance(parent.name)
                judged = graph.is_built_in(node) and graph.is_built_in(parent)
                graph.link(node, parent, not judged and (not derived or is_named_after(node.name, parent.name)))
        for parent in filter(None, map(by_key.get, term.is_a)):
            # The body's own proteins have actions, and are not drugs. A built-in concept is no sense of another.
            doubtful = graph.is_built_in(node) if "#" in term.id else node.type == "protein"
            graph.link(node, parent, not doubtful)
        for parent in filter(None, map(by_key.get, term.filed_under)):
            # A supplementary record is mapped to what it resembles; only its name shows that it is a kind of that.
            named = parent.type == "problem" and "#" not in term.id and is_named_after(node.name, parent.name)
            graph.link(node, parent, named and not graph.is_built_in(node))
