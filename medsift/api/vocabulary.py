"""Looking concepts up in a vocabulary: the built-in one, an index's, or either with more terminologies."""

from collections.abc import Iterable
from contextlib import closing
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

from medsift.errors import MedsiftError, UsageError
from medsift.ontology.download import download_mesh
from medsift.ontology.vocabulary import Concept, Vocabulary

__all__ = ["Concept", "Entry", "Relative", "download_mesh", "find", "look_up", "open_vocabulary"]


@dataclass(frozen=True, slots=True)
class Relative:
    key: str
    name: str
    subtype: bool  # false where the narrower is merely filed under the broader, and so not in its cohorts


@dataclass(frozen=True, slots=True)
class Entry:
    """All that the vocabulary says about a concept."""

    id: str
    key: str
    name: str
    type: str
    names: list[str]
    parents: list[Relative]
    children: list[Relative]
    xrefs: list[str]
    tree_numbers: list[str]


def open_vocabulary(
    index: str | PathLike[str] | None = None, terminologies: Iterable[str | PathLike[str]] = ()
) -> Vocabulary:
    """An index's vocabulary or the built-in one, merged with these terminologies. The index is not changed."""
    base = None
    if index is not None:
        from medsift.indexer.snapshot import Snapshot  # slow to import, and seldom needed

        with closing(Snapshot(Path(index), kinds=())) as snapshot:
            base = snapshot.vocabulary
    return Vocabulary.with_terminologies(terminologies, base)


def find(text: str, limit: int = 10, vocabulary: Vocabulary | None = None) -> list[Concept]:
    """Concepts by a name, its start, its words or a misspelling of it; the likeliest first."""
    if limit < 1:
        raise UsageError("the limit must be 1 or more")
    return (vocabulary or Vocabulary.builtin()).find(text, limit)


def look_up(text: str, vocabulary: Vocabulary | None = None) -> Entry:
    """The concept with this id, cross-reference, name or diagnosis code."""
    vocabulary = vocabulary or Vocabulary.builtin()
    number = _number(vocabulary, text.strip())
    concept = vocabulary.concept(number)
    return Entry(
        concept.id,
        concept.key,
        concept.name,
        concept.type,
        vocabulary.names(number),
        _relatives(vocabulary, vocabulary.parents(number), vocabulary.parents(number, strict=True)),
        _relatives(vocabulary, vocabulary.children(number), vocabulary.children(number, strict=True)),
        vocabulary.xrefs(number),
        vocabulary.tree_numbers(number),
    )


def _number(vocabulary: Vocabulary, text: str) -> int:
    readings = (vocabulary.number(text), vocabulary.number(f"MESH:{text.upper()}"), vocabulary.named(text))
    for number in (*readings, vocabulary.from_code(text), vocabulary.named(text, unmatched=True)):
        if number is not None:
            return number
    near = [repr(concept.name) for concept in vocabulary.find(text, 3)]
    remedy = f"did you mean {' or '.join(near)}?" if near else "try `medsift ontology find` with part of a name"
    raise MedsiftError(f"no concept has the name, id or code {text[:80]!r}; {remedy}")


def _relatives(vocabulary: Vocabulary, numbers: list[int], true: list[int]) -> list[Relative]:
    concepts = sorted(map(vocabulary.concept, numbers), key=lambda concept: concept.name.lower())
    return [Relative(concept.key, concept.name, concept.number in true) for concept in concepts]
