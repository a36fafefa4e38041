"""What each record does to the stored documents: add one, replace one, withdraw one, or nothing."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from medsift.corpora.document import Change, Document, Kind, Record, Removal
from medsift.corpora.reading import OnBad
from medsift.errors import InputError
from medsift.indexer.barred import Barred
from medsift.indexer.duplicates import completed, is_same_article, pmid
from medsift.indexer.store import Store, from_row, patient_of, to_row

_APART = "keep two sources' ids apart with --source"


@dataclass(slots=True)
class Changes:
    """What one run did to an index."""

    added: int = 0
    replaced: int = 0
    unchanged: int = 0
    merged: int = 0  # articles that the index already had under another id
    removed: int = 0  # withdrawn by their source, or replaced by a note with another id
    kept_out: int = 0  # notes of erased patients, and notes that were withdrawn or replaced before
    annotated_again: int = 0
    encoded: int = 0  # documents that were given vectors
    kinds: Counter[Kind] = field(default_factory=Counter)  # of the documents read


class Admission:
    """One run. A record is checked before anything is written for it, so one that is skipped leaves nothing."""

    def __init__(self, store: Store, changes: Changes) -> None:
        self._store, self._changes, self._barred = store, changes, Barred(store)
        self._first_serial, self._unchanged = 0, set[int]()

    def admit(self, incoming: Iterable[Change], on_bad: OnBad | None) -> Iterator[tuple[int, Document]]:
        """Applies the changes to SQLite, and yields each document that is to be annotated, with its serial."""
        for change in incoming:
            try:
                if isinstance(change, Removal):
                    self._withdraw([change.id], change.patient_id or self._unstated_patient(change), change)
                    continue
                stored = self._admit(change)
            except InputError as error:
                if not on_bad:
                    raise
                on_bad(error)
                continue
            self._changes.kinds[change.document.kind] += 1
            if stored:
                yield stored

    def _admit(self, record: Record) -> tuple[int, Document] | None:
        document = record.document
        if document.kind == "note" and self._barred.any and self._is_kept_out(record):
            self._withdraw(record.replaces, document.patient_id, record)  # what it replaced stays replaced
            self._changes.kept_out += 1
            return None
        known = self._store.find(document.id)
        if known and known[1] != to_row(document):
            self._check_replacement(record, known[0], from_row(known[1]))
        if record.replaces:
            self._withdraw(record.replaces, document.patient_id, record)
        if record.aliases and document.kind == "article":
            return self._admit_article(record, known[0] if known else None)
        return self._put(document, known[0] if known else None, known is not None and known[1] == to_row(document))

    def _is_kept_out(self, record: Record) -> bool:
        document = record.document
        if self._barred.has_patient(patient_of(document)):
            return True
        barred = self._barred.has_note(document.id, document.patient_id)
        if barred is None:
            raise _refusal(record, document.id, f"was replaced or withdrawn as another patient's note; {_APART}")
        return barred

    def _check_replacement(self, record: Record, serial: int, known: Document) -> None:
        new = record.document
        if new.kind != known.kind:
            article = "an" if known.kind == "article" else "a"
            raise _refusal(record, new.id, f"belongs to {article} {known.kind} in the index; {_APART}")
        if (serial in self._unchanged or 0 < self._first_serial <= serial) and not record.revises:
            raise _refusal(record, new.id, "is used by two different records; give each its own id")
        if known.patient_id and new.patient_id != known.patient_id:
            raise _refusal(record, new.id, f"belongs to another patient's note in the index; {_APART}")
        if record.aliases and (aliases := self._store.aliases(serial)) and not set(aliases) & set(record.aliases):
            raise _refusal(record, new.id, f"belongs to another article in the index; {_APART}")

    def _unstated_patient(self, removal: Removal) -> str:
        """A request to delete a note need not say whose it is. A deleted citation is nobody's, and spares any note."""
        known = self._store.find(removal.id) if removal.kind == "note" else None
        return from_row(known[1]).patient_id if known else ""

    def _withdraw(self, ids: Iterable[str], patient_id: str, change: Change) -> None:
        """A withdrawn note stays out, wherever it stands in this run or a later one. An article may be reinstated."""
        own_id = change.document.id if isinstance(change, Record) else None
        found = {id: self._store.find(id) for id in ids if id != own_id}
        for id, known in found.items():
            if known and from_row(known[1]).patient_id != patient_id:
                raise _refusal(change, id, f"is to be replaced or removed, but is another patient's note; {_APART}")
        for id, known in found.items():
            if known:
                self._store.remove(known[0])
                self._changes.removed += 1
            if patient_id or own_id:
                self._barred.bar_note(id, patient_id)

    def _admit_article(self, record: Record, serial: int | None) -> tuple[int, Document] | None:
        store, document, aliases = self._store, record.document, {*record.aliases}
        earlier = dict.fromkeys([*([serial] if serial else []), *store.with_aliases(record.aliases)])
        same: dict[int, Document] = {}
        for known_serial, known in zip(earlier, store.documents([*earlier]), strict=True):
            its_aliases = store.aliases(known_serial)
            if known_serial == serial or is_same_article(known, its_aliases, document, aliases):
                # The later record has the last word, unless it is another database's and has no PMID.
                leads = known.id == document.id or (pmid(aliases) and not pmid(its_aliases))
                document = completed(document, known) if leads else completed(known, document)
                same[known_serial] = known
                aliases.update(its_aliases)
        kept = next((number for number, known in same.items() if known.id == document.id), None)
        for number in same.keys() - {kept}:
            store.remove(number)
        under_another_id = any(known.id != record.document.id for known in same.values())
        unchanged = kept is not None and to_row(same[kept]) == to_row(document)
        stored = self._put(document, kept, unchanged, "merged" if under_another_id else None)
        store.add_aliases(stored[0] if stored else kept or 0, aliases)
        return stored

    def _put(
        self, document: Document, known: int | None, unchanged: bool, counted_as: str | None = None
    ) -> tuple[int, Document] | None:
        count = counted_as or ("unchanged" if unchanged else "replaced" if known else "added")
        setattr(self._changes, count, getattr(self._changes, count) + 1)
        if known and unchanged:
            self._unchanged.add(known)
            return None
        if known:
            self._store.remove(known)
        serial = self._store.insert(to_row(document))
        self._first_serial = self._first_serial or serial
        return serial, document


def _refusal(change: Change, id: str, cause: str) -> InputError:
    return InputError(change.path, change.line, f"the id {id!r} {cause}")
