"""What search engines are known to get wrong."""

import pytest

from medsift.corpora.reading import read_records

MODES = ["lexical", "concept", "ontology", "dense", "hybrid"]


def ids(hits):
    return [hit.id for hit in hits]


@pytest.mark.parametrize("query", ["fever days:", 'fever "days', "fever (days", "fever days) 100% [", "fever?"])
@pytest.mark.parametrize("mode", ["lexical", "hybrid"])
def test_stray_punctuation_is_text(index_of, query, mode):
    assert index_of("Cough.", "Fever for three days.").search(query, mode=mode)[0].id == "1"


@pytest.mark.parametrize("query", ["", "  ", "?!", "😊", "\0", "\ud800"])
@pytest.mark.parametrize("mode", MODES)
def test_a_query_without_words_finds_nothing(sample_index, query, mode):
    hits = sample_index.search(query, mode=mode)
    assert (len(hits), hits.total) == (0, 0)


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("query", ['"chest pain"', "\u201cchest pain\u201d"])
def test_a_phrase_is_only_that_phrase(index_of, mode, query):
    texts = ["He has chest pain.", "Pain chest.", "Chest wall pain.", "A rash on the chest. Pain is mild."]
    hits = index_of(*texts, vectors=True).search(query, mode=mode)
    assert (ids(hits), hits.total) == (["0"], 1)


@pytest.mark.parametrize("mode", ["lexical", "concept", "hybrid"])
@pytest.mark.parametrize(
    "names",
    [
        ("hepatitis C", "hepatitis B"),
        ("type 2 diabetes", "type 1 diabetes"),
        ("vitamin A", "vitamin D"),
        ("vitamin D", "vitamin A"),
    ],
)
def test_a_one_character_token_counts(index_of, names, mode):
    assert index_of(*(f"Seen about {name}." for name in names)).search(names[1], mode=mode)[0].id == "1"


def test_a_misspelling_gets_an_offer(index_of):
    index = index_of("Crohn's disease of the ileum.", "Heart disease.")
    assert "crohn" in index.search("chrons disease").suggestion.lower()
    assert index.search("heart disease").suggestion is None


def test_a_term_in_half_or_all_of_the_documents_scores(index_of):
    index = index_of("fever cough", "fever rash")
    assert [hit.score > 0 for word in ("fever", "rash") for hit in index.search(word, mode="lexical")] == [True] * 3


@pytest.mark.parametrize("mode", ["lexical", "concept", "ontology"])
def test_no_padding_with_non_matches(index_of, mode):
    assert ids(index_of("Asthma.", "Gout.", "Acne.").search("gout", mode=mode)) == ["1"]


@pytest.mark.parametrize("mode", MODES)
def test_a_filter_applies_before_the_cut(index_of, mode):
    rows = [{"id": f"new{at}", "text": "Asthma. Asthma attack.", "date": "2023-01-01"} for at in range(300)]
    rows += [
        {"id": f"old{at}", "text": "Knee surgery went well. Also has asthma.", "date": "2001-05-05"} for at in range(4)
    ]
    index = index_of(*rows, vectors=True)
    for hits in (index.search("asthma", 3, mode, where="date:2001"), index.search("asthma AND date:2001", 3, mode)):
        assert ([id[:3] for id in ids(hits)], hits.total) == (["old"] * 3, 4)


def test_a_query_of_filters_alone_lists_the_matches(index_of):
    index = index_of({"id": "a", "text": "x", "type": "Radiology"}, {"id": "b", "text": "y", "type": "clinic"})
    assert ids(index.search("type:radiology")) == ["a"]


def test_expansion_has_no_limit(index_of):
    index = index_of("Glioblastoma.", "Hairy cell leukemia.", "Wilms tumor.", "Asthma.")
    assert sorted(ids(index.search("neoplasms", mode="ontology"))) == ["0", "1", "2"]


def test_a_descendant_counts_for_less_than_the_concept(index_of):
    hits = index_of("Takes apixaban.", "Takes anticoagulants.", "Takes aspirin.").search(
        "anticoagulant", mode="ontology"
    )
    assert ids(hits) == ["1", "0"]
    assert "apixaban is an anticoagulant" in hits[1].explanation


def test_a_synonym_is_found(index_of):
    assert ids(index_of("Acute myocardial infarction.", "Panic attack.").search("heart attack", mode="concept")) == [
        "0"
    ]


@pytest.mark.parametrize("mode", MODES)
def test_a_whole_abstract_is_a_query(sample_index, sample, mode):
    article = next(record.document for record in read_records(sample / "articles.jsonl"))
    assert article.id in ids(sample_index.search(article.text, 3, mode))


@pytest.mark.parametrize("mode", ["lexical", "hybrid"])
def test_highlights_land_on_the_original_characters(index_of, mode):
    text = "Café visit 😊 went well.\r\n\r\nCafe\u0301 again 👩‍⚕️,\r\nthen a bad Migraine\u2019s aura."
    hit = index_of(text).search("migraine", mode=mode)[0]
    assert text[hit.excerpt.start :].startswith(hit.snippet)
    assert [hit.snippet[mark.start : mark.end][:8] for mark in hit.highlights] == ["Migraine"]


def test_a_snippet_shows_the_affirmed_mention_of_a_long_note(index_of):
    hit = index_of("No pneumothorax then. " + "The weather was fine. " * 500 + "Now a small pneumothorax.").search(
        "pneumothorax"
    )[0]
    assert hit.snippet == "Now a small pneumothorax."


@pytest.mark.parametrize("mode", ["lexical", "concept", "ontology"])
def test_what_a_note_denies_does_not_rank_but_an_article_counts_it(index_of, mode):
    texts = ["No pneumothorax.", "Small pneumothorax.", "Her mother had a pneumothorax."]
    assert ids(index_of(*texts).search("pneumothorax", mode=mode)) == ["1"]
    assert len(index_of(*texts, kind="article").search("pneumothorax", mode=mode)) == 3


def test_vectors_hold_only_what_a_note_affirms(index_of):
    index = index_of("No pneumothorax. Knee pain.", "Knee pain.", "The right lung has collapsed.", vectors=True)
    hits = index.search("pneumothorax", mode="dense")
    assert hits[0].id == "2"
    assert hits[1].score == hits[2].score


def test_a_quoted_phrase_may_hold_its_own_negation(index_of):
    assert ids(index_of("No pneumothorax.", "Small pneumothorax.").search('"no pneumothorax"')) == ["0"]


def test_truncation_matches_spellings_not_stems(index_of):
    index = index_of("imaging", "image", "imagined", "other", kind="article")
    assert sorted(ids(index.search("imagin*"))) == ["0", "2"]
