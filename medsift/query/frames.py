"""Cuts a plain question into pieces: quotes, amounts, framing words, concepts and other words."""

import re
from dataclasses import dataclass, field
from functools import cache
from itertools import product

from medsift.annotator.annotations import NO_CONCEPT
from medsift.annotator.annotator import Annotator
from medsift.ontology.vocabulary import TYPES
from medsift.query.amounts import choice, find_amounts
from medsift.query.filters import filter_of
from medsift.query.names import Name, names_in
from medsift.query.pieces import Piece
from medsift.query.shapes import all_of
from medsift.query.tables import by_choice, rows
from medsift.query.tree import Concept, Node, Phrase
from medsift.text import tokens as marks
from medsift.text.forms import fold

_QUOTE = re.compile(r'(?<!\w)"(?=[^"]*\w)[^"]+"(?!\w)')
# "Stage III or IV" names two stages.
_LABELS = re.compile(r"(?i)\b(stage|type|grade|class)s? (\d|[iv]{1,3})(?: or | and |/)(\d|[iv]{1,3})\b")
_OR_WORSE = re.compile(r"(?i)\b(stage|grade|class) ([1-5]|iv|i{1,3}) (?:or|and) (?:worse|higher|greater|above|more)\b")
_ROMAN = ("I", "II", "III", "IV", "V")
_SLOT = " X"
_PUNCTUATION = (
    (marks.CLOSE, "close"),
    (marks.COMMA, "comma"),
    (marks.SEMICOLON | marks.COLON, "stop"),
    (marks.OPEN, "open"),
)
_ANY_PUNCTUATION = marks.CLOSE | marks.COMMA | marks.SEMICOLON | marks.COLON | marks.OPEN
_BREAKS = frozenset({"and", "or", "not", "link", "copula", "purpose", "cause", "earlier", "later", "person"})
_NO_NAME = Name(0, NO_CONCEPT)
_FULL_STOP = marks.PERIOD | marks.QUESTION

Meaning = tuple[str, str, Node | None]  # a role, its argument and its node


@dataclass(slots=True)
class _Frames:
    """A trie of words."""

    following: dict[str, "_Frames"] = field(default_factory=dict)
    meaning: Meaning | None = None


@cache
def _frames() -> _Frames:
    root = _Frames()
    kept_whole = [["word", "-", key.replace(" ", "_")] for key in by_choice("wordings.tsv") if " " in key]
    for role, argument, pattern in (*kept_whole, *rows("frames.tsv")):
        filters = re.findall(r"(age|sex)(:|[<>]=?)(\S+)", argument) if role == "person" else []
        meaning = role, argument.strip("-"), all_of(filter_of(*each) for each in filters) if filters else None
        slots = [slot.rstrip("?").split("|") + [""] * slot.endswith("?") for slot in pattern.split()]
        for chosen in product(*slots):
            place = root
            for word in " ".join(chosen).replace("_", " ").split():
                place = place.following.get(word) or place.following.setdefault(word, _Frames())
            place.meaning = meaning
    return root


@cache
def _paraphrases() -> tuple[re.Pattern[str], dict[str, str]]:
    table = by_choice("paraphrases.tsv")
    fixed = choice(key for key in table if _SLOT not in key)
    starts = choice(key.removesuffix(_SLOT) for key in table if _SLOT in key)
    return re.compile(rf"{_QUOTE.pattern}|\b(?:{fixed}|({starts}) ([\w-]+(?: [A-E]\b)?))", re.IGNORECASE), table


def _paraphrased(found: re.Match[str]) -> str:
    _, table = _paraphrases()
    if found[1]:
        return table[found[1].lower() + _SLOT].replace("X", found[2])
    return table.get(found[0].lower(), found[0])


def _and_worse(found: re.Match[str]) -> str:
    kind, least = found[1], found[2].upper()
    grades = _ROMAN if least in _ROMAN else tuple("12345")
    return " or ".join(f"{kind} {grade}" for grade in grades[grades.index(least) :])


def cut(question: str, annotator: Annotator) -> list[Piece]:
    pattern, _ = _paraphrases()
    text = _OR_WORSE.sub(_and_worse, pattern.sub(_paraphrased, " ".join(question.split())))
    return _Cutter(_LABELS.sub(r"\1 \2 or \1 \3", text), annotator).pieces()


