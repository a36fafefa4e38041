"""A MeSH record as its three formats have it, and the terms that it makes."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from medsift.corpora.source import Source
from medsift.ontology.curation import is_acronym, natural_order, slug
from medsift.ontology.loading.terminology import UNDATED, Term, Terminology, unique
from medsift.ontology.mesh import type_of

IDENTIFIER = re.compile(r"[CD]\d{6,9}")
_YEAR = re.compile(r"(?<!\d)(20\d\d)(?:\d{4})?(?!\d)")
_SHORTEST_SUPPLEMENTARY = 6


@dataclass(slots=True)
class MeshRecord:
    id: str
    name: str
    synonyms: list[str] = field(default_factory=list)
    narrower: list[list[str]] = field(default_factory=list)  # the names of each of its other concepts
    related: list[list[str]] = field(default_factory=list)  # those that are broader, or merely related
    tree_numbers: list[str] = field(default_factory=list)
    actions: list[str] = field(default_factory=list)
    mapped_to: list[str] = field(default_factory=list)


def terminologies(source: Source, records: Iterable[MeshRecord]) -> Iterator[Terminology]:
    parts: dict[str, list[Term]] = {}
    for record in records:
        part = "descriptors" if record.id.startswith("D") else "supplementary records"
        parts.setdefault(part if record.name else "pharmacological actions", []).extend(_terms(record))
    year = _YEAR.search(source.path.name) or _YEAR.search(source.head()[:300])
    for part, terms in parts.items():
        yield Terminology.of(f"MeSH {part}", year[1] if year else UNDATED, "mesh", terms)


def _terms(record: MeshRecord) -> Iterator[Term]:
    term = Term(f"MESH:{record.id}", record.name, type_of(record.tree_numbers) if record.tree_numbers else "")
    term.synonyms, term.tree_numbers = unique(record.synonyms), unique(sorted(record.tree_numbers))
    term.is_a, term.filed_under = _curies(record.actions), _curies(record.mapped_to)
    yield term
    if record.id.startswith("C") or term.type in ("chemical", "protein"):
        # A substance's other concepts are its brands, salts and codes.
        term.entry_terms = unique(name for names in record.narrower for name in names)
    else:
        for concepts, narrower in ((record.narrower, True), (record.related, False)):
            for name, *others in filter(None, concepts):
                sense = Term(f"{term.id}#{slug(natural_order(name))}", natural_order(name), term.type, unique(others))
                sense.is_a, sense.filed_under = ((term.id,), ()) if narrower else ((), (term.id,))
                yield sense
    if record.id.startswith("C"):
        # Their acronyms and shortest names nearly always mean something else in a text.
        term.synonyms, term.entry_terms = _distinctive(term.synonyms), _distinctive(term.entry_terms)


def _distinctive(names: Iterable[str]) -> tuple[str, ...]:
    return tuple(name for name in names if len(name) >= _SHORTEST_SUPPLEMENTARY and not is_acronym(name))


def _curies(references: Iterable[str]) -> tuple[str, ...]:
    """A reference may be starred, or carry a qualifier."""
    return unique(sorted(f"MESH:{found[0]}" for found in map(IDENTIFIER.search, references) if found))
