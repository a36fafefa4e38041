"""The subsumption part of SNOMED CT's Expression Constraint Language, over SNOMED's own is-a edges alone."""

import re

import numpy as np

from medsift.arrays import Array, ranges
from medsift.errors import QueryError
from medsift.ontology.vocabulary import Vocabulary

MAX_LENGTH = 100_000
MAX_DEPTH = 50

_LONG_FORMS = {
    **{"descendantof": "<", "descendantorselfof": "<<", "childof": "<!", "childorselfof": "<<!"},
    **{"ancestorof": ">", "ancestororselfof": ">>", "parentof": ">!", "parentorselfof": ">>!"},
    **{"memberof": "^", "any": "*", ",": "and"},
}
_HIERARCHY = ("<", "<<", "<!", "<<!", ">", ">>", ">!", ">>!")
_REFUSED = {
    ":": "refinements by attribute",
    ".": "dotted attributes",
    "{{": "filters and history supplements",
    "[": "the fields of reference sets",
    "#": "alternate identifiers",
    **dict.fromkeys(("!!>", "!!<", "top", "bottom"), "the top and bottom of a set"),
}
_SUPPORTED = "use <, <<, <!, >, >>, >!, ^, *, AND, OR, MINUS and brackets"
_TOKEN = re.compile(r"/\*.*?(?:\*/|$)|\|[^|]*\||!![<>]|<<?!?|>>?!?|\{\{|[0-9]+|[A-Za-z]+|\S", re.DOTALL)
_ID = re.compile(r"[1-9][0-9]{5,17}")


def is_ecl(text: str) -> bool:
    """Whether it is meant as ECL, supported or not. A bare number is not, and nor is `< 40` or `platelets < 100000`."""
    tokens = [token for token in _tokens(text[:MAX_LENGTH]) if token != "("]
    first, second = (*tokens, "", "")[:2]
    operators = (*_HIERARCHY, "^", "!!>", "!!<")
    if first in operators:
        return first.startswith(("<<", ">>", "!!")) or second in (*operators, "*", "[") or bool(_ID.fullmatch(second))
    if first != "*" and not _ID.fullmatch(first):
        return False
    joined = second in ("and", "or", "minus") and any(token in operators or token[0] == "|" for token in tokens)
    return joined or second.startswith("|") or second in (":", "{{")


def evaluate(text: str, vocabulary: Vocabulary) -> Array:
    """The sorted numbers of the concepts that meet the constraint. A retired id stands for its replacement."""
    if len(text) > MAX_LENGTH:
        raise QueryError(f"the ECL is longer than the limit of {MAX_LENGTH:,} characters; use a reference set")
    tokens = _tokens(text)
    for token in (token for token in tokens if token in _REFUSED):
        raise QueryError(f"ECL is supported without {_REFUSED[token]} ('{token}'); {_SUPPORTED}")
    if "snomed.ids" not in vocabulary.arrays:
        raise QueryError("ECL needs SNOMED CT; load an RF2 release with medsift index --terminology")
    concepts = vocabulary.arrays["snomed.concept"][_Reader(tokens, vocabulary).whole()]
    return np.unique(concepts[concepts >= 0])


def _tokens(text: str) -> list[str]:
    """Without the comments. One that is never closed is left in, to be refused."""
    found = (token.lower() for token in _TOKEN.findall(text))
    return [_LONG_FORMS.get(token, token) for token in found if not (token[:2] == "/*" and token[2:].endswith("*/"))]


class _Reader:
    """Evaluates as it reads. A set is a mask over SNOMED's ids."""

    def __init__(self, tokens: list[str], vocabulary: Vocabulary) -> None:
        self._ahead, self._arrays = ["", *reversed(tokens)], vocabulary.arrays
        self._ids = self._arrays["snomed.ids"]

    def whole(self) -> Array:
        found = self._constraint(0)
        if self._ahead[-1]:
            raise self._unexpected("AND, OR, MINUS or the end")
        return found

    def _constraint(self, depth: int) -> Array:
        if depth > MAX_DEPTH:
            raise QueryError(f"the ECL's brackets are nested more than {MAX_DEPTH} deep; simplify it")
        found, joint = self._part(depth), ""
        while self._ahead[-1] in ("and", "or", "minus"):
            if joint and (joint == "minus" or joint != self._ahead[-1]):
                raise QueryError(f"ECL needs brackets between {joint.upper()} and {self._ahead[-1].upper()}; add them")
            joint = self._ahead.pop()
            other = self._part(depth)
            found = found | other if joint == "or" else found & (other if joint == "and" else ~other)
        return found

    def _part(self, depth: int) -> Array:
        operator = self._ahead.pop() if self._ahead[-1] in _HIERARCHY else ""
        found = self._step("members", self._focus(depth, True)) if self._take("^") else self._focus(depth, False)
        if not operator:
            return found
        direction = "children" if operator[0] == "<" else "parents"
        reached = level = self._step(direction, found)
        while not operator.endswith("!") and level.any():
            level = self._step(direction, level) & ~reached
            reached = reached | level
        return reached | found if operator[1:2] == operator[0] else reached

    def _focus(self, depth: int, of_members: bool) -> Array:
        if self._take("*"):
            return np.ones(len(self._ids), np.bool_)
        if self._take("("):
            found = self._constraint(depth + 1)
            if not self._take(")"):
                raise self._unexpected("a closing bracket")
            return found
        if not _ID.fullmatch(self._ahead[-1]):
            raise self._unexpected("a SNOMED CT id, * or a bracket")
        code = int(self._ahead.pop())
        if len(self._ahead[-1]) > 1 and self._ahead[-1][0] == "|":
            self._ahead.pop()
        place = min(int(np.searchsorted(self._ids, code)), len(self._ids) - 1)
        if self._ids[place] != code:
            raise QueryError(f"{code} is not in the loaded SNOMED CT; look the concept up with medsift ontology find")
        found = np.zeros(len(self._ids), np.bool_)
        found[self._arrays["snomed.standing"][place]] = True
        if of_members and not self._step("members", found).any():
            raise QueryError(f"{code} has no members in the loaded simple reference sets; load the one that lists them")
        if not of_members and self._arrays["snomed.concept"][found][0] < 0:
            raise QueryError(f"{code} is not active, and has no one replacement; choose an active concept")
        return found

    def _step(self, name: str, found: Array) -> Array:
        starts, places = self._arrays[f"snomed.{name}.starts"], np.flatnonzero(found)
        reached = np.zeros(len(found), np.bool_)
        reached[self._arrays[f"snomed.{name}"][ranges(starts[places], starts[places + 1])]] = True
        return reached

    def _take(self, token: str) -> bool:
        return self._ahead[-1] == token and bool(self._ahead.pop())

    def _unexpected(self, wanted: str) -> QueryError:
        found = f"'{self._ahead[-1][:30]}'" if self._ahead[-1] else "the end"
        return QueryError(f"the ECL has {found} where {wanted} should be; {_SUPPORTED}")
