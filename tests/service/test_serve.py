"""`serve` in a process of its own."""

import json
import re
import signal
import socket
import stat
import subprocess
from contextlib import contextmanager
from types import SimpleNamespace

import pytest
from click.testing import CliRunner

from jira_effort_bot.cli import main
from tests.harness.wire import answer
from tests.service.support import COMMAND, Visitor, until


@contextmanager
def serving(bot, stop=signal.SIGTERM):
    log = bot.folder / "log"
    with log.open("w") as errors:
        process = subprocess.Popen(
            [*COMMAND, "serve", "--port", "0"], stdout=subprocess.PIPE, stderr=errors, text=True
        )
    with process:
        try:
            url = process.stdout.readline().removeprefix("Admin page: ").strip()
            assert url.startswith("http://127.0.0.1:"), log.read_text()
            with Visitor(url) as visitor:
                yield SimpleNamespace(
                    visitor=visitor, notice=process.stdout.readline(), log=log.read_text
                )
                process.send_signal(stop)  # with a connection still open
                assert process.wait(60) == 0
        finally:
            process.kill()
    assert "Traceback" not in log.read_text()
    assert "Stopped." in log.read_text().splitlines()[-1]


def test_it_fires_on_its_schedule_and_stops_on_sigterm(bot, monitor):
    bot.set(schedule="* * * * * *", log_format="json")
    with serving(bot) as server:
        until(lambda: len(monitor.calls) >= 3)  # only the first is the catch-up
        assert server.visitor.get("/healthz").json()["ok"]
        token = re.search(r"Admin token: (\S+)", server.notice)[1]
        teams = server.visitor.sign_in(token).text
        assert "PAY" in teams
        assert "Not scheduled" not in teams

    assert [len(ticket.comments) for ticket in bot.planned] == [1, 1]
    lines = [json.loads(line) for line in server.log().splitlines()]
    runs = [(line["team"], line["ok"], line["written"]) for line in lines if "kind" in line]
    assert runs[:3] == [("PAY", True, 4), ("PAY", True, 0), ("PAY", True, 0)]
    for secret in (token, monitor.secret, bot.sandbox.env()["JIRA_API_TOKEN"]):
        assert secret not in server.log()


def test_it_stops_in_the_middle_of_a_run_and_catches_up_with_the_same_token(bot):
    bot.set(retries=3)
    limit = bot.sandbox.wire.on("PUT", "/issue/", answer(429, headers={"Retry-After": "600"}))
    with serving(bot, signal.SIGINT) as first:
        until(lambda: limit.fired)
    assert "stopped" in bot.runs()[0].errors[0]
    token = re.search(r"Admin token: (\S+)", first.notice)[1]
    assert stat.S_IMODE((bot.folder / "effort-bot.db.admin-token").stat().st_mode) == 0o600

    with serving(bot) as second:
        until(lambda: bot.runs()[-1].ok)
        assert token not in second.notice
        assert second.visitor.sign_in(token).ok
    assert [len(ticket.comments) for ticket in bot.planned] == [1, 1]


def test_a_short_admin_token_or_a_taken_port_is_refused(bot, monkeypatch):
    monkeypatch.setenv("EFFORT_BOT_ADMIN_TOKEN", "admin")
    short = bot.command("serve", "--port", "0")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        busy = bot.command("serve", "--port", str(taken.getsockname()[1]))
    assert (short.returncode, busy.returncode) == (2, 2)
    assert "EFFORT_BOT_ADMIN_TOKEN is too short" in short.stderr
    assert "choose another port" in busy.stderr
    assert not bot.sandbox.wire.log


@pytest.mark.parametrize(
    ("spoil", "code", "cause"),
    [
        (lambda bot: bot.set(schedule="nightly"), 2, 'schedule "nightly"'),
        (lambda bot: (bot.folder / ".env").unlink(), 2, "Set JIRA_URL"),
        (lambda bot: bot.store.write_text("no database" * 100), 1, "is damaged"),
    ],
)
def test_it_does_not_start_where_nothing_could_run(bot, spoil, code, cause):
    spoil(bot)
    result = CliRunner().invoke(main, ["serve", "--port", "0"])
    assert result.exit_code == code
    assert cause in result.stderr
