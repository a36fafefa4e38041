import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from medsift.errors import InputError
from tests.corpora.records.samples import b64, mdm, message, obx, pdf, segment

TWO = [mdm(obx("Cough.")), mdm(obx("Gout."), id="d2")]
BATCH = "FHS|^~\\&|EHR\rBHS|^~\\&|EHR\r{}BTS|2\rFTS|1\r"
SAVED = {
    "CR": "".join(TWO),
    "LF": "\n".join(TWO).replace("\r", "\n"),
    "CRLF and a mark": "\ufeff" + "".join(TWO).replace("\r", "\r\n"),
    "MLLP": "".join(f"\x0b{each}\x1c\r" for each in TWO),
    "MLLP with no last CR": "".join(f"\x0b{each[:-1]}\x1c" for each in TWO),
    "batch": BATCH.format("".join(TWO)),
    "other marks": "".join(TWO).replace("|", "#").replace("^", "$"),
}


def order(number, test, status="F"):
    return segment("OBR", f3=number, f4=test, f7="202403240800", f25=status)


def test_the_fields_of_a_document(read):
    diagnoses = [segment("DG1", f3=f"{code}^^I10", f6=kind) for code, kind in (("E11.9", "F"), ("J18.9", "W"))]
    [note] = read("a.txt", mdm(obx("No fever."), obx(""), obx("Cough~Rash"), *diagnoses))
    assert (note.id, note.patient_id, note.visit_id, note.type) == ("d1", "00123", "v7", "Discharge summary")
    assert (note.date, note.sex, note.birth_date.year) == (datetime.date(2024, 3, 24), "female", 1961)
    assert (note.text, note.codes) == ("No fever.\n\nCough\nRash", ("ICD10CM:E11.9",))


@pytest.mark.parametrize("form", SAVED)
def test_messages_read_the_same_however_they_were_saved(export, form):
    assert export({"feed": SAVED[form]}).texts == {"d1": "Cough.", "d2": "Gout."}


@pytest.mark.parametrize(
    "content", [SAVED["MLLP"][:-6], BATCH.format(TWO[0]), SAVED["batch"][:-16], SAVED["CR"][: len(TWO[0]) + 70]]
)
def test_a_file_that_is_cut_short_is_refused(read, content):
    with pytest.raises(InputError, match=r"a\.hl7, line \d+: "):
        read("a.hl7", content)


@pytest.mark.parametrize(
    ("written", "text"),
    [
        (r"\H\A \T\ P\N\\.br\caf\XE9\\X0D0A\10\S\9", "A & P\ncafé\r\n10^9"),
        (r"C:\notes\a, 10^9 & more", r"C:\notes\a, 10^9 & more"),
        (r"{\E\rtf1 No fever\E\par Cough}", "No fever\nCough"),
        ("No fever\nCough", "No fever\nCough"),
        ("No fe\rADD|ver", "No fever"),
    ],
)
def test_escapes(read, written, text):
    assert read("a.hl7", mdm(obx(written, "FT")))[0].text == text


@given(st.text("|^~\\&FSRETXH.br0A \n", max_size=30))
def test_any_escaped_text_comes_back(read, text):
    escapes = {ord(mark): f"\\{code}\\" for mark, code in zip("|^~\\&\n", [*"FSRET", ".br"], strict=True)}
    assert read("a.hl7", mdm(obx(f"a{text}z".translate(escapes))))[0].text == f"a{text}z"


def test_an_attachment_may_be_spread_over_segments(read):
    data = b64(pdf(["Gout."]))
    parts = [obx(f"^application^pdf^Base64^{part}", "ED") for part in (data[:301], data[301:])]
    assert read("a.hl7", mdm(*parts))[0].text == "Gout."


def test_each_order_of_a_result_is_a_note(export):
    xray = [order("a7", "CXR^Chest X-ray"), obx("Clear.", what="GDT^Findings"), obx("Normal.", what="IMP^Impression")]
    results = [obx("3.1", "NM", "K^Potassium", f6="mmol/L", f8="L"), obx("9", "NM", "NA^Sodium", f11="W")]
    results += [obx("<^5", "SN", "CRP"), obx("2604^Not detected^SCT", "CWE", "FLU^Influenza A")]
    reading = export({"a.hl7": message("ORU^R01", *xray, order("a7", "LAB"), *results, order("a8", "CT", "X"))})
    assert reading.texts == {
        "a7^CXR": "Findings: Clear.\nImpression: Normal.",
        "a7^LAB": "Potassium: 3.1 mmol/L (low)\nCRP: <5\nInfluenza A: Not detected",
    }
    assert reading.removed == [("a8^CT", "00123")]


def test_the_last_message_sent_stands_and_a_bare_notice_erases_nothing(export):
    files = {
        "a.hl7": mdm(obx("Final."), event="T08", sent="20240326"),
        "b.hl7": mdm(obx("Draft.")),
        "c.hl7": mdm(event="T03", sent="20240327") + message("ADT^A01"),
    }
    reading = export(files)
    assert reading.texts == {"d1": "Final."}
    assert "c.hl7: messages with no report text (1 MDM^T03, 1 ADT^A01)" in reading.named


def test_replacements_addenda_and_cancellations(export):
    feed = mdm(obx("A")) + mdm(obx("B"), event="T06") + mdm(obx("C"), event="T06", id="d3", parent="d1")
    feed += mdm(obx("D"), event="T10", id="d4", parent="d0") + mdm(event="T11", id="d5")
    feed += mdm(obx("D"), event="T04", id="d4")
    reading = export({"a.hl7": feed + mdm(obx("E"), event="T04", id="d6", available="CA")})
    replaced = [(record.document.text, record.replaces) for record in reading.records]
    assert replaced == [("A", ()), ("B", ()), ("C", ()), ("D", ("d0",))] and len(reading.texts) == 4
    assert reading.removed == [("d5", "00123"), ("d6", "00123")]
