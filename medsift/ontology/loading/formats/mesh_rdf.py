"""MeSH RDF, in the current vocabulary and in that of its first release."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from medsift.corpora.source import Source
from medsift.ontology.loading.formats.mesh_records import IDENTIFIER, MeshRecord, terminologies
from medsift.ontology.loading.formats.triples import Statements, local_name, read_statements, syntax_of
from medsift.ontology.loading.terminology import Terminology

_PREDICATES = {
    *("label", "prefLabel", "active", "treeNumber", "pharmacologicalAction", "preferredMappedTo", "mappedTo"),
    *("preferredConcept", "concept", "preferredTerm", "term", "broaderConcept", "relatedConcept"),
    *("isPreferredConcept", "mappedData", "isMappedToDescriptor"),
}


def recognises(source: Source, head: str) -> bool:
    syntax = syntax_of(source, head)
    opening = "<http://id.nlm.nih.gov/mesh/" if syntax == "nt" else "id.nlm.nih.gov/mesh/vocab#"
    return head.lstrip().startswith(opening) if syntax == "nt" else bool(syntax) and opening in head


def read(sources: Sequence[Source]) -> Iterator[Terminology]:
    for source in sources:
        yield from terminologies(source, _records(read_statements(source, _PREDICATES)))


def _records(statements: Statements) -> Iterator[MeshRecord]:
    nothing: defaultdict[str, list[str]] = defaultdict(list)

    def follow(subjects: list[str], *predicates: str) -> list[str]:
        return [value for each in subjects for name in predicates for value in statements.get(each, nothing)[name]]

    for subject, said in statements.items():
        if not IDENTIFIER.fullmatch(local_name(subject)) or not said["label"] or {"false", "0"} & {*said["active"]}:
            continue
        if not said["preferredConcept"] and not said["concept"]:
            continue  # only referred to
        record = MeshRecord(local_name(subject), said["label"][0], actions=said["pharmacologicalAction"])
        record.tree_numbers = [local_name(number) for number in said["treeNumber"]]
        mapped = follow(said["mappedData"], "isMappedToDescriptor")
        record.mapped_to = [*said["preferredMappedTo"], *said["mappedTo"], *mapped]
        not_narrower = follow(said["preferredConcept"], "broaderConcept", "relatedConcept")
        for concept in dict.fromkeys((*said["preferredConcept"], *said["concept"])):
            terms = follow([concept], "preferredTerm", "term")
            names = [*follow([concept], "label"), *follow(terms, "prefLabel", "label")]
            if concept in said["preferredConcept"] or follow([concept], "isPreferredConcept") == ["Y"]:
                record.synonyms += names
            else:
                (record.related if concept in not_narrower else record.narrower).append(names)
        yield record
