"""The tags that narrow or count what stands before them: `[status:possible]`, `[same visit]`, `[at least 2 notes]`."""

import re
from collections.abc import Sequence
from typing import Any, Literal, get_args

from medsift.annotator.annotations import STATUSES, Side, Subject
from medsift.errors import QueryError
from medsift.query.tree import AtLeast, Field, Node, Same, Where

# The name in a tag, and the attribute of Where that it sets.
QUALIFIERS = {
    "status": "statuses",
    "subject": "subjects",
    "historical": "historical",
    "section": "sections",
    "field": "fields",
    "side": "side",
}
_SHORT = {
    **{status: f"status:{status}" for status in STATUSES},
    **{side: f"side:{side}" for side in get_args(Side)},
    "family": "subject:other",
    "historical": "historical:yes",
    "current": "historical:no",
}
_SYNONYMS = {"true": "yes", "false": "no", "family": "other", "negated": "absent"}
_SAME = re.compile(r"same[ :]\s*(note|document|visit)")
_AT_LEAST = re.compile(r"at least (\d{1,6}) (note|document|visit)s?")


def qualified(node: Node, tag: str, sections: Sequence[str]) -> Node:
    tag = " ".join(tag.lower().split())
    if same := _SAME.fullmatch(tag):
        return Same(node, _unit(same[1]))
    if (count := _AT_LEAST.fullmatch(tag)) and int(count[1]):
        return AtLeast(node, int(count[1]), _unit(count[2]))
    return Where(node, **dict(_setting(part.strip(), sections) for part in tag.split(",")))


def _unit(word: str) -> Literal["document", "visit"]:
    return "visit" if word == "visit" else "document"


def _setting(text: str, sections: Sequence[str]) -> tuple[str, Any]:
    name, _, typed = (part.strip() for part in _SHORT.get(text, text).partition(":"))
    if name not in QUALIFIERS:
        raise QueryError(
            f"[{text}] is not a tag; use one such as [tiab], [mh], [concept], [status:possible], [same visit] or "
            "[at least 2 notes], or put the brackets inside quotes"
        )
    choices = {
        "status": STATUSES,
        "subject": get_args(Subject),
        "historical": ("yes", "no"),
        "section": tuple(filter(None, sections)),
        "field": get_args(Field),
        "side": get_args(Side),
    }[name]
    values = [value.strip(' "').replace(" ", "_") for value in typed.split("|")]
    values = (
        list(choices)
        if values == ["any"]
        else [value if value in choices else _SYNONYMS.get(value, value) for value in values]
    )
    single = name in ("historical", "side")
    if not set(values) <= set(choices) or (single and len(values) > 1):
        raise QueryError(f"{name} cannot be {typed or 'empty'}; choose from {', '.join(choices)}")
    if single:
        return QUALIFIERS[name], values[0] if name == "side" else values[0] == "yes"
    return QUALIFIERS[name], frozenset(values)
