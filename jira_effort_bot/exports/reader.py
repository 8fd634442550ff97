"""Jira CSV exports as one team's history."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from jira_effort_bot.errors import InputError
from jira_effort_bot.exports.columns import is_called, title
from jira_effort_bot.exports.hierarchy import Place, place_tickets
from jira_effort_bot.exports.options import ReadOptions
from jira_effort_bot.exports.people import read_people
from jira_effort_bot.exports.rows import ExportFile, Row, read_rows
from jira_effort_bot.exports.sprints import Stay, number_sprints, period_of, sprint_starts
from jira_effort_bot.exports.versions import newest_versions, resolution_of, status_of
from jira_effort_bot.exports.words import BLANKS, UNASSIGNED, fold
from jira_effort_bot.tickets import History, Status, Ticket

__all__ = ["Export", "ReadOptions", "read_exports"]

_NO_OPTIONS = ReadOptions()


@dataclass(frozen=True)
class Export:
    history: History  # its tickets are in the order of creation
    files: list[ExportFile]
    repeats: int  # rows that were another version of a ticket
    periods: frozenset[int]  # the ids of the 14-day periods among the sprints
    statuses: Counter[tuple[str, Status]]  # tickets by their status name and what it was taken for
    warnings: list[str]


def read_exports(paths: Sequence[Path], options: ReadOptions = _NO_OPTIONS) -> Export:
    """The result is the same for any order of the files and of their rows."""
    profiles = read_people(options.people, options.encoding) if options.people else {}
    read = [read_rows(path, options) for path in paths]
    files = [file for file, _ in read]
    for field, name in options.columns:
        if not any(is_called(header, name) for file in files for header in file.header):
            raise InputError(f'--column "{field}={name}": no file has a column called "{name}".')
    rows = newest_versions(row for _, own in read for row in own)
    if not rows:
        raise InputError(f"There are no tickets in {', '.join(map(str, paths))}, only a header.")
    places = place_tickets(rows)
    stays = [
        Stay(_sprint_names(row.sprints), row.created, status_of(row) == "done", row.resolved)
        for row in rows
    ]
    names, periods = _with_periods(stays, places)
    sprints = number_sprints(sprint_starts(stays) | periods)
    latest = max(max(row.created, row.updated or 0, row.resolved or 0) for row in rows)
    tickets = [
        _ticket(row, place, tuple([sprints[name].id for name in own]), latest)
        for row, place, own in zip(rows, places, names, strict=True)
    ]
    history = History(tickets, {sprint.id: sprint for sprint in sprints.values()}, profiles)
    return Export(
        history=history,
        files=files,
        repeats=sum(len(own) for _, own in read) - len(rows),
        periods=frozenset(sprints[name].id for name in periods),
        statuses=Counter((r.status, t.status) for r, t in zip(rows, tickets, strict=True)),
        warnings=[
            *(f"{file.path}: {text}" for file in files for text in _file_warnings(file)),
            *_history_warnings(files, stays, history),
        ],
    )


def _with_periods(
    stays: list[Stay], places: list[Place]
) -> tuple[list[tuple[str, ...]], dict[str, int]]:
    """Each ticket's sprints, with a period for finished ones that have none, and those periods."""
    can_host = {
        place.id
        for stay, place in zip(stays, places, strict=True)
        if place.level == "standard" and (stay.names or stay.finished)
    }
    names: list[tuple[str, ...]] = []
    periods = {}
    for stay, place in zip(stays, places, strict=True):
        hosted = place.level == "subtask" and place.parent in can_host
        if stay.finished and not stay.names and not hosted:
            name, start = period_of(stay.created, stays[0].created)
            periods[name] = start
            names.append((name,))
        else:
            names.append(stay.names)
    return names, periods


def _ticket(row: Row, place: Place, sprints: tuple[int, ...], latest: int) -> Ticket:
    status = status_of(row)
    done = status == "done"
    assignee = _person(row.assignee) or _text(row.assignee_id)
    return Ticket(
        id=place.id,
        key=row.key,
        project=row.project,
        created=row.created,
        updated=row.updated or row.resolved or row.created,
        # With no date, the earliest moment by which it is sure to have been finished.
        resolved=(row.resolved or row.updated or latest) if done else None,
        summary=row.summary,
        description=row.description,
        type=row.type,
        level=place.level,
        parent=place.parent,
        status=status,
        resolution=resolution_of(row) if done else "",
        priority=row.priority,
        assignee=assignee,
        assignee_names=(row.assignee_id,) if _text(row.assignee_id) not in ("", assignee) else (),
        reporter=_person(row.reporter),
        components=_sorted_set(row.components),
        labels=_sorted_set(row.labels),
        area=row.area,
        activity=row.activity,
        estimate=row.estimate,
        spent=row.spent,
        points=row.points,
        spent_total=row.spent_total,
        estimate_total=row.estimate_total,
        sprints=sprints,
        restricted=bool(_text(row.security)),
    )


def _text(cell: str) -> str:
    return "" if cell.casefold() in BLANKS else cell


@lru_cache(maxsize=4096)
def _person(cell: str) -> str:
    return cell if fold(cell) and fold(cell) not in UNASSIGNED else ""


@lru_cache(maxsize=4096)
def _sprint_names(cells: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(_text, cells)))


@lru_cache(maxsize=4096)
def _sorted_set(names: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(sorted(set(names)))


def _file_warnings(file: ExportFile) -> Iterator[str]:
    if file.left_out:
        line, reason = min(file.left_out.items())
        yield f"Left out {len(file.left_out):,} of {file.rows:,} rows. Line {line}: {reason}."
    yield from file.warnings


def _history_warnings(
    files: list[ExportFile], stays: list[Stay], history: History
) -> Iterator[str]:
    wanted = {
        ("summary",): "similar tickets are hard to find",
        ("status", "status_category", "resolution", "resolved"): "no ticket counts as finished",
        ("spent", "spent_total", "points"): "there is no effort to learn from",
    }
    found = {field for file in files for field in file.columns}
    for fields, effect in wanted.items():
        if found.isdisjoint(fields):
            yield (
                f"There is no {' or '.join(map(title, fields))} column, so {effect}. "
                f'If it has another name, give it with --column "{fields[0]}=HEADER".'
            )
    if undated := sum(stay.finished and not stay.resolved for stay in stays):
        yield (
            f"Finished tickets with no Resolved date: {undated:,}. They count as resolved when "
            "last updated or, failing that, at the newest date in the files."
            + ("" if "resolved" in found else ' Name the column with --column "resolved=HEADER".')
        )
    subtasks = (t for t in history.tickets if t.level == "subtask" and t.spent)
    if "spent_total" in found and any(
        t.parent is None or found.isdisjoint(("id", "parent_key")) for t in subtasks
    ):
        yield (
            "Sub-tasks cannot be matched with their parents, so their time may count twice. "
            "Export the Issue id and Parent columns, or name them with --column."
        )
    assignees = (n.casefold() for t in history.tickets for n in (t.assignee, *t.assignee_names))
    if history.profiles and history.profiles.keys().isdisjoint(assignees):
        yield "Nobody in the people file is an assignee here. Name people as the export does."
