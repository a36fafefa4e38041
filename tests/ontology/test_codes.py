import pytest


@pytest.mark.parametrize(
    ("codes", "name"),
    [
        ("I50.9|i509|ICD10:I50.9|ICD-10-CM I50.9|428.0|4280|ICD9CM:428.0|84114007|SNOMED CT:84114007", "heart failure"),
        ("E11.9|E119|E11.65|250.00|25002", "type 2 diabetes"),
        ("E10.9|250.01", "type 1 diabetes"),
        ("I48.91|427.31", "atrial fibrillation"),
        ("C50.911|174.9", "breast cancer"),
        ("C78.7|197.7", "liver metastasis"),
        ("S72.001A|820.8", "hip fracture"),
        ("E87.1|E871|276.1", "hyponatremia"),
        ("ICD10:E850|E85.9", "amyloidosis"),
        ("Z95.1|ICD9:V45.81", "CABG"),
    ],
)
def test_a_code_is_read_as_hospitals_write_it(vocabulary, named, codes, name):
    for code in codes.split("|"):
        assert named(name) in [found := vocabulary.from_code(code), *vocabulary.ancestors(found, strict=True)], code


@pytest.mark.parametrize("code", ["Z80.3", "Z12.11", "Z82.49", "Z83.3", "ICD9:V16.3", "ICD9:V76.51", "ICD9:V18.0"])
def test_family_history_and_screening_are_not_the_disease(vocabulary, code):
    assert vocabulary.from_code(code) is None


@pytest.mark.parametrize("code", ["E8500", "E850", "E849.0", "V45.81", "V08"])
def test_a_bare_code_of_either_system_gives_no_disease(vocabulary, code):
    assert vocabulary.from_code(code) is None


@pytest.mark.parametrize("code", ["", "36.10", "I5", "ICD9:I50.9", "ICD10:428.0", "99213x", "LOINC:4548-4", "H40.003"])
def test_what_is_no_diagnosis_has_no_concept(vocabulary, code):
    assert vocabulary.from_code(code) is None


@pytest.mark.parametrize(
    ("codes", "name"),
    [
        ("Z85.3|V10.3|ICD9:V103", "breast cancer"),
        ("Z85|Z85.89|V10", "cancer"),
        ("Z86.711|V12.55", "pulmonary embolism"),
        ("I25.2|412", "myocardial infarction"),
        ("Z95.1|ICD9:V45.81", "CABG"),
    ],
)
def test_a_history_code_gives_its_concept_as_past(vocabulary, named, codes, name):
    for code in codes.split("|"):
        assert (vocabulary.from_code(code), vocabulary.is_history_code(code)) == (named(name), True), code


@pytest.mark.parametrize("code", ["I21.9", "I25.10", "Z80.3", "Z79.01", "Z95.0", "V10.3XXA", ""])
def test_other_codes_are_not_history(vocabulary, code):
    assert not vocabulary.is_history_code(code)
