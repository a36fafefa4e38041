"""Decides which loaded terms are concepts that the vocabulary has already: by id, name or cross-reference."""

import re
from collections.abc import Callable, Iterable, Sequence

from medsift.ontology.curation import is_acronym, natural_order, normal, untagged
from medsift.ontology.draft import ATTACHED_SYNONYM, ENTRY_TERM, Node
from medsift.ontology.loading.graph import Graph
from medsift.ontology.loading.terminology import Family, Term

_ALIKE = ({"test", "procedure"}, {"chemical", "protein"}, {"problem", "other"})
_MALIGNANT = re.compile(r"cancer|malignan|carcinoma|sarcoma", re.IGNORECASE)
_ANY_TUMOUR = re.compile(r"neoplasm|tumou?r", re.IGNORECASE)


def find_homes(graph: Graph, terms: Sequence[Term], family: Family) -> dict[str, Node]:
    """The surest evidence goes first, and a terminology's distinct concepts stay distinct."""
    draft = graph.draft
    homes = {term.id: draft.by_key[term.id] for term in terms if term.id in draft.by_key}
    taken = set(homes.values())

    def holders(names: Iterable[str], loosely: bool) -> list[Node]:
        found = []
        for name in names:
            if (form := normal(name)) in draft.by_name and (held := draft.holder(form)):
                sure = loosely or held[0] not in (ENTRY_TERM, ATTACHED_SYNONYM)
                if sure and is_acronym(name) == is_acronym(held[1].names[form][1]):
                    found.append(held[1])
        return found

    def citing(term: Term) -> list[Node]:
        """Of several that cite it, the broadest claims the least."""
        nodes = [] if family == "icd" else graph.citing.get(term.id, [])
        return [node for node in nodes if all(other is node or node in other.supertypes() for other in nodes)]

    def cited(term: Term) -> list[Node]:
        xrefs = [xref for xref in term.xrefs if not xref.startswith("ICD")]
        keyed = [draft.by_key[xref] for xref in xrefs if xref in draft.by_key]
        return keyed or [node for xref in xrefs for node in graph.citing.get(xref, ())]

    named = {term.id: holders({term.name, natural_order(term.name)}, False) for term in terms}
    evidence: list[Callable[[Term], list[Node]]] = [
        lambda term: [node for node in named[term.id] if normal(node.name) == normal(term.name)],
        lambda term: named[term.id],
        citing,
        cited,
        lambda term: holders([natural_order(untagged(term.name))], True),
        lambda term: holders((name for name in term.synonyms if not is_acronym(name)), False),
    ]
    for candidates in evidence:
        for term in terms:
            if term.id in homes or not (term.matched or candidates in (citing, cited)):
                continue
            if not (found := candidates(term)):
                continue
            nodes = {node for node in found if _may_be(term, node)}
            # A site may list two names of one concept, and we keep many of MeSH's senses in their headings.
            if len(nodes) == 1 and (family == "site" or "#" in term.id or not nodes & taken):
                homes[term.id] = nodes.pop()
                taken.add(homes[term.id])
    return homes


def _may_be(term: Term, node: Node) -> bool:
    if term.id.startswith("MESH:D") and "#" not in term.id and node.is_descriptor:
        return False
    # Terminologies link a site's cancer to the heading for all its tumours.
    if _MALIGNANT.search(term.name) and _ANY_TUMOUR.search(node.name) and not _MALIGNANT.search(node.name):
        return False
    return not term.type or not node.type or term.type == node.type or {term.type, node.type} in _ALIKE
