"""Errors, as a page or as JSON."""

import logging
import sqlite3

from flask import Response, g, render_template, request
from werkzeug.exceptions import HTTPException

from medsift.api.values import NotFoundError
from medsift.errors import MedsiftError
from medsift.webui.responses import as_json

_log = logging.getLogger(__name__)


def respond_to(error: Exception) -> Response:
    if isinstance(error, HTTPException):
        status, message = error.code or 500, error.description or ""
    elif isinstance(error, MedsiftError) and not isinstance(error.__cause__, sqlite3.Error | OSError):
        status, message = 404 if isinstance(error, NotFoundError) else 400, str(error)
    else:
        _log.error("a request failed", exc_info=error)
        status, message = 500, "Something went wrong in the server. Its log says where."
    if request.path.startswith("/api/"):
        response = as_json({"error": message}, status)
    elif status == 401 and not g.user:
        back = request.full_path if request.method == "GET" else "/"
        response = Response(render_template("login.html", back=back), status)
    else:
        response = Response(render_template("error.html", status=status, message=message), status)
    if isinstance(error, HTTPException):
        response.headers.extend(header for header in error.get_headers() if header[0] != "Content-Type")
    if status == 401:
        response.headers["WWW-Authenticate"] = "Bearer"
    return response
