"""Comparisons with a measurement: `hba1c > 9`, "ejection fraction below 40%"."""

import re
from dataclasses import replace

from medsift.annotator.annotator import Annotator, Measure
from medsift.errors import QueryError
from medsift.query.amounts import OLDEST, aged
from medsift.query.findings import findings_of
from medsift.query.groups import stands_alone
from medsift.query.pieces import Piece
from medsift.query.tree import Comparison, Node, Value

_LONGEST_NAME = 5  # words
_YOUNGEST_GUESS = 18


def measure_ending(text: str, annotator: Annotator) -> tuple[int, Measure | None]:
    """The measure that the text's last words name, and where they start. With none, where its last word starts."""
    starts = [word.start() for word in re.finditer(r"\S+", text)][-_LONGEST_NAME:]
    for start in starts:
        number = annotator.vocabulary.named(text[start:])
        if measure := annotator.measure_named(text[start:]) or (number is not None and annotator.measure(number)):
            return start, measure
    return starts[-1], None


def value_of(measure: Measure, sign: Comparison, amount: float, unit: str, notes: list[str]) -> Value:
    # With no unit, the size of the number tells which is meant: a temperature over 101 is in Fahrenheit.
    likely, _ = measure.read(amount, "") or (amount, 0)
    converted = measure.convert(amount, unit.replace("percent", "%").removeprefix("degrees ")) if unit else likely
    if measure.needs_unit and not unit:
        notes.append(f"{amount:g} was taken to be in {measure.unit}.")
    if converted is None:
        raise QueryError(f"this is not measured in {unit}; give the amount in {measure.unit or 'no unit'}")
    if converted != amount:
        converted = float(f"{converted:.4g}")
        notes.append(f"{amount:g} {unit}".strip() + f" was converted to {converted:g} {measure.unit}.")
    return Value(measure.concept, sign, converted)


def as_range(values: list[Value]) -> list[Value]:
    """A lower and an upper bound are asked of one measurement: 6 and 11 do not make a value between 7 and 8."""
    if len(values) == 2 and not any(value.also for value in values):
        low, high = sorted(values, key=lambda value: value.comparison[0] != ">")
        if (low.comparison[0], high.comparison[0]) == (">", "<") and low.amount <= high.amount:
            return [replace(low, also=(high.comparison, high.amount))]
    return values


def with_ranges(pieces: list[Piece], annotator: Annotator) -> list[Piece]:
    """After the name of a measure, a range needs no "between": "BMI 25-30"."""
    resolved = list(pieces)
    for place, piece in enumerate(pieces):
        if piece.role == "number" and piece.amount and len(piece.amount.bounds) == 2:
            before = pieces[max(place - _LONGEST_NAME, 0) : place]
            name = " ".join(each.text for each in before if each.role != "light").strip()
            # CA 19-9 is a name: a range starts with its lower end.
            rises = piece.text.replace(",", "").lstrip("0").startswith(f"{piece.amount.bounds[0][1]:g}".lstrip("0"))
            if name and rises and measure_ending(name, annotator)[1]:
                resolved[place] = replace(piece, role="amount")
    return resolved


def measured(terms: list[Piece], amounts: list[Piece], annotator: Annotator, notes: list[str]) -> list[Node]:
    """The criteria of terms that amounts follow."""
    named = list(terms)
    while len(named) > 1 and named[-1].role in ("light", "close", "alias"):
        named.pop()
    start, measure = measure_ending(" ".join(term.text for term in named), annotator)
    before, length = [], 0
    for term in named:
        length += len(term.text) + 1
        if length <= start:
            before.append(term)
    values: list[Value] = []
    ages: list[Node] = []
    for piece in amounts:
        bounds, unit = (piece.amount.bounds, piece.amount.unit) if piece.amount else ((), "")
        try:
            if measure:
                if piece.argument:
                    notes.append(f'"{piece.argument}" was set aside: only the first number of a pair is compared.')
                values += as_range([value_of(measure, sign, bound, unit, notes) for sign, bound in bounds])
            elif piece.amount and not unit and named[-1].argument == "problem" and _could_be_an_age(piece):
                notes.append(f'"{piece.text}" was read as an age.')
                ages.append(aged(piece.amount))
            else:
                raise QueryError(f'values of "{named[-1].text}" are not read from notes')
        except QueryError as error:
            notes.append(f'"{piece.text}" was set aside: {error}.')
    rest = before if values else terms
    if values and rest and not any(map(stands_alone, rest)):
        notes.append(f'"{" ".join(term.text for term in rest)}" was set aside: any value that compares so counts.')
        rest = []
    return [*(findings_of(rest, annotator, notes) if rest else ()), *as_range(values), *ages]


def _could_be_an_age(piece: Piece) -> bool:
    bounds = piece.amount.bounds if piece.amount else ()
    return piece.role == "amount" and all(_YOUNGEST_GUESS <= bound <= OLDEST for _, bound in bounds)
