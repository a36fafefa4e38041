"""The fields of a document, and the BM25F settings that weigh them."""

import math
import re
from dataclasses import dataclass, fields

import numpy as np

from medsift.annotator.annotations import ABSENT, ALLERGY, HYPOTHETICAL, OTHER_SUBJECT, STATUS_BITS
from medsift.arrays import Array
from medsift.corpora.document import Document
from medsift.errors import UsageError
from medsift.query.tree import Field

TEXT_FIELDS: tuple[Field, ...] = ("title", "abstract", "text", "codes")
# What a note denies, plans or says of a relative is scored as a field of its own.
SCORED_FIELDS = (*TEXT_FIELDS, "unaffirmed")
CODES, UNAFFIRMED = SCORED_FIELDS.index("codes"), SCORED_FIELDS.index("unaffirmed")
CODE_SEPARATOR = "; "
# A MeSH heading among the codes: "*MESH:D006333 Heart Failure/drug therapy". The star marks a major topic.
HEADING = re.compile(r"(?P<major>\*?)(?P<id>MESH:\w*) (?P<text>.+)", re.DOTALL)
MAJOR_TOPIC = 4  # a bit of a mention's `side`, of which the annotator uses the lower two

_CONTEXTS = np.arange(256)
# By context byte. An allergy's words stay searchable, but its drug is not one that the patient takes.
UNAFFIRMED_WORD = np.isin(_CONTEXTS & STATUS_BITS, (ABSENT, HYPOTHETICAL)) | (_CONTEXTS & OTHER_SUBJECT > 0)
UNAFFIRMED_CONCEPT = UNAFFIRMED_WORD | (_CONTEXTS & STATUS_BITS == ALLERGY)


def code_text(code: str) -> str:
    """What is searchable of a code: itself, or a heading's words."""
    heading = HEADING.fullmatch(code)
    return heading["text"] if heading else code


def field_texts(document: Document) -> tuple[str, str, str, str]:
    return document.title, document.abstract, document.text, CODE_SEPARATOR.join(map(code_text, document.codes))


@dataclass(frozen=True, slots=True)
class Bm25f:
    """Field weights, saturation and length normalisation. Any values may be used on any index."""

    k1: float = 1.0
    b: float = 0.75
    title: float = 2.0
    abstract: float = 1.0
    text: float = 1.0
    codes: float = 1.0
    unaffirmed: float = 0.0

    def __post_init__(self) -> None:
        for setting in fields(self):
            if not 0 <= getattr(self, setting.name) < math.inf:
                raise UsageError(f"{setting.name} must be a number of 0 or more")
        if self.b > 1:
            raise UsageError("b must be between 0 and 1")

    def norms(self, average_lengths: Array) -> Array:
        """A row per scored field. One occurrence in a field of some length counts `1 / (row[0] + row[1] * length)`."""
        weights = np.array([getattr(self, field) for field in SCORED_FIELDS], np.float64)
        norms = np.stack([np.full(len(weights), 1 - self.b), self.b / np.maximum(average_lengths, 1)], axis=1)
        norms[weights > 0] /= weights[weights > 0, None]
        norms[weights == 0] = math.inf, 0
        return norms


WORD_SCORING = Bm25f()
# A concept named once is nearly as telling as one named often.
CONCEPT_SCORING = Bm25f(k1=0.5)


def average_lengths(lengths: Array) -> Array:
    """Per field, over the documents that have the field."""
    averages: Array = lengths.sum(axis=0, dtype=np.int64) / np.maximum(np.count_nonzero(lengths, axis=0), 1)
    return averages
