"""Numbered search strategies, with a count for each line."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from medsift.corpora.source import MAX_RECORD, Source
from medsift.errors import QueryError
from medsift.query.tree import Node, Unit
from medsift.search.engine import Engine
from medsift.search.findings import AFFIRMED, AFFIRMED_OR_POSSIBLE, Demands
from medsift.search.matching import Scope


@dataclass(frozen=True, slots=True)
class Query:
    """A query that has been read, which `search` and `cohort` take in place of text."""

    text: str
    tree: Node
    notes: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class StrategyLine:
    number: int
    query: Query
    count: int

    def to_dict(self) -> dict[str, Any]:
        return {"number": self.number, "text": self.query.text, "count": self.count, "notes": list(self.query.notes)}


def count_lines(
    engine: Engine, strategy: str | Path, unit: Unit, include_possible: bool, notes_only: bool
) -> list[StrategyLine]:
    from medsift.query.strategies import read_strategy  # its parser is slow to import

    text = strategy if isinstance(strategy, str) else _read(strategy)
    snapshot, counted = engine.snapshot, []
    matcher = engine.matcher(snapshot.live & snapshot.is_note if notes_only else None)
    scope = Scope(unit, Demands(AFFIRMED_OR_POSSIBLE if include_possible else AFFIRMED))
    for line in read_strategy(text, snapshot.annotator):
        try:
            count = int(matcher.holds(line.tree, scope).sum())
        except QueryError as error:
            raise QueryError(f"line {line.number}: {error}") from None
        notes = (*line.notes, *engine.filters.warnings(line.tree))
        counted.append(StrategyLine(line.number, Query(line.text, line.tree, notes), count))
    return counted


def _read(path: Path) -> str:
    with Source(path).text() as file:
        return file.read(MAX_RECORD)
