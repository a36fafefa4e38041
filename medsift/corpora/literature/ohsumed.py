"""OHSUMED, and the other test collections in SMART's dotted format, such as MEDLARS."""

import re
from collections.abc import Iterator

from medsift.corpora.document import Record
from medsift.corpora.literature import tagged
from medsift.corpora.literature.article import Article, written_heading
from medsift.corpora.literature.spellings import table
from medsift.corpora.rows import Options
from medsift.corpora.source import Source
from medsift.errors import InputError

_OPENING = re.compile(r"\.I +\d")
_TAG = re.compile(r"\.(I(?= )|[A-Z](?=\s*$))")


def recognises(source: Source, head: str, options: Options) -> bool:
    return re.match(r"\s*\.I +\d+\s+\.[A-Z]\s", head) is not None


def read(source: Source, options: Options) -> Iterator[Record | InputError]:
    for block in tagged.blocks(source, _OPENING):
        if isinstance(block, InputError):
            yield block
            continue
        fields = tagged.fields(block, _TAG)
        # Nothing ends a record, but every field of prose ends with punctuation.
        cut = block.unterminated and not block.lines[-1].rstrip().endswith((".", ")", "?", "]"))
        if cut or (block.last and not fields.keys() & {"T", "W"}):
            yield InputError(source.path, block.line, tagged.CUT_SHORT)
        else:
            yield _article(fields).record(source, block.line)


def _article(fields: tagged.Fields) -> Article:
    def items(tag: str) -> list[str]:
        return [item for part in fields.first(tag).removesuffix(".").split(";") if (item := part.strip())]

    return Article(
        own_id=fields.first("U", "I"),  # MEDLINE's old number, which the judgements use; it is not a PMID
        title=fields.first("T"),
        abstract=fields.first("W"),
        codes=[written_heading(re.sub(r"(?<=[/*])[A-Z]{2}(?=/|$)", _subheading, term)) for term in items("M")],
        authors=items("A"),
        journal=re.sub(r" \d{4};.*", "", fields.first("S")),
        publication_types=[kind.title() for kind in items("P")],
        more={"citation": fields.first("S")},
    )


def _subheading(letters: re.Match[str]) -> str:
    return table("subheadings.tsv").get(letters[0], letters[0])
