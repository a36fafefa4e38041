"""Gives ICD codes their loaded concepts, so that each still admits to the cohorts that it did before, and no more."""

from collections.abc import Sequence

from medsift.ontology.codes import lookup_keys
from medsift.ontology.draft import Node
from medsift.ontology.loading.graph import Graph
from medsift.ontology.loading.terminology import Family, Term

Codes = dict[str, Node | None]


def assign_loaded_codes(graph: Graph, codes: Codes, terms: Sequence[Term], family: Family) -> None:
    coded = [(term, keys) for term in terms for keys in map(lookup_keys, term.codes) if keys]
    before = {term.id: next((codes[key] for key in keys if key in codes), None) for term, keys in coded}
    for term, keys in coded:
        node, meant = graph.draft.by_key[term.id], before[term.id]
        if meant and not graph.is_built_in(node):
            graph.link(node, meant, True)
        if not meant or meant in node.supertypes():
            codes[keys[0]] = node
    if family == "icd":
        _link_categories(graph, terms, before)


def _link_categories(graph: Graph, terms: Sequence[Term], before: Codes) -> None:
    """ICD classifies: an aneurysm of the heart is under chronic ischaemic heart disease, and is no kind of it."""
    by_key = graph.draft.by_key
    for term in terms:
        node, meant = by_key[term.id], before.get(term.id)
        for reference in (reference for reference in term.is_a if reference in by_key):
            parent = by_key[reference]
            claims = [each for each in (before.get(reference), parent) if each and graph.is_built_in(each)]
            known = (node if graph.is_built_in(node) else meant or node).supertypes() if claims else {}
            graph.link(node, parent, all(claim in known for claim in claims))
