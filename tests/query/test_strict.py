import datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from medsift.errors import QueryError
from medsift.query.parsing import MAX_LENGTH
from medsift.query.shapes import MAX_DEPTH
from medsift.query.tree import After, And, AtLeast, Concept, Filter, Near, Not, Or, Phrase, Same, Where

A, B, C = Phrase(("a",)), Phrase(("b",)), Phrase(("c",))


def test_the_usual_cohort_query(read, annotator):
    diabetes, metformin = (Concept(annotator.vocabulary.number(key)) for key in ("MESH:D003920", "MESH:D008687"))
    reading = read("diabetes AND sex:female AND age>50 NOT metformin")
    assert reading.strict
    assert reading.tree == And((diabetes, Filter("sex", "=", "female"), Filter("age", ">", 50), Not(metformin)))


@pytest.mark.parametrize(
    ("text", "tree"),
    [
        ('"a" OR "b" AND "c"', And((Or((A, B)), C))),
        ('"a" OR ("b" AND "c")', Or((A, And((B, C))))),
        ('"a" OR "b" NOT "c"', And((Or((A, B)), Not(C)))),
        ('"a"[tw] or "b"', Or((A, B))),
        ('NOT "a"', Not(A)),
        ("diabet*", Phrase(("diabet*",))),
        ('"Wom?n tend#nitis"[tw]', Phrase(("wom?n", "tend#nitis"))),
        ("Sjögren's syndrome[ti]", Where(Phrase(("sjogren", "syndrome")), fields=frozenset({"title"}))),
        ("title:b", Where(B, fields=frozenset({"title"}))),
        ('"a" NEAR/3 "b" NEAR/3 "c"', Near((A, B, C), 3)),
        ('"a" NEAR "b"', Near((A, B), scope="clause")),
        ('"a" THEN/2/sentence "b"', Near((A, B), 2, True, "sentence")),
        ('"a" ADJ3 "b"', Near((A, B), 2)),
        ('"a b"~4', Near((A, B), 4)),
        ('"a b"[tiab:~4]', Where(Near((A, B), 4), fields=frozenset({"title", "abstract"}))),
        ('"a"[possible, left]', Where(A, statuses=frozenset({"possible"}), side="left")),
        ('"a" AND status:absent NOT "b"', And((Where(A, statuses=frozenset({"absent"})), Not(B)))),
        ('"a"[family]', Where(A, subjects=frozenset({"other"}))),
        ('("a" AND "b")[same visit]', Same(And((A, B)), "visit")),
        ('"a"[at least 2 notes]', AtLeast(A, 2)),
        ('"a" WITHIN 30 DAYS AFTER "b"', After(A, B, 0, 30)),
        ('"a"[tw] within 2 weeks before "b"', After(B, A, 0, 14)),
        ('"a" WITHIN 7 DAYS OF "b"', After(A, B, -7, 7)),
        ('"a" AT LEAST 1 YEAR AFTER "b"', After(A, B, 365)),
        ("patient_id:00123", Filter("patient_id", "=", "00123")),
        ('type:"Discharge summary"', Filter("type", "=", "Discharge summary")),
        ("sex:F", Filter("sex", "=", "female")),
        ("ward:icu*", Filter("ward", "=", "icu*")),
        ("length_of_stay >= 7", Filter("length_of_stay", ">=", 7.0)),
        ('"Length of stay"[column] > 7', Filter("Length of stay", ">", 7.0)),
        ("date>2020", Filter("date", ">", datetime.date(2020, 12, 31))),
        ("date<2020-03", Filter("date", "<", datetime.date(2020, 3, 1))),
        ("date:2021..", Filter("date", ">=", datetime.date(2021, 1, 1))),
        ("Smith J[au]", Filter("authors", "=", "Smith J*")),
        ("Smith[au]", Or((Filter("authors", "=", "Smith"), Filter("authors", "=", "Smith *")))),
        ("review[pt:noexp]", Filter("publication_types", "=", "review")),
    ],
)
def test_each_form(read, text, tree):
    assert read(text).tree == tree


