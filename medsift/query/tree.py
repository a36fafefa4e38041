"""The one tree that questions, the query language and search strategies compile to.

A *finding* (Concept, Phrase, Value, Near, Where, or an Or of findings) occurs at places in documents. A *filter*
(Filter, or And, Or and Not over filters alone) holds for whole documents. The other nodes combine them for a unit:
a document, a visit or a patient.
"""

import datetime
from dataclasses import dataclass
from typing import Literal

from medsift.annotator.annotations import Side, Status, Subject

Unit = Literal["document", "visit", "patient"]
Field = Literal["title", "abstract", "text", "codes"]
Comparison = Literal["=", "<", "<=", ">", ">="]


@dataclass(frozen=True, slots=True)
class Concept:
    """Mentions of a concept of the vocabulary, and of those below it."""

    number: int
    # True subtypes (the default), everything that MeSH files below it (`[mh]`, `exp`), or the concept alone.
    expansion: Literal["subtypes", "hierarchy", "none"] = "subtypes"
    without: frozenset[int] = frozenset()  # descendants left out, with what is reached only through them
    constraint: str = ""  # SNOMED CT's ECL, which then says what is covered; `number` is one of those concepts


@dataclass(frozen=True, slots=True)
class Phrase:
    """Folded words, adjacent and in order; often just one.

    A plain word matches by its stem. One with wildcards matches by its spelling: `*` is any number of
    characters, `?` at most one, `#` exactly one.
    """

    words: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Value:
    """A measurement of a concept that compares so with an amount in the measure's standard unit."""

    number: int
    comparison: Comparison
    amount: float
    also: tuple[Comparison, float] | None = None  # the other end of a range, which the same measurement must meet


@dataclass(frozen=True, slots=True)
class Near:
    """Findings in one field of one document, close together. It is affirmed only if each part is."""

    parts: tuple["Node", ...]
    gap: int | None = None  # the most words between one part and the next; None for no limit but `scope`
    ordered: bool = False
    scope: Literal["clause", "sentence", "field"] = "field"


@dataclass(frozen=True, slots=True)
class Where:
    """Narrows every finding below it. None leaves a matter to an outer Where, or to the default.

    In notes the default is the patient's own affirmed findings, past ones included. In articles, every
    occurrence counts.
    """

    child: "Node"
    statuses: frozenset[Status] | None = None
    subjects: frozenset[Subject] | None = None
    historical: bool | None = None
    sections: frozenset[str] | None = None
    fields: frozenset[Field] | None = None
    side: Side | None = None  # of a concept's mention; left and right also admit bilateral


@dataclass(frozen=True, slots=True)
class Filter:
    """Documents by `id`, `patient_id`, `visit_id`, `kind`, `type`, `date`, `age`, `sex` or a metadata column.

    Text compares whatever its case, and `*` stands for any characters. A column that holds a list passes if any
    item does. An unknown age, sex or date fails the filter, and also its negation.
    """

    name: str
    comparison: Comparison
    value: str | float | datetime.date


@dataclass(frozen=True, slots=True)
class And:
    """Each part, perhaps in different documents of the unit.

    Filters among the parts choose the documents in which the other parts must be met, so that age is taken at the
    qualifying note. A Not among the parts still looks at the whole unit.
    """

    parts: tuple["Node", ...]


@dataclass(frozen=True, slots=True)
class Or:
    parts: tuple["Node", ...]


@dataclass(frozen=True, slots=True)
class Not:
    child: "Node"


@dataclass(frozen=True, slots=True)
class Same:
    """The child is met within one document, or one visit, of the unit."""

    child: "Node"
    unit: Literal["document", "visit"]


@dataclass(frozen=True, slots=True)
class AtLeast:
    """The child is met in so many documents or visits. A sentence copied forward counts only the first time."""

    child: "Node"
    count: int
    unit: Literal["document", "visit"] = "document"


@dataclass(frozen=True, slots=True)
class After:
    """A note that meets `later` is dated `least` to `most` days after one that meets `earlier`.

    Days may be negative, and `most` None for no limit. Historical mentions do not count. A note in which one
    mention meets both sides does not pair with itself.
    """

    later: "Node"
    earlier: "Node"
    least: int = 0
    most: int | None = None


Node = Concept | Phrase | Value | Near | Where | Filter | And | Or | Not | Same | AtLeast | After
