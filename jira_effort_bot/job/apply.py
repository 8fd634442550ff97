"""The only writer. Each attempt at a ticket begins by re-reading it, so none is ever blind."""

from collections.abc import Callable, Sequence
from typing import Literal

from msgspec import Struct, structs

from jira_effort_bot.job import wording
from jira_effort_bot.job.mirror import Mirror
from jira_effort_bot.job.plan import Scene, Write
from jira_effort_bot.job.records import Draft, Record, parse_record, same_value
from jira_effort_bot.tracker import comments, edits, markup
from jira_effort_bot.tracker.client import Client
from jira_effort_bot.tracker.comments import Posted
from jira_effort_bot.tracker.failures import JiraError
from jira_effort_bot.tracker.tickets import Snapshot, TicketReader


class Outcome(Struct, frozen=True):
    result: Literal["written", "stale", "gone", "failed"]
    record: Record | None = None  # as it now stands in Jira
    snapshot: Snapshot | None = None  # of a ticket that is not as the plan saw it
    error: JiraError | None = None
    still_named: tuple[str, ...] = ()  # the keys that could not be taken out of the comment


def find_comment(posted: Sequence[Posted], record: Record, me: str) -> Posted | None:
    """The bot's comment. A record can be forged, so it alone never makes a comment the bot's."""
    marked = [c for c in posted if c.author in (me, record.author) and markup.has_marker(c.body)]
    if record.comment is None:
        return next(iter(marked), None)
    return next(
        (c for c in posted if c.id == record.comment and (c in marked or c.author == me)), None
    )


def edited_by_person(comment: Posted, me: str) -> bool:
    return comment.last_editor not in (me, comment.author)


def apply_write(mirror: Mirror, scene: Scene, write: Write) -> Outcome:
    """Whatever else fails, the comment must stop naming the tickets that it may not."""
    writer = _TicketWriter(mirror, scene, write)
    outcome = _guarded(writer.client, writer.attempt)
    if outcome.error and writer.banned and _guarded(writer.client, writer.take_out_rows).error:
        return structs.replace(outcome, still_named=tuple(sorted(writer.banned)))
    return outcome


def undo_ticket(reader: TicketReader, id: int) -> Outcome:
    """The record goes last, so that an undo that is cut off can be repeated."""
    client = reader.client

    def attempt() -> Outcome:
        snapshot = reader.read(id)
        record = parse_record(snapshot.record) if snapshot else None
        if snapshot is None or record is None:
            return Outcome("gone")
        # A clone's copy of the comment has an id of its own.
        sought = record if record.issue == id else structs.replace(record, comment=None)
        comment = find_comment(snapshot.comments, sought, client.me)
        if comment and not record.hands_off and not edited_by_person(comment, client.me):
            comments.delete_comment(client, id, comment)
        if ours := own_fields(snapshot.ticket.outputs, record):
            edits.edit_fields(client, id, dict.fromkeys(ours))
        edits.delete_record(client, id)
        return Outcome("written")

    return _guarded(client, attempt)


def own_fields(outputs: dict[str, float], record: Record) -> list[str]:
    return [
        field for field, value in outputs.items() if same_value(value, record.values.get(field))
    ]


def restore_values(reader: TicketReader, id: int, ours: dict[str, float | None]) -> Outcome:
    """Put back what a person set in the moment between the bot's re-read and its edit."""

    def attempt() -> Outcome:
        snapshot = reader.read(id)
        if snapshot is None:
            return Outcome("gone")
        last = snapshot.last_edits
        theirs = {f: last[f][0] for f, v in ours.items() if f in last and same_value(last[f][1], v)}
        if theirs:
            edits.edit_fields(reader.client, id, theirs)
        return Outcome("written")

    return _guarded(reader.client, attempt)


def _guarded(client: Client, attempt: Callable[[], Outcome]) -> Outcome:
    try:
        return client.retry(attempt)
    except JiraError as error:
        return Outcome("failed", error=error)


