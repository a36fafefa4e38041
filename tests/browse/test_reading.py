import datetime

import pytest

from medsift.api.values import NotFoundError

NOTE = "HISTORY OF PRESENT ILLNESS: \U0001f600 Osteopenia. She denies chest pain.\n\nPLAN: Continue aspirin."


def test_a_document_has_sections_mentions_and_matches(index_of):
    text, codes = index_of({"id": "n", "text": NOTE, "codes": ["I10"]}).read("n", "chest pain").fields
    assert [(each.name, NOTE[each.start : each.start + 4]) for each in text.sections] == [
        ("history_of_present_illness", "HIST"),
        ("plan", "PLAN"),
    ]
    mentions = {NOTE[each.start : each.end]: each for each in text.mentions}
    assert (mentions["chest pain"].status, mentions["chest pain"].cue) == ("absent", "denies")
    assert "#" in mentions["Osteopenia"].key
    assert [(NOTE[each.start : each.end], each.status) for each in text.matches] == [("chest pain", "absent")]
    assert [(each.text, each.type) for each in codes.mentions] == [("I10", "problem")]


def test_a_timeline_has_first_and_last_dates(index_of):
    notes = {"2021-05-01": "Asthma. No gout.", "2020-01-01": "Asthma. Takes aspirin.", "2022-01-01": "No asthma."}
    index = index_of(*({"id": date, "patient_id": "p", "date": date, "text": text} for date, text in notes.items()))
    timeline = index.patient("p")
    assert [note.id for note in timeline.notes] == sorted(notes)
    (asthma,) = timeline.problems
    assert (asthma.first_date, asthma.last_date) == (datetime.date(2020, 1, 1), datetime.date(2021, 5, 1))
    assert [course.name for course in timeline.medications] == ["Aspirin"]
    with pytest.raises(NotFoundError):
        index.patient("q")


def test_the_vocabulary_counts_what_a_search_finds(charts):
    roots = charts.concepts.roots()
    assert "Cardiovascular Diseases" in [root.term.name for root in roots]
    for root in roots[::3]:
        entry = charts.concepts.entry(root.term.key)
        assert entry.own <= entry.with_subtypes <= entry.term.documents == charts.search(entry.query).total
        assert all(child.term.documents <= entry.term.documents for child in entry.children)


def test_completion_goes_by_the_documents(index_of):
    concepts = index_of("Pneumothorax.", "Pneumothorax again.", "Pneumonia.", "No pneumoconiosis.").concepts
    assert [(each.text, each.term.documents) for each in concepts.complete("pneumo", 2)] == [
        ("Pneumothorax", 2),
        ("Pneumonia", 1),
    ]
    assert concepts.complete("heart att")[0].term.name == "Myocardial Infarction"
    best = concepts.complete_last("women with pneumo")[0]
    assert (best.text, best.start) == ("Pneumothorax", 11)
    assert concepts.complete(" ") == concepts.complete("qqqq") == concepts.complete_last("") == []
