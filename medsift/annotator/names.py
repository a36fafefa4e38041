"""Which of the vocabulary's names are matched in text, and in what forms."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache
from itertools import pairwise

import numpy as np

from medsift.annotator.annotations import NO_CONCEPT
from medsift.annotator.lexicon import is_acronym
from medsift.annotator.linking import FLAGS, INVERTED, LONGEST_NAME, NARROWER
from medsift.annotator.morphology import Morphology, singular
from medsift.annotator.phrases import phrase_table, word_code
from medsift.annotator.rules import BUILTIN, Line, Rules
from medsift.arrays import Array
from medsift.ontology.curation import natural_order
from medsift.ontology.vocabulary import TYPES, Vocabulary
from medsift.text.forms import fold
from medsift.text.tokens import tokenize

Keys = tuple[str, ...]

OWN_PRIORITY, HEADING_PRIORITY, TRUSTED_PRIORITY = 0, 1, 3
LONGEST_SHORT_ACRONYM = 4
A_KIND_OF = "a kind of "
RARE_WORD = 60  # a frequency in the English word list
_PROBLEM, _CHEMICAL, _PROTEIN, _OTHER = map(TYPES.index, ("problem", "chemical", "protein", "other"))
_PREFIXES = ("non", "anti", "post", "pre", "intra", "peri", "hyper", "hypo", "neuro", "gastro", "cardio")
_PREFIXED = re.compile(rf"({'|'.join(_PREFIXES)})(.{{5,}})")
# The branches of MeSH where a common English word is still a medical topic: physiology, food, habits and places.
_TOPICAL_TREES = re.compile(r"[A-D]|E0[1-4]|F03|G(?:0[3-9]|1[0-5])|J02|F01\.145\.(?:317|805|958)|Z01\..*\.")


@dataclass(slots=True)
class Names:
    """Names as their words' keys. Where two concepts share one, the first to be added has it."""

    vocabulary: Vocabulary
    morphology: Morphology
    english: Mapping[str, int]
    concepts: dict[Keys, int] = field(default_factory=dict)
    inverted: dict[Keys, int] = field(default_factory=dict)
    acronyms: dict[str, tuple[int, int]] = field(default_factory=dict)  # spelling -> concept, priority
    narrower: set[Keys] = field(default_factory=set)
    unresolved: list[str] = field(default_factory=list)

    @classmethod
    def read(cls, vocabulary: Vocabulary, rules: Rules, morphology: Morphology, english: Mapping[str, int]) -> "Names":
        names = cls(vocabulary, morphology, english)
        names._add_vocabulary()
        for line in rules.lines("names"):
            phrases, target = line.cells(2, 2)
            if (concept := names.resolve(line, target)) is not None:
                added = dict.fromkeys(map(morphology.keys, line.phrases(phrases)), concept)
                if target.startswith(A_KIND_OF):
                    added = {
                        keys: concept for keys in added if keys not in names.concepts
                    }  # a name of its own is better
                    names.narrower.update(added)
                names.concepts.update(added)
        names._add_adjectives(rules)
        names._drop_drug_allergies()
        return names

    def resolve(self, line: Line, target: str) -> int | None:
        """The concept that a rule names by its id or by a name; NO_CONCEPT for "-"."""
        target = target.removeprefix(A_KIND_OF)
        if target == "-":
            return NO_CONCEPT
        concept = self.vocabulary.number(target) if ":" in target else self.concepts.get(self.morphology.keys(target))
        if concept is None and (concept := self.vocabulary.named(target)) is None:
            if line.path.parent != BUILTIN:
                raise line.error(f"'{target}' is no concept; find its id with 'medsift ontology find'")
            self.unresolved.append(target)  # another vocabulary may well lack what our own rules name
        return concept

    def value(self, keys: Keys, concept: int) -> int:
        return (concept + 1) * FLAGS + NARROWER * (keys in self.narrower)

    def frequency(self, word: str) -> int:
        """How common a word is in English; 0 if it is none. The list lacks many plurals."""
        form = fold(word)
        return self.english.get(form) or (self.english.get(singular(form), 0) if len(form) > 3 else 0)

    def table(self) -> Array:
        code = cache(word_code)
        values = {keys: self.value(keys, concept) + INVERTED for keys, concept in self.inverted.items()}
        values |= {keys: self.value(keys, concept) for keys, concept in self.concepts.items()}
        return phrase_table([list(map(code, keys)) for keys in values], values.values())

    def _add_vocabulary(self) -> None:
        spelled, concepts, priorities = self.vocabulary.all_names()
        order = np.argsort(priorities, kind="stable").tolist()
        keys, concepts_, priorities_ = self._keys(spelled), concepts.tolist(), priorities.tolist()
        with_commas = [at for at in order if ", " in spelled[at]]
        turned = dict(zip(with_commas, self._keys([natural_order(spelled[at]) for at in with_commas]), strict=True))
        variants: dict[Keys, int] = {}
        for at in order:
            name, concept = keys[at], concepts_[at]
            if not 0 < len(name) <= LONGEST_NAME or not self._is_usable(spelled[at], name, concept, priorities_[at]):
                continue
            if at in turned:
                self.inverted.setdefault(name, concept)
                name = turned[at]
            self.concepts.setdefault(name, concept)
            for variant in _variants(spelled[at], name):
                if len(variant) > 1 or self.frequency(variant[0]) <= RARE_WORD or priorities_[at] == OWN_PRIORITY:
                    variants.setdefault(variant, concept)
        self.concepts = variants | self.concepts

    def _keys(self, names: list[str]) -> list[Keys]:
        tokens = tokenize(names)
        keys = [self.morphology.key(fold(surface)) for surface in tokens.surfaces]
        running, starts = [keys[surface] for surface in tokens.surface.tolist()], tokens.text_tokens.tolist()
        return [tuple(running[start:stop]) for start, stop in pairwise(starts)]

    def _is_usable(self, name: str, keys: Keys, concept: int, priority: int) -> bool:
        """Sets short acronyms aside, since they match by case, and refuses codes and everyday words."""
        if len(keys) > 1:
            is_code = max(map(len, keys)) <= LONGEST_SHORT_ACRONYM and not re.search("[a-z]{3}", name)
            is_symbol = len(keys[0]) > 2 or (len(keys[0]) == 2 and self.vocabulary.types[concept] == _PROTEIN)  # IL-6
            return priority <= HEADING_PRIORITY or not is_code or (priority <= TRUSTED_PRIORITY and is_symbol)
        is_english = self.frequency(name) > 0
        if is_acronym(name) and (len(name.removesuffix("s")) <= LONGEST_SHORT_ACRONYM or is_english):
            self.acronyms.setdefault(name.removesuffix("s"), (concept, priority))
            return False
        if len(keys[0]) < 3 or keys[0].isdigit():
            return False
        if priority > TRUSTED_PRIORITY and (len(keys[0]) <= 4 or self.frequency(name) > RARE_WORD):
            # Synonyms hold acronyms in small letters ("soft", "gave") and fragments ("combined", "pancreatic").
            return keys[0] in self.morphology.keys(self.vocabulary.concept(concept).name)
        if is_english and self.vocabulary.types[concept] == _OTHER and priority != OWN_PRIORITY:
            return any(map(_TOPICAL_TREES.match, self.vocabulary.tree_numbers(concept)))
        return True

    def _drop_drug_allergies(self) -> None:
        """An allergy to a drug is a status of the drug's mention, however the note words it."""
        for keys in [keys for keys in self.concepts if "allergy" in keys or "allergic" in keys]:
            drug = self.concepts.get(tuple(key for key in keys if key not in ("allergy", "allergic", "to")), NO_CONCEPT)
            if drug >= 0 and self.vocabulary.types[drug] == _CHEMICAL and not {"drug", "latex", "medication"} & {*keys}:
                del self.concepts[keys]

    def _add_adjectives(self, rules: Rules) -> None:
        """A problem's adjective names it too: emphysematous, osteopenic."""
        endings = [line.cells(2, 2) for line in rules.lines("adjectives")]
        claims: dict[str, Counter[int]] = {}
        for (key, *rest), concept in self.concepts.items():
            if not rest and concept >= 0 and len(key) > 5 and self.vocabulary.types[concept] == _PROBLEM:
                for noun, adjective in endings:
                    if key.endswith(noun):
                        claims.setdefault(key.removesuffix(noun) + adjective, Counter())[concept] += 1
        for adjective, claimed in claims.items():
            if len(claimed) == 1:
                self.concepts.setdefault((adjective,), next(iter(claimed)))


def _variants(name: str, keys: Keys) -> Iterator[Keys]:
    """Other ways to write a name: with or without a hyphen, and with a Roman one."""
    if "-" in name:
        for at in range(len(keys) - 1):
            if keys[at] in _PREFIXES or (len(keys) == 2 and len(keys[0]) > 1 and name.count(" ") == 0):
                yield (*keys[:at], keys[at] + keys[at + 1], *keys[at + 2 :])
    if len(keys) <= 4 and (prefixed := _PREFIXED.fullmatch(keys[0])):
        yield (*prefixed.groups(), *keys[1:])
    if "type" in keys and "1" in keys:
        yield tuple("i" if key == "1" else key for key in keys)
