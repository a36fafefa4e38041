import csv
import io
import json
import random

import pytest

from medsift.api.values import Corrections, NotFoundError
from medsift.errors import QueryError, UsageError

FILLER = "She was seen in the clinic today and we went over her diet, her walking, her sleep and all of her tablets. "


def ids(results):
    return [hit.id for hit in results]


@pytest.mark.parametrize(
    "options", [{}, {"mode": "lexical"}, {"sort": "newest"}, {"collapse": True}, {"unit": "patient"}]
)
def test_pages_join_up(sample_index, options):
    whole = ids(sample_index.search("pain and diabetes", 200, **options))
    pages = [sample_index.search("pain and diabetes", 7, offset=at, **options) for at in range(0, len(whole), 7)]
    assert [id for page in pages for id in ids(page)] == whole
    assert [page.has_more for page in pages] == [True] * (len(pages) - 1) + [False]


def test_pages_join_up_far_past_the_head_of_the_ranking(index_of):
    chance, words = random.Random(1), f"{FILLER} asthma gout wheezing".split()
    index = index_of(*(" ".join(["pain", *chance.choices(words, k=chance.randint(3, 30))]) for _ in range(1300)))
    hits = [hit for at in range(0, 1300, 50) for hit in index.search("asthma pain", 50, offset=at)]
    assert len(set(ids(hits))) == 1300
    assert [hit.score for hit in hits] == sorted((hit.score for hit in hits), reverse=True)


def test_sorting_by_date_puts_the_undated_last(index_of):
    dated = [{"id": date, "text": "Asthma.", "date": date} for date in ("2020-01-01", "2022-01-01", "2021-01-01")]
    index = index_of("Asthma.", *dated, "Gout.")
    assert ids(index.search("asthma", sort="newest")) == ["2022-01-01", "2021-01-01", "2020-01-01", "0"]
    assert ids(index.search("asthma", sort="oldest")) == ["2020-01-01", "2021-01-01", "2022-01-01", "0"]


def test_copies_collapse_within_a_patient_only(index_of):
    text = f"Asthma. {FILLER}"
    notes = [("a", "1", text), ("b", "1", text + "Stable."), ("c", "2", text), ("d", "1", "Asthma is worse at night.")]
    index = index_of(*({"id": id, "patient_id": patient, "text": text} for id, patient, text in notes))
    found = index.search("asthma", mode="lexical", collapse=True)
    assert {hit.id: hit.duplicates for hit in found} == {"a": ("b",), "c": (), "d": ()}
    assert found.total == 4


def test_another_sense_can_be_picked(index_of):
    index = index_of("She has multiple sclerosis.", "She has mitral stenosis.")
    (chip,) = index.search("patients with MS").chips
    assert (chip.text, chip.start, chip.end, chip.concept.name) == ("MS", 14, 16, "Multiple Sclerosis")
    (mitral,) = (sense for sense in chip.senses if sense.name == "Mitral Valve Stenosis")
    found = index.search("patients with MS", corrections=Corrections(senses={chip.key: mitral.key}))
    assert (found[0].id, found.total) == ("1", 1)
    assert "Mitral Valve Stenosis" in found.reading
    assert (found.chips[0].concept, found.chips[0].senses[0]) == (mitral, chip.concept)


@pytest.mark.parametrize("query", ["beta blockers", '"beta blockers"[concept]'])
def test_a_descendant_can_be_unticked_and_a_concept_dropped(index_of, query):
    index = index_of("Takes metoprolol.", "Takes atenolol.", "Takes atenolol daily.", "Takes aspirin.")
    (chip,) = index.search(query).chips
    below = {each.name: each for each in chip.descendants}
    assert (below["Atenolol"].documents, below["Metoprolol"].documents, chip.concept.documents) == (2, 1, 3)
    found = index.search(query, corrections=Corrections(excluded=[below["Atenolol"].key]))
    assert (found.total, found[0].id) == (1, "0")
    assert [each.name for each in found.chips[0].descendants if not each.included] == ["Atenolol"]
    dropped = index.search(query, corrections=Corrections(dropped=[chip.key]))
    assert (dropped.total, dropped.chips[0].dropped) == (0, True)
    assert dropped.loosenings[0].description == "Undo the corrections"


