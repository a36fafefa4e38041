"""The application under waitress."""

import ipaddress
import socket
from collections.abc import Collection
from wsgiref.types import WSGIApplication

import waitress.server

from medsift.errors import MedsiftError
from medsift.webui.guards import MOST_BODY_BYTES, MOST_URL_BYTES

THREADS = 4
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


def create_server(
    app: WSGIApplication, listener: socket.socket, behind_tls: bool = False
) -> waitress.server.BaseWSGIServer:
    server = waitress.server.create_server(
        app,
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
