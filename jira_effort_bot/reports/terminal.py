"""Runs, status and explanations as text for a terminal."""

import textwrap
from collections.abc import Iterator
from datetime import datetime
from typing import TYPE_CHECKING
from zoneinfo import ZoneInfo

from jira_effort_bot.job import wording
from jira_effort_bot.job.results import ClosedSprint, PlannedSprint, TeamRun
from jira_effort_bot.job.status import TeamStatus
from jira_effort_bot.job.wording import count, effort, printable
from jira_effort_bot.tickets import Target

if TYPE_CHECKING:
    from jira_effort_bot.job.explain import Explanation

PLANNED = {
    "suggest": "would get {value}",
    "update": "would change to {value}",
    "finish": "would have its comment finished",
    "uncite": "would have a ticket taken out of its comment",
}


def run_summary(run: TeamRun, *, dry_run: bool = False) -> str:
    if not run.tickets and not run.ok:
        return "failed"
    writes = f"{len(run.steps)} to write" if dry_run else f"{run.written} written"
    failed = f", {run.failed} failed" if run.failed else ""
    return (
        f"{count(run.tickets, 'ticket')} ({run.fetched:,} fetched), {count(run.cases, 'case')}, "
        f"{run.planned} planned, {writes}{failed}"
    )


def describe_run(run: TeamRun, *, dry_run: bool) -> Iterator[str]:
    for step in run.steps if dry_run else ():
        action = PLANNED[step.action].format(value=wording.rough(step.value or 0, run.target))
        yield printable(f"{step.key} {action}: {step.summary}")
        yield textwrap.indent(step.comment, "    ") + "\n" if step.comment else ""
    yield f"{run.team}: {run_summary(run, dry_run=dry_run)}."
    yield from (f"  {note}" for note in run.notes)
    yield from (f"  {step.key}: {step.reason}" for step in run.steps if step.result == "skipped")


def describe_status(status: TeamStatus, timezone: str) -> Iterator[str]:
    def when(moment: float) -> str:
        return f"{datetime.fromtimestamp(moment, ZoneInfo(timezone)):%Y-%m-%d %H:%M %Z}"

    target = status.target
    yield f"{status.team} (board {status.board}, {target})"
    if not status.runs:
        yield "  It has not run yet."
    for run in status.runs:
        kind = "look" if run.look else "run "
        outcome = "ok    " if run.ok else "FAILED"
        yield f"  {when(run.finished)}  {kind}  {outcome}  {run_summary(run)}"
        yield from (f"      {printable(error)}" for error in run.errors[:3])
    if status.runs:
        yield from (f"  {printable(line)}" for line in status.runs[0].notes)
    if status.stuck:
        yield f"  Jira refuses edits to {count(status.stuck, 'ticket')}; `run` lists them."
    for sprint in status.sprints:
        yield from _planned(sprint, target)
    if status.last_closed:
        yield from _closed(status.last_closed, target)
    if record := status.track_record:
        yield f"\n  {wording.track_record_line(record, target)}"
        yield f"  {record.inside_range:.0%} ended inside their 80% range."
    elif status.runs:
        yield "\n  No live track record yet: it starts when a sprint with suggestions closes."


def describe_explanation(found: "Explanation", shown: int) -> Iterator[str]:
    target = found.target
    yield printable(f"{found.key}  {found.summary}")
    figures = wording.with_range(found.suggestion, found.low, found.high, target)
    yield f"Suggested effort: {figures}"
    yield from found.notes
    hours = target == "hours"
    title = f"Most similar finished tickets (of {len(found.neighbours)} used)"
    rows = [(title, "Weight", *(("Estimated", "Took") if hours else ("Sized at",)))]
    for other in found.neighbours[:shown]:
        estimate = (effort(other.estimate, target),) if hours else ()
        name = wording.ticket_name(other.key, other.summary)
        rows.append((name, f"{other.weight:.1%}", *estimate, effort(other.actual, target)))
    yield f"\n{wording.aligned(rows)}"


def _planned(sprint: PlannedSprint, target: Target) -> Iterator[str]:
    if sprint.forecast:
        forecast = wording.forecast_text(sprint.forecast, target)
        yield f"\n  {printable(sprint.name)} ({sprint.state}): {forecast}."


def _closed(sprint: ClosedSprint, target: Target) -> Iterator[str]:
    totals = {"estimated at": sprint.estimated, "suggested": sprint.suggested}
    parts = [f"{label} {wording.rough(n, target)}" for label, n in totals.items() if n is not None]
    parts.append(
        f"{'took' if target == 'hours' else 'sized at'} {wording.rough(sprint.actual, target)}"
    )
    tickets = count(sprint.tickets, "ticket")
    yield f"\n  {printable(sprint.name)} (closed): {tickets}, {', '.join(parts)}."
    rows = [
        (
            wording.ticket_name(t.key, t.summary),
            *(effort(n, target) for n in (t.estimate, t.suggestion, t.actual)),
        )
        for t in sprint.misses
    ]
    if rows:
        yield wording.aligned([("Biggest misses", "Estimated", "Suggested", "Actual"), *rows], "  ")
