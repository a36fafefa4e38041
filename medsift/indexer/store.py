"""The index's SQLite file: documents, settings and the list of its other files. Its transaction is the only commit."""

import datetime
import json
import sqlite3
import uuid
import weakref
import zlib
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal, get_args

import numpy as np

from medsift.arrays import Array
from medsift.corpora.document import Document, Kind
from medsift.errors import MedsiftError

FORMAT_VERSION = 1
DATABASE = "index.sqlite"
UNNAMED = "\x1f"  # no id holds a control character

Role = Literal["segment", "vectors", "vocabulary", "annotator"]
ROLES: tuple[Role, ...] = get_args(Role)
Row = tuple[Any, ...]

# A serial is never used twice, so that segments and vectors can refer to one version of a document.
_SCHEMA = """
CREATE TABLE documents (
    serial INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT NOT NULL UNIQUE, kind TEXT NOT NULL, patient_id TEXT NOT NULL,
    visit_id TEXT NOT NULL, date TEXT, type TEXT NOT NULL, sex TEXT, birth_date TEXT, codes TEXT NOT NULL,
    metadata TEXT NOT NULL, checksum INTEGER NOT NULL, title TEXT NOT NULL, abstract TEXT NOT NULL, text TEXT NOT NULL);
CREATE TABLE aliases (alias TEXT NOT NULL, serial INTEGER NOT NULL, PRIMARY KEY (alias, serial)) WITHOUT ROWID;
CREATE INDEX aliases_of_serial ON aliases (serial);
CREATE TABLE versions (serial INTEGER PRIMARY KEY, by_origin TEXT NOT NULL);
CREATE TABLE barred (key BLOB PRIMARY KEY, patient BLOB NOT NULL) WITHOUT ROWID;
CREATE TABLE masked (serial INTEGER PRIMARY KEY);
CREATE TABLE files (name TEXT PRIMARY KEY, role TEXT NOT NULL, kind TEXT);
CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL)
"""
_COLUMNS = "id, kind, patient_id, visit_id, date, type, sex, birth_date, codes, metadata, title, abstract, text"
_NAMES = _COLUMNS.split(", ")
_INSERT = f"INSERT INTO documents ({_COLUMNS}, checksum) VALUES ({'?, ' * 13}?)"


def patient_of(document: Document) -> str:
    """A note with no patient is a patient of its own, or of its visit's, whom no real patient's id can equal."""
    return document.patient_id or UNNAMED + (document.visit_id or document.id)


def _checksum(row: Row) -> int:
    return zlib.crc32("\0".join(filter(None, row)).encode(errors="surrogateescape"))


def to_row(document: Document) -> Row:
    return (
        document.id,
        document.kind,
        document.patient_id,
        document.visit_id,
        document.date and document.date.isoformat(),
        document.type,
        document.sex,
        document.birth_date and document.birth_date.isoformat(),
        json.dumps(document.codes) if document.codes else "[]",
        json.dumps(dict(document.metadata), sort_keys=True, default=str) if document.metadata else "{}",
        document.title,
        document.abstract,
        document.text,
    )


def from_row(row: Row) -> Document:
    fields = dict(zip(_NAMES, row, strict=True))
    for name in ("date", "birth_date"):
        fields[name] = fields[name] and datetime.date.fromisoformat(fields[name])
    fields["codes"] = () if fields["codes"] == "[]" else tuple(json.loads(fields["codes"]))
    fields["metadata"] = json.loads(fields["metadata"])
    return Document(**fields)


@contextmanager
def database_errors(path: Path) -> Iterator[None]:
    """A full disk or a damaged file, as a message for the user."""
    try:
        yield
    except sqlite3.DatabaseError as error:
        raise MedsiftError(f"{path}: {error}") from error


