"""Each file is read by a process whose memory is capped well below what the file would take whole."""

import gzip
import subprocess
import sys
import zipfile

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap")

READ = """
import resource, sys
from medsift.corpora.reading import read_records
from medsift.errors import InputError
resource.setrlimit(resource.RLIMIT_DATA, (int(sys.argv[2]) << 20,) * 2)
try:
    print(sum(1 for _ in read_records(sys.argv[1])), "records")
except InputError as error:
    print(error)
"""
MEGABYTE = 1 << 20
OPENING = b"<PubmedArticleSet><PubmedArticle>"


def capped(path, megabytes=600):
    done = subprocess.run([sys.executable, "-c", READ, path, str(megabytes)], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def repeated(opening, piece, megabytes, end=b""):
    """Gzip streams may be joined, so that a large one is quick to make."""
    return gzip.compress(opening) + gzip.compress(piece * (MEGABYTE // len(piece))) * megabytes + gzip.compress(end)


@pytest.mark.parametrize(
    ("opening", "piece", "cause"),
    [
        (OPENING, b"<a/>", "2,000,000 tags"),
        (OPENING, b"<a>" + b"x" * 5000 + b"</a>", "longer than the limit"),
        (OPENING, b"<a>", "limit on nesting"),
        (OPENING, b"x", "one run of text"),
        (OPENING + b"<a b='", b"x", "limit"),
        (b"PMID- 1\n", b"      x\n", "1,000,000 lines"),
        (b"TY  - JOUR\nAB  - ", b"x", "longer than the limit"),
        (b"PMID- 1\n", b" " * 50_000 + b"\n", "200 times its size"),
    ],
    ids=range(8),
)
def test_a_file_past_a_limit_is_refused(tmp_path, opening, piece, cause):
    (tmp_path / "a.gz").write_bytes(repeated(opening, piece, 200 if b"x\n" in piece else 2000))
    assert cause in capped(tmp_path / "a.gz")


def test_entities_are_not_expanded(tmp_path):
    entities = "".join(f'<!ENTITY e{level + 1} "{f"&e{level};" * 10}">' for level in range(12))
    article = "<MedlineCitation><PMID>1</PMID><ArticleTitle>&e12;</ArticleTitle></MedlineCitation>"
    (tmp_path / "a.xml").write_text(f'<!DOCTYPE MedlineCitation [<!ENTITY e0 "ha">{entities}]>{article}')
    assert "past a limit" in capped(tmp_path / "a.xml", 100)


@pytest.mark.parametrize("part", ["a.txt", "[Content_Types].xml"])
def test_a_zip_that_expands_too_far_is_refused_unread(tmp_path, part):
    archive = zipfile.ZipFile(tmp_path / "a.zip", "w", zipfile.ZIP_DEFLATED, compresslevel=1)
    with archive, archive.open(part, "w") as member:
        member.writelines([bytes(MEGABYTE)] * 250)
    assert "200 times its size" in capped(tmp_path / "a.zip", 100)


def test_nesting_does_not_multiply_the_allowance(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for number in range(4):
            archive.writestr(f"{number}.ris.gz", repeated(b"", b" " * 50_000 + b"\n", 100))
    assert "200 times its size" in capped(tmp_path / "a.zip", 100)


def test_xml_is_read_in_constant_memory(tmp_path):
    article = b"<MedlineCitation><PMID>1</PMID><Other>" + b"<a>x</a>" * 1000 + b"</Other></MedlineCitation>\n"
    (tmp_path / "a.gz").write_bytes(repeated(b"<MedlineCitationSet>", article, 20, b"</MedlineCitationSet>"))
    assert capped(tmp_path / "a.gz", 100) == f"{MEGABYTE // len(article) * 20} records\n"
