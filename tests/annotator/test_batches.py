"""What holds for any text: batches, threads, sizes, and the kernels against slow equivalents."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from medsift.annotator.annotations import CLAUSE_START, SENTENCE_START, STATUS_BITS, STATUSES
from medsift.annotator.annotator import Annotator
from medsift.annotator.phrases import MISSING, PREFIX, phrase_table, value_of, word_code
from medsift.errors import MedsiftError
from medsift.text.tokens import tokenize
from tests.annotator.markup import cases, parse

NOTES = [parse(note)[0] for note in cases("assertions.txt") + cases("links.txt")]
PIECES = sorted({piece for note in NOTES for piece in note.split(" ")})
ODD = [
    "",
    "\n",
    "\n\n",
    ":",
    "?",
    "(",
    ")",
    "-",
    ",",
    "é😊",
    "\ud800",
    "BP",
    "120/80",
    "non",
    "the",
    "and",
    "left",
    "1.",
]
texts = st.lists(st.sampled_from(PIECES) | st.sampled_from(ODD), max_size=12).map(" ".join)


def described(annotator, annotations, number):
    first, stop = annotations.tokens.text_tokens[number : number + 2]
    people = (str(annotations.age[number]), annotations.sex[number])
    return annotator.mentions(annotations, number), annotations.context[first:stop].tolist(), people


@settings(max_examples=300)
@given(st.lists(texts, max_size=6), st.sampled_from(["note", "article"]))
def test_a_text_is_read_the_same_alone_and_in_a_batch(annotator, batch, kind):
    together = annotator.annotate(tokenize(batch), kind)
    assert np.all(np.diff(together.mentions["first"]) >= 0)
    assert np.all(together.context & STATUS_BITS < len(STATUSES))
    for number, text in enumerate(batch):
        alone = annotator.annotate(tokenize([text]), kind)
        assert described(annotator, together, number) == described(annotator, alone, 0)
        assert all(text[mention.start : mention.end] == mention.text for mention in annotator.mentions(alone, 0))
        assert not len(alone.context) or alone.context[0] & SENTENCE_START
    assert np.all(together.context[together.context & SENTENCE_START > 0] & CLAUSE_START)


@given(
    st.dictionaries(st.text("abc", min_size=1, max_size=4), st.integers(0, 99)), st.text("abc", min_size=1, max_size=4)
)
def test_a_phrase_table_is_a_dictionary_that_knows_its_prefixes(phrases, wanted):
    table = phrase_table([list(map(word_code, phrase)) for phrase in phrases], phrases.values())
    is_prefix = any(phrase.startswith(wanted) for phrase in phrases)
    assert value_of(table, map(word_code, wanted)) == phrases.get(wanted, PREFIX if is_prefix else MISSING)


@given(st.lists(st.sampled_from(["acute", "renal", "failure", "heart", "lung", "cancer", "with"]), max_size=9))
def test_every_name_is_found_and_those_inside_others_are_nested(annotator, words):
    spans = [(first, stop) for first in range(len(words)) for stop in range(first + 1, len(words) + 1)]
    alone = {span: annotator.read_question(" ".join(words[slice(*span)])) for span in spans}
    found = annotator.annotate(tokenize([" ".join(words)]), "article").mentions
    for (first, stop), read in alone.items():
        if annotator.vocabulary.named(read.tokens.texts[0]) is not None:
            rows = found[(found["first"] == first) & (found["stop"] == stop)]
            assert len(rows)
            inside = (
                (found["first"] <= first) & (found["stop"] >= stop) & (found["stop"] - found["first"] > stop - first)
            )
            assert inside.any() or not rows["nested"].all()


def test_threads_share_an_annotator(annotator):
    fresh = Annotator.open(annotator.path, annotator.vocabulary)
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda _: fresh.annotate(tokenize(NOTES), "note"), range(8)))
    expected = annotator.annotate(tokenize(NOTES), "note")
    assert all(result.mentions.tolist() == expected.mentions.tolist() for result in results)


@pytest.mark.parametrize(
    "piece", ["no fever, ", "left ", "MS (MS) ", "enlarged heart and ", "BP 1 ", "a", "is ", "old "]
)
def test_a_huge_text_without_a_full_stop_is_read_to_its_end(annotator, piece):
    text = piece * (1_000_000 // len(piece)) + "\n\nDenies asthma."
    last = annotator.annotate(tokenize([text]), "note").mentions[-1]
    assert annotator.vocabulary.concept(last["concept"]).name == "Asthma"
    assert STATUSES[last["context"] & STATUS_BITS] == "absent"


def test_a_copy_of_the_file_is_all_that_opening_needs(annotator, tmp_path):
    copy = tmp_path / "copy"
    copy.write_bytes(annotator.path.read_bytes())
    assert len(Annotator.open(copy, annotator.vocabulary).read_question("chf").mentions) == 1


def test_a_file_that_is_no_annotator_is_refused(annotator):
    with pytest.raises(MedsiftError, match="another version"):
        Annotator.open(annotator.vocabulary.path, annotator.vocabulary)
