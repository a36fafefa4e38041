"""Signing in and out, the server's health, and the audit trail."""

from typing import Annotated

from flask import Response, current_app, g, render_template, request
from pydantic import Field
from werkzeug.exceptions import ServiceUnavailable, TooManyRequests, Unauthorized

from medsift.errors import MedsiftError
from medsift.webui.guards import address, cookie_name, sessions, users
from medsift.webui.parameters import MOST_HITS, Id, Name, Parameters
from medsift.webui.responses import download, go_to
from medsift.webui.routing import Caller, Routes
from medsift.webui.users import LONGEST_PASSWORD, OWNER, User
from medsift.webui.views import Views

routes = Routes()


class Credentials(Parameters):
    name: Name | None = None
    password: Annotated[str, Field(max_length=LONGEST_PASSWORD)] = ""
    token: Id | None = None
    """The server's access token, in place of a name and a password."""


class AuditFilter(Parameters):
    user: Name | None = None
    action: Name | None = None
    id: Id | None = None
    """A document's or a patient's."""
    k: int = Field(100, ge=1, le=MOST_HITS)
    before: Annotated[int, Field(ge=0, le=2**62)] | None = None
    """The serial of the last entry already read."""


def _views() -> Views:
    views: Views = current_app.extensions["views"]
    return views


def _signed_in(given: Credentials) -> User:
    name = OWNER.name if given.token else (given.name or "").strip().lower()
    if given.token:
        user = sessions().by_token(given.token.strip(), address())
    else:
        user = sessions().by_password(name, given.password, address())
    # What is not a user's name may be a password, typed into the wrong box.
    known = name if name in (OWNER.name, *users().names()) else "(unknown)"
    with _views().of(OWNER) as index:
        index.audit.record(known, "login" if user else "login-failed", f"from {address()}")
    if user is None:
        raise Unauthorized("That token is wrong." if given.token else "That name or password is wrong.")
    return user


@routes.post("/api/login", "anyone")
def login(given: Credentials) -> object:
    """Begin a session.

    Its `token`, to be sent as `Authorization: Bearer TOKEN`.
    """
    return {"token": sessions().begin(_signed_in(given))}


@routes.get("/login", "anyone")
def login_page() -> str:
    return render_template("login.html", back="/")


@routes.post("/login", "anyone")
def login_form(given: Credentials) -> Response:
    back = request.form.get("back", "/")
    try:
        user = _signed_in(given)
    except (Unauthorized, TooManyRequests) as refusal:
        page = render_template("login.html", back=back, problem=refusal.description, name=given.name)
        return Response(page, refusal.code, refusal.get_headers())
    sessions().end(g.key)
    response = go_to(back)
    response.set_cookie(cookie_name(), sessions().begin(user), secure=request.is_secure, httponly=True, samesite="Lax")
    return response


@routes.action("/logout", "articles")
def logout(caller: Caller) -> object:
    """End the session."""
    sessions().end(g.key)
    caller.audit("logout")
    return {}


@routes.get("/api/health", "anyone")
def health() -> object:
    """Whether the server can read its index: `{"status": "ok"}`, or status 503."""
    try:
        with _views().of(OWNER):
            return {"status": "ok"}
    except (MedsiftError, OSError):
        raise ServiceUnavailable("The index cannot be opened.") from None


@routes.get("/api/me", "articles")
def about_me(caller: Caller) -> object:
    """The user's `name` and `role`, whether they are `confined` to a study, and the `counts` of what they can see."""
    user = caller.user
    return {"name": user.name, "role": user.role, "confined": user.study is not None, "counts": caller.index.counts}


@routes.get("/api/audit", "token")
def read_audit(caller: Caller, given: AuditFilter) -> dict[str, object]:
    """The audit trail's `entries`, newest first."""
    return {"entries": caller.index.audit.entries(given.user, given.action, given.id, given.k, given.before)}


@routes.get("/audit", "token")
def audit_page(caller: Caller, given: AuditFilter) -> str:
    return render_template("audit.html", given=given, **read_audit(caller, given))


@routes.get("/api/audit/export", "token", files=("csv",))
def export_audit(caller: Caller) -> Response:
    """Download the whole audit trail."""
    caller.audit("export", "audit trail")
    return download(caller.index.audit.to_csv(), "audit", "csv")
