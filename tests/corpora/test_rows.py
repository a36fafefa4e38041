import datetime
import json

import pytest

from medsift.errors import InputError, UsageError


@pytest.fixture
def row(read):
    return lambda values, **options: read("a.jsonl", json.dumps({"id": "1", "text": "x"} | values), **options)[0]


@pytest.mark.parametrize(
    ("values", "kind"),
    [
        ({}, "note"),
        ({"title": ""}, "article"),
        ({"abstract": "a"}, "article"),
        ({"title": "t", "patient_id": "p"}, "note"),
        ({"title": "t", "visit_id": 7}, "note"),
        ({"title": "t", "patient_id": "NULL"}, "article"),
    ],
)
def test_the_columns_choose_between_note_and_article(row, values, kind):
    assert row(values).kind == kind
    assert row(values, kind="article").kind == "article"


@pytest.mark.parametrize(("given", "id"), [("007", "007"), (7, "7"), (7.0, "7"), (" a b ", "a b"), ("NA", "NA")])
def test_ids_are_strings(row, given, id):
    assert row({"id": given}).id == id


@pytest.mark.parametrize(
    "values",
    [
        *({"id": id} for id in (None, "", " ", "a\0", "a\nb", "\ud800", True, 1.5, ["a"], "x" * 2000)),
        {"text": 5},
        {"text": {"div": "secret"}},
        {"patient_id": {}},
        {"sex": "secret"},
        {"date": "secret"},
        {"date": "2023-02-30"},
        {"date": "45123"},
        *({"date": date} for date in ("1583020800000", 1583020800, 202003200000, 10**400)),
        {"codes": [["a"]]},
        {"deep": json.loads("[" * 40 + "]" * 40)},
    ],
)
def test_a_wrong_value_is_refused_without_being_quoted(row, values):
    with pytest.raises(InputError, match=r"a\.jsonl, line 1: ") as caught:
        row(values)
    assert "secret" not in caught.value.cause


def test_half_an_emoji_is_replaced_in_place(row):
    assert row({"text": "a\ud83d b"}).text == "a\ufffd b"


def test_other_columns_become_flat_metadata(row):
    values = {"Care Unit": "ICU", "metadata": {"url": "u"}, "a": {"b": [1]}, "spans": [[0, 1]], "gap": float("nan")}
    assert row(values).metadata == {"care_unit": "ICU", "url": "u", "a.b": [1], "spans": [[0, 1]]}


def test_columns_can_be_chosen(row):
    document = row({"BODY": "b", "who": {"id": "p"}}, columns={"Text": "body", "patient_id": "who.id"})
    assert (document.text, document.patient_id, document.metadata["text"]) == ("b", "p", "x")
    with pytest.raises(InputError, match="no column 'body' among id, text"):
        row({}, columns={"text": "body"})
    with pytest.raises(UsageError, match="choose from id, text"):
        row({}, columns={"txt": "body"})


@pytest.mark.parametrize("codes", [["I10", "E11.9"], "I10;E11.9", "I10, E11.9", "I10|E11.9", "['I10', 'E11.9']"])
def test_codes(row, codes):
    assert row({"codes": codes}).codes == ("I10", "E11.9")


@pytest.mark.parametrize(("given", "sex"), [("F", "female"), ("Woman", "female"), ("MALE", "male"), ("Unknown", None)])
def test_sex(row, given, sex):
    assert row({"Gender": given}).sex == sex


@pytest.mark.parametrize(
    "spelling",
    [
        *("2024-03-25", "2024/3/25", "20240325", 20240325, "202403251430", "2024-03-25T23:30:00-05:00", "2024 Mar 25"),
        *(
            1711324800000,
            1711377000000.0,
            202403251430,
            "25.03.2024",
            "3/25/24",
            "3/25/2024 2:30 PM",
            "25-Mar-24",
            "25MAR2024",
            "Monday, March 25th, 2024",
        ),
    ],
)
def test_date_spellings(row, spelling):
    assert row({"date": spelling}).date == datetime.date(2024, 3, 25)


def test_a_year_alone_is_its_first_day(row):
    assert row({"date": 2019}).date == datetime.date(2019, 1, 1)


def test_a_two_digit_birth_year_needs_one_possible_century(row):
    assert row({"dob": "25-Mar-61"}).birth_date.year == 1961
    with pytest.raises(InputError, match="either century"):
        row({"dob": f"25-Mar-{datetime.date.today().year % 100 - 2:02}"})


def dated(*dates):
    return "id,text,date\n" + "".join(f"{number},x,{date}\n" for number, date in enumerate(dates))


@pytest.mark.parametrize(("later", "month"), [("25/03/2024", 2), ("03/25/2024", 1)])
def test_a_later_row_settles_day_and_month(read, later, month):
    assert read("a.csv", dated("01/02/2024", later))[0].date.month == month


@pytest.mark.parametrize("others", [["03/04/2024"], ["25/03/2024", "03/25/2024"]])
def test_day_and_month_are_never_guessed(read, others):
    with pytest.raises(InputError, match=r"line 2: .*--date-order"):
        read("a.csv", dated("01/02/2024", *others))


def test_the_user_can_settle_day_and_month(read):
    assert read("a.csv", dated("01/02/2024"), date_order="dmy")[0].date.month == 2
    with pytest.raises(InputError, match="not a day of the calendar"):
        read("a.csv", dated("03/25/2024"), date_order="dmy")


@pytest.mark.parametrize("day", ["1931-05-06", "1969-12-31", "1970-02-01", "1976-06-01", "1999-12-31", "2020-03-01"])
def test_pandas_milliseconds(row, day):
    date = datetime.date.fromisoformat(day)
    assert row({"dob": (date - datetime.date(1970, 1, 1)).days * 86_400_000}).birth_date == date


def test_a_date_that_may_start_with_its_year_is_never_guessed(read):
    with pytest.raises(InputError, match="--date-order"):
        read("a.csv", dated("20-03-04", "21-12-05"))
    assert str(read("a.csv", dated("20-03-04"), date_order="ymd")[0].date) == "2020-03-04"
    assert str(read("a.csv", dated("20-03-04", "25-12-99"))[0].date) == "2004-03-20"


def test_a_nested_patient_gives_its_id(row):
    assert row({"patient": {"id": "p", "ward": 3}}).patient_id == "p"
    assert row({"patient": {"ward": 3}}).metadata == {"patient.ward": 3}


def test_a_member_that_is_always_empty_gives_way(row):
    note = row({"text": "", "note_text": "Gout.", "patient_id": None, "mrn": "7"})
    assert (note.text, note.patient_id) == ("Gout.", "7")
