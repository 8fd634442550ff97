"""Tickets that are off the board, but still carry what the bot wrote."""

from collections.abc import Callable, Iterator

from jira_effort_bot.job.mirror import Mirror
from jira_effort_bot.job.records import Record, parse_record
from jira_effort_bot.tickets import DAY, Ticket
from jira_effort_bot.tracker import search
from jira_effort_bot.tracker.tickets import Snapshot

LATELY = 21 * DAY  # three sweeps


def all_off_board(mirror: Mirror) -> Iterator[tuple[Ticket, Record]]:
    """Those of other teams too."""
    return _read(mirror, _filled(mirror, 0) | mirror.records.keys(), lambda _: True)


def lately_moved(mirror: Mirror) -> dict[int, Record]:
    """The records, of any team, on tickets that may have changed project unseen by the store."""
    ids = _filled(mirror, mirror.reader.client.now() - LATELY)
    # On Data Center a record costs a request, so only a moved ticket's is read.
    found = _read(mirror, ids, lambda snapshot: snapshot.record_read or snapshot.moved)
    return mirror.records | {ticket.id: record for ticket, record in found}


def _filled(mirror: Mirror, since: int) -> set[int]:
    fields = (field.id for field in mirror.reader.mapping.all_outputs())
    return search.filled_ids(mirror.reader.client, fields, since)


def _read(
    mirror: Mirror, ids: set[int], wanted: Callable[[Snapshot], bool]
) -> Iterator[tuple[Ticket, Record]]:
    reader = mirror.reader

    def read(snapshot: Snapshot) -> Record | None:
        value = snapshot.record if snapshot.record_read else reader.read_record(snapshot.ticket.id)
        return parse_record(value)

    for batch in reader.fetch(ids - mirror.tickets.keys()):
        chosen = list(filter(wanted, batch))
        for snapshot, record in zip(chosen, reader.client.map(read, chosen), strict=True):
            if record:
                yield snapshot.ticket, record
