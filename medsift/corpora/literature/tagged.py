"""Text made of records, each of which opens at a known line: MEDLINE, RIS, OHSUMED, TREC and PubTator."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from medsift.corpora.source import MAX_RECORD, TOO_LARGE, UNDECODABLE, Source, has_surrogates
from medsift.errors import InputError

MAX_LINES = 1_000_000  # in a record
CUT_SHORT = "the record is cut short; export the file again"

_RETYPED = str.maketrans("\xa0\u2013\u2014", " --")  # what a web page or a word processor makes of a tag's spacing


class Block(NamedTuple):
    lines: list[str]  # each with its end
    line: int
    last: bool

    @property
    def unterminated(self) -> bool:
        return not self.lines[-1].endswith(("\n", "\r"))


class Fields(dict[str, list[str]]):
    """Each tag's values. One that was wrapped keeps its line breaks."""

    def all(self, *tags: str) -> list[str]:
        """The values, each on one line, of the first of these tags that has any."""
        found = ([text for value in self.get(tag, ()) if (text := " ".join(value.split()))] for tag in tags)
        return next(filter(None, found), [])

    def first(self, *tags: str) -> str:
        return next(iter(self.all(*tags)), "")


def blocks(source: Source, opening: re.Pattern[str]) -> Iterator[Block | InputError]:
    """What stands before the first record is a database's preamble, and is left out."""
    lines: list[str] = []
    start = size = 0

    def finished(last: bool) -> Block | InputError:
        if has_surrogates("".join(lines)):
            return InputError(source.path, start, UNDECODABLE)
        return Block(lines, start, last)

    for number, line in enumerate(source.lines(), 1):
        line = line.removeprefix("\ufeff")  # files that were joined keep their byte-order marks
        if opening.match(line):
            if lines:
                yield finished(last=False)
            lines, start, size = [], number, 0
        if start:
            lines.append(line)
            size += len(line)
            if size > MAX_RECORD or len(lines) > MAX_LINES:
                too_many = f"a record has more than the limit of {MAX_LINES:,} lines; split it"
                raise InputError(source.path, start, TOO_LARGE if size > MAX_RECORD else too_many)
    if lines:
        yield finished(last=True)


def fields(block: Block, tag: re.Pattern[str]) -> Fields:
    """`tag` matches the start of a field's first line, and captures its name."""
    parts: list[tuple[str, list[str]]] = []
    for line in block.lines:
        if found := tag.match(line if line.isascii() else line[:8].translate(_RETYPED) + line[8:]):
            parts.append((found[1], [line[found.end() :].strip()]))
        elif parts:
            parts[-1][1].append(line.strip())
    values = Fields()
    for name, lines in parts:
        values.setdefault(name, []).append("\n".join(filter(None, lines)))
    return values
