"""Values as a reader would write them: the templates' filters."""

import datetime
from collections.abc import Callable
from typing import Any

from medsift.api.values import Evidence, Highlight, MentionView


def number(count: int) -> str:
    return f"{count:,}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def words(name: str) -> str:
    return name.replace("_", " ").capitalize()


def years(age: float | None) -> str:
    return "" if age is None else f"{age:g}"


def moment(at: str) -> str:
    return datetime.datetime.fromisoformat(at).strftime("%Y-%m-%d %H:%M UTC")


def share(part: float, whole: float) -> str:
    """A length in a chart."""
    return f"{100 * part / whole if whole else 0:.1f}%"


def qualifiers(mention: Highlight | MentionView | Evidence) -> list[str]:
    """What sets it apart from a present finding of the patient's own."""
    said = (mention.status != "present" and mention.status, mention.subject == "other" and "family")
    return [label for label in (*said, mention.historical and "past") if label]


FILTERS: dict[str, Callable[..., Any]] = {
    each.__name__: each for each in (number, counted, words, years, moment, share, qualifiers)
}
