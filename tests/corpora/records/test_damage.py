"""Whatever is done to a file, it is read or refused in one line that quotes none of it."""

import io
import json
import zipfile

from hypothesis import given, settings
from hypothesis import strategies as st

from medsift.errors import InputError
from tests.corpora.records import samples
from tests.corpora.records.test_fhir import ENCOUNTER, ICD, PATIENT, condition, report

FILES = {
    "a.hl7": samples.mdm(samples.obx(r"secret\X0A\x"), samples.obx("^text^plain^Base64^c2VjcmV0", "ED")).encode(),
    "b.hl7": samples.message("ORU^R01", "OBR|1||7|K", samples.obx("1^secret", "CE"), "NTE|1||secret").encode(),
    "a.xml": samples.cda(samples.section("Plan", "<list><item>secret</item></list>")).encode(),
    "a.ndjson": samples.ndjson(samples.document_reference(text="secret"), PATIENT).encode(),
    "a.pdf": samples.pdf(["secret"]),
    "a.docx": samples.docx("<p><r><t>secret</t></r></p>"),
    "a.xlsx": samples.workbook(Notes=[["mrn", "line", "text"], [(1, "000"), 1, "secret"]]),
    "a.rtf": rb"{\rtf1\ansi\ansicpg1252\uc1{\fonttbl{\f0\fcharset0 A;}}secret\'e9\u233?\par}",
    "a.html": b"<html><table><tr><td>secret<br></table>",
    "a.csv": b"mrn,line,text\n1,1,<p>It is a secret\n1,2,</p>\n",
}
JUNK = st.binary(max_size=4) | st.text('|^~\\&<>/{}"\r\n09-', max_size=4).map(str.encode)
JSON = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.sampled_from(["", "#", "x", "urn:uuid:", "Bundle", "a\nb", "\ud800"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["reference", "data"]), inner),
    max_leaves=3,
)


def read_or_refused(read, name, content):
    try:
        notes = read(name, content)
    except InputError as error:
        return name in str(error) and "secret" not in error.cause and "\n" not in str(error)
    return all(note.id and note.text.encode() is not None for note in notes)


def damaged(content, data):
    at = data.draw(st.integers(0, len(content)))
    return content[:at] + data.draw(JUNK) + content[at + data.draw(st.sampled_from([0, 1, 9, len(content)])) :]


@settings(max_examples=400)
@given(name=st.sampled_from(sorted(FILES)), data=st.data())
def test_damaged_bytes(read, name, data):
    assert read_or_refused(read, name, damaged(FILES[name], data))


@given(name=st.sampled_from(["a.docx", "a.xlsx"]), data=st.data())
def test_a_damaged_part_of_an_office_file(read, name, data):
    out = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(FILES[name])) as sound, zipfile.ZipFile(out, "w") as package:
        chosen = data.draw(st.sampled_from(sound.namelist()))
        for part in sound.namelist():
            package.writestr(part, damaged(sound.read(part), data) if part == chosen else sound.read(part))
    assert read_or_refused(read, name, out.getvalue())


@settings(max_examples=300)
@given(data=st.data(), value=JSON)
def test_a_fhir_value_of_the_wrong_shape(read, data, value):
    resources = [samples.document_reference(), report(), PATIENT, ENCOUNTER, condition(ICD, "I10")]
    bundle = holder = json.loads(json.dumps({"resourceType": "Bundle", "entry": [{"resource": r} for r in resources]}))
    key = "entry"
    while isinstance(holder[key], list | dict) and data.draw(st.integers(0, 5)):
        holder = holder[key]
        key = data.draw(st.sampled_from(list(holder) if isinstance(holder, dict) else range(len(holder))))
    holder[key] = value
    assert read_or_refused(read, "a.json", json.dumps(bundle))
