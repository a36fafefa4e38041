"""Sections, sentences, measurements, medications, age and sex."""

import math

import numpy as np
import pytest

from medsift.annotator.annotations import CLAUSE_START, SENTENCE_START
from medsift.annotator.medications import Medication
from medsift.text.tokens import tokenize


def starts(annotator, marked, bit):
    """The text with a bar before each token that has the bit, but for the first."""
    text = marked.replace("|", "")
    read = annotator.annotate(tokenize([text]), "note")
    for at in read.tokens.start[read.context & bit > 0][:0:-1]:
        text = f"{text[:at]}|{text[at:]}"
    return text


@pytest.mark.parametrize(
    "marked",
    [
        "Seen by Dr. Lee today. |Takes 2.5 mg p.o. b.i.d. with food. |Doing well.",
        "She has hepatitis B. |She is well.",
        "There is a small area of\nconsolidation in the base.",
        "Medications:\n|1. Aspirin\n|2. Metformin",
        "Fever: no\n|Cough: yes",
        "Stable\n\n|no change",
        "Fever? No. |Cough? Yes.",
    ],
)
def test_sentences(annotator, marked):
    assert starts(annotator, marked, SENTENCE_START) == marked


@pytest.mark.parametrize(
    "marked",
    [
        "The heart is normal |and the aorta is tortuous.",
        "The aorta is calcified and tortuous.",
        "The heart and the mediastinum are normal.",
        "Tortuous, calcified aorta; |low volumes |but no opacity.",
    ],
)
def test_clauses(annotator, marked):
    assert starts(annotator, marked, CLAUSE_START) == marked


def test_sections_follow_their_headings(read):
    note = (
        "Gout.\nCHIEF COMPLAINT: Cough.\nPast Medical History\nAsthma\n\nPERTINENT FAMILY HISTORY: Stroke.\n\n"
        "PHYSICAL EXAM:\nVitals are fine.\n\nEXTREMITIES: Edema.\n\nMISCELLANEOUS: Acne. IMPRESSION: Pneumonia."
    )
    assert {mention.text: mention.section for mention in read(note) if mention.type == "problem"} == {
        "Gout": None,
        "Cough": "chief_complaint",
        "Asthma": "past_medical_history",
        "Stroke": "family_history",
        "Edema": "physical_examination",
        "Acne": None,
        "Pneumonia": "impression",
    }


def test_a_heading_is_no_mention(read):
    assert read("ALLERGIES: none") == []


def test_a_word_outside_any_concept_has_a_context_too(annotator):
    read = annotator.annotate(tokenize(["No wibble for his wobble"]), "note")
    assert (read.context & 7).tolist() == [0, 1, 0, 0, 0]


@pytest.mark.parametrize(
    ("text", "value", "unit"),
    [
        ("HbA1c 9.2%", 9.2, "%"),
        ("Her A1c was elevated at 10.", 10, "%"),
        ("HbA1c 75 mmol/mol", 9.01, "%"),
        ("The ejection fraction is estimated at 35-40%.", 37.5, "%"),
        ("BMI: 31.2", 31.2, "kg/m2"),
        ("SBP 132", 132, "mmHg"),
        ("Potassium 5,9 mmol/l", 5.9, "mmol/L"),
        ("Temp 98.6", 37, "C"),
        ("Temperature 101.3 degrees F", 38.5, "C"),
        ("Weight 180 lbs", 81.65, "kg"),
        ("platelets 250,000", 250, "10^9/L"),
        ("glucose 7.0 mmol/L", 126.1, "mg/dL"),
        ("creatinine of .9", 0.9, "mg/dL"),
        ("CRP 0.3 mg%", 3, "mg/L"),
        ("K4.7", 4.7, "mmol/L"),
        ("Labs: A1c7.2%", 7.2, "%"),
        ("SBP120", 120, "mmHg"),
    ],
)
def test_a_measurement_is_given_in_the_standard_unit(read, text, value, unit):
    [measurement] = [mention.measurement for mention in read(text) if mention.measurement]
    assert (measurement.value, measurement.unit) == (pytest.approx(value, rel=0.002), unit)


