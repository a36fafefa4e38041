import contextlib
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from medsift.errors import QueryError
from medsift.ontology.ecl import evaluate, is_ecl

DIABETES, TYPE_2, PREDIABETES, ASTHMA, FINDING, ROOT = 73211009, 44054006, 714628002, 195967001, 404684003, 138875005


@pytest.mark.parametrize(
    ("text", "codes"),
    [
        ("73211009 |Diabetes (any) OR not|", [DIABETES]),
        ("< 44054006", [100001, 100004]),
        ("<<44054006", [TYPE_2, 100001, 100004]),
        ("descendantOrSelfOf 44054006 /* a comment: | */", [TYPE_2, 100001, 100004]),
        ("<! 73211009", [TYPE_2, 100002, PREDIABETES]),
        ("<<! 44054006", [TYPE_2, 100001]),
        ("> 44054006", [DIABETES, FINDING, ROOT]),
        (">> 195967001", [ASTHMA, 100003, FINDING, ROOT]),
        (">! 100004", [100001, 100003]),
        ("^ 100020", [100001, ASTHMA]),
        ("< ^ 100020", [100004]),
        ("< 73211009 and < 100003", [100004]),
        ("< 73211009, < 100003, *", [100004]),
        ("(<< 100001 OR 195967001) MINUS < 100003", [100001]),
        ("< (44054006 OR 100001)", [100001, 100004]),
        ("* MINUS < *", [ROOT]),
        ("<< 100011", [100001, 100004]),
    ],
)
def test_a_constraint_follows_snomeds_own_edges(snomed, text, codes):
    assert is_ecl(text)
    assert evaluate(text, snomed).tolist() == sorted(snomed.from_code(str(code)) for code in codes)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("< 404684003 : 363698007 = *", "without refinements"),
        ('< 404684003 {{ term = "x" }}', "without filters"),
        ("< 100001 AND < 100002 OR 100003", "brackets between AND and OR"),
        ("< 999999", "999999 is not in the loaded"),
        ("< 100013", "no one replacement"),
        ("^ 100001", "no members"),
        ("<< diabetes", "'diabetes' where a SNOMED CT id"),
        ("(< 100001", "the end where a closing bracket"),
        ("< 100001 /* open", "where AND, OR"),
        ("(" * 5000 + "< 100001", "nested more than"),
    ],
    ids=lambda value: value[:30],
)
def test_the_rest_is_refused(snomed, text, cause):
    with pytest.raises(QueryError, match=cause):
        evaluate(text, snomed)


def test_it_says_when_snomed_is_not_loaded(vocabulary):
    with pytest.raises(QueryError, match="--terminology"):
        evaluate("<< 73211009", vocabulary)


@pytest.mark.parametrize(
    "text", ["", "*", "< 40", "platelets < 100000", "12345678", "12345678 OR 23456789", "any pain"]
)
def test_other_queries_are_not_ecl(text):
    assert not is_ecl(text)


@given(st.lists(st.sampled_from(["<", "<<", ">!", "^", "*", "(", ")", "OR", "MINUS", "100001", "100020", "|", "/*"])))
def test_any_text_is_evaluated_or_refused(snomed, tokens):
    with contextlib.suppress(QueryError):
        found = evaluate(" ".join(tokens), snomed).tolist()
        assert found == sorted(set(found))


def test_the_specifications_examples_are_evaluated_or_refused_by_name(snomed, data):
    evaluated = []
    for path in sorted((data / "terminologies/snomed-ecl/examples").rglob("*.txt")):
        text = path.read_text(encoding="utf-8-sig")
        assert is_ecl(text) or text.strip() == "*", path.name
        try:
            evaluate(re.sub(r"\d{6,}", "100020", text), snomed)
            evaluated.append(path.name.partition("_")[0])
        except QueryError as error:
            assert "ECL is supported without" in str(error), path.name
    simple = [f"1.{number}" for number in range(1, 10)]
    assert evaluated == [*simple, "4.1", "4.2", "4.3", "4.4", "4.5", "5.1", "5.2", "7.1", "7.2"]
