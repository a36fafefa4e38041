"""The medical words that a typed one could be a slip for."""

import re
from collections import defaultdict

from medsift.ontology.vocabulary import Vocabulary

_SHORTEST, _LONG = 5, 9
_MOST = 8
_VOWELS = re.compile("[aeiouy]")
_known: dict[str, dict[str, list[str]]] = {}  # by fingerprint, so that it outlives a refresh


def near_words(form: str, vocabulary: Vocabulary) -> list[str]:
    """Words of names, likeliest first and without a final s; none if it is one itself.

    They are a letter away, or two if the word is long or has the same letters.
    """
    if len(form) < _SHORTEST:
        return []
    from rapidfuzz import process
    from rapidfuzz.distance import OSA

    typed = form.removesuffix("s")
    near = process.extract(typed, _words(vocabulary).get(typed[0], []), scorer=OSA.distance, score_cutoff=2, limit=None)
    if not near or near[0][1] == 0:
        return []
    slips = [word for word, edits, _ in near if edits == 1 or len(typed) >= _LONG or sorted(word) == sorted(typed)]
    # Vowels are what people get wrong: osteoperosis is osteoporosis, and not osteopetrosis.
    return sorted(slips, key=lambda word: _VOWELS.sub("", word) != _VOWELS.sub("", typed))[:_MOST]


def _words(vocabulary: Vocabulary) -> dict[str, list[str]]:
    """The words of all its names, by first letter."""
    if vocabulary.fingerprint not in _known:
        pieces = set(" ".join(vocabulary.all_names()[0]).lower().split())
        by_letter = defaultdict(list)
        for word in sorted({word.removesuffix("s") for word in re.findall(r"[^\W_]{3,}", " ".join(pieces))}):
            by_letter[word[0]].append(word)
        _known[vocabulary.fingerprint] = dict(by_letter)
    return _known[vocabulary.fingerprint]