@pytest.mark.parametrize(
    ("text", "reading"),
    [
        ("date:2020", "date:2020-01-01..2020-12-31"),
        ("date:2020-02..2021", "date:2020-02-01..2021-12-31"),
        ("2019:2020[dp]", "date:2019-01-01..2020-12-31"),
        ("age:40..65", "age:40..65"),
        ("mesh:d006333", '"Heart Failure"[concept]'),
        ("MESH:D006333[noexp]", '"Heart Failure"[concept:noexp]'),
        ("(asthma OR gout)[mh]", '"Asthma"[mh] OR "Gout"[mh]'),
        ("asthma[mh:noexp]", '"Asthma"[concept:noexp]'),
        ("asthma[majr]", '"Asthma"[majr]'),
        ("osteopenia[mh]", '"Bone Diseases, Metabolic"[mh]'),
        ("asthma age>50", '"Asthma"[concept] AND age>50'),
        (
            "diabetes EXCEPT gestational diabetes",
            '"Diabetes Mellitus"[concept] EXCEPT "Diabetes, Gestational"[concept]',
        ),
        ('heart attack AND "heart attack"', '"Myocardial Infarction"[concept] AND "heart attack"'),
        ("hba1c > 9", '"Glycated Hemoglobin"[concept] > 9'),
        (
            "gout hba1c>=6.5% AND asthma",
            '("Gout"[concept] AND "Glycated Hemoglobin"[concept] >= 6.5) AND "Asthma"[concept]',
        ),
        ("patients NOT on warfarin", 'NOT "Warfarin"[concept]'),
    ],
)
def test_readings(shown, text, reading):
    assert shown(text) == reading


def test_mixed_operators_are_pointed_out(read):
    assert "left to right" in read("asthma OR gout AND anemia").notes[0]


@pytest.mark.parametrize(
    ("text", "position", "remedy"),
    [
        ("diabetes AND", 13, "add a term"),
        ("diabetes AND OR asthma", 14, "add one"),
        ("AND asthma", 1, "add one"),
        ("(diabetes OR asthma", 1, "add a )"),
        ("diabetes OR asthma)", 19, "add a ("),
        ('diabetes AND "chest pain', 14, 'add a "'),
        ("gout AND asthma[mh", 16, "add a ]"),
        ("gout AND ()", 11, "add one"),
        ("gout AND asthma[xyz]", 16, "[tiab]"),
        ("asthma[status:maybe]", 7, "choose from present"),
        ("asthma[section:nowhere]", 7, "choose from"),
        ("status:possible", 1, "write it after one"),
        ("gout AND date:2020-13", 10, "2020-03-15"),
        ("date:2021..2020", 1, "smaller end first"),
        ("gout AND age>old", 10, "age>50"),
        ("gout AND sex:yes", 10, "female"),
        ("gout AND sex:", 10, "name:value"),
        ("xyzzy[mh]", 1, "ontology find"),
        ("MESH:D999999999", 1, "ontology find"),
        ('"Gout (MESH:D001249)"[concept]', 1, "either the name or the id"),
        ("(gout AND asthma) NEAR/3 pain", 19, "move AND"),
        ("gout NEAR/far pain", 6, "NEAR/5"),
        ('"gout" EXCEPT asthma', 1, "use NOT"),
        ("diabetes EXCEPT asthma", 1, "use NOT"),
        ("gout AND *", 10, "diabet*"),
        ("gout AND hba1c > high", 16, "hba1c > 9"),
        ("gout AND hba1c > 9 kg", 16, "%"),
    ],
)
def test_a_malformed_query_gets_its_position_and_a_remedy(read, text, position, remedy):
    with pytest.raises(QueryError) as raised:
        read(text)
    message = str(raised.value)
    assert message.startswith(f"position {position}: ") and remedy in message and "\n" not in message


@pytest.mark.parametrize(
    "text",
    [
        "(" * 5000 + "a AND b" + ")" * 5000,
        "NOT " * 5000 + "gout",
        "gout" + "[possible]" * 2000,
        '"a" AND "b" OR ' * 2000 + '"c"',
        '"a" NEAR "b" THEN ' * 2000 + '"c"',
        "(" * 40 + '"a"' + '[left] NEAR "b" AFTER "c" OR "d")[same visit]' * 40,
    ],
    ids=range(6),
)
def test_deep_nesting_is_refused(read, text):
    with pytest.raises(QueryError, match=f"{MAX_DEPTH}|near each other"):
        read(text)


def test_the_limits_are_as_stated(read):
    assert read("(" * MAX_DEPTH + '"a" OR "b"' + ")" * MAX_DEPTH).tree == Or((A, B))
    assert len(read(" OR ".join(f'"w{number}"' for number in range(3000))).tree.parts) == 3000
    with pytest.raises(QueryError, match=f"{MAX_LENGTH:,} characters"):
        read("gout OR " * (MAX_LENGTH // 7))


PIECES = (
    'gout|hba1c|AND|OR|NOT|NEAR/2|EXCEPT|AFTER|(|)|"|"a b"|[mh]|[ti]|[left]|[column]|[|]|>|=|9|age|date:|sex:f|ab*|:|..'
)


@settings(max_examples=400)
@given(st.lists(st.sampled_from([*PIECES.split("|"), " ", " ", " "]), max_size=9), st.sampled_from(["", " "]))
def test_any_text_is_read_or_refused_in_one_line(read, pieces, separator):
    try:
        read(separator.join(pieces))
    except QueryError as error:
        assert "\n" not in str(error)
