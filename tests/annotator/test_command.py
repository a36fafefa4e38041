import io
import json

import pytest


@pytest.fixture
def rows(tmp_path):
    def write(*documents):
        path = tmp_path / "rows.jsonl"
        path.write_text("".join(json.dumps(document) + "\n" for document in documents))
        return path

    return write


def test_a_line_per_document(medsift_cli, rows):
    outcome = medsift_cli("annotate", rows({"id": "n1", "text": "HPI: He denies CHF."}, {"id": "n2", "text": "Well."}))
    mention = {"start": 15, "end": 18, "text": "CHF", "concept": "MESH:D006333", "name": "Heart Failure"}
    mention |= {"type": "problem", "status": "absent", "subject": "patient", "historical": False, "cue": "denies"}
    assert list(map(json.loads, outcome.out.splitlines())) == [
        {"id": "n1", "mentions": [mention | {"section": "history_of_present_illness"}]},
        {"id": "n2", "mentions": []},
    ]


def test_given_spans_are_returned_exactly(medsift_cli, rows):
    outcome = medsift_cli("annotate", rows({"id": "n", "text": "Gout, no wibble.", "spans": [[9, 15], [0, 4]]}))
    assert [(one["text"], one["concept"], one["status"]) for one in json.loads(outcome.out)["mentions"]] == [
        ("wibble", None, "absent"),
        ("Gout", "MESH:D006073", "present"),
    ]


@pytest.mark.parametrize("spans", [[[0, 99]], [[3, 1]], [[0]], [0, 4], "0-4", [[0.5, 2]]])
def test_faulty_spans_are_named_by_line(medsift_cli, rows, spans):
    outcome = medsift_cli("annotate", rows({"id": "n", "text": "Gout.", "spans": spans}))
    assert outcome.status == 1 and "line 1" in outcome.err and "spans" in outcome.err and "Gout" not in outcome.err


def test_text_on_standard_input(medsift_cli, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(b"Well.\r\nMetformin 500 mg daily")))
    [mention] = json.loads(medsift_cli("annotate", "-").out)["mentions"]
    assert (mention["start"], mention["medication"]) == (7, {"strength": "500 mg", "frequency": "daily"})


def test_the_kind_decides_whether_an_acronym_needs_its_long_form(medsift_cli, rows):
    path = rows({"id": "1", "text": "CAD was common."})
    counts = [
        len(json.loads(medsift_cli("annotate", path, "--kind", kind).out)["mentions"]) for kind in ("note", "article")
    ]
    assert counts == [1, 0]


def test_pubtator_offsets_run_through_title_and_abstract(medsift_cli, rows):
    path = rows({"id": "7", "title": "Gout", "text": "We gave\naspirin."})
    assert medsift_cli("annotate", path, "--format", "pubtator").out.splitlines() == [
        "7|t|Gout",
        "7|a|We gave aspirin.",
        "7\t0\t4\tGout\tDisease\tMESH:D006073",
        "7\t13\t20\taspirin\tChemical\tMESH:D001241",
        "",
    ]


def test_brat_files_are_private_and_never_overwritten(medsift_cli, rows, tmp_path):
    arguments = (
        "annotate",
        rows({"id": "../n", "text": "No heart\nfailure"}),
        "--format",
        "brat",
        "-o",
        tmp_path / "b",
    )
    assert medsift_cli(*arguments).status == 0
    written = tmp_path / "b" / "..%2Fn.ann"
    assert written.read_text().splitlines() == [
        "T1\tproblem 3 8;9 16\theart failure",
        "N1\tReference T1 MESH:D006333\tHeart Failure",
        "A1\tstatus T1 absent",
    ]
    assert written.stat().st_mode & 0o077 == 0
    assert medsift_cli(*arguments).status == 1
