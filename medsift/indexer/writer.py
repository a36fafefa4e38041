"""Adds and replaces documents: annotated on every core, written as segments, and committed all or not at all."""

from collections import Counter, deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from medsift.annotator.annotator import Annotator
from medsift.arrays import read_arrays, write_arrays
from medsift.corpora.document import KINDS, Document, Kind, Record
from medsift.corpora.reading import OnBad
from medsift.errors import InputError, UsageError
from medsift.indexer.analysis import analyse
from medsift.indexer.folder import ANNOTATOR, VOCABULARY, new_file
from medsift.indexer.forward import Forward, join
from medsift.indexer.merging import plan_merges
from medsift.indexer.segment import Segment, write_segment
from medsift.indexer.snapshot import kept_annotator
from medsift.indexer.store import Row, Store, from_row, to_row
from medsift.jit import CORES

BATCH_CHARACTERS = 2_000_000
# Bounds memory, whatever the size of the input: a segment is inverted in one piece.
SEGMENT_TOKENS = 20_000_000
# So that a run of tiny documents is bounded too.
_DOCUMENT_CHARACTERS, _DOCUMENT_TOKENS = 200, 20
_MOST_THREADS = 8


@dataclass(slots=True)
class Changes:
    """What one run did to an index."""

    added: int = 0
    replaced: int = 0
    unchanged: int = 0
    encoded: int = 0  # documents that were given vectors
    kinds: Counter[Kind] = field(default_factory=Counter)  # of the documents read


def add_documents(store: Store, records: Iterable[Record], rules: Path | None, on_bad: OnBad | None) -> Changes:
    changes = Changes()
    with store.transaction():
        annotator = _annotator_for(store, rules)
        waiting: dict[Kind, list[Forward]] = {kind: [] for kind in KINDS}
        for kind, forward in _analysed(_batches(_stored(store, records, changes, on_bad)), annotator):
            waiting[kind].append(forward)
            if sum(len(part.form) + _DOCUMENT_TOKENS * len(part.facts) for part in waiting[kind]) >= SEGMENT_TOKENS:
                _write(store, waiting[kind], kind)
        for kind in KINDS:
            _write(store, waiting[kind], kind)
            _merge(store, kind)
    return changes


def _annotator_for(store: Store, rules: Path | None) -> Annotator:
    """An index keeps the vocabulary and rules that built it, so that later documents are read in the same way."""
    if store.version:
        kept = kept_annotator(store.folder)
        if rules and Annotator.builtin(rules).path.name != store.settings()["annotator"]:
            raise UsageError("an index keeps the rules that built it; give other rules to a new index")
        return kept
    annotator = Annotator.builtin(rules)
    write_arrays(store.folder / VOCABULARY, read_arrays(annotator.vocabulary.path))
    write_arrays(store.folder / ANNOTATOR, read_arrays(annotator.path))
    store.set("annotator", annotator.path.name)
    return annotator


def _stored(
    store: Store, records: Iterable[Record], changes: Changes, on_bad: OnBad | None
) -> Iterator[tuple[int, Document]]:
    """Puts each new or changed document in SQLite, and yields it with its serial."""
    first_serial, unchanged = 0, set()
    for record in records:
        document, row = record.document, to_row(record.document)
        if known := store.find(document.id):
            serial, known_row = known
            if known_row == row:
                unchanged.add(serial)
                changes.unchanged += 1
                changes.kinds[document.kind] += 1
                continue
            if error := _conflict(
                record, known_row, read_in_this_run=serial in unchanged or 0 < first_serial <= serial
            ):
                if not on_bad:
                    raise error
                on_bad(error)
                continue
            store.remove(serial)
        serial = store.insert(row)
        changes.kinds[document.kind] += 1
        changes.replaced += bool(known)
        changes.added += not known
        first_serial = first_serial or serial
        yield serial, document


def _conflict(record: Record, known_row: Row, read_in_this_run: bool) -> InputError | None:
    new, known = record.document, from_row(known_row)
    if read_in_this_run:
        cause = "is used by two different records; give each its own id"
    elif new.kind != known.kind:
        cause = (
            f"belongs to a{'n' * (known.kind == 'article')} {known.kind} in the index; keep them apart with --source"
        )
    elif known.patient_id and new.patient_id != known.patient_id:
        cause = "belongs to another patient's note in the index; keep two sites' ids apart with --source"
    else:
        return None
    return InputError(record.path, record.line, f"the id {new.id!r} {cause}")


def _batches(stored: Iterable[tuple[int, Document]]) -> Iterator[list[tuple[int, Document]]]:
    batches: dict[Kind, list[tuple[int, Document]]] = {}
    sizes = dict.fromkeys(KINDS, 0)
    for serial, document in stored:
        kind = document.kind
        batches.setdefault(kind, []).append((serial, document))
        sizes[kind] += len(document.title) + len(document.abstract) + len(document.text) + _DOCUMENT_CHARACTERS
        if sizes[kind] >= BATCH_CHARACTERS:
            sizes[kind] = 0
            yield batches.pop(kind)
    yield from batches.values()


def _analysed(batches: Iterable[list[tuple[int, Document]]], annotator: Annotator) -> Iterator[tuple[Kind, Forward]]:
    """In order, with only a few batches in memory at once."""
    running: deque[tuple[Kind, Future[Forward]]] = deque()
    threads = min(CORES, _MOST_THREADS)
    with ThreadPoolExecutor(threads) as pool:
        for batch in batches:
            serials, documents = zip(*batch, strict=True)
            running.append((documents[0].kind, pool.submit(analyse, documents, serials, annotator)))
            if len(running) > threads + 1:
                kind, oldest = running.popleft()
                yield kind, oldest.result()
        for kind, future in running:
            yield kind, future.result()


def _write(store: Store, parts: list[Forward], kind: Kind) -> None:
    """Empties `parts` into a new segment."""
    if not parts:
        return
    forward, path = join(parts), new_file(store.folder, "segment")
    parts.clear()
    write_segment(path, forward, kind)
    store.add_file(path, "segment", kind)


def _merge(store: Store, kind: Kind) -> None:
    masked = store.masked()
    segments = [Segment(path, kind, masked) for path, its_kind in store.files("segment") if its_kind == kind]
    segments.sort(key=lambda segment: int(segment.facts["serial"][0]))
    sizes = [np.diff(segment.document_tokens) + _DOCUMENT_TOKENS for segment in segments]
    live_sizes = [int(size[segment.live].sum()) for size, segment in zip(sizes, segments, strict=True)]
    for plan in plan_merges([int(size.sum()) for size in sizes], live_sizes, SEGMENT_TOKENS):
        merged = segments[plan.start : plan.stop]
        _write(store, [segment.live_forward() for segment in merged if segment.live.any()], kind)
        for segment in merged:
            store.drop_file(segment.path)
            store.unmask(segment.facts["serial"][~segment.live])