@pytest.mark.parametrize("mode", ["hybrid", "lexical", "concept", "dense"])
def test_more_like_this(sample_index, mode):
    about = ids(sample_index.search("osteopenia OR osteoporosis", 50))
    found = sample_index.search(like=about[0], k=3, mode=mode)
    assert about[0] not in ids(found)
    assert set(ids(found)) & set(about)
    assert found[0].explanation


def test_relevant_hits_pull_their_like_up(index_of):
    index = index_of(
        "Pain with gout of the toe.", "Pain with angina on stairs.", "Pain, gout flare.", "Pain, angina again."
    )
    for marked, alike, other in (("0", "2", "3"), ("1", "3", "2")):
        order = ids(index.search("pain", relevant=[marked]))
        assert order.index(alike) < order.index(other)


def test_an_empty_result_says_what_to_loosen(index_of):
    notes = ["Asthma.", "Gout.", "Possible pneumonia."]
    index = index_of(*({"id": text, "patient_id": "1", "text": text, "sex": "F"} for text in notes))
    for query, where, advice in [
        ("asthma AND gout", None, "Let a patient meet the criteria in different notes"),
        ("asthma AND gout", None, 'Leave out "Gout"[concept]'),
        ("pneumonia[concept]", None, "Count possible findings"),
        ("asthma", "sex:male", "Remove the filter sex:male"),
        ('"gout asthma"', None, "Leave out the quotes"),
    ]:
        loosenings = index.search(query, where=where).loosenings
        assert advice in [each.description for each in loosenings]
        for each in loosenings:
            assert index.search(each.query, mode=each.mode, unit=each.unit, where=each.where).total == each.total > 0
    assert index.search("asthma").loosenings == []


@pytest.mark.parametrize(
    ("typed", "meant"),
    [("osteoperosis", "osteoporosis"), ("athsma in boys", "asthma in boys"), ("zebra", ""), ("gout", "")],
)
def test_a_slip_gets_a_suggestion_and_another_unknown_word_does_not(index_of, typed, meant):
    assert (index_of("Asthma in boys.").search(typed).suggestion or "").lower() == meant


def test_exports_are_safe_to_open(index_of):
    article = {
        "id": "1",
        "title": "=cmd() asthma\nER  - ",
        "abstract": "Asthma.",
        "date": "2020-03-04",
        "authors": ["Li A", "Ng B"],
    }
    found = index_of(article).search("asthma")
    (row,) = csv.DictReader(io.StringIO(found.to_csv().decode("utf-8-sig"), newline=""))
    assert (row["rank"], row["title"][:7]) == ("1", "'=cmd()")
    lines = found.to_ris().decode().splitlines()
    assert (lines[0], lines[-1], lines.count("ER  - ")) == ("TY  - JOUR", "ER  - ", 1)
    assert {"AU  - Li A", "AU  - Ng B", "PY  - 2020", "AB  - Asthma."} <= set(lines)


@pytest.mark.parametrize(
    ("options", "error"),
    [
        ({"offset": -1}, UsageError),
        ({"sort": "date"}, UsageError),
        ({"like": "nothing"}, NotFoundError),
        ({"relevant": "n1"}, UsageError),
        ({"corrections": Corrections(dropped=["MESH:nothing"])}, QueryError),
    ],
)
def test_mistakes_are_named(charts, options, error):
    with pytest.raises(error):
        charts.search("asthma", **options)


def test_the_command_line_finds_by_example_and_audits_its_export(index_of, medsift_cli, tmp_path):
    index = index_of("Gout of the toe.", "Gout flare.", "Asthma.")
    found = json.loads(medsift_cli("search", index.path, "--like", "0", "--json", "--facets").out)
    assert [hit["id"] for hit in found["hits"]] == ["1"]
    assert found["facets"][0]["values"][0]["label"] == "Gout"
    assert medsift_cli("search", index.path, "asthma", "-o", tmp_path / "hits.csv").status == 0
    assert (tmp_path / "hits.csv").stat().st_mode & 0o777 == 0o600
    assert medsift_cli("cohort", index.path, "gout", "-o", tmp_path / "cohort.csv").status == 0
    assert [(entry.action, entry.ids) for entry in index.audit.entries()] == [
        ("export", ("0", "1")),
        ("export", ("2",)),
    ]
