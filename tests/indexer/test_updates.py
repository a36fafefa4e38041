import json
import sqlite3
import stat
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

import medsift
from medsift.corpora.reading import read_records
from medsift.indexer import embedding, writer
from medsift.indexer.encoder import DEFAULT_MODEL, OnnxEncoder, load_encoder
from medsift.indexer.folder import writing
from medsift.indexer.merging import plan_merges


def ranking(index, query, mode="lexical"):
    return {hit.id: pytest.approx(hit.score) for hit in index.search(query, 100, mode)}


def files(folder):
    return {path.name for path in folder.glob("*.arrays")}


def test_a_second_call_adds_and_replaces(index_of):
    index = index_of({"id": "a", "text": "Gout."}, {"id": "b", "text": "Asthma."}, vectors=True)
    changes = index.add([{"id": "a", "text": "Gout."}, {"id": "b", "text": "Acne."}, {"id": "c", "text": "Asthma."}])
    assert (changes.added, changes.replaced, changes.unchanged, changes.encoded) == (1, 1, 1, 2)
    assert (len(index), index.info()["vectors"], [*ranking(index, "asthma")]) == (3, 3, ["c"])
    assert sorted(hit.id for hit in index.search("skin", mode="dense")) == ["a", "b", "c"]


def test_many_updates_give_what_a_fresh_build_does(index_of, sample, monkeypatch):
    monkeypatch.setattr(writer, "BATCH_CHARACTERS", 3000)
    monkeypatch.setattr(writer, "SEGMENT_TOKENS", 4000)
    notes = [record.document for record in read_records(sample / "notes.jsonl")]
    grown = index_of(*({"id": note.id, "text": "Asthma and zygomycosis."} for note in notes[::2]))
    for at in range(0, len(notes), 7):
        grown.add(notes[at : at + 7], vectors=False)
    monkeypatch.undo()
    fresh = index_of(*notes)
    assert grown.info()["segments"] > fresh.info()["segments"] == 1
    for query in ("chest pain", "anticoagulants", "zygomycosis", '"atrial fibrillation"'):
        for mode in ("lexical", "ontology", "hybrid"):
            assert ranking(grown, query, mode) == {
                id: score.expected for id, score in ranking(fresh, query, mode).items()
            }
    for criteria in (
        "diabetes AND hba1c > 7",
        "women over 50 with osteopenia",
        "hypertension[section:past_medical_history]",
    ):
        assert grown.cohort(criteria).to_dict(evidence=True) == fresh.cohort(criteria).to_dict(evidence=True)


def test_single_additions_leave_few_files():
    sizes, rewritten = [], 0
    for _ in range(1000):
        sizes.append(1)
        for plan in plan_merges(sizes, sizes, 10**6):
            sizes[plan.start : plan.stop] = [total := sum(sizes[plan.start : plan.stop])]
            rewritten += total
        assert len(sizes) <= 10
    assert rewritten < 10_000


def test_a_bad_record_stops_the_run_and_leaves_the_index_as_it_was(index_of, tmp_path, monkeypatch):
    monkeypatch.setattr(writer, "BATCH_CHARACTERS", 1)
    monkeypatch.setattr(writer, "SEGMENT_TOKENS", 1)
    index, path = index_of("Gout."), tmp_path / "more.jsonl"
    before = files(index.path), index.info()["documents"]
    path.write_text("".join(json.dumps({"id": str(at), "text": "Acne."}) + "\n" for at in range(20)) + "{broken\n")
    with pytest.raises(medsift.InputError, match=r"more\.jsonl, line 21"):
        index.add(path, vectors=False)
    assert (files(index.path), index.info()["documents"]) == before
    assert index.document("0").text == "Gout."
    with pytest.raises(medsift.InputError):
        medsift.Index.build(tmp_path / "new.idx", path, vectors=False)
    assert not (tmp_path / "new.idx").exists()


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ([{"id": "n", "text": "a"}, {"id": "n", "text": "b"}], "two different records"),
        (
            [{"id": "0", "patient_id": "p", "text": "Gout."}, {"id": "0", "patient_id": "p", "text": "b"}],
            "two different",
        ),
        ([{"id": "0", "patient_id": "q", "text": "b"}], "another patient"),
        ([{"id": "0", "title": "An article", "text": "b"}], "belongs to a note"),
    ],
)
def test_no_document_is_overwritten_by_a_stranger(index_of, rows, cause):
    with pytest.raises(medsift.InputError, match=cause):
        index_of({"id": "0", "patient_id": "p", "text": "Gout."}).add(rows, vectors=False)


def test_a_source_keeps_two_sites_apart(index_of):
    index = index_of({"id": "1", "patient_id": "p", "text": "Gout."})
    index.add([{"id": "1", "patient_id": "p", "text": "Gout."}], medsift.ReadOptions(source="east"), vectors=False)
    assert index.cohort("gout").ids == ["east:p", "p"]


def test_a_reader_keeps_its_snapshot_until_refreshed(index_of):
    reader = index_of("Gout.")
    medsift.Index.build(reader.path, [{"id": "0", "text": "Acne."}], vectors=False)
    assert reader.search("gout")[0].text == "Gout."
    reader.refresh()
    assert not reader.search("gout")


