"""Notes and patients that a later import must not bring back. Only keyed hashes of their ids are kept."""

import hashlib
import secrets

from medsift.indexer.store import Store


class Barred:
    def __init__(self, store: Store) -> None:
        self._sql = store.sql
        if "salt" not in (settings := store.settings()):
            store.set("salt", settings.setdefault("salt", secrets.token_hex(16)))
        self._salt = bytes.fromhex(settings["salt"])
        self.any = self._sql.execute("SELECT 1 FROM barred").fetchone() is not None

    def _hash(self, what: str, id: str) -> bytes:
        return hashlib.blake2b(f"{what}:{id}".encode(errors="surrogatepass"), key=self._salt, digest_size=16).digest()

    def _bar(self, key: bytes, patient_id: str) -> None:
        self._sql.execute("INSERT OR REPLACE INTO barred VALUES (?, ?)", (key, self._hash("patient", patient_id)))
        self.any = True

    def bar_patient(self, patient_id: str) -> None:
        self._bar(self._hash("patient", patient_id), patient_id)

    def bar_note(self, note_id: str, patient_id: str) -> None:
        self._bar(self._hash("note", note_id), patient_id)

    def readmit_patient(self, patient_id: str) -> bool:
        return self._sql.execute("DELETE FROM barred WHERE key = ?", (self._hash("patient", patient_id),)).rowcount > 0

    def has_patient(self, patient_id: str) -> bool:
        return self._patient_of(self._hash("patient", patient_id)) is not None

    def has_note(self, note_id: str, patient_id: str) -> bool | None:
        """None if a note of that id is barred, but as another patient's."""
        patient = self._patient_of(self._hash("note", note_id))
        return False if patient is None else patient == self._hash("patient", patient_id) or None

    def _patient_of(self, key: bytes) -> bytes | None:
        found = self._sql.execute("SELECT patient FROM barred WHERE key = ?", (key,)).fetchone()
        return found[0] if found else None
