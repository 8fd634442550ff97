"""Sprints with ids and start dates, from exports that give only their names."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import UTC, datetime

from msgspec import Struct

from jira_effort_bot.tickets import DAY, Sprint

PERIOD = 14 * DAY


class Stay(Struct, gc=False):
    """One ticket's way through sprints."""

    names: tuple[str, ...]  # oldest first
    created: int
    finished: bool
    resolved: int | None  # only as the export states it


def period_of(created: int, first_created: int) -> tuple[str, int]:
    """The name and start of the 14 days that stand in for a sprint."""
    origin = first_created - first_created % DAY
    start = created - (created - origin) % PERIOD
    return f"14 days from {datetime.fromtimestamp(start, UTC):%Y-%m-%d}", start


def sprint_starts(stays: Sequence[Stay]) -> dict[str, int | None]:
    """When each named sprint is taken to have started; None if it has not."""
    members: dict[str, list[Stay]] = defaultdict(list)
    stated: dict[str, int] = {}
    for stay in stays:
        for name in stay.names:
            members[name].append(stay)
        if stay.names and stay.finished and stay.resolved:
            last = stay.names[-1]
            stated[last] = min(stay.resolved, stated.get(last, stay.resolved))
    starts = dict(stated)
    depth = {name: max(s.names.index(name) for s in members[name]) for name in members}
    for name in sorted(members.keys() - stated.keys(), key=lambda name: (depth[name], name)):
        if any(stay.finished or stay.names[-1] != name for stay in members[name]):
            starts[name] = _cautious_start(name, members[name], starts)
    return {name: starts.get(name) for name in members}


def number_sprints(starts: dict[str, int | None]) -> dict[str, Sprint]:
    """By name, with ids in the order of their starts."""
    names = sorted(starts, key=lambda name: (starts[name] is None, starts[name], len(name), name))
    return {
        name: Sprint(id, name, "future" if starts[name] is None else "closed", starts[name])
        for id, name in enumerate(names, 1)
    }


def _cautious_start(name: str, members: list[Stay], starts: dict[str, int]) -> int:
    """For a sprint in which no ticket ends: a moment at which none of its work can have been known.

    That is when the oldest ticket that a replay could score was created or, if later, when a
    sprint before it started; and in any case before the sprints that follow it.
    """
    scored = [stay for stay in members if stay.finished] or members
    earliest, latest = [min(stay.created for stay in scored)], []
    for stay in members:
        position = stay.names.index(name)
        earliest += [starts[other] + 1 for other in stay.names[:position] if other in starts]
        latest += [starts[other] - 1 for other in stay.names[position + 1 :] if other in starts]
    return min([max(earliest), *latest])
