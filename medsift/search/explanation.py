"""How a question was understood, and why a hit is there, in words."""

import re

import numpy as np

from medsift.indexer.fields import UNAFFIRMED_CONCEPT, UNAFFIRMED_WORD
from medsift.ontology.vocabulary import Vocabulary
from medsift.query.printing import to_text
from medsift.search.ranking import Search
from medsift.search.stored_text import StoredText

_MOST_EXAMPLES = 3
_PLURAL_CLASS = re.compile(r"[^,]+([^aeiosu]|ease|ate|ide|ine|one|ure)s")


def understanding(search: Search) -> list[str]:
    question, sources, lines = search.question, search.sources(), []
    vocabulary = search.engine.snapshot.vocabulary
    if search.mode != "dense" and sources.get("words"):
        lines.append(f"words: {', '.join(sources['words'])}")
    for number, group in sources.get("concepts", {}).items():
        concept, below = vocabulary.concept(number), len(group.keys) - 1
        lines.append(f"concept: {concept.name} ({concept.id})" + (f", and {below:,} below it" if below else ""))
    if question.required is not None:
        lines.append(f"must meet: {to_text(question.required, vocabulary)}")
    if search.mode == "hybrid" and question.criteria is not None:
        lines.append(f"ranked first: {to_text(question.criteria, vocabulary)}")
    if "vectors" in search.rankers.first:
        lines.append(f"meaning: by the vectors of {search.engine.snapshot.settings['model']}")
    return lines


def reasons(search: Search, document: int, stored: StoredText) -> list[str]:
    (words, concepts), is_note, lines = search.sought, stored.document.kind == "note", []
    unaffirmed, keys = UNAFFIRMED_WORD[stored.contexts] & is_note, stored.term_keys
    for label, own in (("words", keys[~unaffirmed]), ("not affirmed", keys[unaffirmed])):
        if held := sorted({word for _, word in words.among(own)}):
            lines.append(f"{label}: {', '.join(words.names[word] for word in held)}")
    mentions = stored.mentions[~(UNAFFIRMED_CONCEPT[stored.mentions["context"]] & is_note)]
    examples: dict[int, dict[int, int]] = {}  # for each concept asked, the first mention of each that was found
    for place, asked in concepts.among(mentions["concept"]):
        examples.setdefault(asked, {}).setdefault(mentions["concept"].item(place), place)
    for asked, places in sorted(examples.items()):
        number = concepts.names[asked]
        for mention in mentions[list(places.values())[:_MOST_EXAMPLES]]:
            start, end = stored.offsets(mention["first"], mention["stop"])
            written = " ".join(stored.tokens.texts[stored.field_of(mention["first"])][start:end].split())
            lines.append(_relation(search.engine.snapshot.vocabulary, written, int(mention["concept"]), number))
    if vectors := search.rankers.first.get("vectors"):
        similarity = vectors.scores(np.array([document])).item()
        lines.append("no vector" if np.isnan(similarity) else f"meaning: similarity {similarity:.2f}")
    if search.mode == "hybrid":
        lines += _hybrid_reasons(search, document)
    return lines


def _hybrid_reasons(search: Search, document: int) -> list[str]:
    lines, head = [], search.hybrid.head
    if tier := sum(bool(tier[document]) for tier in search.tiers):
        lines.append("meets the question" + ("" if tier == len(search.tiers) else ", depending on a possible finding"))
    if not search.matches[document]:
        lines.append("related: it has none of the question's words or concepts, but is like the best hits")
    for place in np.flatnonzero(head.documents == document):
        lines.append("score: " + ", ".join(f"{name} {part[place]:+.2f}" for name, part in head.parts.items()))
    return lines


def _relation(vocabulary: Vocabulary, written: str, found: int, asked: int) -> str:
    name, own = vocabulary.concept(asked).name, _in_a_sentence(vocabulary.concept(found).name)
    if found == asked:
        return f'"{written}" names {name}'
    if asked not in vocabulary.ancestors(found, strict=True):
        relation = f"is filed under {name}"
    elif _PLURAL_CLASS.fullmatch(name):
        relation = f"is {'an' if name[0].lower() in 'aeiou' else 'a'} {_in_a_sentence(name[:-1])}"
    else:
        relation = f"is a kind of {name}"
    return f"{own} {relation}" if own.lower() == written.lower() else f'"{written}": {own} {relation}'


def _in_a_sentence(name: str) -> str:
    return " ".join(word.lower() if word[1:].islower() else word for word in name.split())
