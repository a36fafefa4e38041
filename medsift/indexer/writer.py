"""Adds and replaces documents: annotated on every core, written as segments, and committed all or not at all."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

import numpy as np

from medsift.annotator.annotator import Annotator
from medsift.arrays import Array
from medsift.corpora.document import KINDS, Change, Document, Kind
from medsift.corpora.reading import OnBad
from medsift.indexer.admission import Admission, Changes
from medsift.indexer.analysis import analyse
from medsift.indexer.folder import new_file
from medsift.indexer.forward import Forward, join
from medsift.indexer.language import keep, kept_annotator, wanted_annotator
from medsift.indexer.merging import MOST_MASKED, plan_merges
from medsift.indexer.segment import Segment, write_segment
from medsift.indexer.store import Store
from medsift.jit import CORES

BATCH_CHARACTERS = 2_000_000
# Bounds memory, whatever the size of the input: a segment is inverted in one piece.
SEGMENT_TOKENS = 20_000_000
# So that a run of tiny documents is bounded too.
_DOCUMENT_CHARACTERS, _DOCUMENT_TOKENS = 200, 20
_MOST_THREADS = 8


def add_documents(
    store: Store, incoming: Iterable[Change], terminologies: Sequence[Path], rules: Path | None, on_bad: OnBad | None
) -> Changes:
    """With other terminologies or rules than the index has, the documents that it holds are annotated again."""
    changes, is_new = Changes(), not store.version
    with store.transaction():
        annotator = None if is_new else kept_annotator(store)
        if not annotator or terminologies or rules:
            annotator = wanted_annotator(store, annotator.vocabulary if annotator else None, terminologies, rules)
            if annotator.path.stem != store.settings().get("annotator"):
                keep(store, annotator)
                changes.annotated_again = annotate_again(store, annotator)
        _add_segments(store, Admission(store, changes).admit(incoming, on_bad), annotator)
    return changes


def annotate_again(store: Store, annotator: Annotator) -> int:
    """Makes every segment anew from the stored text. Vectors refer to serials, and so stay as they are."""
    for path, _ in store.files("segment"):
        store.drop_file(path)
    store.unmask(store.masked())
    annotate_stored(store, serials := np.sort(store.serials()), annotator)
    return len(serials)


def annotate_stored(store: Store, serials: Array, annotator: Annotator) -> None:
    _add_segments(store, ((serial, store.documents([serial])[0]) for serial in serials.tolist()), annotator)


def _add_segments(store: Store, stored: Iterable[tuple[int, Document]], annotator: Annotator) -> None:
    waiting: dict[Kind, list[Forward]] = {kind: [] for kind in KINDS}
    for kind, forward in _analysed(_batches(stored), annotator):
        waiting[kind].append(forward)
        if sum(len(part.form) + _DOCUMENT_TOKENS * len(part.facts) for part in waiting[kind]) >= SEGMENT_TOKENS:
            _write(store, waiting[kind], kind)
    for kind in KINDS:
        _write(store, waiting[kind], kind)
        merge_segments(store, kind)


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


def merge_segments(store: Store, kind: Kind, most_masked: float = MOST_MASKED) -> None:
    masked = store.masked()
    segments = [Segment(path, kind, masked) for path, its_kind in store.files("segment") if its_kind == kind]
    segments.sort(key=lambda segment: int(segment.facts["serial"][0]))
    sizes = [np.diff(segment.document_tokens) + _DOCUMENT_TOKENS for segment in segments]
    live_sizes = [int(size[segment.live].sum()) for size, segment in zip(sizes, segments, strict=True)]
    for plan in plan_merges([int(size.sum()) for size in sizes], live_sizes, SEGMENT_TOKENS, 0, most_masked):
        merged = segments[plan.start : plan.stop]
        _write(store, [segment.live_forward() for segment in merged if segment.live.any()], kind)
        for segment in merged:
            store.drop_file(segment.path)
            store.unmask(segment.facts["serial"][~segment.live])
