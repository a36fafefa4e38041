import csv
import datetime
import stat

import openpyxl
import pytest

import medsift


def note(patient, text, date=None, **columns):
    note.count += 1
    return {"id": f"n{note.count}", "patient_id": patient, "text": text, "date": date, **columns}


note.count = 0


@pytest.mark.parametrize(
    ("criteria", "fits", "look_alikes"),
    [
        ("diabetes", "Type 2 diabetes mellitus.", ["Prediabetes.", "Fetal macrosomia.", "Diabetes insipidus."]),
        ("cancer", "Adenocarcinoma of the colon.", ["Benign ovarian cyst.", "Lipoma of the back."]),
        ("hypertension", "Essential hypertension.", ["Pulmonary hypertension.", "Portal hypertension."]),
        ("osteopenia", "Osteopenia of the hip.", ["Rickets.", "Metabolic bone disease.", "Osteoporosis."]),
        ("anticoagulants", "Takes Eliquis.", ["Takes aspirin and Plavix.", "Allergic to heparin."]),
        (
            "stroke",
            "History of stroke.",
            ["Her father had a stroke.", "No stroke.", "Risks include stroke.", "Possible stroke."],
        ),
    ],
)
def test_only_the_patients_own_affirmed_subtypes_admit(index_of, criteria, fits, look_alikes):
    assert index_of(fits, *look_alikes).cohort(criteria).ids == ["0"]


def test_four_states_and_a_conflict(index_of):
    texts = {"yes": ["Has gout."], "maybe": ["Possible gout."], "no": ["No gout."], "silent": ["Acne."]}
    texts["both"] = ["Has gout.", "Denies gout."]
    index = index_of(*(note(patient, text) for patient, own in texts.items() for text in own))
    cohort = index.cohort("patients with gout")
    assert cohort.attrition[0].states == {"present": 2, "possible": 1, "documented absent": 1, "never mentioned": 1}
    both, yes = (member.findings[0] for member in cohort)
    assert (both.conflict, [item.sentence for item in both.against], yes.conflict) == (True, ["Denies gout."], False)
    assert index.cohort("gout", include_possible=True).ids == ["both", "maybe", "yes"]
    without = {member.id: member.findings[0].state for member in index.cohort("patients without gout")}
    assert without == {"maybe": "possible", "no": "documented absent", "silent": "never mentioned"}


def test_denying_another_subtype_is_no_conflict(index_of):
    (member,) = index_of("Has breast cancer. No lung cancer.").cohort("cancer")
    assert not member.findings[0].conflict


def test_evidence_is_the_sentence_note_and_date_with_copies_collapsed(index_of):
    text = "Café 😊 closed.\r\nShe takes\r\nCoumadin daily. Fine."
    rows = [note("p", text, "2021-02-03"), note("p", text, "2020-01-02"), note("p", "Acne.", "2024-01-01")]
    (member,) = index_of(*rows).cohort("anticoagulants")
    (item,) = member.findings[0].evidence
    assert (item.document_id, item.repeated_in) == (rows[1]["id"], (rows[0]["id"],))
    assert (text[item.start : item.end], item.sentence, item.name) == (
        "Coumadin",
        "She takes\r\nCoumadin daily.",
        "Warfarin",
    )
    assert (member.first_date, member.last_date) == (datetime.date(2020, 1, 2), datetime.date(2021, 2, 3))


def test_age_is_taken_at_the_qualifying_note_and_unknown_is_counted_apart(index_of):
    index = index_of(
        note("young then", "Gout.", "2000-06-14", birth_date="1950-06-15"),
        note("young then", "Acne.", "2020-01-01"),
        note("birthday", "Gout.", "2000-06-15", birth_date="1950-06-15"),
        note("stated", "A 61-year-old man with gout. His mother is 30 years old."),
        note("implied", "A 45-year-old woman with acne.", "2000-01-01"),
        note("implied", "Gout.", "2010-01-01"),
        note("column", "Gout.", Age="72"),
        note("unknown", "Gout."),
    )
    cohort = index.cohort("gout AND age >= 50")
    assert {member.id: member.age for member in cohort} == {"birthday": 50, "stated": 61, "implied": 55, "column": 72}
    assert [(step.remaining, step.failed, step.unknown) for step in cohort.attrition] == [(6, 0, 0), (4, 1, 1)]


def test_a_column_outranks_the_text_for_sex(index_of):
    index = index_of(
        note("a", "A 40-year-old man with gout.", sex="F"),
        note("b", "A 40-year-old woman with gout."),
        note("c", "Gout."),
    )
    assert index.cohort("women with gout").ids == ["a", "b"]


def test_diagnosis_codes_become_concepts(index_of):
    index = index_of(
        note("ten", "Seen.", codes="E11.9; I10"),
        note("nine", "Seen.", codes="250.00"),
        note("family", "Seen.", codes="Z83.3"),
    )
    cohort = index.cohort("diabetes")
    assert {member.id: member.findings[0].evidence[0].sentence for member in cohort} == {
        "nine": "250.00",
        "ten": "E11.9",
    }


