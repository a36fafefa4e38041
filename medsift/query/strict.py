"""Compiles the query language."""

import re
from dataclasses import replace
from itertools import groupby
from typing import Literal, cast

from lark import Token, Tree

from medsift.annotator.annotator import Annotator
from medsift.errors import QueryError
from medsift.query.english import read_english
from medsift.query.filters import SIGNS, column_named, filter_of, number_of, unquote
from medsift.query.measures import measure_ending, value_of
from medsift.query.parsing import Parsed, at, findings, left_to_right, parse
from medsift.query.qualifiers import QUALIFIERS, qualified
from medsift.query.shapes import DAYS, EVERYTHING, WILDCARD, Sizes, all_of, is_filter, without
from medsift.query.syntax import OPERATOR_SIGN, QUOTED, straighten
from medsift.query.tags import CONCEPT_ID, TAGS, WORDS, Tag, tag_named, tagged
from medsift.query.tree import After, Comparison, Concept, Near, Node, Not, Value

_FILTER = re.compile(r"([\w.-]+)\s*(?::?(<=|>=|!=|[<>=\u2264\u2265])|:)\s*(.+)", re.DOTALL)
_COMPARISON = re.compile(rf"(<=|>=|!=|.)\s*({QUOTED}|\S+)(.*)", re.DOTALL)
_AMOUNT = re.compile(r"(-?[\d.]+(?:e[-+]?\d+)?)\s*(.*)")
_WINDOW = re.compile(r"(within|at least) (-?\d+)(?:\.\.(-?\d+))? (\w+?)s? (\w+)")
_NEAR = re.compile(r"(NEAR|THEN)(?:/(\d{1,4}))?(?:/(clause|sentence|field))?")


def read_strict(text: str, annotator: Annotator, notes: list[str], articles: bool = False) -> Node:
    return Sizes().check(_Compiler(annotator, notes, articles).node(parse("query.lark", straighten(text)), None))


