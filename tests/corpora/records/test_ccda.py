import datetime

import pytest

from medsift.errors import InputError
from tests.corpora.records.samples import b64, cda, pdf, section

COUGH = section("Assessment", "Cough.")


def test_the_header_and_the_narrative(read):
    rows = "<thead><tr><th>Drug</th><th>Dose</th></tr></thead><tbody><tr><td>aspirin</td><td>81\n mg</td></tr></tbody>"
    inner = section("Plan", '<list><item>Rest<content revised="delete">, antibiotics</content></item></list>')
    sections = section("Medications", f"<table>{rows}</table>") + section("Empty", " ")
    sections += section("Course", "<paragraph>No fever</paragraph><paragraph>Cough</paragraph>", inner)
    [note] = read("a.xml", cda(sections))
    assert (note.id, note.patient_id, note.visit_id, note.sex) == ("1.2.3^d1", "00123", "v7", "female")
    assert (note.date, note.birth_date) == (datetime.date(2024, 3, 25), datetime.date(1961, 4, 1))
    assert (note.kind, note.title, note.type) == ("note", "Clinic visit", "Progress note")
    assert note.text == "MEDICATIONS:\n| Drug | Dose |\n| aspirin | 81 mg |\n\nCOURSE:\nNo fever\nCough\nPLAN:\n- Rest"


@pytest.mark.parametrize(("relation", "replaced"), [("RPLC", ("1.2.3^d0",)), ("APND", ()), ("XFRM", ())])
def test_only_a_replacement_replaces(export, relation, replaced):
    parent = '<parentDocument><id root="1.2.3" extension="d0"/></parentDocument>'
    link = f'<relatedDocument typeCode="{relation}">{parent}</relatedDocument>'
    assert export({"a.xml": cda(COUGH, header=link)}).records[0].replaces == replaced


def test_documents_that_share_an_id_and_patients_that_share_a_number_stay_apart(export):
    other = cda(COUGH, patient='root="1.2.9" extension="00123"')
    reading = export({"a.xml": cda(COUGH), "b.xml": cda(COUGH), "c.xml": other})
    first, copy, second = reading.notes
    about_id, about_patient = reading.named.splitlines()
    assert about_id.startswith("a.xml: only its id, which 2 different") and "several issuers" in about_patient
    assert first == copy and first.id != second.id
    assert (first.patient_id, second.patient_id) == ("1.2.4^00123", "1.2.9^00123")


def test_an_unstructured_body_is_decoded_or_named(export):
    attached = f'<text mediaType="application/pdf" representation="B64">{b64(pdf(["Gout."]))}</text>'
    linked = '<text><reference value="letter.pdf"/></text>'
    reading = export({"a.xml": cda(attached, body="nonXMLBody"), "b.xml": cda(linked, "d2", body="nonXMLBody")})
    assert reading.texts == {"1.2.3^d1": "Gout."}
    assert "b.xml: its content is at a URL" in reading.named


def test_a_truncated_document_is_named_once_and_the_next_is_read(export):
    errors = []
    reading = export({"a.xml": cda(COUGH)[:-30], "b.xml": cda(COUGH)}, on_bad=errors.append)
    assert list(reading.texts) == ["1.2.3^d1"]
    assert [type(error) for error in errors] == [InputError] and "a.xml" in str(errors[0])
