import bz2
import datetime
import gzip

import pytest
from hypothesis import given
from hypothesis import strategies as st

from medsift.corpora.records.markup import decoded, html_text
from medsift.errors import InputError
from tests.corpora.records.samples import docx, pdf


@pytest.mark.parametrize(
    "text", ["BP <120 and HR >60", "a<b and c>d", "<p 0.05>", "Seen by <NAME> at <b time", "K &lt; 3", "{not rtf}"]
)
def test_a_clinicians_own_signs_are_not_markup(text):
    assert decoded(text) == text


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("<p>BP <120, K &lt; 3, dose <max, seen by <NAME></p>", "BP <120, K < 3, dose <max, seen by <NAME>"),
        ("<div>No fever</div><div>Cough</div>", "No fever\nCough"),
        ("<p>No\n  fe<b>ver</b></p><p>Cough<br>Rash<br/><br/>Plan</p>", "No fever\n\nCough\nRash\n\nPlan"),
        ("<b>Plan:</b>\nrest\nfluids", "Plan:\nrest\nfluids"),
        ("<ul><li>gout</li> <li><p>asthma</p></li></ul>", "- gout\n- asthma"),
        ("<p>WBC 4 x10<sup>9</sup> <s>sepsis</s><!-- draft --></p><script>x()</script>", "WBC 4 x10^9"),
        ("<table><tr><th>A</th><th>B</th></tr><tr><td></td><td>x<br>y</td></tr></table>", "| A | B |\n| | x; y |"),
        (r"{\rtf1\ansi{\fonttbl{\f0 Arial;}}M\'e9ni\u232?re\par No {\b fever}{\strike  or gout}}", "Ménière\nNo fever"),
        (r"{\rtf1 {\strike old\strike0 new} \u-10179?\u-8704?}", "oldnew 😀"),
    ],
)
def test_markup_in_a_cell_is_decoded(read, markup, text):
    assert read("a.csv", f'id,text\n1,"{markup}"')[0].text == text


def test_many_comments_are_looked_through_once():
    assert decoded("<!--a-->" * 50_000 + "<html>Cough") == "Cough"
    assert decoded("<!--a-->" * 50_000).startswith("<!--")


def test_rtf_that_is_cut_short_is_refused(read):
    with pytest.raises(InputError, match="line 2: the RTF is cut short"):
        read("a.csv", "id,text\n1,{\\rtf1 No fev")


def test_html_nested_too_deeply_is_refused_and_not_cut():
    with pytest.raises(ValueError, match="nested"):
        html_text("<div>" * 5000 + "Cough")


@given(st.lists(st.sampled_from(["div", "p", "b", "li", "pre", "td", "tr", "table", "h2", "sup", "br"]), max_size=12))
def test_no_word_is_lost_in_any_nesting(tags):
    html = "".join(f"<{tag}>a{n}a " for n, tag in enumerate(tags))
    html += "".join(f"</{tag}>b{n}b " for n, tag in enumerate(reversed(tags)))
    text = html_text(html)
    assert all(f"a{n}a" in text and f"b{n}b" in text for n in range(len(tags)))


def test_a_file_is_one_note_whatever_it_is_called(export):
    files = {
        "a.html": "<html><head><title>Letter</title><style>p{}</style></head><body><h1>Plan</h1>Rest</body></html>",
        "b.txt": r"{\rtf1 Cough}",
        "c.pdf": pdf(["No pneumo-", "thorax. COVID-", "19 seen."], ["Gout."]),
        "d": docx("<p><r><t>Rash</t></r></p>"),
    }
    reading = export(files, columns={"text": "meant_for_a_table"})
    assert reading.texts == {
        "a.html": "Plan\nRest",
        "b.txt": "Cough",
        "c.pdf": "No pneumothorax. COVID-19 seen.\nGout.",
        "d": "Rash",
    }
    assert {note.kind for note in reading.notes} == {"note"}


def test_scans_are_named(export):
    reading = export({"scan.pdf": pdf(None), "part.pdf": pdf(["Cough."], None)})
    assert reading.texts == {"part.pdf": "Cough."}
    assert "scan.pdf: a scanned PDF with no text" in reading.named and "part.pdf: 1 of its 2 pages" in reading.named
    assert reading.named.count("scan.pdf") == 1


def test_half_a_pdf_is_refused(read):
    with pytest.raises(InputError, match=r"a\.pdf: the PDF is cut short"):
        read("a.pdf", pdf(["Cough."], ["Gout."])[:-200])


def test_word_reads_with_its_changes_accepted(read):
    changed = "<p><r><t>No</t><tab/></r><del><r><delText>gout</delText></r></del><ins><r><t>fever</t></r></ins></p>"
    struck = "<p><pPr><numPr/></pPr><r><rPr><strike/></rPr><t>sepsis</t></r><r><t>asthma</t></r></p>"
    row = "<tbl><tr><tc><p><r><t>K</t></r></p></tc><tc><p><r><t>3.1</t></r></p></tc></tr></tbl>"
    assert read("a.docx", docx(changed + struck + row))[0].text == "No\tfever\n- asthma\n| K | 3.1 |"


def test_word_reads_no_external_entity(read, tmp_path):
    (tmp_path / "other").write_text("secret")
    prologue = f'<!DOCTYPE document [<!ENTITY x SYSTEM "{(tmp_path / "other").as_uri()}">]>'
    assert read("a.docx", docx("<p><r><t>Cough&x;</t></r></p>", prologue))[0].text == "Cough"


def test_a_folder_for_each_patient(export):
    files = {"00123/2024-03-25 visit.txt": "Cough.", "00123/letters/a.pdf": pdf(["Gout."]), "123/a.html": "<p>Rash</p>"}
    notes = export(files, patient_folders=True).notes
    assert [(note.patient_id, note.date) for note in notes] == [
        ("00123", datetime.date(2024, 3, 25)),
        ("00123", None),
        ("123", None),
    ]
    assert {note.patient_id for note in export(files).notes} == {""}
    with pytest.raises(InputError, match="in no patient's folder"):
        export({"a.txt": "Cough."}, patient_folders=True)


def test_compressing_a_file_leaves_its_id_alone(export):
    files = {"a.txt.gz": gzip.compress(b"Gout."), "b.txt.bz2": bz2.compress(b"Gout.")}
    assert list(export(files | {"c.html.bz2": bz2.compress(b"<p>Gout.</p>")}).texts) == ["a", "b", "c.html"]
