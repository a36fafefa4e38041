"""Curation, and the compiler on a terminology small enough to read."""

import pytest

from medsift.errors import InputError
from medsift.ontology.coding import assign_codes
from medsift.ontology.compiler import merge
from medsift.ontology.curation import curate
from medsift.ontology.records import Record, read_records, write_records

TABLES = {
    "concepts.tsv": "concept\ttype\tkind of\tnames\n"
    "MESH:D009369#cancer cancer\tproblem\nMESH:D009369#benign-neoplasm benign neoplasm\tproblem\n",
    "names.tsv": "concept\tnames\ttype\tnot\n",
    "drugs.tsv": "drug\tclasses\tnames\n",
    "subtypes.tsv": "concept\tkinds\tnot kinds\n",
    "codes.tsv": "concept\tICD-9-CM\tICD-10-CM\n",
    "history.tsv": "concept\tICD-9-CM\tICD-10-CM\n",
}
SPINE = [
    Record("MESH:D009369", "Neoplasms", "problem", tree_numbers=("C04",)),
    Record("MESH:D2", "Edema", "problem", ("Dropsy",), ("anasarca",), tree_numbers=("C23",)),
    Record("MESH:D3", "Hydrops Fetalis", "problem", is_a=("MESH:D2",), tree_numbers=("C23.1",)),
]


@pytest.fixture
def compiled(tmp_path):
    def run(ontology=(), **rows):
        for name, text in TABLES.items():
            (tmp_path / name).write_text(text + rows.get(name.removesuffix(".tsv"), ""))
        draft = merge(SPINE, [ontology], tmp_path)
        return draft, assign_codes(draft, tmp_path)

    return run


@pytest.mark.parametrize(
    ("names", "kept"),
    [
        (["Leukemia, Myeloid, Acute"], ["Acute Myeloid Leukemia"]),
        (["Heart Failure", "Failure, Heart", "Heart Failures", "heart-failure"], ["Heart Failure"]),
        (["Diabetes Mellitus, Type 2"], ["Diabetes Mellitus, Type 2", "Type 2 Diabetes Mellitus"]),
        (["Anemia NOS", "Gout (disorder)", "Fever, not elsewhere classified"], ["Anemia", "Gout", "Fever"]),
        (["X", "a b c d e f g h i j k", "pain [D] = 2", "2-(Acetyloxy)benzoic Acid", "1234"], []),
        (["asthma, susceptibility to"], []),
    ],
)
def test_names_are_curated(names, kept):
    assert curate(names) == kept


def test_records_survive_their_file(tmp_path):
    write_records(tmp_path / "records.xz", SPINE)
    assert list(read_records(tmp_path / "records.xz")) == SPINE


def test_an_ontology_attaches_by_cross_reference_or_name(compiled):
    draft, _ = compiled(
        [
            Record("X:1", "fluid swelling", "problem", xrefs=("MESH:D2", "ICD10CM:R60")),
            Record("X:2", "anasarca", "problem", is_a=("X:1",)),
            Record("X:3", "hydrops fetalis", "problem"),
            Record("X:4", "puffy eyelids", "problem", is_a=("X:1",)),
        ]
    )
    assert [draft.by_key[f"X:{n}"].key for n in (1, 2, 3, 4)] == ["MESH:D2", "MESH:D2#anasarca", "MESH:D3", "X:4"]
    assert {node.name for node in draft.by_key["MESH:D2"].subtypes()} == {"Edema", "anasarca", "puffy eyelids"}


def test_our_table_has_the_last_word(compiled):
    draft, codes = compiled(
        subtypes="MESH:D2 Dropsy\t\tMESH:D3 Hydrops Fetalis\n", codes="MESH:D2 Edema\t782.1-782.3\n"
    )
    assert draft.by_key["MESH:D3"].parents == {draft.by_key["MESH:D2"]: False}
    assert sorted(codes) == ["ICD9CM:7821", "ICD9CM:7822", "ICD9CM:7823"]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ({"names": "MESH:D9 Edema\tpuffiness\n"}, "names.tsv, line 2: MESH:D9 is not in the vocabulary"),
        ({"drugs": "MESH:D2 Aspirin\n"}, "drugs.tsv, line 2: MESH:D2 is 'Edema', not 'Aspirin'"),
        ({"names": "MESH:D2 Edema\t\tillness\n"}, "'illness' is not a type"),
        ({"names": "MESH:D2 Edema\ta\t\tb\tc\n"}, "has 5 columns"),
        ({"concepts": "MESH:D9#x x\tproblem\n"}, "not a sense of a known heading"),
        ({"codes": "MESH:D2 Edema\tR60\n"}, "R60 is not an ICD9CM code"),
        ({"codes": "MESH:D2 Edema\t782.3 7823\n"}, "listed twice"),
    ],
)
def test_a_faulty_row_is_refused_with_its_line(compiled, rows, message):
    with pytest.raises(InputError, match=message):
        compiled(**rows)
