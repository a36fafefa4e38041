"""Where the benchmarks read and write."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from medsift.corpora.reading import read_records

DATA = Path(os.environ.get("MEDSIFT_DATA", Path(__file__).parents[2] / "shared" / "data"))
WORK = Path(os.environ.get("MEDSIFT_WORK", Path(__file__).parent / "work"))


def texts_of(corpus: Path) -> dict[str, str]:
    """Each document's title and text as one string, for the peers that have no fields."""
    documents = (record.document for record in read_records(corpus))
    return {document.id: f"{document.title} {document.text}".strip() for document in documents}


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """In Markdown, as the docs have it."""
    for row in (header, ["---"] * len(header), *rows):
        print("|", " | ".join(map(str, row)), "|")
    print(flush=True)
