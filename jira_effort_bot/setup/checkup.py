"""`check`: the settings, the files, the login, each team, and how the teams' boards overlap."""

import os
import stat
import time
from collections import Counter
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from zoneinfo import ZoneInfo

from msgspec import structs

from jira_effort_bot.credentials import load_credentials
from jira_effort_bot.errors import BotError
from jira_effort_bot.exports.people import read_people
from jira_effort_bot.job.wording import count
from jira_effort_bot.schedule import cron_trigger
from jira_effort_bot.settings import Settings, Team, load_settings
from jira_effort_bot.setup import checks
from jira_effort_bot.setup.findings import Finding, attempt, failed, from_error, ok, warning
from jira_effort_bot.store import schema
from jira_effort_bot.tracker.client import Client


def check_all(path: Path, names: tuple[str, ...] = ()) -> Iterator[Finding]:
    """Of the named teams, or all. Each check runs unless one that it rests on has failed."""
    try:
        settings = load_settings(path)
        teams = settings.select(names)
    except (BotError, OSError) as error:
        yield from_error("settings", error)
        return
    yield ok("settings", f"{path}: {count(len(settings.teams), 'team')}.")
    yield from attempt("schedule", lambda: _schedule(settings))
    yield from attempt("people_file", lambda: _people_file(settings))
    yield from attempt("store", lambda: _store(Path(settings.store)))
    yield from _privacy(".env", Path(".env"), "the token")
    try:
        with Client(load_credentials(), impatient(settings)) as client:
            yield ok("login", describe_login(client))
            yield from _teams(client, settings, teams)
    except (BotError, OSError) as error:
        yield from_error("login", error)


def impatient(settings: Settings) -> Settings:
    """Someone is waiting, and a wrong address will not come right."""
    return structs.replace(settings, retries=min(settings.retries, 1))


def describe_login(client: Client) -> str:
    flavor = "Cloud" if client.cloud else "Data Center"
    return f"Signed in to Jira {flavor} at {client.url} as {client.my_name}."


def _schedule(settings: Settings) -> Iterator[Finding]:
    moment = cron_trigger(settings.schedule, settings.timezone).after(time.time())
    when = datetime.fromtimestamp(moment, ZoneInfo(settings.timezone))
    yield ok("schedule", f"`serve` would next run on {when:%a %d %b at %H:%M}, {when.tzinfo}.")


def _people_file(settings: Settings) -> Iterator[Finding]:
    if settings.people_file and any(team.people for team in settings.teams):
        path = Path(settings.people_file)
        yield ok("people_file", f"{path}: {count(len(read_people(path)), 'profile')}.")


def _store(path: Path) -> Iterator[Finding]:
    remedy = "Let this user write there, or set `store` to a file elsewhere."
    if not path.parent.is_dir():
        remedy = "Make it, or set `store` to a file elsewhere."
        yield failed("store", f"The folder {path.parent} does not exist.", remedy, exit_code=2)
    elif not os.access(path.parent, os.W_OK | os.X_OK):
        yield failed("store", f"The folder {path.parent} cannot be written.", remedy, exit_code=2)
    elif not path.exists():
        yield ok("store", f"The first run will make {path}.")
    elif not path.is_file() or not os.access(path, os.R_OK | os.W_OK):
        yield failed("store", f"{path} is not a file that can be written.", remedy, exit_code=2)
    else:
        schema.verify(path)
        yield ok("store", f"{path} is sound ({path.stat().st_size / 2**20:,.1f} MiB).")
        yield from _privacy("store", path, "ticket text and assignees")


def _privacy(name: str, path: Path, content: str) -> Iterator[Finding]:
    """Windows has no such mode bits."""
    if (
        os.name == "posix"
        and path.is_file()
        and path.stat().st_mode & (stat.S_IRGRP | stat.S_IROTH)
    ):
        message = f"Other users can read {path}, which holds {content}."
        yield warning(name, message, f"Run: chmod 600 {path}")


def _teams(client: Client, settings: Settings, teams: tuple[Team, ...]) -> Iterator[Finding]:
    owners: dict[int, str] = {}  # of each planned ticket
    for team in settings.teams[: settings.teams.index(teams[-1]) + 1]:
        view = checks.view_of(client, team)
        if team in teams:
            yield from checks.team_findings(view, settings, team)
        try:
            planned = view.planned_ids if len(settings.teams) > 1 else set()
        except BotError:
            continue  # that team's own checks say why
        shared = Counter(owners[id] for id in planned if id in owners)
        owners = dict.fromkeys(planned, team.name) | owners
        if team in teams and team != settings.teams[0]:
            yield from (structs.replace(found, team=team.name) for found in _overlaps(shared))


def _overlaps(shared: Counter[str]) -> Iterator[Finding]:
    for owner, number in shared.items():
        yield warning(
            "overlap",
            f'Team "{owner}" comes first in the file, and so owns '
            f"{count(number, 'planned ticket')} of this board.",
            "If this team should own them, move it up in the file or narrow the other's filter.",
        )
    if not shared:
        yield ok("overlap", "No planned ticket belongs to an earlier team.")
