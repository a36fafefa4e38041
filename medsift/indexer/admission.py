"""What each record does to the stored documents: add one, replace one, withdraw one, or nothing."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

from medsift.corpora.document import Change, Document, Kind, Record, Removal
from medsift.corpora.reading import OnBad
from medsift.errors import InputError
from medsift.indexer.barred import Barred
from medsift.indexer.duplicates import distinct_id, is_same_article, pmid
from medsift.indexer.store import Store, from_row, patient_of, to_row
from medsift.indexer.versions import PUBMED, TABLE, add_version, combined, origin_of

_NAMED_IDS = 5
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
    lacking: Counter[str] = field(default_factory=Counter)  # the notes read with no "text", "patient_id" or "date"
    replaced_ids: list[str] = field(default_factory=list)  # the first few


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
            self._count(change.document)
            if stored:
                yield stored

    def _count(self, document: Document) -> None:
        self._changes.kinds[document.kind] += 1
        if document.kind == "note":
            for name, value in (
                ("text", _has_text(document)),
                ("patient_id", document.patient_id),
                ("date", document.date),
            ):
                if not value:
                    self._changes.lacking[name] += 1

    def _admit(self, record: Record) -> tuple[int, Document] | None:
        document = record.document
        if document.kind == "note" and self._barred.any and self._is_kept_out(record):
            self._withdraw(record.replaces, document.patient_id, record)  # what it replaced stays replaced
            self._changes.kept_out += 1
            return None
        known = self._store.find(document.id)
        if known and record.may_share_id and self._is_another_article(record, known[0], from_row(known[1])):
            record = replace(record, document=(document := replace(document, id=distinct_id(document))))
            known = self._store.find(document.id)
        if known and known[1] != to_row(document):
            self._check_replacement(record, known[0], from_row(known[1]))
        if record.replaces:
            self._withdraw(record.replaces, document.patient_id, record)
        if document.kind == "article" and (record.aliases or (known and self._store.aliases(known[0]))):
            return self._admit_article(record, known[0] if known else None)
        return self._put(document, known[0] if known else None, known is not None and known[1] == to_row(document))

    def _is_another_article(self, record: Record, serial: int, known: Document) -> bool:
        """Of the stored document with the record's id. A table's row has no aliases, but may have a `pmid` column."""
        pmids = {str(each.metadata.get("pmid", "")).removesuffix(".0") for each in (known, record.document)}
        if known.kind != "article" or (len(pmids) == 1 and all(pmids)):
            return False
        return not is_same_article(known, self._store.aliases(serial), record.document, record.aliases)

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
        aliases = self._store.aliases(serial) if new.kind == "article" else []
        row_and_citation = new.kind == "article" and bool(aliases) != bool(record.aliases)
        in_this_run = serial in self._unchanged or 0 < self._first_serial <= serial
        if in_this_run and not record.revises and not row_and_citation:
            raise _refusal(record, new.id, "is used by two different records; give each its own id")
        if known.patient_id and new.patient_id != known.patient_id:
            raise _refusal(record, new.id, f"belongs to another patient's note in the index; {_APART}")
        cited_otherwise = record.aliases and aliases and not set(aliases) & set(record.aliases)
        if cited_otherwise or (row_and_citation and self._is_another_article(record, serial, known)):
            raise _refusal(record, new.id, f"belongs to another article in the index; {_APART}")
        is_merged = new.kind == "article" and (aliases or record.aliases)
        if _has_text(known) and not _has_text(new) and not is_merged:
            raise _refusal(record, new.id, "has text in the index, and none here; mend the row, or use medsift delete")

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
        store, id, aliases = self._store, record.document.id, {*record.aliases}
        earlier = dict.fromkeys([*([serial] if serial else []), *store.with_aliases(record.aliases)])
        same: dict[int, Document] = {}
        versions: dict[str, Document] = {}
        for known_serial, known in zip(earlier, store.documents([*earlier]), strict=True):
            its_aliases = store.aliases(known_serial)
            # Against those already taken too, or a record that says little would join two different articles.
            if known_serial == serial or all(
                is_same_article(known, its_aliases, other, aliases) for other in (record.document, *same.values())
            ):
                id = id if pmid(aliases) and not pmid(its_aliases) else known.id
                # Most of a large index is PubMed's alone, which therefore goes without saying.
                its_versions = store.versions(known_serial) or {PUBMED if its_aliases else TABLE: None}
                for origin, version in its_versions.items():
                    add_version(versions, origin, version or known)
                same[known_serial] = known
                aliases.update(its_aliases)
        is_other_origin = bool(same) and origin_of(record) not in versions
        add_version(versions, origin_of(record), record.document)
        document = replace(combined(versions), id=id) if same else record.document
        kept = next((number for number, known in same.items() if known.id == id), None)
        for number in same.keys() - {kept}:
            store.remove(number)
        merged = is_other_origin or any(known.id != record.document.id for known in same.values())
        unchanged = kept is not None and to_row(same[kept]) == to_row(document)
        stored = self._put(document, kept, unchanged, "merged" if merged else None)
        serial = stored[0] if stored else kept or 0
        store.add_aliases(serial, aliases)
        if [*versions] != [PUBMED]:
            store.set_versions(serial, versions)
        return stored

    def _put(
        self, document: Document, known: int | None, unchanged: bool, counted_as: str | None = None
    ) -> tuple[int, Document] | None:
        count = counted_as or ("unchanged" if unchanged else "replaced" if known else "added")
        setattr(self._changes, count, getattr(self._changes, count) + 1)
        named = self._changes.replaced_ids
        if count == "replaced" and len(named) < _NAMED_IDS:
            named.append(document.id)
        if known and unchanged:
            self._unchanged.add(known)
            return None
        if known:
            self._store.remove(known)
        serial = self._store.insert(to_row(document))
        self._first_serial = self._first_serial or serial
        return serial, document


def _has_text(document: Document) -> bool:
    return bool(document.text.strip() or document.abstract.strip())


def _refusal(change: Change, id: str, cause: str) -> InputError:
    return InputError(change.path, change.line, f"the id {id!r} {cause}")
