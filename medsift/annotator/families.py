"""Compiling word families, and the sets of roots that describe a concept in any order."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any

from medsift.annotator.described import HEAD, PARTNER
from medsift.annotator.morphology import Morphology
from medsift.annotator.names import Keys, Names
from medsift.annotator.phrases import phrase_table, word_code
from medsift.annotator.rules import Rules
from medsift.annotator.stream import DETERMINER, EVERYDAY, FUNCTION, NORMAL, PLACE, VAGUE
from medsift.arrays import Array, Strings
from medsift.ontology.vocabulary import TYPES
from medsift.text.forms import fold

_PROBLEM, _ANATOMY = TYPES.index("problem"), TYPES.index("anatomy")
_COMMON_HEAD = 4  # a word that ends the names of so many problems, as "effusion" does, is a finding
_SHORTEST_ROOT = 5  # shorter ones join strangers: marked, markings
_DESCRIBABLE = {TYPES.index(name) for name in ("problem", "procedure", "device")}


def site_roots(rules: Rules, names: Names, classes: Mapping[str, int]) -> list[str]:
    """The roots of words for parts of the body."""
    morphology, types = names.morphology, names.vocabulary.types
    keys = [key for (key, *rest), concept in names.concepts.items() if not rest and types[concept] == _ANATOMY]
    keys = [key for key in keys if not classes.get(key, 0) & (EVERYDAY | FUNCTION)]
    for line in rules.lines("families"):
        if line.group == "sites":
            keys += [morphology.key(fold(word)) for cell in line.cells(1, 2) for word in line.phrases(cell)]
    return sorted(set(map(morphology.root, keys)))


def _compounds(rules: Rules, names: Names) -> Iterator[tuple[Keys, int]]:
    """What one-word names say in plain words: hepato-megaly is "liver enlarged"."""
    parts: dict[str, list[tuple[str, str]]] = {"beginnings": [], "endings": []}
    for line in rules.lines("compounds"):
        forms, words = line.cells(2, 2)
        if line.group not in parts:
            raise line.error("must stand under '= beginnings' or '= endings'")
        parts[line.group] += [(form, word) for form in line.phrases(forms) for word in line.phrases(words)]
    for beginning, site in parts["beginnings"]:
        for ending, quality in parts["endings"]:
            for joint in ("", "o", "i"):
                if (concept := names.concepts.get((beginning + joint + ending,))) is not None:
                    yield names.morphology.keys(f"{site} {quality}"), concept


def description_table(rules: Rules, names: Names, classes: Mapping[str, int], sites: frozenset[str]) -> Array:
    """A name can be rearranged if it is a site and a quality, or a problem and what narrows it."""
    root, code, types = cache(names.morphology.root), cache(word_code), names.vocabulary.types.tolist()
    problems = {key for (key, *rest), concept in names.concepts.items() if not rest and types[concept] == _PROBLEM}
    heads = {
        root(key) for (key, *rest), concept in names.concepts.items() if not rest and types[concept] in _DESCRIBABLE
    }
    heads |= {root(key) for key in names.morphology.roots}
    ends = {(keys[-1], concept) for keys, concept in names.concepts.items() if types[concept] == _PROBLEM}
    heads |= {root(key) for key, count in Counter(key for key, _ in ends).items() if count >= _COMMON_HEAD}
    values: dict[int, int] = {}
    roles: dict[str, int] = {}
    for keys, concept in (*_compounds(rules, names), *names.concepts.items()):
        if concept < 0 or types[concept] not in _DESCRIBABLE or not 2 <= len(keys) <= 5:
            continue
        cut = next((at for at, key in enumerate(keys) if classes.get(key, 0) & PLACE), len(keys))
        ordered = [key for key in (*keys[cut + 1 :], *keys[:cut]) if not classes.get(key, 0) & DETERMINER]
        roots = list(map(root, ordered))
        qualities = [key for key in ordered if root(key) not in sites]
        if not qualities or not 2 <= len(set(roots)) == len(roots) <= 3:
            continue
        if any(classes.get(key, 0) & (FUNCTION | NORMAL | VAGUE) or len(key) < 3 for key in ordered):
            continue
        head = qualities[-1]
        if root(head) not in heads or (len(qualities) == len(ordered) and head not in problems):
            continue
        values.setdefault(sum(map(code, roots)) % 2**64, names.value(keys, concept))
        for word in roots:
            roles[word] = roles.get(word, 0) | (HEAD if word == root(head) else PARTNER)
    values |= {code(word): role for word, role in roles.items()}
    return phrase_table([[value] for value in values], values.values())


def compile_families(rules: Rules, names: Names) -> tuple[dict[str, Array], dict[str, list[str]]]:
    """Lines of "root word word ...", sorted; and for some roots, the narrower words that count as theirs."""
    morphology = names.morphology
    members: dict[str, set[str]] = {}
    types = names.vocabulary.types.tolist()
    clinical = {
        key for keys, concept in names.concepts.items() if types[concept] in {_ANATOMY, _PROBLEM} for key in keys
    }
    roots = set(map(morphology.root, clinical))
    english = (word for word in names.english if word.isalpha() and not word.endswith("s"))
    for key in (*clinical, *morphology.roots, *(word for word in english if morphology.root(word) in roots)):
        members.setdefault(morphology.root(key), set()).add(key)
    for form, key in morphology.irregular.items():
        members.setdefault(morphology.root(key), {key}).add(form)
    narrower: dict[str, list[str]] = {}
    for line in rules.lines("families"):
        family, parts = (line.phrases(fold_line) for fold_line in line.cells(1, 2))
        root = morphology.root(morphology.key(fold(family[0])))
        members[root] |= set(map(fold, family))
        narrower.setdefault(root, []).extend(map(fold, parts))
    lines = sorted(
        " ".join([root, *sorted(words)])
        for root, words in members.items()
        if len(words) > 1 and (len(root) >= _SHORTEST_ROOT or root[0] == "=")
    )
    return Strings.of(lines).arrays("families"), {root: parts for root, parts in narrower.items() if parts}


@dataclass(frozen=True, slots=True)
class Families:
    morphology: Morphology
    lines: Strings
    narrower: Mapping[str, list[str]]

    @classmethod
    def read(cls, arrays: Mapping[str, Array], about: Mapping[str, Any], morphology: Morphology) -> "Families":
        return cls(morphology, Strings.read(arrays, "families"), about["narrower"])

    def of(self, form: str) -> tuple[str, ...]:
        root = self.morphology.root(self.morphology.key(form)) if form else ""
        at = self.lines.bisect(f"{root} ")
        found, *members = self.lines[at].split() if at < len(self.lines) else [""]
        return tuple(dict.fromkeys([form, *(members if found == root else ()), *self.narrower.get(root, ())]))