class _TicketWriter:
    def __init__(self, mirror: Mirror, scene: Scene, write: Write) -> None:
        self.mirror, self.scene, self.write = mirror, scene, write
        self.client = mirror.reader.client
        self.record = write.record
        if write.values and write.record.comment is None:
            self.record = structs.replace(self.record, author=self.record.author or self.client.me)
        self.banned = {write.record.cited[id] for id in write.uncite}
        self.saved: list[Record] = []  # each version sent, which may have taken effect unseen
        self.settled: Record | None = None
        self.post_in_flight: JiraError | None = None

    def attempt(self) -> Outcome:
        snapshot = self.mirror.reader.read(self.write.ticket)
        if snapshot is None:
            return Outcome("gone")
        found = parse_record(snapshot.record)
        try:
            if found is None or found not in self.saved:
                rereads = self.write.action != "uncite"
                if found != self.write.before or (rereads and self.mirror.differs(snapshot)):
                    return Outcome("stale", found, snapshot)
                if self.write.values:
                    self._set_values(snapshot)
                    found = self.record
            assert found is not None
            if self.settled is None:
                self.settled = self._settle_comment(snapshot, found)
            if found != self.settled:
                self._save(self.settled)
        except JiraError as error:
            # Deleted or hidden meanwhile, or only its comment was: the next read tells which.
            error.transient |= error.status == 404
            raise
        return Outcome("written", self.settled)

    def take_out_rows(self) -> Outcome:
        snapshot = self.mirror.reader.read(self.write.ticket)
        found = parse_record(snapshot.record) if snapshot else None
        if snapshot is None or found is None:
            return Outcome("gone")
        if comment := find_comment(snapshot.comments, self.record, self.client.me):
            self._edit(snapshot, found, comment, markup.without_rows(comment.body, self.banned))
        return Outcome("written")

    def _set_values(self, snapshot: Snapshot) -> None:
        """Only those that change: sending one again could overwrite a person's, unnoticed."""
        held = snapshot.ticket.outputs
        if changed := {f: v for f, v in self.write.values.items() if v != held.get(f)}:
            self.saved.append(self.record)
            edits.edit_fields(self.client, self.write.ticket, changed, self.record)
        else:
            self._save(self.record)

    def _save(self, record: Record) -> None:
        self.saved.append(record)
        edits.save_record(self.client, self.write.ticket, record)

    def _settle_comment(self, snapshot: Snapshot, found: Record) -> Record:
        record, me, team = self.record, self.client.me, self.scene.team
        comment = find_comment(snapshot.comments, record, me)
        text = self._render(record.draft) if record.draft else None
        if comment is None and record.comment is None and text:
            if found.author != me:  # so that the comment can be found under a later account
                self.record = record = structs.replace(record, author=me)
                self._save(record)
            comment = self._post(snapshot, text)
            body, hands_off = text, False
        elif comment is None:
            gone = record.hands_off or record.comment is not None
            return structs.replace(record, cited={}, draft=None, hands_off=gone)
        else:
            hands_off = found.hands_off or edited_by_person(comment, me)
            trimmed = markup.without_rows(comment.body, self.banned)
            body = text if text and not hands_off else trimmed
            self._edit(snapshot, found, comment, body, team.comment_role if body == text else "")
        named = markup.cited_keys(body)
        known = self.scene.cases.by_id
        keys = record.cited | {
            id: known[id].key for id in (record.draft.rows if record.draft else ())
        }
        return structs.replace(
            record,
            cited={id: key for id, key in keys.items() if key in named},
            draft=None,
            comment=comment.id,
            author=comment.author,
            hands_off=hands_off,
        )

    def _edit(
        self, snapshot: Snapshot, found: Record, comment: Posted, body: str, role: str = ""
    ) -> None:
        if body == comment.body:
            return
        if edited_by_person(comment, self.client.me) and not found.hands_off:
            # The edit makes the bot the last editor, which would hide the person's.
            self._save(structs.replace(found, hands_off=True))
        internal = snapshot.ticket.service_desk
        comments.edit_comment(
            self.client, self.write.ticket, comment, body, role, internal=internal
        )

    def _post(self, snapshot: Snapshot, text: str) -> Posted:
        if self.post_in_flight:
            # Jira may yet carry it out, so this run only looks. The next one may send it again.
            raise self.post_in_flight
        try:
            role, internal = self.scene.team.comment_role, snapshot.ticket.service_desk
            return comments.post_comment(
                self.client, self.write.ticket, text, role, internal=internal
            )
        except JiraError as error:
            self.post_in_flight = error if error.in_flight else None
            raise

    def _render(self, draft: Draft) -> str:
        columns, rows = wording.table(draft, self.scene.finished, self.scene.team.target)
        cited = tuple(markup.Row(row[0], row[1:]) for row in rows)
        return markup.render(markup.Comment(draft.head, columns, cited, draft.foot))
