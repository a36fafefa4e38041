import gzip
import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from medsift.corpora.document import Record
from medsift.corpora.literature import tagged
from medsift.errors import InputError
from tests.corpora.literature import samples
from tests.corpora.literature.samples import SAMPLES

PLAIN = [name for name in SAMPLES if not name.endswith("xml")]
WORDS = st.lists(st.text(st.characters(categories=("L", "N")), min_size=1), min_size=1).map(" ".join)


def documents(found):
    return [each.document for each in found if isinstance(each, Record)]


def assert_storable(found):
    for document in documents(found):
        fields = [document.title, document.abstract, document.text, document.codes, document.metadata]
        assert document.id and json.dumps(fields, ensure_ascii=False).encode()


@pytest.mark.parametrize("name", SAMPLES)
def test_the_same_however_it_was_saved(changes, name):
    text = SAMPLES[name]
    ways = [text.replace("\n", "\r\n"), "\ufeff" + text, "\n\n" + text, text.rstrip(), gzip.compress(text.encode())]
    ways += [text.encode("utf-16")] * (name != "patents.xml") + [text.encode("cp1252")] * (name in PLAIN)
    expected = documents(changes(text, name))
    assert expected
    for way, saved in enumerate(ways):
        assert documents(changes(saved)) == expected, way


@pytest.mark.parametrize("name", SAMPLES)
@given(
    at=st.floats(0, 1), length=st.integers(0, 300), junk=st.binary(max_size=3) | st.sampled_from([b"\n", b"<", b"/"])
)
def test_damage_raises_nothing_but_input_errors(changes, name, at, length, junk):
    saved = SAMPLES[name].encode()
    start = int(at * len(saved))
    try:
        assert_storable(changes(saved[:start] + junk + saved[start + length :], name))
    except InputError as error:
        assert name in str(error)


@pytest.mark.parametrize("name", [name for name in SAMPLES if name.endswith("xml")])
def test_any_element_may_be_missing_or_empty(changes, name):
    text = SAMPLES[name]
    for tag in re.findall(r"</([\w:-]+)>", text):
        for instead in ("", f"<{tag}/>"):
            try:
                assert_storable(changes(re.sub(rf"(?s)<{tag}(\s[^>]*)?>.*?</{tag}>", instead, text), name))
            except InputError as error:
                assert name in str(error)


@given(st.recursive(st.none() | st.integers() | st.floats() | st.text(st.characters()), st.lists, max_leaves=4))
def test_a_trial_may_hold_any_json_value(changes, value):
    text = json.dumps(samples.STUDY)
    for old in ('"Digoxin"', "40", '"6 Months"', '"2019-03"', '["Gout"]', '"D006073"', '[{"name": "digoxin"}]'):
        text = text.replace(old, json.dumps(value))
    found = changes(text)
    assert_storable(found)
    assert len(found) == 1


@settings(max_examples=10)
@given(title=WORDS)
def test_any_title_survives_each_format(changes, title):
    for name, text in SAMPLES.items():
        old = documents(changes(text, name))[0].title
        if old in text:
            assert documents(changes(text.replace(old, title), name))[0].title == title, name


@pytest.mark.parametrize(
    ("sample", "end", "line", "before"),
    [
        (samples.PUBMED, "Toes hu", 34, 1),
        (samples.MEDLINE, "TI  - Go", 20, 1),
        (samples.RIS, "TI  - Go", 19, 1),
        (samples.OHSUMED, "Toes\nhu", 16, 1),
        (samples.TREC, "Toes", 7, 1),
        (samples.PUBTATOR, "|t|Go", 5, 1),
        (samples.JATS, "We saw", 11, 0),
        (samples.GRANT + samples.APPLICATION, "20190000001", 22, 1),
        (samples.WIKI, "== Care", 9, 0),
    ],
    ids=lambda value: str(value)[:8],
)
def test_a_truncated_file_is_named_with_its_record(changes, sample, end, line, before):
    cut = sample[: sample.index(end) + len(end)]
    with pytest.raises(InputError, match=rf"export.txt, line {line}: .*cut short"):
        changes(cut)
    errors = []
    assert len(changes(cut, on_bad=errors.append)) == before and len(errors) == 1


@pytest.mark.parametrize("name", [name for name in SAMPLES if name.endswith(("xml", "json", "ris", "sgml"))])
@given(at=st.floats(0.4, 1), end=st.sampled_from([b"", b"</wrong>", b"\xff<", b"&;"]))
def test_no_part_of_a_record_is_read_where_the_format_marks_its_end(changes, name, at, end):
    saved = SAMPLES[name].encode()
    whole = documents(changes(saved, name))
    found = documents(changes(saved[: int(at * len(saved))] + end, name, on_bad=lambda _: None))
    assert found == whole[: len(found)]


@pytest.mark.parametrize(
    ("saved", "left"),
    [
        (samples.PUBMED.replace(">101<", "><"), "102"),
        (samples.MEDLINE.replace("101", "1O1"), "102"),
        (samples.RIS.replace("sepsis\nER  -", "").replace("ID  - 2", "PM  - 102"), "102"),
        (samples.GRANT.replace("</abstract>", "") + samples.APPLICATION, "US20190000001A1"),
        (samples.PUBTATOR.replace("101|a|", "5|a|"), "102"),
    ],
    ids=lambda value: value[:8],
)
def test_a_bad_record_is_listed_and_the_next_is_read(changes, saved, left):
    errors = []
    assert [document.id for document in documents(changes(saved, on_bad=errors.append))] == [left]
    assert len(errors) == 1 and errors[0].line


def test_a_record_of_too_many_lines(changes, monkeypatch):
    monkeypatch.setattr(tagged, "MAX_LINES", 10)
    with pytest.raises(InputError, match="line 1: a record has more than the limit of 10 lines"):
        changes(samples.MEDLINE)


@pytest.mark.parametrize("markup", ["{{a|", "[[a|", "&lt;b>", pytest.param("x" * 5000, id="long")])
def test_a_wiki_page_past_a_limit(changes, markup):
    with pytest.raises(InputError, match=r"line 5: the page.*(500 deep|longer than the limit)"):
        changes(samples.WIKI.replace("Give", markup * 501))
