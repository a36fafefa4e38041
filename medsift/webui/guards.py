"""What every request passes before its route, and the headers that every response leaves with."""

import re
import secrets

from flask import Response, current_app, g, request
from werkzeug.exceptions import BadRequest, Forbidden, RequestURITooLarge

from medsift.webui.sessions import Sessions
from medsift.webui.users import Users

MOST_BODY_BYTES = MOST_URL_BYTES = 64 * 1024

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",  # a URL holds the query
    "X-Content-Type-Options": "nosniff",
}


def sessions() -> Sessions:
    found: Sessions = current_app.extensions["sessions"]
    return found


def users() -> Users:
    return sessions().users


def cookie_name() -> str:
    """Browsers share cookies between a host's ports, and two servers should not sign each other's users out."""
    return "__Host-medsift" if request.is_secure else f"medsift-{request.host.rpartition(':')[2]}"


def address() -> str:
    return request.remote_addr or ""


def admit() -> None:
    """Sets `g.user`, to None for a stranger, and `g.csrf`, which the user's forms have to send back."""
    g.user, g.key, g.csrf = None, "", ""
    # Flask's own TRUSTED_HOSTS cannot hold an IPv6 address.
    if re.sub(r":\d+$", "", request.host).lower() not in current_app.config["HOST_NAMES"]:
        raise BadRequest("This server does not go by that name; start it with --allow-host NAME.")
    if len(request.query_string) > MOST_URL_BYTES:
        raise RequestURITooLarge(f"A URL has at most {MOST_URL_BYTES:,} bytes.")
    _refuse_other_sites()
    credentials = request.authorization
    if credentials and credentials.type == "bearer":
        g.key = request.headers["Authorization"].partition(" ")[2].strip()
        session = sessions().find(g.key)
        g.user = session.user if session else sessions().by_token(g.key, address())
    elif session := sessions().find(key := request.cookies.get(cookie_name(), "")):
        g.key, g.user, g.csrf = key, session.user, session.csrf
        if request.method not in ("GET", "HEAD") and request.path != "/login":  # which does not act as the session
            sent = request.headers.get("X-CSRF-Token") or request.form.get("csrf", "")
            if not secrets.compare_digest(sent.encode(), session.csrf.encode()):
                raise Forbidden("The form is out of date. Go back, load the page again, and send it once more.")


def _refuse_other_sites() -> None:
    """Another site, or another port of this host, may link to a page and do nothing else."""
    headers = request.headers
    foreign = headers.get("Sec-Fetch-Site", "none") not in ("same-origin", "none")
    if request.method in ("GET", "HEAD"):
        foreign &= headers.get("Sec-Fetch-Dest") != "document"
    elif "Origin" in headers:
        foreign |= headers["Origin"].partition("://")[2] != request.host
    if foreign:
        raise Forbidden("Another site sent this request.")


def protect(response: Response) -> Response:
    response.headers.update(_HEADERS)
    if request.endpoint != "static":
        response.headers["Cache-Control"] = "no-store"
    if request.is_secure:
        response.headers["Strict-Transport-Security"] = "max-age=31536000"
    return response
