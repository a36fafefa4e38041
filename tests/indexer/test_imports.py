"""No import loses what an earlier one gave, or does so in silence."""

import datetime
import itertools
import math

import pytest

import medsift
from medsift import Document
from medsift.indexer.analysis import _age_column

PUBMED = """PMID- 101
TI  - Digoxin in heart failure.
AB  - Admissions fell.
DP  - 2020 Mar 14
AU  - Smith J
PT  - Randomized Controlled Trial
JT  - European heart journal
MH  - *Heart Failure
OT  - foxglove
"""
EMBASE = """TY  - JOUR
DB  - Embase
C5  - 101
TI  - Digoxin in HF
PY  - 2020
JO  - Eur Heart J
KW  - inotropism
ER  -
"""
CSV = "PMID,Title,First Author,Journal/Book,Publication Year\n101,Digoxin in heart failure,Smith J,Eur Heart J,2020\n"
ROW = '{"pmid": 101, "title": "Digoxin", "included": "yes"}\n'


def ris(title, **tags):
    return "".join(f"{tag}  - {value}\n" for tag, value in {"TY": "JOUR", "TI": title, **tags, "ER": ""}.items())


@pytest.fixture
def add(index_of, tmp_path):
    """Indexes files in one run. Gives the counts, and the documents by id."""
    index = index_of()

    def run(**files):
        for name, content in files.items():
            (tmp_path / name).write_text(content)
        changes = index.add([tmp_path / name for name in files], vectors=False)
        return changes, {hit.id: hit.document for hit in index.search("id:*", 99)}

    return run


def test_different_articles_with_one_doi_or_digest_keep_their_own_ids(add):
    titles = ("Aspirin in stroke", "Lupus in children", "Aspirin in stroke in the very old", "Heparin in stroke")
    records = [ris(title, DO="10.1000/s1", AU="Li, A" if "stroke" in title else "Roe, B") for title in titles]
    records += [ris("Reply", DO="10.1000/s1", AU=author) for author in ("Ng, A", "Fox, B")]
    records += [ris("Reply", AU="Wang, Y", PY=2020, JF=journal) for journal in ("Gut", "Lancet", "Lancet Oncology")]
    held = add(a="".join(records))[1]
    assert len(held) == len(records) and held["10.1000/s1"].metadata["authors"] == ["Li A"]
    changes, again = add(a="".join(reversed(records)))
    assert (again, changes.added, changes.replaced) == (held, 0, 0)


@pytest.mark.parametrize("order", [1, -1])
def test_one_article_spelled_two_ways_is_one_document(add, order):
    pairs = [
        (
            ris("Reply", AU="Wang, Y", PY=2020, JF=journal)
            for journal in ("N Engl J Med", "New England Journal of Medicine")
        ),
        (ris(title, AU="Li, A", DO="10.1000/a") for title in ("Gout and diet", "Gout and diet: a trial of cherries")),
        (ris(title, DO="10.1000/b") for title in ("A randomised trial in Ménière", "A Randomized Trial in Meniere.")),
    ]
    one, other = [*zip(*pairs, strict=True)][::order]
    held = add(a="".join(one), b="".join(other))[1]
    assert [each.metadata.get("journal") for _, each in sorted(held.items())] == [
        None,
        None,
        "New England Journal of Medicine",
    ]


@pytest.mark.parametrize("first", range(4))
def test_what_any_database_gave_is_kept(add, first):
    files = dict(
        itertools.islice(itertools.cycle({"p": PUBMED, "e": EMBASE, "c": CSV, "r": ROW}.items()), first, first + 4)
    )
    held = add(**files)[1]
    [article] = held.values()
    assert (article.title, article.abstract) == ("Digoxin in heart failure.", "Admissions fell.")
    assert (article.date, article.metadata["journal"]) == (datetime.date(2020, 3, 14), "European heart journal")
    assert article.metadata["publication_types"] == ["Randomized Controlled Trial", "Journal Article"]
    assert (article.codes, article.metadata["included"]) == (
        ("*MESH: Heart Failure", "[foxglove]", "[inotropism]"),
        "yes",
    )
    changes, again = add(**files)
    assert (again, changes.unchanged) == (held, 4)


def test_pubmeds_update_corrects_its_own_part_alone(add):
    add(p=PUBMED, e=EMBASE)
    update = PUBMED.replace("Randomized Controlled Trial", "Letter").replace("OT  - foxglove\n", "")
    article = add(update=update.replace("Mar 14", "Mar"))[1]["101"]
    assert (article.codes, article.date) == (("*MESH: Heart Failure", "[inotropism]"), datetime.date(2020, 3, 1))
    assert article.metadata["publication_types"] == ["Letter", "Journal Article"]


def test_a_row_whose_id_only_looks_like_a_pmid_is_refused(add):
    add(p=PUBMED)
    with pytest.raises(medsift.InputError, match="another article"):
        add(r='{"id": 101, "title": "Acne in teens"}')


def test_an_empty_row_does_not_blank_a_note(add):
    add(a='{"id": "n", "text": "Gout."}')
    with pytest.raises(medsift.InputError, match="has text in the index"):
        add(a='{"id": "n", "text": " "}')


def test_the_report_names_columns_gaps_and_replaced_ids(medsift_cli, tmp_path):
    def report(text):
        for name, rows in {"a.csv": f"1,p,2024-03-25,{text}\n2,,,\n", "b.csv": "3,p,,Acne.\n"}.items():
            (tmp_path / name).write_text(f"ID,Patient,Visit Date,Text\n{rows}")
        return medsift_cli("index", tmp_path / "i", tmp_path / "a.csv", tmp_path / "b.csv", "--no-vectors").err

    first = report("Gout.")
    assert first.count("id=ID, text=Text, patient_id=Patient, date=Visit Date") == 1 and "Replaced" not in first
    for gap in ("No text in 1 note;", "No patient_id in 1 note;", "No date in 2 notes;", "--column date=NAME"):
        assert gap in first
    assert "Replaced '1'." in report("No gout.")


def test_the_spellings_of_an_age():
    ages = {"90+": 90, ">89": 90, ">= 90": 90, "6 months": 0.5, "045Y": 45, "006M": 0.5, "2y 6m": 2.5, "45 y/o": 45}
    ages |= {45.5: 45.5, "45-year-old": 45, "0": 0} | dict.fromkeys(("45M", "40-49", "300", "-1", "old"), math.nan)
    read = {age: _age_column(Document("1", "", metadata={"age": age})) for age in ages}
    assert read == pytest.approx(ages, nan_ok=True)
