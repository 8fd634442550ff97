import json
import logging
import os
import re
import signal

import pytest
from click.testing import CliRunner

from jira_effort_bot.cli import main
from jira_effort_bot.settings import load_settings
from tests.harness.bot import Bot, play_sprint


class Admin(Bot):
    """Someone in an empty folder, with only the three variables set."""

    def __init__(self, sandbox, folder):
        super().__init__(sandbox, folder)
        self.config.unlink()
        self.env = {}

    def type(self, line, *, answers="", user="bot", exits=0):
        """What the command printed. Afterwards the wire's log holds its requests alone."""
        self.wire.log.clear()
        arguments = line.split() if isinstance(line, str) else line
        env = self.sandbox.env(user) | self.env
        self.result = CliRunner().invoke(
            main, arguments, input=answers, env=env, catch_exceptions=False, color=True
        )
        assert self.result.exit_code == exits, self.result.output
        assert self.site.users[user].token not in self.result.output
        return self.result.output

    def check(self, exits=0, user="bot"):
        """The findings that are not ok."""
        self.type("check --json", exits=exits, user=user)
        report = json.loads(self.result.stdout)
        assert (report["ok"], report["exit_code"]) == (exits == 0, exits)
        assert self.wire.writes == []
        self.findings = report["findings"]
        problems = [finding for finding in self.findings if finding["status"] != "ok"]
        assert all(problem["remedy"] for problem in problems)
        return problems

    def problem(self, exits):
        """The only one, as a line of text."""
        [found] = self.check(exits)
        return "{status} {name}: {message} -> {remedy}".format(**found)

    def set_up(self, options=""):
        """From nothing to a first run. Returns what `init` printed."""
        printed = self.type(f"init --board 1 --yes {options}")
        assert self.wire.writes == []
        self.check()
        self.type("run")
        return printed

    @property
    def team(self):
        return load_settings(self.config).teams[-1]


@pytest.fixture
def admin(sandbox, tmp_path, monkeypatch):
    """Commands run in this process, so what they change in it is put back."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(logging.root, "handlers", [])
    for name in list(os.environ):
        if re.search("(?i)^jira_|_proxy$|_ca_bundle$", name):
            monkeypatch.delenv(name)
    handler = signal.getsignal(signal.SIGTERM)
    yield Admin(sandbox, tmp_path)
    signal.signal(signal.SIGTERM, handler)


@pytest.fixture
def site(sandbox):
    return sandbox.site


@pytest.fixture
def play(site):
    """`play(**values)` closes three sprints of such tickets, and returns one more, planned."""

    def play(board=1, **values):
        for seed in range(3):
            play_sprint(site, seed=seed, board=board, **values)
        sprint = site.add_sprint(board=board)
        return site.create("Retry failed card refunds", estimate=4, sprint=sprint, **values)

    return play


@pytest.fixture
def ticket(play):
    return play()
