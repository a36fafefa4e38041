"""One text's annotations as values that a person can read."""

import bisect
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from medsift.annotator.annotations import (
    HISTORICAL,
    NO_CONCEPT,
    OTHER_SUBJECT,
    SENTENCE_START,
    STATUS_BITS,
    STATUSES,
    Annotations,
    Side,
    Status,
    Subject,
)
from medsift.annotator.measures import Measure
from medsift.annotator.medications import Medication, MedicationReader
from medsift.arrays import Array
from medsift.ontology.vocabulary import ConceptType, Vocabulary

_SIDES: tuple[Side | None, ...] = (None, "left", "right", "bilateral")
_LONGEST_LEAD = 40  # characters before a drug's name
_LONGEST_INSTRUCTION = 30  # tokens after a drug's name


@dataclass(frozen=True, slots=True)
class Measurement:
    value: float
    unit: str  # the measure's standard one, to which the value has been converted


@dataclass(frozen=True, slots=True)
class Mention:
    """A concept named in a text. Offsets count characters of the original."""

    start: int
    end: int
    text: str
    concept: str | None
    name: str | None
    type: ConceptType | None
    status: Status
    subject: Subject
    historical: bool
    cue: str | None
    section: str | None
    laterality: Side | None = None
    site: str | None = None  # a CURIE
    medication: Medication | None = None
    measurement: Measurement | None = None


@dataclass(frozen=True, slots=True)
class TextReader:
    annotations: Annotations
    number: int
    vocabulary: Vocabulary
    sections: Sequence[str]

    @property
    def text(self) -> str:
        return self.annotations.tokens.texts[self.number]

    @property
    def bounds(self) -> tuple[int, int]:
        first, stop = self.annotations.tokens.text_tokens[self.number : self.number + 2].tolist()
        return first, stop

    def found(self, measures: dict[int, Measure], medications: MedicationReader | None) -> list[Mention]:
        """The longest matches. A measurement takes the place of the names inside it."""
        rows, values = self._own(self.annotations.mentions), self._own(self.annotations.values).tolist()
        measured = {token for first, stop, *_ in values for token in range(first, stop)}
        rows_ = rows[~rows["nested"]].tolist()
        # The words at the ends of a description are part of it, though the index keeps their concepts too.
        ends = {token for first, stop, *_ in rows_ if stop - first > 1 for token in (first, stop - 1)}
        rows_ = [row for row in rows_ if row[0] not in measured and not (row[1] - row[0] == 1 and row[0] in ends)]
        mentions = [self._mention(*row) for row in rows_]
        if medications:
            previous_end = 0
            for at, mention in enumerate(mentions):
                if mention.type in ("chemical", "protein") and mention.status != "allergy":
                    before = self.text[max(mention.start - _LONGEST_LEAD, previous_end) : mention.start]
                    details = medications.read(before, *self._after(mention, rows_[at][1], mentions[at + 1 : at + 9]))
                    mentions[at], previous_end = replace(mention, medication=details), mention.end
        for first, stop, concept, context, value in values:
            measurement = Measurement(float(f"{value:.6g}"), measures[concept].unit)
            mentions.append(replace(self._mention(first, stop, concept, context), measurement=measurement))
        return sorted(mentions, key=lambda mention: (mention.start, -mention.end))

    def classified(self, spans: Sequence[Sequence[int]]) -> list[Mention]:
        """Exactly these spans, each linked if one mention fills most of it."""
        tokens, (low, high) = self.annotations.tokens, self.bounds
        rows, mentions = self._own(self.annotations.mentions), []
        firsts = np.ascontiguousarray(rows["first"])
        for start, end in spans:
            first = low + int(np.searchsorted(tokens.end[low:high], start, "right"))
            stop = low + int(np.searchsorted(tokens.start[low:high], end))
            if first < stop:
                near = rows[np.searchsorted(firsts, first - _LONGEST_INSTRUCTION) : np.searchsorted(firsts, stop)]
                mention = self._mention(first, stop, *self._reading(first, stop, near[near["stop"] > first].tolist()))
            else:
                mention = Mention(0, 0, "", None, None, None, "present", "patient", False, None, None)
            mentions.append(replace(mention, start=start, end=end, text=self.text[start:end]))
        return mentions

    def _reading(self, first: int, stop: int, overlapping: list[tuple[int, ...]]) -> tuple[int, ...]:
        """The rest of a mention's row, for a span."""
        context = int(self.annotations.context[first])
        if not overlapping:
            return NO_CONCEPT, context
        shared = {row: min(row[1], stop) - max(row[0], first) for row in overlapping}
        best = max(overlapping, key=lambda row: shared[row] / (max(row[1], stop) - min(row[0], first)))
        return best[2:] if 2 * shared[best] >= stop - first else (NO_CONCEPT, context)

    def _own(self, rows: Array) -> Array:
        low, high = (bisect.bisect_left(rows["first"], token) for token in self.bounds)
        return rows[low:high]

    def _mention(
        self, first: int, stop: int, number: int, context: int, side: int = 0, _: int = 0, site: int = NO_CONCEPT
    ) -> Mention:
        start, end = self._span(first, stop)
        concept = None if number == NO_CONCEPT else self.vocabulary.concept(number)
        section = self.annotations.section.item(first)
        return Mention(
            start=start,
            end=end,
            text=self.text[start:end],
            concept=concept.id if concept else None,
            name=concept.name if concept else None,
            type=concept.type if concept else None,
            status=STATUSES[context & STATUS_BITS],
            subject="other" if context & OTHER_SUBJECT else "patient",
            historical=bool(context & HISTORICAL),
            cue=self._cue(first, stop) if context & (STATUS_BITS | OTHER_SUBJECT | HISTORICAL) else None,
            section=self.sections[section] if section else None,
            laterality=_SIDES[side],
            site=None if site == NO_CONCEPT else self.vocabulary.concept(site).id,
        )

    def _span(self, first: int, stop: int) -> tuple[int, int]:
        tokens = self.annotations.tokens
        return tokens.start.item(first), tokens.end.item(stop - 1)

    def _cue(self, first: int, stop: int) -> str | None:
        for token, (back, size) in enumerate(self.annotations.cues[first:stop].tolist(), first):
            if size:
                start, end = self._span(token - back, token - back + size)
                contracted = self.text[start - 1 : start + 1].lower() in ("'t", "\u2019t")
                return " ".join(self.text[start - 2 * contracted : end].lower().split())
        return None

    def _after(self, drug: Mention, stop: int, later: list[Mention]) -> tuple[str, tuple[int, str] | None]:
        """The text up to the next drug or sentence, and the first problem in it."""
        limit = min(stop + _LONGEST_INSTRUCTION, self.bounds[1])
        breaks = np.flatnonzero(self.annotations.context[stop:limit] & SENTENCE_START)
        limit = stop + int(breaks[0]) if len(breaks) else limit
        end = self._span(limit - 1, limit)[1] + 1
        others = (other for other in later if other.type == drug.type and other.concept != drug.concept)
        end = min(end, next((other.start for other in others if other.start > drug.end + 1), end))
        problems = (other for other in later if other.type == "problem" and drug.end <= other.start < end)
        problem = next(((other.start - drug.end, other.text) for other in problems), None)
        return self.text[drug.end : end], problem
