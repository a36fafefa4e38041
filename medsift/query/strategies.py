"""Search strategies as librarians write them for PubMed and Ovid: numbered lines that refer to earlier ones."""

import re
from dataclasses import dataclass
from typing import cast

from lark import Token

from medsift.annotator.annotator import Annotator
from medsift.errors import QueryError
from medsift.query.embase import from_embase
from medsift.query.filters import filter_of
from medsift.query.parsing import Parsed, at, left_to_right, parse
from medsift.query.shapes import WILDCARD, Sizes, all_of, any_of, phrase_of
from medsift.query.strict import near_of
from medsift.query.syntax import straighten
from medsift.query.tables import by_choice
from medsift.query.tags import (
    MAJOR_FIELDS,
    TAGS,
    WORDS,
    Tag,
    UnknownConceptError,
    tag_named,
    tagged,
    with_subheadings,
)
from medsift.query.tree import And, Concept, Field, Node, Not, Or, Phrase

MAX_LINES = 1000

_NUMBERED = re.compile(r"(?!10\.\d{4,9}/)#?(\d{1,4})(?:[.:)]\s*|\s+)(?!\s|(?:and|or|not)\s)(.+)", re.IGNORECASE)
_OVID = re.compile(r"\w\.(?:mp|tw|ti|ab|af|sh)\b|\w/(?:\s|$)|\badj\d*\s|\b(?:or|and)/\d", re.IGNORECASE)
_OPERATOR_FIRST = re.compile(r"(?:and|or|not)(?:\s+(?!/)|(?=[(#\"]))", re.IGNORECASE)
_OPERATOR_LAST = re.compile(r"\s(?:and|or|not)$", re.IGNORECASE)
_LIMIT = re.compile(r"limit\s+#?(\d+)\s+to\s+(.+)", re.IGNORECASE)
_YEARS = re.compile(r"yr\s*=\s*(\d{4})(?:\s*-\s*(\d{4}|current))?")
_DUPLICATES = re.compile(r"remove duplicates from\s+(\d+)", re.IGNORECASE)
# Ovid's field codes, by the PubMed tag that means the same. Original titles and keywords are not kept apart.
_CODES = {
    "mp af tx kw kf hw": "tw",
    "tw": "tiab",
    "ti ot": "ti",
    "ab": "ab",
    "sh": "mh:noexp",
    "fs xs": "sh",
    "nm rn": "nm",
    "au": "au",
    "jn": "ta",
    "pt": "pt:noexp",
    "lg la": "la",
    "ui": "pmid",
    "yr dp ed em ez dt": "dp",
}
_FIELDS = {code: tag_named(tag) for codes, tag in _CODES.items() for code in codes.split()}


@dataclass(frozen=True, slots=True)
class Line:
    """A line that refers to others holds their very trees, so compare and memoise them by identity."""

    number: int
    text: str
    tree: Node
    notes: tuple[str, ...]


def read_strategy(text: str, annotator: Annotator) -> list[Line]:
    """Raises QueryError with the number of the first line that cannot be run."""
    text = straighten(text)
    compiler, sizes = _Compiler(annotator, ovid=bool(_OVID.search(text))), Sizes()
    lines = []
    for number, typed in _numbered(text):
        compiler.notes = []
        try:
            if number in compiler.trees:
                raise QueryError("two lines have this number; renumber one")
            compiler.trees[number] = sizes.check(compiler.line(typed))
        except QueryError as error:
            raise QueryError(f"line {number}{', ' if str(error).startswith('position') else ': '}{error}") from None
        lines.append(Line(number, typed, compiler.trees[number], tuple(dict.fromkeys(compiler.notes))))
    return lines


