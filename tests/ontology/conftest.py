import pytest

from medsift.ontology.vocabulary import Vocabulary


@pytest.fixture(scope="session")
def vocabulary():
    return Vocabulary.builtin()


@pytest.fixture(scope="session")
def named(vocabulary):
    def number(name):
        found = vocabulary.named(name)
        assert found is not None, name
        return found

    return number
