"""Mentions in the formats that other tools read: JSON, PubTator and brat's standoff."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import fields
from typing import Any

from medsift.annotator.mentions import Mention

Part = tuple[str, Sequence[Mention]]

_DETAILS = {"laterality", "site", "medication", "measurement"}  # written only where present
_BREAK = re.compile(r"[\t\n\r\v\f\x1c-\x1e\x85\u2028\u2029]")
_LINE = re.compile(r"[^\t\n\r\v\f\x1c-\x1e\x85\u2028\u2029]+")
_PUBTATOR_TYPES = {"problem": "Disease", "organism": "Species", "protein": "Gene"}


def _object(value: Any) -> dict[str, Any]:
    pairs = ((field.name, getattr(value, field.name)) for field in fields(value))
    always = isinstance(value, Mention)
    return {name: part for name, part in pairs if part is not None or (always and name not in _DETAILS)}


def as_json(identifier: str, mentions: Mapping[str, Sequence[Mention]]) -> str:
    return json.dumps({"id": identifier, **mentions}, default=_object)


def as_pubtator(identifier: str, title: Part, body: Sequence[Part]) -> str:
    """Offsets run through the title, one character, and the body's parts, as in PubTator's own files."""
    identifier, body = _BREAK.sub(" ", identifier).replace("|", " "), [part for part in body if part[0]]
    lines = [f"{identifier}|t|{title[0]}", f"{identifier}|a|{' '.join(text for text, _ in body)}"]
    lines, offset = [_BREAK.sub(" ", line) for line in lines], 0
    for text, mentions in (title, *body):
        for mention in mentions:
            kind = _PUBTATOR_TYPES.get(mention.type or "", (mention.type or "other").title())
            place = (offset + mention.start, offset + mention.end, _BREAK.sub(" ", mention.text))
            lines.append("\t".join(map(str, (identifier, *place, kind, mention.concept or "-"))))
        offset += len(text) + 1
    return "\n".join(lines) + "\n"


def as_brat(mentions: Sequence[Mention]) -> str:
    """The .ann file of a text. A mention that crosses a line is written in fragments, as brat requires."""
    lines, attributes = [], 0
    for number, mention in enumerate(mentions, 1):
        pieces = list(_LINE.finditer(mention.text))
        places = ";".join(f"{mention.start + piece.start()} {mention.start + piece.end()}" for piece in pieces)
        lines.append(f"T{number}\t{mention.type or 'other'} {places}\t{' '.join(piece[0] for piece in pieces)}")
        if mention.concept:
            lines.append(f"N{number}\tReference T{number} {mention.concept}\t{mention.name}")
        marks = [f"status T{number} {mention.status}"] if mention.status != "present" else []
        marks += [f"subject T{number} other"] if mention.subject == "other" else []
        marks += [f"historical T{number}"] if mention.historical else []
        marks += [f"laterality T{number} {mention.laterality}"] if mention.laterality else []
        lines += [f"A{attributes + place}\t{mark}" for place, mark in enumerate(marks, 1)]
        attributes += len(marks)
    return "".join(f"{line}\n" for line in lines)
