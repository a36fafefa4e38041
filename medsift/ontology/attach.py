"""Attaches an is-a ontology, such as Mondo, to the spine: by cross-reference, else by name."""

from collections import Counter
from collections.abc import Mapping, Sequence

from medsift.ontology.curation import is_acronym, normal
from medsift.ontology.draft import ATTACHED_NAME, ATTACHED_SYNONYM, ENTRY_TERM, OURS, SENSE, Draft, Node
from medsift.ontology.mesh import is_named_after, is_tumour
from medsift.ontology.records import Record


def attach(draft: Draft, records: Sequence[Record]) -> None:
    above = _ancestry(records)
    homes = _same_concepts(draft, records)
    homes |= _entry_terms(draft, [record for record in records if record.id not in homes], homes, above)
    for record in records:
        node = homes.get(record.id) or draft.add(record.id, record.name, record.type, ATTACHED_NAME)
        homes[record.id] = draft.by_key[record.id] = node
        node.xrefs += [record.id, *(xref for xref in record.xrefs if not xref.startswith("MESH:"))]
        _take_names(draft, node, record)
    _doubt_edges(homes, above)
    _add_edges(records, homes, above)


def _ancestry(records: Sequence[Record]) -> dict[str, frozenset[str]]:
    parents = {record.id: record.is_a for record in records}
    above: dict[str, frozenset[str]] = {}

    def visit(curie: str) -> frozenset[str]:
        if curie not in above:
            above[curie] = frozenset()  # ends a cycle
            above[curie] = frozenset(parents[curie]).union(*map(visit, parents[curie]))
        return above[curie]

    for curie in parents:
        visit(curie)
    return above


def _same_concepts(draft: Draft, records: Sequence[Record]) -> dict[str, Node]:
    homes: dict[str, Node] = {}
    for record in records:
        priority, node = draft.holder(normal(record.name)) or (ENTRY_TERM, None)
        if node and priority < ENTRY_TERM and (node.type == record.type or priority == OURS):
            homes[record.id] = node
    taken = set(homes.values())
    for record in records:
        for node in (draft.by_key[xref] for xref in record.xrefs if xref in draft.by_key):
            if record.id not in homes and node not in taken and node.type in (record.type, "other"):
                homes[record.id] = node
                taken.add(node)
    return homes


def _entry_terms(
    draft: Draft, records: Sequence[Record], homes: Mapping[str, Node], above: Mapping[str, frozenset[str]]
) -> dict[str, Node]:
    """A record named by a heading's entry term is a narrower sense of it, unless it is all that stands for it."""
    standing_for = {node: curie for curie, node in homes.items()}
    filed: list[tuple[Record, Node]] = []
    for record in records:
        for name in (record.name, *record.synonyms):
            priority, node = draft.holder(normal(name)) or (OURS, None)
            if not node or priority != ENTRY_TERM or node.type != record.type or is_acronym(name):
                continue
            if name is record.name or (node.is_descriptor and standing_for.get(node) in record.is_a):
                filed.append((record, node))
                break
    rivals = Counter(node for _, node in filed)
    found = {}
    for record, node in filed:
        alone = node not in standing_for and rivals[node] == 1 and not node.children
        if alone or not node.is_descriptor:
            found[record.id] = node
        elif record.id not in above.get(standing_for.get(node, ""), ()):
            found[record.id] = draft.sense(node, record.name)
    return found


def _take_names(draft: Draft, node: Node, record: Record) -> None:
    heading = draft.by_key[node.key.partition("#")[0]]
    draft.name(node, [record.name], ATTACHED_NAME)
    for name in record.synonyms:
        # The acronyms of rare diseases nearly always mean something else in a text.
        if is_acronym(name) and (len(name) < 3 or not heading.is_descriptor):
            continue
        narrows = heading is not node and heading.names.get(normal(name), (OURS,))[0] == ENTRY_TERM
        draft.name(node, [name], SENSE if narrows else ATTACHED_SYNONYM)


def _doubt_edges(homes: Mapping[str, Node], above: Mapping[str, frozenset[str]]) -> None:
    """Of two headings that the ontology knows and does not relate, one is no kind of the other, names permitting."""
    curies: dict[Node, set[str]] = {}
    for curie, node in homes.items():
        if node.is_descriptor:
            curies.setdefault(node, set()).add(curie)
    for node, own in curies.items():
        for parent in [parent for parent, strict in node.parents.items() if strict and parent in curies]:
            related = any(curies[parent] & above[curie] for curie in own)
            if not (
                related or parent.is_grouping or is_tumour(node.tree_numbers) or is_named_after(node.name, parent.name)
            ):
                node.loosen(parent)


def _add_edges(records: Sequence[Record], homes: Mapping[str, Node], above: Mapping[str, frozenset[str]]) -> None:
    """Ontologies file a syndrome under its features, so a heading's new supertypes need the support of its name."""
    known = {node: node.supertypes() for node in homes.values() if node.is_descriptor}
    doubtful = {curie for curie, node in homes.items() if node.is_descriptor and not node.is_grouping}
    for record in records:
        node = homes[record.id]
        for curie in record.is_a:
            parent = homes[curie]
            if node.children and node in parent.supertypes():
                continue  # where the two disagree on which is the broader, the spine is followed
            strict = True
            if node in known and not is_tumour(node.tree_numbers):
                gained = (homes[each] for each in doubtful & (above[curie] | {curie}))
                strict = all(each in known[node] or is_named_after(node.name, each.name) for each in gained)
            node.link(parent, strict or node.parents.get(parent, False))
