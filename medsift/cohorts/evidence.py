"""The sentence, note and date behind a finding."""

import datetime
from collections.abc import Iterable
from dataclasses import dataclass, replace

from medsift.annotator.annotations import HISTORICAL, NO_CONCEPT, OTHER_SUBJECT, STATUS_BITS, STATUSES, Status, Subject
from medsift.arrays import Array
from medsift.indexer.fields import TEXT_FIELDS
from medsift.indexer.snapshot import Snapshot
from medsift.query.tree import Field
from medsift.search.stored_text import StoredText

# A list with no full stop can run for pages.
_MOST_TOKENS_AROUND = 60


@dataclass(frozen=True, slots=True)
class Evidence:
    """`start` and `end` count characters of the note's `field`, and so does `sentence_start`."""

    document_id: str
    date: datetime.date | None
    type: str
    section: str | None
    field: Field
    sentence: str
    sentence_start: int
    text: str
    start: int
    end: int
    concept: str | None
    name: str | None
    status: Status
    subject: Subject
    historical: bool
    repeated_in: tuple[str, ...] = ()  # later notes with the same sentence


def evidence_in(snapshot: Snapshot, document: int, spans: Array) -> list[Evidence]:
    stored, found = StoredText.of(snapshot, document), []
    sections = stored.segment.section_at(spans["first"]).tolist()
    for (first, stop, number, context), section in zip(
        spans[["first", "stop", "concept", "context"]].tolist(), sections, strict=True
    ):
        first, stop = first - stored.base, stop - stored.base
        low, high = stored.sentences_around(first, stop)
        opening, sentence = stored.passage(max(low, first - _MOST_TOKENS_AROUND), min(high, stop + _MOST_TOKENS_AROUND))
        start, end = stored.offsets(first, stop)
        concept = snapshot.vocabulary.concept(number) if number != NO_CONCEPT else None
        found.append(
            Evidence(
                document_id=stored.document.id,
                date=stored.document.date,
                type=stored.document.type,
                section=snapshot.annotator.sections[section] if section else None,
                field=TEXT_FIELDS[stored.field_of(first)],
                sentence=sentence,
                sentence_start=opening,
                text=sentence[start - opening : end - opening],
                start=start,
                end=end,
                concept=concept.id if concept else None,
                name=concept.name if concept else None,
                status=STATUSES[context & STATUS_BITS],
                subject="other" if context & OTHER_SUBJECT else "patient",
                historical=bool(context & HISTORICAL),
            )
        )
    return found


def collapsed(evidence: Iterable[Evidence]) -> tuple[Evidence, ...]:
    """Each sentence once, where it first stood, with the notes that repeat it."""
    first: dict[tuple[str, ...], Evidence] = {}
    notes: dict[tuple[str, ...], dict[str, None]] = {}
    for item in evidence:
        key = (item.status, *item.sentence.lower().split())
        first.setdefault(key, item)
        notes.setdefault(key, {})[item.document_id] = None
    return tuple(replace(item, repeated_in=tuple(notes[key])[1:]) for key, item in first.items())
