"""The kinds of answer other than a page: JSON, a file, and the way to another page."""

import json
import re
from urllib.parse import urlencode

from flask import Response

from medsift.api.values import plain
from medsift.webui.parameters import Parameters, pairs

MEDIA_TYPES = {
    "csv": "text/csv",
    "ris": "application/x-research-info-systems",
    "txt": "text/plain",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}
_LOCAL = re.compile(r"/(?![/\\])[^\x00-\x20\x7f]*")


def as_json(value: object, status: int = 200) -> Response:
    return Response(json.dumps(value, default=plain), status, mimetype="application/json")


def download(content: bytes, stem: str, suffix: str) -> Response:
    """The name is fixed, since it outlives the session in a list of downloads."""
    disposition = f'attachment; filename="medsift-{stem}.{suffix}"'
    return Response(content, mimetype=MEDIA_TYPES[suffix], headers={"Content-Disposition": disposition})


def link(path: str, given: Parameters | None = None, /, **changes: object) -> str:
    query = urlencode(pairs(given, **changes), safe=":")
    return f"{path}?{query}" if query else path


def go_to(address: str) -> Response:
    """Never to another site, whatever a form says."""
    return Response(status=303, headers={"Location": address if _LOCAL.fullmatch(address) else "/"})
