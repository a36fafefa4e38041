import json

import pytest

from tests.corpora.literature import samples


@pytest.fixture
def add(tmp_path, medsift_cli):
    def save_and_index(content, *options):
        (tmp_path / "export").write_text(content, encoding="utf-8")
        return medsift_cli("index", tmp_path / "a.idx", tmp_path / "export", "--no-vectors", *options)

    return save_and_index


@pytest.fixture
def found(tmp_path, medsift_cli):
    def search(query):
        return sorted(
            hit["id"] for hit in json.loads(medsift_cli("search", tmp_path / "a.idx", query, "--json").out)["hits"]
        )

    return search


def test_headings_qualifiers_and_markup_are_searchable(add, found):
    assert add(samples.PUBMED).status == 0
    for query in ("heart failure[majr]", "humans[mh]", "mortality[sh]", "digoxin[nm]", "alpha[ab]", "asthma[ab]"):
        assert found(query) == ["101"], query
    assert found("humans[majr]") == []
    assert found("smith j[au] AND english[la]") == ["101"] and found("review[pt]") == ["102"]


def test_an_update_file_revises_and_deletes(add, found):
    add(samples.PUBMED)
    update = samples.PUBMED.replace("Toes hurt", "Knees hurt").replace(">7</PMID>", ">101</PMID>")
    assert add(update).status == 0
    assert (found("digoxin[ti]"), found("toes[ab]"), found("knees[ab]")) == ([], [], ["102"])


def test_one_article_from_several_databases_is_one_document(add, found):
    without_pmid = samples.RIS.replace("C5  - 101\n", "")
    assert [add(export).status for export in (without_pmid, samples.PUBMED, samples.PUBMED_CSV)] == [0, 0, 0]
    assert found("digoxin[ti]") == found("heart failure[majr] AND asthma[ab]") == ["101"]


def test_nothing_is_committed_from_a_truncated_file_unless_told(add, found):
    add(samples.TREC)
    cut = samples.PUBMED.partition("Toes")[0]
    refused = add(cut)
    assert refused.status == 1 and "export, line 34" in refused.err and found("sepsis[ti]") == []
    skipped = add(cut, "--skip-bad")
    assert "export, line 34" in skipped.err and found("sepsis[ti]") == ["101"]


def test_keywords_and_the_fields_of_trials_and_patents_are_searchable(add, found):
    for export in (samples.EMBASE_CSV, samples.TRIAL_XML, samples.GRANT):
        add(export)
    assert found("dinitrophenol[tw]") == ["101"]
    assert found("recruitment:active* AND minimum_age<1") == ["NCT00000001"]
    assert found("cpc:A61K*") == ["US9000001B2"]
