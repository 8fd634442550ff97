"""When the job runs: on its schedule, for a look, after a missed night and after a failure."""

import logging
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import Any, Self
from zoneinfo import ZoneInfo

from apscheduler.executors.pool import ThreadPoolExecutor
from apscheduler.jobstores.base import JobLookupError
from apscheduler.schedulers.background import BackgroundScheduler

from jira_effort_bot.credentials import Credentials
from jira_effort_bot.schedule import cron_trigger
from jira_effort_bot.service.runner import FAULTS, Runner
from jira_effort_bot.settings import Settings

RETRY_MINUTES = (5, 20, 60)
RELOAD_SECONDS = 2

log = logging.getLogger(__name__)


class Worker:
    """Runs the job in the background for as long as it is entered."""

    def __init__(self, runner: Runner, retry_minutes: Sequence[float] = RETRY_MINUTES) -> None:
        self._runner = runner
        self._retry_minutes = retry_minutes
        self._seen: tuple[Settings, Credentials] | str | None = None  # or what is wrong with them
        self._scheduler = BackgroundScheduler(
            timezone=UTC,
            executors={"default": ThreadPoolExecutor(1), "reload": ThreadPoolExecutor(1)},
            # However late its turn comes, a job runs, and only once.
            job_defaults={"misfire_grace_time": None, "coalesce": True},
        )
        # It warns of each look that is left out because the last one still waits its turn.
        logging.getLogger("apscheduler").setLevel(logging.ERROR)

    def __enter__(self) -> Self:
        self._scheduler.start()
        self._reload()
        # Waking this often also keeps the schedule true after a suspend or a clock that is set.
        self._set("reload", self._reload, "interval", seconds=RELOAD_SECONDS, executor="reload")
        return self

    def __exit__(self, *_: object) -> None:
        # Its own way to wait holds a lock that a job needs in order to plan a retry.
        self._scheduler.shutdown(wait=False)
        self._runner.close()

    def upcoming(self) -> dict[str, float]:
        """When the next `run`, `look` and `retry` are due, for those that are planned."""
        return {job.id: job.next_run_time.timestamp() for job in self._scheduler.get_jobs()}

    def _reload(self) -> None:
        """Follows edits of the settings and of .env. One that mends a fault is tried at once."""
        before = self._seen
        try:
            self._seen = (self._runner.settings(), self._runner.credentials())
        except FAULTS as error:
            self._seen = str(error)
            if self._seen != before:
                log.error("Nothing runs until this is mended: %s", error)
            return
        if self._seen == before:
            return
        settings = self._seen[0]
        trigger = cron_trigger(settings.schedule, settings.timezone)
        self._set("run", self._run, trigger)
        with suppress(JobLookupError):
            self._scheduler.remove_job("look")
        if settings.look_minutes:
            self._set("look", self._look, "interval", minutes=settings.look_minutes)
        moment = datetime.fromtimestamp(trigger.after(time.time()), ZoneInfo(settings.timezone))
        log.info("Read the settings. The next scheduled run is at %s.", f"{moment:%F %H:%M %Z}")
        self._catch_up_in(0, retries=0)

    def _run(self, *, only_behind: bool = False, retries: int = 0) -> None:
        try:
            standings = self._runner.standings()
            boards = {s.team.board for s in standings if s.state != "ok" or not only_behind}
            ok = not boards or self._runner.run(boards).ok
        except FAULTS as error:
            ok = False
            self._report(error)
        if ok or self._runner.stop.is_set():
            return
        if retries < len(self._retry_minutes):
            log.warning("What failed is tried again in %g minutes.", self._retry_minutes[retries])
            self._catch_up_in(self._retry_minutes[retries], retries + 1)
        else:
            log.error("What failed now waits for the next scheduled run.")

    def _look(self) -> None:
        if isinstance(self._seen, str):
            return
        try:
            self._runner.run(look=True)
        except FAULTS as error:
            self._report(error)

    def _report(self, error: Exception) -> None:
        if not self._runner.stop.is_set():
            log.error("No team could run: %s", error)

    def _catch_up_in(self, minutes: float, retries: int) -> None:
        self._set(
            "retry",
            lambda: self._run(only_behind=True, retries=retries),
            "date",
            run_date=datetime.now(UTC) + timedelta(minutes=minutes),
            max_instances=2,  # one may wait behind the one that is running
        )

    def _set(self, id: str, work: Callable[[], None], trigger: object, **options: Any) -> None:
        self._scheduler.add_job(work, trigger, id=id, replace_existing=True, **options)
