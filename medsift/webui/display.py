"""Values as a reader would write them: the templates' filters."""

import datetime
import re
from collections.abc import Callable
from typing import Any

from medsift.api.values import Evidence, Highlight, MentionView


def number(count: int) -> str:
    return f"{count:,}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def words(name: str) -> str:
    return name.replace("_", " ").capitalize()


def headed(name: str) -> str:
    """Terminologies differ in case. A name such as mRNA or pH keeps its own."""
    return name[:1].upper() + name[1:] if name.partition(" ")[0].islower() and name[:1].isascii() else name


def around_concepts(query: str) -> list[str]:
    """A query in pieces, of which every second is the name of a concept."""
    return re.split(r'"([^"]+)"\[concept\]', query)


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
    each.__name__: each for each in (number, counted, words, headed, around_concepts, years, moment, share, qualifiers)
}
