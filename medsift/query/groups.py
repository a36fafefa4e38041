"""A question's lists of findings, each with what the framing words say of it."""

from dataclasses import dataclass, field, replace

from medsift.query.pieces import Amount, Piece
from medsift.query.tree import Node

# Concepts of these types are criteria in their own right. Others (a body site, a germ) often describe one.
SELF_STANDING = frozenset({"problem", "chemical", "procedure", "test", "device"})


@dataclass(slots=True)
class Member:
    """One item of a list: the terms of a finding, or a filter."""

    joiner: str  # what stands before it: and, or, comma, or nothing
    terms: list[Piece] = field(default_factory=list)
    node: Node | None = None
    tags: list[str] = field(default_factory=list)
    amounts: list[Piece] = field(default_factory=list)
    negated: bool = False


@dataclass(slots=True)
class Group:
    """A list, with what is said of all of it."""

    members: list[Member] = field(default_factory=list)
    negated: bool = False
    subtypes: bool = False  # negated by "other than", and so perhaps part of the concept before
    tie: Piece | None = None  # to the group before: a cause, a purpose or an order in time
    count: Amount | None = None
    same: str = ""  # "visit" or "note", if the question's findings must share one
    at_discharge: bool = False


def stands_alone(piece: Piece) -> bool:
    return piece.role == "concept" and piece.argument in SELF_STANDING


class Groups:
    """The lists so far, while a question's pieces are read from left to right."""

    def __init__(self, pieces: list[Piece], notes: list[str]) -> None:
        self.pieces, self.notes = pieces, notes
        self.groups = [Group()]
        self.at = 0
        self.member: Member | None = None  # the one that the next term would extend
        self.joiner = ""
        self.negate_next = False
        self.tags: list[str] = []  # for the next member
        self.carried: list[tuple[str, tuple[str, ...]]] = []  # tags, and the joiners across which each carries on

    def _ahead(self, skipping: tuple[str, ...] = ("filler",)) -> Piece:
        following = self.pieces[self.at + 1 : self.at + 8]
        return next((piece for piece in following if piece.role not in skipping), Piece("stop", ""))

    def _latest(self) -> Group | None:
        """The last list that names a finding."""
        return next((each for each in reversed(self.groups[-4:]) if any(member.terms for member in each.members)), None)

    def _set_aside(self, piece: Piece, reason: str) -> None:
        self.notes.append(f'"{piece.text}" was set aside: {reason}.')

    def _counts_drugs(self, piece: Piece) -> bool:
        """Sets aside a number of medications, with that word."""
        following = self._ahead(())
        counts = self.member is None and (following.role, following.argument) == ("light", "chemical")
        if counts:
            self.at += 1
            self._set_aside(replace(piece, text=f"{piece.text} {following.text}"), "drugs are not counted")
        return counts

    def _new_group(self) -> Group:
        if self.groups[-1].members:
            self.groups.append(Group())
            self.carried = []
        self.member, self.joiner = None, ""
        return self.groups[-1]

    def _add(self, member: Member) -> None:
        current = self.groups[-1]
        after_a_filter = current.members and not current.members[-1].terms and not current.negated
        if not self.joiner or (after_a_filter and self.joiner != "or"):
            self._new_group()
        member.joiner, member.negated = self.joiner if self.groups[-1].members else "", self.negate_next
        self.groups[-1].members.append(member)
        self.joiner, self.negate_next = "", False

    def _tag_next(self, tag: str, across: tuple[str, ...]) -> None:
        if not self.joiner:
            self._new_group()
        self.tags.append(tag)
        self.carried.append((tag, across))
