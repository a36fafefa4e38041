"""FHIR JSON as a stream of resources, whether from bundles or bulk NDJSON, and paths into them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from medsift.corpora import json_rows
from medsift.corpora.json_rows import at
from medsift.corpora.rows import Options
from medsift.corpora.source import Source
from medsift.errors import InputError

_DEEPEST_BUNDLE = 8
_ADDRESS = re.compile(r"(?:^|/)([A-Z][A-Za-z]+/[^/?]+)(?:/_history/[^/]+)?$")


@dataclass(frozen=True, slots=True)
class Resource:
    content: dict[str, Any]
    line: int | None
    full_url: str = ""

    @property
    def type(self) -> str:
        return string(self.content, "resourceType")

    @property
    def key(self) -> str:
        """`Patient/123`, or empty if nothing names it. In a transaction, its entry's address is all that it has."""
        id = string(self.content, "id") or re.split("[/:]", address(self.full_url))[-1]
        return f"{self.type}/{id}" if id else ""


def strings(value: Any, path: str) -> list[str]:
    return [text for each in at(value, path) if type(each) in (str, int) and (text := str(each).strip())]


def string(value: Any, *paths: str) -> str:
    """The first string at the first of the paths that has one."""
    return next((text for path in paths for text in strings(value, path)), "")


def address(url: str) -> str:
    """`Patient/123`, without a server or a version."""
    return found[1] if "?" not in url and (found := _ADDRESS.search(url)) else url


def resources(source: Source) -> Iterator[Resource | InputError]:
    try:
        for row in json_rows.read(source, Options()):
            if isinstance(row, InputError):
                yield row
            elif not row.values.keys() & {"transactionTime", "exportId"}:  # a bulk export's manifest and log
                yield from _unbundled(source, Resource(row.values, row.line), 0)
    except InputError as error:
        yield error


def _unbundled(source: Source, resource: Resource, depth: int) -> Iterator[Resource | InputError]:
    if not re.fullmatch("[A-Z][a-z][A-Za-z]+", resource.type):
        yield InputError(
            source.path, resource.line, "a FHIR resource must have a resourceType, such as Patient; mend it"
        )
    elif resource.type != "Bundle":
        yield resource
    elif depth == _DEEPEST_BUNDLE:
        yield InputError(source.path, resource.line, f"bundles are nested more than {depth} deep; flatten them")
    else:
        for entry in at(resource.content, "entry"):
            contents = [content for content in at(entry, "resource") if isinstance(content, dict)]
            if string(entry, "request.method") == "DELETE":  # how a bulk export lists what has been deleted
                kind, _, id = address(string(entry, "request.url")).partition("/")
                updated = {"lastUpdated": string(entry, "response.lastModified") or "9999-01-01T00:00:00Z"}
                contents = [{"resourceType": kind, "id": id, "status": "entered-in-error", "meta": updated}]
                contents = contents if id and "?" not in kind else []  # a deletion by search names nothing
            for content in contents:
                yield from _unbundled(source, Resource(content, resource.line, string(entry, "fullUrl")), depth + 1)
