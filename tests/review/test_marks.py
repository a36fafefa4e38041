import sqlite3
from concurrent.futures import ThreadPoolExecutor

import pytest

import medsift
from medsift.errors import UsageError
from medsift.indexer.folder import writing

NOTES = [
    {"id": "a", "patient_id": "1", "text": "Has asthma and gout. HbA1c is 10%. The aorta is tortuous."},
    {"id": "b", "patient_id": "2", "text": "Has asthma."},
]


def mark_evidence(index, criteria, verdict="incorrect"):
    (item,) = index.cohort(criteria).member("1").findings[0].evidence
    return index.marks.set(item.document_id, item.field, item.start, item.end, verdict, "ann")


def test_an_incorrect_mention_stops_admitting_at_once_everywhere(index_of, medsift_cli):
    index = index_of(*NOTES)
    other = medsift.Index.open(index.path)
    assert other.search("has").facets()[0].values[0].count == 2
    mark = mark_evidence(index, "asthma")
    assert other.cohort("asthma").ids == ["2"]
    assert other.cohort("gout without asthma").ids == ["1"]
    assert [hit.id for hit in other.search("asthma[concept] OR asthm*")] == ["b"]
    assert other.strategy("asthma[concept]")[0].count == other.search("has").facets()[0].values[0].count == 1
    assert "Asthma" not in [course.name for course in other.patient("1").problems]
    assert other.read("a").fields[0].mentions[0].mark == mark
    assert medsift_cli("cohort", index.path, "asthma", "--ids").out == "2\n"
    assert b"asthma,incorrect,ann" in other.marks.to_csv()
    index.marks.set("a", "text", mark.start, mark.end, "correct", "bob")
    assert other.cohort("asthma").ids == ["1", "2"]
    index.marks.clear("a", "text", mark.start, mark.end)
    assert other.marks.all() == []


@pytest.mark.parametrize("criteria", ["hba1c > 9", "tortuous aorta", "asthma NEAR gout", '"and gout"[tw]'])
def test_any_evidence_can_be_struck(index_of, criteria):
    index = index_of(*NOTES)
    mark_evidence(index, criteria)
    assert index.cohort(criteria).ids == []


def test_a_mark_lasts_as_long_as_the_text(index_of):
    index = index_of(*NOTES)
    mark_evidence(index, "asthma")
    index.add([NOTES[0] | {"type": "letter"}], vectors=False)
    assert index.cohort("asthma").ids == ["2"]
    index.add([NOTES[0] | {"text": "Has asthma, for sure."}], vectors=False)
    assert (index.cohort("asthma").ids, index.marks.all()) == (["1", "2"], [])


@pytest.mark.parametrize(
    ("field", "start", "end"), [("text", 3, 4), ("text", -1, 4), ("text", 0, 999), ("title", 0, 1), ("x", 0, 3)]
)
def test_a_mark_needs_a_word(index_of, field, start, end):
    with pytest.raises(UsageError):
        index_of(*NOTES).marks.set("a", field, start, end, "incorrect", "ann")


def test_the_file_is_private_and_indexing_does_not_block_it(index_of):
    index = index_of(*NOTES)
    assert index.cohort("asthma").ids and not (index.path / "review.sqlite").exists()
    views = [medsift.Index.open(index.path) for _ in range(4)]
    with writing(index.path) as store, store.transaction(), ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda at: views[at % 4].audit.record("ann", "read", ids=[str(at)]), range(40)))
    assert len(index.audit.entries()) == 40
    assert {path.stat().st_mode & 0o777 for path in index.path.glob("review.*")} == {0o600}


def test_the_audit_trail_is_append_only(index_of):
    index = index_of(*NOTES)
    for user, id in (("ann", "a"), ("bob", "a"), ("ann", "b")):
        index.audit.record(user, "read", "=1+1", [id])
    assert [entry.serial for entry in index.audit.entries(user="ann")] == [3, 1]
    assert [entry.user for entry in index.audit.entries(id="a", before=2)] == ["ann"]
    assert b"'=1+1" in index.audit.to_csv()
    for statement in ("DELETE FROM audit", "UPDATE audit SET user = 'eve'"):
        with pytest.raises(sqlite3.IntegrityError):
            sqlite3.connect(index.path / "review.sqlite", isolation_level=None).execute(statement)
