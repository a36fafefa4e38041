"""From the terms of one finding ("small left calcified granuloma") to its node."""

import re
from dataclasses import replace
from itertools import pairwise
from typing import cast

from medsift.annotator.annotations import ABSENT, STATUS_BITS, Side
from medsift.annotator.annotator import Annotator
from medsift.query.groups import stands_alone
from medsift.query.pieces import Piece
from medsift.query.shapes import all_of, any_of
from medsift.query.tables import by_choice
from medsift.query.tree import Near, Node, Phrase, Where
from medsift.text.forms import fold, stems
from medsift.text.tokens import words

_ADJECTIVE = re.compile(r"(?i)(?:..(?:ed|ic|al|ous|ive|ary|ory|ar|ant|ile)|acute|mild|moderate|severe|upper|lower)$")


def is_adjective(text: str) -> bool:
    return _ADJECTIVE.search(text) is not None


def is_label(text: str) -> bool:
    """Such as the 3 of "stage 3", or the B of "hepatitis B"."""
    return len(text) == 1 or text[0].isdigit() or text.upper() in ("II", "III", "IV")


def findings_of(terms: list[Piece], annotator: Annotator, notes: list[str]) -> list[Node]:
    """One node, or several if the terms are just keywords side by side: "asthma eczema"."""
    wordings = [[_finding(run, annotator, notes) for run in _runs(wording)] for wording in _wordings(terms)]
    return wordings[0] if len(wordings) == 1 else [any_of(map(all_of, wordings))]


def words_of(text: str, annotator: Annotator) -> Node:
    """A word with its family, or several words as they stand; and the other wordings of either."""
    asked = " ".join(map(fold, words(text))) if not (text.isascii() and text.isalnum()) else text.lower()
    wordings = [asked, *(() if " " in asked else annotator.family(asked))]
    wordings += filter(None, by_choice("wordings.tsv").get(asked, "").split("|"))
    # A word matches by its stem, so one of each stem is enough.
    distinct: dict[str, str] = {}
    for stem, wording in zip(stems(wordings), wordings, strict=True):
        distinct.setdefault(stem, wording)
    return any_of(Phrase(tuple(wording.split())) for wording in distinct.values())


def _wordings(terms: list[Piece]) -> list[list[Piece]]:
    """ "Staphylococcus aureus (MRSA) endocarditis" is two ways to word one finding."""
    close = next((place for place, term in enumerate(terms) if term.role == "close"), None)
    if close is None:
        return [terms]
    names: list[list[Piece]] = [[]]
    for term in terms[:close]:
        if term.role == "alias" and (stands_alone(_unaliased(term)) or term.text[1:] != term.text[1:].lower()):
            names.append([])
        names[-1].append(_unaliased(term))
    rest = [_unaliased(term) for term in terms[close:] if term.role != "close"]
    return [name + rest for name in names]


def _unaliased(term: Piece) -> Piece:
    return (
        replace(term, role="concept" if term.argument else "quote" if term.node else "word")
        if term.role == "alias"
        else term
    )


def _runs(terms: list[Piece]) -> list[list[Piece]]:
    runs = [terms[:1]]
    for before, term in pairwise(terms):
        keywords = (
            stands_alone(before) and term.argument in ("chemical", before.argument) and not is_adjective(before.text)
        )
        if (keywords and before.argument != "procedure") or "quote" in (before.role, term.role):
            runs.append([])
        runs[-1].append(term)
    return [run for run in runs if any(term.role != "glue" for term in run)]


def _finding(terms: list[Piece], annotator: Annotator, notes: list[str]) -> Node:
    terms = _without_light_nouns([term for term in terms if term.role != "glue"], notes)
    head = next((term for term in reversed(terms) if stands_alone(term)), None)
    sides = {term.argument for term in terms if term.role == "side"}
    parts: list[Node] = []
    unknown = []
    joined = _joined(terms)
    for before, term in zip([None, *joined], joined, strict=False):
        if parts and before and before.role in ("word", "concept") and term.text.lower() == "negative" and head:
            parts[-1] = _negative(parts[-1], before.text, annotator)
        elif term is head and sides:
            parts.append(
                Where(cast("Node", term.node), side=cast("Side", sides.pop() if len(sides) == 1 else "bilateral"))
            )
        elif term.role == "side":
            if head is None:
                parts.append(any_of(Phrase((word,)) for word in (term.argument, "bilateral", "both")))
        elif term.node is None:
            parts.append(words_of(term.text, annotator))
            unknown.append(term.text)
        elif (
            len(terms) > 1
            and term is not head
            and (term.argument == "anatomy" or (term.text.isalpha() and not term.text.isupper()))
        ):
            # As a modifier, a concept is often an adjective, or sits inside a longer name.
            parts.append(any_of((term.node, words_of(term.text, annotator))))
        else:
            parts.append(term.node)
    if unknown:
        notes.append(f"Searched for as words, since no concept has the name: {', '.join(unknown)}.")
    # Three things meet by chance less often than two, so they may stand further apart.
    return parts[0] if len(parts) == 1 else Near(tuple(parts), scope="clause" if len(parts) == 2 else "sentence")


def _negative(marker: Node, text: str, annotator: Annotator) -> Node:
    """A note denies the HER2 of "HER2-negative", but nothing in a set phrase such as "gram-negative"."""
    phrase = f"{text} negative"
    is_denied = annotator.read_question(phrase).context[-2] & STATUS_BITS == ABSENT
    return Where(marker, statuses=frozenset({"absent"})) if is_denied else words_of(phrase, annotator)


def _without_light_nouns(terms: list[Piece], notes: list[str]) -> list[Piece]:
    vague = [term for term in terms if term.role == "light" and term.argument == "any"]
    if vague and len(terms) - len(vague) >= 2:
        notes.append(f'"{vague[0].text}" was set aside: the other words are enough.')
        terms = [term for term in terms if term not in vague]
    kept = len(terms)
    while kept > 1 and terms[kept - 1].role == "light":
        kept -= 1
    if kept == len(terms) or terms[kept - 1].role != "concept" or terms[kept - 1].argument not in terms[kept].argument:
        return terms
    notes.append(f'"{" ".join(term.text for term in terms[kept:])}" was set aside: "{terms[kept - 1].text}" is enough.')
    return terms[:kept]


def _joined(terms: list[Piece]) -> list[Piece]:
    """Keeps together the words that mean nothing apart: "stage 3", "type A", "non-displaced"."""
    joined: list[Piece] = []
    for term in terms:
        before = joined[-1] if joined else None
        label = term.node is None and is_label(term.text)
        if before and ((before.role == "non" and term.role != "quote") or (before.role == "word" and label)):
            joined[-1] = Piece("word", f"{before.text} {term.text}")
        else:
            joined.append(term)
    return joined
