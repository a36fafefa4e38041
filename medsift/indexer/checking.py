"""Finding damage in an index, and making again whatever can be derived from its stored documents."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from medsift.arrays import is_intact, read_arrays
from medsift.errors import MedsiftError
from medsift.indexer.language import keep, kept_annotator, kept_vocabulary, wanted_annotator
from medsift.indexer.store import DATABASE, ROLES, Store
from medsift.indexer.writer import annotate_again, annotate_stored
from medsift.ontology.vocabulary import Vocabulary

_MOST_NAMED = 10


def check_documents(store: Store) -> None:
    """They are the one thing that cannot be derived."""
    if store.sql.execute("PRAGMA integrity_check(1)").fetchone()[0] != "ok":
        raise MedsiftError(f"{store.folder / DATABASE} is damaged; restore it from a copy, or index into a new folder")
    if altered := store.altered():
        raise MedsiftError(
            f"{store.folder / DATABASE}: the stored text of {len(altered):,} documents is damaged"
            f" ({', '.join(altered[:_MOST_NAMED])}); index their sources again"
        )


def repair(store: Store, terminologies: Sequence[Path]) -> Iterator[str]:
    """Says what it finds and does. Damaged vectors are only dropped, to be filled in afterwards."""
    with store.transaction():
        damaged = {role: [path for path, _ in store.files(role) if not is_intact(path)] for role in ROLES}
        for path in (path for paths in damaged.values() for path in paths):
            yield f"{path.name} is {'damaged' if path.exists() else 'missing'}"
            store.drop_file(path)
        if damaged["vocabulary"] or damaged["annotator"] or not _annotator_opens(store):
            annotator = wanted_annotator(
                store, None if damaged["vocabulary"] else kept_vocabulary(store), terminologies, None
            )
            _check_sources(store, annotator.vocabulary)
            keep(store, annotator)
            yield f"made the vocabulary and rules again, and annotated {annotate_again(store, annotator):,} documents"
            return
        held = [read_arrays(path)["facts"]["serial"] for path, _ in store.files("segment")]
        lost = np.setdiff1d(store.serials(), np.concatenate([np.zeros(0, np.int64), *held]))
        if len(lost):
            annotate_stored(store, lost, kept_annotator(store))
            yield f"annotated {len(lost):,} documents again"


def _annotator_opens(store: Store) -> bool:
    try:
        kept_annotator(store)
    except MedsiftError:
        return False
    return True


def _check_sources(store: Store, vocabulary: Vocabulary) -> None:
    if lost := store.settings()["terminologies"].keys() - vocabulary.sources.keys():
        raise MedsiftError(
            f"the index's vocabulary is damaged, and held {', '.join(sorted(lost))}; give their files again with"
            " medsift check --terminology PATH"
        )
