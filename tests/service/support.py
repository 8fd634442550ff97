"""An installation to test, and ways to reach it as an operator and as a browser would."""

import re
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import requests
import tomlkit

from jira_effort_bot.job.status import read_status
from jira_effort_bot.settings import load_settings
from tests.harness.running import Sandbox

COMMAND = (sys.executable, "-m", "jira_effort_bot")
NEVER_SOON = "0 0 29 2 *"


def until(condition):
    """Its first true value. The limit only ends a test that would hang."""
    deadline = time.monotonic() + 90
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return value


@dataclass
class Installation:
    """A folder with .env and effort-bot.toml for a sandbox."""

    sandbox: Sandbox
    folder: Path

    @property
    def config(self):
        return self.folder / "effort-bot.toml"

    @property
    def store(self):
        return self.folder / "effort-bot.db"

    @property
    def planned(self):
        site = self.sandbox.site
        return site.tickets_in(site.sprints_of(1, "active")[0])

    def set(self, **settings):
        self.write(tomlkit.dumps(tomlkit.parse(self.config.read_text()).unwrap() | settings))

    def write(self, text):
        draft = self.folder / "draft"
        draft.write_text(text)
        draft.replace(self.config)

    def runs(self, team=0):
        """Oldest first."""
        settings = load_settings(self.config)
        return read_status(settings, settings.teams, runs=100)[team].runs[::-1]

    def command(self, *arguments):
        return subprocess.run([*COMMAND, *arguments], capture_output=True, text=True, timeout=90)


class Visitor(requests.Session):
    """Keeps cookies, and sends forms with the hidden values of the page that they are on."""

    def __init__(self, url):
        super().__init__()
        self.url = url
        self.trust_env = False

    def request(self, method, path, **options):
        return super().request(method, self.url + path, timeout=60, **options)

    def hidden(self, path):
        return dict(re.findall(r'type="hidden" name="(\w+)" value="(.*?)"', self.get(path).text))

    def submit(self, path, values=()):
        return self.post(path, data=self.hidden(path) | dict(values))

    def sign_in(self, token):
        return self.submit("/sign-in", {"token": token})

    def settled(self, response):
        """The page's text, once it no longer refreshes itself."""

        def follow():
            nonlocal response
            if 'http-equiv="refresh"' not in response.text:
                return response.text
            response = self.get(response.url.removeprefix(self.url))
            return None

        return until(follow)
