"""Where a finding occurs, given what must be asserted of it."""

from dataclasses import dataclass, fields, replace
from functools import lru_cache, reduce

import numpy as np

from medsift.annotator.annotations import (
    HISTORICAL,
    LEFT,
    OTHER_SUBJECT,
    RIGHT,
    STATUS_BITS,
    STATUSES,
    Side,
    Status,
    Subject,
)
from medsift.arrays import Array
from medsift.errors import QueryError
from medsift.indexer.fields import CODES, MAJOR_TOPIC, TEXT_FIELDS
from medsift.indexer.segment import Segment
from medsift.indexer.snapshot import Snapshot
from medsift.ontology.vocabulary import Vocabulary
from medsift.query.constraints import meeting
from medsift.query.shapes import children
from medsift.query.tags import MAJOR_FIELDS
from medsift.query.tree import Concept, Field, Near, Node, Or, Phrase, Value, Where
from medsift.search.filters import COMPARISONS
from medsift.search.proximity import near
from medsift.search.spans import (
    concept_rows,
    concept_spans,
    holding,
    holding_words,
    joined,
    phrase_spans,
    value_spans,
    word_forms,
)
from medsift.search.strikes import Struck

# "Chest pain on exertion" is conditional, and the patient does have it.
AFFIRMED: frozenset[Status] = frozenset({"present", "conditional"})
AFFIRMED_OR_POSSIBLE: frozenset[Status] = AFFIRMED | {"possible"}
ANY_STATUS: frozenset[Status] = frozenset(STATUSES)
ANY_SUBJECT: frozenset[Subject] = frozenset({"patient", "other"})
_SIDES = {"left": LEFT, "right": RIGHT, "bilateral": LEFT | RIGHT}


@dataclass(frozen=True, slots=True)
class Demands:
    """What the Where nodes above a finding ask of it."""

    default_statuses: frozenset[Status] = AFFIRMED  # in notes, when no status is asked for
    statuses: frozenset[Status] | None = None
    subjects: frozenset[Subject] | None = None
    historical: bool | None = None
    sections: frozenset[str] | None = None
    fields: frozenset[Field] | None = None
    side: Side | None = None

    def narrowed(self, where: Where) -> "Demands":
        asked = {field.name: getattr(where, field.name) for field in fields(where) if field.name != "child"}
        return replace(self, **{name: value for name, value in asked.items() if value is not None})


_NO_DEMANDS = Demands(statuses=ANY_STATUS, subjects=ANY_SUBJECT)


def members(vocabulary: Vocabulary, concept: Concept) -> tuple[Array, Array]:
    """The concepts that a node stands for, and their distances from it."""
    if concept.constraint:
        numbers = meeting(concept.constraint, vocabulary)
        return numbers, np.zeros(len(numbers), np.int32)
    numbers, distances = vocabulary.descendants(concept.number, concept.expansion != "hierarchy", concept.without)
    if concept.expansion == "none":
        # A narrower sense reports its descriptor, so it is not a descendant to the user.
        senses = [concept.number]
        for sense in senses:
            senses += same_id(vocabulary, sense, vocabulary.children(sense, strict=True))
        same = np.isin(numbers, senses)
        return numbers[same], distances[same]
    return numbers, distances


def same_id(vocabulary: Vocabulary, number: int, others: list[int]) -> list[int]:
    own = vocabulary.concept(number).id
    return [other for other in others if vocabulary.concept(other).id == own]


