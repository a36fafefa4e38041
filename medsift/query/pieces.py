"""The pieces into which a plain question is cut."""

from dataclasses import dataclass

from medsift.query.tree import Comparison, Node

TERMS = frozenset({"word", "concept", "quote"})


@dataclass(frozen=True, slots=True)
class Amount:
    """`above 9%`, `between 1 and 2`: what it measures is for the words around it to say."""

    bounds: tuple[tuple[Comparison, float], ...]
    unit: str = ""


@dataclass(frozen=True, slots=True)
class Piece:
    """A term, or a stretch that frames the terms. data/frames.tsv describes the roles."""

    role: str
    text: str
    start: int = 0
    end: int = 0
    argument: str = ""  # of a concept, its type
    node: Node | None = None  # what a concept, a quote, a person or a date stands for
    amount: Amount | None = None
