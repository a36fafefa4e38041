"""Compiling a vocabulary and the rules into the one file that an annotator opens."""

import hashlib
import json
from pathlib import Path

import numpy as np
from filelock import FileLock

from medsift.annotator.abbreviations import compile_senses
from medsift.annotator.cues import cue_arrays
from medsift.annotator.families import compile_families, description_table, site_roots
from medsift.annotator.lexicon import read_classes
from medsift.annotator.measures import compile_measures
from medsift.annotator.morphology import Morphology
from medsift.annotator.names import Names
from medsift.annotator.rules import Rules
from medsift.annotator.sections import section_arrays
from medsift.annotator.spelling import speller_arrays
from medsift.annotator.stream import KINDS
from medsift.arrays import Array, Strings, write_arrays
from medsift.ontology.cache import cache_folder
from medsift.ontology.vocabulary import TYPES, Vocabulary
from medsift.text.forms import fold

VERSION = 3  # of the file's layout: an index keeps its annotator, and a later release may have to refuse it

# Read on import, so that a process that outlives an upgrade does not file its old work under the new code's key.
_CODE = hashlib.sha256(b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))).digest()

_LONG_WORD = 8
_REPAIRED = [TYPES.index(name) for name in ("problem", "chemical", "procedure", "anatomy")]


def compiled_path(vocabulary: Vocabulary, rules: Rules) -> Path:
    """The file in the cache, compiled first if it is not there."""
    key = hashlib.sha256(f"{vocabulary.fingerprint} {rules.digest()}".encode() + _CODE).hexdigest()[:16]
    path = cache_folder() / f"annotator-{key}.arrays"
    if not path.exists():
        with FileLock(path.with_suffix(".lock")):
            if not path.exists():
                write_arrays(path, compile_rules(vocabulary, rules))
    return path


def compile_rules(vocabulary: Vocabulary, rules: Rules) -> dict[str, Array]:
    from spellchecker import SpellChecker  # only compiling needs its list of English words

    morphology = Morphology.read(rules)
    classes = read_classes(rules, morphology)
    names = Names.read(vocabulary, rules, morphology, SpellChecker().word_frequency.dictionary)
    sites = site_roots(rules, names, classes)
    senses, entries = compile_senses(rules, names)
    families, narrower = compile_families(rules, names)
    triggers, measures = compile_measures(rules, names)
    about = {
        "version": VERSION,
        "vocabulary": vocabulary.fingerprint,
        "irregular": morphology.irregular,
        "roots": morphology.roots,
        "classes": classes,
        "sites": sites,
        "entries": entries,
        "narrower": narrower,
        "measures": measures,
        "patterns": _patterns(rules),
        "unresolved": names.unresolved,
    }
    return {
        **Strings.of([json.dumps(about)]).arrays("annotator"),
        "kinds": np.array([KINDS[name] for name in TYPES], np.uint16)[vocabulary.types],
        "names": names.table(),
        "descriptions": description_table(rules, names, classes, frozenset(sites)),
        "measures": triggers,
        **section_arrays(rules, morphology),
        **cue_arrays(rules, morphology),
        **_speller(rules, names),
        **senses,
        **families,
    }


def _patterns(rules: Rules) -> dict[str, list[str]]:
    patterns: dict[str, list[str]] = {}
    for line in (*rules.lines("medications"), *rules.lines("people")):
        patterns.setdefault(line.group, []).extend(line.phrases())
    return patterns


def _speller(rules: Rules, names: Names) -> dict[str, Array]:
    morphology = names.morphology
    repaired = np.isin(names.vocabulary.types, _REPAIRED).tolist()
    # Words of long names are mostly rare eponyms, which a surname or a device's brand would be mistaken for.
    terms = {key for keys, concept in names.concepts.items() if len(keys) <= 2 and repaired[concept] for key in keys}
    terms = {key for key in terms if len(key) >= _LONG_WORD or (key,) in names.concepts}
    listed = (fold(word) for line in rules.lines("real_words") for word in line.phrases())
    real = {morphology.key(word) for word in (*names.english, *listed) if len(word) > 4}
    return speller_arrays(real | {key for keys in names.concepts for key in keys} | set(morphology.roots), terms)
