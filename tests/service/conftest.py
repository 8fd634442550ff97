import os
import threading
from types import SimpleNamespace

import pytest
from werkzeug import Response
from werkzeug.serving import make_server

from jira_effort_bot.credentials import load_credentials
from jira_effort_bot.sandbox.generate import generate
from jira_effort_bot.service.server import admin_page
from tests.service.support import NEVER_SOON, Installation, Visitor


@pytest.fixture
def install(start_sandbox, tmp_path, monkeypatch):
    """`install(**options of generate)` makes the current folder an installation."""
    monkeypatch.chdir(tmp_path)
    for name in [name for name in os.environ if name.startswith(("JIRA_", "EFFORT_BOT_"))]:
        monkeypatch.delenv(name)

    def make(tickets=100, **options):
        sandbox = start_sandbox(generate(tickets=tickets, planned=4, **options))
        sandbox.write_config(tmp_path)
        made = Installation(sandbox, tmp_path)
        made.set(schedule=NEVER_SOON, look_minutes=0, retries=0)
        return made

    return make


@pytest.fixture
def bot(install):
    return install()


@pytest.fixture
def page(bot):
    with admin_page(bot.config, load_credentials()) as served:
        yield served


@pytest.fixture
def admin(page):
    with Visitor(page.url) as visitor:
        visitor.sign_in(page.token).raise_for_status()
        yield visitor


@pytest.fixture
def monitor(install, monkeypatch):
    """A heartbeat receiver, named in the environment."""
    seen = SimpleNamespace(calls=[], status=200, secret="a7c1e5d2-secret")

    def receive(environ, start_response):
        seen.calls.append(environ["PATH_INFO"])
        return Response(status=seen.status)(environ, start_response)

    server = make_server("127.0.0.1", 0, receive)
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    monkeypatch.setenv("EFFORT_BOT_HEARTBEAT_URL", f"http://127.0.0.1:{server.port}/{seen.secret}")
    seen.close = server.shutdown
    yield seen
    server.shutdown()
