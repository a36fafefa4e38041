import json
import os
import random
import shutil
import stat
import subprocess
import sys
from pathlib import Path

import pytest

import medsift
from medsift.api import maintenance
from medsift.indexer import erasure


def everything(index):
    queries = ("heart attack", "anticoagulants", "diabetes AND date:2023", "synthetic:true AND asthma")
    hits = [[(hit.id, round(hit.score, 6), hit.document) for hit in index.search(query, 30)] for query in queries]
    return hits, index.cohort("women with diabetes AND hba1c > 7").to_dict(evidence=True)


def traces(folder, *secrets):
    spellings = [spell(secret).encode() for secret in secrets for spell in (str, str.lower)]
    return [path.name for path in folder.iterdir() if any(secret in path.read_bytes() for secret in spellings)]


@pytest.fixture
def copy(sample_index, tmp_path):
    return Path(shutil.copytree(sample_index.path, tmp_path / "copy.idx"))


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.parametrize(("fault", "times"), [("kill", 50), ("full disk", 12)])
def test_a_crash_at_any_moment_loses_nothing(tmp_path, fault, times):
    command = [sys.executable, Path(__file__).with_name("crashes.py"), tmp_path, fault, str(times)]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert done.stdout.count("True") >= times // 4, "too few runs were interrupted for the test to mean much"


def test_an_erased_patient_leaves_no_trace_and_stays_out(index_of, medsift_cli):
    rng = random.Random(0)
    others = [{"id": f"o{at}", "patient_id": f"p{at}", "text": "Has gout. " * rng.randint(1, 900)} for at in range(150)]
    secret = {"patient_id": "MRN-7741", "visit_id": "V-99120", "ward": "Quillwing"}
    own = [{"id": f"NOTE-Z{at}", "text": "Zanzibar has gout. " * size, **secret} for at, size in enumerate((1, 5000))]
    index = index_of(*others[:70], {**own[0], "text": "Xylophonist."}, *others[70:], vectors=True)
    index.add(own)
    index.save_cohort("gout", index.cohort("gout"))
    secrets = ("Zanzibar", "Xylophonist", "NOTE-Z", *secret.values())
    assert all(traces(index.path, word) for word in secrets)
    index.close()

    assert "Erased 2 documents" in medsift_cli("delete", index.path, "--patient", "MRN-7741").err
    assert traces(index.path, *secrets) == []
    index.refresh()
    fresh = index_of(*others, vectors=True)
    assert index.search("gout", 200).to_dict() == fresh.search("gout", 200).to_dict()
    assert index.info()["passages"] == fresh.info()["passages"]
    assert (index.add([*own, *others]).kept_out, len(index), traces(index.path, *secrets)) == (2, 150, [])

    assert medsift_cli("delete", index.path, "--patient", "MRN-7741", "--readmit").status == 0
    assert index.add(own).added == 2


def test_an_erased_document_may_come_back(index_of):
    index = index_of({"id": "0", "patient_id": "MRN-1", "text": "Zanzibar has gout."}, "Gout.")
    index.save_cohort("gout", index.cohort("gout"))
    assert index.delete(ids=["0"]) == 1
    assert (len(index), traces(index.path, "Zanzibar", "MRN-1")) == (1, [])
    assert index.add({"id": "0", "text": "Acne."}, vectors=False).added == 1


def test_a_note_whose_id_is_a_patients_is_not_that_patients(index_of):
    rows = [{"id": "a", "patient_id": "123", "visit_id": "V-77120", "text": "Gout."}, {"id": "123", "text": "Gout."}]
    index = index_of(*rows)
    assert len(medsift.Index.open(index.path, study=medsift.Study(frozenset({"123"})))) == 1
    index.audit.record("someone", "read", "visit V-77120")
    earlier = index.search("gout")
    index.refresh()
    assert (index.delete(patients=["123"]), len(earlier), traces(index.path, "V-77120")) == (1, 2, [])
    assert (index.add(rows, vectors=False).kept_out, index.document("123").text) == (1, "Gout.")
    assert index.audit.entries()[0].action == "delete"


def test_a_mistyped_id_erases_nothing(index_of, medsift_cli):
    index = index_of("Gout.")
    for option in ("--id", "--patient"):
        done = medsift_cli("delete", index.path, "--id", "0", option, "nobody")
        assert (done.status, "nothing was erased" in done.err) == (1, True)
    assert len(medsift.Index.open(index.path)) == 1


