"""One search: which documents it may return, in what order, and how many match."""

from itertools import compress, islice

import numpy as np

from medsift.arrays import Array
from medsift.errors import QueryError
from medsift.query.slips import near_words
from medsift.query.tree import And, Filter, Node, Unit
from medsift.search.bm25f import Ranked, Sources
from medsift.search.engine import Engine
from medsift.search.findings import AFFIRMED, AFFIRMED_OR_POSSIBLE, Demands
from medsift.search.hybrid import Hybrid, extended
from medsift.search.lazy import lazy
from medsift.search.matching import Matcher, Scope
from medsift.search.proof import Proof
from medsift.search.question import Question
from medsift.search.rankers import Rankers
from medsift.search.settings import Mode, Settings
from medsift.search.sought import Sought
from medsift.text.keys import term_keys

_RUN_DEPTH = 1000
_MOST_SLIPS = 10


class Search:
    def __init__(
        self, engine: Engine, question: Question, mode: Mode, unit: Unit, settings: Settings, where: Node | None
    ) -> None:
        self.engine, self.question, self.mode, self.unit = engine, question, mode, unit
        self.where = where
        self.rankers = Rankers(engine, question, mode, settings)
        self.allowed: Array | None = None
        self._met: list[tuple[Matcher, Node, Scope]] = []
        if question.required is not None:
            self.allowed = self._meeting(engine.matcher(), question.required, Scope(unit))
        self._required = self.allowed
        if where is not None:
            # It picks among the matches, and never changes who meets the question, so a facet's count is a promise.
            matcher = engine.matcher()
            for part in conjuncts(where):
                self.narrow(matcher.holds(part, Scope("document")))

    def narrow(self, documents: Array) -> None:
        self.allowed = documents if self.allowed is None else self.allowed & documents

    def _meeting(self, matcher: Matcher, tree: Node, scope: Scope) -> Array:
        """A mask of the documents that stand for the units that meet the tree."""
        self._met.append((matcher, tree, scope))
        if scope.unit == "document":
            return matcher.holds(tree, scope)
        return qualifying(self.engine, list(matcher.proofs(tree, scope)), matcher.documents(tree, scope), scope.unit)

    @property
    def tree(self) -> Node | None:
        return (self.question.criteria if self.mode == "hybrid" else None) or self.question.required

    @lazy
    def tiers(self) -> list[Array]:
        """Among notes: those that meet the question if what is possible counts, and those that meet it outright."""
        criteria = self.question.criteria if self.mode == "hybrid" else None
        if criteria is None:
            return []
        matcher = self.engine.matcher(self._required)
        scopes = [Scope(self.unit, Demands(statuses)) for statuses in (AFFIRMED_OR_POSSIBLE, AFFIRMED)]
        possible, affirmed = (self._meeting(matcher, criteria, scope) for scope in scopes)
        allowed = self.engine.snapshot.live if self.allowed is None else self.allowed
        either, both = (possible | affirmed) & allowed, possible & affirmed & allowed
        return [either, both] if either.any() else []

    @lazy
    def hybrid(self) -> Hybrid:
        return Hybrid(self.rankers, self.allowed, self.tiers)

    @lazy
    def total(self) -> int:
        held = self.matches if self.unit == "document" else self.engine.charts[self.unit].holding(self.matches)
        return int(np.count_nonzero(held))

    def duplicates_of(self, document: int) -> list[int]:
        return []

    def top(self, k: int) -> Ranked:
        """The best documents. A visit or a patient ranks as its best one, so a long chart gains nothing."""
        if self.unit == "document":
            return self._top_documents(k)
        units, depth = self.engine.charts[self.unit], 4 * k
        while True:
            documents, scores = self._top_documents(depth)
            best = np.sort(np.unique(units.of[documents], return_index=True)[1])[:k]
            if len(best) == k or len(documents) < depth:
                return documents[best], scores[best]
            depth *= 4

    def _hybrid_top(self, k: int) -> Ranked:
        """Fusing deeper reorders the tail, so it is done at fixed depths, and pages neither repeat nor skip a hit."""
        if k <= self.rankers.settings.depth:
            return self.hybrid.top(k)
        depth = _RUN_DEPTH
        documents, scores = self.hybrid.top(depth)
        while k > depth == len(documents):
            depth *= 4
            documents, scores = extended((documents, scores), self.hybrid.top(depth), depth)
        return documents[:k], scores[:k]

    def _top_documents(self, k: int) -> Ranked:
        if self.mode == "lexical":
            documents, scores = self.rankers.words().top(k, self.allowed)
        elif self.mode == "hybrid":
            documents, scores = self._hybrid_top(k)
        else:
            (ranker,) = self.rankers.first.values()
            documents, scores = ranker.top(k if self.question.forms else 0, self.allowed)
        if self.question.required is not None and len(documents) < k:
            # A match may have nothing to be ranked by, as when the query is only a filter.
            unranked = np.setdiff1d(np.flatnonzero(self.matches), documents)[: k - len(documents)]
            lowest = scores.min(initial=0)
            return np.append(documents, unranked), np.append(scores, np.full(len(unranked), lowest))
        return documents, scores

    @lazy
    def matches(self) -> Array:
        """A mask of the documents that match, as against those that only vectors or feedback would bring."""
        snapshot = self.engine.snapshot
        allowed = snapshot.live if self.allowed is None else self.allowed
        if self.question.required is not None:
            return allowed
        if self.mode == "dense":
            return allowed & (self.engine.vectors.part_of >= 0) & bool(self.question.forms)  # type: ignore[no-any-return]
        matches = np.zeros(snapshot.size, bool)
        for source, groups in self.sources().items():
            scorer = self.engine.scorer(source, getattr(self.rankers.settings, source))
            matches |= scorer.groups(list(groups.values())).every > 0
        return allowed & (matches | self.tiers[0] if self.tiers else matches)  # type: ignore[no-any-return]

    @lazy
    def _proofs(self) -> list[Proof]:
        self.tiers  # noqa: B018 (it adds to what is met)
        return [proof for matcher, tree, scope in self._met for proof in matcher.proofs(tree, scope)]

    def proven_spans(self, document: int) -> list[Array]:
        """For each leaf of the trees that the document meets, where it does."""
        return [spans for proof in self._proofs if len(spans := proof.spans_in(document))]

    def suggestion(self) -> str | None:
        forms = self.question.forms
        scorer = self.engine.scorer("words", self.rankers.settings.words)
        lacking = () if self.question.strict else compress(forms, scorer.look_up(term_keys(forms))[1] == 0)
        if not any(near_words(form, self.engine.snapshot.vocabulary) for form in islice(lacking, _MOST_SLIPS)):
            return None
        try:
            return self.question.reading.suggestion
        except QueryError:
            return None

    @lazy
    def sought(self) -> tuple[Sought, Sought]:
        """The words and the concepts to look for in each hit."""
        sources = self.sources()
        return Sought(sources.get("words", {})), Sought(sources.get("concepts", {}))

    def sources(self) -> Sources:
        """The words and the concepts that this mode matches by."""
        sources: Sources = {}
        if self.mode not in ("concept", "ontology"):
            sources["words"] = self.rankers.word_groups
        if self.mode not in ("lexical", "dense") or self.question.strict:
            sources["concepts"] = self.rankers.concept_groups
        return sources


def conjuncts(tree: Node) -> list[Node]:
    """The things that must all hold. A range is one thing."""
    match tree:
        case And((Filter(name, ">="), Filter(other, "<="))) if name == other:
            return [tree]
        case And(parts):
            return [leaf for part in parts for leaf in conjuncts(part)]
    return [tree]


def qualifying(engine: Engine, proofs: list[Proof], meeting: Array, unit: Unit) -> Array:
    """Of each unit's documents: those that hold its findings, or else pass its filters, or else all."""
    units, chosen = engine.charts[unit], np.zeros_like(meeting)
    with_findings, by_filter = (
        np.any([chosen, *(proof.documents for proof in proofs if bool(proof.spans) == has_spans)], axis=0)
        for has_spans in (True, False)
    )
    for documents in (with_findings, by_filter, meeting):
        chosen = chosen | (documents & meeting & ~units.holding(chosen)[units.of])
    return chosen
