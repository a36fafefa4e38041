"""Which concepts each visible document affirms, and how many documents each concept has."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial

import numpy as np

from medsift.annotator.annotator import Annotator
from medsift.arrays import Array, offsets_of
from medsift.browse.tally import Lists, tally
from medsift.indexer.segment import Segment
from medsift.indexer.snapshot import Snapshot
from medsift.ontology.vocabulary import TYPES, ConceptType
from medsift.query.printing import to_text
from medsift.query.tree import Node
from medsift.review.engine import ReviewedEngine
from medsift.search.findings import Demands, accepted_contexts, same_id
from medsift.search.strikes import Struck

# What a facet or a timeline calls each type of concept that it lists.
LISTED_TYPES: dict[str, ConceptType] = {"problems": "problem", "drugs": "chemical", "procedures": "procedure"}


@dataclass(frozen=True, slots=True)
class Term:
    key: str
    id: str
    name: str
    type: ConceptType
    documents: int  # that mention it, or anything filed below it


@dataclass(frozen=True, slots=True)
class Counts:
    notes: int
    articles: int
    patients: int


def is_analyte(annotator: Annotator, number: int) -> bool:
    """Creatinine and sodium are chemicals, but a note that names them is seldom speaking of a drug."""
    return annotator.vocabulary.concept(number).type == "chemical" and annotator.measure(number) is not None


def admitting(segment: Segment, mentions: Array, struck: Struck) -> Array:
    """A mask of the mentions that a query for their concept would accept."""
    kept: Array = accepted_contexts(Demands(), segment.kind == "note")[mentions["context"]] & ~mentions["nested"]
    if strikes := struck.get(segment.base):
        kept &= ~strikes.names(mentions)
    return kept


class Catalogue:
    def __init__(self, snapshot: Snapshot, struck: Struck) -> None:
        self._snapshot, self._vocabulary, self.struck = snapshot, snapshot.vocabulary, struck

    def term(self, number: int) -> Term:
        concept = self._vocabulary.concept(number)
        return Term(concept.key, concept.id, concept.name, concept.type, self.filed_under.item(number))

    @cached_property
    def filed_under(self) -> Array:
        """Per concept, the documents of it and all below it."""
        return self._counts(self._above(strict=False))

    @cached_property
    def with_subtypes(self) -> Array:
        return self._counts(self._above(strict=True))

    @cached_property
    def own(self) -> Array:
        return self._counts(self._headings)

    @cached_property
    def prominence(self) -> Array:
        """For ranking: a class gains by its members, but a broad heading that nobody writes stays behind."""
        prominence: Array = np.sqrt((self.own + 1.0) * self.filed_under)
        return prominence

    def count_listed(self, documents: Array, units: Array) -> Array:
        """Per concept, the units that `[concept:noexp]` would find among the documents, or 0 if it adds nothing."""
        counts = tally(self._listed, self._headings, documents, units)
        senses, headings = self._sense_pairs
        counts[headings[counts[headings] == counts[senses]]] = 0
        return counts

    @cached_property
    def _sense_pairs(self) -> tuple[Array, Array]:
        sizes = np.diff(self._headings.offsets)
        return np.repeat(np.arange(len(sizes)), sizes), self._headings.items

    @cached_property
    def _held(self) -> Lists:
        sizes, items = [np.zeros(0, np.int64)], [np.zeros(0, np.int32)]
        for segment in self._snapshot.segments:
            kept = admitting(segment, segment.mentions, self.struck)
            own = Lists(segment.document_mentions, segment.mentions["concept"]).only(kept)
            sizes.append(np.diff(own.offsets))
            items.append(own.items)
        return Lists(offsets_of(np.concatenate(sizes)), np.concatenate(items))

    @cached_property
    def _listed(self) -> Lists:
        listed = np.isin(self._vocabulary.types, [TYPES.index(type) for type in LISTED_TYPES.values()])
        return self._held.only((listed | (np.diff(self._headings.offsets) > 0))[self._held.items])

    @cached_property
    def _mentioned(self) -> list[int]:
        keys = (segment.concepts.keys.tolist() for segment in self._snapshot.segments)
        return list(set().union(*keys))

    @cached_property
    def _headings(self) -> Lists:
        """A narrower sense counts towards the heading whose id it reports."""
        vocabulary = self._vocabulary

        def headings(number: int) -> list[int]:
            concept = vocabulary.concept(number)
            return [] if concept.key == concept.id else same_id(vocabulary, number, vocabulary.parents(number, True))

        return Lists.reached(self._mentioned, len(vocabulary), headings)

    def _above(self, strict: bool) -> Lists:
        return Lists.reached(self._mentioned, len(self._vocabulary), partial(self._vocabulary.parents, strict=strict))

    def _counts(self, above: Lists) -> Array:
        documents = np.flatnonzero(self._snapshot.live)
        return tally(self._held, above, documents, documents)


class BrowsingEngine(ReviewedEngine):
    _catalogue: Catalogue | None = None

    @property
    def catalogue(self) -> Catalogue:
        """As the marks stand now."""
        struck, known = self.struck(), self._catalogue
        if known is None or not (known.struck is struck or not (known.struck or struck)):
            known = self._catalogue = Catalogue(self.snapshot, struck)
        return known

    @cached_property
    def spelled(self) -> Callable[[Node], str]:
        """A node in the query language. It remembers, since facets name the same few concepts again and again."""
        return lru_cache(maxsize=20_000)(partial(to_text, vocabulary=self.snapshot.vocabulary))

    @cached_property
    def counts(self) -> Counts:
        notes = np.flatnonzero(self.snapshot.live & self.snapshot.is_note)
        patients = int(self.charts["patient"].holding(notes).sum()) if len(notes) else 0
        return Counts(len(notes), self.snapshot.live_count - len(notes), patients)

    @cached_property
    def types(self) -> tuple[list[str], Array]:
        """One spelling of each type of document, and per document its place among them, or one past the last."""
        labels = self.snapshot.labels("type")
        # A filter would take a star for a wildcard.
        groups = [documents for name, documents in sorted(self.filters.column("type").items()) if "*" not in name]
        places = np.full(self.snapshot.size, len(groups))
        for place, documents in enumerate(groups):
            places[documents] = place
        return [min(labels[document] for document in documents) for documents in groups], places
