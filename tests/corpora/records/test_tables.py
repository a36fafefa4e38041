import csv
import datetime
import io

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from medsift.corpora.records import split_notes
from medsift.errors import InputError
from tests.corpora.records.samples import workbook

MARCH_25 = datetime.date(2024, 3, 25)
SPLIT = ["NOTE_ID", "PAT_ID", "LINE", "NOTE_TEXT"]


def table(*rows):
    out = io.StringIO()
    csv.writer(out).writerows(rows)
    return out.getvalue()


@pytest.mark.parametrize(
    "header",
    [
        "note_id,person_id,visit_occurrence_id,note_date,note_source_value,note_text",
        "ROW_ID,SUBJECT_ID,HADM_ID,CHARTDATE,CATEGORY,TEXT",
        "note_id,subject_id,hadm_id,charttime,note_type,text",
        "NOTE_ID,PAT_MRN_ID,PAT_ENC_CSN_ID,CONTACT_DATE,IP_NOTE_TYPE,NOTE_TEXT",
        "Accession Number,MRN,Visit Number,Exam Date,Report Type,Report",
    ],
    ids=["OMOP", "MIMIC-III", "MIMIC-IV", "Clarity", "radiology"],
)
def test_usual_columns_are_found(read, header):
    [note] = read("a.csv", f"{header}\n1,00123,7,2024-03-25 08:00:00,Consult,Cough.")
    assert (note.id, note.patient_id, note.visit_id, note.date) == ("1", "00123", "7", MARCH_25)
    assert (note.kind, note.type, note.text) == ("note", "Consult", "Cough.")


def test_an_articles_category_stays_a_column(read):
    assert read("a.csv", "id,title,category,notes\n1,T,c,n")[0].metadata == {"category": "c", "notes": "n"}


def test_a_row_marked_as_an_error_is_removed(export):
    reading = export({"a.csv": "ROW_ID,SUBJECT_ID,ISERROR,TEXT\n1,p,,Cough.\n2,p,1,Wrong chart."})
    assert (reading.texts, reading.removed) == ({"1": "Cough."}, [("2", "p")])


def test_leading_zeros_commas_quotes_and_line_breaks_survive(read):
    rows = [["id", "patient_id", "text"], ["1", "00123", 'Says "fine",\r\nno fever.'], ["2", "123", "Cough."]]
    for notes in (read("a.csv", table(*rows)), read("a.xlsx", workbook(Notes=rows))):
        assert [note.patient_id for note in notes] == ["00123", "123"]
        assert notes[0].text.splitlines() == ['Says "fine",', "no fever."]


def test_made_ids_depend_on_the_note_and_not_on_its_place(read):
    rows = [["p1", "Cough.\nNo fever."], ["p2", "Cough.\nNo fever."], ["p1", "Stable."], ["p1", "Stable."]]
    first = read("a.csv", table(["mrn", "text"], *rows))
    again = read("b.xlsx", workbook(Notes=[["MRN", "Text", "Ward"], *reversed(rows)]))
    assert len({note.id for note in first}) == 4
    assert {(note.id, note.patient_id) for note in first} == {(note.id, note.patient_id) for note in again}
    assert read("a.csv", "mrn,text\np1,Rash.")[0].id not in {note.id for note in first}


def test_an_id_that_a_spreadsheet_has_rounded_is_refused(read):
    with pytest.raises(InputError, match="rounded"):
        read("a.csv", "id,mrn,text\n1,1.23457E+11,Cough.")
    with pytest.raises(InputError, match="rounded"):
        read("a.xlsx", workbook(Notes=[["id", "mrn", "text"], [1, 1234567890123450000, "Cough."]]))


def test_cells_read_as_the_sheet_shows_them(read):
    rows = [["Notes, March"], [], ["id", "mrn", "csn", "date", "text", "pulse"]]
    rows += [[1, (123, "00000"), (45, r"00\-000"), MARCH_25, "a_x000D_\nb", 72.5], [2.0, 123, None, "#N/A", 7]]
    first, second = read("a.xlsx", workbook(Notes=rows))
    assert (first.id, first.patient_id, first.visit_id, first.date) == ("1", "00123", "00-045", MARCH_25)
    assert (first.text, first.metadata) == ("a\r\nb", {"pulse": "72.5"})
    assert (second.id, second.patient_id, second.date, second.text) == ("2", "123", None, "7")


def test_every_sheet_of_notes_is_read_and_the_others_are_named(export):
    sheets = {name: [["id", "text"], [name, "Cough."]] for name in ("March", "Hidden", "April")}
    reading = export({"a.xlsx": workbook(About=[["Made on Monday"]], **sheets)})
    assert list(reading.texts) == ["March", "April"]
    assert "sheet 'About'" in reading.named and "sheet 'Hidden' is hidden" in reading.named


def test_a_note_that_excel_has_cut_is_named_with_its_sheet_and_row(read):
    with pytest.raises(InputError, match="sheet 'B', line 2: Excel has cut"):
        read("a.xlsx", workbook(A=[["id", "text"]], B=[["id", "text"], [1, "x" * 32_767]]))


