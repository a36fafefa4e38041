import pytest

from medsift.annotator.annotator import Annotator
from medsift.text.tokens import tokenize


@pytest.fixture(scope="session")
def annotator():
    return Annotator.builtin()


@pytest.fixture(scope="session")
def read(annotator):
    """The mentions of one text."""

    def mentions(text, kind="note", spans=None):
        found = annotator.read_question(text) if kind == "question" else annotator.annotate(tokenize([text]), kind)
        return annotator.mentions(found, 0, spans)

    return mentions
