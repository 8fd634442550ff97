"""Whether each team's runs are keeping up with the schedule, from the store alone."""

import time
from pathlib import Path
from typing import Literal

from msgspec import Struct

from jira_effort_bot.job.results import TeamRun
from jira_effort_bot.job.shelf import Shelf
from jira_effort_bot.schedule import cron_trigger
from jira_effort_bot.settings import Settings, Team
from jira_effort_bot.store.database import open_store

GRACE = 3 * 3600  # room for a scheduled run and its retries

State = Literal["ok", "due", "failed", "overdue"]


class Standing(Struct, frozen=True, kw_only=True):
    team: Team
    state: State
    last_good_run: float | None = None
    last_run: TeamRun | None = None  # looks aside
    stuck: int = 0


def read_standings(settings: Settings, started: float) -> list[Standing]:
    """A team that has never run is due since `started`."""
    trigger, now = cron_trigger(settings.schedule, settings.timezone), time.time()

    def state(good: float | None, last: TeamRun | None) -> State:
        due = started if good is None else trigger.after(good)
        failed = last is not None and not last.ok
        if now > due + GRACE or (failed and good is None):
            return "overdue"
        return "failed" if failed else "due" if now >= due else "ok"

    if not Path(settings.store).exists():
        return [Standing(team=team, state=state(None, None)) for team in settings.teams]
    standings = []
    with open_store(settings.store) as store:
        for team in settings.teams:
            good = store.last_good_run(team.board)
            last = next(iter(store.runs(team.board, TeamRun, 1, looks=False)), None)
            stuck = len(Shelf(store, team.board).stuck.all())
            standings.append(
                Standing(
                    team=team,
                    state=state(good, last),
                    last_good_run=good,
                    last_run=last,
                    stuck=stuck,
                )
            )
    return standings
