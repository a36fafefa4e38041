"""What replaces what."""

import itertools

import pytest

import medsift
from medsift import Document
from medsift.corpora.document import Record, Removal
from medsift.indexer.folder import writing
from medsift.indexer.writer import add_documents


@pytest.fixture
def apply(index_of):
    index = index_of()

    def run(*changes):
        with writing(index.path) as store:
            counts = add_documents(store, changes, (), None, None)
        index.refresh()
        return counts, {hit.id: hit.document for hit in index.search("id:*", 99)}

    run.index = index
    return run


def note(id, patient="p", replaces=()):
    return Record(Document(id, f"Gout {id}.", patient_id=patient), "notes", 1, replaces=replaces)


def article(id, *aliases, title="Gout and diet", **fields):
    document = Document(id, "", "article", title, **fields)
    return Record(document, "articles", 1, aliases, revises=True, from_pubmed=id.isdigit())


@pytest.mark.parametrize("order", [*itertools.permutations(range(3))])
def test_a_chain_of_replacements_leaves_the_last_in_any_order(apply, order):
    notes = [note("a"), note("b", replaces=("a",)), note("c", replaces=("b",))]
    assert [*apply(*(notes[at] for at in order))[1]] == ["c"]
    assert [*apply(notes[0])[1]] == ["c"]


@pytest.mark.parametrize("order", [1, -1])
def test_a_note_entered_in_error_stays_out(apply, order):
    assert apply(*[note("a"), Removal("a", "notes", 2, "p")][::order])[1] == {}


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("stranger", [note("b", "q", ("a",)), Removal("a", "notes", 2, "q")])
def test_another_patients_note_is_never_replaced(apply, order, stranger):
    with pytest.raises(medsift.InputError, match="another patient"):
        apply(*[note("a"), stranger][::order])


def test_a_request_to_delete_need_not_name_the_patient_but_a_deleted_citation_spares_notes(apply):
    with pytest.raises(medsift.InputError, match="--source"):
        apply(note("1"), Removal("1", "update", 1, kind="article"))
    assert apply(note("1"), Removal("1", "bundle", 1), note("1"))[1] == {}


def test_a_deleted_citation_leaves_and_may_be_reinstated(apply):
    counts, held = apply(article("1", "pmid:1"), *(Removal(id, "update", 1, kind="article") for id in "12"))
    assert (counts.removed, held) == (1, {})
    assert [*apply(article("1", "pmid:1"))[1]] == ["1"]


@pytest.mark.parametrize("order", [1, -1])
def test_one_article_from_two_databases_is_one_document(apply, order):
    pubmed = article("1", "pmid:1", "doi:10.1/x", codes=("*MESH:D006073 Gout/diet therapy",), metadata={"journal": "J"})
    embase = article(
        "L5", "doi:10.1/x", title="GOUT AND DIET.", abstract="Cherries.", metadata={"journal": "Other", "to": 1}
    )
    for _ in range(2):
        counts, held = apply(*[pubmed, embase][::order])
        assert ([*held], counts.merged) == (["1"], 1)
        assert (held["1"].abstract, held["1"].codes, held["1"].metadata) == (
            "Cherries.",
            pubmed.document.codes,
            {"journal": "J", "to": 1},
        )


def test_a_spare_record_does_not_undo_a_full_one(apply):
    apply(article("1", "pmid:1", abstract="Cherries.", codes=("MESH:D006073 Gout",)))
    held = apply(article("1", "pmid:1", title="Gout and diet, corrected", codes=("MESH: Gout",)))[1]["1"]
    assert (held.title, held.abstract, held.codes) == ("Gout and diet, corrected", "Cherries.", ("MESH:D006073 Gout",))


def test_a_shared_doi_does_not_join_different_articles(apply):
    held = apply(
        article("1", "pmid:1", "doi:10.1/x"),
        article("2", "pmid:2", "doi:10.1/x"),
        article("L", "doi:10.1/x", title="Acne in teens"),
    )[1]
    assert sorted(held) == ["1", "2", "L"]


def test_headings_are_concepts_and_words(apply):
    apply(
        article("major", title="A study", codes=("*MESH:D006333 Heart Failure/drug therapy",)),
        article("minor", title="Heart failure", codes=("MESH: Heart Failure", "*MESH:D006073 Gout")),
        article("none", title="Heart failure"),
    )

    def found(query):
        return sorted(hit.id for hit in apply.index.search(query, mode="lexical"))

    assert found("heart diseases[mh]") == ["major", "minor", "none"]
    assert found("heart failure[majr]") == ["major", "none"]
    assert (found('"drug therapy"'), found("mesh")) == (["major"], [])
