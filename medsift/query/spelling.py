"""Did you mean: a concept's name in place of words that are nearly it."""

from itertools import islice, product

from medsift.annotator.annotator import Annotator
from medsift.ontology.vocabulary import Vocabulary
from medsift.query.frames import cut
from medsift.query.slips import near_words
from medsift.text.forms import fold
from medsift.text.tokens import words

_LONGEST_QUESTION = 200
_MOST_LOOKUPS, _MOST_GUESSES = 6, 60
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
    """A name that differs from the words only by slips."""
    forms = [fold(word) for word in words(typed)]
    choices = [[form, *(near + end for near in near_words(form, vocabulary) for end in ("", "s"))] for form in forms]
    for meant in islice(product(*choices), 1, _MOST_GUESSES):
        if (number := vocabulary.named(" ".join(meant))) is not None:
            spelled = (name for name in vocabulary.names(number) if _bare(name) == _bare(" ".join(meant)))
            return next(spelled, vocabulary.concept(number).name)
    return None


def _bare(text: str) -> list[str]:
    return [fold(word).removesuffix("s") for word in words(text)]
