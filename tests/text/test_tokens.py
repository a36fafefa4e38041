import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from medsift.text import tokens as t
from medsift.text.forms import fold, stems
from medsift.text.keys import term_keys

texts = st.lists(st.text("abS s'1é\u0301😊.,\r\n-", max_size=30), max_size=5)


@given(texts)
def test_tokens_are_what_a_regex_finds(batch):
    found = t.tokenize(batch)
    for number, text in enumerate(batch):
        expected = list(re.finditer(r"([^\W_][\w\u0301]*)('[sS](?![^\W_]))?", text))
        own = range(found.text_tokens[number], found.text_tokens[number + 1])
        assert [(found.start[at], found.end[at]) for at in own] == [match.span() for match in expected]
        assert [found.surfaces[found.surface[at]] for at in own] == [match[1] for match in expected] == t.words(text)


def test_a_token_knows_what_stood_before_it():
    gaps = t.tokenize(["one,\r\ntwo\r\n\r\nthree-four"]).gap.tolist()
    assert gaps == [t.TEXT_START, t.COMMA | t.SPACE | t.NEWLINE, t.SPACE | t.NEWLINE | t.BLANK_LINE, t.HYPHEN]


@pytest.mark.parametrize(
    "pair",
    [
        "Sjögren:sjogren",
        "β:beta",
        "anaemia:anemia",
        "tumours:tumor",
        "oedema:edema",
        "hospitalised:hospitalized",
        "excised:excision",
    ],
)
def test_spellings_share_a_term(pair):
    one, other = term_keys([fold(word) for word in pair.split(":")])
    assert one == other


@pytest.mark.parametrize("pair", ["four:for", "hour:hor", "toes:tes", "shoe:she", "poet:pet"])
def test_respelling_joins_no_other_words(pair):
    assert len(set(stems(pair.split(":")))) == 2