@pytest.mark.parametrize(
    "text",
    ["potassium 8 mEq daily", "HbA1c 3/4/2020", "Weight 180", "INR 3 days ago", "BMI 900", "glucose. 90 people came"],
)
def test_doses_dates_and_doubtful_numbers_are_no_measurements(annotator, text):
    assert len(annotator.annotate(tokenize([text]), "note").values) == 0


@pytest.mark.parametrize("text", ["vitamin K2", "CA15-3", "CA125", "K08.1"])
def test_a_name_or_a_code_that_ends_in_digits_is_no_measurement(annotator, text):
    assert len(annotator.annotate(tokenize([text]), "note").values) == 0


def test_a_blood_pressure_is_two_measurements(read):
    found = [(mention.text, mention.name, mention.measurement.value) for mention in read("BP 132/84 mmHg")]
    assert [mention.measurement.value for mention in read("BP120/80")] == [120, 80]
    assert found == [("BP 132", "Blood Pressure", 132), ("84 mmHg", "diastolic blood pressure", 84)]


def test_a_measure_converts_units(annotator):
    measure = annotator.measure_named("blood sugar")
    assert measure is annotator.measure(measure.concept)
    assert (measure.unit, measure.convert(100), measure.convert(1, "furlongs")) == ("mg/dL", 100, None)
    assert measure.convert(10, "mmol/L") == pytest.approx(180.16)
    assert annotator.measure_named("asthma") is None


@pytest.mark.parametrize(
    ("text", "details"),
    [
        (
            "Amoxicillin 500 mg one tablet by mouth three times a day for 10 days for otitis media.",
            [Medication("500 mg", "one tablet", "by mouth", "three times a day", "for 10 days", "otitis media")],
        ),
        ("Albuterol 2 puffs q4h prn wheezing", [Medication(dose="2 puffs", frequency="q4h prn", reason="wheezing")]),
        ("Aspirin, lisinopril 10 mg p.o. daily.", [None, Medication("10 mg", None, "p.o.", "daily")]),
        ("Gave 2 g of IV cefazolin.", [Medication("2 g", route="IV")]),
        ("Metformin 500 mg aspirin daily", [Medication("500 mg"), Medication(frequency="daily")]),
        ("On warfarin. He walks daily.", [None]),
        ("Allergic to codeine 30 mg.", [None]),
    ],
)
def test_medications(read, text, details):
    assert [mention.medication for mention in read(text) if mention.type == "chemical"] == details


@pytest.mark.parametrize(
    ("text", "age", "sex"),
    [
        ("A 45-year-old woman with cough.", 45, 1),
        ("72 y/o M with chest pain", 72, 2),
        ("55yoF c/o pain", 55, 1),
        ("60M with gout", 60, 2),
        ("A 3-month-old boy", 0.25, 2),
        ("Age: 67 Sex: F", 67, 1),
        ("A pleasant sixty-two-year-old gentleman", 62, 2),
        ("Her 5-year-old son has flu. She is 30 years old.", 30, 1),
        ("Mother, age 78, has gout. He is well.", math.nan, 2),
        ("Born to a 25-year-old mother.", math.nan, 0),
        ("He had asthma at 5 years old.", math.nan, 2),
        ("This is a 34-year-old mother of two.", 34, 0),
        ("", math.nan, 0),
    ],
)
def test_age_and_sex_are_the_patients_own(annotator, text, age, sex):
    read = annotator.annotate(tokenize([text]), "note")
    np.testing.assert_allclose(read.age, [age])
    assert read.sex.tolist() == [sex]


def test_articles_get_no_slow_readers(annotator):
    read = annotator.annotate(tokenize(["A 45-year-old woman with BP 132/84."]), "article")
    assert len(read.values) == 0 and math.isnan(read.age[0]) and read.sex[0] == 0