class Store:
    """One connection. Between `begin` and its end, every read sees the same state of the index."""

    def __init__(self, folder: Path, shared: bool = False) -> None:
        if not (folder / DATABASE).is_file():
            raise MedsiftError(f"{folder} is not an index; make one with: medsift index {folder} PATH...")
        self.folder = folder
        cached = 0 if shared else 128  # from Python 3.12, threads that share a cached statement get each other's rows
        with database_errors(folder):
            self.sql = sqlite3.connect(
                folder / DATABASE, isolation_level=None, check_same_thread=False, timeout=60, cached_statements=cached
            )
            # A connection refers to itself, so it would hold its transaction until the garbage collector came by.
            weakref.finalize(self, self.sql.close)
            self.version: int = self.sql.execute("PRAGMA user_version").fetchone()[0]
        if self.version > FORMAT_VERSION:
            self.close()
            raise MedsiftError(f"{folder} was made by a newer medsift (format {self.version}); upgrade medsift")

    @classmethod
    def finished(cls, folder: Path) -> "Store":
        """Of an index that has had a commit."""
        store = cls(folder, shared=True)
        if not store.version:
            store.close()
            raise MedsiftError(f"{folder} was never finished; run the same medsift index command again")
        return store

    def close(self) -> None:
        self.sql.close()

    def begin(self) -> None:
        self.sql.execute("BEGIN")

    @contextmanager
    def transaction(self) -> Iterator[None]:
        if not self.version:
            self.sql.execute("PRAGMA page_size = 16384")
            self.sql.execute("PRAGMA journal_mode = WAL")
        self.sql.execute("PRAGMA secure_delete = ON")
        self.sql.execute("PRAGMA journal_size_limit = 0")
        self.sql.execute("BEGIN IMMEDIATE")
        with self.sql:
            if not self.version:
                for statement in (*_SCHEMA.split(";"), f"PRAGMA user_version = {FORMAT_VERSION}"):
                    self.sql.execute(statement)
            yield
            self.set("commit", uuid.uuid4().hex)
        self.version = FORMAT_VERSION

    def settings(self) -> dict[str, Any]:
        return {name: json.loads(value) for name, value in self.sql.execute("SELECT name, value FROM settings")}

    def set(self, name: str, value: object) -> None:
        self.sql.execute("INSERT OR REPLACE INTO settings VALUES (?, ?)", (name, json.dumps(value)))

    def files(self, role: Role) -> list[tuple[Path, Kind]]:
        """Oldest first."""
        listed = self.sql.execute("SELECT name, kind FROM files WHERE role = ? ORDER BY rowid", (role,))
        return [(self.folder / name, kind) for name, kind in listed]

    def add_file(self, path: Path, role: Role, kind: Kind | None = None) -> None:
        self.sql.execute("INSERT INTO files VALUES (?, ?, ?)", (path.name, role, kind))

    def drop_file(self, path: Path) -> None:
        self.sql.execute("DELETE FROM files WHERE name = ?", (path.name,))

    def find(self, document_id: str) -> tuple[int, Row] | None:
        found = self.sql.execute(f"SELECT serial, {_COLUMNS} FROM documents WHERE id = ?", (document_id,)).fetchone()
        return (found[0], found[1:]) if found else None

    def insert(self, row: Row) -> int:
        inserted = self.sql.execute(_INSERT, (*row, _checksum(row)))
        return inserted.lastrowid or 0

    def remove(self, serial: int) -> None:
        """The document leaves SQLite now, and its segment at the next merge."""
        self.sql.execute("DELETE FROM documents WHERE serial = ?", (serial,))
        self.sql.execute("DELETE FROM aliases WHERE serial = ?", (serial,))
        self.sql.execute("DELETE FROM versions WHERE serial = ?", (serial,))
        self.sql.execute("INSERT INTO masked VALUES (?)", (serial,))

    def aliases(self, serial: int) -> list[str]:
        return [alias for (alias,) in self.sql.execute("SELECT alias FROM aliases WHERE serial = ?", (serial,))]

    def add_aliases(self, serial: int, aliases: Iterable[str]) -> None:
        self.sql.executemany("INSERT OR IGNORE INTO aliases VALUES (?, ?)", [(alias, serial) for alias in aliases])

    def with_aliases(self, aliases: Iterable[str]) -> list[int]:
        select = "SELECT serial FROM aliases WHERE alias = ?"
        return [serial for alias in aliases for (serial,) in self.sql.execute(select, (alias,))]

    def versions(self, serial: int) -> dict[str, Document | None]:
        """What each origin gave of an article, oldest first. A sole version is None, being the document itself."""
        found = self.sql.execute("SELECT by_origin FROM versions WHERE serial = ?", (serial,)).fetchone()
        return {origin: row and from_row(row) for origin, row in json.loads(found[0]).items()} if found else {}

    def set_versions(self, serial: int, versions: Mapping[str, Document]) -> None:
        rows = {origin: to_row(version) if len(versions) > 1 else None for origin, version in versions.items()}
        self.sql.execute("INSERT OR REPLACE INTO versions VALUES (?, ?)", (serial, json.dumps(rows)))

    def of_patients(self, patients: Collection[str]) -> dict[str, dict[int, str]]:
        """The serials and ids of their documents, by `patient_of`."""
        found: dict[str, dict[int, str]] = {}
        select = (
            "SELECT coalesce(nullif(patient_id, ''), ?2 || coalesce(nullif(visit_id, ''), id)) AS patient, serial, id"
            " FROM documents WHERE (kind = 'note' OR patient_id != '') AND patient IN (SELECT value FROM json_each(?1))"
        )
        for patient, serial, id in self.sql.execute(select, (json.dumps([*patients]), UNNAMED)) if patients else ():
            found.setdefault(patient, {})[serial] = id
        return found

    def visits_among(self, visits: Collection[str]) -> list[str]:
        select = "SELECT DISTINCT visit_id FROM documents WHERE visit_id IN (SELECT value FROM json_each(?))"
        return [visit for (visit,) in self.sql.execute(select, (json.dumps([*visits]),))] if visits else []

    def serials(self) -> Array:
        return np.fromiter((serial for (serial,) in self.sql.execute("SELECT serial FROM documents")), np.int64)

    def altered(self) -> list[str]:
        """The ids of the documents that are no longer as they were stored."""
        self.sql.text_factory = lambda data: data.decode(errors="surrogateescape")
        rows = self.sql.execute(f"SELECT checksum, {_COLUMNS} FROM documents")
        return [row[1] for row in rows if _checksum(row[1:]) != row[0]]

    def vacuum(self) -> None:
        # Its scratch copy holds every document, so it must not go to the shared temporary folder.
        quoted = str(self.folder.resolve()).replace("'", "''")
        self.sql.execute(f"PRAGMA temp_store_directory = '{quoted}'")
        try:
            self.sql.execute("VACUUM")
        finally:
            self.sql.execute("PRAGMA temp_store_directory = ''")

    def empty_log(self, seconds: float) -> bool:
        """Waits so long for the readers of earlier states, which keep it from being emptied."""
        self.sql.execute(f"PRAGMA busy_timeout = {int(seconds * 1000)}")
        return not self.sql.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]

    def masked(self) -> Array:
        return np.array([serial for (serial,) in self.sql.execute("SELECT serial FROM masked")], np.int64)

    def unmask(self, serials: Array) -> None:
        self.sql.executemany("DELETE FROM masked WHERE serial = ?", zip(serials.tolist(), strict=True))

    def documents(self, serials: Sequence[int]) -> list[Document]:
        select = f"SELECT {_COLUMNS} FROM documents WHERE serial = ?"
        return [from_row(self.sql.execute(select, (serial,)).fetchone()) for serial in serials]

    def codes(self) -> Iterator[tuple[int, list[str]]]:
        """The serial and the codes of each document that has any."""
        for serial, codes in self.sql.execute("SELECT serial, codes FROM documents WHERE codes != '[]'"):
            yield serial, json.loads(codes)

    def metadata(self) -> Iterator[tuple[int, dict[str, Any]]]:
        """The serial and the other columns of each document that has any."""
        for serial, columns in self.sql.execute("SELECT serial, metadata FROM documents WHERE metadata != '{}'"):
            yield serial, json.loads(columns)
