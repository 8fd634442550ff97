"""Finding and removing what the bot wrote. It is found in Jira, so no store is needed."""

from dataclasses import dataclass

from jira_effort_bot.job import apply, strays
from jira_effort_bot.job.mirror import Mirror
from jira_effort_bot.job.results import Step
from jira_effort_bot.job.run import LOCK_WAIT
from jira_effort_bot.job.session import Session
from jira_effort_bot.job.sync import Depth, sync
from jira_effort_bot.settings import Team
from jira_effort_bot.store.lock import team_lock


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
    others = {other.board for other in session.settings.teams} - {team.board}
    mine = {
        id: (mirror.tickets[id], record)
        for id, record in mirror.records.items()
        if id in mirror.tickets and record.board not in others
    }
    for ticket, record in strays.all_off_board(mirror):
        if record.board == team.board:
            mine[ticket.id] = ticket, record
    return [
        Written(
            id,
            ticket.key,
            len(apply.own_fields(ticket.outputs, record)),
            bool(record.comment or record.draft) and not record.hands_off,
        )
        for id, (ticket, record) in sorted(mine.items())
    ]
