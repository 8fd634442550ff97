"""The bot, set up against a sandbox and run in this process."""

import os
import re
import subprocess
import sys
import threading
from random import Random

import tomlkit

from jira_effort_bot.credentials import Credentials
from jira_effort_bot.job.history import stored_history
from jira_effort_bot.job.run import run_job
from jira_effort_bot.job.sync import Depth
from jira_effort_bot.settings import load_settings

OUTPUT = "Suggested effort"
KINDS = {"Retry failed card refunds": 8, "Fix typo on invoice page": 1, "Export ledger report": 4}


class NoWaiting(threading.Event):
    """A stop signal that notes each wait instead of sitting through it."""

    def __init__(self):
        super().__init__()
        self.waits = []

    def wait(self, timeout=None):
        self.waits.append(timeout)
        return self.is_set()


def play_sprint(site, tickets=15, seed=0, board=1, **values):
    """A closed sprint of a team that takes about twice as long as it estimates."""
    random, sprint = Random(seed), site.add_sprint(board=board)
    kinds = [list(KINDS.items())[n % len(KINDS)] for n in range(tickets)]
    usual = {"assignee": "dev1", "sprint": sprint, **values}
    made = [site.create(name, estimate=hours / 2, **usual) for name, hours in kinds]
    site.clock.advance(hours=1)
    site.start_sprint(sprint)
    site.clock.advance(days=5)
    for ticket, (_, hours) in zip(made, kinds, strict=True):
        site.finish(ticket, round(hours * random.uniform(0.8, 1.25), 1))
    site.clock.advance(days=9)
    site.close_sprint(sprint)
    site.clock.advance(hours=1)
    return made


class Bot:
    def __init__(self, sandbox, folder):
        self.sandbox, self.site, self.wire = sandbox, sandbox.site, sandbox.wire
        self.folder = folder
        self.config, self.store = folder / "effort-bot.toml", folder / "effort-bot.db"
        self.user = "bot"
        self.stop = NoWaiting()
        folder.mkdir(exist_ok=True)
        self.configure()

    def configure(self, teams=None, top=None, **team):
        """One team on board 1 with these settings, or the given tables."""
        teams = teams or [{"name": "Payments", "board": 1, **team}]
        self.config.write_text(tomlkit.dumps({**(top or {}), "teams": teams}))

    def run_all(self, *names, dry_run=False, **depth):
        """Afterwards the wire's log holds the requests of this run alone."""
        self.wire.log.clear()
        settings, env = load_settings(self.config), self.sandbox.env(self.user)
        login = Credentials(env["JIRA_URL"], env["JIRA_EMAIL"], env["JIRA_API_TOKEN"])
        teams = settings.select(names)
        return run_job(settings, login, teams, Depth(**depth), dry_run=dry_run, stop=self.stop)

    def run(self, *, ok=True, **options):
        """The one team's report, an hour after whatever came before."""
        self.site.clock.advance(hours=1)
        [report] = self.run_all(**options).teams
        assert report.ok == ok, report.errors
        return report

    def assert_idle(self):
        """A run writes nothing, with the store and without it."""
        self.run()
        assert self.wire.writes == []
        self.store.unlink()
        self.run()
        assert self.wire.writes == []

    def start(self, *arguments, **options):
        """The real command, in a process of its own."""
        return subprocess.Popen(
            [sys.executable, "-m", "jira_effort_bot", *arguments],
            cwd=self.folder,
            env=os.environ | self.sandbox.env(self.user),
            **{"stdin": subprocess.DEVNULL, "stdout": -1, "stderr": -1, "text": True, **options},
        )

    def command(self, *arguments, **options):
        process = self.start(*arguments, **options)
        out, err = process.communicate(timeout=300)
        return subprocess.CompletedProcess(arguments, process.returncode, out, err)

    def history(self, team=0):
        settings = load_settings(self.config)
        return stored_history(settings, settings.teams[team])

    def value(self, ticket):
        return self.site.value(ticket, OUTPUT)

    def comment(self, ticket):
        """The ticket's one and only comment."""
        [comment] = self.site.issue(ticket).comments
        return comment

    def cited(self, ticket):
        return re.findall(r"^\|([A-Z\d]+-\d+) ", self.comment(ticket).body, re.MULTILINE)

    def record(self, ticket):
        return self.site.issue(ticket).properties.get("jira-effort-bot")
