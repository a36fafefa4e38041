"""Did you mean: a concept's name in place of words that are nearly it."""

import re

from medsift.annotator.annotator import Annotator
from medsift.ontology.vocabulary import Vocabulary
from medsift.query.frames import cut
from medsift.text.forms import fold
from medsift.text.tokens import words

_VOWELS = re.compile("[aeiouy]")
_LONGEST_QUESTION = 200
_MOST_LOOKUPS = 6
_SHORTEST_WORD = 5


def respelled(question: str, annotator: Annotator) -> str | None:
    if len(question) > _LONGEST_QUESTION:
        return None
    pieces = cut(question, annotator)
    stretches = [
        pieces[start : start + size]
        for size in (3, 2, 1)
        for start in range(len(pieces) - size + 1)
        if all(piece.role in ("word", "concept", "light") for piece in pieces[start : start + size])
    ]
    unknown = [piece for piece in pieces if piece.role == "word" and len(piece.text) >= _SHORTEST_WORD]
    unknown = [piece for piece in unknown if not _has_family(fold(piece.text), annotator)]
    doubtful = [stretch for stretch in stretches if any(piece in unknown for piece in stretch)]
    for stretch in doubtful[:_MOST_LOOKUPS]:
        typed = " ".join(piece.text for piece in stretch)
        if typed in question and (name := _nearly(typed, annotator.vocabulary)):
            return question.replace(typed, name, 1)
    return None


def _has_family(form: str, annotator: Annotator) -> bool:
    """A misspelling may share a root with a family, but it is not listed in one."""
    return any(form in annotator.family(relative) for relative in annotator.family(form)[1:2])


def _nearly(typed: str, vocabulary: Vocabulary) -> str | None:
    asked = _bare(typed)
    names = [name for concept in vocabulary.find(typed, 10) for name in vocabulary.names(concept.number)]
    if any(set(asked) <= set(_bare(name)) for name in names):
        return None  # its words are real ones
    close = (name for name in names if len(_bare(name)) == len(asked) and all(map(_is_slip, asked, _bare(name))))
    # Vowels are what people get wrong: osteoperosis is osteoporosis, and not osteopetrosis.
    return min(
        close, key=lambda name: _VOWELS.sub("", " ".join(_bare(name))) != _VOWELS.sub("", " ".join(asked)), default=None
    )


def _bare(text: str) -> list[str]:
    return [fold(word).removesuffix("s") for word in words(text)]


def _is_slip(typed: str, meant: str) -> bool:
    from rapidfuzz.distance import OSA

    allowed = 2 if len(typed) >= 9 or sorted(typed) == sorted(meant) else 1
    return typed[:1] == meant[:1] and OSA.distance(typed, meant) <= allowed * (len(typed) >= 4)
