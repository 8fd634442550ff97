"""The job, once, for some teams. One that fails does not hold up the rest."""

import logging
import threading
import time
from collections.abc import Sequence

from msgspec import structs

from jira_effort_bot.credentials import Credentials
from jira_effort_bot.errors import BotError
from jira_effort_bot.job.results import Run, TeamRun
from jira_effort_bot.job.session import Session
from jira_effort_bot.job.sync import Depth
from jira_effort_bot.job.team import TeamJob
from jira_effort_bot.settings import Settings, Team
from jira_effort_bot.store.database import STORE_FAULTS, Store, open_store
from jira_effort_bot.store.lock import Busy, team_lock
from jira_effort_bot.tracker.client import Client

LOCK_WAIT = 600

log = logging.getLogger(__name__)


def run_job(
    settings: Settings,
    credentials: Credentials,
    teams: Sequence[Team],
    depth: Depth,
    *,
    dry_run: bool = False,
    stop: threading.Event | None = None,
) -> Run:
    """Raises only where the store is unusable. All other failures are in the result."""
    reports: list[TeamRun] = []
    with open_store(settings.store) as store:

        def finish(report: TeamRun) -> None:
            report.finished = time.time()
            reports.append(report)
            _log(report)
            if not dry_run:
                _save(store, report)

        try:
            with Client(credentials, settings, stop) as client:
                session = Session(settings, client, store)
                for team in teams:
                    finish(_run_team(session, team, depth, dry_run))
        except BotError as error:
            for team in teams[len(reports) :]:
                report = _new_report(team, depth)
                report.fail(str(error), error.exit_code)
                finish(report)
    exit_code = max((report.exit_code for report in reports), default=0)
    return Run(ok=exit_code == 0, exit_code=exit_code, dry_run=dry_run, teams=reports)


def _new_report(team: Team, depth: Depth) -> TeamRun:
    return TeamRun(
        team=team.name, board=team.board, target=team.target, look=depth.look, started=time.time()
    )


def _run_team(session: Session, team: Team, depth: Depth, dry_run: bool) -> TeamRun:
    client, report = session.client, _new_report(team, depth)
    requests = client.requests
    wait = 0 if depth.look else LOCK_WAIT
    try:
        with team_lock(session.settings.store, team.board, wait, client.stop):
            TeamJob(session, team, report, depth, dry_run).run()
    except Busy as error:
        if not depth.look:
            report.fail(str(error))
    except BotError as error:
        report.fail(str(error), error.exit_code)
    except STORE_FAULTS:
        raise
    except Exception as error:
        log.exception("Team %s met an unforeseen fault.", team.name)
        report.fail(f"Unforeseen fault ({type(error).__name__}). The log has the details.")
    report.requests = client.requests - requests
    return report


def _log(report: TeamRun) -> None:
    extra = {"fields": {"team": report.team}}
    for level, messages in ((logging.WARNING, report.warnings), (logging.ERROR, report.errors)):
        for message in messages:
            log.log(level, "%s: %s", report.team, message, extra=extra)


def _save(store: Store, report: TeamRun) -> None:
    """An idle look leaves no trace, and no run keeps the text of tickets or comments."""
    if report.idle:
        return
    steps = [structs.replace(step, summary="", comment="") for step in report.steps]
    kept = structs.replace(report, steps=steps)
    store.add_run(report.board, report.finished, report.look, report.ok, kept)
