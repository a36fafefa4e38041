"""Lays down the terminology that the others attach to: MeSH."""

from collections.abc import Sequence

from medsift.ontology.draft import ENTRY_TERM, HEADING, SYNONYM, Draft
from medsift.ontology.records import Record


def lay_spine(draft: Draft, records: Sequence[Record]) -> None:
    for record in records:
        node = draft.add(record.id, record.name, record.type, HEADING if record.tree_numbers else SYNONYM)
        node.tree_numbers = record.tree_numbers
        node.xrefs += record.xrefs
        draft.name(node, record.synonyms, SYNONYM if record.tree_numbers else ENTRY_TERM)
        draft.name(node, record.entry_terms, ENTRY_TERM)
    for record in records:
        node = draft.by_key[record.id]
        for parent in record.filed_under:
            node.link(draft.by_key[parent], False)
        for parent in record.is_a:
            node.link(draft.by_key[parent], True)
