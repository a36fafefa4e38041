"""MEDLINE's tagged text, which PubMed saves as `.nbib` or `.txt`."""

import re
from collections.abc import Iterator

from medsift.corpora.document import Record
from medsift.corpora.literature import tagged
from medsift.corpora.literature.article import Article, heading, keyword, written_heading
from medsift.corpora.literature.spellings import author, published
from medsift.corpora.rows import Options
from medsift.corpora.source import Source
from medsift.errors import InputError

_OPENING = re.compile(r"PMID- ")
_TAG = re.compile(r"(?=[A-Z ]{4}-)([A-Z]{2,4}) *-(?: |$|(?=\s))")
_SUBSTANCE = re.compile(r"[^(]*\((.*)\)")


def recognises(source: Source, head: str, options: Options) -> bool:
    return re.match(r"\s*PMID- ", head) is not None or (source.suffix == ".nbib" and "\nPMID- " in head)


def read(source: Source, options: Options) -> Iterator[Record | InputError]:
    sourced = False
    for block in tagged.blocks(source, _OPENING):
        if isinstance(block, InputError):
            yield block
            continue
        fields = tagged.fields(block, _TAG)
        # No mark ends a record, but NLM ends an article with SO. One sign alone may be a file written by hand.
        signs = ("STAT" in fields) + block.unterminated + sourced
        cut = block.last and signs > 1 and not fields.keys() & {"SO", "BTI"}
        sourced = "SO" in fields
        if cut or len(fields) == 1:
            yield InputError(source.path, block.line, tagged.CUT_SHORT)
        else:
            yield _article(fields).record(source, block.line)


def _article(fields: tagged.Fields) -> Article:
    substances = [found[1] for value in fields.all("RN") if (found := _SUBSTANCE.fullmatch(value))]
    return Article(
        pmid=fields.first("PMID"),
        doi=next((value for value in fields.all("AID") + fields.all("LID") if value.endswith("[doi]")), ""),
        pmcid=fields.first("PMC"),
        title=fields.first("TI", "TT", "BTI"),
        abstract="\n".join(fields.all("AB", "OAB")),
        date=published(fields.first("DP")),
        codes=[
            *map(written_heading, fields.all("MH")),
            *map(heading, substances),
            *(keyword(term.lstrip("*")) for term in fields.all("OT")),
        ],
        authors=(fields.all("AU") or [author(name) for name in fields.all("FAU")]) + fields.all("CN"),
        journal=fields.first("JT", "TA", "BTI"),
        publication_types=fields.all("PT"),
        languages=fields.all("LA"),
        retracted="RIN" in fields,
        from_pubmed=True,
        more={
            "journal_abbreviation": fields.first("TA"),
            "volume": fields.first("VI"),
            "issue": fields.first("IP"),
            "pages": fields.first("PG"),
        },
    )
