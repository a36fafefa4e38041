"""The compiled vocabulary. A concept is a dense number, valid only with the vocabulary that gave it."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import compress
from os import PathLike
from pathlib import Path

import numpy as np

from medsift.arrays import Array, Strings, read_arrays
from medsift.errors import MedsiftError
from medsift.ontology.builtin import builtin_path
from medsift.ontology.codes import lookup_keys
from medsift.ontology.curation import natural_order, normal
from medsift.ontology.draft import UNMATCHED
from medsift.ontology.finder import Finder
from medsift.ontology.hierarchy import Edges
from medsift.ontology.listing import Listing
from medsift.ontology.records import TYPES, ConceptType

__all__ = ["TYPES", "Concept", "ConceptType", "Vocabulary"]

BUILT_IN = "built-in"
_PREFIXES = {"MeSH": "MESH", "Mondo": "MONDO", "medsift tables": "MEDSIFT"}


@dataclass(frozen=True, slots=True)
class Concept:
    number: int
    id: str  # the CURIE that a mention reports; a narrower sense shares its heading's
    name: str
    type: ConceptType
    key: str  # unique, and stable across releases


class Vocabulary:
    """With `strict`, only true subtypes are followed; without, also what is merely filed under a heading."""

    def __init__(self, path: Path, arrays: Mapping[str, Array] | None = None) -> None:
        self.arrays = arrays = arrays or read_arrays(path)
        if "about.data" not in arrays or "keys.data" not in arrays:
            raise MedsiftError(f"{path} is not a vocabulary; give the file of an index or of the cache")
        about = json.loads(Strings.read(arrays, "about")[0])
        self.path = path
        self.fingerprint: str = about["fingerprint"]
        self.sources: dict[str, str] = about["sources"]  # name -> release
        self.types: Array = arrays["types"]  # places in TYPES
        self._keys, self._trees = Strings.read(arrays, "keys"), Strings.read(arrays, "trees")
        self._codes, self._coded = Strings.read(arrays, "codes"), arrays["codes.concept"]
        self._names, self._priorities = Listing(arrays, "names", normal), arrays["names.priority"]
        self._xrefs = Listing(arrays, "xrefs", str)
        self._up, self._down = Edges(arrays, "parents"), Edges(arrays, "children")
        self._finder = Finder(self._names, self._priorities)
        self._levels = lru_cache(maxsize=4096)(self._down.levels)

    @classmethod
    def open(cls, path: str | PathLike[str]) -> "Vocabulary":
        return cls(Path(path))

    @staticmethod
    @cache
    def builtin() -> "Vocabulary":
        return Vocabulary(builtin_path())

    @staticmethod
    def with_terminologies(paths: Iterable[str | PathLike[str]], base: "Vocabulary | None" = None) -> "Vocabulary":
        """The base, or the built-in vocabulary, merged with the terminologies in these files, folders or archives.

        One that the base holds already changes nothing, and another release of it takes its place.
        """
        base = base or Vocabulary.builtin()
        given = [Path(paths)] if isinstance(paths, str | PathLike) else [Path(path) for path in paths]
        if not given:
            return base
        from medsift.ontology.loading.merged import merged_path

        path = merged_path(given, base)
        return base if path == base.path else Vocabulary(path)

    def __len__(self) -> int:
        return len(self.types)

    def concept(self, number: int) -> Concept:
        key, name = self._keys[number], self._names.strings[self._names.starts.item(number)]
        return Concept(int(number), key.partition("#")[0], name, TYPES[self.types.item(number)], key)

    def concepts_of(self, source: str) -> Array:
        """The numbers of one of `sources`. A built-in source has the concepts that it gave their keys."""
        if source not in _PREFIXES:
            return self.arrays[f"concepts of {source}"]
        keyed = np.arange(self._keys.bisect(f"{_PREFIXES[source]}:"), self._keys.bisect(f"{_PREFIXES[source]};"))
        return np.intersect1d(keyed, self.arrays.get(f"concepts of {BUILT_IN}", keyed))

    def number(self, key: str) -> int | None:
        """The concept with this key, CURIE or cross-reference."""
        prefix, colon, local = key.strip().partition(":")
        key = prefix.upper() + colon + local
        if (place := _place(self._keys, key)) is not None:
            return place
        if key.startswith("ICD") and lookup_keys(key):
            return self.from_code(key)
        owners = self._xrefs.owners(self._xrefs.between(key, key)).tolist()
        # Of several that cite it, the broadest claims the least.
        return min(owners, key=lambda owner: len(self.ancestors(owner, strict=True)), default=None)

    def from_code(self, code: str) -> int | None:
        """The concept of an ICD-9-CM, ICD-10-CM or SNOMED CT code, or of its category."""
        for key in lookup_keys(code):
            if key.startswith("SNOMEDCT"):
                return self.number(key)
            if (place := _place(self._codes, key)) is not None:
                return None if self._coded[place] < 0 else int(self._coded[place])
        return None

    def is_history_code(self, code: str) -> bool:
        """Whether the code records something past: a personal history, an old infarction, a bypass graft."""
        history = Strings.read(self.arrays, "history")
        return any(_place(history, key) is not None for key in lookup_keys(code))

    def names(self, number: int) -> list[str]:
        return self._names.of(number)

    def all_names(self, unmatched: bool = False) -> tuple[list[str], Array, Array]:
        """Every name to match, its concept and its priority. Of concepts that share a name, the lowest wins."""
        concepts = np.repeat(np.arange(len(self), dtype=np.int32), np.diff(self._names.starts))
        matched = (self._priorities != UNMATCHED) | unmatched
        names = list(compress(self._names.strings.tolist(), matched.tolist()))
        return names, concepts[matched], self._priorities[matched]

    def xrefs(self, number: int) -> list[str]:
        return self._xrefs.of(number)

    def tree_numbers(self, number: int) -> list[str]:
        return joined.split("|") if (joined := self._trees[number]) else []

    def parents(self, number: int, strict: bool = False) -> list[int]:
        return self._up.of(number, strict)

    def children(self, number: int, strict: bool = False) -> list[int]:
        return self._down.of(number, strict)

    def ancestors(self, number: int, strict: bool = False) -> list[int]:
        """Nearest first, without the concept itself."""
        return list(self._up.paths(number, strict))[1:]

    def descendants(
        self, number: int, strict: bool = False, without: frozenset[int] = frozenset()
    ) -> tuple[Array, Array]:
        """Numbers and distances, from the concept itself outwards. `without` drops concepts and all below them."""
        return self._levels(int(number), strict, frozenset(without))

    def route(self, descendant: int, ancestor: int) -> list[int]:
        """A shortest way up, both ends included, by true subtypes if there is one. Empty if there is no way."""
        for strict in (True, False):
            came_from = self._up.paths(descendant, strict)
            if ancestor in came_from:
                route = [ancestor]
                while route[-1] != descendant:
                    route.append(came_from[route[-1]])
                return route[::-1]
        return []

    def named(self, text: str, unmatched: bool = False) -> int | None:
        """The concept with exactly this name, but for case, punctuation, plurals and spelling.

        With `unmatched`, also by the loaded names that are never mentions, such as SNOMED CT's qualifiers.
        """
        return next(iter(self._finder.exact(text, unmatched)), None)

    def find(self, text: str, limit: int = 10) -> list[Concept]:
        found: dict[int, None] = {}
        candidates = self._finder.candidates(text)
        while len(found) < limit and (number := next(candidates, None)) is not None:
            found[number] = None
        return [self.concept(number) for number in found]

    def heading(self, text: str) -> int | None:
        """The MeSH descriptor with this heading or entry term."""
        concepts = [self.concept(number) for number in self._finder.exact(text)]
        concepts = [concept for concept in concepts if concept.id.startswith("MESH:D")]
        forms = (normal(text), normal(natural_order(text)))
        concepts.sort(key=lambda concept: concept.key != concept.id or normal(concept.name) not in forms)
        return self.number(concepts[0].id) if concepts else None


def _place(strings: Strings, string: str) -> int | None:
    place = strings.bisect(string)
    return place if place < len(strings) and strings[place] == string else None
