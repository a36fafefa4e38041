"""The unquoted tables in which terminologies are released."""

from collections.abc import Iterator

from medsift.corpora.source import UNDECODABLE, Source, has_surrogates
from medsift.errors import InputError


def split_lines(source: Source, separator: str, least: int, header: bool) -> Iterator[tuple[int, list[str]]]:
    """The number and cells of each line that is not blank or a comment, below the header if there is one."""
    for number, line in enumerate(source.lines(), 1):
        cells = line.rstrip("\r\n").split(separator)
        if len(cells) < least or line[0] == "#":
            if line.strip() and line[0] != "#":
                cause = f"the row has {len(cells)} columns, not {least}; the file is damaged, so get it again"
                raise InputError(source.path, number, cause)
        elif not line.isascii() and has_surrogates(line):
            raise InputError(source.path, number, UNDECODABLE)
        elif header:
            header = False
        else:
            yield number, cells
