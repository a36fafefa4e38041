"""Restores the words that a list's items share: "hip or knee surgery", "hepatitis B or C"."""

from collections.abc import Iterator
from dataclasses import replace

from medsift.annotator.annotator import Annotator
from medsift.query.findings import is_adjective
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


def _with_ending(member: Member, following: Member, annotator: Annotator) -> Member:
    others = _words(following)[-_LONGEST:]
    if not _is_fragment(member) or len(others) < 2 or any(term.role == "glue" for term in following.terms):
        return member
    tries = (_words(member) + others[start:] for start in range(1, len(others)))
    last = member.terms[-1]
    describes = last.argument == "anatomy" or last.role == "side" or is_adjective(last.text) or last.text.isdecimal()
    skipped = min(len(_words(member)), len(others) - 1)
    return _best(member, tries, _words(member) + others[skipped:] if describes else None, annotator)


def _with_beginning(member: Member, previous: Member, annotator: Annotator) -> Member:
    others = _words(previous)[:_LONGEST]
    if not _is_fragment(member) or len(others) < 2:
        return member
    tries = (others[:stop] + _words(member) for stop in reversed(range(1, len(others))))
    is_site = member.terms[-1].argument == "anatomy"
    glue = next((place for place, word in enumerate(others) if word in ("of", "in", "to", "at")), None)
    shared = others[: glue + 1] if is_site and glue else others[:-1] if len(member.terms[0].text) <= 2 else None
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
    kept = ("word", "concept", "side", "light", "glue", "non", "number")
    return [piece for piece in cut(" ".join(words), annotator) if piece.role in kept]
