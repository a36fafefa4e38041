"""OWL and SKOS, as RDF/XML, Turtle or N-Triples. Only stated parents are followed: there is no reasoner."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from medsift.corpora.source import Source
from medsift.ontology.loading.formats.ontologies import identifier, ontology
from medsift.ontology.loading.formats.triples import Statements, local_name, read_statements, syntax_of
from medsift.ontology.loading.terminology import Term, Terminology, curie, unique

_SYNONYMS = ("prefLabel", "label", "altLabel", "hiddenLabel", "hasExactSynonym")
_PARENTS = ("subClassOf", "broader", "broaderTransitive")
_SAME = ("exactMatch", "equivalentClass", "sameAs")
_PREDICATES = {
    *(*_SYNONYMS, *_PARENTS, *_SAME, "type", "narrower", "hasNarrowSynonym", "hasDbXref", "hasAlternativeId"),
    *("deprecated", "IAO_0100001", "isReplacedBy", "versionIRI", "versionInfo"),
}
_OBO = re.compile(r".*/([A-Za-z]+)_(\w+)")
_KNOWN = {"snomed.info/id/": "SNOMEDCT", "id.nlm.nih.gov/mesh/": "MESH"}


def recognises(source: Source, head: str) -> bool:
    return bool(syntax_of(source, head))


def read(sources: Sequence[Source]) -> Iterator[Terminology]:
    for source in sources:
        statements = read_statements(source, _PREDICATES)
        for subject, said in list(statements.items()):
            for narrower in (each for each in said["narrower"] if each in statements):
                statements[narrower]["broader"].append(subject)
        terms = [term for subject in _typed(statements, "Class", "Concept") for term in _terms(subject, statements)]
        iri = next(_typed(statements, "Ontology", "ConceptScheme"), "")
        about = statements.get(iri, defaultdict(list))
        name = iri.partition("/obo/")[2].removesuffix(".owl") or iri
        yield from ontology(terms, name, next(iter((*about["versionIRI"], *about["versionInfo"])), ""))


def _typed(statements: Statements, *types: str) -> Iterator[str]:
    """Blank nodes, which stand for restrictions, have no colon."""
    return (iri for iri, said in statements.items() if ":" in iri and {*map(local_name, said["type"])} & {*types})


def _terms(subject: str, statements: Statements) -> Iterator[Term]:
    said, own = statements[subject], _curie(subject)

    def values(*predicates: str) -> tuple[str, ...]:
        return unique(value for predicate in predicates for value in sorted(said[predicate]))

    if {"true", "1"} & {*said["deprecated"]}:
        yield Term(own, retired=True, replaced_by=next(iter(_curies(values("IAO_0100001", "isReplacedBy"))), ""))
    elif names := values(*_SYNONYMS):
        parents, xrefs = _curies(values(*_PARENTS)), _curies(values("hasDbXref", *_SAME))
        yield Term(own, names[0], "", names[1:], values("hasNarrowSynonym"), parents, xrefs=xrefs)
        yield from (Term(former, retired=True, replaced_by=own) for former in _curies(values("hasAlternativeId")))


def _curies(references: Iterable[str]) -> tuple[str, ...]:
    return unique(sorted(_curie(reference) for reference in references if ":" in reference))


def _curie(iri: str) -> str:
    """The last part of the namespace is the prefix: `http://example.org/wards#icu` is `WARDS:icu`."""
    if "/" not in iri or not iri.startswith(("http", "urn", "file")):
        return identifier(iri)
    if obo := _OBO.fullmatch(iri):
        return curie(*obo.groups())
    *above, code = re.split("[/#]+", iri.rstrip("/"))
    known = next((prefix for namespace, prefix in _KNOWN.items() if namespace in iri), None)
    return curie(known or re.sub(r"\.\w+$|\W", "", above[-1] if above else ""), code)
