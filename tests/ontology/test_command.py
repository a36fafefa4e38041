import json

import pytest


@pytest.mark.parametrize("text", ["congestive heart failure", "MESH:D006333", "d006333", "MONDO:0005252", "I50.9"])
def test_show_takes_a_name_an_id_or_a_code(medsift_cli, text):
    entry = json.loads(medsift_cli("ontology", "show", *text.split(), "--json").out)
    assert (entry["id"], entry["type"]) == ("MESH:D006333", "problem")
    assert {"key": "MESH:D006331", "name": "Heart Diseases", "subtype": True} in entry["parents"]
    assert "SNOMEDCT:84114007" in entry["xrefs"]


def test_show_tells_kinds_from_what_is_only_filed_there(medsift_cli):
    kinds, filed = medsift_cli("ontology", "show", "diabetes").out.split("Filed here, but not kinds:")
    assert "Diabetes Mellitus, Type 2" in kinds
    assert "Prediabetic State" in filed


def test_show_suggests_a_spelling(medsift_cli):
    outcome = medsift_cli("ontology", "show", "chrons disease")
    assert (outcome.status, outcome.out) == (1, "")
    assert "did you mean 'Crohn Disease'" in outcome.err


def test_find_lists_concepts(medsift_cli):
    lines = medsift_cli("ontology", "find", "eliquis", "-k", 1).out.splitlines()
    assert lines == ["MESH:C522181\tapixaban\tchemical"]
    assert len(json.loads(medsift_cli("ontology", "find", "heart", "-k", 4, "--json").out)) == 4


def test_find_says_when_it_has_nothing_or_is_misused(medsift_cli):
    assert medsift_cli("ontology", "find", "zzqxj").status == 1
    assert medsift_cli("ontology", "find", "heart", "-k", 0).status == 2


def test_show_and_find_take_a_terminology(medsift_cli, snomed_zip):
    assert medsift_cli("ontology", "show", "100001").status == 1
    assert "Diabetes Mellitus, Type 2" in medsift_cli("ontology", "show", "100001", "--terminology", snomed_zip).out
    assert medsift_cli("ontology", "find", "quilonosis", "--terminology", snomed_zip).out.startswith("SNOMEDCT:100001")


def test_show_takes_an_index(medsift_cli, index_of, tmp_path):
    assert medsift_cli("ontology", "show", "asthma", "--index", index_of("Asthma.").path).status == 0
    assert medsift_cli("ontology", "show", "asthma", "--index", tmp_path / "absent").status == 1


def test_coverage_counts_concepts_and_lists_unlinked_phrases(medsift_cli, index_of):
    index = index_of(*["The zorbic flange was seen. Has asthma."] * 3, "A quillon. Gout.", "Quillon.", "Zorbic flange.")
    index.delete(["3", "5"])
    report = json.loads(medsift_cli("ontology", "coverage", index.path, "--json").out)
    mesh = report["terminologies"][0]
    assert (mesh["name"], mesh["exactly"]) == ("MeSH", 1)
    assert mesh["concepts"] == mesh["exactly"] + mesh["partly"] + mesh["not_at_all"]
    assert report["unlinked"] == [{"text": "zorbic flange", "documents": 3}]
    assert "3  zorbic flange" in medsift_cli("ontology", "coverage", index.path).out
