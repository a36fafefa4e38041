"""Attaches an is-a ontology, such as Mondo, to the spine: by cross-reference, else by name."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence

from medsift.ontology.curation import is_acronym, names_a_disease, normal
from medsift.ontology.draft import ATTACHED_NAME, ATTACHED_SYNONYM, ENTRY_TERM, OURS, SENSE, SYNONYM, Draft, Node
from medsift.ontology.mesh import is_named_after, is_tumour
from medsift.ontology.records import Record

_CANCER = re.compile(r"cancer|malignant|carcinoma")
_ANY_TUMOUR = re.compile(r"(?!.*malignant)(?:\w+ (?:tumor|neoplasm)|(?:tumor|neoplasm) of .*)")
_NUMBERED = re.compile(r" \d+[A-Za-z]?$")
_NUMBER = re.compile(r"\d|\b[IVX]+[A-Da-d]?\b")


def attach(draft: Draft, records: Sequence[Record]) -> None:
    above = _ancestry(records)
    homes = _same_concepts(draft, records)
    homes |= _entry_terms(draft, [record for record in records if record.id not in homes], homes, above)
    homes |= _qualified(draft, records, homes)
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
                # MeSH has one heading for a site's tumours, and ontologies link their cancer of that site to it.
                narrower = _CANCER.search(record.name) and "Neoplasms" in node.name
                homes[record.id] = draft.sense(node, record.name) if narrower else node
                taken.add(homes[record.id])
    for record in (record for record in records if record.id not in homes):
        for priority, node in filter(None, (draft.holder(normal(name)) for name in record.synonyms)):
            if priority <= SYNONYM and node not in taken and _is_reworded(record, node):
                homes[record.id] = node
                taken.add(node)
                break
    return homes


def _is_reworded(record: Record, node: Node) -> bool:
    """A synonym that names a heading may be broader than the record; it is not if the record is as briefly named."""
    if _CANCER.search(record.name):
        return False
    return node.is_descriptor and node.type == record.type and _length(record.name) <= _length(node.name)


def _length(name: str) -> int:
    return sum(word not in ("of", "the") for word in normal(name).split())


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


def _qualified(draft: Draft, records: Sequence[Record], homes: Mapping[str, Node]) -> dict[str, Node]:
    """A kind of a heading that is named after it is filed there by MeSH too: `acute myocardial infarction`."""
    found = {}
    for record in (record for record in records if record.id not in homes):
        parents = [homes[curie] for curie in record.is_a if curie in homes]
        parents = [parent for parent in parents if parent.is_descriptor and not parent.is_grouping]
        parents = [parent for parent in parents if is_named_after(record.name, parent.name)]
        if len(parents) == 1 and not draft.holder(normal(record.name)):
            found[record.id] = draft.sense(parents[0], record.name)
    return found


def _take_names(draft: Draft, node: Node, record: Record) -> None:
    heading = draft.by_key[node.key.partition("#")[0]]
    draft.name(node, [record.name], ATTACHED_NAME)
    for name in (record.name, *record.synonyms):
        if _CANCER.search(record.name) and _ANY_TUMOUR.fullmatch(normal(name)):
            continue
        if heading.names.get(normal(name), (OURS,))[0] != ENTRY_TERM or not heading.is_descriptor:
            if _is_trusted(name, node):
                draft.name(node, [name], ATTACHED_SYNONYM)
        elif heading is not node:
            draft.name(node, [name], SENSE)
        elif not (node.is_grouping and is_tumour(node.tree_numbers)):
            draft.name(node, [name], SYNONYM)  # two sources agree on it, so it will not be split off


def _is_trusted(synonym: str, node: Node) -> bool:
    """An ontology's synonyms include loosely related words, gene symbols and the names of broader classes."""
    if is_acronym(synonym):
        return node.is_descriptor and len(synonym) > 2
    if not names_a_disease(synonym):
        return False
    return node.is_descriptor or not _NUMBERED.search(node.name) or _NUMBER.search(synonym) is not None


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
    headings = {curie for curie, node in homes.items() if node.is_descriptor}
    for record in records:
        node = homes[record.id]
        for curie in record.is_a:
            parent = homes[curie]
            if node.children and node in parent.supertypes():
                continue  # where the two disagree on which is the broader, the spine is followed
            strict = True
            if node in known and not is_tumour(node.tree_numbers) and not is_named_after(node.name, parent.name):
                gained = (homes[each] for each in headings & (above[curie] | {curie}))
                strict = all(each in known[node] or is_named_after(node.name, each.name) for each in gained)
            node.link(parent, strict or node.parents.get(parent, False))
