"""Serving the admin page, health and metrics from background threads."""

import socket
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

from flask import Flask

from jira_effort_bot.credentials import Credentials
from jira_effort_bot.errors import InputError
from jira_effort_bot.service.access import new_token, protect
from jira_effort_bot.service.monitoring import monitoring
from jira_effort_bot.service.pages import Pages
from jira_effort_bot.service.runner import Runner
from jira_effort_bot.web import in_background


class AdminPage(NamedTuple):
    url: str
    token: str


@contextmanager
def admin_page(config: Path, credentials: Credentials, port: int = 0) -> Iterator[AdminPage]:
    """The page on loopback, with a token of its own. It has no schedule and no heartbeat."""
    token = new_token()
    runner = Runner(config, lambda: credentials, after_good_run=lambda: None)
    with closing(runner), listen("127.0.0.1", port) as listener, serving(listener, runner, token):
        yield AdminPage(address(listener), token)


def listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        # An empty host would mean every interface.
        return socket.create_server((host or "127.0.0.1", port), family=family)
    except (OSError, TypeError) as error:
        cause = str(getattr(error, "strerror", error)).partition(" (while")[0]
        raise InputError(
            f"Cannot listen on {host}, port {port}: {cause}. Check `host`, or choose another port "
            "with --port."
        ) from None


def address(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


@contextmanager
def serving(
    listener: socket.socket,
    runner: Runner,
    token: str,
    upcoming: Callable[[], dict[str, float]] = dict,
) -> Iterator[None]:
    app = Flask(__name__)
    # Browsers share cookies between the ports of one host.
    app.config["SESSION_COOKIE_NAME"] = f"effort_bot_{listener.getsockname()[1]}"
    protect(app, token)
    Pages(runner, upcoming).add_to(app)
    app.register_blueprint(monitoring(runner))

    with in_background(
        app, listener, "admin page", threads=8, ident="", max_request_body_size=2**16
    ):
        yield