def test_an_open_reader_is_named_as_what_keeps_the_text(index_of, monkeypatch):
    monkeypatch.setattr(erasure, "READER_PATIENCE", 0.05)
    index = index_of("Zanzibar.", "Gout.")
    with pytest.raises(medsift.MedsiftError, match="another program"):
        maintenance.delete(index.path, ["0"])
    index.close()
    maintenance.delete(index.path, ["0"])
    assert traces(index.path, "Zanzibar") == []


@pytest.mark.parametrize("role", ["segment", "vectors", "vocabulary", "annotator"])
@pytest.mark.parametrize("harm", ["flip a bit", "cut", "remove"])
def test_check_finds_a_damaged_file_and_rebuilds_it(copy, sample_index, medsift_cli, role, harm):
    path = max(copy.glob(f"{role}-*"), key=lambda path: path.stat().st_size)
    content = bytearray(path.read_bytes())
    content[len(content) // 2] ^= 1
    path.unlink()
    if harm != "remove":
        path.write_bytes(content[: 900 if harm == "cut" else None])
    if harm != "flip a bit":
        assert "medsift check" in medsift_cli("search", copy, "gout").err
    done = medsift_cli("check", copy)
    assert (done.status, path.name in done.out) == (0, True)
    assert maintenance.check(copy) == []
    assert everything(medsift.Index.open(copy)) == everything(sample_index)


def test_check_names_a_document_whose_text_was_altered(index_of, medsift_cli):
    index = index_of({"id": "hurt", "text": "Takes 5 mg."})
    index.close()
    path = index.path / "index.sqlite"
    path.write_bytes(path.read_bytes().replace(b"Takes 5 mg.", b"Takes 7 mg."))
    done = medsift_cli("check", index.path)
    assert (done.status, "(hurt)" in done.err) == (1, True)
    index.add({"id": "hurt", "text": "Takes 5 mg."}, vectors=False)
    assert maintenance.check(index.path) == []


def test_an_export_indexes_again_to_the_same_results(sample_index, medsift_cli, copy, tmp_path):
    path = tmp_path / "export.jsonl"
    assert medsift_cli("export", copy, "-o", path).status == 0
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    for row in map(json.loads, path.read_text().splitlines()):
        assert row["mentions"]
        assert all(row["text"][found["start"] : found["end"]] == found["text"] for found in row["mentions"])
    assert everything(medsift.Index.build(tmp_path / "again.idx", path)) == everything(sample_index)
    assert medsift.Index.open(copy).audit.entries()[0].action == "export"


def test_an_export_for_pyserini(copy, medsift_cli, tmp_path):
    assert medsift_cli("export", copy, "--format", "pyserini", "-o", tmp_path / "collection").status == 0
    rows = [json.loads(line) for line in (tmp_path / "collection" / "documents.jsonl").read_text().splitlines()]
    assert (len(rows), {*rows[0]}) == (len(medsift.Index.open(copy)), {"id", "contents"})


def test_other_rules_annotate_again_and_keep_vectors_and_cohorts(index_of, tmp_path):
    index = index_of("Blarg gout.", "Has gout.", vectors=True)
    index.save_cohort("gout", index.cohort("gout"))
    vectors = [*index.path.glob("vectors-*")]
    (tmp_path / "rules").mkdir()
    (tmp_path / "rules" / "cues.txt").write_text("= absent; forward list\nblarg\n")
    changes = index.add(rules=tmp_path / "rules")
    assert (changes.annotated_again, changes.encoded, [*index.path.glob("vectors-*")]) == (2, 0, vectors)
    assert index.rerun_cohort("gout").left == ["0"]
    next(index.path.glob("annotator-*")).unlink()
    maintenance.check(index.path)
    assert medsift.Index.open(index.path).cohort("gout").ids == ["1"]


def test_a_terminology_annotates_again_and_stays_with_the_index(index_of, medsift_cli, tmp_path):
    index = index_of("Has wobbly toe syndrome.", "Has acne.", vectors=True)
    (tmp_path / "terms.csv").write_text("id,name,parent\nSITE:1,wobbly toe syndrome,MESH:D006073\n")
    assert (
        "Annotated 2 documents again" in medsift_cli("index", index.path, "--terminology", tmp_path / "terms.csv").err
    )
    assert "again" not in medsift_cli("index", index.path, "--terminology", tmp_path / "terms.csv").err
    (tmp_path / "terms.csv").unlink()
    assert index.add({"id": "new", "text": "Wobbly toe syndrome."}).encoded == 1
    assert index.cohort("gout").ids == ["0", "new"]