def test_each_descendant_is_counted_and_can_be_excluded(index_of):
    index = index_of("Takes warfarin.", "Takes warfarin and heparin.", "Takes heparin.")
    admitted = index.cohort("anticoagulants").criteria[0].admitted
    assert [(item.name, item.count, item.alone) for item in admitted] == [("Heparin", 2, 1), ("Warfarin", 2, 1)]
    for name in ("heparin", admitted[0].key):
        cohort = index.cohort("anticoagulants", exclude=[name])
        assert cohort.ids == index.cohort(cohort.reading).ids == ["0", "1"]
    with pytest.raises(medsift.QueryError, match="not below"):
        index.cohort("anticoagulants", exclude=["gout"])


def test_visits_numbered_per_patient_stay_apart(index_of):
    index = index_of(note("a", "Gout.", visit_id="1"), note("b", "Acne.", visit_id="1"))
    assert index.cohort("gout", unit="visit").ids == ["a/1"]
    assert not index.cohort("gout AND acne", unit="visit")


@pytest.mark.parametrize(
    ("criteria", "expected"),
    [
        ("tortuous aorta", ["0", "1"]),
        ('"aorta" NEAR/1 "tortuous"', ["0", "1", "3"]),
        ('"tortuous" THEN/0 "aorta"', ["1"]),
    ],
)
def test_words_near_each_other_are_read_for_negation(index_of, criteria, expected):
    index = index_of(
        "The aorta is tortuous.",
        "Tortuous aorta.",
        "The aorta is not tortuous.",
        "Normal aorta. Tortuous vein.",
        "No tortuous aorta.",
    )
    assert index.cohort(criteria).ids == expected


def test_a_status_inside_a_choice_inside_a_proximity(index_of):
    index = index_of("Gout of the toe, without rash.", "Gout of the toe, with rash.")
    assert index.cohort('("rash"[absent] OR "zzz") NEAR/sentence "gout"').ids == ["0"]


def test_any_column_filters_and_an_unknown_one_is_named(index_of):
    index = index_of(
        note("a", "Gout.", **{"Care Site": "North", "stay": 3}),
        note("b", "Gout.", **{"Care Site": "South", "stay": 12}),
    )
    assert index.cohort("gout AND care_site:north").ids == ["a"]
    assert index.cohort("gout AND stay:>5").ids == ["b"]
    with pytest.raises(medsift.QueryError, match="care_site"):
        index.cohort("gout AND care_sight:north")


def test_articles_are_nobody(index_of):
    with pytest.raises(medsift.MedsiftError, match="--kind note"):
        index_of("Gout.", kind="article").cohort("gout")


def read_table(path):
    if path.suffix == ".xlsx":
        cells = [*openpyxl.load_workbook(path)["Cohort"].iter_rows()]
        assert not any(cell.data_type == "f" or cell.hyperlink for row in cells for cell in row)
        return [[cell.value for cell in row] for row in cells]
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


@pytest.mark.parametrize("name", ["cohort.csv", "cohort.xlsx"])
def test_an_export_is_private_inert_and_without_text_unless_asked(index_of, tmp_path, name):
    cohort = index_of(
        note("=1+1", "Has gout.", "2020-01-02"), note("00123", "Has gout."), note("{=2}", "Has gout.")
    ).cohort("gout")
    path = tmp_path / name
    path.touch(0o666)
    cohort.export(path)
    header, *rows = read_table(path)
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    assert [row[0] for row in rows] == ["00123", "'=1+1" if name.endswith("csv") else "=1+1", "{=2}"]
    assert str(rows[1][header.index("first_date")]).startswith("2020-01-02")
    assert "Has gout" not in str(rows)
    cohort.export(path, evidence=True)
    assert "Has gout" in str(read_table(path))


def test_study_ids_last_and_only_their_key_names_anyone(index_of, tmp_path):
    rows = [note("-MRN1", "Gout and acne."), note("MRN2", "Gout.")]
    index, key = index_of(*rows), tmp_path / "key.csv"
    index.cohort("gout").export(tmp_path / "one.csv", True, key)
    index.cohort("acne").export(tmp_path / "two.csv", True, key)
    one, two = read_table(tmp_path / "one.csv"), read_table(tmp_path / "two.csv")
    assert not any(word in str(one) for word in ("MRN", rows[0]["id"]))
    assert two[1][0] in [row[0] for row in one]
    assert [two[1][0], "patient", "'-MRN1"] in read_table(key)
    assert (len(read_table(key)), stat.S_IMODE(key.stat().st_mode)) == (3, 0o600)


def test_a_saved_cohort_shows_who_joined_and_left(index_of):
    index = index_of(note("stays", "Gout."), note("leaves", "Gout."))
    index.save_cohort("study", index.cohort("gout without anticoagulants"))
    index.add([note("joins", "Gout."), note("leaves", "Started on apixaban.")], vectors=False)
    rerun = medsift.Index.open(index.path).rerun_cohort("study")
    assert (rerun.joined, rerun.left) == (["joins"], ["leaves"])
    assert "MESH:C522181" in rerun.definition.expansion["MESH:D000925"]
    assert rerun.definition.versions["medsift"]


def test_members_who_have_a_subtype_that_was_left_out_are_pointed_out(index_of, medsift_cli):
    index = index_of("Type 1 diabetes. Her diabetes is stable.", "Type 1 diabetes.", "Type 2 diabetes.")
    outcome = medsift_cli("cohort", index.path, "diabetes", "--exclude", "type 1 diabetes", "--ids")
    assert outcome.out.split() == ["0", "2"]
    assert "1 patient with Diabetes Mellitus, Type 1 got in by another mention" in outcome.err