def test_a_reader_of_articles_learns_nothing_of_the_notes(index_of):
    index = index_of({"id": "a", "title": "Gout", "text": "Gout and diet."}, {"id": "b", "title": "Diet"}, vectors=True)
    before = index.search("gout diet").to_dict(explain=True)
    index.add([{"id": "n", "patient_id": "p", "text": "Gout, gout and more gout."}])
    assert medsift.Index.open(index.path, ["article"]).search("gout diet").to_dict(explain=True) == before


def test_an_interrupted_run_is_searchable_and_resumes(tmp_path, sample, monkeypatch):
    monkeypatch.setattr(embedding, "CHUNK_TOKENS", 500)

    def interrupt(stage, done, total):
        if stage == "vectors" and done >= 10:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        medsift.Index.build(tmp_path / "i", sample / "articles.jsonl", on_progress=interrupt)
    index = medsift.Index.open(tmp_path / "i")
    done = index.info()["vectors"]
    assert 10 <= done < len(index)
    assert index.search("anticoagulants")
    assert index.add(sample / "articles.jsonl").encoded == len(index) - done
    assert ranking(index, "bones", "dense") == ranking(
        medsift.Index.build(tmp_path / "j", sample / "articles.jsonl"), "bones", "dense"
    )


@pytest.mark.parametrize("first_run", [True, False])
def test_the_same_command_finishes_a_killed_run(index_of, tmp_path, first_run):
    folder = tmp_path / "killed.idx" if first_run else index_of("Acne.").path
    script = f"""
import os, medsift
from medsift.indexer import writer
writer.merge_segments = lambda *_: os._exit(9)
medsift.Index.build({str(folder)!r}, [{{"id": "k", "text": "Gout."}}], vectors=False)
"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == 9
    if not first_run:
        assert len(medsift.Index.open(folder)) == 1
    index = medsift.Index.build(folder, [{"id": "k", "text": "Gout."}], vectors=False)
    assert [*ranking(index, "gout")] == ["k"]
    assert len([*folder.glob("segment-*")]) == index.info()["segments"]


def test_a_copied_passage_is_encoded_once(index_of, monkeypatch):
    encoded, encode = [], OnnxEncoder.encode_passages
    monkeypatch.setattr(
        OnnxEncoder, "encode_passages", lambda self, texts: encoded.extend(texts) or encode(self, texts)
    )
    index = index_of("Gout.", "Gout.", vectors=True)
    index.add([{"id": "x", "text": "Gout."}, {"id": "y", "text": "Acne."}])
    assert encoded == ["Gout.", "Acne."]


def test_the_encoder_needs_no_network_once_it_is_fetched(monkeypatch):
    import huggingface_hub

    load_encoder(DEFAULT_MODEL)
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", None)
    assert load_encoder.__wrapped__(DEFAULT_MODEL).encode_query("gout").shape == (384,)


def test_a_second_writer_is_told_to_wait(index_of):
    index = index_of("Gout.")
    with writing(index.path), pytest.raises(medsift.MedsiftError, match="wait"):
        index.add([], vectors=False)


def test_threads_share_an_index(sample_index):
    def answer(query):
        return sample_index.search(query).to_dict(explain=True), sample_index.cohort(query).to_dict(evidence=True)

    queries = ["heart attack", "diabetes", "anticoagulants", "asthma"] * 4
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(answer, queries)) == list(map(answer, queries))


def test_an_index_is_private(index_of):
    folder = index_of("Gout.", vectors=True).path
    assert not any(stat.S_IMODE(path.stat().st_mode) & 0o077 for path in (folder, *folder.iterdir()))


def test_someone_elses_folder_is_left_alone(tmp_path):
    (tmp_path / "thesis.txt").write_text("x")
    with pytest.raises(medsift.MedsiftError, match="not an index"):
        medsift.Index.build(tmp_path, [{"id": "1", "text": "x"}], vectors=False)
    assert [path.name for path in tmp_path.iterdir()] == ["thesis.txt"]


def test_a_newer_format_and_a_damaged_file_are_named(index_of):
    index = index_of("Gout.")
    (segment,) = index.path.glob("segment-*")
    content = segment.read_bytes()
    segment.unlink()
    segment.write_bytes(content[:3000])
    with pytest.raises(medsift.MedsiftError, match=f"{segment.name} is damaged"):
        index.refresh()
    sqlite3.connect(index.path / "index.sqlite").execute("PRAGMA user_version = 99")
    with pytest.raises(medsift.MedsiftError, match="newer medsift"):
        index.refresh()


@pytest.mark.parametrize("texts", [(), ("",), ("", "...", "No fever.")])
def test_empty_indexes_and_documents_work(index_of, texts):
    index = index_of(*texts, vectors=True)
    assert (len(index), index.info()["vectors"]) == (len(texts), len(texts))
    assert [hit for mode in ("lexical", "ontology", "hybrid") for hit in index.search("fever", mode=mode)] == []
    assert index.cohort("fever").to_dict()["total"] == 0
