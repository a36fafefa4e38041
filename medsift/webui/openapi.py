"""The OpenAPI description, made from the routes themselves."""

import inspect
from collections.abc import Iterable
from importlib.metadata import version
from typing import Any

from medsift.webui.responses import MEDIA_TYPES
from medsift.webui.routing import Route

_WHO = {
    "anyone": "Needs no token.",
    "articles": "For any user.",
    "notes": "For users with the role `notes`.",
    "token": "For the server's own token only.",
}
_ERROR = {
    "description": "400 bad parameters or query, 401 no valid token, 403 wrong role, 404 absent or outside the "
    "user's view, 413 or 414 too large, 429 too many failed attempts.",
    "content": {
        "application/json": {
            "schema": {"type": "object", "properties": {"error": {"type": "string"}}, "required": ["error"]}
        }
    },
}


def describe(routes: Iterable[Route]) -> dict[str, Any]:
    paths: dict[str, dict[str, Any]] = {}
    for route in routes:
        if route.path.startswith("/api/"):
            paths.setdefault(route.path, {})[route.method.lower()] = _operation(route)
    return {
        "openapi": "3.1.0",
        "info": {"title": "medsift", "version": version("medsift")},
        "paths": paths,
        "components": {"securitySchemes": {"token": {"type": "http", "scheme": "bearer"}}},
    }


def _operation(route: Route) -> dict[str, Any]:
    summary, _, answer = (inspect.getdoc(route.handler) or "").partition("\n\n")
    content = {MEDIA_TYPES[suffix]: dict[str, Any]() for suffix in route.files} or {"application/json": {}}
    operation: dict[str, Any] = {
        "operationId": route.handler.__name__,
        "tags": [route.handler.__module__.rpartition(".")[2]],
        "summary": summary,
        "description": _WHO[route.access],
        "security": [] if route.access == "anyone" else [{"token": []}],
        "responses": {"200": {"description": answer or summary, "content": content}, "4XX": _ERROR},
    }
    if route.parameters is None:
        return operation
    schema = route.parameters.model_json_schema()
    if route.method == "POST":
        return operation | {"requestBody": {"required": True, "content": {"application/json": {"schema": schema}}}}
    parameters = [
        {"name": name, "in": "query", "required": name in schema.get("required", ()), "schema": described}
        for name, described in schema["properties"].items()
    ]
    return operation | {"parameters": parameters}
