import base64
import json
import re

from lxml import etree

from medsift.corpora.reading import read_records


def notes_in(path):
    return [record.document for record in read_records(path)]


def test_synthea_gives_each_note_as_it_was_written(data):
    folder = data / "formats/synthea_fhir"
    resources = map(json.loads, (folder / "DocumentReference.000.ndjson").read_text().splitlines())
    written = {each["id"]: base64.b64decode(each["content"][0]["attachment"]["data"]).decode() for each in resources}
    notes = notes_in(folder)
    assert (len(notes), len({note.patient_id for note in notes})) == (1215, 13)
    assert {note.id: note.text for note in notes} == written
    assert all(note.visit_id and note.date and note.sex and note.birth_date for note in notes)


def test_each_cda_document_keeps_every_word_of_its_narrative(data):
    records = list(read_records(data / "formats/ccda"))
    assert len({record.document.id for record in records}) == len(records) == 58
    for record in records:
        pieces = etree.parse(record.path).xpath("//*[local-name()='section']/*[local-name()='text']//text()")
        assert all(word in record.document.text for word in re.findall(r"\w+", " ".join(pieces))), record.path


def test_each_hl7_message_with_content_is_a_note(data):
    files = sorted((data / "formats/hl7v2").glob("*.hl7"))
    assert len(files) == 16
    for file in files:
        assert len(notes_in(file)) == (b"OBX|" in file.read_bytes()), file.name
    # The six documents from one sender are one number, sent again and again.
    assert len(notes_in(data / "formats/hl7v2")) == 4


def test_the_fhir_examples(data):
    # The third has its content at a URL.
    assert [note.id for note in notes_in(data / "formats/fhir_examples")] == [
        "Composition/example",
        "DiagnosticReport/101",
    ]
