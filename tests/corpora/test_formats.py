import csv
import gzip
import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from medsift.corpora import json_rows, source
from medsift.errors import InputError

ROWS = [
    {"id": "n1", "patient_id": "00123", "text": 'Ménière, 38 °C; "fine"\r\nNo fever.'},
    {"id": "n2", "patient_id": "123", "text": " Cough"},
]
LINES = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in ROWS)


def table(rows=ROWS, **dialect):
    out = io.StringIO()
    csv.writer(out, **dialect).writerows([rows[0], *(row.values() for row in rows)])
    return out.getvalue()


SAVED = {
    "lines.jsonl": LINES,
    "lines.json": "\ufeff" + LINES.replace("\n", "\r\n\r\n"),
    "lines.txt": LINES,
    "lines.jsonl.gz": gzip.compress(LINES.encode()),
    "powershell.jsonl": LINES.encode("utf-16"),
    "array.json": json.dumps(ROWS),
    "indented.json": json.dumps(ROWS, indent=2),
    "objects.json": "".join(json.dumps(row, indent=2) for row in ROWS),
    "plain.csv": table(),
    "zipped.csv.gz": gzip.compress(table().encode()),
    "semicolons.csv": "sep=;\n" + table(delimiter=";"),
    "windows.csv": table().encode("cp1252"),
    "marked.CSV": table(quoting=csv.QUOTE_ALL).encode("utf-8-sig"),
    "titled.csv": "Export, March\n,,\n" + table().replace("id,patient_id,text", "ID,Patient ID,Text") + ",,\n\n",
    "tabs.tsv": table(delimiter="\t"),
    "unicode text.txt": table(delimiter="\t").encode("utf-16"),
}


@pytest.mark.parametrize("name", SAVED)
def test_rows_read_the_same_however_they_were_saved(read, name):
    assert [{"id": d.id, "patient_id": d.patient_id, "text": d.text} for d in read(name, SAVED[name])] == ROWS


@given(texts=st.lists(st.text(st.characters(codec="utf-8")), min_size=1, max_size=4), chunk=st.integers(1, 40))
def test_any_text_survives_each_format(read, monkeypatch, texts, chunk):
    monkeypatch.setattr(json_rows, "_CHUNK", chunk)
    rows = [{"id": str(number), "text": text} for number, text in enumerate(texts)]
    lines = "\n".join(json.dumps(row, ensure_ascii=False) for row in rows)
    for name, content in {"a.csv": table(rows), "a.json": json.dumps(rows, indent=1), "a.jsonl": lines}.items():
        assert [document.text for document in read(name, content)] == texts


@given(name=st.sampled_from(sorted(SAVED)), at=st.integers(0, 200), junk=st.binary(max_size=4), cut=st.booleans())
def test_damage_raises_nothing_but_input_errors(read, name, at, junk, cut):
    saved = SAVED[name].encode() if isinstance(SAVED[name], str) else SAVED[name]
    try:
        documents = read(name, saved[:at] + junk + (b"" if cut else saved[at:]))
    except InputError as error:
        assert name in str(error)
    else:
        assert all(document.id and document.text.encode() is not None for document in documents)


def test_windows_1252_is_found_far_into_a_table(read):
    assert read("a.csv", ("id,text\n1," + "x" * 200_000 + "\n2,café\n").encode("cp1252"))[1].text == "café"


@pytest.mark.parametrize("padding", range(65_530, 65_538))
def test_a_character_across_the_end_of_the_encoding_sample(read, padding):
    assert read("a.txt", "x" * padding + "😀é")[0].text[-3:] == "x😀é"


def test_a_space_after_each_comma(read):
    assert read("a.csv", 'id, text, ward\n1, "a, b", North\n')[0].metadata == {"ward": "North"}


@pytest.mark.parametrize(
    ("name", "bad", "cause"),
    [
        ("a.jsonl", b'{"id": "b", "text": "secret', "not valid JSON"),
        ("a.jsonl", b'{"text": "secret"}', "no id column"),
        ("a.jsonl", b'"secret"', "must be a JSON object"),
        pytest.param("a.jsonl", b'{"id": "b", "x": ' + b"[" * 100_000, "nested", id="deep"),
        ("a.jsonl", b'{"id": "b", "text": "secret \xff"}', "encoding"),
        ("a.csv", b"b,secret,secret", "3 cells and the header 2"),
        ("a.csv", b"secret", "1 cells"),
        ("a.csv", b'b,"secret" x', "quoted cell"),
        ("a.csv", b"b,secret \xff", "encoding"),
    ],
)
def test_a_bad_record_stops_the_reading_or_is_skipped(read, name, bad, cause):
    json_lines = '\n{"id": "a", "text": "é"}\n%b\n{"id": "c", "text": ""}'
    content = (json_lines if name == "a.jsonl" else "id,text\na,é\n%b\nc,\n").encode() % bad
    with pytest.raises(InputError, match=f"{name}, line 3: .*{cause}") as caught:
        read(name, content)
    assert "secret" not in caught.value.cause
    errors = []
    assert [document.id for document in read(name, content, on_bad=errors.append)] == ["a", "c"]
    assert [error.line for error in errors] == [3]


@pytest.mark.parametrize("end", ["", ',\n{"id": "b", "te'])
def test_an_array_that_is_cut_short(read, end):
    with pytest.raises(InputError, match=f"line {2 + end.count(chr(10))}: not valid JSON"):
        read("a.json", '[\n{"id": "a", "text": ""}' + end)


def test_a_truncated_gzip_is_named_with_the_line_reached(read):
    zipped = gzip.compress((LINES * 5000).encode())
    with pytest.raises(InputError, match=r"line \d{4}: the compressed data is cut short"):
        read("a.jsonl.gz", zipped[:-100])


def test_a_table_without_a_header_is_not_quoted(read):
    with pytest.raises(InputError, match="no id column; name it"):
        read("a.csv", "17,Jane Roe has a cough\n")


def test_a_large_record_is_read_and_one_past_the_limit_is_refused(read, monkeypatch):
    row = {"id": "1", "text": "word " * 1_200_000}
    saved = {"a.jsonl": json.dumps(row), "a.json": json.dumps([row]), "a.csv": table([row]), "a.txt": row["text"]}
    for name, content in saved.items():
        assert read(name, content)[0].text == row["text"]
    monkeypatch.setattr(source, "MAX_RECORD", 100_000)
    monkeypatch.setattr(json_rows, "MAX_RECORD", 100_000)
    for name, content in saved.items():
        with pytest.raises(InputError, match="longer than the limit"):
            read(name, content)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", '<?xml version="1.0"?><a/>'),
        ("a.txt", bytes(range(256))),
        ("a.xyz", "words"),
    ],
)
def test_other_formats_are_refused(read, name, content):
    with pytest.raises(InputError, match="cannot be read"):
        read(name, content)