class _Compiler:
    """Works from the top down, because a tag on a group says how each term in it is read."""

    def __init__(self, annotator: Annotator, notes: list[str], articles: bool) -> None:
        self.annotator, self.vocabulary, self.notes = annotator, annotator.vocabulary, notes
        self.articles = articles

    def node(self, parsed: Parsed, tag: Tag | None) -> Node:
        if isinstance(parsed, Token):
            with at(parsed):
                return self.term(parsed, tag)
        return cast("Node", getattr(self, parsed.data)(parsed.children, tag))

    def group(self, parts: list[Parsed], tag: Tag | None) -> Node:
        return self.node(parts[0], tag)

    def chain(self, parts: list[Parsed], tag: Tag | None) -> Node:
        operands: list[Node] = []
        operators: list[str] = []
        loose: list[Token] = []
        operator = "AND"
        for part in parts:
            if isinstance(part, Token) and part.type in ("AND", "OR"):
                operator = part.type
                continue
            if operator == "AND" and isinstance(part, Token) and _is_qualifier(part):
                loose.append(part)
            else:
                operands.append(self.node(part, tag))
                operators.append(operator)
            operator = "AND"
        for qualifier in loose:
            with at(qualifier):
                operands = self._narrowed(operands, qualifier)
        if operands[0] is EVERYTHING and operators[1:2] == ["AND"]:  # "patients NOT on warfarin"
            del operands[0], operators[0]
        return left_to_right(operands, operators[1:], self.notes)

    def _narrowed(self, operands: list[Node], qualifier: Token) -> list[Node]:
        """`pneumonia AND status:possible` narrows what is asked for, and not what is excluded."""
        exempt = [is_filter(operand) or isinstance(operand, Not) for operand in operands]
        if all(exempt):
            raise QueryError(f"{qualifier} narrows a finding; write it after one, as in pneumonia[{qualifier}]")
        sections = self.annotator.sections
        return [
            part if keep else qualified(part, qualifier, sections) for part, keep in zip(operands, exempt, strict=True)
        ]

    def negation(self, parts: list[Parsed], tag: Tag | None) -> Node:
        node = self.node(parts[-1], tag)
        for _ in parts[:-1]:
            node = Not(node)
        return node

    def timed(self, parts: list[Parsed], tag: Tag | None) -> Node:
        first, second = self.node(parts[0], tag), self.node(parts[2], tag)
        operator = " ".join(str(parts[1]).lower().split())
        least, most = 0, None
        if window := _WINDOW.fullmatch(operator):
            start, stop = int(window[2]) * DAYS[window[4]], int(window[3] or window[2]) * DAYS[window[4]]
            least, most = (start, None) if window[1] == "at least" else (start if window[3] else 0, stop)
        with at(cast("Token", parts[1])):
            if (most is not None and least > most) or (operator.endswith("of") and (least or most is None)):
                raise QueryError(
                    "this window is empty or unclear; write WITHIN 30 DAYS AFTER or WITHIN 7..30 DAYS AFTER"
                )
        if operator.endswith("before"):
            return After(second, first, least, most)
        return After(first, second, -most if most and operator.endswith("of") else least, most)

    def near(self, parts: list[Parsed], tag: Tag | None) -> Node:
        node = self.node(parts[0], tag)
        for operator, steps in groupby(zip(parts[1::2], parts[2::2], strict=True), key=lambda step: step[0]):
            others = [self.node(operand, tag) for _, operand in steps]
            with at(cast("Token", operator)):
                node = near_of(str(operator), [node, *others])
        return node

    def excepted(self, parts: list[Parsed], tag: Tag | None) -> Node:
        if narrowed := without(self.node(parts[0], tag), self.node(parts[1], tag), self.vocabulary):
            return narrowed
        with at(_first_token(parts[0])):
            raise QueryError("EXCEPT takes its own subtypes out of one concept; to exclude anything else, use NOT")

    def tagged(self, parts: list[Parsed], tag: Tag | None) -> Node:
        tokens = cast("list[Token]", parts[1:])
        with at(tokens[0]):
            own = tag_named(tokens[0][1:-1])
        node = self.node(parts[0], own or tag)
        for token in tokens[bool(own) :]:
            with at(token):
                if tag_named(token[1:-1]):
                    raise QueryError(f"{token} must come straight after its term; move it there, or remove it")
                node = qualified(node, token[1:-1], self.annotator.sections)
        return node

    def compared(self, parts: list[Parsed], tag: Tag | None) -> Node:
        first, *others = (self._compared(parts[0], cast("Token", each), tag) for each in parts[1:])
        if not others:
            return all_of(first)
        low, high = first[-1], others[0][-1]
        if isinstance(low, Value) and isinstance(high, Value):
            return all_of([*first[:-1], replace(low, also=(high.comparison, high.amount))])
        return all_of([*first, high])

    def _compared(self, subject: Parsed, comparison: Token, tag: Tag | None) -> list[Node]:
        """The comparison, after any other words that stand before its name."""
        sign, typed, unit = cast("re.Match[str]", _COMPARISON.fullmatch(comparison)).groups()
        with at(comparison):
            if isinstance(subject, Tree) and subject.data == "tagged" and subject.children[1:] == ["[column]"]:
                return [filter_of(unquote(_first_token(subject)), sign, typed)]
            if isinstance(subject, Token) and subject.type == "RUN":
                start, measure = measure_ending(subject, self.annotator)
                before = [self._words(subject[:start])] if start else []
                if measure is None:
                    return [*before, filter_of(column_named(subject[start:]), sign, typed)]
                return [*before, value_of(measure, *_amount(sign, typed + unit), self.notes)]
            concept = self.node(subject, tag or TAGS["concept"])
            measure = self.annotator.measure(concept.number) if isinstance(concept, Concept) else None
            if measure is None:
                raise QueryError("only a measure or a column can be compared; write one, as in hba1c > 9 or age>50")
            comparing, amount, unit = _amount(sign, typed + unit)
            if not unit:  # as a reading is printed: in the standard unit, whatever its size
                return [Value(measure.concept, comparing, amount)]
            return [value_of(measure, comparing, amount, unit, self.notes)]

    def term(self, token: Token, tag: Tag | None) -> Node:
        if token.type == "QUOTED":
            text, _, gap = token.rpartition('"')
            near = Tag("words", (tag or WORDS).fields, gap=int(gap[1:5])) if gap else None
            return tagged(unquote(text + '"'), near or tag or WORDS, self.vocabulary, self.notes)
        if token.type == "FILTER":
            return self._filter(token, tag)
        if sign := OPERATOR_SIGN.search(token):
            raise QueryError(f"{sign[0]} is not an operator here; write {'OR' if sign['or'] else 'NOT'}, or use quotes")
        return tagged(token, tag, self.vocabulary, self.notes) if tag else self._words(token)

    def _filter(self, token: Token, tag: Tag | None) -> Node:
        name, sign, typed = cast("re.Match[str]", _FILTER.fullmatch(token)).groups()
        column = name.lower()
        if CONCEPT_ID.fullmatch(token) and any(map(str.isdigit, typed)) and column not in ("age", "date", "id"):
            return tagged(
                token,
                tag if tag and tag.reads in ("concept", "heading") else TAGS["concept"],
                self.vocabulary,
                self.notes,
            )
        if _is_qualifier(token):
            self._narrowed([], token)
        if not sign and column in TAGS and TAGS[column].column != column:
            return tagged(unquote(typed), TAGS[column], self.vocabulary, self.notes)
        return filter_of(column_named(name), sign or ":", typed)

    def _words(self, run: str) -> Node:
        """Bare words are plain English, but each word with a wildcard stands for itself."""
        parts: list[Node] = []
        for wild, group in groupby(run.rstrip("?").split(), key=lambda word: bool(WILDCARD.search(word))):
            if wild:
                parts += [tagged(word, WORDS, self.vocabulary, self.notes) for word in group]
            else:
                parts.append(read_english(" ".join(group), self.annotator, self.notes, self.articles))
        return all_of(parts) if parts else tagged(run, WORDS, self.vocabulary, self.notes)


def _amount(sign: str, typed: str) -> tuple[Comparison, float, str]:
    found = _AMOUNT.fullmatch(typed)
    if sign == "!=" or found is None:
        raise QueryError("a measure compares with a number by =, <, <=, > or >=; write it as in hba1c > 9")
    return cast("Comparison", SIGNS.get(sign, sign)), number_of(found[1]), found[2].strip()


def near_of(operator: str, parts: list[Node]) -> Near:
    """Ovid's `ADJ3` is within three words, which leaves two between; its bare `ADJ` is next, and in order."""
    if operator.startswith("ADJ"):
        return Near(findings(parts), max(int(operator[3:7] or 1) - 1, 0), ordered=operator == "ADJ")
    found = _NEAR.fullmatch(operator)
    if found is None:
        raise QueryError(f"{operator} is not a distance; write NEAR, NEAR/5, NEAR/sentence or NEAR/5/sentence")
    scope = cast('Literal["clause", "sentence", "field"]', found[3] or ("field" if found[2] else "clause"))
    return Near(findings(parts), int(found[2]) if found[2] else None, found[1] == "THEN", scope)


def _is_qualifier(token: Token) -> bool:
    return token.type == "FILTER" and token.partition(":")[0] in QUALIFIERS


def _first_token(parsed: Parsed) -> Token:
    return parsed if isinstance(parsed, Token) else _first_token(parsed.children[0])
