import json
from dataclasses import replace
from datetime import date

import pytest

from medsift.corpora.document import Removal
from medsift.corpora.literature.spellings import author, languages, published
from tests.corpora.literature import samples

MARCH = date(2019, 3, 5)
ALIASES = ("pmid:101", "doi:10.1000/abc")


def has(document, **metadata):
    return {name: document.metadata.get(name) for name in metadata} == metadata


def test_every_word_of_a_structured_abstract_is_kept(changes):
    article = changes(samples.PUBMED)[0].document
    assert (article.title, article.text) == ("Digoxin after E. coli sepsis.", "")
    assert article.abstract == "METHODS: Ménière cases with 10^9 cells and CO2 at alpha 5.\nCa2+ fell in asthma^3."


@pytest.mark.parametrize(
    ("sample", "ids"), [(samples.PUBMED, ("D006333", "D006801", "D004077")), (samples.MEDLINE, ("", "", ""))]
)
def test_pubmed_and_medline_agree(changes, sample, ids):
    record = changes(sample)[0]
    article = record.document
    assert (article.id, article.kind, article.date) == ("101", "article", MARCH)
    assert record.aliases == ALIASES and record.revises
    codes = ("*MESH:{} Heart Failure/drug therapy/mortality", "MESH:{} Humans", "MESH:{} Digoxin")
    assert article.codes == tuple(map(str.format, codes, ids))
    assert has(article, authors=["Smith JA", "Heart Group"], journal="Journal of Hearts", language=["eng"])
    assert has(article, publication_types=["Journal Article"], retracted=True, pmid="101", doi="10.1000/abc")


def test_a_book_chapter_and_deletions(changes):
    _, record, *removals = changes(samples.PUBMED)
    book = record.document
    assert (book.id, book.title, book.abstract, book.date) == ("102", "Gout", "Toes hurt.", date(1998, 12, 1))
    assert has(book, authors=["Li W"], journal="Heart Notes", publication_types=["Review"], retracted=False)
    assert [(type(each), each.id) for each in removals] == [(Removal, "7"), (Removal, "8")]


def test_a_wrapped_line_that_looks_like_a_tag(changes):
    assert changes(samples.MEDLINE)[0].document.abstract == "Ménière cases with HIV - one only."
    assert changes(samples.RIS)[0].document.abstract == "Ménière cases with CO - oximetry."


def test_tags_that_a_word_processor_has_retyped(changes):
    retyped = samples.MEDLINE.replace("TI  - ", "TI\xa0\xa0\N{EN DASH} ")
    assert changes(retyped) == changes(samples.MEDLINE)


def test_ris(changes):
    record = changes(samples.RIS)[0]
    assert (record.aliases, record.line, record.document.date) == (ALIASES, 3, MARCH)
    assert record.document.codes == ("[heart failure]", "[sepsis]")
    assert has(record.document, authors=["Smith JA"], journal="Journal of Hearts", language=["eng"])


@pytest.mark.parametrize(
    ("lines", "id"),
    [
        ("DB  - Scopus\nC2  - 5", "5"),
        ("DP  - NLM\nAN  - 5", "5"),
        ("DB  - Ovid MEDLINE(R)\nID  - 5", "5"),
        ("C3  - PUBMED 5,EMBASE 6", "5"),
        ("UR  - https://pubmed.ncbi.nlm.nih.gov/5/", "5"),
        ("DB  - CINAHL\nAN  - 5\nC2  - 6\nID  - 7", "10.1000/x"),
        ("DB  - Embase\nDB  - Medline\nAN  - 5", "10.1000/x"),
        ("N1  - Comment in: Toes. PMID: 5", "10.1000/x"),
        ("AN  - WOS:5", "WOS:5"),
    ],
)
def test_a_number_in_ris_is_a_pmid_only_where_its_database_says_so(changes, lines, id):
    assert changes(f"TY  - JOUR\nTI  - Gout\nDO  - 10.1000/X\n{lines}\nER  - \n")[0].document.id == id


@pytest.mark.parametrize("term", ["Gout/*drug therapy", "*Gout/dt [Drug Therapy]", "Gout [*drug therapy]"])
def test_headings_in_ris(changes, term):
    (record,) = changes(f"TY  - JOUR\nTI  - A\nDP  - NLM\nKW  - {term}\nER  - \n")
    assert record.document.codes == ("*MESH: Gout/drug therapy",)


def test_an_article_with_no_id_is_named_by_title_year_and_first_author(changes):
    def name(title, year):
        return changes(f"TY  - JOUR\nTI  - {title}\nAU  - Li, Wei X\nPY  - {year}\nER  - \n")[0].document.id

    assert changes(samples.RIS)[1].document.id == name("GOUT.", 1998) != name("Gout", 1999)


def test_abstracts_that_share_the_doi_of_their_supplement_stay_apart(changes):
    entry = "TY  - JOUR\nM3  - Conference Abstract\nTI  - {}\nDO  - 10.1000/supplement\nER  - \n"
    first, second = changes(entry.format("Gout") + entry.format("Sepsis"))
    assert first.document.id != second.document.id


def test_pubmed_csv(changes):
    first, second = changes(samples.PUBMED_CSV)
    assert (first.aliases, first.document.date) == ((*ALIASES, "pmcid:pmc9"), MARCH)
    assert has(first.document, authors=["Smith JA", "Li W"], journal="J Hearts", included="y")
    assert second.document.date == date(1998, 1, 1)


