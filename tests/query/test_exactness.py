"""Queries that are easy to misread without a sign of it, each run against a few documents."""

import datetime

import pytest

from medsift.errors import QueryError
from medsift.query.printing import to_text
from medsift.query.strategies import read_strategy
from medsift.query.syntax import is_strict
from medsift.query.tree import Filter


def charts(**patients):
    """Each patient's notes, as texts or as pairs of a date and a text."""
    notes = [
        (patient, own if isinstance(own, tuple) else (None, own)) for patient in patients for own in patients[patient]
    ]
    return [
        {"id": f"n{at}", "patient_id": patient, "date": date, "text": text}
        for at, (patient, (date, text)) in enumerate(notes)
    ]


def assert_admits(index, expected):
    found = {query: " ".join(index.cohort(query).ids) for query in expected}
    assert found == expected
    assert {query: " ".join(index.cohort(index.cohort(query).reading).ids) for query in expected} == expected


def test_one_value_must_lie_in_a_range(index_of):
    index = index_of(
        *charts(a=["HbA1c 7.5%. BMI 27."], b=["HbA1c 6.0%. BMI 22.", "HbA1c 11.0%. BMI 35."], c=["HbA1c 8%."])
    )
    ranges = ["hba1c between 7 and 8", "hba1c 7 to 8", "patients with hba1c 7-8%", "hba1c >= 7 <= 8"]
    open_ranges = ["hba1c above 7 and below 8", "hba1c > 7 < 8", "BMI 25-30"]
    assert_admits(index, dict.fromkeys(ranges, "a c") | dict.fromkeys(open_ranges, "a"))


def test_bounds_decimal_commas_and_both_pressures(index_of):
    index = index_of(
        *charts(
            a=["Troponin <0.01. eGFR >60. Potassium 5,9 mmol/l. BP 120/105 mmHg."],
            b=["Troponin 0.01. eGFR 60. Potassium 5 mmol/l. BP 150/80. End-diastolic pressure 22."],
            c=["Troponin less than .01. Diastolic BP 110."],
        )
    )
    expected = {"troponin >= 0.01": "b", "troponin < 0.01": "a c", "egfr > 60": "a", "egfr <= 60": "b"}
    expected |= {"potassium > 5.5": "a", "diastolic blood pressure over 100": "a c", "blood pressure over 140": "b"}
    assert_admits(index, expected | {"diastolic below 30": "", "systolic blood pressure under 130": "a"})


def test_a_mention_is_not_after_itself(index_of):
    first = ("2020-01-01", "Acute ischemic stroke. The stroke is large. Has pneumonia.")
    index = index_of(*charts(a=[first], b=[first, ("2020-01-20", "New stroke.")]))
    again = [
        "stroke WITHIN 30 DAYS AFTER stroke",
        '"stroke" WITHIN 30 DAYS AFTER ischemic stroke',
        "stroke after stroke",
    ]
    assert_admits(index, dict.fromkeys(again, "b") | {"pneumonia WITHIN 30 DAYS AFTER stroke": "a b"})


def test_dates_and_counts_bear_on_the_finding(index_of):
    early, late = ("2019-05-01", "Has asthma."), ("2021-05-01", "Asthma is worse.")
    index = index_of(*charts(a=[early], b=[late], c=[early, late]))
    expected = dict.fromkeys(["asthma in 2019 and 2021", "asthma in 2019 and in 2021"], "c")
    expected |= dict.fromkeys(["asthma in exactly 1 note", "asthma in exactly one note"], "a b")
    assert_admits(index, expected | {"asthma since 2020 but not before 2020": "b", "asthma in 2019 or 2021": "a b c"})


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("gout from 1/2/2019 to 12/31/2021", "{Gout} AND date:2019-01-02..2021-12-31"),
        ("gout between 1.2.2019 and 31.12.2021", "{Gout} AND date:2019-02-01..2021-12-31"),
        ("gout since 01/01/2019", "{Gout} AND date>=2019-01-01"),
        ("gout since 03/2019", "{Gout} AND date>=2019-03-01"),
        ("gout before 2019/03/04", "{Gout} AND date<2019-03-04"),
        ("gout 12/25/2019", "{Gout} AND date:2019-12-25"),
        ("gout | asthma", "{Gout} OR {Asthma}"),
        ("gout||psoriasis", "{Gout} OR {Psoriasis}"),
        ("gout -asthma", "{Gout} AND NOT {Asthma}"),
        ("gout !stroke", "{Gout} AND NOT {Stroke}"),
        ("patients with:\n-gout\n-asthma", "{Gout} AND {Asthma}"),
    ],
)
def test_slashes_and_signs(assert_reads, question, expected):
    assert_reads(question, expected)


@pytest.mark.parametrize(
    ("text", "remedy"),
    [
        ("gout since 03/04/2019", "day/month or month/day"),
        ("gout | diabet*", "write OR"),
        ("gout AND -asthma", "write NOT"),
        ("digoxin[tiabb]", "is not a tag"),
        ("quality of life [tiabb]", "is not a tag"),
        ("ffrft[Filter]", "filter is not known"),
        ("discharged_on<12/25/2019", "year first"),
    ],
)
def test_what_cannot_be_read_is_refused(read, text, remedy):
    with pytest.raises(QueryError, match=remedy):
        read(text)


