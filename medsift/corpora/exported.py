"""The JSON Lines of `medsift export`. They are read back as they were written, with nothing guessed."""

import datetime
import json
from collections.abc import Iterator, Sequence
from dataclasses import fields
from typing import Any

from medsift.corpora.document import KINDS, Document, Record
from medsift.corpora.rows import Options
from medsift.corpora.source import Source, has_surrogates
from medsift.errors import InputError

_OPENING = '{"medsift_export": 1,'
_DATES = ("date", "birth_date")
_TEXTS = ("id", "text", "title", "abstract", "patient_id", "visit_id", "type")


def as_row(document: Document, aliases: Sequence[str]) -> dict[str, Any]:
    row = {field.name: getattr(document, field.name) for field in fields(document)}
    dates = {name: row[name] and row[name].isoformat() for name in _DATES}
    return {"medsift_export": 1, **row, **dates, "aliases": aliases}


def recognises(source: Source, head: str, options: Options) -> bool:
    return head.startswith(_OPENING)


def read(source: Source, options: Options) -> Iterator[Record | InputError]:
    for number, line in enumerate(source.lines(), 1):
        try:
            if line.strip():
                row = json.loads(line)
                document, aliases = _document(row), tuple(row["aliases"])
                shared = f"doi:{document.id}" in aliases or f"digest:{document.id}" in aliases
                yield Record(document, str(source.path), number, aliases, may_share_id=shared)
        except (ValueError, KeyError, TypeError, RecursionError):
            yield InputError(source.path, number, "not a document as medsift export wrote it; export it again")


def _document(row: dict[str, Any]) -> Document:
    values = {field.name: row[field.name] for field in fields(Document)}
    joined = "".join([*(values[name] for name in _TEXTS), *values["codes"], *row["aliases"]])
    known = values["kind"] in KINDS and values["sex"] in (None, "female", "male")
    if not known or not values["id"] or has_surrogates(joined) or not isinstance(values["metadata"], dict):
        raise ValueError
    values |= {name: values[name] and datetime.date.fromisoformat(values[name]) for name in _DATES}
    values["codes"] = tuple(values["codes"])
    return Document(**values)
