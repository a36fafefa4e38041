"""`medsift serve`"""

import os
import secrets
import signal
from contextlib import closing
from typing import Annotated

from typer import Option

from medsift.cli import options
from medsift.cli.output import note

_SHORT_TOKEN = 20


def serve(
    folder: options.IndexFolder,
    port: Annotated[int, Option(min=0, max=65535, metavar="N", help="0 takes any free port.")] = 8000,
    host: Annotated[str, Option(metavar="ADDRESS", help="The address to listen on.")] = "127.0.0.1",
    allow_host: Annotated[
        list[str] | None, Option(metavar="NAME", help="A name by which browsers reach the server. Repeatable.")
    ] = None,
    behind_tls: Annotated[
        bool, Option("--behind-tls", help="A proxy in front provides HTTPS, so cookies are sent only over that.")
    ] = False,
) -> None:
    """Serve the web pages and the JSON API. The access token is printed, or taken from MEDSIFT_TOKEN."""
    from medsift.webui import server
    from medsift.webui.app import create_app
    from medsift.webui.logs import discreet_logging
    from medsift.webui.views import Views

    note("Opening the index. A first run also compiles, for up to a minute.")
    given = os.environ.get("MEDSIFT_TOKEN", "").strip()
    token = given or secrets.token_urlsafe()
    with discreet_logging(), server.listen(host, port) as listener, closing(Views(folder)) as views:
        app = create_app(views, token, server.host_names(host, allow_host or ()))
        running = server.create_server(app, listener, behind_tls)
        url = f"http://{server.in_url(host)}:{listener.getsockname()[1]}"
        if not server.is_loopback(listener) and not behind_tls:
            note(
                "Warning: passwords and patients' notes will cross the network unencrypted. Put a TLS proxy in front, "
                "listen on 127.0.0.1, and add: --behind-tls --allow-host THE_PROXY_NAME"
            )
        if given and len(given) < _SHORT_TOKEN:
            note(
                f"Warning: MEDSIFT_TOKEN opens every note, and is short; use {_SHORT_TOKEN} random characters or more."
            )
        print(f"Serving {folder} at {url}/", flush=True)
        if given:
            print("The token is that of MEDSIFT_TOKEN.", flush=True)
        else:
            print(f"Token: {token}\nSign in with: {url}/login#{token}", flush=True)
        signal.signal(signal.SIGTERM, signal.default_int_handler)  # waitress then lets requests finish
        running.run()
