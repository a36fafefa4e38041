import shutil

import pytest

import medsift
from tests.ontology.releases import edition


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    folder = tmp_path_factory.mktemp("ecl")
    texts = {
        "type 2": "Has type 2 diabetes.",
        "diabetes": "Has diabetes.",
        "asthma": "Has asthma.",
        "no": "No diabetes.",
    }
    rows = [{"id": id, "text": text} for id, text in texts.items()] + [
        {"id": "code", "text": "", "codes": "SNOMEDCT:100001"}
    ]
    yield medsift.Index.build(
        folder / "index", rows, vectors=False, terminologies=[edition().write(folder / "release")]
    )
    shutil.rmtree(folder)


@pytest.mark.parametrize(
    ("query", "ids"),
    [
        ("<< 73211009 |Diabetes mellitus|", ["code", "diabetes", "type 2"]),
        ("< 73211009", ["code", "type 2"]),
        ("<< 73211009 MINUS << 44054006", ["diabetes"]),
        ("^ 100020", ["asthma", "code"]),
        ('"<< 73211009"[ecl][absent]', ["no"]),
        ('"< 73211009"[ecl] OR asthma', ["asthma", "code", "type 2"]),
    ],
)
def test_a_constraint_is_a_query(index, query, ids):
    cohort = index.cohort(query)
    assert cohort.ids == index.cohort(cohort.reading).ids == sorted(hit.id for hit in index.search(query)) == ids
    assert [member.findings[0].evidence != () for member in cohort] == [True] * len(ids)


def test_a_plain_question_expands_through_snomed(index):
    assert index.cohort("diabetes").ids == ["code", "diabetes", "type 2"]


def test_the_rest_of_ecl_is_refused(index):
    with pytest.raises(medsift.QueryError, match="refinements"):
        index.cohort("< 404684003 : 363698007 = << 39057004")


def test_ecl_needs_snomed(index_of):
    with pytest.raises(medsift.QueryError, match="--terminology"):
        index_of("Gout.").search("<< 73211009")