def _numbered(text: str) -> list[tuple[int, str]]:
    typed = [" ".join(line.split()) for line in text.splitlines() if line.strip()]
    if not typed:
        raise QueryError("the strategy is empty; write one search on each line")
    if len(typed) > MAX_LINES:
        raise QueryError(f"a strategy may have {MAX_LINES:,} lines, and this has {len(typed):,}; split it in two")
    typed = _unwrapped(typed)
    found = [_NUMBERED.fullmatch(line) for line in typed]
    # PubMed's history lists the last search first.
    if not found[0] or not (found[0][1] == "1" or all(found)):
        return list(enumerate(typed, 1))
    lines: list[tuple[int, str]] = []
    for line, numbered in zip(typed, found, strict=True):
        if numbered:
            lines.append((int(numbered[1]), numbered[2]))
        else:
            lines[-1] = lines[-1][0], f"{lines[-1][1]} {line}"
    # Ovid prints each line's count of results after it.
    return sorted((number, re.sub(r" \(\d+\)$", "", line)) for number, line in lines)


def _unwrapped(typed: list[str]) -> list[str]:
    """A line that starts with an operator goes on from the one before, as does one that follows an operator."""
    lines = typed[:1]
    for line in typed[1:]:
        if _OPERATOR_FIRST.match(line) or (_OPERATOR_LAST.search(lines[-1]) and not _NUMBERED.fullmatch(line)):
            lines[-1] += f" {line}"
        else:
            lines.append(line)
    return lines


