"""The index's own vocabulary, with the numbers of visible documents."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from medsift.browse.catalogue import BrowsingEngine, Term
from medsift.browse.names import Names, names_of
from medsift.cohorts.lookup import NotFoundError
from medsift.errors import UsageError
from medsift.query.printing import to_text
from medsift.query.tree import Concept

_MOST_WORDS, _LEAST_LETTERS = 5, 2


@dataclass(frozen=True, slots=True)
class Completion:
    text: str  # the name that starts with what was typed
    term: Term
    start: int = 0  # of the words that it takes the place of


@dataclass(frozen=True, slots=True)
class Branch:
    term: Term
    subtype: bool  # false where the narrower is merely filed under the broader, and so not in its cohorts
    has_children: bool


@dataclass(frozen=True, slots=True)
class ConceptEntry:
    term: Term
    own: int  # documents that name the concept itself
    with_subtypes: int
    names: tuple[str, ...]
    xrefs: tuple[str, ...]
    tree_numbers: tuple[str, ...]
    parents: tuple[Branch, ...]
    children: tuple[Branch, ...]
    query: str  # finds the term's documents


class Concepts:
    def __init__(self, engine: BrowsingEngine) -> None:
        self._engine, self._vocabulary, self._catalogue = engine, engine.snapshot.vocabulary, engine.catalogue

    @property
    def _names(self) -> Names:
        return names_of(self._engine.snapshot.annotator, self._engine.snapshot.settings["annotator"])

    def complete(self, prefix: str, limit: int = 8) -> list[Completion]:
        found = self._names.starting(prefix, self._catalogue.prominence, _positive(limit))
        return [Completion(name, self._catalogue.term(number)) for name, number in found]

    def complete_last(self, text: str, limit: int = 8) -> list[Completion]:
        """Completes the end of a whole question: its longest run of last words first, and then shorter ones."""
        found: dict[Term, Completion] = {}
        starts = [word.start() for word in re.finditer(r"\w[\w'-]*", text)][-_MOST_WORDS:]
        for start in starts:
            if len(found) < _positive(limit) and (start == starts[0] or len(text[start:].strip()) >= _LEAST_LETTERS):
                for completion in self.complete(text[start:], limit):
                    found.setdefault(completion.term, replace(completion, start=start))
        return sorted(found.values(), key=lambda completion: not completion.term.documents)[:limit]

    def senses(self, text: str) -> list[Term]:
        """What the words can name or abbreviate, the commonest first."""
        return sorted(map(self._catalogue.term, self._names.senses(text)), key=lambda term: -term.documents)

    def find(self, text: str, limit: int = 20) -> list[Term]:
        """By an id, a code, a name, its start, its words or a misspelling."""
        exact = (self._vocabulary.number(text), self._vocabulary.from_code(text))
        named = (concept.number for concept in self._vocabulary.find(text, _positive(limit)))
        return [self._catalogue.term(number) for number in dict.fromkeys((*exact, *named)) if number is not None][
            :limit
        ]

    def roots(self) -> list[Branch]:
        """The tops of the trees that hold any visible document."""
        vocabulary, used = self._vocabulary, np.flatnonzero(self._catalogue.filed_under).tolist()
        tops = [number for number in used if not vocabulary.parents(number) and vocabulary.children(number)]
        return list(self._branches(tops, tops))

    def entry(self, key: str) -> ConceptEntry:
        vocabulary, catalogue = self._vocabulary, self._catalogue
        number = vocabulary.number(key)
        if number is None:
            raise NotFoundError(f"no concept has the id {key[:80]!r}")
        return ConceptEntry(
            catalogue.term(number),
            catalogue.own.item(number),
            catalogue.with_subtypes.item(number),
            tuple(vocabulary.names(number)),
            tuple(vocabulary.xrefs(number)),
            tuple(vocabulary.tree_numbers(number)),
            self._branches(vocabulary.parents(number), vocabulary.parents(number, strict=True)),
            self._branches(vocabulary.children(number), vocabulary.children(number, strict=True)),
            to_text(Concept(number, "hierarchy"), vocabulary),
        )

    def _branches(self, numbers: Iterable[int], subtypes: Iterable[int]) -> tuple[Branch, ...]:
        true = set(subtypes)
        branches = (Branch(self._catalogue.term(n), n in true, bool(self._vocabulary.children(n))) for n in numbers)
        return tuple(sorted(branches, key=lambda branch: branch.term.name.lower()))


def _positive(limit: int) -> int:
    if limit < 1:
        raise UsageError("the limit must be 1 or more")
    return limit