class Findings:
    """Remembers what it has found, so it serves one query. Nodes are told apart by identity."""

    def __init__(self, snapshot: Snapshot, struck: Struck, among: Array | None = None) -> None:
        """With `among`, a mask of one segment's live documents, it looks only in those."""
        self._snapshot, self._struck, self._among = snapshot, struck, among
        self._found: dict[tuple[int, int, Demands | None], tuple[Node, Array]] = {}

    def spans(self, node: Node, segment: Segment, demands: Demands) -> Array:
        key = id(node), segment.base, demands
        if key not in self._found:
            if isinstance(node, Where):
                spans = self.spans(node.child, segment, demands.narrowed(node))
            elif isinstance(node, Or):
                spans = joined([self.spans(part, segment, demands) for part in node.parts])
            else:
                spans = self._meeting(self._anywhere(node, segment), segment, demands)
            self._found[key] = node, spans
        return self._found[key][1]

    def _anywhere(self, node: Node, segment: Segment) -> Array:
        key = id(node), segment.base, None
        if key not in self._found:
            spans = self._find(node, segment)
            if strikes := self._struck.get(segment.base):
                spans = spans[~(strikes.touches(spans) if isinstance(node, Phrase | Value) else strikes.names(spans))]
            self._found[key] = node, spans
        return self._found[key][1]

    def _find(self, node: Node, segment: Segment) -> Array:
        among = segment.live if self._among is None else self._among
        match node:
            case Phrase():
                return phrase_spans(segment, node.words, among)
            case Concept():
                return concept_spans(segment, members(self._snapshot.vocabulary, node)[0], among)
            case Value():
                compared = COMPARISONS[node.comparison](segment.values["value"], np.float32(node.amount))
                if node.also:
                    compared &= COMPARISONS[node.also[0]](segment.values["value"], np.float32(node.also[1]))
                return value_spans(segment, compared & (segment.values["concept"] == node.number))
            case Near():
                inner = Findings(self._snapshot, self._struck, among & self._possible(node, segment))
                parts = (inner._part_of_near(part, segment) for part in node.parts)
                return reduce(lambda left, right: near(segment, left, right, node), parts)
        raise QueryError("only words, concepts and values, or an OR of them, can be near each other; use AND")

    def _possible(self, node: Node, segment: Segment) -> Array:
        """A mask of the documents that the postings allow, so that a common word is not sought in all the others."""
        match node:
            case Phrase():
                return holding_words(segment, [word_forms(segment, word) for word in node.words])
            case Concept():
                return holding(segment.concepts, concept_rows(segment, members(self._snapshot.vocabulary, node)[0]))
            case Near() | Where() | Or():
                either = np.logical_or if isinstance(node, Or) else np.logical_and
                return reduce(either, (self._possible(part, segment) for part in children(node)))
        return segment.live

    def _part_of_near(self, part: Node, segment: Segment) -> Array:
        if isinstance(part, Or):
            return joined([self._part_of_near(each, segment) for each in part.parts])
        spans = self.spans(part, segment, _NO_DEMANDS)
        if isinstance(part, Where):
            # What the part asked for itself is settled, and must not count against the whole.
            spans = spans.copy()
            settled = STATUS_BITS * bool(part.statuses) | OTHER_SUBJECT * bool(part.subjects)
            spans["context"] &= 0xFF ^ settled
        return spans

    def _meeting(self, spans: Array, segment: Segment, demands: Demands) -> Array:
        if not len(spans):
            return spans
        kept = accepted_contexts(demands, segment.kind == "note")[spans["context"]]
        if demands.side:
            kept &= spans["side"] & _SIDES[demands.side] == _SIDES[demands.side]
        if demands.fields is not None:
            kept &= _in_fields(spans, segment, demands.fields)
        if demands.sections is not None:
            sections = np.array([section in demands.sections for section in self._snapshot.annotator.sections])
            kept &= sections[segment.section_at(spans["first"])]
        return spans if kept.all() else spans.compress(kept)


def _in_fields(spans: Array, segment: Segment, wanted: frozenset[Field]) -> Array:
    """Where a document has no abstract of its own, its text is taken for one."""
    field = segment.field_at(spans["first"])
    inside: Array = np.array([name in wanted for name in TEXT_FIELDS])[field]
    if wanted == MAJOR_FIELDS:
        # The starred headings or, for an article that has not been given headings, its title.
        codes = spans["document"] * len(TEXT_FIELDS) + CODES
        inside &= (segment.field_tokens[codes] == segment.field_tokens[codes + 1]) | (spans["side"] & MAJOR_TOPIC > 0)
    if "abstract" in wanted:
        abstract = spans["document"] * len(TEXT_FIELDS) + TEXT_FIELDS.index("abstract")
        lacking = segment.field_tokens[abstract] == segment.field_tokens[abstract + 1]
        inside |= lacking & (field == TEXT_FIELDS.index("text"))
    return inside


@lru_cache(maxsize=256)
def accepted_contexts(demands: Demands, in_notes: bool) -> Array:
    contexts = np.arange(256)
    statuses = demands.statuses or (demands.default_statuses if in_notes else ANY_STATUS)
    subjects = demands.subjects or ({"patient"} if in_notes else ANY_SUBJECT)
    accepted = np.isin(contexts & STATUS_BITS, [STATUSES.index(status) for status in statuses])
    accepted &= np.where(contexts & OTHER_SUBJECT, "other" in subjects, "patient" in subjects)
    if demands.historical is not None:
        accepted &= (contexts & HISTORICAL > 0) == demands.historical
    return accepted
