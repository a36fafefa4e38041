"""Looks names up as a person types them: exactly, by their start, by their words, then despite misspelling."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cached_property

import numpy as np

from medsift.arrays import Array
from medsift.ontology.curation import natural_order, normal
from medsift.ontology.draft import UNMATCHED
from medsift.ontology.listing import Listing

_LONGEST = 200
_LEAST_SIMILARITY = 0.7
_PLAIN = str.maketrans("-/", "  ", "',")
# English spellings of one sound, in the order in which they are replaced.
_SOUNDS = [
    (re.compile(spelled), sound)
    for spelled, sound in (
        (r"\bp(?=[sn])|(?<![pst])h", ""),
        ("ph", "f"),
        ("s?c(?=[eiy])|z", "s"),
        ("[cq]", "k"),
        ("x", "ks"),
        ("y", "i"),
        (r"(.)\1", r"\1"),
    )
]


class Finder:
    def __init__(self, names: Listing, priorities: Array) -> None:
        self._names, self._priorities = names, priorities

    def exact(self, text: str, unmatched: bool = False) -> list[int]:
        """The concepts with this name, the best claim first."""
        for form in dict.fromkeys(map(normal, (text, natural_order(text), text.lower(), text.upper()))):
            places = self._names.between(form, form).tolist()
            places = [place for place in places if unmatched or self._priorities[place] != UNMATCHED]
            if places:
                strings = self._names.strings
                places.sort(key=lambda place: (strings[place].isupper() != text.isupper(), self._priorities[place]))
                return self._owners(np.array(places))
        return []

    def candidates(self, text: str) -> Iterator[int]:
        """Concepts, the likeliest first, with repeats. The slower stages run only if they are reached."""
        form = normal(text)
        if not form or len(text) > _LONGEST:
            return
        yield from self.exact(text, unmatched=True)
        yield from self._plainest_first(self._names.between(form, form + "\uffff"))
        words = [f" {word}" for word in text.lower().translate(_PLAIN).split()]
        longest = max(words, key=len)
        places = [place for place, name in enumerate(self._plain) if longest in name]
        places = [place for place in places if all(word in self._plain[place] for word in words)]
        yield from self._plainest_first(np.array(places, np.int32))
        yield from self._misspelled("".join(words))

    @cached_property
    def _plain(self) -> list[str]:
        joined = str(self._names.strings.data.data, "utf-8").lower().translate(_PLAIN)
        return f" {joined}".replace("\0", "\0 ").split("\0")[:-1]

    def _misspelled(self, text: str) -> list[int]:
        from rapidfuzz import process
        from rapidfuzz.distance import OSA

        scorer = OSA.normalized_similarity
        found = process.extract(text, self._plain, scorer=scorer, score_cutoff=_LEAST_SIMILARITY, limit=100)
        form = normal(text)
        sound = _sound(form)

        def remoteness(place: int) -> tuple[int, int]:
            # Of names as few edits away, the likelier has the letters that were typed, and sounds like them.
            name = normal(self._plain[place])
            letters = Counter(form)
            letters.subtract(name)
            spelling = OSA.distance(form, name) + sum(map(abs, letters.values()))
            return spelling + 2 * OSA.distance(sound, _sound(name)), self._priorities.item(place)

        return self._owners(np.array(sorted((place for _, _, place in found), key=remoteness), np.int32))

    def _plainest_first(self, places: Array) -> list[int]:
        offsets = self._names.strings.offsets
        cost = (offsets[places + 1] - offsets[places]).astype(np.int64) + 2 * self._priorities[places]
        return self._owners(places[np.argsort(cost, kind="stable")])

    def _owners(self, places: Array) -> list[int]:
        owners: list[int] = self._names.owners(places).tolist()
        return owners


def _sound(form: str) -> str:
    for spelled, sound in _SOUNDS:
        form = spelled.sub(sound, form)
    return form
