"""Reads this package's data files."""

from functools import cache
from importlib.resources import files


def rows(name: str) -> list[list[str]]:
    """The tab-separated rows of a data file, without comments and blank lines."""
    text = (files("medsift.query") / "data" / name).read_text(encoding="utf-8")
    return [line.split("\t") for line in text.splitlines() if line.strip() and not line.startswith("#")]


@cache
def by_choice(name: str) -> dict[str, str]:
    """A file of two columns, the first of which lists its keys with `|` between them."""
    return {key: value for keys, value in rows(name) for key in keys.split("|")}