class _Cutter:
    def __init__(self, text: str, annotator: Annotator) -> None:
        self.text, self.types = text, annotator.vocabulary.types
        found = annotator.read_question(text)
        tokens = found.tokens
        self.surfaces = [tokens.surfaces[place] for place in tokens.surface.tolist()]
        self.forms = [fold(surface) for surface in self.surfaces]
        self.starts, self.ends, self.gaps = tokens.start.tolist(), tokens.end.tolist(), [*tokens.gap.tolist(), 0]
        self.shouted = text.isupper()
        frames = _frames().following
        breaks = [form in frames and (frames[form].meaning or ("",))[0] in _BREAKS for form in self.forms]
        self.names = names_in(found, self.forms, breaks, annotator)
        quotes = [Piece("quote", found[0], *found.span()) for found in _QUOTE.finditer(text)]
        self.claims = sorted([*quotes, *find_amounts(text)], key=lambda piece: piece.start, reverse=True)

    def pieces(self) -> list[Piece]:
        pieces: list[Piece] = []
        at = 0
        while at < len(self.forms):
            if at or self.gaps[0] & marks.OPEN:
                pieces += self._punctuation(at)
            name = self.names.get(at, _NO_NAME)
            piece, at = self._piece(at)
            if piece.role == "concept":
                pieces += [self._piece(token)[0] for token in name.extras]
            pieces.append(piece)
        return pieces

    def _punctuation(self, at: int) -> list[Piece]:
        gap = self.gaps[at]
        roles = [role for bits, role in _PUNCTUATION if gap & bits] if gap & _ANY_PUNCTUATION else []
        if gap & _FULL_STOP and gap & marks.SPACE and len(self.forms[at - 1]) > 2:
            roles.append("stop")
        if gap & marks.SLASH:
            roles.append("or")
        if gap & marks.SPACE and (gap & marks.PLUS or "&" in self.text[self.ends[at - 1] : self.starts[at]]):
            roles.append("and")
        return [Piece(role, "") for role in roles]

    def _piece(self, at: int) -> tuple[Piece, int]:
        """The piece that starts at a token, and the token after it."""
        name = self.names.get(at, _NO_NAME)
        mention_stop, concept = name.stop, name.concept
        if name.stop > at + 1 and TYPES[self.types.item(concept)] == "other" and self._is_person(name.stop - 1):
            mention_stop, concept = 0, NO_CONCEPT  # notes say "pregnant", and not "pregnant women"
        claim = self._claim(at)
        if claim is not None:
            stop = at
            while stop < len(self.ends) and self.starts[stop] < claim.end:
                stop += 1
            if claim.role == "quote":
                return Piece("quote", claim.text, claim.start, claim.end, node=Phrase(tuple(self.forms[at:stop]))), stop
            if stop >= mention_stop:
                return claim, stop
        stop, meaning = self._frame(at)
        if meaning and meaning[0] == "light" and stop == mention_stop:
            meaning = "light", meaning[1], Concept(concept)
        elif meaning is None or stop < mention_stop or (meaning[0] == "word" and stop == mention_stop):
            if concept != NO_CONCEPT:
                stop, meaning = mention_stop, ("concept", TYPES[self.types.item(concept)], Concept(concept))
            else:
                stop, meaning = at + 1, ("word", "", None)
        start, end = self.starts[at], self.ends[stop - 1]
        return Piece(meaning[0], self.text[start:end], start, end, meaning[1], meaning[2]), stop

    def _is_person(self, at: int) -> bool:
        frame = _frames().following.get(self.forms[at])
        return bool(frame and frame.meaning and frame.meaning[0] == "person")

    def _claim(self, at: int) -> Piece | None:
        """The quote or amount that starts here. One that started inside an earlier piece has lost to it."""
        while self.claims and self.claims[-1].start <= self.starts[at]:
            claim = self.claims.pop()
            if claim.end > self.starts[at] and (not at or claim.start >= self.ends[at - 1]):
                return claim
        return None

    def _frame(self, at: int) -> tuple[int, Meaning | None]:
        place = _frames()
        longest: tuple[int, Meaning | None] = at, None
        limit = self.claims[-1].start if self.claims and self.claims[-1].role != "number" else len(self.text)
        inside = at  # a frame may swallow a concept, but not cut one in two
        for stop in range(at + 1, len(self.forms) + 1):
            following = place.following.get(self.forms[stop - 1])
            if (
                following is None
                or self.starts[stop - 1] >= limit
                or (stop > at + 1 and self.gaps[stop - 1] & _ANY_PUNCTUATION)
            ):
                break
            place = following
            inside = max(inside, self.names.get(stop - 1, _NO_NAME).stop)
            if place.meaning and inside <= stop and self._stands_alone(at, stop, place.meaning[0]):
                longest = stop, place.meaning
        return longest

    def _stands_alone(self, at: int, stop: int, role: str) -> bool:
        """Not so for `adult-onset`, the A of `type A`, or ALL the leukemia."""
        if self.gaps[stop] == marks.HYPHEN and role not in ("word", "non", "before", "not", "side", "naive"):
            return False
        capitals = stop == at + 1 and at > 0 and not self.shouted and self.surfaces[at].isupper()
        return not (capitals and role in ("filler", "glue", "link", "copula", "person") and len(self.forms[at]) <= 3)
