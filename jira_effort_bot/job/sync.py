"""Bringing a team's mirror up to date with as few requests as the changes allow."""

import logging
from collections.abc import Collection
from dataclasses import dataclass, field

from msgspec import structs

from jira_effort_bot.errors import BotError
from jira_effort_bot.job.mirror import Mirror
from jira_effort_bot.job.records import digest
from jira_effort_bot.job.shelf import SyncState
from jira_effort_bot.tickets import DAY, Sprint, Ticket
from jira_effort_bot.tracker import boards, search
from jira_effort_bot.tracker.boards import Board

OVERLAP = 15 * 60  # covers a lagging index and a cluster's uneven clocks
SWEEP_EVERY = 7 * DAY - DAY // 2  # so that a nightly run sweeps on the same day each week

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Depth:
    look: bool = False  # only what changed: no sweep, and no check on cited tickets
    sweep: bool = False
    allow_drop: bool = False


@dataclass
class Synced:
    open_sprints: list[Sprint]  # in backlog order
    swept: bool = False
    fetched: int = 0
    dropped: int = 0
    unlisted: set[int] = field(default_factory=set)  # kept, but perhaps no longer the team's


def sync(mirror: Mirror, board: Board, depth: Depth) -> Synced:
    client, shelf = mirror.reader.client, mirror.shelf
    state = shelf.state.get() or SyncState()
    started = client.now()
    source = digest(client.url, board.filter, mirror.reader.mapping)
    everything = state.source != source
    if everything and state.source:
        # Cut off from here on, the store fits neither the old source nor the new.
        shelf.state.set(structs.replace(state, source=""))
    due = state.sweep_wanted or not 0 <= started - state.swept < SWEEP_EVERY
    sweep = everything or depth.sweep or (due and not depth.look)

    listed = boards.list_sprints(client, board.id, closed_too=sweep)
    sprints, deleted = _present_sprints(mirror, listed, sweep)
    turned = {s.id for s in sprints if s.state != mirror.sprints.get(s.id, s).state}
    # A sweep goes back past the last one, for what the index showed too late for the overlap.
    since = min(state.swept - DAY if sweep else state.cursor, started) - OVERLAP
    ids = search.changed_ids(client, board.filter, None if everything else since, turned)
    all_ids = ids if everything else None
    if sweep and not everything:
        all_ids = search.changed_ids(client, board.filter, None, ())
        ids |= all_ids - mirror.tickets.keys()
    if moved := turned | deleted:
        ids |= {t.id for t in mirror.tickets.values() if not moved.isdisjoint(t.sprints)}
    if len(ids) > 1000:
        log.info("Fetching %d tickets of board %d.", len(ids), board.id)

    before = dict(mirror.tickets)
    result = Synced([s for s in listed if s.state != "closed"], sweep, len(ids))
    gone = mirror.refresh(ids, trust_copy=not everything) & before.keys()
    watched = set() if sweep or depth.look else _watched(mirror, result.open_sprints) - gone
    if all_ids is not None:
        missing = mirror.tickets.keys() - all_ids - gone
        query = digest(boards.filter_query(client, board))
        narrowed = everything or query != state.query or depth.allow_drop
        expected = missing if narrowed else set(state.unlisted)
    else:
        missing = watched - search.matching(client, board.filter, watched)
        query, expected = state.query, set()
    left, result.unlisted = _second_look(mirror, board, missing, before, expected)
    gone |= left
    if len(gone) * 2 > len(before) and not depth.allow_drop:
        raise BotError(
            f"{len(gone)} of {len(before)} stored tickets are no longer on board {board.id}, so "
            "all were kept. Check the account's permissions and the board's filter. If this is "
            "intended, run once with --sweep --allow-drop."
        )
    relatives = _relatives(mirror, before, ids | missing, gone) - ids - gone
    mirror.refresh(relatives)

    unknown = _named_sprints(mirror, ids | relatives) - mirror.sprints.keys() - deleted
    sprints += boards.read_sprints(client, unknown - {sprint.id for sprint in sprints})
    state = structs.replace(state, source=source, cursor=started, query=query)
    if sweep:
        unlisted = tuple(sorted(result.unlisted))
        state = structs.replace(state, swept=started, sweep_wanted=False, unlisted=unlisted)
    elif len(gone) * 2 > len(ids | watched):
        # The account may have lost sight of a whole project, which only a sweep can tell.
        state = structs.replace(state, sweep_wanted=True)
    # Sprint states are saved with the cursor, so that a cut-off run sees them turn again.
    with shelf.store.transaction():
        mirror.drop(gone)
        mirror.keep_sprints(sprints, deleted)
        shelf.state.set(state)
    result.fetched += len(relatives)
    result.dropped = len(gone)
    result.unlisted |= set(state.unlisted) - ids
    return result


def _present_sprints(
    mirror: Mirror, listed: list[Sprint], sweep: bool
) -> tuple[list[Sprint], set[int]]:
    """An open sprint that the board no longer lists has been closed or deleted."""
    unlisted = {id for id, sprint in mirror.sprints.items() if sweep or sprint.state != "closed"}
    unlisted -= {sprint.id for sprint in listed}
    found = boards.read_sprints(mirror.reader.client, unlisted)
    return [*listed, *found], unlisted - {sprint.id for sprint in found}


def _watched(mirror: Mirror, open_sprints: list[Sprint]) -> set[int]:
    """A ticket that is hidden, moved or deleted shows no change. These must not wait a week."""
    open_ids = {sprint.id for sprint in open_sprints}
    watched = {t.id for t in mirror.tickets.values() if not open_ids.isdisjoint(t.sprints)}
    for id, record in mirror.records.items():
        if record.cited:
            watched.update((id, *record.cited))
    return watched & mirror.tickets.keys()


def _second_look(
    mirror: Mirror, board: Board, missing: set[int], before: dict[int, Ticket], expected: set[int]
) -> tuple[set[int], set[int]]:
    """Of the tickets that a search left out: those really gone, and those still in doubt.

    One that exists has left the board only if a second search agrees and there is a reason: it
    changed, the filter changed, or the last sweep missed it too.
    """
    gone = mirror.refresh(missing)
    absent = missing - gone
    absent -= search.matching(mirror.reader.client, board.filter, absent, fresh=True)
    left = {id for id in absent if id in expected or mirror.tickets[id] != before.get(id)}
    return gone | left, absent - left


def _relatives(
    mirror: Mirror, before: dict[int, Ticket], seen: Collection[int], gone: Collection[int]
) -> set[int]:
    """Tickets that change with no update of their own: parents' totals, sub-tasks' sprints."""
    versions = (held.get(id) for id in {*seen, *gone} for held in (before, mirror.tickets))
    related = {t.parent for t in versions if t and t.parent and t.level == "subtask"}
    for ticket in mirror.tickets.values() if seen else ():
        if ticket.level == "subtask" and ticket.parent in seen:
            parent = mirror.tickets.get(ticket.parent or 0, ticket)
            if (ticket.sprints, ticket.restricted) != (parent.sprints, parent.restricted):
                related.add(ticket.id)
    return related & mirror.tickets.keys()


def _named_sprints(mirror: Mirror, ids: Collection[int]) -> set[int]:
    named: set[int] = set()
    for ticket in filter(None, map(mirror.tickets.get, ids)):
        named.update(ticket.sprints)
        for change in ticket.changes:
            if change.field == "sprints" and isinstance(change.before, tuple):
                named.update(change.before)
    return named
