import re
from dataclasses import fields, replace

import pytest

from medsift.annotator.annotator import Annotator
from medsift.query.printing import to_text
from medsift.query.reading import read_query
from medsift.query.tree import Node, Or, Phrase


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


def first_wordings(node):
    """The tree with only the first word of each family, so that a test need not list the rest."""
    if isinstance(node, tuple):
        return tuple(map(first_wordings, node))
    if not isinstance(node, Node):
        return node
    if isinstance(node, Or):
        parts = [part for place, part in enumerate(node.parts) if not (place and isinstance(part, Phrase))]
        return first_wordings(parts[0]) if len(parts) == 1 else Or(first_wordings(tuple(parts)))
    return replace(node, **{field.name: first_wordings(getattr(node, field.name)) for field in fields(node)})


@pytest.fixture(scope="session")
def assert_reads(annotator, read):
    """The expected reading is in the query language, with `{name}` short for `"name"[concept]`."""

    def check(question, expected):
        wanted = read("(" + re.sub(r"\{(.*?)\}", r'"\1"[concept]', expected) + ")[tw]").tree
        found = first_wordings(read(question, plain=True).tree)
        assert to_text(found, annotator.vocabulary) == to_text(wanted, annotator.vocabulary)

    return check
