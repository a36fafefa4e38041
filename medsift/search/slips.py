"""A quick test of whether a word could be a misspelled medical one, before the slow search for what was meant."""

import re
from collections import defaultdict

from medsift.ontology.vocabulary import Vocabulary

_SHORTEST, _LONG = 5, 9
_known: dict[str, dict[str, list[str]]] = {}  # by fingerprint, so that it outlives a refresh


def may_be_slip(form: str, vocabulary: Vocabulary) -> bool:
    """It is no word of any name, but is a letter from one, or two if it is long or has the same letters."""
    if len(form) < _SHORTEST:
        return False
    from rapidfuzz import process
    from rapidfuzz.distance import OSA

    typed = form.removesuffix("s")
    words = _words(vocabulary).get(typed[0], [])
    near = process.extract(typed, words, scorer=OSA.distance, score_cutoff=2, limit=None)
    if not near or near[0][1] == 0:
        return False
    return any(edits == 1 or len(typed) >= _LONG or sorted(word) == sorted(typed) for word, edits, _ in near)


def _words(vocabulary: Vocabulary) -> dict[str, list[str]]:
    """The words of all its names, by first letter."""
    if vocabulary.fingerprint not in _known:
        pieces = set(" ".join(vocabulary.all_names()[0]).lower().split())
        by_letter = defaultdict(list)
        for word in {word.removesuffix("s") for word in re.findall(r"[^\W_]{3,}", " ".join(pieces))}:
            by_letter[word[0]].append(word)
        _known[vocabulary.fingerprint] = dict(by_letter)
    return _known[vocabulary.fingerprint]
