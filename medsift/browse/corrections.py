"""How a question was understood, concept by concept, and the user's corrections to that."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from medsift.browse.catalogue import BrowsingEngine, Term
from medsift.browse.concepts import Concepts
from medsift.cohorts.exclusion import narrowed_by, with_concepts
from medsift.errors import QueryError
from medsift.indexer.snapshot import Snapshot
from medsift.ontology.vocabulary import Vocabulary
from medsift.query.shapes import phrase_of, walk
from medsift.query.tree import Concept, Node
from medsift.search.findings import members
from medsift.search.question import Question, content_forms

_MOST_CHIPS, _MOST_DESCENDANTS = 20, 40


@dataclass(frozen=True, slots=True)
class Corrections:
    """By concept key. `senses` and `dropped` name a concept as it was first read; one that is dropped is just words."""

    senses: Mapping[str, str] = field(default_factory=dict)
    excluded: Collection[str] = ()
    dropped: Collection[str] = ()

    def __bool__(self) -> bool:
        return bool(self.senses or self.excluded or self.dropped)


@dataclass(frozen=True, slots=True)
class Descendant:
    key: str
    name: str
    documents: int
    depth: int
    subtype: bool
    included: bool


@dataclass(frozen=True, slots=True)
class Chip:
    key: str
    text: str
    start: int | None  # in the question; None in a strict query
    end: int | None
    concept: Term
    dropped: bool
    senses: tuple[Term, ...]
    descendants: tuple[Descendant, ...]
    more: int


@dataclass(frozen=True, slots=True)
class _Named:
    concept: Concept
    text: str
    start: int | None = None
    end: int | None = None


def _named(question: Question, vocabulary: Vocabulary) -> dict[int, _Named]:
    """By the number of the concept as it was read."""
    named: dict[int, _Named] = {}
    if not question.strict:
        tokens = question.annotations.tokens
        for first, stop, number in question.mentions[["first", "stop", "concept"]].tolist():
            start, end = tokens.start.item(first), tokens.end.item(stop - 1)
            named.setdefault(number, _Named(Concept(number, "hierarchy"), question.text[start:end], start, end))
    tree = question.required if question.strict else question.criteria
    for leaf in reversed([node for node in walk(tree) if isinstance(node, Concept)] if tree else []):
        named.setdefault(leaf.number, _Named(leaf, vocabulary.concept(leaf.number).name))
    return named


class CorrectedQuestion(Question):
    def __init__(self, asked: Question, snapshot: Snapshot, corrections: Corrections) -> None:
        vars(self).update(vars(asked))
        self._vocabulary = snapshot.vocabulary
        self.named = _named(asked, snapshot.vocabulary)
        self.senses = {self._number(old): self._number(new) for old, new in corrections.senses.items()}
        self.dropped = set(map(self._number, corrections.dropped))
        self.excluded = set(map(self._number, corrections.excluded))
        self.required = asked.required and self._corrected(asked.required)
        self.criteria = asked.criteria and self._corrected(asked.criteria)
        self.concepts = [new for old in asked.concepts if isinstance(new := self._corrected(old), Concept)]
        # "MS" taken as mitral stenosis must not go on finding multiple sclerosis by its letters or its vector.
        for old in (self.senses.keys() & self.named.keys()) - self.dropped:
            written, name = self.named[old].text, self._vocabulary.concept(self.senses[old]).name
            gone = content_forms(written)
            self.forms = [form for form in self.forms if form not in gone] + content_forms(name)
            self.meaning = name.join(re.split(rf"(?i)\b{re.escape(written)}\b", self.meaning))

    def _number(self, key: str) -> int:
        number = self._vocabulary.number(key)
        if number is None:
            raise QueryError(f"no concept has the id {key[:80]!r}; take it out of the corrections")
        return number

    def _corrected(self, tree: Node) -> Node:
        def correct(concept: Concept) -> Node:
            if concept.number in self.dropped and concept.number in self.named:
                return phrase_of(self.named[concept.number].text)
            sense = self.senses.get(concept.number, concept.number)
            return concept if sense == concept.number else Concept(sense, concept.expansion)

        return narrowed_by(with_concepts(tree, correct), self.excluded, self._vocabulary)


def chips(engine: BrowsingEngine, question: Question) -> list[Chip]:
    snapshot, catalogue, concepts = engine.snapshot, engine.catalogue, Concepts(engine)
    if not isinstance(question, CorrectedQuestion):
        question = CorrectedQuestion(question, snapshot, Corrections())
    found = []
    for number, named in list(question.named.items())[:_MOST_CHIPS]:
        in_use = replace(named.concept, number=question.senses.get(number, number))
        term, first = catalogue.term(in_use.number), catalogue.term(number)
        senses = tuple(other for other in dict.fromkeys([first, *concepts.senses(named.text)]) if other != term)
        below = _descendants(engine, in_use, question.excluded)
        found.append(
            Chip(first.key, named.text, named.start, named.end, term, number in question.dropped, senses, *below)
        )
    return found


def _descendants(engine: BrowsingEngine, concept: Concept, excluded: set[int]) -> tuple[tuple[Descendant, ...], int]:
    """The most mentioned, with any that is excluded, so that it can be taken back; and how many more there are."""
    vocabulary, counts = engine.snapshot.vocabulary, engine.catalogue.filed_under
    numbers, depths = members(vocabulary, concept)
    if concept.expansion == "subtypes":
        counts = engine.catalogue.with_subtypes
    is_excluded = np.isin(numbers, list(excluded))
    places = np.flatnonzero((depths > 0) & ((counts[numbers] > 0) | is_excluded))
    places = places[np.argsort(-counts[numbers[places]], kind="stable")]
    listed = places[(np.arange(len(places)) < _MOST_DESCENDANTS) | is_excluded[places]]
    true = np.isin(numbers[listed], vocabulary.descendants(concept.number, strict=True)[0])
    without = concept.without.union(numbers[is_excluded & (depths > 0)].tolist())
    included = np.isin(numbers[listed], members(vocabulary, replace(concept, without=without))[0])
    descendants = []
    for number, *facts in zip(
        *(column.tolist() for column in (numbers[listed], depths[listed], true, included)), strict=True
    ):
        below = vocabulary.concept(number)
        descendants.append(Descendant(below.key, below.name, counts.item(number), *facts))
    return tuple(descendants), len(places) - len(listed)
