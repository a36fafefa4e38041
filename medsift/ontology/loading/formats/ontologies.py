"""What the OBO, OWL and SKOS readers share, so that an ontology is the same source in each format."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from medsift.ontology.loading.terminology import Term, Terminology, curie, semantic_types

_DATE = re.compile(r"\d{4}-\d\d-\d\d")
# HPO's modes of inheritance, clinical modifiers, frequencies, past history, blood groups and specimens.
_QUALIFIERS = ("HP:0000005", "HP:0012823", "HP:0040279", "HP:0032443", "HP:0032223", "HP:0020228")
_ROOTS = ("HP:0000001",)


def identifier(written: str) -> str:
    prefix, colon, code = written.partition(":")
    return curie(prefix, code) if colon else written


def ontology(terms: Sequence[Term], name: str, version: str) -> Iterator[Terminology]:
    """Named after its commonest prefix if it has no name. Terms that it borrows from others are not matched."""
    prefixes = Counter(term.id.partition(":")[0] for term in terms if term.name)
    if not prefixes:
        return
    own = prefixes.most_common(1)[0][0]
    children: dict[str, list[str]] = {}
    for term in terms:
        for parent in term.is_a:
            children.setdefault(parent, []).append(term.id)
    queue, qualifiers = list(_QUALIFIERS), set(_ROOTS)
    for each in queue:
        if each not in qualifiers:
            qualifiers.add(each)
            queue += children.get(each, ())
    for term in terms:
        prefix = term.id.partition(":")[0]
        term.matched = term.id not in qualifiers and (prefix == own or prefix in semantic_types("ontology"))
        term.type = semantic_types("ontology").get(prefix, "") if term.matched else "other"
    dated = _DATE.search(version)
    yield Terminology.of(name or own, dated[0] if dated else version or None, "ontology", terms)
