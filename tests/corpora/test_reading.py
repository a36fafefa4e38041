import json
import subprocess
import sys
from importlib.resources import files

import pytest

from medsift.corpora.reading import read_records
from medsift.errors import InputError
from medsift.eval.qrels import read_qrels
from medsift.eval.topics import read_topics


def fill(folder, contents):
    for name, content in contents.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode())


def test_a_folder_of_text(tmp_path):
    fill(tmp_path, {"p1/a.1.txt": "é\r\nb\r", "b.txt": "x", "scan.png": "x", "README.md": "x", "empty.csv": ""})
    (tmp_path / "p1" / "loop").symlink_to(tmp_path)
    skipped = []
    records = read_records(tmp_path, columns={"text": "BODY"}, on_skipped=lambda path, _: skipped.append(path.name))
    assert [(record.document.id, record.document.text) for record in records] == [("b", "x"), ("p1/a.1", "é\r\nb\r")]
    assert sorted(skipped) == ["README.md", "empty.csv", "loop", "scan.png"]


def test_only_the_corpus_of_a_beir_folder_is_read(tmp_path):
    row = '{"_id": "%s", "title": "", "text": "x"}'
    fill(tmp_path, {"corpus.jsonl": row % "d", "queries.jsonl": row % "q", "qrels/test.tsv": "", "about.txt": "x"})
    assert [(record.document.id, record.document.kind) for record in read_records([tmp_path])] == [("d", "article")]


def test_a_pyserini_collection(tmp_path):
    rows = [{"id": id, "contents": "x"} for id in "abc"]
    fill(tmp_path, {"0.json": json.dumps(rows[0], indent=2), "1.json": json.dumps(rows[1:], indent=2)})
    found = [(record.document.id, record.document.text, record.line) for record in read_records([tmp_path])]
    assert found == [("a", "x", 1), ("b", "x", 2), ("c", "x", 6)]


def test_a_wrong_path_fails_before_anything_is_read(tmp_path):
    with pytest.raises(InputError, match="no such file"):
        read_records([tmp_path / "absent"], on_bad=print)
    with pytest.raises(InputError, match="holds no"):
        read_records([tmp_path])


def test_progress_rises_to_a_total_known_at_the_start(tmp_path):
    fill(tmp_path, {"a.jsonl": (json.dumps({"id": "1", "text": "x" * 300}) + "\n") * 1000, "b.txt": "x"})
    total, calls = sum(path.stat().st_size for path in tmp_path.iterdir()), []
    records = read_records([tmp_path], on_progress=lambda *call: calls.append(call))
    assert calls == [(0, total)]
    assert len(list(records)) == 1001
    assert calls == sorted(calls) and len(set(calls)) > 4 and calls[-1] == (total, total)


def test_reading_needs_no_compiler():
    code = "import sys, medsift.corpora.reading; sys.exit('numba' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@pytest.mark.parametrize(("name", "count"), [("nfcorpus", 3633), ("medlars", 1033), ("openi", 3734)])
def test_public_collections(data, name, count):
    assert len({record.document.id for record in read_records([data / "retrieval" / name])}) == count


def test_the_sample_is_whole_and_marked_as_synthetic():
    sample = files("medsift") / "sample"
    documents = {record.document.id: record.document for record in read_records([sample])}
    notes = [document for document in documents.values() if document.kind == "note"]
    assert (len(documents), len(notes)) == (90, 60)
    assert len({(note.patient_id, note.sex, note.birth_date) for note in notes}) == 12
    assert all(document.metadata["synthetic"] is True and document.date for document in documents.values())
    qrels = read_qrels(sample / "qrels.txt")
    assert list(qrels) == [topic.id for topic in read_topics(sample / "topics.tsv")]
    assert set().union(*qrels.values()) <= documents.keys()
