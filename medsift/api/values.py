"""Every type that `medsift.Index` takes or gives, for annotations, and their form as JSON values."""

import datetime
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from typing import Any

from medsift.api.strategies import Query, StrategyLine
from medsift.browse.catalogue import Counts, Term
from medsift.browse.concepts import Branch, Completion, ConceptEntry
from medsift.browse.corrections import Chip, Corrections, Descendant
from medsift.browse.documents import DocumentView, FieldView, MentionView, Section
from medsift.browse.facets import Facet, FacetValue, WherePart
from medsift.browse.loosening import Loosening
from medsift.browse.paging import Sort
from medsift.browse.results import Results
from medsift.browse.timeline import Course, Timeline, TimelineNote
from medsift.cohorts.cohort import Cohort, Step
from medsift.cohorts.criterion import Admitted, Criterion
from medsift.cohorts.demographics import Demographics
from medsift.cohorts.evidence import Evidence
from medsift.cohorts.lookup import NotFoundError
from medsift.cohorts.member import Finding, Member
from medsift.corpora.document import Document, Kind
from medsift.indexer.study import Study
from medsift.query.tree import Field, Unit
from medsift.review.agreement import Proportion
from medsift.review.audit import AuditEntry
from medsift.review.definitions import Definition, Rerun
from medsift.review.history import PastSearch
from medsift.review.judgements import Topic
from medsift.review.marks import Mark, MarkVerdict
from medsift.review.queue import Decision, Progress, Queue, Verdict
from medsift.review.validation import Case, Report, Validation
from medsift.search.hits import Hit
from medsift.search.settings import Mode
from medsift.search.snippets import Excerpt, Highlight

__all__ = [
    "Admitted",
    "AuditEntry",
    "Branch",
    "Case",
    "Chip",
    "Cohort",
    "Completion",
    "ConceptEntry",
    "Corrections",
    "Counts",
    "Course",
    "Criterion",
    "Decision",
    "Definition",
    "Demographics",
    "Descendant",
    "Document",
    "DocumentView",
    "Evidence",
    "Excerpt",
    "Facet",
    "FacetValue",
    "Field",
    "FieldView",
    "Finding",
    "Highlight",
    "Hit",
    "Kind",
    "Loosening",
    "Mark",
    "MarkVerdict",
    "Member",
    "MentionView",
    "Mode",
    "NotFoundError",
    "PastSearch",
    "Progress",
    "Proportion",
    "Query",
    "Queue",
    "Report",
    "Rerun",
    "Results",
    "Section",
    "Sort",
    "Step",
    "StrategyLine",
    "Study",
    "Term",
    "Timeline",
    "TimelineNote",
    "Topic",
    "Unit",
    "Validation",
    "Verdict",
    "WherePart",
    "plain",
]


def plain(value: Any) -> Any:
    """As JSON values, with dates in ISO form."""
    if isinstance(value, Member | Cohort | Results | Hit | StrategyLine):
        return value.to_dict()
    if is_dataclass(value):
        return {field.name: plain(getattr(value, field.name)) for field in fields(value)}
    if isinstance(value, Mapping):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [*map(plain, value)]
    return value.isoformat() if isinstance(value, datetime.date) else value
