"""Taking documents out of an index so that no file holds a trace of them."""

from collections.abc import Callable, Collection
from contextlib import closing

from medsift.corpora.document import KINDS
from medsift.errors import MedsiftError
from medsift.indexer.admission import patient_of
from medsift.indexer.barred import Barred
from medsift.indexer.embedding import merge_shards
from medsift.indexer.folder import sweep
from medsift.indexer.snapshot import Snapshot
from medsift.indexer.store import Store
from medsift.indexer.writer import merge_segments

_PENDING = "erasure unfinished"
READER_PATIENCE = 20  # seconds


def erase(
    store: Store, ids: Collection[str], patients: Collection[str], on_found: Callable[[list[str], list[str]], object]
) -> int:
    """Returns how many documents went. First, `on_found` gets their ids, and the patients who are left with no note."""
    with store.transaction():
        barred, doomed, resuming = Barred(store), {}, is_unfinished(store)
        for id in ids:
            if known := store.find(id):
                doomed[known[0]] = id
            elif not resuming:
                raise MedsiftError(f"the index has no document {id!r}; nothing was erased")
        owners = {patient_of(document) for document in store.documents([*doomed]) if document.kind == "note"}
        of_patients = store.of_patients(patients)
        for patient in patients:
            if patient not in of_patients and not barred.has_patient(patient):
                raise MedsiftError(f"the index has no patient {patient!r}; nothing was erased")
            barred.bar_patient(patient)
            doomed |= of_patients.get(patient, {})
        for serial in doomed:
            store.remove(serial)
        on_found([*doomed.values()], [*patients, *owners - store.of_patients(owners).keys()])
        store.set(_PENDING, True)
    finish(store)
    return len(doomed)


def is_unfinished(store: Store) -> bool:
    return bool(store.version and store.settings().get(_PENDING))


def finish(store: Store) -> None:
    """Rewrites every file that holds a masked document, since a replaced one may be an erased one's earlier version."""
    with closing(Snapshot(store.folder)) as snapshot, store.transaction():
        for kind in KINDS:
            merge_segments(store, kind, most_masked=0)
            merge_shards(store, snapshot, [shard for shard in snapshot.shards if shard.kind == kind], most_masked=0)
    sweep(store)
    # SQLite's zeroing of deleted rows misses the stale copies that page splits leave, so the file is made anew.
    store.vacuum()
    if not store.empty_log(READER_PATIENCE):
        raise MedsiftError(
            f"the documents can no longer be found, but their text stays in {store.folder} while another program has"
            " it open; close that program, and run this command again"
        )
    with store.transaction():
        store.set(_PENDING, False)
