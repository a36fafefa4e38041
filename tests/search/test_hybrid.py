import numpy as np
import pytest

import medsift
from medsift import Settings
from medsift.api.evaluation import read_qrels, read_topics
from medsift.indexer.encoder import DEFAULT_MODEL, load_encoder
from medsift.indexer.passages import passages
from medsift.search import dense
from medsift.search.fusion import contributions, from_neighbours


@pytest.fixture(scope="module")
def medlars(data, tmp_path_factory):
    folder = data / "retrieval" / "medlars"
    topics = [(topic.id, topic.text) for topic in read_topics(folder / "queries.jsonl")]
    return (
        medsift.Index.build(tmp_path_factory.mktemp("medlars") / "index", folder),
        topics,
        read_qrels(folder / "qrels" / "test.tsv"),
    )


def ndcg(medlars, mode, **settings):
    index, topics, qrels = medlars
    run = {topic: dict(ranking) for topic, ranking in index.run(topics, 10, mode, settings=Settings(**settings))}
    return medsift.evaluate(qrels, run, "ndcg_cut.10", complete=True)["ndcg_cut_10"]


def test_fusion_beats_each_mode_on_a_real_collection(medlars):
    assert ndcg(medlars, "hybrid") > max(0.8, *(ndcg(medlars, mode) for mode in ("lexical", "ontology", "dense")))
    assert min(ndcg(medlars, "hybrid", fusion=fusion) for fusion in ("rrf", "score-rank")) > ndcg(medlars, "lexical")


def test_a_deeper_ranking_begins_with_the_shallower(medlars):
    index, topics, _ = medlars
    for _, text in topics[:5]:
        deep = [(hit.id, hit.score) for hit in index.search(text, 1000)]
        assert len(dict(deep)) == 1000
        assert [score for _, score in deep] == sorted((score for _, score in deep), reverse=True)
        assert [(hit.id, hit.score) for hit in index.search(text, 10)] == deep[:10]


@pytest.mark.parametrize("where", [None, "NOT id:1*"])
def test_faiss_with_rescoring_finds_what_exact_search_does(medlars, monkeypatch, where):
    index, topics, _ = medlars
    queries = [text for _, text in topics] + [index.document(str(id)).text[:80] for id in range(1, 1000, 10)]
    monkeypatch.setattr(dense, "EXACT_PASSAGES", 10**9)
    exact = [{hit.id for hit in index.search(query, mode="dense", plain=True, where=where)} for query in queries]
    monkeypatch.setattr(dense, "EXACT_PASSAGES", 0)
    monkeypatch.setattr(dense, "_CANDIDATES", 30)  # still a larger share than on any large index
    assert len(index._engine.vectors.parts[0].shard.codes)
    found = [{hit.id for hit in index.search(query, mode="dense", plain=True, where=where)} for query in queries]
    assert np.mean([len(one & other) / 10 for one, other in zip(exact, found, strict=True)]) >= 0.98


def test_a_similarity_is_that_of_the_float_vectors(sample_index):
    encoder = load_encoder(DEFAULT_MODEL)
    for hit in sample_index.search("stroke prevention", 5, "dense", where="kind:article"):
        each = encoder.encode_passages(passages(hit.title, hit.text)) @ encoder.encode_query("stroke prevention")
        assert hit.score == pytest.approx((each.max() + each.mean()) / 2, abs=1e-4)


def test_a_hit_found_only_by_meaning_is_marked_and_not_counted(index_of):
    hits = index_of("The puppy was adopted.", "A dog barked.", kind="article", vectors=True).search("dog")
    assert ([(hit.id, hit.related) for hit in hits], hits.total) == ([("1", False), ("0", True)], 1)


def test_a_document_still_without_its_vector_is_not_buried(index_of):
    index = index_of("Gout of the toe.", "Foot pain.", "Swollen toe.", kind="article", vectors=True)
    index.add([{"id": "new", "title": "Gout", "text": "Gout."}], vectors=False)
    assert index.search("gout")[0].id == "new"


def test_fusion_formulas():
    scores, weights = np.array([[4.0, 2.0, 0.0], [1.0, 3.0, 2.0]]), np.ones(2)
    np.testing.assert_allclose(2 * contributions(scores, weights, "minmax", 2), [[1, 0, -1], [-1, 1, 0]])
    np.testing.assert_allclose(
        2 / 61 * contributions(scores, weights, "rrf", 2), [[1 / 61, 1 / 62, 0], [1 / 63, 1 / 61, 1 / 62]]
    )
    np.testing.assert_allclose(2 * contributions(scores, weights, "score-rank", 2), [[1, 1 / 4, 0], [1 / 9, 1, 1 / 3]])


def test_neighbours_are_the_most_similar():
    rng = np.random.default_rng(0)
    vectors, scores = rng.random((40, 8), np.float32), rng.random(40)
    similarities = vectors @ vectors.T
    np.fill_diagonal(similarities, -1)
    nearest = np.argsort(-similarities)[:, :5]
    expected = np.average(scores[nearest], axis=1, weights=np.take_along_axis(similarities, nearest, 1))
    np.testing.assert_allclose(from_neighbours(scores, vectors, 5), expected, rtol=1e-5)


def note(id, patient, text):
    return {"id": id, "patient_id": patient, "visit_id": f"v-{id}", "text": text}


@pytest.mark.parametrize("mode", ["lexical", "hybrid"])
def test_a_long_chart_gains_nothing(index_of, mode):
    copies = [note(f"c{at}", "long", "Seen for a sore knee, and a cold. Has mild asthma too.") for at in range(60)]
    hits = index_of(*copies, note("one", "short", "Asthma.")).search("asthma", 5, mode, unit="patient")
    assert hits.total == 2
    assert sorted(hit.id for hit in hits) == ["long", "short"]
    if mode == "lexical":
        assert hits[0].id == "short"


def test_a_patient_may_meet_a_question_in_different_notes(index_of):
    rows = [note("1", "both", "Has gout, and a cold."), note("2", "both", "Has asthma, and a cold.")]
    index = index_of(*rows, note("3", "one", "Gout. Gout."), note("4", "other", "Asthma. No gout."))
    assert index.search("patients with gout and asthma", unit="patient")[0].id == "both"
    assert [hit.id for hit in index.search("gout AND asthma", unit="patient")] == ["both"]
    assert not index.search("gout AND asthma", unit="visit")


@pytest.mark.parametrize(
    "assignment", ["words.b=2", "words.k1=-1", "depth=0", "depth=x", "nothing=1", "fusion=max", "smoothing=nan"]
)
def test_a_wrong_setting_is_refused(assignment):
    with pytest.raises(medsift.UsageError):
        Settings().changed(assignment)
