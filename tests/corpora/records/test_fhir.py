import datetime
import json

import pytest

from medsift.errors import InputError
from tests.corpora.records.samples import b64, cda, document_reference, docx, ndjson, pdf, section

SUBJECT = {"subject": {"reference": "Patient/p1"}, "encounter": {"reference": "Encounter/e1"}}
PATIENT = {"resourceType": "Patient", "id": "p1", "gender": "female", "birthDate": "1961-04-02"}
ENCOUNTER = {"resourceType": "Encounter", "id": "e1", "period": {"start": "2024-03-25T23:30:00-05:00"}}
SNOMED, ICD = "http://snomed.info/sct", "http://hl7.org/fhir/sid/icd-10-cm"


def condition(system, code, status="confirmed", **more):
    coded = {
        "code": {"coding": [{"system": system, "code": code}]},
        "verificationStatus": {"coding": [{"code": status}]},
    }
    return {"resourceType": "Condition", "id": code} | SUBJECT | coded | more


def report(id="r1", text="Cough.", **more):
    form = [{"contentType": "text/plain", "data": b64(text)}]
    return {"resourceType": "DiagnosticReport", "id": id, "status": "final", "presentedForm": form} | SUBJECT | more


def bundle(*entries):
    return json.dumps({"resourceType": "Bundle", "entry": list(entries)}, indent=1)


def test_notes_are_joined_across_the_files_of_a_bulk_export(export):
    conditions = [condition(SNOMED, "44054006"), condition(ICD, "E11.9"), condition("http://ward.example", "7")]
    conditions += [condition(ICD, f"J{n}", status) for n, status in enumerate(("refuted", "entered-in-error"))]
    conditions += [condition(ICD, "I10", encounter={"reference": "Encounter/e2"})]
    conditions += [condition(ICD, "K21", subject={"reference": "Patient/p2"})]
    files = {
        "Condition.ndjson": ndjson(*conditions),
        "DocumentReference.ndjson": ndjson(document_reference(type={"coding": [{"display": "Consult note"}]})),
        "Encounter.ndjson": ndjson(ENCOUNTER),
        "Patient.ndjson": ndjson(PATIENT),
        "log.ndjson": ndjson({"exportId": "1", "eventId": "kickoff"}),
    }
    [note] = export(files).notes
    assert (note.id, note.patient_id, note.visit_id, note.type, note.text) == (
        "n1",
        "p1",
        "e1",
        "Consult note",
        "Cough.",
    )
    assert (note.date, note.sex, note.birth_date.year) == (datetime.date(2024, 3, 25), "female", 1961)
    assert note.codes == ("ICD10CM:E11.9", "SNOMEDCT:44054006")


@pytest.mark.parametrize(
    "subject",
    [
        {"reference": "urn:uuid:aa"},
        {"reference": "https://ward.example/fhir/Patient/p1/_history/2"},
        {"reference": "Patient?identifier=urn:mrn|00123"},
        {"identifier": {"system": "urn:mrn", "value": "00123"}},
    ],
)
def test_each_form_of_reference_finds_the_patient(read, subject):
    patient = PATIENT | {"identifier": [{"system": "urn:mrn", "value": "00123"}]}
    entries = [{"resource": document_reference(subject=subject)}, {"fullUrl": "urn:uuid:aa", "resource": patient}]
    assert [(note.patient_id, note.sex) for note in read("a.json", bundle(*entries))] == [("p1", "female")]


def test_contained_patients_are_not_one_patient(read):
    def about(mrn):
        inside = PATIENT | {"identifier": [{"value": mrn}]}
        return document_reference(mrn, subject={"reference": "#p1"}, contained=[inside])

    assert [(n.patient_id, n.sex) for n in read("a.json", ndjson(about("7"), about("8")))] == [
        ("7", "female"),
        ("8", "female"),
    ]


def test_a_note_exported_as_both_resources_is_one_note(export):
    other_visit = report("r2", encounter={"reference": "Encounter/e2"})
    reading = export(
        {"a.ndjson": ndjson(report(), other_visit, report("n1", "Gout.")), "b.ndjson": ndjson(document_reference())}
    )
    assert list(reading.texts) == ["DiagnosticReport/r2", "DiagnosticReport/n1", "n1"]
    assert reading.records[-1].replaces == ("DiagnosticReport/r1",)


