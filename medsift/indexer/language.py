"""The vocabulary and rules that an index keeps, so that later documents and questions are read as the first were."""

import tempfile
from collections.abc import Sequence
from pathlib import Path

from medsift.annotator.annotator import Annotator
from medsift.arrays import read_arrays, write_arrays
from medsift.errors import MedsiftError
from medsift.indexer.folder import new_file
from medsift.indexer.store import Role, Store
from medsift.ontology.vocabulary import Vocabulary


def kept_vocabulary(store: Store) -> Vocabulary:
    return Vocabulary.open(store.files("vocabulary")[0][0])


def kept_annotator(store: Store) -> Annotator:
    try:
        return Annotator.open(store.files("annotator")[0][0], kept_vocabulary(store))
    except MedsiftError as error:
        cause = "its vocabulary or rules are damaged, or were compiled by another version"
        raise MedsiftError(f"{store.folder}: {cause}; mend them with: medsift check {store.folder}") from error


def wanted_annotator(
    store: Store, base: Vocabulary | None, terminologies: Sequence[Path], rules: Path | None
) -> Annotator:
    """For the base with the terminologies added, and with these rules or else the site's that the index has kept."""
    vocabulary = Vocabulary.with_terminologies(terminologies, base) if terminologies else base
    if rules:
        annotator = Annotator.builtin(rules, vocabulary)
        store.set("rules", {path.name: path.read_text("utf-8-sig") for path in sorted(rules.glob("*.txt"))})
        return annotator
    if not (kept := store.settings().get("rules")):
        return Annotator.builtin(None, vocabulary)
    with tempfile.TemporaryDirectory() as folder:
        for name, text in kept.items():
            Path(folder, name).write_text(text, "utf-8")
        return Annotator.builtin(folder, vocabulary)


def keep(store: Store, annotator: Annotator) -> None:
    files: dict[Role, Path] = {"vocabulary": annotator.vocabulary.path, "annotator": annotator.path}
    for role, source in files.items():
        for path, _ in store.files(role):
            store.drop_file(path)
        write_arrays(path := new_file(store.folder, role), read_arrays(source))
        store.add_file(path, role)
    store.set("annotator", annotator.path.stem)
    store.set("terminologies", annotator.vocabulary.sources)
