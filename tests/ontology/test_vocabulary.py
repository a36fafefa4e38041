import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from medsift.arrays import write_arrays
from medsift.errors import MedsiftError
from medsift.ontology.vocabulary import TYPES, Vocabulary


@pytest.mark.parametrize(
    ("name", "curie", "kind"),
    [
        ("heart attack", "MESH:D009203", "problem"),
        ("Iron-deficiency anaemia", "MESH:D018798", "problem"),
        ("Sjögren\u2019s syndrome", "MESH:D012859", "problem"),
        ("acute myeloid leukemia", "MESH:D015470", "problem"),
        ("semaglutide", "MESH:C000591245", "chemical"),
        ("insulin", "MESH:D007328", "chemical"),
        ("MRI", "MESH:D008279", "test"),
        ("coronary artery bypass grafting", "MESH:D001026", "procedure"),
        ("stent", "MESH:D015607", "device"),
        ("small bowel", "MESH:D007421", "anatomy"),
        ("E. coli", "MESH:D004926", "organism"),
        ("troponin", "MESH:D014336", "protein"),
        ("palpitations", "MEDSIFT:palpitations", "problem"),
    ],
)
def test_a_name_has_its_id_and_type(vocabulary, named, name, curie, kind):
    concept = vocabulary.concept(named(name))
    assert (concept.id, concept.type) == (curie, kind)


def test_every_descriptor_is_there_under_a_key_of_its_own(vocabulary):
    keys = [vocabulary.concept(number).key for number in range(len(vocabulary))]
    assert len(set(keys)) == len(keys)
    assert sum(key.startswith("MESH:D") and "#" not in key for key in keys) == 30764
    assert vocabulary.types.max() < len(TYPES)


def test_all_names_lists_each_concepts_names(vocabulary, named):
    names, concepts, priorities = vocabulary.all_names()
    assert len(names) == len(concepts) == len(priorities)
    assert [names[place] for place in np.flatnonzero(concepts == named("CHF"))] == vocabulary.names(named("CHF"))


def test_a_cross_reference_leads_to_its_concept(vocabulary, named):
    assert "MONDO:0005068" in vocabulary.xrefs(named("heart attack"))
    for curie in ("MONDO:0005068", "mesh:D009203", "SNOMEDCT:22298006", "UMLS:C0027051", "ICD10CM:I21"):
        assert vocabulary.number(curie) == named("heart attack")
    assert vocabulary.number("MESH:D999999") is None


@pytest.mark.parametrize(
    ("text", "heading"),
    [
        ("Neoplasms, Lung", "Lung Neoplasms"),
        ("lung cancer", "Lung Neoplasms"),
        ("diabetes mellitus, type 2", "Diabetes Mellitus, Type 2"),
        ("Steroids", "Steroids"),
        ("Dialysis", "Dialysis"),
    ],
)
def test_a_heading_is_found_by_its_name_or_an_entry_term(vocabulary, text, heading):
    assert vocabulary.concept(vocabulary.heading(text)).name == heading


def test_what_is_not_in_mesh_has_no_heading(vocabulary):
    assert vocabulary.heading("palpitations") is None


@pytest.mark.parametrize(
    ("text", "first"),
    [
        ("chrons disease", "Crohn Disease"),
        ("atrial fibril", "Atrial Fibrillation"),
        ("infarction myocardial", "Myocardial Infarction"),
        ("metformine", "Metformin"),
        ("AIDS", "Acquired Immunodeficiency Syndrome"),
    ],
)
def test_find_offers_the_likeliest_first(vocabulary, text, first):
    assert vocabulary.find(text, 3)[0].name == first


@pytest.mark.parametrize("text", ["", " ", "?!", "\0", "\ud800", "zzqxj", "x" * 100_000])
def test_find_offers_nothing_for_nonsense(vocabulary, text):
    assert vocabulary.find(text, 3) == []


@given(st.integers(0, 50_000), st.booleans())
def test_descendants_agree_with_a_plain_search(vocabulary, number, strict):
    number = [*vocabulary.parents(number), number][0]
    expected, queue = {number: 0}, [number]
    for reached in queue:
        for child in vocabulary.children(reached, strict):
            if child not in expected:
                expected[child] = expected[reached] + 1
                queue.append(child)
    numbers, distances = vocabulary.descendants(number, strict)
    assert numbers[0] == number
    assert sorted(zip(numbers.tolist(), distances.tolist(), strict=True)) == sorted(expected.items())
    assert numbers[-1] == number or number in vocabulary.ancestors(int(numbers[-1]), strict)


def test_an_excluded_concept_takes_its_subtypes_with_it(vocabulary, named):
    kept, _ = vocabulary.descendants(named("anticoagulant"), True, frozenset({named("DOAC")}))
    assert named("warfarin") in kept
    assert named("apixaban") not in kept  # though it is also reached as a factor Xa inhibitor


def test_a_route_explains_membership(vocabulary, named):
    route = vocabulary.route(named("apixaban"), named("anticoagulant"))
    assert [vocabulary.concept(n).name for n in route] == ["apixaban", "direct oral anticoagulants", "Anticoagulants"]
    assert vocabulary.route(named("aspirin"), named("anticoagulant")) == []


def test_a_copy_opens_as_the_same_vocabulary(vocabulary, tmp_path):
    (tmp_path / "copy").write_bytes(vocabulary.path.read_bytes())
    copy = Vocabulary.open(tmp_path / "copy")
    assert (copy.fingerprint, len(copy), copy.sources["MeSH"]) == (vocabulary.fingerprint, len(vocabulary), "2024")


def test_another_kind_of_file_is_refused(tmp_path):
    write_arrays(tmp_path / "other", {"numbers": np.arange(3)})
    with pytest.raises(MedsiftError, match="not a vocabulary"):
        Vocabulary.open(tmp_path / "other")


def test_opening_loads_neither_numba_nor_the_compiler(vocabulary):
    code = "import sys; from medsift.ontology.vocabulary import Vocabulary as V; V.builtin(); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "medsift.ontology.vocabulary" in loaded
    assert not {"numba", "rapidfuzz", "medsift.ontology.compiler"} & set(loaded)


@pytest.mark.parametrize(
    ("typed", "name"),
    [("chrons disease", "Crohn Disease"), ("crones disease", "Crohn Disease"), ("sorisis", "Psoriasis")],
)
def test_a_name_that_sounds_like_the_text_comes_first(vocabulary, typed, name):
    assert vocabulary.find(typed, 1)[0].name == name
