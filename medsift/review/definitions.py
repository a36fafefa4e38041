"""Cohort definitions saved by name, to be run again as the index grows."""

import json
from dataclasses import asdict, dataclass, replace
from importlib.metadata import version

from medsift.cohorts.cohort import Cohort
from medsift.cohorts.lookup import NotFoundError
from medsift.ontology.vocabulary import Vocabulary
from medsift.query.reading import read_query
from medsift.query.shapes import walk
from medsift.query.tree import Concept, Node, Unit
from medsift.review.engine import ReviewedEngine
from medsift.review.overlays import checked, now
from medsift.search.findings import members


@dataclass(frozen=True, slots=True)
class Definition:
    name: str
    saved_at: str
    saved_by: str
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


def save(engine: ReviewedEngine, name: str, cohort: Cohort, user: str) -> Definition:
    """Earlier saves under the name are kept; the last one is the one that is run."""
    vocabulary, overlays = engine.snapshot.vocabulary, engine.overlays
    versions = {"medsift": version("medsift"), "annotator": engine.snapshot.settings["annotator"]}
    definition = Definition(
        name=checked("the name of a saved cohort", name),
        saved_at=now(),
        saved_by=user,
        question=cohort.question,
        reading=cohort.reading,
        unit=cohort.unit,
        include_possible=cohort.include_possible,
        expansion=_expansion(cohort.tree, vocabulary),
        versions=versions | vocabulary.sources,
        ids=[],
    )
    units = engine.units(cohort.unit)
    owned = [(id, *engine.owner(units[id], cohort.unit)) for id in cohort.ids if id in units]
    with overlays.transaction() as sql:
        row = overlays.view, definition.name, json.dumps(asdict(definition))
        serial = sql.execute("INSERT INTO definitions VALUES (NULL, ?, ?, ?)", row).lastrowid
        sql.executemany("INSERT OR IGNORE INTO members VALUES (?, ?, ?, ?)", ((serial, *member) for member in owned))
    return replace(definition, ids=[id for id, _, _ in owned])


def saved(engine: ReviewedEngine) -> list[Definition]:
    return [_loaded(engine, serial) for serial in _latest(engine).values()]


def named(engine: ReviewedEngine, name: str) -> Definition:
    latest = _latest(engine)
    if name not in latest:
        raise NotFoundError(f"no cohort is saved as {name!r}; there are: {', '.join(latest) or 'none'}")
    return _loaded(engine, latest[name])


def rerun(engine: ReviewedEngine, name: str) -> Rerun:
    definition = named(engine, name)
    tree = read_query(definition.reading, engine.snapshot.annotator).tree
    warnings = engine.filters.warnings(tree)
    cohort = Cohort(engine, definition.question, tree, definition.unit, definition.include_possible, warnings)
    before, after = set(definition.ids), set(cohort.ids)
    return Rerun(definition, cohort, sorted(after - before), sorted(before - after))


def _latest(engine: ReviewedEngine) -> dict[str, int]:
    select = "SELECT name, max(serial) FROM definitions WHERE view = ? GROUP BY name ORDER BY name"
    return dict(engine.overlays.read(select, engine.overlays.view))


def _loaded(engine: ReviewedEngine, serial: int) -> Definition:
    ((text,),) = engine.overlays.read("SELECT definition FROM definitions WHERE serial = ?", serial)
    ids = [id for (id,) in engine.overlays.read("SELECT id FROM members WHERE definition = ? ORDER BY id", serial)]
    return Definition(**json.loads(text) | {"ids": ids})


def _expansion(tree: Node, vocabulary: Vocabulary) -> dict[str, list[str]]:
    expansion: dict[str, set[str]] = {}
    for concept in (node for node in walk(tree) if isinstance(node, Concept)):
        keys = (vocabulary.concept(number).key for number in members(vocabulary, concept)[0].tolist())
        expansion.setdefault(vocabulary.concept(concept.number).key, set()).update(keys)
    return {key: sorted(keys) for key, keys in expansion.items()}
