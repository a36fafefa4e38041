"""Which of the annotator's mentions a question can use whole.

The annotator also links words that stand apart ("breast or ovarian cancer" holds breast cancer). Taking such a
mention as one piece would drop the words inside it.
"""

from dataclasses import dataclass
from functools import lru_cache

from medsift.annotator.annotations import NO_CONCEPT, Annotations
from medsift.annotator.annotator import Annotator
from medsift.text.forms import american, fold
from medsift.text.tokens import words

_BINDING = frozenset({"of", "the", "in", "a", "an", "to", "at", "is", "are", "was", "were", "their", "his", "her"})
_ALLERGY = ("allergy", "allergies")
_LETTERS_COMPARED = 4


@dataclass(frozen=True, slots=True)
class Name:
    stop: int
    concept: int
    extras: tuple[int, ...] = ()  # tokens inside it that say more: the "left" of "fracture of the left hip"


def names_in(found: Annotations, forms: list[str], breaks: list[bool], annotator: Annotator) -> dict[int, Name]:
    """The longest usable mention at each token. `breaks` marks the tokens that join lists or frame the question."""
    mentions = [mention[:3] for mention in found.mentions.tolist() if mention[2] != NO_CONCEPT]
    in_longer_name = {first + 1 for first, stop, _ in mentions if stop - first == 2}
    in_longer_name |= {token - 1 for token in in_longer_name}
    names: dict[int, Name] = {}
    for first, stop, concept in mentions:
        if first in names and names[first].stop >= stop:
            continue
        # An allergy is also a status of the substance, so it is read as a frame.
        if stop - first > 1 and (
            forms[stop - 1] in _ALLERGY
            or (forms[first + 1 : first + 2] == ["to"] and forms[first].startswith("allerg"))
        ):
            continue
        inside = [token for token in range(first + 1, stop - 1) if forms[token] not in _BINDING]
        extras = tuple(token for token in inside if not _is_named(forms[token], concept, annotator))
        if not any(breaks[token] or token in in_longer_name for token in extras):
            names[first] = Name(stop, concept, extras)
    return names


def _is_named(form: str, concept: int, annotator: Annotator) -> bool:
    beginnings = _beginnings(concept, annotator)
    return _beginning(form) in beginnings or any(_beginning(word) in beginnings for word in annotator.family(form))


@lru_cache(maxsize=4096)
def _beginnings(concept: int, annotator: Annotator) -> frozenset[str]:
    return frozenset(_beginning(fold(word)) for word in set(words(" ".join(annotator.vocabulary.names(concept)))))


def _beginning(form: str) -> str:
    return american(form)[:_LETTERS_COMPARED]
