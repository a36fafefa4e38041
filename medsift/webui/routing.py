"""How a route is declared. It has to say who may use it, and what it takes; both are enforced here."""

import inspect
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, Literal, TypeVar

from flask import Response, g, request
from werkzeug.exceptions import Forbidden, Unauthorized

from medsift.api.index import Index
from medsift.webui.parameters import Parameters, read
from medsift.webui.responses import as_json, go_to
from medsift.webui.users import OWNER, User
from medsift.webui.views import Views

Access = Literal["anyone", "articles", "notes", "token"]
Method = Literal["GET", "POST"]
Handler = TypeVar("Handler", bound=Callable[..., Any])


@dataclass(frozen=True, slots=True)
class Caller:
    user: User
    index: Index  # holds only what the user may see

    def audit(self, action: str, detail: str = "", ids: Iterable[str] = ()) -> None:
        """Called before the response is made: what cannot be recorded is not shown."""
        self.index.audit.record(self.user.name, action, detail, [id for id in dict.fromkeys(ids) if id])


@dataclass(frozen=True, slots=True)
class Route:
    """Its handler takes `caller` if it reads the index, and `given` if it has parameters."""

    method: Method
    path: str
    access: Access
    handler: Callable[..., Any]
    parameters: type[Parameters] | None
    reads_index: bool
    files: tuple[str, ...] = ()  # their suffixes, if it sends one
    is_form: bool = False  # it answers by sending the browser to the page that the form names

    def respond(self, views: Views) -> Response:
        if not allows(self.access, g.user):
            raise Forbidden("Your role does not allow this.") if g.user else Unauthorized("Sign in, or send a token.")
        arguments: dict[str, Any] = {"given": read(self.parameters)} if self.parameters else {}
        if not self.reads_index:
            return self._response(self.handler(**arguments))
        with views.of(g.user) as index:
            return self._response(self.handler(caller=Caller(g.user, index), **arguments))

    def _response(self, value: object) -> Response:
        if self.is_form:
            return go_to(request.form.get("back", "/"))
        if isinstance(value, Response):
            return value
        return Response(value) if isinstance(value, str) else as_json(value)


class Routes(list[Route]):
    def get(self, path: str, access: Access, files: tuple[str, ...] = ()) -> Callable[[Handler], Handler]:
        return self._adding(lambda handler: [_route("GET", path, access, handler, files=files)])

    def post(self, path: str, access: Access) -> Callable[[Handler], Handler]:
        return self._adding(lambda handler: [_route("POST", path, access, handler)])

    def action(self, path: str, access: Access) -> Callable[[Handler], Handler]:
        """A change, made by a form at `path` or by a program at /api + `path`."""
        return self._adding(
            lambda handler: [
                _route("POST", f"/api{path}", access, handler),
                _route("POST", path, access, handler, is_form=True),
            ]
        )

    def _adding(self, made: Callable[[Handler], list[Route]]) -> Callable[[Handler], Handler]:
        def add(handler: Handler) -> Handler:
            self.extend(made(handler))
            return handler

        return add


def _route(method: Method, path: str, access: Access, handler: Callable[..., Any], **options: Any) -> Route:
    takes = inspect.signature(handler).parameters
    parameters = takes["given"].annotation if "given" in takes else None
    return Route(method, path, access, handler, parameters, "caller" in takes, **options)


def allows(access: Access, user: User | None) -> bool:
    if access == "anyone" or user is None:
        return access == "anyone"
    return {"articles": True, "notes": user.role == "notes", "token": user is OWNER}[access]
