"""SNOMED CT's own hierarchy and reference sets, which ECL follows, apart from the merged hierarchy."""

from collections.abc import Mapping

import numpy as np

from medsift.arrays import Array, offsets_of
from medsift.ontology.draft import Draft
from medsift.ontology.loading.terminology import Term

_PREFIX = len("SNOMEDCT:")


def snomed_arrays(draft: Draft, terms: Mapping[str, Term]) -> dict[str, Array]:
    """A place is that of an id in `snomed.ids`. A reference set may have one without being a concept here."""
    keys = draft.numbers()
    listed = sorted(terms.values(), key=lambda term: int(term.id[_PREFIX:]))
    places = {term.id: place for place, term in enumerate(listed)}
    active = {term.id for term in listed if term.name and not term.retired}
    current = {draft.by_key[curie]: places[curie] for curie in sorted(active)}
    nodes = [draft.by_key.get(term.id) for term in listed]
    # A retired id stands for its replacement.
    standing = [
        current.get(node, place) if term.retired and node else place
        for place, (term, node) in enumerate(zip(listed, nodes, strict=True))
    ]
    up = [
        (place, places[parent])
        for place, term in enumerate(listed)
        if term.id in active
        for parent in term.is_a
        if parent in active
    ]
    members = [
        (place, standing[places[member]])
        for place, term in enumerate(listed)
        for member in term.members
        if member in places
    ]
    edges = np.array(up, np.int32).reshape(-1, 2)
    return {
        "snomed.ids": np.array([int(term.id[_PREFIX:]) for term in listed], np.int64),
        "snomed.standing": np.array(standing, np.int32),
        "snomed.concept": np.array(
            [keys[node] if node and term.id in active else -1 for term, node in zip(listed, nodes, strict=True)], "i4"
        ),
        **_edges("parents", edges, len(listed)),
        **_edges("children", edges[:, ::-1], len(listed)),
        **_edges("members", np.array(members, np.int32).reshape(-1, 2), len(listed)),
    }


def _edges(name: str, pairs: Array, size: int) -> dict[str, Array]:
    return {
        f"snomed.{name}.starts": offsets_of(np.bincount(pairs[:, 0], minlength=size)).astype(np.int32),
        f"snomed.{name}": pairs[np.argsort(pairs[:, 0], kind="stable"), 1],
    }
