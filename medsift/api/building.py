"""Making an index, and adding to it."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain, islice
from os import PathLike
from pathlib import Path
from typing import Any, Literal

from medsift.api.outputs import remember_sources
from medsift.corpora.dates import DateOrder
from medsift.corpora.document import Change, Document, Kind, Record, Removal
from medsift.corpora.reading import read_changes
from medsift.corpora.rows import DocumentMaker, Options, Row
from medsift.corpora.source import StrPath
from medsift.errors import InputError, UsageError
from medsift.indexer.admission import Changes
from medsift.indexer.embedding import add_vectors
from medsift.indexer.encoder import DEFAULT_MODEL, load_encoder, model_name
from medsift.indexer.folder import writing
from medsift.indexer.writer import add_documents

__all__ = ["Changes", "ReadOptions", "Sources", "update"]

Stage = Literal["documents", "vectors"]
Sources = StrPath | Iterable[StrPath | Document | Mapping[str, Any]]


def _ignore(*_: object) -> None:
    pass


@dataclass(frozen=True, slots=True)
class ReadOptions:
    """How files are read, as the options of `medsift index` say."""

    kind: Kind | None = None
    columns: Mapping[str, str] = field(default_factory=dict)
    date_order: DateOrder | None = None
    source: str | None = None  # put before every id, to keep two sites apart
    patient_folders: bool = False  # each folder of text, PDF or Word files is named after its patient
    on_bad: Callable[[InputError], object] | None = None  # takes a bad record, which otherwise stops the run
    on_skipped: Callable[[Path, str], object] | None = None  # told of each file that is passed over, and why
    on_layout: Callable[[str, Mapping[str, str]], object] | None = None  # told of a table's column for each field


def update(
    folder: StrPath,
    sources: Sources = (),
    reading: ReadOptions | None = None,
    *,
    vectors: bool = True,
    model: StrPath | None = None,
    terminologies: Iterable[StrPath] = (),
    rules: StrPath | None = None,
    on_progress: Callable[[Stage, int, int], object] = _ignore,
    on_searchable: Callable[[Changes], object] = _ignore,
) -> Changes:
    """Documents are committed all together or not at all. Vectors follow; a later call finishes any left."""
    reading = reading or ReadOptions()
    if model and not vectors:
        raise UsageError("a model is for making vectors; give --model or --no-vectors, not both")
    incoming = _incoming(sources, reading, partial(on_progress, "documents"))
    if source := reading.source:
        incoming = (_from_source(change, source) for change in incoming)
    incoming = chain([*islice(incoming, 1)], incoming)  # a mistyped path is named before anything slow is done
    with writing(Path(folder)) as store:
        known = store.settings().get("model") if store.version else None
        name = model_name(str(model)) if model else known or DEFAULT_MODEL
        # Before any work, so that a missing encoder leaves the index as it was.
        encoder = load_encoder(name) if vectors else None
        changes = add_documents(
            store, incoming, [*map(Path, terminologies)], Path(rules) if rules else None, reading.on_bad
        )
        if isinstance(sources, str | PathLike | Sequence):
            named = [sources] if isinstance(sources, str | PathLike) else sources
            remember_sources(store, (Path(path) for path in named if isinstance(path, str | PathLike)))
        on_searchable(changes)
        if encoder:
            changes.encoded = add_vectors(store, name, encoder, partial(on_progress, "vectors"))
    return changes


def _incoming(sources: Sources, reading: ReadOptions, on_progress: Callable[[int, int], object]) -> Iterator[Change]:
    """Documents and rows as they come, and then all the files together, since some refer to others."""
    given = iter([sources] if isinstance(sources, str | PathLike | Document | Mapping) else sources)
    maker = DocumentMaker(Options(reading.kind, reading.columns, reading.date_order), lambda: iter(list[Row]()))
    paths = []
    for number, item in enumerate(given, 1):
        if isinstance(item, str | PathLike):
            paths.append(item)
            continue
        try:
            document = item if isinstance(item, Document) else maker.document(dict(item))
        except ValueError as error:
            if not reading.on_bad:
                raise InputError(f"document {number}", None, str(error)) from None
            reading.on_bad(InputError(f"document {number}", None, str(error)))
            continue
        yield Record(document, f"document {number}", None)
    yield from read_changes(
        paths,
        reading.kind,
        reading.columns,
        date_order=reading.date_order,
        patient_folders=reading.patient_folders,
        on_bad=reading.on_bad,
        on_skipped=reading.on_skipped,
        on_layout=reading.on_layout,
        on_progress=on_progress,
    )


def _from_source(change: Change, source: str) -> Change:
    def own(id: str) -> str:
        return id and f"{source}:{id}"

    if isinstance(change, Removal):
        return replace(change, id=own(change.id), patient_id=own(change.patient_id))
    old = change.document
    document = replace(old, id=own(old.id), patient_id=own(old.patient_id), visit_id=own(old.visit_id))
    return replace(change, document=document, replaces=tuple(map(own, change.replaces)))
