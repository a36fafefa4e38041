"""The narrative of a CDA document: what its author saw and signed. The coded entries only repeat it."""

from typing import Any

from medsift.corpora.records.markup import titled, tree_text


def body_text(document: Any) -> str:
    sections = document.iterfind("{*}component/{*}structuredBody/{*}component/{*}section")
    return "\n\n".join(filter(None, map(_section, sections)))


def title_of(element: Any) -> str:
    """A document's or a section's title, or else the name of its code."""
    title, code = element.find("{*}title"), element.find("{*}code")
    written = "" if title is None else tree_text(title)
    return written or ("" if code is None else " ".join(code.get("displayName", "").split()))


def _section(section: Any) -> str:
    parts = [*map(tree_text, section.iterfind("{*}text")), *map(_section, section.iterfind("{*}component/{*}section"))]
    return titled(title_of(section), parts)
