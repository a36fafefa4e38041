import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from medsift.indexer import encoder


@pytest.fixture
def folder(sample_index):
    return sample_index.path


def test_index_says_what_it_did_and_info_counts_it(medsift_cli, sample, tmp_path):
    done = medsift_cli("index", tmp_path / "i", sample / "notes.jsonl", "--no-vectors")
    notes = [json.loads(line) for line in (sample / "notes.jsonl").read_text().splitlines()]
    assert (done.status, done.out) == (0, "")
    assert f"{len(notes)} notes" in done.err
    info = json.loads(medsift_cli("info", tmp_path / "i", "--json").out)
    assert (info["documents"], info["patients"], info["vectors"]) == (
        len(notes),
        len({n["patient_id"] for n in notes}),
        0,
    )
    assert "has no vectors" in medsift_cli("search", tmp_path / "i", "gout", "--mode", "dense").err
    assert medsift_cli("index", tmp_path / "i").status == 0
    assert json.loads(medsift_cli("info", tmp_path / "i", "--json").out)["vectors"] == len(notes)


def test_skip_bad_lists_what_it_skipped(medsift_cli, tmp_path):
    (tmp_path / "n.jsonl").write_text('{"id": "1", "text": "Gout."}\nnonsense\n{"id": "1", "text": "Acne."}\n')
    done = medsift_cli("index", tmp_path / "i", tmp_path / "n.jsonl", "--no-vectors", "--skip-bad")
    assert done.status == 0
    assert all(part in done.err for part in ("line 2", "line 3", "Added 1", "2 bad records"))


def test_search_as_json(medsift_cli, folder):
    found = json.loads(medsift_cli("search", folder, "anticoagulants", "--json", "-k", "3", "--explain").out)
    assert found["total"] > len(found["hits"]) == 3
    assert all({"id", "score", "title", "snippet", "explanation"} <= set(hit) for hit in found["hits"])


@pytest.mark.parametrize("options", [[], ["--mode", "lexical"], ["--fusion", "rrf"], ["--unit", "patient"]])
def test_a_run_has_no_ties_and_is_the_same_each_time(medsift_cli, folder, sample, tmp_path, options):
    assert medsift_cli("run", folder, sample / "topics.tsv", "-o", tmp_path / "run", *options).status == 0
    rows = [line.split() for line in (tmp_path / "run").read_text().splitlines()]
    for topic in {row[0] for row in rows}:
        assert (np.diff(np.array([row[4] for row in rows if row[0] == topic], np.float32)) < 0).all()
    assert medsift_cli("run", folder, sample / "topics.tsv", *options).out == (tmp_path / "run").read_text() != ""


def test_topics_are_never_read_as_the_query_language(medsift_cli, folder, tmp_path):
    (tmp_path / "topics.tsv").write_text('1\tdiabetes AND (("insulin [mh\n')
    assert medsift_cli("run", folder, tmp_path / "topics.tsv").out.startswith("1 Q0 ")


def test_cohort_ids_are_all_that_standard_output_holds(medsift_cli, folder, sample_index):
    done = medsift_cli("cohort", folder, "patients on anticoagulants", "--ids")
    assert done.out.split() == sample_index.cohort("anticoagulants").ids != []
    assert done.err.startswith("Read as:")


def test_a_strategy_gets_a_count_for_each_line(medsift_cli, index_of, tmp_path):
    index = index_of("Asthma in children.", "Asthmatic adults.", "Gout in children.", kind="article")
    (tmp_path / "ovid.txt").write_text(
        "1. asthma$.mp.\r\n2. child$.tw.\r\n3. 1 and 2\r\n4. or/1-2\r\n", encoding="utf-16"
    )
    found = json.loads(medsift_cli("search", index.path, "--strategy", tmp_path / "ovid.txt", "--json").out)
    assert ([line["count"] for line in found["strategy"]], found["total"]) == ([2, 2, 1, 3], 3)


