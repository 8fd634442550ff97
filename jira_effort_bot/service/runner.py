"""Running the job inside a long-lived process: one run at a time, on settings read afresh."""

import logging
import threading
import time
from collections import Counter
from collections.abc import Callable, Collection
from pathlib import Path

from jira_effort_bot.credentials import Credentials
from jira_effort_bot.errors import BotError, InputError
from jira_effort_bot.job.results import Run, TeamRun
from jira_effort_bot.job.run import run_job
from jira_effort_bot.job.sync import Depth
from jira_effort_bot.reports.terminal import run_summary
from jira_effort_bot.schedule import cron_trigger
from jira_effort_bot.service.health import Standing, read_standings
from jira_effort_bot.service.heartbeat import send_heartbeat
from jira_effort_bot.settings import Settings, load_settings
from jira_effort_bot.tracker.failures import Stopped

FAULTS = (BotError, OSError)
_LOGGED = ("team", "board", "ok", "fetched", "cases", "written", "failed", "deferred", "requests")

log = logging.getLogger(__name__)


class Runner:
    def __init__(
        self,
        config: Path,
        credentials: Callable[[], Credentials],
        after_good_run: Callable[[], None] = send_heartbeat,
    ) -> None:
        self.config = config
        self.credentials = credentials
        self.stop = threading.Event()
        self.started = time.time()
        self.runs = Counter[tuple[str, str, str]]()  # by team, kind and result
        self.written = Counter[str]()  # by team
        self._after_good_run = after_good_run
        self._turn = threading.Lock()

    def settings(self) -> Settings:
        settings = load_settings(self.config)
        try:
            cron_trigger(settings.schedule, settings.timezone)
        except InputError as error:
            raise InputError(f"{self.config}: {error}") from None
        return settings

    def standings(self) -> list[Standing]:
        """Raises one of FAULTS where no team could run."""
        self.credentials()
        return read_standings(self.settings(), self.started)

    def run(
        self, boards: Collection[int] | None = None, *, look: bool = False, dry_run: bool = False
    ) -> Run:
        """Those boards' teams, or all. It waits for any run that is under way."""
        with self._turn:
            if self.stop.is_set():
                raise Stopped
            settings = self.settings()
            teams = [team for team in settings.teams if boards is None or team.board in boards]
            result = run_job(
                settings,
                self.credentials(),
                teams,
                Depth(look=look),
                dry_run=dry_run,
                stop=self.stop,
            )
            if dry_run:
                return result
            for report in result.teams:
                self.runs[report.team, _kind(report), "ok" if report.ok else "failed"] += 1
                self.written[report.team] += report.written
                log_run(report)
            # One team's good run must not hide another's failure from the monitor.
            if not look and all(s.last_run and s.last_run.ok for s in self.standings()):
                self._after_good_run()
            return result

    def close(self) -> None:
        """Returns once the run that is under way has stopped."""
        self.stop.set()
        with self._turn:
            pass


def log_run(report: TeamRun) -> None:
    """Most looks find nothing to do, and leave no line."""
    if report.idle:
        return
    kind, seconds = _kind(report), round(report.finished - report.started, 1)
    fields = {name: getattr(report, name) for name in _LOGGED} | {"kind": kind, "seconds": seconds}
    log.log(
        logging.INFO if report.ok else logging.ERROR,
        "%s: %s ended after %.1f s: %s.",
        *(report.team, kind, seconds, run_summary(report)),
        extra={"fields": fields},
    )


def _kind(report: TeamRun) -> str:
    return "look" if report.look else "run"
