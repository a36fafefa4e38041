"""Reads the project's own tables in `data/`."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from medsift.errors import InputError

DATA = Path(__file__).parent / "data"
UPSTREAM = DATA / "upstream.tsv.xz"


@dataclass(frozen=True, slots=True)
class Row:
    path: Path
    line: int
    cells: list[str]

    def items(self, column: int) -> list[str]:
        return self.cells[column].split("|") if self.cells[column] else []

    def error(self, cause: str) -> InputError:
        return InputError(self.path, self.line, cause)


def rows(name: str, folder: Path = DATA) -> Iterator[Row]:
    """The rows below a table's heading, with empty cells added to its width. `#` starts a comment line."""
    path, width = folder / name, 0
    for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
        if not line or line.startswith("#"):
            continue
        cells = line.split("\t")
        if not width:
            width = len(cells)
        elif len(cells) > width:
            raise InputError(path, number, f"has {len(cells)} columns, not {width}; join a list with |")
        else:
            yield Row(path, number, cells + [""] * (width - len(cells)))
