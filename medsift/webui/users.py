"""Named users: their hashed passwords, their role, and the study that they may be confined to."""

import datetime
import json
import re
import secrets
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Literal

from werkzeug.security import check_password_hash, generate_password_hash

from medsift.api.values import Study
from medsift.errors import MedsiftError, UsageError

DATABASE = "users.sqlite"
SHORTEST_PASSWORD, LONGEST_PASSWORD = 10, 256

Role = Literal["articles", "notes"]

_NAME = re.compile(r"[a-z0-9][a-z0-9._@-]{0,63}")
_SCHEMA = """CREATE TABLE IF NOT EXISTS users (
    name TEXT PRIMARY KEY, stamp TEXT NOT NULL, password TEXT NOT NULL, role TEXT NOT NULL,
    first_date TEXT, last_date TEXT, patients TEXT)"""


@dataclass(frozen=True, slots=True)
class User:
    name: str
    role: Role
    study: Study | None = None
    stamp: str = ""  # new at every change, which is what ends the user's sessions


OWNER = User("token", "notes")  # whoever holds the server's access token


class Users:
    """Read afresh for every request, so that a change on the command line reaches a running server at once."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / DATABASE

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        if not self._path.exists():
            self._path.touch(0o600)
        with closing(sqlite3.connect(self._path, timeout=30)) as sql, sql:
            sql.execute("PRAGMA secure_delete = ON")
            sql.execute(_SCHEMA)
            yield sql

    def add(self, name: str, password: str, role: Role, study: Study | None = None) -> None:
        if not _NAME.fullmatch(name) or name == OWNER.name:
            raise UsageError(f"a user's name is up to 64 small letters, digits and . _ @ -, and not {OWNER.name!r}")
        row = (name, secrets.token_hex(), _hashed(password), *_rights(role, study))
        with self._transaction() as sql:
            if not sql.execute("INSERT OR IGNORE INTO users VALUES (?, ?, ?, ?, ?, ?, ?)", row).rowcount:
                raise MedsiftError(f"there is already a user {name!r}; see: medsift user change --help")

    def set_password(self, name: str, password: str) -> None:
        self._update(name, "password = ?", _hashed(password))

    def set_rights(self, name: str, role: Role, study: Study | None) -> None:
        self._update(name, "role = ?, first_date = ?, last_date = ?, patients = ?", *_rights(role, study))

    def _update(self, name: str, columns: str, *values: str | None) -> None:
        self.named(name)
        with self._transaction() as sql:
            sql.execute(f"UPDATE users SET stamp = ?, {columns} WHERE name = ?", (secrets.token_hex(), *values, name))

    def remove(self, name: str) -> None:
        self.named(name)
        with self._transaction() as sql:
            sql.execute("DELETE FROM users WHERE name = ?", (name,))

    def names(self) -> list[str]:
        with self._transaction() as sql:
            return [name for (name,) in sql.execute("SELECT name FROM users ORDER BY name")]

    def named(self, name: str) -> User:
        if (found := self._find(name)) is None:
            raise MedsiftError(f"there is no user {name!r}; `medsift user list` shows who there is")
        return found[0]

    def verified(self, name: str, password: str) -> User | None:
        """An unknown name takes as long as a wrong password, so the time does not tell which names exist."""
        user, hashed = self._find(name) or (None, _decoy())
        return user if check_password_hash(hashed, password) else None

    def is_current(self, user: User) -> bool:
        with self._transaction() as sql:
            found = sql.execute("SELECT 1 FROM users WHERE name = ? AND stamp = ?", (user.name, user.stamp))
            return found.fetchone() is not None

    def _find(self, name: str) -> tuple[User, str] | None:
        with self._transaction() as sql:
            row = sql.execute("SELECT * FROM users WHERE name = ?", (name,)).fetchone()
        if row is None:
            return None
        _, stamp, hashed, role, first, last, patients = row
        dates = [day and datetime.date.fromisoformat(day) for day in (first, last)]
        study = Study(patients and frozenset(json.loads(patients)), *dates)
        return User(name, role, None if study == Study() else study, stamp), hashed


def _rights(role: Role, study: Study | None) -> tuple[str | None, ...]:
    if study is None:
        return role, None, None, None
    if role != "notes":
        raise UsageError("a study limits the notes that a user sees; give it with --role notes")
    if study.first_date and study.last_date and study.first_date > study.last_date:
        raise UsageError("the study's first date is after its last")
    first, last = (day.isoformat() if day else None for day in (study.first_date, study.last_date))
    return role, first, last, None if study.patients is None else json.dumps(sorted(study.patients))


def _hashed(password: str) -> str:
    if not SHORTEST_PASSWORD <= len(password) <= LONGEST_PASSWORD:
        raise UsageError(f"a password has {SHORTEST_PASSWORD} to {LONGEST_PASSWORD} characters")
    return generate_password_hash(password)


@cache
def _decoy() -> str:
    return generate_password_hash(secrets.token_hex())
