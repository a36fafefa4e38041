"""The annotator: one compiled file, and the stages that read a batch of tokens with it."""

import json
from collections.abc import Sequence
from functools import cached_property
from os import PathLike
from pathlib import Path

import numpy as np

from medsift.annotator.abbreviations import Entries
from medsift.annotator.annotations import CUE, MENTION, VALUE, Annotations
from medsift.annotator.assertions import mark_assertions
from medsift.annotator.compiler import VERSION, compiled_path
from medsift.annotator.described import find_described
from medsift.annotator.families import Families
from medsift.annotator.lexicon import MODES, Lexicon, Mode, Spellings
from medsift.annotator.linking import find_names, settle
from medsift.annotator.measures import Measure, MeasureReader
from medsift.annotator.medications import MedicationReader
from medsift.annotator.mentions import Mention, TextReader
from medsift.annotator.morphology import Morphology
from medsift.annotator.people import PeopleReader
from medsift.annotator.places import finish
from medsift.annotator.relatives import follow_pronouns
from medsift.annotator.rules import Rules
from medsift.annotator.sections import mark_sections
from medsift.annotator.senses import IN_ARTICLE, IN_NOTE, IN_QUESTION, choose_senses
from medsift.annotator.sentences import mark_clauses, mark_sentences
from medsift.annotator.spelling import Speller
from medsift.annotator.stream import SHORTHAND, per_token, stream_of
from medsift.arrays import Strings, read_arrays
from medsift.corpora.document import Kind
from medsift.errors import MedsiftError
from medsift.ontology.vocabulary import Vocabulary
from medsift.text.tokens import Tokens, tokenize

__all__ = ["Annotator", "Measure", "Mention"]

_MODE_BITS = {"note": IN_NOTE, "article": IN_ARTICLE, "question": IN_QUESTION}
_NO_VALUES = np.zeros(0, VALUE)


class Annotator:
    """Threads may share one."""

    def __init__(self, path: Path, vocabulary: Vocabulary) -> None:
        self.path, self.vocabulary = path, vocabulary
        self._arrays = arrays = read_arrays(path)
        self._about = about = json.loads(Strings.read(arrays, "annotator")[0]) if "annotator.data" in arrays else {}
        if about.get("version") != VERSION or about["vocabulary"] != vocabulary.fingerprint:
            raise MedsiftError(f"{path} was made by another version or for another vocabulary")
        self.sections: list[str] = Strings.read(arrays, "sections.names").tolist()
        self.unresolved: list[str] = about["unresolved"]  # what our rules name, but this vocabulary lacks
        morphology, entries = Morphology(about["irregular"], about["roots"]), Entries.read(arrays, about)
        lexicon = Lexicon(morphology, about["classes"], frozenset(about["sites"]), Speller.read(arrays), entries)
        self._spellings = {mode: Spellings(lexicon, mode) for mode in MODES}
        self._families = Families.read(arrays, about, morphology)
        self._measure_reader = MeasureReader(
            arrays["measures"], [Measure(*fields) for fields in about["measures"]], morphology
        )
        self._measures = {measure.concept: measure for measure in reversed(self._measure_reader.measures)}

    @classmethod
    def open(cls, path: str | PathLike[str], vocabulary: Vocabulary) -> "Annotator":
        return cls(Path(path), vocabulary)

    @classmethod
    def builtin(cls, rules: str | PathLike[str] | None = None, vocabulary: Vocabulary | None = None) -> "Annotator":
        """Our rules, and those in a site's folder, compiled on first use."""
        vocabulary = vocabulary or Vocabulary.builtin()
        return cls(compiled_path(vocabulary, Rules(None if rules is None else Path(rules))), vocabulary)

    def annotate(self, tokens: Tokens, kind: Kind) -> Annotations:
        return self._read(tokens, kind)

    def read_question(self, text: str) -> Annotations:
        """Acronyms link in any case and without a definition, unless they are everyday words."""
        return self._read(tokenize([text]), "question")

    def mentions(
        self, annotations: Annotations, text_number: int, spans: Sequence[Sequence[int]] | None = None
    ) -> list[Mention]:
        """The longest matches in one text, or else exactly the given spans of its characters."""
        reader = TextReader(annotations, text_number, self.vocabulary, self.sections)
        if spans is not None:
            return reader.classified(spans)
        return reader.found(self._measures, self._medications if annotations.kind == "note" else None)

    def family(self, form: str) -> tuple[str, ...]:
        """A folded word, then those of the same family or meaning, then any that are narrower (lung: lingula)."""
        return self._families.of(form)

    def measure(self, concept: int) -> Measure | None:
        """How a concept is measured, if notes' values of it are read."""
        return self._measures.get(concept)

    def measure_named(self, words: str) -> Measure | None:
        """The measure that notes introduce by these words, such as "EF" or "blood sugar"."""
        return self._measure_reader.named(words)

    def _read(self, tokens: Tokens, mode: Mode) -> Annotations:
        arrays, spellings, kinds = self._arrays, self._spellings[mode], self._arrays["kinds"]
        stream = stream_of(tokens, spellings.of([*tokens.surfaces, *SHORTHAND]))
        mark_sentences(stream)
        found = find_names(stream, arrays["names"], mode == "question")
        senses = (arrays["senses"], arrays["senses.clues"], _MODE_BITS[mode])
        choose_senses(stream, tokens.characters, tokens.text_tokens, found, *senses)
        named = settle(stream, found, kinds)
        if mode == "note":
            mark_sections(stream, arrays)
        mark_clauses(stream)
        described = find_described(stream, named, arrays["descriptions"], kinds, mode == "question")
        mark_assertions(stream, arrays["cues.phrases"], arrays["cues.effects"])
        if mode == "note":
            follow_pronouns(stream, arrays["cues.effects"])
        mentions = np.zeros(len(named) + len(described), MENTION)
        mentions = mentions[: finish(stream, named, described, kinds, mode != "article", mentions)]
        context, section, cues = (
            np.empty(len(tokens), np.uint8),
            np.empty(len(tokens), np.uint8),
            np.empty(len(tokens), CUE),
        )
        per_token(stream, context, section, cues)
        if mode == "note":
            values, (age, sex) = self._measure_reader.read(tokens, stream, context), self._people.read(tokens, context)
        else:
            count = len(tokens.texts)
            values, age, sex = _NO_VALUES, np.full(count, np.nan, np.float32), np.zeros(count, np.uint8)
        return Annotations(
            tokens, context, section, mentions, values, age, sex, cues, "note" if mode == "note" else "article"
        )

    @cached_property
    def _people(self) -> PeopleReader:
        return PeopleReader.of(self._about["patterns"])

    @cached_property
    def _medications(self) -> MedicationReader:
        return MedicationReader.of(self._about["patterns"])
