"""Merges loaded terminologies with the built-in vocabulary, whose names, keys and verdicts all stand."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from medsift.arrays import Array, Strings
from medsift.errors import InputError
from medsift.ontology.compiler import to_arrays
from medsift.ontology.curation import normal
from medsift.ontology.draft import UNMATCHED, Draft, Node
from medsift.ontology.loading.diagnoses import assign_loaded_codes
from medsift.ontology.loading.graph import Graph
from medsift.ontology.loading.identity import find_homes
from medsift.ontology.loading.mesh_tree import link_mesh
from medsift.ontology.loading.naming import Namer
from medsift.ontology.loading.snomed_graph import snomed_arrays
from medsift.ontology.loading.terminology import Family, Term, Terminology, unique
from medsift.ontology.vocabulary import BUILT_IN, Vocabulary

_AMENDING = ("snomed", "mesh")
_LISTS = ("synonyms", "entry_terms", "is_a", "filed_under", "xrefs", "codes", "tree_numbers", "members")
_MOST_REPLACEMENTS = 10


def merge(core: Vocabulary, terminologies: Sequence[Terminology]) -> dict[str, Array]:
    draft, arrays = _draft_of(core), core.arrays
    graph, namer = Graph(draft, core), Namer(draft)
    coded = zip(Strings.read(arrays, "codes").tolist(), arrays["codes.concept"].tolist(), strict=True)
    codes = {code: draft.nodes[number] if number >= 0 else None for code, number in coded}
    members = {BUILT_IN: list(draft.nodes)}
    snomed: dict[str, Term] = {}
    # A site's table comes last, so that it can refer to everything else.
    for parts in sorted(_batches(terminologies), key=lambda parts: parts[0].label.family == "site"):
        family, (terms, listed) = parts[0].label.family, _united(parts)
        if family == "site" and namer.is_waiting:
            graph.settle()
            namer.settle()
        active = [term for term in terms.values() if term.name and not term.retired]
        _place(graph, active, family)
        _forward_retired(graph, terms)
        if family == "mesh":
            link_mesh(graph, list(terms.values()))
        elif family != "icd":
            _link(graph, active, parts[0])
        if family == "ontology":
            graph.doubted += [draft.by_key[term.id] for term in active]
        assign_loaded_codes(graph, codes, active, family)
        namer.offer(active, family == "site")
        for name, ids in listed.items():
            members[name] = [draft.by_key[curie] for curie in ids if curie in draft.by_key]
        snomed = terms if family == "snomed" else snomed
    graph.settle()
    namer.settle()
    history = Strings.read(arrays, "history").arrays("history")
    numbers = draft.numbers()
    held = {f"concepts of {name}": np.unique([numbers[node] for node in nodes]) for name, nodes in members.items()}
    held = {name: found.astype(np.int32) for name, found in held.items()}
    return to_arrays(draft, codes) | history | held | (snomed_arrays(draft, snomed) if snomed else {})


def _draft_of(core: Vocabulary) -> Draft:
    """Its nodes are in the order of the core's numbers."""
    draft = Draft()
    for number in range(len(core)):
        concept = core.concept(number)
        node = Node(concept.key, concept.name, concept.type, tuple(core.tree_numbers(number)), core.xrefs(number))
        draft.by_key[node.key] = node
        draft.nodes.append(node)
    names, concepts, priorities = core.all_names()
    for name, number, priority in zip(names, concepts.tolist(), priorities.tolist(), strict=True):
        draft.name(draft.nodes[number], [name], priority)
    for number, node in enumerate(draft.nodes):
        true = core.parents(number, strict=True)
        for parent in core.parents(number):
            node.link(draft.nodes[parent], parent in true)
    return draft


def _batches(terminologies: Sequence[Terminology]) -> Iterator[list[Terminology]]:
    """Those that are merged as one: the parts of a source, or an edition and its extensions by date."""
    batches: dict[str, list[Terminology]] = {}
    for each in terminologies:
        batches.setdefault(each.label.family if each.label.family in _AMENDING else each.label.name, []).append(each)
    return (sorted(parts, key=lambda each: each.label.release) for parts in batches.values())


def _united(parts: Sequence[Terminology]) -> tuple[dict[str, Term], dict[str, list[str]]]:
    """The terms by id, and the ids that each source speaks of."""
    united: dict[str, Term] = {}
    listed: dict[str, list[str]] = {part.label.name: [] for part in parts}
    amendments = []
    for name, term in ((part.label.name, term) for part in parts for term in part.terms()):
        if not term.retired:
            listed[name].append(term.id)
        if term.name:
            united[term.id] = term
        else:
            amendments.append(term)
    for term in amendments:
        held = united.setdefault(term.id, term)
        if held is not term:
            for field in _LISTS:
                kept = (item for item in getattr(held, field) if item not in term.withdrawn)
                setattr(held, field, unique((*kept, *getattr(term, field))))
            if term.retired:
                united[term.id] = replace(held, retired=True, replaced_by=term.replaced_by)
    return united, listed


def _place(graph: Graph, terms: Sequence[Term], family: Family) -> None:
    """Gives every term a node, new or old, under which it is found by its id and its cross-references."""
    homes = find_homes(graph, terms, family)
    for term in terms:
        node = homes.get(term.id)
        if node is None:
            node = Node(term.id, term.name, term.type, term.tree_numbers)
            node.names[normal(term.name)] = (UNMATCHED, term.name)
            graph.draft.nodes.append(node)
        graph.identify(term.id, node)
        for xref in term.xrefs:
            if xref not in graph.draft.by_key and not xref.startswith("ICD"):
                graph.cite(xref, node)


def _forward_retired(graph: Graph, terms: Mapping[str, Term]) -> None:
    for term in (term for term in terms.values() if term.retired):
        last = term
        for _ in range(_MOST_REPLACEMENTS):
            if last.replaced_by in terms and terms[last.replaced_by].retired:
                last = terms[last.replaced_by]
        if (node := graph.draft.by_key.get(last.replaced_by)) and term.id not in graph.draft.by_key:
            graph.identify(term.id, node)


def _link(graph: Graph, terms: Sequence[Term], source: Terminology) -> None:
    is_site, by_key = source.label.family == "site", graph.draft.by_key
    for term in terms:
        node = by_key[term.id]
        for references, strict in ((term.is_a, True), (term.filed_under, False)):
            for reference in references:
                parent = graph.referred_to(reference) if is_site else by_key.get(reference)
                if parent:
                    graph.link(node, parent, strict, trusted=is_site)
                elif is_site:
                    cause = f"the parent '{reference}' is no concept; add a row for it, or see `medsift ontology find`"
                    raise InputError(source.label.path, source.label.lines.get(term.id), cause)
