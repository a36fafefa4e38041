"""Restores the words that a list's items share: "hip or knee surgery", "hepatitis B or C"."""

from collections.abc import Iterator
from dataclasses import replace

from medsift.annotator.annotator import Annotator
from medsift.query.findings import is_adjective, is_label
from medsift.query.frames import cut
from medsift.query.groups import Member, stands_alone
from medsift.query.pieces import Piece

_LONGEST = 6  # words of a neighbour that are tried
_LONGEST_LIST = 12


def completed(members: list[Member], annotator: Annotator) -> list[Member]:
    if not 1 < len(members) <= _LONGEST_LIST:
        return members
    done = list(members)
    # From the right, so that in "hip, knee or ankle surgery" each item passes the shared words on.
    for place in reversed(range(len(done) - 1)):
        done[place] = _with_ending(done[place], done[place + 1], annotator)
    for place in range(1, len(done)):
        if done[place] is members[place]:
            done[place] = _with_beginning(done[place], done[place - 1], annotator)
    return done


def _is_fragment(member: Member) -> bool:
    if not member.terms or member.amounts or len(member.terms) > 3:
        return False
    return not any(stands_alone(term) or term.role in ("quote", "non") for term in member.terms)


def _words(member: Member) -> list[str]:
    return " ".join(term.text for term in member.terms if term.role != "alias").split()


def _glue(words: list[str]) -> int:
    """Where a preposition stands among the words, or 0."""
    return next((place for place, word in enumerate(words) if word in ("of", "in", "to", "at")), 0)


def _is_graded(member: Member, others: list[str]) -> bool:
    """Whether it is a "stage 4" beside words that end in another stage."""
    words = _words(member)
    return len(words) == 2 and is_label(words[1]) and words[0] == others[-2]


def _with_ending(member: Member, following: Member, annotator: Annotator) -> Member:
    others = _words(following)[-_LONGEST:]
    if not _is_fragment(member) or len(others) < 2 or (len(others) == 2 and _is_graded(member, others)):
        return member
    if glue := _glue(others):  # "a nodule or mass in the lung"
        has_place = _glue(_words(member)) or any(term.argument == "anatomy" for term in member.terms)
        return member if has_place else _best(member, iter(()), _words(member) + others[glue:], annotator)
    tries = (_words(member) + others[start:] for start in range(1, len(others)))
    last = member.terms[-1]
    describes = (
        last.argument == "anatomy" or last.role == "side" or is_adjective(last.text) or is_label(last.text.split()[-1])
    )
    skipped = min(len(_words(member)), len(others) - 1)
    return _best(member, tries, _words(member) + others[skipped:] if describes else None, annotator)


def _with_beginning(member: Member, previous: Member, annotator: Annotator) -> Member:
    others = _words(previous)[:_LONGEST]
    if not _is_fragment(member) or len(others) < 2 or _glue(_words(member)):
        return member
    tries = (others[:stop] + _words(member) for stop in reversed(range(1, len(others))))
    shared = None
    if _is_graded(member, others):
        shared = others[:-2]
    elif member.terms[-1].argument == "anatomy":  # "fracture of the hip or wrist"
        shared = others[: glue + 1] if (glue := _glue(others)) else None
    elif is_label(member.terms[0].text) or {term.argument for term in _terms(others[:-1], annotator)} == {"anatomy"}:
        shared = others[:-1]  # "hepatitis B or C", "lung nodule or mass"
    return _best(member, tries, shared and shared + _words(member), annotator)


def _best(member: Member, tries: Iterator[list[str]], otherwise: list[str] | None, annotator: Annotator) -> Member:
    """The first try that is one concept's name, or else the words that the grammar suggests."""
    for words in tries:
        terms = _terms(words, annotator)
        if len(terms) == 1 and terms[0].role == "concept":
            return replace(member, terms=terms)
    terms = _terms(otherwise, annotator) if otherwise else []
    return replace(member, terms=terms) if terms else member


def _terms(words: list[str], annotator: Annotator) -> list[Piece]:
    """None at all if some of the words would frame a question."""
    terms = [piece for piece in cut(" ".join(words), annotator) if piece.role != "filler"]
    return (
        terms
        if all(term.role in ("word", "concept", "side", "light", "glue", "non", "number") for term in terms)
        else []
    )
