"""Plain English to a query tree. Whatever is set aside or assumed is said in the notes."""

import re
from collections.abc import Iterator
from dataclasses import replace

from medsift.annotator.annotator import Annotator
from medsift.errors import QueryError
from medsift.query.amounts import OLDEST, aged
from medsift.query.criteria import criteria_of
from medsift.query.frames import cut
from medsift.query.measures import with_ranges
from medsift.query.pieces import TERMS, Piece
from medsift.query.roles import group
from medsift.query.shapes import EVERYTHING, all_of, any_of, is_filter
from medsift.query.syntax import OPERATOR_SIGN, QUOTED
from medsift.query.tree import Filter, Node, Not

_JOINERS = ("and", "or", "comma")
_SIGN = re.compile(f"{QUOTED}|{OPERATOR_SIGN.pattern}")
_BULLET = re.compile(r"[\n:][ \t]*-")
_EITHER_SEX = {Filter("sex", "=", "female"), Filter("sex", "=", "male")}


def read_english(text: str, annotator: Annotator, notes: list[str], articles: bool = False) -> Node:
    """`articles` says that no document has a patient, so that "women" is a word to find."""
    pieces = _resolve_ages(with_ranges(cut(_spell_signs(text, notes), annotator), annotator))
    pieces = _merge_people(_people_as_words(pieces) if articles else pieces)
    if not pieces:
        raise QueryError("there is no word to search for; name a finding, a drug or a procedure")
    if not any(piece.role in (*TERMS, "light") or piece.node for piece in pieces):
        # With nothing else to go on, the framing words are what was asked for: "hospitalized patients".
        wanted = ("setting", "stay", "aside", "after", "before", "relative", "discharge", "number")
        anyone = any(piece.role == "person" for piece in pieces)
        pieces = [
            replace(piece, role="word") if piece.role in wanted or (piece.text and not anyone) else piece
            for piece in pieces
        ]
    asked, excluded = _split_exclusions(_resolve_brackets(pieces, annotator, notes))
    criteria = _read(asked, annotator, notes)
    for exclusion in excluded:
        if left_out := _read(exclusion, annotator, notes):
            criteria.append(Not(all_of(left_out)))
    return all_of(criteria or [EVERYTHING])


def _spell_signs(text: str, notes: list[str]) -> str:
    is_list = _BULLET.search(text)

    def spell(sign: re.Match[str]) -> str:
        if sign[0].startswith('"') or (sign[0] == "-" and is_list):
            return sign[0]
        word = "or" if sign["or"] else "not"
        notes.append(f'"{sign[0]}" was read as "{word}".')
        return f" {word} "

    return _SIGN.sub(spell, text)


def _people_as_words(pieces: list[Piece]) -> list[Piece]:
    return [
        replace(piece, role="word", argument="", node=None) if piece.role == "person" and piece.node else piece
        for piece in pieces
    ]


def _read(pieces: list[Piece], annotator: Annotator, notes: list[str]) -> list[Node]:
    readings = [criteria_of(group(each, notes), annotator, notes) for each in _split_populations(pieces)]
    if len(readings) == 1:
        return readings[0]
    # In "men over 50 or women over 60 with gout", the gout is asked of both.
    shared = [each for each in readings[-1] if not is_filter(each)]
    if all(is_filter(each) for criteria in readings[:-1] for each in criteria):
        readings[-1] = [each for each in readings[-1] if is_filter(each)]
    else:
        shared = []
    return [any_of(all_of(criteria or [EVERYTHING]) for criteria in readings), *shared]


def _resolve_brackets(pieces: list[Piece], annotator: Annotator, notes: list[str]) -> list[Piece]:
    """Brackets that follow no term, and hold a list, make it one item: "(asthma and eczema) or hay fever"."""
    resolved: list[Piece] = []
    start = None
    for piece in [*pieces, Piece("close", "")]:
        if piece.role == "open":
            start = len(resolved) if not resolved or resolved[-1].role not in TERMS else None
        elif piece.role == "close" and start is not None:
            inside = resolved[start + 1 :]
            if any(each.role in _JOINERS for each in inside) and (criteria := _read(inside, annotator, notes)):
                resolved[start:] = [Piece("bracket", "", node=all_of(criteria))]
            start = None
        resolved.append(piece)
    return resolved[:-1]


def _resolve_ages(pieces: list[Piece]) -> list[Piece]:
    """An amount is an age if it follows a person, another age, or nothing: "women who are over 50"."""
    resolved: list[Piece] = []
    about_people = True
    for place, piece in enumerate(pieces):
        following = pieces[place + 1].role if place + 1 < len(pieces) else ""
        if piece.amount and piece.role in ("amount", "number"):
            plausible = piece.amount.unit in ("", "year", "month") and piece.amount.bounds[-1][1] <= OLDEST
            stated = piece.role == "amount" or len(piece.amount.bounds) > 1
            if (
                plausible
                and stated
                and (about_people or piece.amount.unit == "year")
                and following not in (*TERMS, "light")
            ):
                piece = Piece("filter", piece.text, node=aged(piece.amount))
        if piece.role not in ("filler", "link", "copula", "glue", "not", "open", *_JOINERS):
            about_people = piece.role in ("person", "filter")
        resolved.append(piece)
    return resolved


def _merge_people(pieces: list[Piece]) -> list[Piece]:
    """Nobody is both of "men and women" or "children and adolescents", so they are alternatives."""
    merged: list[Piece] = []
    for piece in pieces:
        joiners = next(
            (count for count in (0, 1, 2) if len(merged) <= count or merged[-1 - count].role not in _JOINERS), 0
        )
        if piece.role == "person" and 0 < joiners < len(merged) and merged[-1 - joiners].role == "person":
            del merged[-joiners:]
            other = merged.pop()
            everyone = not (other.node and piece.node) or {other.node, piece.node} == _EITHER_SEX
            piece = replace(piece, node=None if everyone else any_of(filter(None, (other.node, piece.node))))
        merged.append(piece)
    return merged


def _split_exclusions(pieces: list[Piece]) -> tuple[list[Piece], list[list[Piece]]]:
    """ "Excluding pregnant women" describes people to leave out, up to the end of its sentence."""
    asked: list[Piece] = []
    excluded: list[list[Piece]] = []
    for stretch in _stretches(pieces):
        if stretch[0].role == "exclude" and any(piece.role == "person" for piece in stretch[1:4]):
            excluded.append(stretch[1:])
        else:
            asked += stretch
    return asked, excluded


def _stretches(pieces: list[Piece]) -> Iterator[list[Piece]]:
    starts = [place for place, piece in enumerate(pieces) if not place or piece.role in ("exclude", "stop")]
    return (pieces[start:stop] for start, stop in zip(starts, [*starts[1:], len(pieces)], strict=True))


def _split_populations(pieces: list[Piece]) -> list[list[Piece]]:
    """ "Men over 50 or women over 60" asks for two populations."""
    populations: list[list[Piece]] = [[]]
    person: Piece | None = None
    for place, piece in enumerate(pieces):
        if person and piece.role in ("and", "or"):
            ahead = pieces[place + 1 : place + 3]
            other = next((each for each in ahead if each.role not in (*TERMS, "filler")), None)
            if other and other.role == "person" and (piece.role == "or" or other.argument[:3] == person.argument[:3]):
                populations.append([])
                person = None
                continue
        if piece.role == "person" and not (person and person.node):
            person = piece
        populations[-1].append(piece)
    return populations