@pytest.mark.parametrize(
    ("pieces", "text"),
    [
        (["No chest ", "pain."], "No chest pain."),
        (["No fever", "Cough", "", "Plan"], "No fever\nCough\n\nPlan"),
        (["Has pneu", "monia an", "d gout."], "Has pneumonia and gout."),
        ([r"{\rtf1 No fever\p", r"ar Cough}"], "No fever\nCough"),
    ],
    ids=["at a space", "a line a row", "at a fixed width", "RTF"],
)
def test_numbered_lines_are_joined(read, pieces, text):
    rows = [["1", "p", line, piece] for line, piece in zip((1, 9, 10, 11), pieces, strict=False)]
    assert [note.text for note in read("a.csv", table(SPLIT, *reversed(rows)))] == [text]
    assert [note.text for note in read("a.xlsx", workbook(Notes=[SPLIT, *rows]))] == [text]


@given(sizes=st.lists(st.integers(1, 5), min_size=1, max_size=6), room=st.integers(1, 20_000), data=st.data())
def test_lines_join_in_any_order_however_little_memory_there_is(read, monkeypatch, sizes, room, data):
    monkeypatch.setattr(split_notes, "WAITING_TEXT", room)
    rows = [[id, "p", line, f"{id}.{line} "] for id, size in enumerate(sizes) for line in range(size)]
    notes = read("a.csv", table(SPLIT, *data.draw(st.permutations(rows))))
    whole = [(str(id), "".join(f"{id}.{line} " for line in range(size))) for id, size in enumerate(sizes)]
    assert sorted((note.id, note.text) for note in notes) == whole


def test_the_latest_edit_of_a_split_note_is_read(read):
    rows = [["1", "p", 1, "Final.", "65000.01"], ["1", "p", 1, "Draft ", "65000"], ["1", "p", 2, "text.", "65000"]]
    assert [note.text for note in read("a.csv", table([*SPLIT, "CONTACT_DATE_REAL"], *rows))] == ["Final."]


@pytest.mark.parametrize(
    ("row", "cause"), [(["q", 2], "different patients"), (["p", ""], "a number"), (["p", 1], "same line number")]
)
def test_lines_that_cannot_be_one_note_are_refused(read, row, cause):
    with pytest.raises(InputError, match=f"line 3: .*{cause}"):
        read("a.csv", table(SPLIT, ["1", "p", 1, "a"], ["1", *row, "b"]))


def test_a_line_column_that_numbers_nothing_stays_a_column(read):
    assert read("a.csv", table(SPLIT, ["1", "p", "central", "a"]))[0].metadata == {"line": "central"}


def test_a_reports_rule_total_and_count_are_not_notes(read):
    assert [note.id for note in read("a.csv", "id,text\n---,----\n1,Cough.\nTotal,1\n\n(1 row affected)\n")] == ["1"]


def test_a_date_that_has_lost_its_format_in_excel(read):
    assert read("a.xlsx", workbook(Notes=[["id", "date", "text"], [1, 45376.5, "Cough."]]))[0].date == MARCH_25


def test_a_notes_lines_are_joined_across_the_files_of_a_run(export):
    files = {"a.csv": table(SPLIT, [1, "p", 1, "No "]), "b.csv": table(SPLIT, [1, "p", 2, "gout."], [2, "p", 1, "x"])}
    reading = export(files)
    assert reading.texts == {"1": "No gout.", "2": "x"}
    assert [(record.path[-5:], record.line) for record in reading.records] == [("a.csv", 2), ("b.csv", 3)]
    with pytest.raises(InputError, match=r"b\.csv, line 2: the note's first line is missing"):
        export({"b.csv": files["b.csv"]})


@pytest.mark.parametrize("patient", ["Patient", "Study ID", "Hospital Number"])
def test_a_spreadsheets_usual_headings(read, patient):
    [note] = read("a.csv", f"ID,{patient},Visit Date,Title,Text\n1,p,2024-03-25,Clinic,Gout.")
    assert (note.kind, note.patient_id, note.date) == ("note", "p", MARCH_25)


def test_a_reviews_study_id_is_no_patient(read):
    assert read("a.csv", "id,Study ID,Title,Abstract\n1,Li 2020,Gout,Toes.")[0].kind == "article"


def test_a_column_that_is_empty_throughout_gives_way(read):
    rows = [["id", "patient_id", "mrn", "text", "note_text"], [1, "", 7, "", "<p>Gout.</p>"]]
    for notes in (read("a.csv", table(*rows)), read("a.xlsx", workbook(Notes=rows))):
        assert [(note.patient_id, note.text) for note in notes] == [("7", "Gout.")]
    assert [note.patient_id for note in read("a.csv", table(*rows, [2, "7", 8, "", "x"]))] == ["", "7"]


def test_a_merged_cell_holds_for_each_of_its_rows(read):
    rows = [["id", "mrn", "text"], [1, "p", "a"], [2, None, "b"], [3, None, "c"]]
    book, saved = openpyxl.load_workbook(io.BytesIO(workbook(Notes=rows))), io.BytesIO()
    book["Notes"].merge_cells("B2:B3")
    book.save(saved)
    assert [note.patient_id for note in read("a.xlsx", saved.getvalue())] == ["p", "p", ""]


def test_a_formula_with_no_saved_result_is_refused_where_it_matters(read):
    assert read("a.xlsx", workbook(Notes=[["id", "text", "size"], [1, "a", "=LEN(B2)"]]))[0].text == "a"
    with pytest.raises(InputError, match="line 2: 'text' is a formula"):
        read("a.xlsx", workbook(Notes=[["id", "text"], [1, '="a"&"b"']]))
