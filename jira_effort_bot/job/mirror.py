"""One team's tickets, sprints and records: in memory, and written through to the store."""

from collections.abc import Collection, Iterable, Sequence

from msgspec import structs

from jira_effort_bot.job.records import First, Record, parse_record, same_value
from jira_effort_bot.job.shelf import Shelf
from jira_effort_bot.tickets import Sprint
from jira_effort_bot.tracker.tickets import Snapshot, TicketReader


class Mirror:
    def __init__(self, shelf: Shelf, reader: TicketReader) -> None:
        self.shelf = shelf
        self.reader = reader
        self.tickets = shelf.store.tickets(shelf.board)
        self.sprints = shelf.sprints.all()
        self.records = shelf.records.all()
        self.firsts = shelf.firsts.all()

    def refresh(self, ids: Collection[int], *, trust_copy: bool = True) -> set[int]:
        """Fetch and keep these tickets. Returns the ids of those that are deleted or hidden."""
        gone = set(ids)
        for batch in self.reader.fetch(ids):
            self.keep(batch, trust_copy=trust_copy)
            gone.difference_update(snapshot.ticket.id for snapshot in batch)
        return gone

    def keep(
        self, snapshots: Sequence[Snapshot], *, trust_copy: bool = True, read_records: bool = True
    ) -> None:
        # A lagging index can serve a version older than the one held.
        fresh = [s for s in snapshots if not (trust_copy and self._is_older(s))]
        unread = [s.ticket.id for s in fresh if read_records and self._needs_record(s, trust_copy)]
        found = dict(
            zip(unread, self.reader.client.map(self.reader.read_record, unread), strict=True)
        )
        found |= {s.ticket.id: s.record for s in fresh if s.record_read}
        with self.shelf.store.transaction():
            self.shelf.store.put_tickets(self.shelf.board, (s.ticket for s in fresh))
            self.keep_records({id: parse_record(v) if v else None for id, v in found.items()})
        self.tickets.update((s.ticket.id, s.ticket) for s in fresh)

    def keep_records(self, records: dict[int, Record | None]) -> None:
        present = {id: record for id, record in records.items() if record}
        absent = [id for id, record in records.items() if not record and id in self.records]
        firsts = {id: record.first for id, record in present.items() if record.issue == id}
        with self.shelf.store.transaction():
            self.shelf.records.put(present)
            self.shelf.records.remove(absent)
            self.keep_firsts(firsts)
        self.records.update(present)
        for id in absent:
            del self.records[id]

    def keep_firsts(self, firsts: dict[int, First]) -> None:
        self.shelf.firsts.put(firsts)
        self.firsts.update(firsts)

    def keep_sprints(self, sprints: Iterable[Sprint], deleted: Collection[int]) -> None:
        by_id = {sprint.id: sprint for sprint in sprints}
        self.shelf.sprints.put({id: s for id, s in by_id.items() if s != self.sprints.get(id)})
        self.shelf.sprints.remove(deleted)
        self.sprints = {id: s for id, s in (self.sprints | by_id).items() if id not in deleted}

    def drop(self, ids: Collection[int]) -> None:
        """A record that cites tickets stays, until its comment has been cleared of them."""
        settled = [id for id in ids if id in self.records and not self.records[id].cited]
        with self.shelf.store.transaction():
            self.shelf.store.remove_tickets(self.shelf.board, ids)
            self.keep_records(dict.fromkeys(settled))
        for id in ids:
            self.tickets.pop(id, None)

    def differs(self, snapshot: Snapshot) -> bool:
        """Whether anything but the time of its last update has changed."""
        held = self.tickets.get(snapshot.ticket.id)
        return held is None or structs.replace(snapshot.ticket, updated=held.updated) != held

    def _is_older(self, snapshot: Snapshot) -> bool:
        held = self.tickets.get(snapshot.ticket.id)
        return held is not None and held.updated > snapshot.ticket.updated

    def _needs_record(self, snapshot: Snapshot, trust_copy: bool) -> bool:
        """On Data Center a record costs a request, so it is read only where there may be news."""
        ticket = snapshot.ticket
        if snapshot.record_read:
            return False
        copy = self.records.get(ticket.id)
        if copy is None:
            return bool(ticket.outputs or snapshot.last_edits)
        agrees = all(same_value(v, ticket.outputs.get(field)) for field, v in copy.values.items())
        return not (trust_copy and agrees and copy.draft is None)
