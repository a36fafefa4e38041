"""Who searched, read and exported what. Entries are only ever added."""

import getpass
import json
import os
from collections.abc import Iterable
from dataclasses import astuple, dataclass, fields

from medsift.cohorts.spreadsheets import to_csv
from medsift.errors import UsageError
from medsift.review.overlays import Overlays, now

_SELECT = """
SELECT serial, at, user, action, detail, ids FROM audit
WHERE (?1 IS NULL OR user = ?1) AND (?2 IS NULL OR action = ?2)
    AND (?3 IS NULL OR ?3 IN (SELECT value FROM json_each(ids))) AND serial < coalesce(?4, 1 << 62)
ORDER BY serial DESC LIMIT coalesce(?5, -1)
"""


@dataclass(frozen=True, slots=True)
class AuditEntry:
    serial: int
    at: str
    user: str
    action: str
    detail: str
    ids: tuple[str, ...]


class Audit:
    def __init__(self, overlays: Overlays) -> None:
        self._overlays = overlays

    def record(self, user: str, action: str, detail: str = "", ids: Iterable[str] = ()) -> None:
        listed = json.dumps([ids] if isinstance(ids, str) else list(ids))
        self._overlays.write("INSERT INTO audit VALUES (NULL, ?, ?, ?, ?, ?)", now(), user, action, detail, listed)

    def record_locally(self, action: str, detail: str = "", ids: Iterable[str] = ()) -> None:
        """Under the name of the operating system's user."""
        try:
            user = getpass.getuser()
        except (KeyError, OSError):  # as in a container, whose user may have only a number
            user = str(os.getuid())
        self.record(f"os:{user}", action, detail, ids)

    def entries(
        self,
        user: str | None = None,
        action: str | None = None,
        id: str | None = None,
        limit: int | None = 100,
        before: int | None = None,
    ) -> list[AuditEntry]:
        """Newest first. `before` is the serial of the last entry of the page before."""
        if self._overlays.view:
            raise UsageError("the audit trail names every patient, so it is read only with the whole index open")
        rows = self._overlays.read(_SELECT, user, action, id, before, limit)
        return [
            AuditEntry(serial, at, who, did, detail, tuple(json.loads(ids)))
            for serial, at, who, did, detail, ids in rows
        ]

    def to_csv(self) -> bytes:
        rows = ((*astuple(entry)[:-1], " ".join(entry.ids)) for entry in reversed(self.entries(limit=None)))
        return to_csv([[field.name for field in fields(AuditEntry)], *rows])