class _Compiler:
    def __init__(self, annotator: Annotator, ovid: bool) -> None:
        self.vocabulary, self.ovid = annotator.vocabulary, ovid
        self.trees: dict[int, Node] = {}
        self.notes: list[str] = []

    def line(self, text: str) -> Node:
        if limit := _LIMIT.fullmatch(text):
            return And((self._reference(int(limit[1])), self._limits(limit[2].lower())))
        if duplicates := _DUPLICATES.fullmatch(text):
            self.notes.append("An index holds each document once, so there are no duplicates to remove.")
            return self._reference(int(duplicates[1]))
        if text.count('"') == 1:
            self.notes.append("A quote with no partner was ignored.")
            text = text.replace('"', " ")
        return self.node(parse("strategy.lark", from_embase(text, self.notes)), ())

    def _limits(self, text: str) -> Node:
        """Several stand in brackets: `(english language and yr="2005 -Current")`."""
        if not (text.startswith("(") and text.endswith(")")):
            return self._limit(text)
        joints = [found for found in re.finditer(r'"[^"]*"| (and|or) ', text) if found[1]]
        starts, stops = [1, *(joint.end() for joint in joints)], [*(joint.start() for joint in joints), -1]
        parts = [self._limit(text[start:stop]) for start, stop in zip(starts, stops, strict=True)]
        return left_to_right(parts, [joint[1].upper() for joint in joints], self.notes)

    def _limit(self, text: str) -> Node:
        name = text.replace('"', "").strip()
        if years := _YEARS.fullmatch(name):
            return filter_of("date", ":", f"{years[1]}..{(years[2] or years[1]).replace('current', '')}")
        if line := by_choice("ovid_limits.tsv").get(name, "").format(name):
            self.notes.append(f"The limit {name} was read as: {line}")
            return self.line(line)
        if re.fullmatch(r"\w+ language", name):
            return tagged(name.split()[0], TAGS["la"], self.vocabulary, self.notes)
        raise QueryError(f"the limit {name[:60]} is not known; replace it by a search, such as `5 and review.pt.`")

    def _reference(self, number: int) -> Node:
        if number not in self.trees:
            raise QueryError(f"there is no line {number} before this one; correct the number, or put it in quotes")
        return self.trees[number]

    def node(self, parsed: Parsed, tags: tuple[Tag, ...]) -> Node:
        if isinstance(parsed, Token):
            with at(parsed):
                return self.term(parsed, tags)
        return cast("Node", getattr(self, parsed.data)(parsed.children, tags))

    def chain(self, parts: list[Parsed], tags: tuple[Tag, ...]) -> Node:
        operators = [str(operator).upper() for operator in parts[1::2]]
        operands = [self.node(part, tags) for part in parts[::2]]
        signed = [Not(node) if sign == "NOT" else node for sign, node in zip(["", *operators], operands, strict=True)]
        return left_to_right(signed, [operator.replace("NOT", "AND") for operator in operators], self.notes)

    def near(self, parts: list[Parsed], tags: tuple[Tag, ...]) -> Node:
        node = self.node(parts[0], tags)
        for operator, operand in zip(cast("list[Token]", parts[1::2]), parts[2::2], strict=True):
            other, distance = self.node(operand, tags), re.sub(r"\D", "", operator)
            with at(operator):
                node = near_of("NEAR/sentence" if operator.lower() == "near" else f"ADJ{distance}", [node, other])
        return node

    def tagged(self, parts: list[Parsed], _: tuple[Tag, ...]) -> Node:
        suffix = cast("Token", parts[1])
        with at(suffix):
            own = self._fields(suffix) if suffix.type == "FIELDS" else [tag_named(suffix[1:-1])]
            if None in own:
                raise QueryError(f"{suffix} is not a field that is kept; use one such as [tiab], [mh], .ti,ab. or .mp.")
        return self.node(parts[0], tuple(filter(None, own)))

    def _fields(self, suffix: str) -> list[Tag | None]:
        codes = re.findall(r"[a-z]{2}", suffix.partition("[")[0].lower())
        if set(codes) & {"ed", "em", "ez", "dt"}:
            self.notes.append("The date of entry into MEDLINE is not kept, so the date of publication was used.")
        tags = [_FIELDS.get(code) for code in codes]
        textual = [tag for tag in tags if tag and tag.reads == "words"]
        if len(textual) < 2:
            return tags
        fields: frozenset[Field] = frozenset().union(*(tag.fields or () for tag in textual))
        return [WORDS if WORDS in textual else Tag("words", fields), *(tag for tag in tags if tag not in textual)]

    def heading(self, parts: list[Token], _: tuple[Tag, ...]) -> Node:
        marks, name = {part.type for part in parts}, parts[-2].strip('"')
        subheadings = parts[-1].partition("[")[0].strip("/ ")
        tag = Tag("heading", MAJOR_FIELDS if "MAJOR" in marks else None, "hierarchy" if "EXPLODE" in marks else "none")
        with at(parts[-2]):
            heading = self._tagged(name, tag)
            return with_subheadings(heading, subheadings, self.notes) if subheadings else heading

    def term(self, token: Token, tags: tuple[Tag, ...]) -> Node:
        if token.type == "COMBINATION":
            return self._combination(token)
        if token.type == "REFERENCE" or (not tags and token.isdecimal() and len(token) <= 4):
            return self._reference(int(token.lstrip("#")[:9]))
        if token.type == "RUN" and _OPERATOR_FIRST.match(token):
            raise QueryError(f"a term is missing before {token.split()[0]}; add one, or put the words in quotes")
        # `$2` stands for up to two more letters.
        text = re.sub(r"[$*](\d)\b", lambda found: "?" * int(found[1]), token.strip('"')).replace("$", "*")
        if tags:
            return any_of(self._tagged(text, tag) for tag in tags)
        if self.ovid or token.type == "QUOTED" or WILDCARD.search(text):
            return phrase_of(text)
        # PubMed maps an untagged term to its heading, and looks for each of its words too.
        words, number = all_of(Phrase((word,)) for word in phrase_of(text).words), self.vocabulary.heading(text)
        return words if number is None else Or((Concept(number, "hierarchy"), words))

    def _tagged(self, text: str, tag: Tag) -> Node:
        try:
            return tagged(text, tag, self.vocabulary, self.notes)
        except UnknownConceptError:
            # Strategies outlive headings, so one that MeSH has since renamed should not stop the rest.
            self.notes.append(f'"{text}" is not a heading in this vocabulary, so its words were searched for.')
            return tagged(text, Tag("words", tag.fields), self.vocabulary, self.notes)

    def _combination(self, text: str) -> Node:
        parts = []
        for first, last in re.findall(r"(\d{1,9})(?:\s*[-\u2013]\s*(\d{1,9}))?", text):
            if int(last or first) < int(first):
                raise QueryError("this range ends before it starts; put the smaller line number first")
            parts += [self._reference(number) for number in range(int(first), int(last or first) + 1)]
        return left_to_right(parts, [text.partition("/")[0].strip().upper()] * (len(parts) - 1), self.notes)
