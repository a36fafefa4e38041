"""OBO flat files, such as the Human Phenotype Ontology and the Disease Ontology. Imports are not followed."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from medsift.corpora.source import Source
from medsift.errors import InputError
from medsift.ontology.loading.formats.ontologies import identifier, ontology
from medsift.ontology.loading.terminology import Term, Terminology, unique

_OPENING = re.compile(r"^(?:format-version:|\[Term\])", re.MULTILINE)


def recognises(source: Source, head: str) -> bool:
    return _OPENING.search(head) is not None and not head.lstrip().startswith("<")


def read(sources: Sequence[Source]) -> Iterator[Terminology]:
    import fastobo

    for source in sources:
        with source.binary() as stream:
            if stream.read(3) != b"\xef\xbb\xbf":
                stream.seek(0)
            try:
                frames = fastobo.iter(stream, threads=1)
                header = {clause.raw_tag(): clause.raw_value() for clause in frames.header()}
                terms = [term for frame in frames if type(frame).__name__ == "TermFrame" for term in _terms(frame)]
            except (SyntaxError, ValueError, TypeError, OSError) as error:
                line = getattr(error, "lineno", None)
                raise InputError(source.path, line, "it is not valid OBO 1.4; correct it or get it again") from None
        name = header.get("ontology", "").removesuffix(".obo")
        yield from ontology(terms, name, header.get("data-version", ""))


def _terms(frame: Any) -> Iterator[Term]:
    said: dict[str, list[Any]] = {}
    for clause in frame:
        said.setdefault(clause.raw_tag(), []).append(clause)

    def ids(tag: str) -> tuple[str, ...]:
        return unique(sorted(identifier(clause.raw_value().split()[0]) for clause in said.get(tag, ())))

    def synonyms(scope: str) -> tuple[str, ...]:
        return unique(sorted(each.synonym.desc for each in said.get("synonym", ()) if each.synonym.scope == scope))

    own = identifier(str(frame.id))
    if any(clause.obsolete for clause in said.get("is_obsolete", ())):
        yield Term(own, retired=True, replaced_by=next(iter(ids("replaced_by")), ""))
    elif "name" in said:
        name = said["name"][0].name.strip()
        yield Term(own, name, "", synonyms("EXACT"), synonyms("NARROW"), ids("is_a"), xrefs=ids("xref"))
        yield from (Term(former, retired=True, replaced_by=own) for former in ids("alt_id"))
