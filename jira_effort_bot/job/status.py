"""Each team's state from the store alone: no Jira, no model."""

from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct

from jira_effort_bot.job.results import ClosedSprint, Outlook, PlannedSprint, Review, TeamRun
from jira_effort_bot.job.shelf import Shelf
from jira_effort_bot.model.results import TrackRecord
from jira_effort_bot.settings import Settings, Team
from jira_effort_bot.store.database import Store, open_store
from jira_effort_bot.tickets import Target


class TeamStatus(Struct, frozen=True, kw_only=True):
    team: str
    board: int
    target: Target
    last_good_run: float | None = None
    runs: list[TeamRun] = []  # newest first
    stuck: int = 0  # tickets that Jira refuses
    held_back: str | None = None
    sprints: list[PlannedSprint] = []
    last_closed: ClosedSprint | None = None
    track_record: TrackRecord | None = None


def read_status(settings: Settings, teams: Sequence[Team], runs: int = 5) -> list[TeamStatus]:
    if not Path(settings.store).exists():
        return [TeamStatus(team=team.name, board=team.board, target=team.target) for team in teams]
    with open_store(settings.store) as store:
        return [_team_status(store, team, runs) for team in teams]


def _team_status(store: Store, team: Team, runs: int) -> TeamStatus:
    shelf = Shelf(store, team.board)
    outlook, review = shelf.outlook.get() or Outlook(), shelf.review.get() or Review()
    return TeamStatus(
        team=team.name,
        board=team.board,
        target=team.target,
        last_good_run=store.last_good_run(team.board),
        runs=store.runs(team.board, TeamRun, runs),
        stuck=len(shelf.stuck.all()),
        held_back=outlook.held_back,
        sprints=outlook.sprints,
        last_closed=review.last_closed,
        track_record=review.track_record,
    )
