"""TREC's `<DOC>` files. They are loose SGML, with bare ampersands and unclosed tags, so no XML parser reads them."""

import html
import re
from collections.abc import Iterator

from medsift.corpora.document import Record
from medsift.corpora.literature import tagged
from medsift.corpora.literature.article import Article
from medsift.corpora.rows import Options
from medsift.corpora.source import Source
from medsift.errors import InputError

_OPENING = re.compile(r"(?i)\s*<DOC>")
_END = re.compile(r"(?i)</DOC>")
_TAG = re.compile(r"(</?[A-Za-z][\w-]*(?:\s+[\w:-]+=[^<>]*)?/?>|<!--[^<>]*-->)")
_FIELDS = {
    "docno": "id",
    **dict.fromkeys(("title", "headline", "head", "hl", "ti"), "title"),
    "abstract": "abstract",
    **dict.fromkeys(("text", "lp", "leadpara"), "text"),
    **dict.fromkeys(("docid", "dochdr", "fileid"), "unseen"),
}


def recognises(source: Source, head: str, options: Options) -> bool:
    return _OPENING.match(head) is not None and "<docno>" in head.lower()


def read(source: Source, options: Options) -> Iterator[Record | InputError]:
    for block in tagged.blocks(source, _OPENING):
        if isinstance(block, InputError):
            yield block
            continue
        *documents, rest = _END.split("".join(block.lines))
        for document in documents:
            article = _article(document)
            if article.own_id:
                yield article.record(source, block.line, revises=False)
            else:
                yield InputError(source.path, block.line, "the document has no DOCNO; give it one")
        if "<" in rest:
            yield InputError(source.path, block.line, f"no </DOC>: {tagged.CUT_SHORT}")


def _article(document: str) -> Article:
    parts: dict[str, list[str]] = {name: [] for name in (*_FIELDS.values(), "other")}
    within = ["other"]
    for place, piece in enumerate(_TAG.split(document)):
        if place % 2 == 0:
            parts[within[-1]].append(html.unescape(piece))
        elif (name := _FIELDS.get(piece.strip("</>").split()[0].lower())) and not piece.endswith("/>"):
            if not piece.startswith("</"):
                within.append(name)
            elif name == within[-1]:
                within.pop()
    text = {name: " ".join(pieces).strip() for name, pieces in parts.items()}
    return Article(
        own_id=text["id"],
        title=" ".join(text["title"].split()),
        abstract=text["abstract"],
        text=(text["text"] or text["other"]).replace("\r\n", "\n"),
    )
