"""A question bound to each kind of evidence: words, concepts and vectors."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from medsift.arrays import Array
from medsift.corpora.source import SURROGATE
from medsift.query.shapes import WILDCARD
from medsift.search.bm25f import Group, Ranked, Ranker
from medsift.search.coverage import best_sentence_shares
from medsift.search.engine import Engine
from medsift.search.feedback import telling_keys
from medsift.search.findings import members
from medsift.search.lazy import lazy
from medsift.search.question import Question
from medsift.search.settings import Mode, Settings
from medsift.search.spans import wildcard_forms
from medsift.text.keys import term_keys

_FEW_WORDS = 20
_ONES = [np.ones(size) for size in range(_FEW_WORDS + 1)]
_NO_KEYS = np.zeros(0, np.int64)


def word_weights(forms: list[str]) -> tuple[Array, Array]:
    """Term keys, and how often the question has each. In a short one, a repeated key is cheaper than counting."""
    if len(forms) <= _FEW_WORDS:
        return term_keys(forms), _ONES[len(forms)]
    counts = Counter(term_keys(forms).tolist())
    return np.array(list(counts)), np.array(list(counts.values()), np.float64)


@dataclass(frozen=True, slots=True)
class _Blend:
    """The question's own ranker, which proposes the documents, and one from feedback, which only adds to scores."""

    own: Ranker
    share: float
    added: Ranker

    def top(self, k: int, allowed: Array | None) -> Ranked:
        return self.own.top(k, allowed)

    def scores(self, documents: Array) -> Array:
        scores: Array = self.share * self.own.scores(documents) + self.added.scores(documents)
        return scores


class Rankers:
    def __init__(self, engine: Engine, question: Question, mode: Mode, settings: Settings) -> None:
        self.engine, self.question, self.mode, self.settings = engine, question, mode, settings

    @lazy
    def word_groups(self) -> dict[str, Group]:
        """Each word of the question. A truncated one stands for every term that it spells."""
        groups = {}
        for form, count in Counter(self.question.forms).items():
            keys = term_keys([form])
            if WILDCARD.search(form):
                spelled = [s.words.keys[s.form_row[wildcard_forms(s, form)]] for s in self.engine.snapshot.segments]
                keys = np.unique(np.concatenate([_NO_KEYS, *spelled]))
            groups[form] = Group(keys, np.ones(len(keys)), count)
        return groups

    @lazy
    def concept_groups(self) -> dict[int, Group]:
        groups = {}
        for concept in self.question.concepts:
            numbers, distances = members(self.engine.snapshot.vocabulary, concept)
            # A strict query says for itself how far to expand.
            near = distances == 0 if self.mode == "concept" and not self.question.strict else slice(None)
            groups[concept.number] = Group(
                numbers[near], self.settings.descendant_decay ** distances[near].astype(float)
            )
        return groups

    def words(self) -> Ranker:
        scorer = self.engine.scorer("words", self.settings.words)
        if self.question.strict:
            return scorer.groups(list(self.word_groups.values()))
        return scorer.terms(*word_weights(self.question.forms))

    def concepts(self) -> Ranker:
        return self.engine.scorer("concepts", self.settings.concepts).groups(list(self.concept_groups.values()))

    def vectors(self, query: Array | None = None) -> Ranker:
        from medsift.search.dense import DenseRanker

        return DenseRanker(self.engine.vectors, self.query_vector if query is None else query)

    @lazy
    def query_vector(self) -> Array:
        return self.engine.encoder.encode_query(SURROGATE.sub(" ", self.question.meaning))

    @lazy
    def first(self) -> dict[str, Ranker]:
        """The rankers of the question as it was asked."""
        if self.mode != "hybrid":
            name = {"lexical": "words", "dense": "vectors"}.get(self.mode, "concepts")
            return {name: getattr(self, name)()}
        first = {"words": self.words(), "concepts": self.concepts()}
        if self.engine.snapshot.shards and self.settings.vector_weight and self.question.forms:
            first["vectors"] = self.vectors()
        return first

    def sentence_coverage(self, documents: Array) -> Array:
        scorer = self.engine.scorer("words", self.settings.words)
        return best_sentence_shares(scorer, term_keys(self.question.forms), documents)

    def weights(self, names: list[str]) -> Array:
        return np.array([getattr(self.settings, f"{name[:-1]}_weight") for name in names])

    def with_feedback(self, documents: Array, weights: Array, strength: float) -> dict[str, Ranker]:
        """The first rankers, each moved towards the weighted documents."""
        settings, question = self.settings, self.question
        second: dict[str, Ranker] = {}

        scorer, share = self.engine.scorer("words", settings.words), strength * settings.word_feedback
        keys, worth = telling_keys(scorer, documents, weights, settings.feedback_words)
        own_share = (1 - share) / max(len(question.forms), 1)
        if question.strict:
            second["words"] = _Blend(self.first["words"], own_share, scorer.terms(keys, share * worth))
        else:
            own_keys, counts = word_weights(question.forms)
            second["words"] = scorer.terms(np.append(own_keys, keys), np.append(own_share * counts, share * worth))

        scorer, share = self.engine.scorer("concepts", settings.concepts), strength * settings.concept_feedback
        keys, worth = telling_keys(scorer, documents, weights, settings.feedback_concepts)
        own_share = (1 - share) / max(len(self.concept_groups), 1)
        second["concepts"] = _Blend(self.first["concepts"], own_share, scorer.terms(keys, share * worth))

        if "vectors" in self.first:
            share = strength * settings.vector_feedback
            moved = (1 - share) * self.query_vector + share * (weights @ self.engine.vectors.of(documents))
            second["vectors"] = self.vectors((moved / (np.linalg.norm(moved) or 1)).astype(np.float32))
        return second
