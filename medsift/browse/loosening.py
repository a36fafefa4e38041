"""What to change in a search that nothing matches. Each proposal has been tried."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from medsift.browse.corrections import CorrectedQuestion
from medsift.browse.facets import where_parts
from medsift.errors import QueryError
from medsift.query.printing import to_text
from medsift.query.reading import read_query
from medsift.query.shapes import all_of
from medsift.query.tree import Node, Unit, Where
from medsift.search.findings import AFFIRMED_OR_POSSIBLE, ANY_STATUS, ANY_SUBJECT
from medsift.search.question import Question
from medsift.search.ranking import Search, conjuncts
from medsift.search.settings import Mode

_MOST_PARTS = 12


@dataclass(frozen=True, slots=True)
class Loosening:
    description: str
    query: str
    where: str | None
    mode: Mode
    unit: Unit
    total: int = 0


def loosenings(search: Search) -> list[Loosening]:
    engine, found = search.engine, []
    for proposal in _proposals(search):
        try:
            where = read_query(proposal.where, engine.snapshot.annotator).tree if proposal.where else None
            question = Question(proposal.query, engine.snapshot)
            total = Search(engine, question, proposal.mode, proposal.unit, search.rankers.settings, where).total
        except QueryError:
            continue
        if total:
            found.append(replace(proposal, total=total))
    return found


def _proposals(search: Search) -> Iterator[Loosening]:
    question, snapshot = search.question, search.engine.snapshot

    def text(tree: Node) -> str:
        return to_text(tree, snapshot.vocabulary)

    same = Loosening("", question.text, text(search.where) if search.where else None, search.mode, search.unit)
    filters = where_parts(search.where, snapshot.vocabulary)
    for part in filters[:_MOST_PARTS]:
        yield replace(same, description=f"Remove the filter {part.label}", where=part.without)
    if len(filters) > 1:
        yield replace(same, description="Remove all the filters", where=None)
    if isinstance(question, CorrectedQuestion):
        yield replace(same, description="Undo the corrections")
    if suggestion := search.suggestion():
        yield replace(same, description=f"Spell it {suggestion}", query=suggestion)
    if search.mode != "hybrid":
        yield replace(same, description="Match by both words and concepts", mode="hybrid")
    if (tree := question.required) is None:
        return
    if not question.strict:
        yield replace(same, description="Leave out the quotes", query=" ".join(question.forms))
        return
    if 1 < len(parts := conjuncts(tree)) <= _MOST_PARTS:
        for dropped in parts:
            rest = all_of(other for other in parts if other is not dropped)
            yield replace(same, description=f"Leave out {text(dropped)}", query=text(rest))
    if snapshot.has_notes:
        if search.unit != "patient":
            yield replace(same, description="Let a patient meet the criteria in different notes", unit="patient")
        yield replace(same, description="Count possible findings", query=text(Where(tree, AFFIRMED_OR_POSSIBLE)))
        anything = Where(tree, ANY_STATUS, ANY_SUBJECT)
        yield replace(same, description="Count every mention, even if denied or of a relative", query=text(anything))
    yield replace(same, description="Search for any of the words", query=" ".join(question.forms).replace("*", ""))
