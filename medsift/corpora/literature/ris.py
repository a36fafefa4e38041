"""RIS, as Embase, Ovid, Scopus, Web of Science, the Cochrane Library, EndNote and Zotero write it."""

import datetime
import re
from collections.abc import Iterator

from medsift.corpora.document import Record
from medsift.corpora.literature import tagged
from medsift.corpora.literature.article import PMID, Article, keyword, written_heading
from medsift.corpora.literature.spellings import author, languages, published
from medsift.corpora.rows import Options
from medsift.corpora.source import Source
from medsift.errors import InputError

_OPENING = re.compile(r"TY  ?- ")
_TAG = re.compile(r"([A-Z][A-Z0-9])(?:  -| -(?=\s*$)|(?<=TY) -)")
_FROM_NLM = re.compile(r"(?i)\bnlm\b|pubmed|medline")
_SAID_PMID = re.compile(r"(?m)(?:^PMID:? *|^PUBMED |ncbi\.nlm\.nih\.gov/pubmed/|pubmed\.ncbi\.nlm\.nih\.gov/)(\d+)\b")
_ACCESSION = re.compile(r"WOS:\w+|CN-\d+|L\d{6,}")  # other numbers are unique only in one library or database
_BRACKETED = re.compile(r"([^\[]+) \[(.+)\]")
_TYPES = {"JOUR": "Journal Article", "BOOK": "Book", "CHAP": "Book Chapter", "CONF": "Conference Paper"}


def recognises(source: Source, head: str, options: Options) -> bool:
    return re.match(r"\s*+(?:[^\r\n]*+[\r\n]++){0,8}TY  ?- +[A-Za-z]", head) is not None or source.suffix == ".ris"


def read(source: Source, options: Options) -> Iterator[Record | InputError]:
    for block in tagged.blocks(source, _OPENING):
        if isinstance(block, InputError):
            yield block
            continue
        fields = tagged.fields(block, _TAG)
        if "ER" not in fields:
            yield InputError(source.path, block.line, f"no ER line: {tagged.CUT_SHORT}")
        elif len(fields["ER"]) > 1:
            yield InputError(source.path, block.line, "the record after this one has no TY line; mend the file")
        else:
            yield _article(fields).record(source, block.line)


def _article(fields: tagged.Fields) -> Article:
    database = " ".join(fields.all("DB") + fields.all("DP")).lower()
    embase = "embase" in database or "embase.com" in fields.first("UR")
    from_nlm = not embase and _FROM_NLM.search(database) is not None
    accessions = fields.all("AN") + (fields.all("U2") if embase else [])
    terms = [term for value in fields.get("KW", ()) for term in value.splitlines()]
    return Article(
        pmid=_pmid(fields, ("C5",) if embase else ("C2",) if "scopus" in database else ("AN", "ID") * from_nlm),
        own_id=next(filter(_ACCESSION.fullmatch, accessions), ""),
        doi=fields.first("DO")
        or next((link for link in fields.all("UR") + fields.all("L2") if "doi.org/" in link), ""),
        pmcid=next((value for value in fields.all("C2") if value.upper().startswith("PMC")), ""),
        title=fields.first("TI", "T1", "CT", "BT"),
        abstract="\n".join(fields.all("AB", "N2")),
        date=_date(fields),
        codes=[_code(term, from_nlm) for term in terms],
        authors=[author(name) for name in fields.all("AU", "A1")],
        journal=fields.first("JF", "T2", "JO", "JA", "J2"),
        publication_types=_types(fields),
        languages=languages(fields.all("LA")),
        more={
            "journal_abbreviation": fields.first("J2", "JA", "JO"),
            "volume": fields.first("VL"),
            "issue": fields.first("IS"),
            "pages": "-".join(fields.all("SP") + fields.all("EP")),
        },
    )


def _pmid(fields: tagged.Fields, tags: tuple[str, ...]) -> str:
    """RIS has no tag for it. Each database uses one of its own, which means something else in the others."""
    numbers = [value for tag in ("PM", *tags) for value in fields.all(tag)]
    said = _SAID_PMID.findall("\n".join(value for tag in ("C3", "AN", "UR", "N1") for value in fields.get(tag, ())))
    return next(filter(PMID.fullmatch, numbers + said), "")


def _date(fields: tagged.Fields) -> datetime.date | None:
    """DA is the whole date, the part after the year, or the day on which the record was exported."""
    year, detail = published(fields.first("PY", "Y1")), fields.first("DA")
    if year is None:
        return published(detail)
    exact = published(detail) or published(f"{year.year} {detail}")
    return max(year, exact) if exact and exact.year == year.year else year


def _types(fields: tagged.Fields) -> list[str]:
    named = [part.strip() for value in fields.all("M3") if not value.startswith("10.") for part in value.split(";")]
    general = [_TYPES[kind]] if (kind := fields.first("TY")) in _TYPES else []
    return list({name.lower(): name for name in filter(None, named + general)}.values())


def _code(term: str, from_nlm: bool) -> str:
    if found := _BRACKETED.fullmatch(term):  # the Cochrane Library's `Conduct Disorder [*therapy, psychology]`
        name, qualifiers = found.groups()
        if qualifiers.lstrip("*").islower():
            return written_heading("/".join((name, *qualifiers.split(", "))))
    if from_nlm:  # Ovid writes `Heart Failure/dt [Drug Therapy]`
        return written_heading(re.sub(r"/[a-z]{2} \[([^\[\]]+)\]", lambda ovid: f"/{ovid[1].lower()}", term))
    return keyword(term.lstrip("*"))
