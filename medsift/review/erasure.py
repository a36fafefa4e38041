"""Taking patients and documents out of the overlays, with nothing left behind in the file or its log."""

import json
import re
import sqlite3
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path
from urllib.parse import unquote_plus

from medsift.errors import MedsiftError
from medsift.review.overlays import Overlays

ERASED = "erased"
_OWNED = ("marks", "members", "decisions", "cases", "labels", "judgements")


def erase(folder: Path, document_ids: Iterable[str], patient_ids: Iterable[str], visit_ids: Iterable[str] = ()) -> None:
    """The audit trail keeps who did what and when, and loses the ids. Saved queries lose them too."""
    documents, patients = set(document_ids) - {""}, set(patient_ids) - {""}
    with closing(Overlays(folder)) as overlays:
        if not overlays.path.exists() or not documents | patients:
            return
        with overlays.transaction() as sql:
            for table in _OWNED:
                for column, ids in (("document", documents), ("patient", patients)):
                    listed = json.dumps(list(ids))
                    sql.execute(f"DELETE FROM {table} WHERE {column} IN (SELECT value FROM json_each(?))", (listed,))
            _forget(sql, documents | patients | set(visit_ids), patients)
        with overlays.connection() as sql:
            sql.execute("PRAGMA temp_store = MEMORY")  # or its scratch copy would go to the shared temporary folder
            sql.execute("VACUUM")
            if sql.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
                raise MedsiftError(f"another program is reading {overlays.path}; close it, and delete again")


def _forget(sql: sqlite3.Connection, ids: set[str], patients: set[str]) -> None:
    """Takes the ids out of what people typed."""
    any_id = "|".join(map(re.escape, sorted(ids, key=len, reverse=True)))
    alone = re.compile(rf"(?<![\w-])(?:{any_id})(?![\w-])")
    # In a query that will be run again, only a filter names an id: the 50 of "age>50" is not patient 50.
    filtered = re.compile(rf'(?i)(id(?::|!?=)"?)(?:{any_id})(?![\w*-]|\.\w)')

    def in_text(text: str) -> str:
        return alone.sub(ERASED, filtered.sub(rf"\1{ERASED}", text))

    def in_plan(plan: str) -> str:
        parts = json.loads(plan)
        return json.dumps(parts | {name: filtered.sub(rf"\1{ERASED}", parts[name]) for name in ("question", "reading")})

    # Where visits share a number, each is named `patient/number`.
    visits = tuple(f"{patient}/" for patient in patients)

    def in_list(listed: str) -> str:
        return json.dumps([ERASED if id in ids or id.startswith(visits) else id for id in json.loads(listed)])

    sql.create_function("in_plan", 1, in_plan)
    sql.create_function("in_text", 1, in_text)
    sql.create_function("in_list", 1, in_list)
    sql.create_function("names", 1, lambda text: any(in_text(each) != each for each in (text, unquote_plus(text))))
    sql.execute("DELETE FROM history WHERE names(query) OR names(address)")
    sql.execute("UPDATE judgements SET query = '' WHERE names(query)")
    sql.execute("UPDATE audit SET detail = in_text(detail) WHERE names(detail)")
    sql.execute("UPDATE audit SET ids = in_list(ids) WHERE ids != in_list(ids)")
    sql.execute("UPDATE definitions SET definition = in_plan(definition)")
    sql.execute("UPDATE validations SET plan = in_plan(plan)")