def test_only_a_link_replaces_and_an_error_removes(export):
    links = [{"code": code, "target": {"reference": f"DocumentReference/{code}"}} for code in ("replaces", "appends")]
    notes = [document_reference("a", "A", status="superseded"), document_reference("b", "B", relatesTo=links)]
    notes += [document_reference("c", docStatus="entered-in-error"), report()]
    deleted = bundle({"request": {"method": "DELETE", "url": "DocumentReference/d"}})
    reading = export({"a.ndjson": ndjson(*notes), "deleted.json": deleted})
    assert [(record.document.id, record.replaces) for record in reading.records] == [("a", ()), ("b", ("replaces",))]
    assert reading.removed == [("c", "p1"), ("DiagnosticReport/r1", "p1"), ("d", "")]


def test_the_latest_version_of_a_resource_stands(export):
    new, old = ({"lastUpdated": f"2024-03-{day}T00:00:00Z"} for day in (26, 25))
    first = ndjson(document_reference(text="Final.", meta=new), condition(ICD, "I10", "refuted", meta=new))
    second = ndjson(document_reference(text="Draft.", meta=old), condition(ICD, "I10", meta=old))
    assert [(note.text, note.codes) for note in export({"a.ndjson": first, "b.ndjson": second}).notes] == [
        ("Final.", ())
    ]


@pytest.mark.parametrize(
    ("content", "media_type"),
    [
        ("Fièvre".encode("latin-1"), "text/plain; charset=ISO-8859-1"),
        ("Fièvre".encode("utf-16"), "text/plain"),
        ("Fi&egrave;vre", "text/html"),
        (r"{\rtf1 Fi\'e8vre}", "text/plain"),
        (docx("<p><r><t>Fièvre</t></r></p>"), "application/octet-stream"),
        (cda(section("", "Fièvre")), "application/xml"),
    ],
    ids=["Latin-1", "UTF-16", "HTML", "RTF", "Word", "CDA"],
)
def test_attachments_are_decoded(read, content, media_type):
    assert read("a.json", ndjson(document_reference("n1", content, media_type)))[0].text == "Fièvre"


def test_attachments_elsewhere_or_without_text_are_named_and_a_binary_beside_them_is_read(export):
    def at(id, url):
        return document_reference(id, content=[{"attachment": {"url": url}}])

    notes = [at("far", "https://ward.invalid/Binary/1"), at("near", "Binary/2"), document_reference("scan", pdf(None))]
    binary = {"resourceType": "Binary", "id": "2", "contentType": "application/pdf", "data": b64(pdf(["Gout."]))}
    reading = export({"Binary.ndjson": ndjson(binary), "notes.ndjson": ndjson(*notes)})
    assert reading.texts == {"near": "Gout."}
    assert "DocumentReference/far: its content is at a URL" in reading.named
    assert "DocumentReference/scan: a scanned PDF" in reading.named


def test_two_forms_of_one_note_are_not_both_read(read):
    forms = [
        {"contentType": "application/pdf", "data": b64(pdf(["Cough"]))},
        {"contentType": "text/plain", "data": b64("Cough.")},
    ]
    [note] = read("a.json", ndjson(report(presentedForm=forms, conclusion="No pneumonia.")))
    assert note.text == "Cough.\n\nCONCLUSION:\nNo pneumonia."


def test_a_composition_keeps_its_sections(export):
    inner = {"title": "Family history", "text": {"div": "<div><p>Gout</p><p>Asthma</p></div>"}}
    replaces = [{"code": "replaces", "targetReference": {"reference": "Composition/c0"}}]
    composition = {"resourceType": "Composition", "id": "c1", "title": "Letter", "relatesTo": replaces} | SUBJECT
    [record] = export({"a.json": ndjson(composition | {"section": [{"title": "History", "section": [inner]}]})}).records
    assert (record.document.title, record.replaces) == ("Letter", ("Composition/c0",))
    assert record.document.text == "HISTORY:\nFAMILY HISTORY:\nGout\nAsthma"


def test_a_damaged_attachment_is_named_with_its_resource(read):
    damaged = document_reference("n2", content=[{"attachment": {"data": "secret words!"}}])
    with pytest.raises(InputError, match="line 2: DocumentReference/n2: the attachment is not valid base64"):
        read("a.ndjson", ndjson(document_reference(), damaged))
