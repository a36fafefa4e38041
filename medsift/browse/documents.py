"""A whole document, with its sections, its mentions and a query's matches."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from medsift.annotator.annotations import Annotations, Status, Subject
from medsift.annotator.mentions import Mention
from medsift.cohorts.demographics import shown_age
from medsift.corpora.document import Document, Sex
from medsift.indexer.analysis import SEXES
from medsift.indexer.fields import CODES, TEXT_FIELDS
from medsift.indexer.snapshot import Snapshot
from medsift.query.tree import Field
from medsift.review.engine import ReviewedEngine
from medsift.review.marks import Mark, Marks
from medsift.search.ranking import Search
from medsift.search.snippets import Highlight, field_highlights
from medsift.search.stored_text import StoredText


@dataclass(frozen=True, slots=True)
class Section:
    name: str
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class MentionView:
    start: int
    end: int
    text: str
    key: str | None
    name: str | None
    type: str
    status: Status
    subject: Subject
    historical: bool
    cue: str | None
    section: str | None
    mark: Mark | None


@dataclass(frozen=True, slots=True)
class FieldView:
    """Offsets count characters of `text`."""

    name: Field
    text: str
    sections: tuple[Section, ...]
    mentions: tuple[MentionView, ...]
    matches: tuple[Highlight, ...]


@dataclass(frozen=True, slots=True)
class DocumentView:
    document: Document
    age: float | None
    sex: Sex | None
    fields: tuple[FieldView, ...]


def read(engine: ReviewedEngine, number: int, search: Search | None) -> DocumentView:
    snapshot = engine.snapshot
    stored = StoredText.of(snapshot, number)
    # The index keeps no cues, so the text is read again.
    annotations = snapshot.annotator.annotate(stored.tokens, stored.document.kind)
    matches = field_highlights(stored, *search.sought, search.proven_spans(number)) if search else None
    marks = {(mark.field, mark.start, mark.end): mark for mark in Marks(engine).all(stored.document.id)}
    fields = []
    for place, (name, text) in enumerate(zip(TEXT_FIELDS, stored.tokens.texts, strict=True)):
        if text:
            mentions = tuple(
                MentionView(
                    m.start,
                    m.end,
                    m.text,
                    key,
                    m.name,
                    m.type or "other",
                    m.status,
                    m.subject,
                    m.historical,
                    m.cue,
                    m.section,
                    marks.get((name, m.start, m.end)),
                )
                for m, key in _mentions(snapshot, stored, annotations, place)
            )
            fields.append(
                FieldView(name, text, _sections(snapshot, stored, place), mentions, matches[place] if matches else ())
            )
    age, sex = shown_age(engine.charts.age[number]), SEXES[engine.charts.sex[number]]
    return DocumentView(stored.document, age, sex, tuple(fields))


def _mentions(
    snapshot: Snapshot, stored: StoredText, annotations: Annotations, field: int
) -> list[tuple[Mention, str | None]]:
    """Each with its concept's key, which tells a narrower sense from its heading."""
    low, high = stored.tokens.text_tokens[field : field + 2]
    rows = stored.mentions[(stored.mentions["first"] >= low) & (stored.mentions["first"] < high)]
    indexed = [
        (*stored.offsets(first, stop), snapshot.vocabulary.concept(number))
        for first, stop, number in rows[~rows["nested"]][["first", "stop", "concept"]].tolist()
    ]
    if field == CODES:
        codes = stored.tokens.texts[field]
        return [
            (
                Mention(start, end, codes[start:end], c.id, c.name, c.type, "present", "patient", False, None, None),
                c.key,
            )
            for start, end, c in indexed
        ]
    keys = {(start, end, concept.name): concept.key for start, end, concept in indexed}
    found = snapshot.annotator.mentions(annotations, field)
    return [(mention, keys.get((mention.start, mention.end, mention.name or ""), mention.concept)) for mention in found]


def _sections(snapshot: Snapshot, stored: StoredText, field: int) -> tuple[Section, ...]:
    """Each runs from its first word to the next one's."""
    low, high = stored.tokens.text_tokens[field : field + 2]
    sections = stored.segment.section_at(stored.base + np.arange(low, high))
    opens = np.flatnonzero(np.diff(sections.astype(int), prepend=-1))
    borders = [*stored.tokens.start[low + opens].tolist(), len(stored.tokens.texts[field])]
    runs = zip(sections[opens].tolist(), pairwise(borders), strict=True)
    return tuple(Section(snapshot.annotator.sections[section], *run) for section, run in runs if section)
