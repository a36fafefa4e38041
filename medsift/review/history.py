"""Each user's latest searches."""

from dataclasses import dataclass

from medsift.review.overlays import Overlays, now

_KEPT = 200
_OWN = "FROM history WHERE view = ?1 AND user = ?2"


@dataclass(frozen=True, slots=True)
class PastSearch:
    query: str
    address: str  # whatever brings the search back, such as a URL's query string
    total: int | None
    at: str


class History:
    def __init__(self, overlays: Overlays) -> None:
        self._overlays = overlays

    def add(self, user: str, query: str, address: str = "", total: int | None = None) -> None:
        """The same query again moves to the top."""
        overlays = self._overlays
        with overlays.transaction():
            row = overlays.view, user, query, address, total, now()
            overlays.write("INSERT OR REPLACE INTO history VALUES (NULL, ?, ?, ?, ?, ?, ?)", *row)
            oldest = f"SELECT serial {_OWN} ORDER BY serial DESC LIMIT -1 OFFSET {_KEPT}"
            overlays.write(f"DELETE FROM history WHERE serial IN ({oldest})", overlays.view, user)

    def recent(self, user: str, limit: int = 50) -> list[PastSearch]:
        select = f"SELECT query, address, total, at {_OWN} ORDER BY serial DESC LIMIT ?3"
        return [PastSearch(*row) for row in self._overlays.read(select, self._overlays.view, user, limit)]

    def clear(self, user: str) -> None:
        self._overlays.write(f"DELETE {_OWN}", self._overlays.view, user)
