"""OMOP vocabulary tables, as Athena gives them (tabs, unquoted) or as a database exports them (CSV)."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from medsift.corpora.source import Source
from medsift.corpora.tables import cells_of
from medsift.errors import InputError
from medsift.ontology.loading.formats.delimited import split_lines
from medsift.ontology.loading.terminology import Term, Terminology, curie, semantic_types, unique

_COLUMNS = {
    "concepts": ("concept_id", "concept_name", "domain_id", "vocabulary_id", "concept_class_id", "concept_code"),
    "relationships": ("concept_id_1", "concept_id_2", "relationship_id"),
    "synonyms": ("concept_id", "concept_synonym_name", "language_concept_id"),
    "vocabularies": ("vocabulary_id", "vocabulary_version"),
}
_ENGLISH = ("4180186", "4093769", "0", "")
_KIND_OF = {"Is a", "Tradename of", "Brand name of", "RxNorm has ing", "RxNorm is a", "Form of"}
_REPLACED = {"Concept replaced by", "Concept same_as to", "Maps to"}
# Millions of packages and pack sizes, which no text names.
_PACKAGES = {"NDC", "SPL", "RxNorm Extension"}
_TAG = re.compile(r" \([a-z/ ]+\)$")


def recognises(source: Source, head: str) -> bool:
    return bool(_table(head))


def _header(head: str) -> list[str]:
    return [name.strip('" ').lower() for name in re.split("[\t,;]", head.partition("\n")[0].strip())]


def _table(head: str) -> str:
    return next((table for table, columns in _COLUMNS.items() if {*_header(head)} >= {*columns}), "")


def read(sources: Sequence[Source]) -> Iterator[Terminology]:
    terms = _concepts(sources)
    if not terms:
        raise InputError(sources[0].path, None, "the CONCEPT table is missing or empty; give the whole folder")
    for code, name, language, _ in _rows(sources, "synonyms"):
        if code in terms and language in _ENGLISH:
            terms[code].synonyms += (_TAG.sub("", name),)
    successors = defaultdict(set)
    for first, second, relationship, invalid in _rows(sources, "relationships"):
        term, other = terms.get(first), terms.get(second)
        if not term or not other or term is other or invalid:
            continue
        if term.retired and relationship in _REPLACED:
            successors[first].add(other.id)
        elif relationship == "Is a" and term.codes:
            term.filed_under += (other.id,)  # ICD classifies, and its map says what a code is a kind of
        elif relationship in _KIND_OF or (relationship == "Maps to" and term.type == other.type):
            term.is_a += (other.id,)
    for code, term in terms.items():
        term.is_a = unique(sorted(term.is_a))
        term.replaced_by = successors[code].pop() if len(successors.get(code, ())) == 1 else ""
    # The row named None carries the release of the whole.
    release = next((version for name, version, _ in _rows(sources, "vocabularies") if name == "None"), None)
    yield Terminology.of("OMOP", release, "omop", terms.values())


def _concepts(sources: Sequence[Source]) -> dict[str, Term]:
    """A concept is keyed as its own vocabulary keys it, and cites its OMOP id."""
    terms, types = {}, semantic_types("OMOP")
    for number, name, domain, vocabulary, category, code, invalid in _rows(sources, "concepts"):
        if vocabulary in _PACKAGES and category != "Ingredient":
            continue
        key = curie(vocabulary, code) if not code.startswith("OMOP generated") else f"OMOP:{number}"
        kind = None if category == "Context-dependent" else types.get(domain) or types.get(category)
        term = terms[number] = Term(key, name, kind or "other", xrefs=(f"OMOP:{number}",), matched=kind is not None)
        term.codes, term.retired = (key,) if vocabulary in ("ICD9CM", "ICD10CM") else (), bool(invalid)
    return terms


def _rows(sources: Sequence[Source], table: str) -> Iterator[list[str]]:
    """The table's columns, and then why the row is invalid, if it is."""
    for source in (source for source in sources if _table(source.head()) == table):
        header = _header(source.head())
        separator = max("\t,;", key=source.head().partition("\n")[0].count)
        places = [header.index(name) for name in _COLUMNS[table]]
        invalid = header.index("invalid_reason") if "invalid_reason" in header else None
        quoted = separator != "\t"
        rows = cells_of(source, source.lines(), separator) if quoted else split_lines(source, "\t", len(header), False)
        for line, cells in rows:
            if isinstance(cells, InputError):
                raise cells
            if len(cells) != len(header):
                cause = f"the row has {len(cells)} cells and the header {len(header)}; export it again"
                raise InputError(source.path, line, cause)
            if line > 1:
                reason = "" if invalid is None or cells[invalid] in ("NULL", "\\N") else cells[invalid].strip()
                yield [*(cells[place] for place in places), reason]
