"""Small invented records in each format."""

import base64
import io
import json
import zipfile

import openpyxl


def b64(content):
    return base64.b64encode(content.encode() if isinstance(content, str) else content).decode()


def workbook(**sheets):
    """A cell is a value, or a value and its number format."""
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        sheet.sheet_state = "hidden" if title == "Hidden" else "visible"
        for line, row in enumerate(rows, 1):
            for column, cell in enumerate(row, 1):
                value, number_format = cell if isinstance(cell, tuple) else (cell, None)
                written = sheet.cell(line, column, value)
                written.number_format = number_format or written.number_format
    out = io.BytesIO()
    book.save(out)
    return out.getvalue()


def pdf(*pages):
    """A page is a list of lines, or None for a scan."""
    kids = " ".join(f"{4 + 2 * number} 0 R" for number in range(len(pages)))
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>",
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
    ]
    for lines in pages:
        drawn = "BI /W 1 /H 1 /CS /G /BPC 8 ID x EI"
        if lines is not None:
            drawn = "BT /F 12 Tf 72 720 Td 14 TL " + "".join(f"({line}) Tj T* " for line in lines) + "ET"
        page = "<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Resources<</Font<</F 3 0 R>>>>"
        objects += [
            f"{page}/Contents {len(objects) + 2} 0 R>>",
            f"<</Length {len(drawn)}>>\nstream\n{drawn}\nendstream",
        ]
    out, table = "%PDF-1.4\n", "0000000000 65535 f \n"
    for number, body in enumerate(objects, 1):
        table += f"{len(out):010} 00000 n \n"
        out += f"{number} 0 obj\n{body}\nendobj\n"
    size = len(objects) + 1
    return f"{out}xref\n0 {size}\n{table}trailer\n<</Size {size}/Root 1 0 R>>\nstartxref\n{len(out)}\n%%EOF\n".encode()


def docx(body, prologue=""):
    namespace = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as package:
        package.writestr("[Content_Types].xml", "<Types/>")
        package.writestr("word/document.xml", f'{prologue}<document xmlns="{namespace}"><body>{body}</body></document>')
    return out.getvalue()


def section(title, text, inside=""):
    return f"<component><section><title>{title}</title><text>{text}</text>{inside}</section></component>"


def cda(sections, id="d1", patient='root="1.2.4" extension="00123"', header="", body="structuredBody"):
    return f"""<?xml version="1.0"?>
<ClinicalDocument xmlns="urn:hl7-org:v3">
  <id root="1.2.3" extension="{id}"/><code code="11506-3" displayName="Progress note"/><title>Clinic visit</title>
  <effectiveTime value="20240325233000-0500"/>
  <recordTarget><patientRole><id root="2.16.840.1.113883.4.1" extension="999-00-1111"/><id {patient}/>
    <patient><administrativeGenderCode code="F"/><birthTime value="196104"/></patient></patientRole></recordTarget>
  {header}
  <componentOf><encompassingEncounter><id root="1.2.5" extension="v7"/></encompassingEncounter></componentOf>
  <component><{body}>{sections}</{body}></component>
</ClinicalDocument>"""


def segment(name, **fields):
    """Fields by number: `f5="..."`."""
    numbered = {int(key[1:]): value for key, value in fields.items()}
    return "|".join([name, *(numbered.get(number, "") for number in range(1, max(numbered) + 1))])


def obx(value, form="TX", what="NOTE^Note", **more):
    return segment("OBX", f2=form, f3=what, f5=value, **more)


def message(kind, *segments, sent="202403251200", patient="00123"):
    header = f"MSH|^~\\&|EHR|WARD|||{sent}||{kind}|1|P|2.5"
    person = segment("PID", f3=f"999001111^^^SSA^SS~{patient}^^^WARD^MR", f7="19610402", f8="F")
    return "\r".join([header, person, segment("PV1", f19="v7"), *segments]) + "\r"


def mdm(*body, event="T02", id="d1", parent="", available="AV", **options):
    document = segment("TXA", f2="DS", f4="20240324", f12=f"{id}^WARD", f13=parent, f17="AU", f19=available)
    return message(f"MDM^{event}", document, *body, **options)


def document_reference(id="n1", text="Cough.", media_type="text/plain", **more):
    return {
        "resourceType": "DocumentReference",
        "id": id,
        "status": "current",
        "subject": {"reference": "Patient/p1"},
        "context": {"encounter": [{"reference": "Encounter/e1"}]},
        "content": [{"attachment": {"contentType": media_type, "data": b64(text)}}],
    } | more


def ndjson(*resources):
    return "".join(json.dumps(resource) + "\n" for resource in resources)
