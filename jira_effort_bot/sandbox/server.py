"""Serving a site on loopback, from a thread."""

import socket
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from wsgiref.types import WSGIApplication

from jira_effort_bot.errors import InputError
from jira_effort_bot.sandbox.app import make_app
from jira_effort_bot.sandbox.site import Site
from jira_effort_bot.web import in_background

HOST = "127.0.0.1"


@contextmanager
def serve(
    site: Site,
    port: int = 0,
    *,
    base_path: str = "",
    wrap: Callable[[WSGIApplication], WSGIApplication] = lambda app: app,
    ready: Callable[[str], None] = lambda url: None,
) -> Iterator[str]:
    """Give the site's address while it is served. Port 0 is any free one.

    `wrap` adds middleware. `ready` is called with the address before the port takes connections.
    """
    with socket.socket() as listener:
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        try:
            listener.bind((HOST, port))
        except OSError as error:
            raise InputError(
                f"Port {port} cannot be used: {error.strerror}. Choose another, or 0 for any."
            ) from None
        url = f"http://{HOST}:{listener.getsockname()[1]}{base_path}"
        ready(url)
        with in_background(
            wrap(make_app(site, base_path)),
            listener,
            "sandbox",
            threads=40,  # enough for every connection to wait out a latency at once
            connection_limit=500,
            asyncore_use_poll=True,
            outbuf_overflow=2**26,  # keeps large pages out of temporary files
            outbuf_high_watermark=2**26,
        ):
            yield url
