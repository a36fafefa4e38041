import shutil

import pytest

from medsift.annotator.annotator import Annotator
from medsift.errors import InputError, MedsiftError
from medsift.ontology.loading.files import read_terminologies
from medsift.ontology.vocabulary import Vocabulary
from medsift.text.tokens import tokenize
from tests.ontology.conftest import is_kind
from tests.ontology.releases import Release, edition


def key_of(vocabulary, code):
    number = vocabulary.from_code(str(code))
    return None if number is None else vocabulary.concept(number).key


def test_a_known_concept_keeps_its_key_and_a_new_one_takes_its_id(snomed, vocabulary):
    assert snomed.sources == vocabulary.sources | {"SNOMED CT INT": "20250101"}
    assert [key_of(snomed, code) for code in (73211009, 387458008, 100001)] == [
        "MESH:D003920",
        "MESH:D001241",
        "SNOMEDCT:100001",
    ]
    for number in range(0, len(vocabulary), 97):
        concept = vocabulary.concept(number)
        kept = snomed.concept(snomed.number(concept.key))
        assert (kept.key, kept.name, kept.type) == (concept.key, concept.name, concept.type)


def test_the_hierarchies_join(snomed):
    assert is_kind(snomed, "Zorbic glycopathy", "diabetes mellitus")
    assert is_kind(snomed, "status asthmaticus", "Zorbic airway trouble")
    assert not is_kind(snomed, "Borderline glycopathy", "Zorbic airway trouble")


def test_the_tables_verdicts_stand(snomed):
    assert not is_kind(snomed, "prediabetes", "diabetes mellitus")
    assert not is_kind(snomed, "aspirin", "anticoagulants")
    assert is_kind(snomed, "SNOMEDCT:100010", "anticoagulants")


def test_only_active_and_accepted_descriptions_are_names(snomed):
    names = snomed.names(snomed.from_code("100001"))
    assert names == ["Quillon glycopathy", "British quillonopathy", "Quillonosis"]


def test_a_retired_concept_goes_to_its_one_replacement(snomed):
    assert [key_of(snomed, code) for code in (100011, 100012, 100013)] == ["SNOMEDCT:100001", "SNOMEDCT:100001", None]


def test_qualifiers_can_be_looked_up_but_name_nothing(snomed):
    assert snomed.named("History of asthma") is None
    assert snomed.find("History of asthma", 1)[0].key == "SNOMEDCT:100006"


def test_loaded_names_add_mentions_and_spoil_none(snomed):
    plain = "History of asthma. No wheezing. Lives alone, walking well. Left arm sinistrality. Aspirin 81 mg tablet."

    def mentions(annotator, text):
        found = annotator.mentions(annotator.annotate(tokenize([text]), "note"), 0)
        return [(each.text, each.concept, each.status, each.historical) for each in found]

    annotator = Annotator.builtin(None, snomed)
    assert mentions(annotator, plain) == mentions(Annotator.builtin(), plain)
    assert mentions(annotator, "Denies quillonosis.") == [("quillonosis", "SNOMEDCT:100001", "absent", False)]


def test_the_same_release_in_any_form_changes_nothing(snomed, snomed_zip, tmp_path):
    forms = [snomed_zip, edition().write(tmp_path / "snapshot"), edition().write(tmp_path / "full", "Full")]
    for form in forms:
        assert Vocabulary.with_terminologies([form], snomed) is snomed
        assert Vocabulary.with_terminologies([form]).fingerprint == snomed.fingerprint


def test_a_newer_release_and_an_extension_need_none_of_the_earlier_files(snomed, tmp_path):
    kept = Vocabulary.open(shutil.copy(snomed.path, tmp_path / "kept.arrays"))
    newer = Release("20260101")
    newer.concept(73211009, "Diabetes mellitus (disorder)")
    newer.concept(100003, "Zorbic airway trouble (disorder)")
    newer.concept(100001, "Quillon syndrome (disorder)", 73211009, 100003)
    extension = Release("20260301", "US1000124")
    extension.concept(100030, "Local vexopathy (disorder)", 100001)
    extension.describe(100001, "Extended quillonopathy")
    extension.relate(100001, 100003, active=0)
    merged = Vocabulary.with_terminologies([newer.write(tmp_path / "new"), extension.write(tmp_path / "us")], kept)
    assert list(merged.sources.items())[-2:] == [("SNOMED CT INT", "20260101"), ("SNOMED CT US1000124", "20260301")]
    assert merged.names(merged.from_code("100001")) == ["Quillon syndrome", "Extended quillonopathy"]
    assert merged.named("Zorbic glycopathy") is None
    assert is_kind(merged, "Local vexopathy", "diabetes mellitus")
    assert not is_kind(merged, "Local vexopathy", "Zorbic airway trouble")
    with pytest.raises(MedsiftError, match="20250101 is older than the loaded release, 20260101"):
        Vocabulary.with_terminologies([edition().write(tmp_path / "old")], merged)


def test_a_full_release_gives_each_components_latest_row(tmp_path):
    release = Release("20200101")
    release.concept(100001, "First thing (disorder)")
    release.concept(100002, "Second thing (disorder)")
    release.row("concepts", 900000000000074008, id=100002, active=0, date="20190101")
    release.relate(100002, 100001, id=77, active=0, date="20210101")
    release.relate(100002, 100001, id=77)
    [terminology] = read_terminologies(release.write(tmp_path, "Full"))
    assert [(term.name, term.is_a) for term in terminology.terms()] == [("First thing", ()), ("Second thing", ())]


@pytest.mark.parametrize("row", ["100002\t20250101\t1", "x\t20250101\t1\t9\t9", "100002\t20250101\tyes\t9\t9"])
def test_a_bad_row_is_named(tmp_path, row):
    release = edition()
    release.rows["concepts"].insert(2, row)
    with pytest.raises(InputError, match=r"sct2_Concept_Snapshot_INT_20250101\.txt, line 4: "):
        read_terminologies(release.write(tmp_path))


def test_a_delta_is_refused(tmp_path):
    with pytest.raises(InputError, match="give the snapshot"):
        read_terminologies(edition().write(tmp_path, "Delta"))


def test_a_package_of_reference_sets_is_not_a_release_of_the_edition(tmp_path):
    release = Release("20260101")
    release.row("members", 100020, 100001)
    [terminology] = read_terminologies(next(release.write(tmp_path).rglob("*Simple*")))
    assert terminology.label.name == "SNOMED CT INT Simple"
