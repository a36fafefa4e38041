"""The questions of a test collection."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from medsift.corpora.source import Source, StrPath
from medsift.errors import InputError, UsageError
from medsift.eval.topic_formats import Entry, entries, field_name

# The first of these that a file has is its default.
_USUAL_FIELDS = (
    ("text",),  # BEIR, TSV, TREC Clinical Trials
    ("disease", "gene"),  # TREC Precision Medicine
    ("query", "question"),  # TREC-COVID
    ("query",),  # TREC Web
    ("title",),  # TREC ad hoc, CLEF eHealth
    ("summary",),  # TREC Clinical Decision Support
    ("question",),
    ("description",),
)


@dataclass(frozen=True, slots=True)
class Topic:
    id: str
    text: str


def read_topics(path: StrPath, fields: str | Sequence[str] | None = None) -> list[Topic]:
    """Reads any known format. The text is the chosen `fields` (a list, or names joined by commas) in that order."""
    found = list(entries(Source(Path(path))))
    if not found:
        raise InputError(path, None, "the file holds no topics")
    chosen = _chosen(path, found, fields.split(",") if isinstance(fields, str) else fields)
    topics: dict[str, Topic] = {}
    for entry in found:
        text = " ".join(filter(None, map(entry.fields.get, chosen)))
        if not entry.id:
            raise InputError(path, entry.line, "the topic has no id")
        if entry.id in topics:
            raise InputError(path, entry.line, f"a second topic has the id {entry.id}; keep one")
        if not text:
            raise InputError(path, entry.line, f"topic {entry.id} has no {' or '.join(chosen)}; choose other fields")
        topics[entry.id] = Topic(entry.id, text)
    return list(topics.values())


def _chosen(path: StrPath, found: list[Entry], fields: Sequence[str] | None) -> Sequence[str]:
    present = list(dict.fromkeys(name for entry in found for name in entry.fields))
    if not present:
        raise InputError(path, None, "the topics have no text")
    if fields:
        for name in fields:
            if field_name(name) not in present:
                raise UsageError(f"{path} has no topic field '{name}'; choose from {', '.join(present)}")
        return [field_name(name) for name in fields]
    if found[0].id.startswith("OHSU") and "description" in present:
        return ["title", "description"]  # there the title describes the patient, and the description asks
    usual = next((names for names in _USUAL_FIELDS if set(names) <= set(present)), None)
    if usual is None and len(present) > 1:
        raise UsageError(f"{path} has none of the usual topic fields; choose from {', '.join(present)}")
    return usual or present
