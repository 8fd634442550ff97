"""One ticket's suggestion and its neighbours. Nothing is written to Jira."""

import re
from bisect import bisect_left
from collections.abc import Sequence

from msgspec import Struct

from jira_effort_bot.errors import BotError, InputError
from jira_effort_bot.job import wording
from jira_effort_bot.job.plan import Scene
from jira_effort_bot.job.records import OPT_OUT_LABEL, is_persons
from jira_effort_bot.job.session import Session
from jira_effort_bot.job.sync import Depth, sync
from jira_effort_bot.model.estimator import learn
from jira_effort_bot.settings import Team
from jira_effort_bot.store.lock import Busy, team_lock
from jira_effort_bot.tickets import Target, Ticket


class Neighbour(Struct, frozen=True):
    key: str
    summary: str
    weight: float
    estimate: float | None
    actual: float | None


class Explanation(Struct, frozen=True, kw_only=True):
    key: str
    summary: str
    team: str
    target: Target
    team_estimate: float | None
    suggestion: float
    low: float
    high: float
    expected: float
    overrun_risk: float | None
    notes: list[str]
    neighbours: list[Neighbour]


def explain_ticket(session: Session, teams: Sequence[Team], key: str) -> Explanation:
    """`key` may be in any letter case, an old key, or the ticket's address."""
    match = re.search(r"([A-Z][A-Z0-9_]*-\d+)/?(?:[?#].*)?$", key.strip().upper())
    if match is None:
        raise InputError(f'"{key}" is no ticket key. Use the form PAY-123.')
    key = match[1]
    likely = session.store.boards_with(key)
    for team in sorted(teams, key=lambda team: team.board not in likely):
        mirror = session.mirror(team)
        snapshot = mirror.reader.read(key)
        if snapshot is None:
            raise InputError(f"{key} does not exist, or this account cannot see it.")
        try:
            with team_lock(session.settings.store, team.board, 0, session.client.stop):
                synced = sync(mirror, session.board(team), Depth(look=True))
                if synced.swept:
                    session.refresh_profiles(team, mirror)
        except Busy:
            pass  # the run at work keeps the store fresh
        if snapshot.ticket.id in mirror.tickets:
            mirror.tickets[snapshot.ticket.id] = snapshot.ticket
            return _explain(session, session.scene(team, mirror, []), snapshot.ticket)
    raise InputError(f"{key} is on none of the boards in the settings.")


def _explain(session: Session, scene: Scene, ticket: Ticket) -> Explanation:
    team = scene.team
    if not scene.cases.at_level(ticket):
        level = "sub-tasks" if team.level == "subtask" else "tickets that are no epic or sub-task"
        raise InputError(f'{ticket.key} gets no suggestion: team "{team.name}" sizes {level}.')
    notes = _standing(scene, ticket)
    if case := scene.finished.get(ticket.id):
        finished = scene.cases.finished()
        earlier = finished[: bisect_left(finished, case.planned, key=lambda case: case.known)]
        model = learn(earlier, team.target, team.method)
        [suggestion] = model.predict([case])
        outcome = wording.effort(case.actual, team.target)
        notes.append(f"It is finished ({outcome}), so this is a replay from before its sprint.")
    else:
        [case] = scene.cases.planned([ticket])
        model = session.model(scene)
        [suggestion] = model.predict([case])
        session.keep_model(team, model)
    if suggestion is None:
        raise BotError(f"There is no suggestion for {ticket.key}. {model.held_back or ''}".strip())
    used = (scene.finished[id] for id in suggestion.neighbours)
    return Explanation(
        key=ticket.key,
        summary=ticket.summary,
        team=team.name,
        target=team.target,
        team_estimate=case.estimate,
        suggestion=suggestion.value,
        low=suggestion.low,
        high=suggestion.high,
        expected=suggestion.expected,
        overrun_risk=suggestion.overrun_risk,
        notes=[wording.basis_line(case, suggestion, team.target), *notes],
        neighbours=[
            Neighbour(other.key, other.summary, weight, other.estimate, other.actual)
            for other, weight in zip(used, suggestion.weights, strict=True)
        ],
    )


def _standing(scene: Scene, ticket: Ticket) -> list[str]:
    """Why Jira may show something else."""
    notes = []
    field = scene.fields(ticket.project).get("output", "")
    value = ticket.outputs.get(field)
    if is_persons(field, value, scene.records.get(ticket.id), ticket.id):
        notes.append("A person has changed the field in Jira, so the bot leaves it alone.")
    elif value is not None:
        notes.append(f"The field in Jira holds {value:g}; new history alone does not change it.")
    if OPT_OUT_LABEL in map(str.casefold, ticket.labels):
        notes.append(f"The label {OPT_OUT_LABEL} opts it out.")
    return notes
