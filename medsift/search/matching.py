"""The exact set of documents, visits or patients that meet a query tree, and the spans that prove it."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from medsift.arrays import Array
from medsift.indexer.segment import Segment
from medsift.query.shapes import children
from medsift.query.tree import (
    After,
    And,
    AtLeast,
    Concept,
    Filter,
    Near,
    Node,
    Not,
    Or,
    Phrase,
    Same,
    Unit,
    Value,
    Where,
)
from medsift.search.copies import without_copies
from medsift.search.filters import Filters
from medsift.search.findings import Demands, Findings
from medsift.search.proof import Proof
from medsift.search.spans import NO_SPANS
from medsift.search.strikes import Struck
from medsift.search.units import Charts

_SIZES: tuple[Unit, ...] = ("document", "visit", "patient")
# More days than any two dates are apart.
_ALL_DAYS = 1 << 22


@dataclass(frozen=True, slots=True)
class Scope:
    """Everything above a node that bears on whether it is met."""

    unit: Unit
    demands: Demands = field(default_factory=Demands)
    filters: frozenset[int] = frozenset()  # the identities of the filters that choose the documents
    without_copies: bool = False
    unknown_passes: bool = False  # an unknown age, sex or date gets the benefit of the doubt


class Matcher:
    """Serves one query. A subtree that is shared, as a strategy's lines are, is worked out once."""

    def __init__(self, charts: Charts, filters: Filters, documents: Array, struck: Struck | None = None) -> None:
        """`documents` is a mask of those that count at all."""
        self._charts, self._filters, self._documents = charts, filters, documents
        self._segments = charts.snapshot.segments
        self._findings = Findings(charts.snapshot, struck or {})
        self._held: dict[tuple[int, Scope], tuple[Node, Array]] = {}
        self._checked: dict[int, tuple[Node, tuple[Array, Array] | None]] = {}

    def holds(self, node: Node, scope: Scope) -> Array:
        """A mask of the units."""
        key = id(node), scope
        if key not in self._held:
            self._held[key] = node, self._evaluate(node, scope)
        return self._held[key][1]

    def documents(self, node: Node, scope: Scope) -> Array:
        """A mask of the documents of the units that hold, less those that the scope's filters leave out."""
        return self.holds(node, scope)[self._charts[scope.unit].of] & self._allowed(scope)

    def is_filter(self, node: Node) -> bool:
        return self._check(node) is not None

    def beside_filters(self, node: And, scope: Scope) -> Scope:
        """The scope of an And's parts."""
        return replace(scope, filters=scope.filters | {id(part) for part in node.parts if self.is_filter(part)})

    def _evaluate(self, node: Node, scope: Scope) -> Array:
        units = self._charts[scope.unit]
        if self.is_filter(node):
            return units.holding(self._allowed(replace(scope, filters=scope.filters | {id(node)})))
        match node:
            case Concept() | Phrase() | Value() | Near():
                return units.holding(self._found(node, scope).documents & self._allowed(scope))
            case Where():
                return self.holds(node.child, replace(scope, demands=scope.demands.narrowed(node)))
            case And():
                inner = self.beside_filters(node, scope)
                held = units.holding(self._allowed(inner))
                for part in node.parts:
                    if not self.is_filter(part) and held.any():
                        held &= self.holds(part, inner)
                return held
            case Or():
                held = np.zeros(len(units), bool)
                for part in node.parts:
                    held |= self.holds(part, scope)
                return held
            case Not():
                excluded = self.holds(node.child, Scope(scope.unit, scope.demands))
                return units.holding(self._allowed(scope)) & ~excluded
            case Same():
                return units.holding(self.documents(node.child, replace(scope, unit=node.unit)))
            case AtLeast():
                return units.holding(self._repeated(node, scope))
            case After():
                return units.holding(self._paired(node, scope)[0])
        raise AssertionError(node)

    def proofs(self, node: Node, scope: Scope, wanted: Array | None = None) -> Iterator[Proof]:
        """Why the units hold, within the wanted documents. What is met by absence has no proof."""
        yield from self._proofs(node, scope, self._documents if wanted is None else wanted, {})

    def _proofs(self, node: Node, scope: Scope, wanted: Array, seen: dict[tuple[int, Scope], Array]) -> Iterator[Proof]:
        wanted = wanted & self.documents(node, scope)
        done = seen.setdefault((id(node), scope), np.zeros_like(wanted))
        wanted &= ~done
        done |= wanted
        if not wanted.any():
            return
        if self.is_filter(node):
            yield Proof(node, wanted & self._allowed(replace(scope, filters=frozenset({id(node)}))), [])
            return
        match node:
            case Concept() | Phrase() | Value() | Near():
                found = self._found(node, scope)
                yield found.only(np.concatenate([wanted[spans["document"] + own.base] for own, spans in found.spans]))
            case Where():
                yield from self._proofs(node.child, replace(scope, demands=scope.demands.narrowed(node)), wanted, seen)
            case And() | Or():
                inner = self.beside_filters(node, scope) if isinstance(node, And) else scope
                for part in node.parts:
                    yield from self._proofs(part, inner, wanted, seen)
            case Same():
                yield from self._proofs(node.child, replace(scope, unit=node.unit), wanted, seen)
            case AtLeast():
                yield from self._proofs(node.child, _counting(node, scope), wanted, seen)
            case After():
                for part, documents in zip((node.later, node.earlier), self._paired(node, scope), strict=True):
                    yield from self._proofs(part, _timed(scope), wanted & documents, seen)

    def _found(self, node: Node, scope: Scope) -> Proof:
        found = [self._findings.spans(node, segment, scope.demands) for segment in self._segments]
        fresh = without_copies(self._charts, found) if scope.without_copies else found
        return Proof.of(node, zip(self._segments, fresh, strict=True))

    def _allowed(self, scope: Scope) -> Array:
        allowed = self._documents
        for identity in scope.filters:
            if checked := self._checked[identity][1]:
                allowed = allowed & (~checked[1] if scope.unknown_passes else checked[0])
        return allowed

    def _check(self, node: Node) -> tuple[Array, Array] | None:
        """The documents that pass and those that fail, if the node is a filter."""
        if id(node) not in self._checked:
            checked = None
            if isinstance(node, Filter):
                checked = self._filters.check(node)
            elif isinstance(node, Not) and (child := self._check(node.child)):
                checked = child[1], child[0]
            elif isinstance(node, And | Or) and node.parts and all(map(self.is_filter, node.parts)):
                passing, failing = np.array([self._check(part) for part in node.parts]).swapaxes(0, 1)
                every = isinstance(node, And)
                checked = (passing.all(0), failing.any(0)) if every else (passing.any(0), failing.all(0))
            self._checked[id(node)] = node, checked
        return self._checked[id(node)][1]

    def _repeated(self, node: AtLeast, scope: Scope) -> Array:
        """The documents that meet the child, where the unit (or, if it is too small, its patient) has enough."""
        counted = self._charts[node.unit]
        larger = _SIZES.index(scope.unit) > _SIZES.index(node.unit)
        groups = self._charts[scope.unit if larger else "patient"]
        meeting = self.documents(node.child, _counting(node, scope))
        documents = np.flatnonzero(meeting)
        one_of_each = documents[np.unique(counted.of[documents], return_index=True)[1]]
        return meeting & (groups.count(one_of_each) >= node.count)[groups.of]

    def _paired(self, node: After, scope: Scope) -> tuple[Array, Array]:
        """The later and the earlier documents that have a partner, in the same patient's chart, in the window."""
        patients, dated = self._charts["patient"], self._charts.date > 0
        later, earlier = (self.documents(part, _timed(scope)) for part in (node.later, node.earlier))
        moment = patients.of * (4 * _ALL_DAYS) + self._charts.date
        least, most = np.clip((node.least, _ALL_DAYS if node.most is None else node.most), -_ALL_DAYS, _ALL_DAYS)
        itself = later & earlier  # the notes that would be their own partners, and may not
        if node.later != node.earlier and itself.any():
            itself &= self._sharing_a_mention(node, _timed(scope).demands)

        def partnered(documents: Array, partners: Array, start: int, end: int) -> Array:
            moments, found = np.sort(moment[partners & dated]), documents & dated
            own = moment[found]
            inside = np.searchsorted(moments, own + end, "right") - np.searchsorted(moments, own + start)
            found[found] = inside > (itself[found] & (start <= 0 <= end))
            if scope.unknown_passes:
                found |= documents & (patients.count(partners & ~dated)[patients.of] > (itself & ~dated))
                found |= documents & ~dated & (patients.count(partners)[patients.of] > itself)
            return found

        return partnered(later, earlier, -most, -least), partnered(earlier, later, least, most)

    def _sharing_a_mention(self, node: After, demands: Demands) -> Array:
        """A mask of the documents in which the same words stand for both sides."""
        sharing = np.zeros_like(self._documents)
        for segment in self._segments:
            later, earlier = (self._mentions(part, segment, demands) for part in (node.later, node.earlier))
            begun = np.searchsorted(np.sort(earlier["first"]), later["stop"])
            ended = np.searchsorted(np.sort(earlier["stop"]), later["first"], "right")
            sharing[later["document"][begun > ended] + segment.base] = True
        return sharing

    def _mentions(self, node: Node, segment: Segment, demands: Demands) -> Array:
        """The spans of every finding that the node asks for."""
        if isinstance(node, Concept | Phrase | Value | Near):
            return self._findings.spans(node, segment, demands)
        inner = demands.narrowed(node) if isinstance(node, Where) else demands
        below = () if isinstance(node, Not) else children(node)
        return np.concatenate([NO_SPANS, *(self._mentions(part, segment, inner) for part in below)])


def _counting(node: AtLeast, scope: Scope) -> Scope:
    return replace(scope, unit=node.unit, without_copies=True)


def _timed(scope: Scope) -> Scope:
    """A past finding was not made on its note's date."""
    return replace(scope, unit="document", demands=replace(scope.demands, historical=False))
