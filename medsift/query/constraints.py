"""SNOMED CT expression constraints as leaves of the query tree."""

from functools import lru_cache

import numpy as np

from medsift.arrays import Array, Strings
from medsift.errors import QueryError
from medsift.ontology import ecl
from medsift.ontology.vocabulary import Vocabulary
from medsift.query.tree import Concept


def constraint_of(text: str, vocabulary: Vocabulary) -> Concept:
    text = " ".join(text.split())
    numbers = meeting(text, vocabulary)
    if not len(numbers):
        raise QueryError("no concept meets this ECL; check its ids with `medsift ontology show`")
    # The broadest of the first few stands for the rest wherever a name is shown.
    broadest = min(numbers[:100].tolist(), key=lambda number: len(vocabulary.ancestors(number, strict=True)))
    return Concept(broadest, "none", constraint=text)


@lru_cache(maxsize=32)
def meeting(text: str, vocabulary: Vocabulary) -> Array:
    """With the narrower senses of those concepts that SNOMED CT lacks, since mentions link to them."""
    numbers = ecl.evaluate(text, vocabulary)
    senses, descriptors = _senses_outside_snomed(vocabulary)
    return np.union1d(numbers, senses[np.isin(descriptors, numbers)])


@lru_cache(maxsize=2)
def _senses_outside_snomed(vocabulary: Vocabulary) -> tuple[Array, Array]:
    keys = Strings.read(vocabulary.arrays, "keys")
    senses = np.searchsorted(keys.offsets, np.flatnonzero(keys.data == ord("#")), "right") - 1
    senses = np.setdiff1d(senses, vocabulary.arrays["snomed.concept"])
    return senses, np.array([keys.bisect(keys[sense].partition("#")[0]) for sense in senses.tolist()])
