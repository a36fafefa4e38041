"""One patient's notes, and the problems, medications and procedures that they affirm."""

import datetime
from collections import defaultdict
from dataclasses import dataclass

from medsift.annotator.annotations import HISTORICAL
from medsift.browse.catalogue import LISTED_TYPES, admitting, is_analyte
from medsift.cohorts.demographics import shown_age
from medsift.cohorts.lookup import notes_of
from medsift.corpora.document import Sex
from medsift.indexer.analysis import SEXES
from medsift.review.engine import ReviewedEngine


@dataclass(frozen=True, slots=True)
class TimelineNote:
    id: str
    date: datetime.date | None
    type: str
    title: str
    visit_id: str
    age: float | None


@dataclass(frozen=True, slots=True)
class Course:
    """The dates are those of the first and last notes that affirm it."""

    key: str
    name: str
    first_date: datetime.date | None
    last_date: datetime.date | None
    document_ids: tuple[str, ...]
    historical: bool  # every note puts it in the past


@dataclass(frozen=True, slots=True)
class Timeline:
    id: str
    sex: Sex | None
    age: float | None  # at the last note that tells
    notes: tuple[TimelineNote, ...]
    problems: tuple[Course, ...]
    medications: tuple[Course, ...]
    procedures: tuple[Course, ...]


def timeline(engine: ReviewedEngine, patient_id: str) -> Timeline:
    snapshot, charts, struck = engine.snapshot, engine.charts, engine.struck()
    numbers = notes_of(charts, "patient", patient_id).tolist()
    notes, current = [], set[int]()
    naming: defaultdict[int, list[TimelineNote]] = defaultdict(list)
    for number, document in zip(numbers, snapshot.documents(numbers), strict=True):
        age = shown_age(charts.age[number])
        notes.append(TimelineNote(document.id, document.date, document.type, document.title, document.visit_id, age))
        segment = snapshot.segment_of(number)
        mentions = segment.mentions[slice(*segment.document_mentions[number - segment.base :][:2])]
        mentions = mentions[admitting(segment, mentions, struck)]
        current.update(mentions["concept"][mentions["context"] & HISTORICAL == 0].tolist())
        for concept_number in dict.fromkeys(mentions["concept"].tolist()):
            naming[concept_number].append(notes[-1])
    courses = defaultdict(list)
    for number, own in naming.items():
        if is_analyte(snapshot.annotator, number):
            continue
        concept, dates = snapshot.vocabulary.concept(number), [note.date for note in own if note.date]
        first, last, ids = min(dates, default=None), max(dates, default=None), tuple(note.id for note in own)
        courses[concept.type].append(Course(concept.key, concept.name, first, last, ids, number not in current))
    age = next((note.age for note in reversed(notes) if note.age is not None), None)
    lists = (tuple(courses[type]) for type in LISTED_TYPES.values())
    return Timeline(patient_id, SEXES[charts.sex[numbers[0]]], age, tuple(notes), *lists)
