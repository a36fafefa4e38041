"""One criterion of a cohort, and what each patient's notes say of it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from medsift.annotator.annotations import NO_CONCEPT, Status
from medsift.arrays import Array
from medsift.query.printing import to_text
from medsift.query.shapes import children, is_finding
from medsift.query.tree import Concept, Node, Not, Or, Value, Where
from medsift.search.engine import Engine
from medsift.search.findings import AFFIRMED, Demands
from medsift.search.lazy import lazy
from medsift.search.matching import Matcher, Scope
from medsift.search.proof import Proof

State = Literal["present", "possible", "documented absent", "never mentioned"]
STATES: tuple[State, ...] = ("present", "possible", "documented absent", "never mentioned")


@dataclass(frozen=True, slots=True)
class Admitted:
    """A concept that a criterion was expanded to, and how many of the cohort it admitted."""

    key: str
    name: str
    count: int
    alone: int  # of those, how many have no other evidence for the criterion


class Criterion:
    def __init__(self, engine: Engine, matcher: Matcher, node: Node, scope: Scope, members: Array) -> None:
        """`scope` has the filters that stand beside the criterion; `members` is a mask of the cohort's units."""
        self._engine, self._matcher, self._scope, self._members = engine, matcher, scope, members
        self._units = engine.charts[scope.unit]
        self.node, self.text = node, to_text(node, engine.snapshot.vocabulary)
        self.is_filter = matcher.is_filter(node)
        self.excludes = isinstance(node, Not) and not self.is_filter
        self._findings = Or(tuple(_findings(node)))

    @property
    def row(self) -> str:
        """As a row of inclusion criteria or, if it excludes, of exclusion criteria."""
        return to_text(children(self.node)[0], self._engine.snapshot.vocabulary) if self.excludes else self.text

    @lazy
    def proofs(self) -> list[Proof]:
        return list(self._matcher.proofs(self.node, self._scope, self._members[self._units.of]))

    def _with_status(self, *statuses: Status) -> list[Proof]:
        filters = frozenset() if self.excludes else self._scope.filters
        return list(
            self._matcher.proofs(self._findings, Scope(self._scope.unit, Demands(frozenset(statuses)), filters))
        )

    @lazy
    def _affirmations(self) -> list[Proof]:
        return self._with_status(*AFFIRMED)

    @lazy
    def hedges(self) -> list[Proof]:
        return self._with_status("possible")

    @lazy
    def denials(self) -> list[Proof]:
        """Of the finding itself, or of the very subtype that is affirmed: "no lung cancer" leaves cancer open."""
        affirmed = np.concatenate([np.zeros(0, np.int64), *map(self._pairs, self._affirmations)])
        stated = {id(proof.leaf) for proof in self._affirmations} & set(map(id, _with_own_status(self._findings)))
        denials = []
        for proof in self._with_status("absent"):
            if id(proof.leaf) in stated:
                continue
            if isinstance(proof.leaf, Concept):
                pairs = self._pairs(proof)
                proof = proof.only((pairs & 0xFFFFFFFF == proof.leaf.number) | np.isin(pairs, affirmed))
            denials.append(proof)
        return denials

    def _pairs(self, proof: Proof) -> Array:
        """For each span, its unit and its concept in one number."""
        pairs = [
            self._units.of[spans["document"] + segment.base] << 32 | spans["concept"].astype(np.uint32)
            for segment, spans in proof.spans
        ]
        return np.concatenate([np.zeros(0, np.int64), *pairs])

    def _holding(self, proofs: list[Proof]) -> Array:
        none = np.zeros(len(self._units.of), bool)
        return self._units.holding(np.any([none, *(proof.documents for proof in proofs)], axis=0))

    @lazy
    def state(self) -> Array:
        """Per unit, a place in STATES."""
        return np.select(
            [self._holding(self._affirmations), self._holding(self.hedges), self._holding(self.denials)], [0, 1, 2], 3
        )

    @lazy
    def conflict(self) -> Array:
        """Per unit: one sentence affirms a finding, and another denies it."""
        conflict = np.zeros(len(self._units), bool)
        for denial in self.denials:
            affirmations = [proof for proof in self._affirmations if proof.leaf is denial.leaf]
            conflict |= self._holding([denial]) & self._holding(affirmations)
        return conflict

    def state_counts(self, among: Array) -> dict[State, int]:
        return dict(zip(STATES, np.bincount(self.state[among], minlength=len(STATES)).tolist(), strict=True))

    @lazy
    def admitted(self) -> list[Admitted]:
        """Most first."""
        proofs = [proof for proof in self.proofs if not isinstance(proof.leaf, Value)]
        pairs = np.unique(np.concatenate([np.zeros(0, np.int64), *map(self._pairs, proofs)]))
        unit, concept = pairs >> 32, (pairs & 0xFFFFFFFF).astype(np.uint32).view(np.int32)
        sole = np.bincount(unit)[unit] == 1
        admitted = []
        for number in np.unique(concept[concept != NO_CONCEPT]).tolist():
            found, own = self._engine.snapshot.vocabulary.concept(number), concept == number
            admitted.append(Admitted(found.key, found.name, int(own.sum()), int((own & sole).sum())))
        return sorted(admitted, key=lambda item: (-item.count, item.name))


def _findings(node: Node) -> Iterator[Node]:
    """What a criterion is about, without its counts and windows. One that also excludes is about what it includes."""
    if is_finding(node):
        yield node
    elif isinstance(node, Where):
        yield replace(node, child=Or(tuple(_findings(node.child))))
    else:
        parts = children(node)
        for part in [part for part in parts if not isinstance(part, Not)] or parts:
            yield from _findings(part)


def _with_own_status(node: Node, stated: bool = False) -> Iterator[Node]:
    """The leaves that ask for a status themselves, as an allergy does. Finding one again is no denial of it."""
    if isinstance(node, Or | Where):
        for part in children(node):
            yield from _with_own_status(part, stated or (isinstance(node, Where) and node.statuses is not None))
    elif stated:
        yield node