@pytest.mark.parametrize("command", ["search", "cohort"])
def test_a_note_cannot_drive_the_terminal(medsift_cli, index_of, command):
    done = medsift_cli(command, index_of("Has \x1b]0;title\x07 gout \x9b2J \u202etoday.").path, "gout")
    assert "gout" in done.out
    assert not set(done.out) & set("\x1b\x07\x9b\u202e")


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        (["search", "nowhere.idx", "gout"], 1, "not an index"),
        (["index", "new.idx", "nothing.csv", "--no-vectors"], 1, "no such file"),
        (["index", "new.idx"], 1, "not an index"),
        (["search", "INDEX"], 2, "QUERY"),
        (["search", "INDEX", "gout", "asthma"], 2, "in quotes"),
        (["search", "INDEX", "gout", "--unit", "ward"], 2, "patient"),
        (["serch"], 2, "medsift --help"),
        (["search", "INDEX", "gout", "--set", "k2=1"], 2, "words.k1"),
        (["search", "INDEX", "(gout AND"], 1, "position"),
        (["cohort", "INDEX", "(" * 500 + "gout AND acne" + ")" * 500], 1, "deep"),
        (["cohort", "INDEX", "gout", "-o", "out.pdf"], 2, ".xlsx"),
        (["cohort", "INDEX", "gout", "-o", "no/folder.csv"], 1, "cannot be written"),
        (["cohort", "INDEX", "--saved", "unknown"], 1, "no cohort is saved"),
    ],
)
def test_a_mistake_gets_one_line(medsift_cli, folder, tmp_path, monkeypatch, arguments, status, cause):
    monkeypatch.chdir(tmp_path)
    done = medsift_cli(*(folder if word == "INDEX" else word for word in arguments))
    assert (done.status, done.out, done.err.count("\n")) == (status, "", 1)
    assert cause in done.err
    assert not [*tmp_path.iterdir()]


def test_an_output_overwrites_nothing_that_cannot_be_made_again(medsift_cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("notes.csv").write_text("id,patient_id,text\n1,p,Has gout.\n")
    Path("topics.tsv").write_text("1\tgout\n")
    medsift_cli("index", "i", "notes.csv", "--no-vectors")
    assert [medsift_cli("cohort", "i", "gout", "-o", "out.csv", "--study-ids", "key.csv").status for _ in "12"] == [
        0,
        0,
    ]
    for *command, victim in (
        ["cohort", "i", "gout", "notes.csv"],
        ["search", "i", "gout", "key.csv"],
        ["run", "i", "topics.tsv", "topics.tsv"],
        ["export", "i", "i/index.sqlite"],
    ):
        before = Path(victim).read_bytes()
        assert (medsift_cli(*command, "-o", victim).status, Path(victim).read_bytes()) == (2, before)


def test_without_the_encoder_the_message_gives_both_ways_on(sample, tmp_path):
    command = [sys.executable, "-m", "medsift", "index", tmp_path / "i", sample / "articles.jsonl"]
    offline = os.environ | {
        "HF_HOME": str(tmp_path / "empty"),
        "HF_HUB_CACHE": str(tmp_path / "empty"),
        "HF_HUB_OFFLINE": "1",
    }
    done = subprocess.run(command, env=offline, capture_output=True, text=True)
    assert (done.returncode, "--model FOLDER" in done.stderr, "--no-vectors" in done.stderr) == (1, True, True)
    encoder.load_encoder(encoder.DEFAULT_MODEL)
    copy = Path(encoder._fetch("tokenizer.json")).parent
    assert subprocess.run([*command, "--model", copy], env=offline, capture_output=True).returncode == 0


def test_another_model_replaces_the_vectors(medsift_cli, index_of):
    pytest.importorskip("sentence_transformers", reason="needs the extra 'models'")
    index = index_of("The puppy barked.", "Renal failure.", kind="article", vectors=True)
    assert medsift_cli("index", index.path, "--model", "intfloat/e5-small-v2").status == 0
    index.refresh()
    assert (index.info()["model"], index.info()["vectors"]) == ("intfloat/e5-small-v2", 2)
    assert index.search("kidney disease", mode="dense")[0].id == "1"


def test_help_imports_nothing_heavy():
    script = "import sys, medsift.cli.app; print(sorted({'numpy', 'numba', 'lark', 'faiss'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "[]\n"
