"""Finding and removing what the bot wrote. It is found in Jira, so no store is needed."""

from dataclasses import dataclass

from jira_effort_bot.job import apply
from jira_effort_bot.job.mirror import Mirror
from jira_effort_bot.job.records import parse_record
from jira_effort_bot.job.results import Step
from jira_effort_bot.job.run import LOCK_WAIT
from jira_effort_bot.job.session import Session
from jira_effort_bot.job.sync import Depth, sync
from jira_effort_bot.settings import Team
from jira_effort_bot.store.lock import team_lock
from jira_effort_bot.tracker import search


@dataclass(frozen=True)
class Written:
    id: int
    key: str
    values: int  # fields that still hold the bot's value
    comment: bool  # it has a comment that, as far as the record knows, nobody has touched


def find_written(session: Session, team: Team) -> list[Written]:
    with team_lock(session.settings.store, team.board, LOCK_WAIT, session.client.stop):
        return _find(session, team, session.mirror(team))


def remove_written(session: Session, team: Team) -> list[Step]:
    """Looks again first: a run may have written more since the preview."""
    with team_lock(session.settings.store, team.board, LOCK_WAIT, session.client.stop):
        mirror = session.mirror(team)
        found = _find(session, team, mirror)
        outcomes = session.client.map(lambda w: apply.undo_ticket(mirror.reader, w.id), found)
        steps = []
        for written, outcome in zip(found, outcomes, strict=True):
            step = Step(key=written.key, action="undo", result="written")
            if outcome.error:
                step.result, step.reason = "failed", str(outcome.error)
            else:
                mirror.keep_records({written.id: None})
            steps.append(step)
        return steps


def _find(session: Session, team: Team, mirror: Mirror) -> list[Written]:
    sync(mirror, session.board(team), Depth(sweep=True))
    reader, client = mirror.reader, session.client
    others = {other.board for other in session.settings.teams} - {team.board}
    mine = {
        id: (mirror.tickets[id], record)
        for id, record in mirror.records.items()
        if id in mirror.tickets and record.board not in others
    }
    # Tickets that have left the board still carry what the bot wrote.
    filled = search.filled_ids(client, (field.id for field in reader.mapping.all_outputs()))
    for batch in reader.fetch((filled | mirror.records.keys()) - mirror.tickets.keys()):
        values = client.map(
            lambda s: s.record if s.record_read else reader.read_record(s.ticket.id), batch
        )
        for snapshot, record in zip(batch, map(parse_record, values), strict=True):
            if record and record.board == team.board:
                mine[snapshot.ticket.id] = snapshot.ticket, record
    return [
        Written(
            id,
            ticket.key,
            len(apply.own_fields(ticket.outputs, record)),
            bool(record.comment or record.draft) and not record.hands_off,
        )
        for id, (ticket, record) in sorted(mine.items())
    ]
