"""Searching by example: for what is like one document, or with the hits that the user found relevant."""

from dataclasses import replace

import numpy as np

from medsift.arrays import Array
from medsift.indexer.fields import field_texts
from medsift.query.tree import Concept
from medsift.search.bm25f import Ranker
from medsift.search.engine import Engine
from medsift.search.feedback import telling_keys
from medsift.search.lazy import lazy
from medsift.search.question import Question, content_forms
from medsift.search.rankers import Rankers
from medsift.search.settings import Mode, Settings
from medsift.text.keys import term_keys

_WORDS, _CONCEPTS = 15, 6


def question_like(engine: Engine, document: int, settings: Settings) -> Question:
    """The document's most telling words and concepts. In a note, only what is affirmed."""
    example, whole = np.array([document]), np.ones(1)
    keys = telling_keys(engine.scorer("words", settings.words), example, whole, 4 * _WORDS)[0]
    forms = content_forms(" ".join(field_texts(engine.snapshot.documents(example)[0])))
    spelled = dict(zip(term_keys(forms).tolist(), forms, strict=True))
    words = [word for key in keys.tolist() if (word := spelled.get(key, "")) and not word.isdigit()][:_WORDS]
    question = Question(" ".join(words), engine.snapshot, plain=True)
    concepts = telling_keys(engine.scorer("concepts", settings.concepts), example, whole, _CONCEPTS)[0]
    question.concepts, question.criteria = [Concept(number, "none") for number in concepts.tolist()], None
    return question


class LikeRankers(Rankers):
    def __init__(self, engine: Engine, question: Question, mode: Mode, settings: Settings, document: int) -> None:
        # A bag of words has no best sentence, and the example says more than any feedback could.
        super().__init__(engine, question, mode, replace(settings, feedback_documents=0, sentence_weight=0))
        self._document = document

    @lazy
    def query_vector(self) -> Array:
        if self.engine.vectors.part_of[self._document] < 0:
            return super().query_vector
        vector: Array = self.engine.vectors.of(np.array([self._document]))[0]
        return vector


class RelevantRankers(Rankers):
    """The user's choice of documents takes the place of the best hits as feedback."""

    def __init__(self, asked: Rankers, documents: Array) -> None:
        super().__init__(asked.engine, asked.question, "hybrid", replace(asked.settings, feedback_documents=0))
        self._asked, self._documents = asked, documents

    @lazy
    def first(self) -> dict[str, Ranker]:
        return self._asked.with_feedback(self._documents, np.full(len(self._documents), 1 / len(self._documents)), 1.0)
