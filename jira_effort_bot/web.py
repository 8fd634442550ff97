"""Serving a WSGI application from a background thread."""

import logging
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from wsgiref.types import WSGIApplication

from waitress import create_server, wasyncore


@contextmanager
def in_background(
    app: WSGIApplication, listener: socket.socket, name: str, **options: Any
) -> Iterator[None]:
    """`name` is the thread's, and `options` are waitress's."""
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    channels: dict[int, Any] = {}
    server = create_server(app, map=channels, sockets=[listener], **options)
    thread = threading.Thread(target=server.run, name=name, daemon=True)
    thread.start()
    try:
        yield
    finally:
        server.task_dispatcher.shutdown()
        server.trigger.pull_trigger(lambda: wasyncore.close_all(channels))
        thread.join()
