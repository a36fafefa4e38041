"""The one door from what a user typed to a query tree."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from medsift.annotator.annotator import Annotator
from medsift.errors import QueryError
from medsift.ontology.ecl import is_ecl
from medsift.query.constraints import constraint_of
from medsift.query.english import read_english
from medsift.query.shapes import EVERYTHING, walk
from medsift.query.spelling import respelled
from medsift.query.syntax import is_strict, straighten
from medsift.query.tree import And, AtLeast, Node, Value

MAX_QUESTION = 200_000


@dataclass(frozen=True)
class Reading:
    """With several criteria, the tree is an And of them in the order asked."""

    tree: Node
    strict: bool
    notes: tuple[str, ...]  # each thing that was set aside or assumed
    _text: str = field(repr=False, compare=False)
    _annotator: Annotator = field(repr=False, compare=False)

    @cached_property
    def suggestion(self) -> str | None:
        """The question with a misspelled name mended. It takes milliseconds, so it is made only when asked for."""
        return None if self.strict else respelled(self._text, self._annotator)


def read_query(text: str, annotator: Annotator, plain: bool = False, articles: bool = False) -> Reading:
    """`plain` reads the text as English even if it looks like the query language. `articles`: there are no notes."""
    if len(text) > MAX_QUESTION:
        raise QueryError(f"a question may have {MAX_QUESTION:,} characters, and this has {len(text):,}; shorten it")
    notes: list[str] = []
    strict = not plain and is_strict(text)
    tree: Node
    if strict and is_ecl(text):
        tree = constraint_of(text, annotator.vocabulary)
    elif strict:
        # lark takes longer to import than hundreds of plain questions take to read.
        from medsift.query.strict import read_strict

        tree = read_strict(text, annotator, notes, articles)
    else:
        tree = read_english(straighten(text), annotator, notes, articles)
    notes += _cautions(tree)
    if tree is EVERYTHING:
        notes.append("The question names no criterion, so everyone matches.")
    return Reading(tree, strict, tuple(dict.fromkeys(notes)), text, annotator)


def _cautions(tree: Node) -> Iterator[str]:
    for node in walk(tree):
        if isinstance(node, AtLeast):
            yield "In a count, a sentence copied forward from an earlier note counts only the first time."
        elif isinstance(node, And):
            measures = [part.number for part in node.parts if isinstance(part, Value)]
            if len(set(measures)) < len(measures):
                yield "Two comparisons may be met by different values; for one value, write as in hba1c >= 7 <= 8."
