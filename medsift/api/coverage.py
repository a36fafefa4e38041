"""What a collection uses of its vocabulary, and what the vocabulary lacks."""

from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from medsift.corpora.source import StrPath
from medsift.errors import UsageError
from medsift.indexer.snapshot import Snapshot
from medsift.search.vocabulary_use import Phrase, Use, terminology_use, unlinked_phrases

__all__ = ["Coverage", "Phrase", "Use", "coverage_of"]

MAX_PHRASES = 500


@dataclass(frozen=True, slots=True)
class Coverage:
    documents: int
    terminologies: list[Use]
    unlinked: list[Phrase]  # from the documents' own text, and so as confidential as they are


def coverage_of(index: StrPath, phrases: int = 30) -> Coverage:
    if not 0 <= phrases <= MAX_PHRASES:
        raise UsageError(f"the number of phrases must be from 0 to {MAX_PHRASES}")
    with closing(Snapshot(Path(index))) as snapshot:
        return Coverage(snapshot.live_count, terminology_use(snapshot), unlinked_phrases(snapshot, phrases))
