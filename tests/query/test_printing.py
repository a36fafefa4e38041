from typing import get_args

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from medsift.annotator.annotations import STATUSES, Side, Subject
from medsift.query.printing import to_text
from medsift.query.syntax import is_strict
from medsift.query.tree import (
    After,
    And,
    AtLeast,
    Comparison,
    Concept,
    Field,
    Filter,
    Near,
    Not,
    Or,
    Phrase,
    Same,
    Value,
    Where,
)


def some(values):
    return st.none() | st.frozensets(st.sampled_from(values), min_size=1)


def several(nodes):
    return st.lists(nodes, min_size=2, max_size=3).map(tuple)


def trees(annotator):
    vocabulary = annotator.vocabulary
    signs, units = st.sampled_from(get_args(Comparison)), st.sampled_from(["document", "visit"])
    numbers = st.floats(-1e6, 1e6) | st.integers(0, 200).map(float)
    expansions = st.sampled_from(["subtypes", "hierarchy", "none"])
    diabetes = vocabulary.number("MESH:D003920")
    below = st.frozensets(st.sampled_from(vocabulary.descendants(diabetes, True)[0][1:].tolist()), max_size=2)
    words = st.sampled_from(["pain", "and", "the", "2", "diabet*", "wom?n", "tend#nitis", "near", "\u75db"])
    columns = st.sampled_from(
        ["type", "id", "ward", "Note Type", "status", "title", "authors", "bmi", "mesh", "gender"]
    )
    texts = st.text('ab 1.*"\\():[]-', min_size=1, max_size=6) | st.sampled_from(["00123", "2020-01-01", "1..2", "AND"])
    filters = st.one_of(
        st.builds(Filter, st.just("age"), signs, numbers),
        st.builds(Filter, st.just("date"), signs, st.dates()),
        st.builds(Filter, st.just("sex"), st.just("="), st.sampled_from(["female", "male"])),
        st.builds(Filter, columns, signs, texts),
        st.builds(Filter, st.sampled_from(["stay", "bmi"]), signs, numbers | st.dates()),
    )

    def narrowed(nodes):
        return st.builds(
            Where,
            nodes,
            some(STATUSES),
            some(get_args(Subject)),
            st.none() | st.booleans(),
            some([name for name in annotator.sections if name]),
            some(get_args(Field)),
            st.none() | st.sampled_from(get_args(Side)),
        ).filter(lambda where: where != Where(where.child))

    leaves = st.one_of(
        st.builds(Concept, st.integers(0, len(vocabulary) - 1), expansions, st.just(frozenset())),
        st.builds(Concept, st.just(vocabulary.heading("Humans")), expansions, st.just(frozenset())),
        st.builds(Concept, st.just(diabetes), expansions, below),
        st.builds(Phrase, st.lists(words, min_size=1, max_size=3).map(tuple)),
        st.builds(
            Value, st.just(vocabulary.number("MESH:D006442")), signs, numbers, st.none() | st.tuples(signs, numbers)
        ),
    )
    scopes = st.sampled_from(["clause", "sentence", "field"])
    findings = st.recursive(
        leaves,
        lambda nodes: st.one_of(
            st.builds(Near, several(nodes), st.none() | st.integers(0, 9), st.booleans(), scopes),
            st.builds(Or, several(nodes)),
            narrowed(nodes),
        ),
        max_leaves=4,
    )
    windows = st.sampled_from([(0, None), (7, None), (0, 30), (7, 30), (-7, 7), (-30, 0), (0, 0), (-3, None)])
    return st.recursive(
        findings | filters,
        lambda nodes: st.one_of(
            st.builds(And, several(nodes)),
            st.builds(Or, several(nodes)),
            st.builds(Not, nodes),
            st.builds(Same, nodes, units),
            st.builds(AtLeast, nodes, st.integers(1, 5), units),
            st.builds(lambda later, earlier, window: After(later, earlier, *window), nodes, nodes, windows),
            narrowed(nodes),
        ),
        max_leaves=5,
    )


@pytest.mark.filterwarnings("ignore:Generating overly large repr")
def test_the_printed_reading_reads_back_as_the_same_tree(annotator, read):
    strategy = trees(annotator)

    @settings(max_examples=500)
    @given(st.data())
    def check(data):
        tree = data.draw(strategy)
        text = to_text(tree, annotator.vocabulary)
        assert is_strict(text)
        assert read(text).tree == tree

    check()


def test_a_concept_shows_its_name_and_its_id_only_if_the_name_is_shared(annotator, read):
    vocabulary = annotator.vocabulary
    texts = {number: to_text(Concept(number), vocabulary) for number in range(0, len(vocabulary), 37)}
    assert all(read(text).tree == Concept(number) for number, text in texts.items())
    assert sum(vocabulary.concept(number).id in text for number, text in texts.items()) < len(texts) / 20
