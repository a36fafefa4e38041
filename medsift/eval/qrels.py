"""Relevance judgements: TREC's four columns, BEIR's three, and the five of a sampled pool."""

import itertools
import re
from pathlib import Path
from typing import NamedTuple

from medsift.corpora.columns import bare
from medsift.corpora.source import Source, StrPath
from medsift.corpora.tables import TITLE_ROWS
from medsift.errors import InputError
from medsift.eval.lines import data_lines, split

Qrels = dict[str, dict[str, int]]  # topic -> document -> grade

MAX_GRADE = 10_000  # trec_eval keeps a counter for every grade up to the highest

_EMPTY = "the file holds no judgements"
_SEPARATORS = ("\t", ",", ";", None)
_GRADE = re.compile(r"[-+]?\d{1,18}(?=([.,]0*)?([eE]\+?0+)?$)")
_HEADINGS = (
    re.compile(r"(topic|query|q)(id|no|number)?"),
    re.compile(r"(corpus|doc|document|p|passage|note|patient)(id|no)?"),
    re.compile(r"score|rel|relevance|grade|label|judge?ment"),
)


class _Layout(NamedTuple):
    separator: str | None
    width: int
    places: tuple[int, ...]  # of the topic, the document and the grade


def read_qrels(path: StrPath) -> Qrels:
    """A negative grade marks a document that was pooled but not judged."""
    lines = data_lines(Source(Path(path)))
    top = list(itertools.islice(lines, TITLE_ROWS))
    if not top:
        raise InputError(path, None, _EMPTY)
    (separator, width, places), skipped = _layout(path, top)
    qrels: Qrels = {}
    for number, line in itertools.chain(top[skipped:], lines):
        cells = split(line, separator)
        if len(cells) != width and not skipped:
            cells = line.split()  # trec_eval lets tabs and spaces mix
        if not max(places) < len(cells) <= width:
            raise InputError(path, number, f"the line has {len(cells)} columns, and the first has {width}")
        topic, document, spelling = (cells[place] for place in places)
        grade = _GRADE.match(spelling)
        if not grade or abs(int(grade[0])) > MAX_GRADE:
            raise InputError(path, number, f"the grade must be a whole number, at most {MAX_GRADE:,} in size")
        if not topic or not document:
            raise InputError(path, number, "the topic or the document is empty")
        if qrels.setdefault(topic, {}).setdefault(document, int(grade[0])) != int(grade[0]):
            raise InputError(path, number, f"topic {topic} has two grades for this document; keep one")
    if not qrels:
        raise InputError(path, None, _EMPTY)
    return qrels


def _layout(path: StrPath, top: list[tuple[int, str]]) -> tuple[_Layout, int]:
    """The layout, and how many lines come before the first judgement."""
    for (count, (_, line)), separator in itertools.product(enumerate(top, 1), _SEPARATORS):
        names = [bare(cell) for cell in split(line, separator)]
        places = [[place for place, name in enumerate(names) if heading.fullmatch(name)] for heading in _HEADINGS]
        if all(places):
            return _Layout(separator, len(names), tuple(found[0] for found in places)), count
    skipped = int(len(top) > 1 and not re.search(r"\d", top[0][1]))  # a header in other words
    number, line = top[skipped]
    for separator in _SEPARATORS:
        cells = split(line, separator)
        # `1 0<TAB>d7<TAB>2` has four columns, not three.
        if 3 <= len(cells) <= 5 and not (separator and re.fullmatch(r"\S+ +Q?0", cells[0])):
            return _Layout(separator, len(cells), (0, 1 if len(cells) == 3 else 2, len(cells) - 1)), skipped
    hint = "; this looks like a run, and the judgements come first" if len(line.split()) == 6 else ""
    raise InputError(path, number, f"expected 'topic 0 document grade' or 'topic document grade'{hint}")
