"""PubTator: `PMID|t|title`, `PMID|a|abstract`, then annotations, which are not read."""

import re
from collections.abc import Iterator

from medsift.corpora.document import Record
from medsift.corpora.literature import tagged
from medsift.corpora.literature.article import PMID, Article
from medsift.corpora.rows import Options
from medsift.corpora.source import Source
from medsift.errors import InputError

_OPENING = re.compile(r"([^|\s]+)\|t\|")
_ABSTRACT = re.compile(r"([^|\s]+)\|a\|")


def recognises(source: Source, head: str, options: Options) -> bool:
    return re.match(r"\s*(?:\d+\|t\||([^|\s]+)\|t\|[^\r\n]*\s+\1\|a\|)", head) is not None


def read(source: Source, options: Options) -> Iterator[Record | InputError]:
    for block in tagged.blocks(source, _OPENING):
        if isinstance(block, InputError):
            yield block
            continue
        name, _, title = block.lines[0].rstrip("\r\n").split("|", 2)
        abstracts = [line.rstrip("\r\n").split("|", 2) for line in block.lines if _ABSTRACT.match(line)]
        if not abstracts and block.unterminated:
            yield InputError(source.path, block.line, tagged.CUT_SHORT)
        elif any(owner != name for owner, _, _ in abstracts):
            yield InputError(source.path, block.line, "an abstract follows another article's title; mend the file")
        else:
            abstract = " ".join(text for _, _, text in abstracts)
            pmid = name if PMID.fullmatch(name) else ""
            yield Article(pmid=pmid, own_id=name, title=title, abstract=abstract).record(source, block.line)
