"""Taking documents out of an index so that no file holds a trace of them."""

from collections.abc import Callable, Collection
from contextlib import closing

from medsift.corpora.document import KINDS
from medsift.errors import MedsiftError
from medsift.indexer.barred import Barred
from medsift.indexer.embedding import merge_shards
from medsift.indexer.folder import sweep
from medsift.indexer.snapshot import Snapshot
from medsift.indexer.store import UNNAMED, Store, patient_of
from medsift.indexer.writer import merge_segments

_PENDING = "erasure unfinished"
READER_PATIENCE = 20  # seconds

# Is given the ids of the documents, and of the patients and visits that are left with none, before the commit.
OnFound = Callable[[list[str], list[str], list[str]], object]


def erase(store: Store, ids: Collection[str], patients: Collection[str], on_found: OnFound) -> int:
    """Returns how many documents went."""
    with store.transaction():
        barred, doomed, resuming = Barred(store), {}, is_unfinished(store)
        for id in ids:
            if known := store.find(id):
                doomed[known[0]] = id
            elif not resuming:
                raise MedsiftError(f"the index has no document {id!r}; nothing was erased")
        charts, erased = store.of_patients([key for patient in patients for key in keys_of(patient)]), []
        for patient in patients:
            key = next((key for key in keys_of(patient) if key in charts or barred.has_patient(key)), None)
            if key is None:
                raise MedsiftError(f"the index has no patient {patient!r}; nothing was erased")
            barred.bar_patient(key)
            erased.append(patient)
            doomed |= charts.get(key, {})
        notes = [document for document in store.documents([*doomed]) if document.kind == "note"]
        for serial in doomed:
            store.remove(serial)
        owners, visits = {*map(patient_of, notes)}, {note.visit_id for note in notes if note.visit_id}
        erased += [owner.removeprefix(UNNAMED) for owner in owners - store.of_patients(owners).keys()]
        on_found([*doomed.values()], erased, [*visits.difference(store.visits_among(visits))])
        store.set(_PENDING, True)
    finish(store)
    return len(doomed)


def keys_of(patient: str) -> tuple[str, str]:
    """What a user may mean by it: a real patient or, failing that, a note or visit that has none."""
    return patient, UNNAMED + patient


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
