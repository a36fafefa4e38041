"""One article from several origins is one document, made anew from what each of them last said of it."""

import datetime
from collections.abc import Iterable, Mapping
from dataclasses import fields, replace
from functools import reduce
from pathlib import PurePath
from typing import Any

from medsift.corpora.document import Document, Record
from medsift.indexer.duplicates import abbreviates
from medsift.indexer.fields import HEADING

# Any other origin is a file's name, which has no slash.
PUBMED, TABLE = "/pubmed", "/table"

_FILLED = [field.name for field in fields(Document) if field.name not in ("id", "kind", "codes", "metadata")]
_UNITED = ("publication_types", "language")


def origin_of(record: Record) -> str:
    return PUBMED if record.from_pubmed else PurePath(record.path).name if record.aliases else TABLE


def add_version(versions: dict[str, Document], origin: str, version: Document) -> None:
    """An origin's later record corrects its earlier one. Only PubMed's shortens a list, since a file may mix many."""
    if earlier := versions.get(origin):
        version = _completed(version, earlier) if origin == PUBMED else _united(version, earlier)
    versions[origin] = version


def combined(versions: Mapping[str, Document]) -> Document:
    """PubMed's leads, and then the fullest. Of equals, the origin that came later."""
    origins = sorted(versions, key=lambda origin: (origin == PUBMED, _fullness(versions[origin])))
    return reduce(_united, (versions[origin] for origin in reversed(origins)))


def _fullness(article: Document) -> int:
    cited = (article.metadata.get(name) for name in ("authors", "journal", "volume", "pages", "publication_types"))
    return sum(map(bool, (article.title, article.abstract, article.text, article.date, article.codes, *cited)))


def _completed(document: Document, other: Document) -> Document:
    """With what it lacks taken from the other, so that a spare export does not undo a full one."""
    gaps = {name: getattr(other, name) for name in _FILLED if not getattr(document, name)}
    codes = other.codes if _worth(other.codes) > _worth(document.codes) else document.codes
    metadata = {**other.metadata, **{name: value for name, value in document.metadata.items() if value not in ("", [])}}
    if other.metadata.get("retracted"):
        metadata["retracted"] = other.metadata["retracted"]
    return replace(document, **gaps, codes=codes, metadata=metadata)


def _worth(codes: tuple[str, ...]) -> tuple[bool, bool, bool]:
    return any("MESH:D" in code for code in codes), any("MESH:" in code for code in codes), bool(codes)


def _united(document: Document, other: Document) -> Document:
    """Completed, with the lists of both, the more exact date, and the journal's name in full."""
    whole = _completed(document, other)
    metadata = dict(whole.metadata)
    for name in _UNITED:
        if name in metadata and metadata[name] != other.metadata.get(name, metadata[name]):
            metadata[name] = _once(_items(metadata[name]) + _items(other.metadata[name]))
    journals = str(metadata.get("journal", "")), str(other.metadata.get("journal", ""))
    if abbreviates(*journals) and not abbreviates(*journals[::-1]):
        metadata["journal"] = journals[1]
    headed = {_topic(code) for code in whole.codes if HEADING.fullmatch(code)}
    more = [code for code in document.codes + other.codes if _topic(code) not in headed]
    codes = (*whole.codes, *_once([*whole.codes, *more])[len(_once(whole.codes)) :])
    return replace(whole, codes=codes, date=_more_exact(whole.date, other.date), metadata=metadata)


def _items(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _once(items: Iterable[Any]) -> list[Any]:
    first: dict[str, Any] = {}
    for item in items:
        first.setdefault(str(item).casefold(), item)
    return [*first.values()]


def _topic(code: str) -> str:
    """The same for a heading with its MeSH id and without."""
    heading = HEADING.fullmatch(code)
    return (heading["text"] if heading else code).casefold()


def _more_exact(date: datetime.date | None, other: datetime.date | None) -> datetime.date | None:
    """A year or a month alone has been read as its first day."""
    return other if other and date in (other.replace(day=1), other.replace(month=1, day=1)) else date
