"""A site's own table of terms: a name, and optionally an id, parents, synonyms, a type and cross-references."""

import itertools
import re
from collections.abc import Iterator, Sequence

from medsift.corpora import tables
from medsift.corpora.records import excel
from medsift.corpora.rows import Options, Row
from medsift.corpora.source import Source
from medsift.errors import InputError
from medsift.ontology.curation import normal, slug
from medsift.ontology.loading.terminology import Term, Terminology, curie, unique
from medsift.ontology.records import TYPES

_NAMES = ("name", "term", "label", "preferred term", "concept name", "concept")
_COLUMNS = {
    "id": ("id", "code", "conceptid", "termid"),
    "parents": ("parent", "parents", "parentid", "parentterm", "broader", "isa", "kindof"),
    "synonyms": ("synonym", "synonyms", "alias", "aliases", "abbreviation", "abbreviations", "othernames"),
    "type": ("type",),
    "xrefs": ("xref", "xrefs", "sameas"),
}
_LONGEST_NAME = 300


def recognises(source: Source, head: str) -> bool:
    return bool(_name_columns(source, head))


def _name_columns(source: Source, head: str) -> list[str]:
    if source.suffix == ".xlsx":
        return list(_NAMES)
    cell = r"(?im)(?:^|[,;\t|])[ \"]*({})[ \"]*(?:[,;\t|\r]|$)"
    found = (re.search(cell.format(name.replace(" ", "[ _]")), head) for name in _NAMES)
    return [each[1] for each in found if each] if source.suffix in (".csv", ".tsv", ".tab", ".psv", ".txt") else []


def read(sources: Sequence[Source]) -> Iterator[Terminology]:
    for source in sources:
        terms: dict[str, Term] = {}
        lines: dict[str, int] = {}
        for line, cells in _rows(source):
            term = _term(source, line, cells)
            lines.setdefault(term.id, line or 0)
            # Rows with one id are one concept, as in a table with a row for each synonym or parent.
            held = terms.setdefault(term.id, term)
            held.synonyms = unique(name for name in (*held.synonyms, term.name, *term.synonyms) if name != held.name)
            held.is_a, held.xrefs = unique((*held.is_a, *term.is_a)), unique((*held.xrefs, *term.xrefs))
        named = {normal(name): term.id for term in terms.values() for name in (*term.synonyms, term.name)}
        for term in terms.values():
            term.is_a = tuple(
                _key(each) if _key(each) in terms else named.get(normal(each), each) for each in term.is_a
            )
        if terms:
            name = f"site table {source.path.name.partition('.')[0]}"
            yield Terminology.of(name, None, "site", terms.values(), source.path, **lines)


def _rows(source: Source) -> Iterator[tuple[int | None, dict[str, str]]]:
    """Each row by our names for its columns. The table readers look for the header that has the name's column."""
    errors = []
    for column in _name_columns(source, source.head()):
        options = Options(columns={"id": column, "text": column})
        rows = (excel if source.suffix == ".xlsx" else tables).read(source, options)
        try:
            first = list(itertools.islice(rows, 1))
        except InputError as error:
            errors.append(error)
            continue
        for row in itertools.chain(first, rows):
            if isinstance(row, InputError):
                raise row
            assert isinstance(row, Row)
            given = {_plain(name): str(value).strip() for name, value in row.values.items() if value is not None}
            cells = {ours: "|".join(filter(None, map(given.get, names))) for ours, names in _COLUMNS.items()}
            yield row.line, cells | {"name": " ".join(given.get(_plain(column), "").replace("\0", " ").split())}
        return
    raise errors[0]


def _plain(column: str) -> str:
    return re.sub(r"[\W_]", "", column.lower())


def _term(source: Source, line: int | None, cells: dict[str, str]) -> Term:
    name, kind = cells["name"], cells["type"].lower()
    if not slug(name) or len(name) > _LONGEST_NAME:
        raise InputError(source.path, line, f"the name is empty or over {_LONGEST_NAME} characters long; correct it")
    if kind and kind not in TYPES:
        raise InputError(source.path, line, f"'{kind[:40]}' is not a type; use one of {', '.join(TYPES)}")
    synonyms, parents, xrefs = (
        unique(" ".join(item.split()) for item in re.split("[|;\n]", cells[column]))
        for column in ("synonyms", "parents", "xrefs")
    )
    key = _key(cells["id"].partition("|")[0] or slug(name))
    return Term(key, name, kind, synonyms, is_a=parents, xrefs=tuple(map(_key, xrefs)))


def _key(written: str) -> str:
    prefix, colon, code = written.partition(":")
    return curie(prefix, code.strip()) if colon else f"SITE:{written}"
