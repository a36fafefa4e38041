"""What the literature formats share: how an article is named, and how its fields become a Record."""

import datetime
import hashlib
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import unquote

from medsift.corpora import xml_stream
from medsift.corpora.document import Document, Record
from medsift.corpora.rows import MAX_ID
from medsift.corpora.source import Source
from medsift.corpora.xml_stream import Element
from medsift.errors import InputError

PMID = re.compile(r"[1-9][0-9]{0,8}")

_DOI = re.compile(r"10\.\d{4,9}(?:\.\d+)*/\S+")
_PMCID = re.compile(r"(?i)(?:pmc)?(\d+)(?:\.\d+)?")
_MEETING_ABSTRACTS = frozenset({"Conference Abstract", "Meeting Abstract"})


@dataclass(slots=True, kw_only=True)
class Article:
    """The fields as a format gives them. Any may be empty."""

    pmid: str = ""
    own_id: str = ""
    doi: str = ""
    pmcid: str = ""
    title: str = ""
    abstract: str = ""
    text: str = ""
    date: datetime.date | None = None
    type: str = ""
    codes: Sequence[str] = ()
    authors: Sequence[str] = ()
    journal: str = ""
    publication_types: Sequence[str] = ()
    languages: Sequence[str] = ()
    retracted: bool = False
    from_pubmed: bool = False
    more: Mapping[str, Any] = field(default_factory=dict)

    def record(self, source: Source, line: int | None, revises: bool = True) -> Record | InputError:
        if self.pmid and not PMID.fullmatch(self.pmid):
            return InputError(source.path, line, "the PMID is not a whole number; mend it or export the file again")
        doi, pmcid = _doi(self.doi), f"PMC{found[1]}" if (found := _PMCID.fullmatch(self.pmcid)) else ""
        # A meeting's abstracts often share their supplement's DOI, which then cannot be their id.
        own_doi = doi if _MEETING_ABSTRACTS.isdisjoint(self.publication_types) else ""
        number = self.pmid or self.own_id or pmcid
        digest = "" if number or own_doi else self._digest()
        name = number or own_doi or digest
        if not name:
            return InputError(source.path, line, "the record has no id, DOI or title; mend it or export the file again")
        if len(name) > MAX_ID or not name.isprintable():
            return InputError(source.path, line, "the record's id is too long or holds a control character; mend it")
        metadata = {
            **self.more,
            "pmid": self.pmid,
            "doi": doi,
            "pmcid": pmcid,
            "authors": [author for author in self.authors if author],
            "journal": self.journal,
            "publication_types": list(self.publication_types),
            "language": list(self.languages),
        }
        metadata = {key: value for key, value in metadata.items() if value or value == 0}
        metadata["retracted"] = self.retracted or "Retracted Publication" in self.publication_types
        document = Document(
            name,
            self.text,
            "article",
            self.title,
            self.abstract,
            date=self.date,
            type=self.type,
            codes=tuple(dict.fromkeys(self.codes)),
            metadata=metadata,
        )
        known = (("pmid", self.pmid), ("doi", doi), ("pmcid", pmcid.lower()), ("digest", digest))
        aliases = tuple([f"{scheme}:{value}" for scheme, value in known if value])
        return Record(
            document,
            str(source.path),
            line,
            aliases,
            revises=revises,
            from_pubmed=self.from_pubmed,
            may_share_id=not number,
        )

    def _digest(self) -> str:
        """Case and punctuation are left out, since databases differ in them."""
        surname = self.authors[0].rsplit(" ", 1)[0] if self.authors else ""
        said = re.sub(r"\W+", "", f"{self.title}_{self.date.year if self.date else ''}_{surname}".casefold())
        return f"ref-{hashlib.sha256(said.encode()).hexdigest()[:16]}" if self.title else ""


def xml_articles(
    source: Source, tags: Sequence[str], article: Callable[[Element], Article], concatenated: bool = False
) -> Iterator[Record | InputError]:
    for found in xml_stream.elements(source, *tags, concatenated=concatenated):
        yield found if isinstance(found, InputError) else article(found.element).record(source, found.line)


def heading(name: str, id: str = "", major: bool = False) -> str:
    """A MeSH heading, with its qualifiers after slashes, or a substance, as an item of `codes`."""
    return f"{'*' if major else ''}MESH:{id} {name}"


def written_heading(text: str) -> str:
    """From MEDLINE's spelling, `Heart Failure/*drug therapy/mortality`."""
    parts = (part.strip() for part in text.replace("*", "").split("/"))
    return heading("/".join(filter(None, parts)), major="*" in text)


def keyword(term: str) -> str:
    """An author's keyword or another thesaurus's term, in brackets so that `P53` cannot pass for a diagnosis code."""
    return f"[{term}]"


def paragraphs(*parts: str) -> str:
    return "\n\n".join(filter(None, parts))


def _doi(text: str) -> str:
    found = _DOI.search(unquote(text) if "://" in text else text)
    return found[0].lower() if found else ""
