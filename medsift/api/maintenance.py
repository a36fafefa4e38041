"""Erasing from an index, checking it, and taking its documents out."""

import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Literal

import numpy as np

from medsift.annotator.exchange import as_json
from medsift.arrays import Array
from medsift.corpora.exported import as_row
from medsift.corpora.source import StrPath
from medsift.errors import MedsiftError, UsageError
from medsift.indexer import erasure
from medsift.indexer.barred import Barred
from medsift.indexer.checking import check_documents, repair
from medsift.indexer.embedding import add_vectors
from medsift.indexer.encoder import load_encoder
from medsift.indexer.fields import field_texts
from medsift.indexer.folder import writing
from medsift.indexer.snapshot import Snapshot
from medsift.review.audit import Audit
from medsift.review.erasure import erase as erase_reviews
from medsift.review.overlays import Overlays
from medsift.text.tokens import tokenize

ExportFormat = Literal["jsonl", "pyserini"]
_BATCH = 200


def delete(folder: StrPath, ids: Iterable[str] = (), patients: Iterable[str] = ()) -> int:
    """Erases documents, and all of some patients', from every file. A later import leaves those patients out.

    Returns how many documents went. Close other views of the index first: their text stays on disk while one is open.
    """
    ids, patients = _listed(ids), _listed(patients)
    if not ids and not patients:
        raise UsageError("say what to erase: --id ID or --patient ID")
    with writing(Path(folder), create=False) as store:
        count = erasure.erase(store, ids, patients, partial(erase_reviews, store.folder))
    _audit(folder, "delete", f"{count:,} documents")
    return count


def readmit(folder: StrPath, patients: Iterable[str]) -> None:
    """Lets the notes of erased patients be imported again."""
    with writing(Path(folder), create=False) as store, store.transaction():
        for patient in _listed(patients):
            if not any(map(Barred(store).readmit_patient, erasure.keys_of(patient))):
                raise MedsiftError(f"the patient {patient!r} was not erased from this index")
    _audit(folder, "readmit", "erased patients")


def _audit(folder: StrPath, action: str, detail: str) -> None:
    with closing(Overlays(Path(folder))) as overlays:
        Audit(overlays).record_locally(action, detail)


def _listed(ids: Iterable[str]) -> list[str]:
    return [ids] if isinstance(ids, str) else [*dict.fromkeys(ids)]


def check(
    folder: StrPath, terminologies: Iterable[StrPath] = (), on_finding: Callable[[str], object] = lambda _: None
) -> list[str]:
    """Reads every file, and rebuilds what is damaged. Returns what it found and did: nothing, for a sound index."""
    findings: list[str] = []

    def found(finding: str) -> None:
        findings.append(finding)
        on_finding(finding)

    with writing(Path(folder), create=False) as store:
        check_documents(store)
        shards = len(store.files("vectors"))
        for finding in repair(store, [*map(Path, terminologies)]):
            found(finding)
        if erasure.is_unfinished(store):
            erasure.finish(store)
            found("finished an erasure that had been interrupted")
        if len(store.files("vectors")) < shards:
            model = store.settings()["model"]
            found(f"made the vectors of {add_vectors(store, model, load_encoder(model), lambda *_: None):,} documents")
    return findings


def exported_lines(folder: StrPath, format: ExportFormat = "jsonl") -> Iterator[str]:
    """A JSON object for each document, in the order of indexing. Those of `jsonl` index again to the same results."""
    with closing(Snapshot(Path(folder))) as snapshot:
        for segment in snapshot.segments:
            live = np.flatnonzero(segment.live) + segment.base
            for start in range(0, len(live), _BATCH):
                numbers = live[start : start + _BATCH]
                yield from (_annotated if format == "jsonl" else _for_pyserini)(snapshot, numbers)


def _annotated(snapshot: Snapshot, numbers: Array) -> Iterator[str]:
    documents, annotator = snapshot.documents(numbers), snapshot.annotator
    texts = [text for document in documents for text in (document.text, document.title, document.abstract)]
    found = annotator.annotate(tokenize(texts), documents[0].kind)
    for place, (document, serial) in enumerate(zip(documents, snapshot.facts["serial"][numbers].tolist(), strict=True)):
        names = enumerate(("mentions", "title_mentions", "abstract_mentions"), 3 * place)
        mentions = json.loads(as_json(document.id, {name: annotator.mentions(found, text) for text, name in names}))
        yield json.dumps(as_row(document, snapshot.store.aliases(serial)) | mentions)


def _for_pyserini(snapshot: Snapshot, numbers: Array) -> Iterator[str]:
    for document in snapshot.documents(numbers):
        yield json.dumps({"id": document.id, "contents": "\n".join(filter(None, field_texts(document)))})