def test_a_hyphen_is_not_always_a_range_or_a_negation(shown):
    assert ">=" not in shown("CA 19-9") and ">= 0.5 <= 1.5" in shown("creatinine 0.5-1.5")
    assert "NOT" not in shown("warfarin -induced bleeding")


def test_other_brackets_are_not_tags():
    assert not any(map(is_strict, ["benzo[a]pyrene", "tumor necrosis factor [TNF]", "Lp[a] levels"]))


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("gout[at least 2 visits]", "copied forward"),
        ("gout in at least 2 notes", "copied forward"),
        ("hba1c > 7 AND hba1c < 8", "different values"),
        ("humans[mh]", "check tag"),
        ("gout -asthma", 'read as "not"'),
    ],
)
def test_what_is_assumed_is_said(read, text, said):
    assert any(said in note for note in read(text).notes)


def test_recent_publication(read):
    assert read('"last 5 years"[dp]').tree == Filter("date", ">=", datetime.date.today() - datetime.timedelta(5 * 365))


def test_pubmed_tags(index_of):
    mice = {"id": "101", "title": "Digoxin in mice as a model of humans", "date": "2018-01-01", "doi": "10.1000/x1"}
    mice |= {"codes": ["MESH:D000818 Animals", "MESH:D051379 Mice"], "publication_types": ["Journal Article"]}
    trial = {"id": "102", "title": "Digoxin in women and their dogs", "date": "2020-01-01", "doi": "10.1000/x2"}
    trial |= {"codes": ["MESH:D006801 Humans"], "publication_types": ["Randomized Controlled Trial"]}
    trial |= {"journal": "Scientific reports", "journal_abbreviation": "Sci Rep"}
    index = index_of(mice, trial, kind="article")
    expected = dict.fromkeys(["animals[mh] NOT humans[mh]", "101[uid]", "10.1000/x1[doi]"], "101")
    since = '"2019/01/01"[Date - Publication] : "3000"[Date - Publication]'
    expected |= dict.fromkeys(
        [since, '"Sci Rep"[ta]', "humans[Filter]", "clinical trial[pt]", "digoxin AND women"], "102"
    )
    expected |= {"dogs[mh]": "", "clinical trial[pt:noexp]": ""}
    assert {query: " ".join(hit.id for hit in index.search(query, mode="lexical")) for query in expected} == expected


@pytest.mark.parametrize(
    ("strategy", "reading"),
    [
        ("'heart failure'/exp AND digoxin:ti,ab", '"Heart Failure"[mh] AND "digoxin"[tiab]'),
        (
            "#1 'gout'/de\n#2 ('crohn's disease' OR ibd):ti\n#3 #1 OR #2",
            '"Gout"[concept:noexp] OR ("crohn disease"[ti] OR "ibd"[ti])',
        ),
        (
            "gout[tiab]\nOR asthma[tiab]\nacne[tiab] OR\nrash[tiab]\n#1 NOT #2",
            '("gout"[tiab] OR "asthma"[tiab]) AND NOT ("acne"[tiab] OR "rash"[tiab])',
        ),
        ("10.1000/x1[doi] OR 101[uid]", 'doi:"10.1000/x1" OR id:101'),
        ('("2019"[dp] : "2020"[dp])', "date:2019-01-01..2020-12-31"),
    ],
)
def test_strategies(annotator, strategy, reading):
    assert to_text(read_strategy(strategy, annotator)[-1].tree, annotator.vocabulary) == reading


@pytest.mark.parametrize("line", ["'gout'/syn", "(a OR b)/exp", "heart NEXT/2 failure", "OR asthma[tiab]", "gout:zz"])
def test_a_line_that_cannot_be_run_is_refused(annotator, line):
    with pytest.raises(QueryError, match=r"^line 1"):
        read_strategy(line, annotator)


def test_columns_compare_as_dates_and_numbers(index_of):
    a = {"expiry_date": "12/25/2019", "cost": "1,200", "gender": "F", "dob": "1955-02-03", "codes": ["E11.9"]}
    b = {"expiry_date": "2020-03-05", "cost": "900", "gender": "M", "dob": "1970-02-03", "codes": ["I10"]}
    c = {"expiry_date": "soon", "cost": "n/a", "age": "50"}
    index = index_of(
        *({"id": at, "patient_id": at, "text": "Seen.", **row} for at, row in zip("abc", (a, b, c), strict=True))
    )
    first = ["expiry_date<2020-01-01", "expiry_date<2020", "expiry_date:2019-12", "cost>1000", "cost>1,000"]
    first += [
        "ICD10CM:E11.9",
        "ICD-10:E11.9",
        "codes:E11*",
        "codes:E119",
        "birth_date<1960",
        "dob:1955",
        "gender:female",
    ]
    assert_admits(index, dict.fromkeys(first, "a") | {"expiry_date:2020": "b", "cost > 800 < 1000": "b"})
    assert any("in 1 of the documents" in note for note in index.cohort("cost>1000").notes)
    with pytest.raises(QueryError) as raised:
        index.cohort("ward:icu")
    assert str(raised.value).partition("there are: ")[2].split(", ").count("age") == 1
