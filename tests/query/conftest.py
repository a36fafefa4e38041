import pytest

from medsift.annotator.annotator import Annotator
from medsift.query.printing import to_text
from medsift.query.reading import read_query


@pytest.fixture(scope="session")
def annotator():
    return Annotator.builtin()


@pytest.fixture(scope="session")
def read(annotator):
    return lambda text, plain=False: read_query(text, annotator, plain)


@pytest.fixture(scope="session")
def shown(annotator, read):
    """The reading as the user sees it."""
    return lambda text: to_text(read(text).tree, annotator.vocabulary)
