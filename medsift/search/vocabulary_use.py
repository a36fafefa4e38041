"""How much of each terminology a collection uses, and which of its frequent phrases link to nothing."""

from dataclasses import dataclass

import numpy as np

from medsift.annotator.annotations import CLAUSE_START
from medsift.arrays import Array, ranges
from medsift.indexer.segment import Segment
from medsift.indexer.snapshot import Snapshot
from medsift.ontology.curation import normal
from medsift.ontology.loading.naming import everyday_words
from medsift.text.stopwords import STOPWORDS

_LONGEST_PHRASE = 3
_LEAST_DOCUMENTS = 3
_MOSTLY = 0.7  # a phrase is left out if this share of its documents have a longer one that holds it
_MIX = np.int64(0x1E3779B97F4A7C15)
_COUNTED = np.dtype([("key", "i8"), ("documents", "i8"), ("segment", "i4"), ("first", "i4"), ("size", "i4")])


@dataclass(frozen=True, slots=True)
class Use:
    name: str
    release: str
    concepts: int
    exactly: int  # mentioned
    partly: int  # not mentioned, but the collection has every word of one of its names
    not_at_all: int


@dataclass(frozen=True, slots=True)
class Phrase:
    text: str
    documents: int


def terminology_use(snapshot: Snapshot) -> list[Use]:
    vocabulary = snapshot.vocabulary
    mentioned, words = np.zeros(len(vocabulary), np.bool_), set(map(normal, STOPWORDS))
    for segment in snapshot.segments:
        live = np.repeat(segment.live, np.diff(segment.document_mentions))
        mentioned[segment.mentions["concept"][live]] = True
        for form in np.flatnonzero(np.bincount(segment.form[_live_tokens(segment)])).tolist():
            words.add(normal(segment.forms[form]))
    names, concepts, _ = vocabulary.all_names(unmatched=True)
    worded = np.zeros(len(vocabulary), np.bool_)
    worded[concepts[np.array([words.issuperset(normal(name).split()) for name in names])]] = True
    uses = []
    for name, release in vocabulary.sources.items():
        own = vocabulary.concepts_of(name)
        exactly, partly = int(mentioned[own].sum()), int((worded & ~mentioned)[own].sum())
        uses.append(Use(name, release, len(own), exactly, partly, len(own) - exactly - partly))
    return uses


def unlinked_phrases(snapshot: Snapshot, limit: int) -> list[Phrase]:
    """Runs of up to three words within a clause, of which one is neither everyday English nor part of a mention."""
    everyday = everyday_words()
    parts = [
        part for number, segment in enumerate(snapshot.segments) for part in _count(segment, number, everyday)
    ] or [np.zeros(0, _COUNTED)]
    counted = np.concatenate(parts)
    _, examples, which = np.unique(counted["key"], return_index=True, return_inverse=True)
    documents = np.bincount(which, counted["documents"]).astype(np.int64)
    phrases = []
    for place in np.argsort(-documents, kind="stable")[: 10 * limit].tolist():
        _, _, number, first, size = counted[examples[place]].tolist()
        segment = snapshot.segments[number]
        text = " ".join(segment.forms[form] for form in segment.form[first : first + size].tolist())
        phrases.append(Phrase(text, int(documents[place])))
    kept = [each for each in phrases if each.documents >= _LEAST_DOCUMENTS and not _is_part(each, phrases)]
    return sorted(kept, key=lambda phrase: (-phrase.documents, phrase.text))[:limit]


def _is_part(phrase: Phrase, phrases: list[Phrase]) -> bool:
    longer = (other for other in phrases if other is not phrase and f" {phrase.text} " in f" {other.text} ")
    return any(other.documents >= _MOSTLY * phrase.documents for other in longer)


def _count(segment: Segment, number: int, everyday: frozenset[str]) -> list[Array]:
    """For each size of phrase: every one's key, its documents, and a place where it stands."""
    forms = segment.forms.tolist()
    is_word = np.array([form.isalpha() and len(form) > 2 and form not in STOPWORDS for form in forms], np.bool_)
    usable = is_word[segment.form] & _live_tokens(segment)
    novel = np.array([normal(form) not in everyday for form in forms], np.bool_)[segment.form]
    for spans in (segment.mentions, segment.values):
        novel[ranges(spans["first"], spans["stop"])] = False
    goes_on = np.append(usable & (segment.context & CLAUSE_START == 0), False)
    first = np.flatnonzero(usable)
    keys, has_novel, parts = segment.form_keys[segment.form[first]], novel[first], []
    for size in range(1, _LONGEST_PHRASE + 1):
        starts, found = first[has_novel], keys[has_novel]
        documents = np.searchsorted(segment.document_tokens, starts, "right")
        once = np.unique(found * _MIX + documents, return_index=True)[1]
        distinct, examples, counts = np.unique(found[once], return_index=True, return_counts=True)
        part = np.zeros(len(distinct), _COUNTED)
        part["key"], part["documents"], part["first"] = distinct, counts, starts[once][examples]
        part["segment"], part["size"] = number, size
        parts.append(part)
        longer = goes_on[first + size]
        first = first[longer]
        keys = keys[longer] * _MIX + segment.form_keys[segment.form[first + size]]
        has_novel = has_novel[longer] | novel[first + size]
    return parts


def _live_tokens(segment: Segment) -> Array:
    return np.repeat(segment.live, np.diff(segment.document_tokens))
