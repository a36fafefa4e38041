"""One article from two databases is one document."""

from collections.abc import Collection
from dataclasses import fields, replace

from medsift.corpora.document import Document

_LEAST_TITLE_LIKENESS = 80
_FILLED = [field.name for field in fields(Document) if field.name not in ("id", "kind", "codes", "metadata")]


def pmid(aliases: Collection[str]) -> str | None:
    return next((alias.removeprefix("pmid:") for alias in aliases if alias.startswith("pmid:")), None)


def is_same_article(one: Document, its_aliases: Collection[str], other: Document, aliases: Collection[str]) -> bool:
    """Of two that share an alias. A DOI is not enough: the abstracts of a whole congress may have one between them."""
    from rapidfuzz import fuzz, utils

    if pmid(its_aliases) and pmid(aliases):
        return pmid(its_aliases) == pmid(aliases)
    titles = one.title, other.title
    return not all(titles) or fuzz.token_set_ratio(*titles, processor=utils.default_process) >= _LEAST_TITLE_LIKENESS


def completed(document: Document, other: Document) -> Document:
    """With what it lacks taken from the other, so that a spare export does not undo a full one."""
    gaps = {name: getattr(other, name) for name in _FILLED if not getattr(document, name)}
    codes = other.codes if _worth(other.codes) > _worth(document.codes) else document.codes
    metadata = {**other.metadata, **{name: value for name, value in document.metadata.items() if value not in ("", [])}}
    if other.metadata.get("retracted"):
        metadata["retracted"] = other.metadata["retracted"]
    return replace(document, **gaps, codes=codes, metadata=metadata)


def _worth(codes: tuple[str, ...]) -> tuple[bool, bool, bool]:
    return any("MESH:D" in code for code in codes), any("MESH:" in code for code in codes), bool(codes)
