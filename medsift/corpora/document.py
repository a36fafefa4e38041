"""What every reader yields."""

import datetime
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

Kind = Literal["note", "article"]
Sex = Literal["female", "male"]
KINDS: tuple[Kind, ...] = ("note", "article")


@dataclass(frozen=True, slots=True)
class Document:
    """A clinical note or an article. An empty string stands for a field that the source lacks."""

    id: str
    text: str
    kind: Kind = "note"
    title: str = ""
    abstract: str = ""
    patient_id: str = ""
    visit_id: str = ""
    date: datetime.date | None = None
    type: str = ""
    sex: Sex | None = None
    birth_date: datetime.date | None = None
    codes: tuple[str, ...] = ()
    metadata: Mapping[str, Any] = field(default_factory=dict)  # the other columns, as JSON values


@dataclass(frozen=True, slots=True)
class Record:
    """A document and where it was read, so that a later error can name the place."""

    document: Document
    path: str
    line: int | None
    aliases: tuple[str, ...] = ()  # "pmid:123", "doi:10.1/x": articles that share one are one document
    replaces: tuple[str, ...] = ()  # ids of notes that this one explicitly replaces, wherever they stand in the run
    revises: bool = False  # its format reissues an id, as PubMed's update files do, so the later record wins
    from_pubmed: bool = False  # PubMed's whole record, which leads any other of the article
    may_share_id: bool = False  # its id is a DOI or a digest, which a different article may have too


@dataclass(frozen=True, slots=True)
class Removal:
    """The source withdraws a document: a deleted citation, or a note entered in error."""

    id: str
    path: str
    line: int | None
    patient_id: str = ""  # where the source gives it, so that another patient's note is never removed
    kind: Kind = "note"


Change = Record | Removal
