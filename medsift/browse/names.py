"""Every name of the vocabulary in alphabetical order, for completing what is being typed."""

import json

import numpy as np

from medsift.annotator.abbreviations import Entries
from medsift.annotator.annotator import Annotator
from medsift.arrays import Array, Strings, read_arrays
from medsift.text.forms import fold

# The share of its concept's prominence that a name gets. Many a broad concept has a synonym that nobody types.
_NOT_PREFERRED, _INVERTED = 0.2, 0.5
_MOST_NAMES_OF_ONE = 50


def _form(text: str) -> str:
    return " ".join(text.lower().replace("-", " ").replace("'", "").split())


class Names:
    def __init__(self, annotator: Annotator) -> None:
        names, concepts, _ = annotator.vocabulary.all_names()
        forms = [*map(_form, names)]
        order = sorted(range(len(names)), key=forms.__getitem__)
        shares = np.array([(_INVERTED if ", " in name else 1) / (20 + len(name)) for name in names])
        shares[np.diff(concepts, prepend=-1) == 0] *= _NOT_PREFERRED
        self._forms, self._names = Strings.of(forms[at] for at in order), Strings.of(names[at] for at in order)
        self._concepts, self._shares = concepts[order], shares[order]
        arrays = read_arrays(annotator.path)
        self._senses = arrays["senses"]
        self._entries = Entries.read(arrays, json.loads(Strings.read(arrays, "annotator")[0]))

    def starting(self, prefix: str, prominence: Array, limit: int) -> list[tuple[str, int]]:
        """Names and their concepts, the most prominent first, after what is typed in full and has any document."""
        if not (form := _form(prefix)):
            return []
        start, whole, stop = (self._forms.bisect(form + end) for end in ("", " ", "\U0010ffff"))
        worth = prominence[self._concepts[start:stop]]
        worth[: whole - start] *= 1e9
        worth = (worth + 1e-3) * self._shares[start:stop]
        places = np.arange(len(worth))
        if len(worth) > (enough := limit * _MOST_NAMES_OF_ONE):
            places = np.flatnonzero(worth >= np.partition(worth, -enough)[-enough])
        places = start + places[np.argsort(-worth[places], kind="stable")]
        best = places[np.sort(np.unique(self._concepts[places], return_index=True)[1])[:limit]]
        return [(self._names[place], self._concepts.item(place)) for place in best.tolist()]

    def senses(self, text: str) -> list[int]:
        """Every concept that the words can name or abbreviate."""
        found = []
        for spelling in (text, text.upper()):
            row = self._entries(spelling, fold(spelling), "question") if text.isalnum() else -1
            while row >= 0:
                found.append(self._senses["concept"].item(row))
                row = -1 if self._senses["last"][row] else row + 1
        form = _form(text)
        found += self._concepts[self._forms.bisect(form) : self._forms.bisect(form + " ")].tolist()
        return [number for number in dict.fromkeys(found) if number >= 0]


_known: dict[str, Names] = {}


def names_of(annotator: Annotator, version: str) -> Names:
    """Shared by every view and refresh of an index, since it takes half a second to make."""
    key = f"{version} {annotator.vocabulary.fingerprint}"
    if key not in _known:
        _known[key] = Names(annotator)
    return _known[key]
