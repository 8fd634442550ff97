"""What was understood of exports, and how much of it can be learned from."""

from collections import Counter
from collections.abc import Iterator
from datetime import UTC, date, datetime
from math import fsum

from msgspec import Struct

from jira_effort_bot.exports.reader import Export
from jira_effort_bot.exports.rows import ExportFile
from jira_effort_bot.job.wording import OUTCOMES, listing
from jira_effort_bot.model.cases import Cases
from jira_effort_bot.model.results import MIN_CASES
from jira_effort_bot.settings import Learning
from jira_effort_bot.tickets import History, Status, Target, Ticket

_SHOWN = 10
_STATUS_NAMES: dict[Status, str] = {"done": "Finished", "doing": "In progress", "todo": "To do"}


class FileSummary(Struct):
    path: str
    rows: int
    columns: dict[str, list[str]]  # by field
    unused_columns: list[str]
    left_out: dict[int, str]  # the reason, by line


class Usable(Struct):
    cases: int
    with_estimate: int
    enough: bool
    left_out: dict[str, int]  # tickets, by reason


class Inspection(Struct):
    tickets: int
    finished: int
    hours_logged: float
    points: float
    first_created: date
    last_created: date
    repeats: int
    statuses: dict[Status, dict[str, int]]  # tickets, by what their status was taken for
    sprints: int
    periods: int
    usable: dict[Target, Usable]
    files: list[FileSummary]
    warnings: list[str]


def inspect_export(export: Export) -> Inspection:
    tickets = export.history.tickets
    statuses: dict[Status, dict[str, int]] = {status: {} for status in _STATUS_NAMES}
    for (name, status), count in export.statuses.most_common():
        statuses[status][name or "no status"] = count
    return Inspection(
        tickets=len(tickets),
        finished=sum(ticket.status == "done" for ticket in tickets),
        hours_logged=round(fsum(ticket.spent or 0 for ticket in tickets), 4),
        points=round(fsum(ticket.points or 0 for ticket in tickets), 4),
        first_created=datetime.fromtimestamp(tickets[0].created, UTC).date(),
        last_created=datetime.fromtimestamp(tickets[-1].created, UTC).date(),
        repeats=export.repeats,
        statuses=statuses,
        sprints=len(export.history.sprints) - len(export.periods),
        periods=len(export.periods),
        usable={
            "hours": _usable(export.history, "hours"),
            "points": _usable(export.history, "points"),
        },
        files=[_summary(file) for file in export.files],
        warnings=export.warnings,
    )


def describe(found: Inspection) -> Iterator[str]:
    """The lines of the report for a terminal."""
    for file in found.files:
        yield from _describe_file(file)
        yield ""
    yield (
        f"Tickets: {found.tickets:,}, of which {found.finished:,} finished, "
        f"created {found.first_created} to {found.last_created}"
    )
    for status, counts in found.statuses.items():
        if counts:
            listed = listing([f"{name} ({count:,})" for name, count in counts.items()], _SHOWN)
            yield f"  {_STATUS_NAMES[status]}: {listed}"
    if found.repeats:
        yield f"Repeated rows: {found.repeats:,} (the newest version of each ticket is used)"
    yield f"Hours logged: {found.hours_logged:,.1f}"
    yield f"Story points: {found.points:,.1f}"
    yield f"Named sprints: {found.sprints:,}"
    if found.periods:
        yield f"14-day periods, for finished tickets with no sprint: {found.periods:,}"
    for target, usable in found.usable.items():
        estimated = f", of which {usable.with_estimate:,} estimated" if usable.with_estimate else ""
        verdict = "" if usable.enough else f" (too few: {MIN_CASES} are needed)"
        yield ""
        yield f"Usable for {target}: {usable.cases:,}{estimated}{verdict}"
        for reason, count in usable.left_out.items():
            yield f"  {count:>7,}  left out: {reason}"


def _describe_file(file: FileSummary) -> Iterator[str]:
    yield f"{file.path}: {file.rows:,} rows"
    for field, headers in file.columns.items():
        yield f"  {field:<16} {', '.join(headers)}"
    if file.unused_columns:
        yield f"  Not used: {listing(file.unused_columns, _SHOWN)}"
    for line, reason in list(file.left_out.items())[:_SHOWN]:
        yield f"  Left out line {line}: {reason}"
    if len(file.left_out) > _SHOWN:
        yield f"  Left out {len(file.left_out) - _SHOWN:,} more rows; --json lists them all"


def _summary(file: ExportFile) -> FileSummary:
    columns = {
        field: list(dict.fromkeys(file.header[index] for index in indexes))
        for field, indexes in file.columns.items()
    }
    used = {"", *(header for headers in columns.values() for header in headers)}
    unused = [header for header in dict.fromkeys(file.header) if header not in used]
    return FileSummary(
        str(file.path), file.rows, columns, unused, dict(sorted(file.left_out.items()))
    )


def _usable(history: History, target: Target) -> Usable:
    cases = Cases(history, Learning(target=target, people=False))
    finished = cases.usable()
    learned = {ticket.id for ticket in finished}
    estimated = (t for t in finished if t.estimate or cases.rolled_up_estimate(t))
    reasons = Counter(_why_not(t, cases) for t in history.tickets if t.id not in learned)
    return Usable(
        cases=len(finished),
        with_estimate=sum(1 for _ in estimated) if target == "hours" else 0,
        enough=len(finished) >= MIN_CASES,
        left_out=dict(sorted(reasons.items(), key=lambda pair: (-pair[1], pair[0]))),
    )


def _why_not(ticket: Ticket, cases: Cases) -> str:
    if ticket.level == "epic":
        return "epic"
    if not cases.at_level(ticket):
        return "sub-task, counted with its parent"
    if ticket.status != "done":
        return "not finished"
    if cases.is_dropped(ticket):
        return f"dropped ({ticket.resolution})"
    return f"no {OUTCOMES[cases.rules.target]}"
