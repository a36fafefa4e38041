"""Hits as a table, or as citations for a reference manager."""

from collections.abc import Iterable, Iterator

from medsift.cohorts.spreadsheets import Cell, to_csv
from medsift.corpora.document import Document
from medsift.search.hits import Hit

_COLUMNS = ("id", "score", "related", "document_id", "patient_id", "visit_id", "date", "type", "title", "snippet")
_RIS_TAGS = {
    "authors": "AU",
    "journal": "T2",
    "volume": "VL",
    "issue": "IS",
    "pages": "SP",
    "doi": "DO",
    "language": "LA",
    "keywords": "KW",
    "url": "UR",
}


def hits_to_csv(hits: Iterable[Hit], first_rank: int) -> bytes:
    rows: list[list[Cell]] = [["rank", *_COLUMNS]]
    for rank, hit in enumerate(hits, first_rank):
        found = hit.to_dict() | {"score": round(hit.score, 4), "related": "yes" if hit.related else "no"}
        rows.append([rank, *(found[column] for column in _COLUMNS)])
    return to_csv(rows)


def hits_to_ris(hits: Iterable[Hit]) -> bytes:
    # On one line each, or a document's text could pass for a tag.
    lines = (f"{tag}  - {' '.join(value.split())}\r\n" for hit in hits for tag, value in _citation(hit.document))
    return "".join(lines).encode(errors="replace")


def _citation(document: Document) -> Iterator[tuple[str, str]]:
    """A note is cited without its text."""
    is_article, date = document.kind == "article", document.date
    yield "TY", "JOUR" if is_article else "GEN"
    fields = [("ID", document.id), ("AN", document.id), ("TI", document.title or document.type)]
    if date:
        fields += [("PY", f"{date.year:04}"), ("DA", date.isoformat().replace("-", "/"))]
    if is_article:
        fields.append(("AB", document.abstract or document.text))
        for name, tag in _RIS_TAGS.items():
            value = document.metadata.get(name)
            fields += [(tag, str(item)) for item in (value if isinstance(value, list) else [value]) if item]
    yield from ((tag, value) for tag, value in fields if value.strip())
    yield "ER", ""
