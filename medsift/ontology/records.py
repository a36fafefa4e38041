"""What a terminology says about one concept, whatever its format: the input of the compiler."""

import lzma
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, get_args

ConceptType = Literal["problem", "chemical", "procedure", "test", "device", "anatomy", "organism", "protein", "other"]
TYPES: tuple[ConceptType, ...] = get_args(ConceptType)


@dataclass(frozen=True, slots=True)
class Record:
    """Concepts are referred to by CURIE. Synonyms and entry terms have been through `curation.curate`."""

    id: str
    name: str
    type: str
    synonyms: tuple[str, ...] = ()
    entry_terms: tuple[str, ...] = ()  # filed here, but perhaps narrower
    is_a: tuple[str, ...] = ()
    filed_under: tuple[str, ...] = ()  # broader, but not known to be supertypes
    tree_numbers: tuple[str, ...] = ()
    xrefs: tuple[str, ...] = ()


def write_records(path: Path, records: Iterable[Record]) -> None:
    """A line of tab-separated fields per record, lists joined by `|`, compressed with xz."""
    rows = ((getattr(record, field) for field in Record.__slots__) for record in records)
    lines = ("\t".join(cell if isinstance(cell, str) else "|".join(cell) for cell in row) + "\n" for row in rows)
    path.write_bytes(lzma.compress("".join(lines).encode(), preset=9 | lzma.PRESET_EXTREME))


def read_records(path: Path) -> Iterator[Record]:
    for line in lzma.decompress(path.read_bytes()).decode().split("\n")[:-1]:
        curie, name, kind, *lists = line.split("\t")
        yield Record(curie, name, kind, *[tuple(cell.split("|")) if cell else () for cell in lists])
