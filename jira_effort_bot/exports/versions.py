"""One row for each ticket, from files that overlap."""

import zlib
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable

from jira_effort_bot.exports.rows import Row
from jira_effort_bot.exports.words import BLANKS, DROPPED, STATUSES, UNRESOLVED, fold
from jira_effort_bot.tickets import Status

_STATE = frozenset(("status", "status_category", "resolution", "resolved", "updated"))
_OUTCOME = frozenset(("spent", "spent_total"))
_PROGRESS = {"todo": 0, "doing": 1, "done": 2}


def newest_versions(rows: Iterable[Row]) -> list[Row]:
    """Each ticket once, with a key and a project, in the order of creation."""
    rows = list(rows)
    # A ticket moved to another project keeps its id. Tickets of two sites can share one by chance.
    rows = _merge(rows, lambda row: (row.id, row.created) if row.id else None)
    for row in rows:
        row.key = row.key.upper() or _made_up_key(row)
        project, _, number = row.key.rpartition("-")
        row.project = project if project and number.isdecimal() else row.project.upper() or "ROW"
    return sorted(_merge(rows, lambda row: row.key), key=lambda row: (row.created, row.key))


def status_of(row: Row) -> Status:
    """The status category decides, as on a board; then a status that we know; then a resolution."""
    if known := STATUSES.get(fold(row.status_category)) or STATUSES.get(fold(row.status)):
        return known
    if row.resolved or resolution_of(row):
        return "done"
    return "doing" if row.spent else "todo"


def resolution_of(row: Row) -> str:
    """In English if it means dropped work. Some workflows say so only in the status."""
    name = fold(row.resolution)
    if not name or name in UNRESOLVED or row.resolution.casefold() in BLANKS:
        return DROPPED.get(fold(row.status), "")
    return DROPPED.get(name, row.resolution)


def _merge(rows: list[Row], identity: Callable[[Row], Hashable]) -> list[Row]:
    first: dict[Hashable, Row] = {}
    later: dict[Hashable, list[Row]] = defaultdict(list)
    for index, row in enumerate(rows):
        if first.setdefault(name := identity(row) or index, row) is not row:
            later[name].append(row)
    first.update({name: _newest([first[name], *others]) for name, others in later.items()})
    return list(first.values())


def _newest(versions: list[Row]) -> Row:
    """The newest version. Older ones fill in the columns that its file does not have."""
    newest, *older = sorted(versions, key=_recency, reverse=True)
    for row in older:
        stale = _OUTCOME | _STATE if status_of(row) != "done" else frozenset()
        if status_of(newest) != "done" and newest.fields & _STATE:
            stale |= _STATE
        for name in (row.fields - newest.fields - stale).intersection(Row.__struct_fields__):
            setattr(newest, name, getattr(row, name))
            newest.fields |= {name}
    return newest


def _recency(row: Row) -> tuple[int, int, float, int, str]:
    """With no date to go by, work only moves forward. The last part makes any tie repeatable."""
    changed = max(row.updated or 0, row.resolved or 0, row.created)
    content = repr([getattr(row, name) for name in Row.__struct_fields__[1:]])
    return changed, _PROGRESS[status_of(row)], row.spent or 0, len(row.sprints), content


def _made_up_key(row: Row) -> str:
    number = row.id or zlib.crc32(row.summary.encode()) % 10**5 * 10**10 + row.created
    return f"{row.project.upper() or 'ROW'}-{int(number)}"
