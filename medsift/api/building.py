"""Making an index, and adding to it."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any, Literal

from medsift.corpora.dates import DateOrder
from medsift.corpora.document import Document, Kind, Record
from medsift.corpora.reading import read_records
from medsift.corpora.rows import DocumentMaker, Options, Row
from medsift.corpora.source import StrPath
from medsift.errors import InputError, UsageError
from medsift.indexer.embedding import add_vectors
from medsift.indexer.encoder import DEFAULT_MODEL, load_encoder, model_name
from medsift.indexer.folder import writing
from medsift.indexer.writer import Changes, add_documents

__all__ = ["Changes", "Reading", "Sources", "update"]

Stage = Literal["documents", "vectors"]
Sources = StrPath | Iterable[StrPath | Document | Mapping[str, Any]]


def _ignore(*_: object) -> None:
    pass


@dataclass(frozen=True, slots=True)
class Reading:
    """How files are read, as the options of `medsift index` say."""

    kind: Kind | None = None
    columns: Mapping[str, str] = field(default_factory=dict)
    date_order: DateOrder | None = None
    source: str | None = None  # put before every id, to keep two sites apart
    on_bad: Callable[[InputError], object] | None = None  # takes a bad record, which otherwise stops the run
    on_skipped: Callable[[Path, str], object] | None = None  # told of each file that is passed over, and why


def update(
    folder: StrPath,
    sources: Sources = (),
    reading: Reading | None = None,
    *,
    vectors: bool = True,
    model: StrPath | None = None,
    rules: StrPath | None = None,
    on_progress: Callable[[Stage, int, int], object] = _ignore,
    on_searchable: Callable[[Changes], object] = _ignore,
) -> Changes:
    """Documents are committed all together or not at all. Vectors follow; a later call finishes any left."""
    reading = reading or Reading()
    if model and not vectors:
        raise UsageError("a model is for making vectors; give --model or --no-vectors, not both")
    records = _records(sources, reading, partial(on_progress, "documents"))
    with writing(Path(folder)) as store:
        known = store.settings().get("model") if store.version else None
        name = model_name(str(model)) if model else known or DEFAULT_MODEL
        # Before any work, so that a missing encoder leaves the index as it was.
        encoder = load_encoder(name) if vectors else None
        changes = add_documents(store, records, Path(rules) if rules else None, reading.on_bad)
        on_searchable(changes)
        if encoder:
            changes.encoded = add_vectors(store, name, encoder, partial(on_progress, "vectors"))
    return changes


def _records(sources: Sources, reading: Reading, on_progress: Callable[[int, int], object]) -> Iterator[Record]:
    given = iter([sources] if isinstance(sources, str | PathLike | Document | Mapping) else sources)
    maker = DocumentMaker(Options(reading.kind, reading.columns, reading.date_order), lambda: iter(list[Row]()))

    def stream() -> Iterator[Record]:
        paths = []
        for number, item in enumerate(given, 1):
            if isinstance(item, str | PathLike):
                paths.append(item)
                continue
            try:
                document = item if isinstance(item, Document) else maker.document(dict(item))
            except ValueError as error:
                raise InputError(f"document {number}", None, str(error)) from None
            yield Record(document, f"document {number}", None)
        options = {"on_bad": reading.on_bad, "on_skipped": reading.on_skipped, "on_progress": on_progress}
        yield from read_records(paths, reading.kind, reading.columns, date_order=reading.date_order, **options)  # type: ignore[arg-type]

    return (_from_source(record, reading.source) for record in stream()) if reading.source else stream()


def _from_source(record: Record, source: str) -> Record:
    ids = {
        name: f"{source}:{id}" for name in ("id", "patient_id", "visit_id") if (id := getattr(record.document, name))
    }
    return replace(record, document=replace(record.document, **ids))  # type: ignore[arg-type]
