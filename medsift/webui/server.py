"""The application under waitress."""

import ipaddress
import os
import socket
import threading
from collections.abc import Collection, Iterable
from contextlib import nullcontext
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

import waitress.server

from medsift.errors import MedsiftError
from medsift.webui.guards import MOST_BODY_BYTES, MOST_URL_BYTES

THREADS = 4
_SEARCHES = ("/", "/api/search")
_IN_MEMORY = 1 << 40


def listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        cause = (error.strerror or "").partition(" (")[0]
        raise MedsiftError(f"cannot listen on {host}, port {port}: {cause}; give another --host or --port") from None


def is_loopback(listener: socket.socket) -> bool:
    return ipaddress.ip_address(listener.getsockname()[0]).is_loopback


def in_url(host: str) -> str:
    return f"[{host}]" if ":" in host else host


def host_names(host: str, allowed: Collection[str]) -> list[str]:
    return [*map(in_url, ("localhost", "127.0.0.1", "::1", host, *allowed))]


def _searching_in_turn(app: WSGIApplication) -> WSGIApplication:
    """More searches at once than there are cores only slow each other. The other threads stay free for the rest."""
    turns = threading.Semaphore(os.cpu_count() or 1)

    def gated(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        with turns if environ["PATH_INFO"] in _SEARCHES else nullcontext():
            return app(environ, start_response)

    return gated


def create_server(
    app: WSGIApplication, listener: socket.socket, behind_tls: bool = False
) -> waitress.server.BaseWSGIServer:
    server = waitress.server.create_server(
        _searching_in_turn(app),
        sockets=[listener],
        threads=THREADS,
        ident="medsift",
        url_scheme="https" if behind_tls else "http",
        max_request_body_size=2 * MOST_BODY_BYTES,  # above the application's limits, which answer in its own format
        max_request_header_size=4 * MOST_URL_BYTES,
        outbuf_overflow=_IN_MEMORY,  # or a large export would pass through the shared temporary folder
        connection_limit=1000,
        asyncore_use_poll=True,
    )
    assert isinstance(server, waitress.server.BaseWSGIServer)
    return server
