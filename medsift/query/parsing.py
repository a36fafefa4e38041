"""Runs a lark grammar, and says where a query is malformed and what to do about it."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache

from lark import Lark, Token, Tree, UnexpectedInput, UnexpectedToken

from medsift.errors import QueryError
from medsift.query.shapes import MAX_DEPTH, is_finding
from medsift.query.syntax import QUOTED
from medsift.query.tree import And, Node, Or

MAX_LENGTH = 50_000
Parsed = Tree[Token] | Token

_BRACKETS = re.compile(rf'{QUOTED}|\[(?:{QUOTED}|[^\[\]"])*\]|[()\[\]"]', re.DOTALL)
# PubMed's builder tags both ends: "2019/01/01"[Date - Publication] : "3000"[Date - Publication].
_DATE_RANGE = re.compile(r'"?(?<![\w/-])(\d{4}[\d/-]{0,6})"?\s?(\[[^\[\]]+\])\s*:\s*"?(\d{4}[\d/-]{0,6})"?\s?\2')
_UNPAIRED = {
    '"': 'this quote is never closed; add a " after the phrase',
    "[": "this [ is never closed; add a ] after the tag",
    "]": "this ] closes nothing; remove it, or add a [ before the tag",
    ")": "this ) closes nothing; remove it, or add a ( before the group",
}


class MalformedError(QueryError):
    def __init__(self, offset: int, cause: str) -> None:
        super().__init__(f"position {offset + 1}: {cause}")


@contextmanager
def at(token: Token) -> Iterator[None]:
    """Gives the token's position to a mistake found in what it says."""
    try:
        yield
    except MalformedError:
        raise
    except QueryError as error:
        raise MalformedError(token.start_pos or 0, str(error)) from None


@cache
def _parser(grammar: str) -> Lark:
    return Lark.open(grammar, rel_to=__file__, parser="lalr", start="chain", maybe_placeholders=False)


def parse(grammar: str, text: str) -> Parsed:
    if len(text) > MAX_LENGTH:
        raise MalformedError(
            MAX_LENGTH, f"a query may have {MAX_LENGTH:,} characters; split it into a strategy's lines"
        )
    _check_brackets(text)
    # Padded, so that positions stay as they were.
    text = _DATE_RANGE.sub(lambda found: f'"{found[1]}:{found[3]}"{found[2]}'.ljust(len(found[0])), text)
    try:
        return _parser(grammar).parse(text)
    except UnexpectedInput as error:
        wants_term = isinstance(error, UnexpectedToken) and "QUOTED" in error.expected and "RPAR" not in error.expected
        if isinstance(error, UnexpectedToken) and error.token.type == "$END":
            raise MalformedError(
                len(text.rstrip()), "the query ends too soon; add a term, or remove the operator"
            ) from None
        offset = error.pos_in_stream or 0
        found = text[offset:].split()[0][:20]
        if wants_term:
            raise MalformedError(offset, f"a term is missing before {found}; add one, or remove the operator") from None
        remedy = "join terms with AND, OR or NOT, write a filter as name:value, and put other signs in quotes"
        raise MalformedError(offset, f"{found} cannot stand here; {remedy}") from None


def _check_brackets(text: str) -> None:
    opened: list[int] = []
    for found in _BRACKETS.finditer(text):
        if found[0] == "(":
            opened.append(found.start())
            if len(opened) > MAX_DEPTH:
                raise MalformedError(found.start(), f"brackets may nest {MAX_DEPTH} deep; flatten the query")
        elif found[0] == ")" and opened:
            opened.pop()
        elif found[0] in _UNPAIRED:
            raise MalformedError(found.start(), _UNPAIRED[found[0]])
    if opened:
        raise MalformedError(opened[-1], "this ( is never closed; add a ) after the group")


def left_to_right(operands: Sequence[Node], operators: Sequence[str], notes: list[str]) -> Node:
    """Joins operands by `AND` and `OR` in the order written, as PubMed does."""
    if len(set(operators)) > 1:
        notes.append("AND, OR and NOT were applied from left to right; use brackets for another order.")
    parts = [operands[0]]
    for place, (operator, operand) in enumerate(zip(operators, operands[1:], strict=True), 1):
        parts.append(operand)
        if place == len(operators) or operators[place] != operator:
            parts = [Or(tuple(parts)) if operator == "OR" else And(tuple(parts))]
    return parts[0]


def findings(parts: Sequence[Node]) -> tuple[Node, ...]:
    """The operands of a proximity operator."""
    if not all(map(is_finding, parts)):
        raise QueryError(
            "only words, concepts and ORs of them can be near each other; move AND, NOT and filters outside"
        )
    return tuple(parts)