def test_embase_csv(changes):
    first, second = changes(samples.EMBASE_CSV)
    assert (first.aliases, first.document.abstract, second.document.id) == (ALIASES, "Ménière.", "L1000002")
    assert first.document.codes == ("[digoxin (a, b)]", "[2,4 dinitrophenol]")
    assert has(first.document, authors=["Smith JA", "Li WX"], language=["jpn"])


@pytest.mark.parametrize("root", ["<article ", '<article xmlns="https://jats.nlm.nih.gov/ns/archiving/1.3/" '])
def test_jats(changes, root):
    (record,) = changes(samples.JATS.replace("<article ", root))
    article = record.document
    assert (article.id, article.date, record.aliases) == ("PMC9", MARCH, ("doi:10.1000/abc", "pmcid:pmc9"))
    assert (article.title, article.abstract) == ("Digoxin \N{GREEK SMALL LETTER ALPHA} now", "Aim\nMénière.")
    assert article.text == "Methods\nWe saw gout 1 [2].\nAt x it fell.\ndose 5"
    assert has(article, sections=["Methods"], references=["Li Toes 102"], citations=["102"])
    assert has(article, authors=["Smith JA"], journal="Hearts", publication_types=["Review"], language=["ger"])


@pytest.mark.parametrize("shape", [samples.STUDY, [samples.STUDY], {"totalCount": 1, "studies": [samples.STUDY]}])
def test_a_trial_is_the_same_in_json_and_xml(changes, shape):
    (from_json,), (from_xml,) = changes(json.dumps(shape)), changes(samples.TRIAL_XML)
    trial = from_json.document
    assert replace(trial, codes=("MESH: Gout",)) == from_xml.document
    assert (trial.id, trial.date, trial.codes) == ("NCT00000001", date(2019, 3, 1), ("MESH:D006073 Gout",))
    assert trial.abstract == "Ménière cases are treated."
    assert trial.text == "Conditions: Gout\nInterventions: digoxin\n\nEligibility:\nAdults\nNo sepsis"
    assert has(trial, recruitment="active not recruiting", phases=["phase 1", "phase 2"], enrollment=40)
    assert has(trial, eligible_sex="all", minimum_age=0.5, maximum_age=None)


def test_patents(changes):
    grant, application = changes(samples.GRANT + samples.APPLICATION)
    patent = grant.document
    assert (patent.id, patent.type, patent.date, patent.abstract) == ("US9000001B2", "patent", MARCH, "For Ménière.")
    assert patent.text == "Claims\n1. A patch with: digoxin.\n\nFIELD\nPatches."
    assert has(patent, filing_date="2017-01-02", priority_date="2016-01-04", priorities=["JP2016-1"], claims=1)
    assert has(patent, cpc=["A61K31/7048"], assignees=["Patch Co"], authors=["Smith JA"], citations=["US20020000005A1"])
    assert (application.document.id, application.document.type) == ("US20190000001A1", "patent application")
    assert application.line == grant.line + samples.GRANT.count("\n")


def test_ohsumed(changes):
    first, second = changes(samples.OHSUMED)
    assert (first.document.id, first.aliases, first.document.abstract) == ("87000001", (), "It helps.")
    assert first.document.codes == ("*MESH: Heart Failure/drug therapy/mortality", "*MESH: Gout", "MESH: Human")
    assert has(first.document, authors=["Smith JA", "Li W"], journal="J Hearts")
    assert (second.document.id, second.document.abstract) == ("2", "Toes hurt.")


def test_trec_text(changes):
    assert [(each.document.id, each.document.title, each.document.text) for each in changes(samples.TREC)] == [
        ("AP-1", "Digoxin in Ménière", "R&D found p < 0.05 & x > 1."),
        ("AP-2", "", "Toes hurt."),
        ("AP-3", "", ""),
    ]


def test_pubtator(changes):
    found = [(each.aliases, each.document.title, each.document.abstract) for each in changes(samples.PUBTATOR)]
    assert found == [(("pmid:101",), "Digoxin | Ménière", "It helps."), (("pmid:102",), "Gout", "")]


def test_mediawiki(changes):
    (record,) = changes(samples.WIKI)
    page = record.document
    assert (page.id, page.title, page.date) == ("dewiki:3", "Gout", MARCH)
    assert (page.abstract, page.text) == ("Gout hurts toes.", "Care\nGive 5 mg of it in Ménière.")
    assert has(page, categories=["Joint diseases"], language=["ger"])


@pytest.mark.parametrize(
    ("spelling", "day"),
    [
        *((each, MARCH) for each in ("2019 Mar 5", "2019/03/05/", "5 Mar 2019", "March 5, 2019", "20190305")),
        *((each, date(2019, 3, 1)) for each in ("2019 Mar-Apr", "2019 Spring", "20190300", "2019-03")),
        *((each, date(2019, 1, 1)) for each in ("2019///", "2019-2020", "05/03/2019")),
        ("in press", None),
    ],
)
def test_dates_of_publication(spelling, day):
    assert published(spelling) == day


def test_authors_and_languages():
    names = ["Smith, John Adam", "Smith, J.A.", "Smith, JA", "Smith J.-A.", "Smith JA.", "Smith, J. A., Jr."]
    assert set(map(author, names)) == {"Smith JA"}
    assert languages(["English, Japanese", "fr-CA", "ger"]) == ["eng", "jpn", "fre", "ger"]
