import bz2
import gzip
import html
import re
from collections import Counter

import pytest

from medsift.corpora.reading import read_records

# What opens a record, counted in the bytes with no parser.
MARKS = {
    "formats/pubmed-xml": rb"<MedlineCitation[ >]",
    "formats/medline-nbib": rb"PMID- ",
    "formats/ris": rb"TY  - ",
    "formats/csv": rb'(?m)^"(?!SEARCH QUERY|Title")',
    "formats/pmc-jats": rb"<article ",
    "formats/ctgov-json": rb'"nctId"',
    "formats/ctgov-xml": rb"<clinical_study",
    "formats/uspto": rb"<us-patent-(?:grant|application) ",
    "formats/ohsumed": rb"(?m)^\.I ",
    "formats/wikipedia_sample": rb"<ns>0</ns>\s*<id>\d+</id>\s*<re(?:vision|strictions)>",
    "annotation/bc5cdr": rb"\|t\|",
    "annotation/ncbi_disease": rb"\|t\|",
}


def content(path):
    return {".gz": gzip.decompress, ".bz2": bz2.decompress}.get(path.suffix, bytes)(path.read_bytes())


@pytest.mark.parametrize("folder", MARKS)
def test_each_file_gives_the_right_count(data, folder):
    expected = Counter({str(path): len(re.findall(MARKS[folder], content(path))) for path in (data / folder).iterdir()})
    records = list(read_records(data / folder))
    assert records and Counter(record.path for record in records) == +expected
    assert all(record.document.title for record in records)


def test_no_letter_of_a_pubmed_abstract_is_lost(data):
    for path in (data / "formats" / "pubmed-xml").iterdir():
        articles = re.split(r"<MedlineCitation[ >]", content(path).decode())[1:]
        for xml, record in zip(articles, read_records(path), strict=True):
            own = "".join(re.findall(r"(?s)<Abstract>.*?</Abstract>", xml))
            for section in re.findall(r"(?s)<AbstractText[^>/]*>(.*?)</AbstractText>", own):
                letters = re.sub(r"\W", "", html.unescape(re.sub(r"<[^>]*>", "", section)))
                assert letters in re.sub(r"\W", "", record.document.abstract)


def test_the_exports_of_one_search_name_its_articles_alike(data):
    def named(path):
        return {record.document.id: record.aliases for record in read_records(data / "formats" / path)}

    assert named("csv/_baseline_embase.csv") == named("ris/_baseline_embase.ris")
    assert named("csv/_baseline_pubmed.csv").items() <= named("medline-nbib/baseline_pubmed.nbib").items()
