"""The fast lexical path against the formula written out, and against two other implementations."""

import math
import random

import bm25s
import numpy as np
import pytest
import rank_bm25
from hypothesis import given, settings
from hypothesis import strategies as st

import medsift
from medsift import Bm25f, Settings

WORDS = [f"w{rank}x" for rank in range(300)]
FIELDS = ("title", "abstract", "text")


def words(rng, most):
    return rng.choices(WORDS, [1 / (rank + 1) for rank in range(len(WORDS))], k=rng.randint(0, most))


def article(rng, id, most):
    return {"id": id, **{field: " ".join(words(rng, size)) for field, size in zip(FIELDS, (6, 10, most), strict=True)}}


@pytest.fixture(scope="module", params=["one segment", "segments with replaced documents"])
def collection(request, tmp_path_factory):
    rng, folder = random.Random(1), tmp_path_factory.mktemp("bm25f") / "index"
    batches = [[article(rng, str(id), 60) for id in range(1500)]]
    if request.param != "one segment":
        batches.append([article(rng, str(id), 150) for id in range(1400, 1650)])
        batches.append([article(rng, str(id), 5) for id in range(0, 1650, 50)])
    for batch in batches:
        index = medsift.Index.build(folder, batch, vectors=False)
    assert index.info()["segments"] == len(batches)
    return index, {row["id"]: {field: row[field].split() for field in FIELDS} for batch in batches for row in batch}


def plain_bm25f(documents, query, scoring):
    lengths = {field: [len(own[field]) for own in documents.values() if own[field]] for field in FIELDS}
    average = {field: sum(own) / len(own) for field, own in lengths.items()}
    scores = dict.fromkeys(documents, 0.0)
    for word in query:
        holders = [id for id, own in documents.items() if any(word in own[field] for field in FIELDS)]
        idf = math.log(1 + (len(documents) - len(holders) + 0.5) / (len(holders) + 0.5))
        for id in holders:
            frequency = sum(
                getattr(scoring, field) * own.count(word) / (1 - scoring.b + scoring.b * len(own) / average[field])
                for field, own in documents[id].items()
                if own
            )
            scores[id] += idf * frequency / (scoring.k1 + frequency) if frequency else 0
    return {id: score for id, score in scores.items() if score}


amounts = st.sampled_from([0.0, 0.5, 1.0, 1.1, 2.0, 7.0])
scorings = st.just(Bm25f()) | st.builds(
    Bm25f, amounts, st.sampled_from([0.0, 0.6, 0.75, 1.0]), amounts, amounts, amounts
)


@settings(max_examples=120)
@given(st.randoms(use_true_random=True), st.sampled_from([1, 3, 10, 200, 5000]), scorings, st.sampled_from([2, 6, 40]))
def test_top_k_and_scores_are_those_of_plain_bm25f(collection, rng, k, scoring, most_words):
    index, documents = collection
    query = [*words(rng, most_words), rng.choice([*WORDS, "unseen"])]
    expected = plain_bm25f(documents, query, scoring)
    hits = index.search(" ".join(query), k, "lexical", settings=Settings(words=scoring))
    assert [hit.score for hit in hits] == pytest.approx(sorted(expected.values(), reverse=True)[:k], rel=1e-9)
    assert [hit.score for hit in hits] == pytest.approx([expected[hit.id] for hit in hits], rel=1e-9)
    assert len({hit.id for hit in hits}) == len(hits)
    assert hits.total == len(expected)


@pytest.fixture
def one_field(index_of):
    rng = random.Random(2)
    corpus = [[*words(rng, 50), "w0x"] for _ in range(400)]
    index = index_of(*map(" ".join, corpus), kind="article")

    def scores(query):
        found = np.zeros(len(corpus))
        for hit in index.search(" ".join(query), len(corpus), "lexical"):
            found[int(hit.id)] = hit.score
        return found

    return corpus, [[*words(rng, 6), "w7x"] for _ in range(20)], scores


def test_scores_agree_with_bm25s(one_field):
    corpus, queries, scores = one_field
    peer = bm25s.BM25(method="lucene", k1=Bm25f().k1, b=Bm25f().b)
    peer.index(corpus, show_progress=False)
    for query in queries:
        np.testing.assert_allclose(scores(query), peer.get_scores(query), rtol=1e-5)


def test_scores_agree_with_rank_bm25_given_the_same_idf(one_field):
    corpus, queries, scores = one_field
    peer = rank_bm25.BM25Okapi(corpus, k1=Bm25f().k1, b=Bm25f().b)
    for word in peer.idf:
        holding = sum(word in document for document in corpus)
        peer.idf[word] = math.log(1 + (len(corpus) - holding + 0.5) / (holding + 0.5))
    for query in queries:
        np.testing.assert_allclose(scores(query) * (Bm25f().k1 + 1), peer.get_scores(query), rtol=1e-9)
