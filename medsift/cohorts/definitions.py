"""Cohort definitions saved by name, to be run again as the index grows."""

import datetime
import json
import sqlite3
from contextlib import closing
from dataclasses import asdict, dataclass
from importlib.metadata import version
from pathlib import Path

from medsift.cohorts.cohort import Cohort
from medsift.errors import MedsiftError, UsageError
from medsift.indexer.snapshot import Snapshot
from medsift.indexer.store import database_errors
from medsift.query.tree import Concept, Unit
from medsift.search.filters import walk
from medsift.search.findings import members

# A file of its own, so that saving never waits for a run of `medsift index`.
DATABASE = "cohorts.sqlite"


@dataclass(frozen=True, slots=True)
class Definition:
    name: str
    saved_at: str
    question: str  # as it was asked
    reading: str  # what is run again, so that the cohort does not shift with the reading of English
    unit: Unit
    include_possible: bool
    expansion: dict[str, list[str]]  # for each concept, the keys of all that it stood for
    versions: dict[str, str]
    ids: list[str]


@dataclass(frozen=True, slots=True)
class Rerun:
    definition: Definition
    cohort: Cohort
    joined: list[str]
    left: list[str]


def define(name: str, cohort: Cohort, snapshot: Snapshot) -> Definition:
    if not name.strip():
        raise UsageError("a saved cohort needs a name")
    vocabulary = snapshot.vocabulary
    expansion: dict[str, set[str]] = {}
    for concept in (node for node in walk(cohort.tree) if isinstance(node, Concept)):
        keys = (vocabulary.concept(number).key for number in members(vocabulary, concept)[0].tolist())
        expansion.setdefault(vocabulary.concept(concept.number).key, set()).update(keys)
    return Definition(
        name=name,
        saved_at=datetime.datetime.now(datetime.UTC).isoformat(timespec="seconds"),
        question=cohort.question,
        reading=cohort.reading,
        unit=cohort.unit,
        include_possible=cohort.include_possible,
        expansion={key: sorted(keys) for key, keys in expansion.items()},
        versions={"medsift": version("medsift"), "annotator": snapshot.settings["annotator"], **vocabulary.sources},
        ids=cohort.ids,
    )


def save(folder: Path, definition: Definition) -> None:
    """Earlier saves under the name are kept; the last one is the one that is run."""
    (folder / DATABASE).touch(0o600)
    with database_errors(folder / DATABASE), closing(sqlite3.connect(folder / DATABASE)) as sql, sql:
        sql.execute("CREATE TABLE IF NOT EXISTS definitions (name TEXT NOT NULL, definition TEXT NOT NULL)")
        sql.execute("INSERT INTO definitions VALUES (?, ?)", (definition.name, json.dumps(asdict(definition))))


def saved(folder: Path) -> dict[str, Definition]:
    if not (folder / DATABASE).exists() or not (folder / DATABASE).stat().st_size:
        return {}
    with database_errors(folder / DATABASE), closing(sqlite3.connect(folder / DATABASE)) as sql:
        latest = sql.execute("SELECT name, definition, max(rowid) FROM definitions GROUP BY name").fetchall()
    return {name: Definition(**json.loads(definition)) for name, definition, _ in latest}


def named(folder: Path, name: str) -> Definition:
    definitions = saved(folder)
    if name not in definitions:
        raise MedsiftError(f"no cohort is saved as {name!r}; there are: {', '.join(definitions) or 'none'}")
    return definitions[name]
