import pytest

import medsift
from medsift.api.values import NotFoundError, Progress
from medsift.errors import QueryError, UsageError
from medsift.review.agreement import cohens_kappa, proportion
from medsift.review.erasure import erase


@pytest.fixture
def index(index_of):
    """The even patients have asthma."""
    index = index_of(
        *(
            {
                "id": f"note-{n}",
                "patient_id": f"mrn-{n}",
                "text": f"A {20 + 10 * n}-year-old woman with {'gout' if n % 2 else 'asthma'}.",
            }
            for n in range(8)
        )
    )
    index.save_cohort("asthma", index.cohort("asthma"), "ann")
    return index


def test_rows_of_criteria_are_steps(index):
    cohort = index.cohort(index.criteria(["women over 35", " ", "asthma or gout"], ["gout", "age over 70"]))
    assert [step.remaining for step in cohort.attrition] == [6, 6, 3, 2]
    assert index.cohort(cohort.reading).ids == cohort.ids == ["mrn-2", "mrn-4"]
    assert [(each.excludes, each.row) for each in cohort.criteria][2] == (True, '"Gout"[concept]')
    summary = cohort.demographics
    assert (summary.sex["female"], summary.ages["40\u201349"], summary.median_age) == (2, 1, 50)
    assert len(index.cohort(index.criteria([]))) == 8
    with pytest.raises(QueryError, match="exclusion 2"):
        index.criteria(["asthma"], ["gout", "(a AND"])


def test_progress_survives_reopening_and_indexing(index):
    queue = index.review("asthma")
    queue.decide("mrn-0", "include", "ann")
    queue.decide("mrn-4", "unsure", "ann", "see the letter")
    with pytest.raises(NotFoundError):
        queue.decide("mrn-1", "include", "ann")
    index.add([{"id": "new", "patient_id": "mrn-1", "text": "Asthma."}], vectors=False)
    queue = medsift.Index.open(index.path).review("asthma")
    assert queue.progress == Progress(5, 1, 0, 1, 3)
    assert (queue.next(), queue.next("mrn-2"), queue.next("mrn-6")) == ("mrn-1", "mrn-6", "mrn-1")
    assert b"mrn-4,unsure,ann,see the letter" in queue.to_csv()
    queue.undo("mrn-0")
    assert queue.next() == "mrn-0"


def test_a_validation_is_blind_until_both_have_finished(index):
    check = index.validations.create("check", "asthma", ["ann", "bob"], matches=3, non_matches=2, seed=7)
    assert check.ids == index.validations.create("again", "asthma", ["ann", "bob"], 3, 2, seed=7).ids
    assert check.ids != index.validations.create("other", "asthma", ["ann", "bob"], 3, 2, seed=8).ids
    matched = [id for id in check.ids if int(id[-1]) % 2 == 0]
    assert (len(matched), len(check.ids)) == (3, 5)
    for attempt in (
        check.to_csv,
        lambda: check.decide(matched[0], "include", "eve"),
        lambda: check.settle(matched[0], "include", "eve"),
    ):
        with pytest.raises(UsageError):
            attempt()
    for reviewer, included in (("ann", matched), ("bob", matched[1:])):
        assert check.report() is None and check.decisions(reviewer) == {}
        while id := check.next(reviewer):
            check.decide(id, "include" if id in included else "exclude", reviewer)
    report = index.validations.get("check").report()
    assert (report.ppv.value, report.npv.total, report.unresolved, report.agreement) == (1, 2, (matched[0],), 0.8)
    check.settle(matched[0], "exclude", "eve")
    assert (check.report().ppv.count, check.report().ppv.total, check.report().kappa) == (2, 3, report.kappa)
    assert f"{matched[0]},yes,include,,exclude,,exclude".encode() in check.to_csv()
    with pytest.raises(UsageError):
        check.decide(matched[0], "include", "bob")


def test_the_statistics_match_worked_examples():
    interval = proportion([True] * 81 + [False] * 182)  # Newcombe 1998, the score method
    assert (interval.low, interval.high) == pytest.approx((0.2553, 0.3662), abs=1e-4)
    assert cohens_kappa("y" * 25 + "n" * 25, "y" * 20 + "n" * 5 + "y" * 10 + "n" * 15) == pytest.approx(0.4)
    assert cohens_kappa("yy", "yy") is proportion([]) is None


def test_judgements_are_qrels(index):
    for id, grade in (("note-0", 2), ("note-1", 0), ("note-2", 1), ("note-2", None)):
        index.judgements.set("7", id, grade, "ann", "asthma")
    assert index.judgements.to_qrels() == b"7 0 note-0 2\n7 0 note-1 0\n"
    assert [(each.query, each.judged, each.relevant) for each in index.judgements.topics()] == [("asthma", 2, 1)]
    with pytest.raises(UsageError):
        index.judgements.set("two words", "note-0", 1, "ann")


def test_history_is_each_users_own(index):
    for user, query in [("ann", str(n)) for n in range(205)] + [("bob", "gout"), ("ann", "100")]:
        index.history.add(user, query)
    assert [each.query for each in index.history.recent("ann", 2)] == ["100", "204"]
    assert len(index.history.recent("ann", 999)) == 200
    index.history.clear("ann")
    assert (index.history.recent("ann"), len(index.history.recent("bob"))) == ([], 1)


def test_erasure_leaves_no_trace_while_a_server_has_the_file_open(index):
    check = index.validations.create("check", "asthma", ["ann", "bob"])
    index.save_cohort("notes", index.cohort("asthma NOT patient_id:mrn-2", unit="document"))
    for n in (0, 2, 4):
        note, patient, comment = f"note-{n}", f"mrn-{n}", f"secret-{n} " * 900
        index.marks.set(note, "text", 0, 1, "unknown", "ann", comment)
        index.judgements.set("1", note, 1, "ann")
        index.review("asthma").decide(patient, "include", "ann", comment)
        check.decide(patient, "include", "ann", comment)
        index.history.add("ann", f"patient_id:{patient}", f"like={note}")
        index.audit.record("ann", "read", f"patient_id:{patient}", [note, patient])
    erase(index.path, ["note-0", "note-2"], ["mrn-0", "mrn-2"])
    stored = b"".join(path.read_bytes() for path in index.path.glob("review.*"))
    for word in ("note", "mrn", "secret"):
        assert [f"{word}-{n}".encode() in stored for n in (0, 2, 4)] == [False, False, True]
    assert [each.ids for each in index.saved_cohorts()] == [["mrn-4", "mrn-6"], ["note-4", "note-6"]]
    assert [entry.ids for entry in index.audit.entries()] == [("note-4", "mrn-4"), *[("erased", "erased")] * 2]


def test_erasure_finds_a_patient_in_the_names_of_their_visits(index_of):
    index = index_of(*({"id": f"n{n}", "patient_id": f"mrn-{n}", "visit_id": "1", "text": "Asthma."} for n in (1, 10)))
    index.audit.record("ann", "export", "asthma", index.cohort("asthma", unit="visit").ids)
    erase(index.path, ["n1"], ["mrn-1"])
    assert index.audit.entries()[0].ids == ("erased", "mrn-10/1")


@pytest.mark.parametrize("query", ["asthma AND patient_id!=mrn-2", "asthma NOT patient_id:MRN-2"])
def test_erasure_finds_an_id_however_a_filter_spells_it(index, query):
    index.save_cohort("others", index.cohort(query))
    index.history.add("ann", query)
    index.audit.record("ann", "search", query)
    erase(index.path, [], ["mrn-2"])
    assert b"mrn-2" not in b"".join(path.read_bytes() for path in index.path.glob("review.*")).lower()
