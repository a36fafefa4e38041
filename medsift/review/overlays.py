"""The one SQLite file of all that people add. It is apart from the index's own, so that indexing never blocks it."""

import datetime
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from medsift.corpora.source import SURROGATE
from medsift.errors import MedsiftError, UsageError
from medsift.indexer.store import database_errors

DATABASE = "review.sqlite"
VERSION = 1
MOST_CHARACTERS = 10_000

# `view` names the view of the index in which a row was made. `patient` and `document` say whose a row is, for erasure.
_SCHEMA = """
CREATE TABLE marks (
    serial INTEGER PRIMARY KEY AUTOINCREMENT, document, patient, field, hash, start, end, verdict, reviewer, comment,
    at, UNIQUE (document, field, hash, start, end));
CREATE INDEX incorrect_marks ON marks (serial) WHERE verdict = 'incorrect';
CREATE TABLE definitions (serial INTEGER PRIMARY KEY AUTOINCREMENT, view, name, definition);
CREATE TABLE members (definition, id, patient, document, PRIMARY KEY (definition, id)) WITHOUT ROWID;
CREATE TABLE decisions (
    view, name, unit, id, patient, document, verdict, reviewer, comment, at, PRIMARY KEY (view, name, unit, id));
CREATE TABLE validations (serial INTEGER PRIMARY KEY AUTOINCREMENT, view, name, plan, UNIQUE (view, name));
CREATE TABLE cases (validation, place, id, patient, document, matched, PRIMARY KEY (validation, id));
CREATE TABLE labels (
    validation, id, patient, document, settles, verdict, reviewer, comment, at,
    PRIMARY KEY (validation, id, settles, reviewer));
CREATE TABLE judgements (view, topic, document, patient, grade, user, query, at, PRIMARY KEY (view, topic, document));
CREATE TABLE history (serial INTEGER PRIMARY KEY AUTOINCREMENT, view, user, query, address, total, at,
    UNIQUE (view, user, query));
CREATE TABLE audit (serial INTEGER PRIMARY KEY AUTOINCREMENT, at, user, action, detail, ids);
CREATE TRIGGER audit_is_kept BEFORE DELETE ON audit BEGIN SELECT RAISE(ABORT, 'the audit trail is append-only'); END;
CREATE TRIGGER audit_is_fixed BEFORE UPDATE OF serial, at, user, action ON audit
    BEGIN SELECT RAISE(ABORT, 'the audit trail is append-only'); END;
"""


def now() -> str:
    return datetime.datetime.now(datetime.UTC).isoformat(timespec="seconds")


def storable(text: str) -> str:
    return SURROGATE.sub("\ufffd", text)


def checked(what: str, text: str, required: bool = True) -> str:
    if required and not text.strip():
        raise UsageError(f"{what} must not be empty")
    if len(text) > MOST_CHARACTERS:
        raise UsageError(f"{what} may have {MOST_CHARACTERS:,} characters; shorten it")
    return storable(text)


class Overlays:
    """The file is made by the first write. Threads may share one, and each read sees all that has been committed."""

    def __init__(self, folder: Path, view: str = "") -> None:
        self.path, self.view = folder / DATABASE, view
        self._lock = threading.RLock()
        self._sql: sqlite3.Connection | None = None

    def read(self, select: str, *values: object) -> list[Any]:
        if self._sql is None and not self.path.exists():
            return []
        with self.connection() as sql:
            return sql.execute(select, [storable(v) if isinstance(v, str) else v for v in values]).fetchall()

    def write(self, statement: str, *values: object) -> None:
        with self.connection() as sql:
            sql.execute(statement, [storable(v) if isinstance(v, str) else v for v in values])

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        with self.connection() as sql, sql:
            sql.execute("BEGIN IMMEDIATE")
            yield sql

    @contextmanager
    def connection(self) -> Iterator[sqlite3.Connection]:
        with self._lock, database_errors(self.path):
            self._sql = self._sql or self._connect()
            yield self._sql

    def close(self) -> None:
        with self._lock:
            if self._sql:
                self._sql.close()
            self._sql = None

    def _connect(self) -> sqlite3.Connection:
        if not self.path.exists():
            self._create()
        sql = sqlite3.connect(self.path, isolation_level=None, check_same_thread=False, timeout=60)
        try:
            if sql.execute("PRAGMA user_version").fetchone()[0] != VERSION:
                raise MedsiftError(f"{self.path} was made by another version of medsift; upgrade medsift")
            sql.executescript("PRAGMA secure_delete = ON; PRAGMA synchronous = NORMAL")
        except BaseException:
            sql.close()
            raise
        return sql

    def _create(self) -> None:
        """It appears whole, so that nobody meets it half made, and only once, whoever else is making it."""
        import filelock

        try:
            with filelock.FileLock(self.path.with_suffix(".lock"), mode=0o600):
                if not self.path.exists():
                    draft = self.path.with_suffix(".draft")
                    draft.unlink(missing_ok=True)
                    draft.touch(0o600)
                    with closing(sqlite3.connect(draft)) as sql:
                        sql.executescript(
                            f"BEGIN; {_SCHEMA} PRAGMA user_version = {VERSION}; COMMIT; PRAGMA journal_mode = WAL"
                        )
                    draft.replace(self.path)
        except OSError as error:
            raise MedsiftError(f"{self.path} cannot be written: {error.strerror}") from error
