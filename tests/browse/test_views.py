"""What lies outside a view changes nothing that it returns."""

import datetime

import pytest

import medsift
from medsift.api.values import NotFoundError, Study, plain
from medsift.errors import MedsiftError, UsageError

QUERIES = ["diabetes", "women with osteopenia", "osteoperosis", "hypertens* AND type:*", "asthma AND zebra"]


def everything(index, visible):
    seen = [index.counts, index.concepts.roots(), index.concepts.complete("os"), index.concepts.find("diabetes", 3)]
    seen += [index.read(visible, "pain"), index.search(like=visible), index.search("pain", relevant=[visible])]
    seen += [index.marks.all(), index.saved_cohorts(), index.judgements.topics(), index.history.recent("ann")]
    seen += [len(index.validations.all()), index.info()]
    for query in QUERIES:
        for options in ({}, {"unit": "patient", "collapse": True}, {"sort": "newest"}):
            found = index.search(query, **options)
            seen += [found.to_dict(explain=True), found.facets(), found.chips, found.loosenings, found.to_csv()]
        if index.has_notes:
            seen += [index.cohort(query).to_dict(evidence=True), index.cohort(query).to_bytes()]
    return plain(seen)


def work_on(index, note):
    index.marks.set(note["id"], "text", 0, 20, "incorrect", "ann", "private")
    index.save_cohort("all", index.cohort("id:*"))
    index.validations.create("check", "all", ["ann", "bob"])
    index.judgements.set("t1", note["id"], 1, "ann", "private")
    index.history.add("ann", "private")


def test_notes_change_nothing_for_a_reader_of_articles(index_of, rows):
    index, visible = index_of(*rows["articles"]), rows["articles"][0]["id"]
    before = everything(medsift.Index.open(index.path, ["article"]), visible)
    index.add(rows["notes"], vectors=False)
    work_on(index, rows["notes"][0])
    view = medsift.Index.open(index.path, ["article"])
    assert everything(view, visible) == before
    with pytest.raises(MedsiftError):
        view.cohort("diabetes")
    with pytest.raises(UsageError):
        view.audit.entries()


def test_notes_outside_a_study_change_nothing_in_it(index_of, rows):
    patients = frozenset(sorted({note["patient_id"] for note in rows["notes"]})[::2])
    last = sorted(note["date"] for note in rows["notes"])[45]
    inside = [note for note in rows["notes"] if note["patient_id"] in patients and note["date"] <= last]
    outside = [note for note in rows["notes"] if note not in inside]
    study = Study(patients, None, datetime.date.fromisoformat(last))
    alone, among = index_of(*inside), index_of(*rows["notes"])
    work_on(among, outside[0])
    view = medsift.Index.open(among.path, study=study)
    assert everything(view, inside[0]["id"]) == everything(medsift.Index.open(alone.path, study=study), inside[0]["id"])
    hidden = outside[0]["id"]
    for attempt in (
        lambda: view.read(hidden),
        lambda: view.search(like=hidden),
        lambda: view.patient(next(note["patient_id"] for note in outside if note["patient_id"] not in patients)),
        lambda: view.marks.set(hidden, "text", 0, 20, "correct", "bob"),
        lambda: view.judgements.set("t1", hidden, 1, "bob"),
        lambda: view.rerun_cohort("all"),
        lambda: view.validations.get("check"),
    ):
        with pytest.raises(NotFoundError):
            attempt()
    view.save_cohort("all", view.cohort("id:*"))
    assert view.rerun_cohort("all").joined == among.rerun_cohort("all").joined == []
