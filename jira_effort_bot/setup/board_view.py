"""A board as `init` and `check` see it: read on demand, sampled, and never stored."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

from jira_effort_bot.model.cases import Cases
from jira_effort_bot.settings import Learning
from jira_effort_bot.tickets import History, Sprint, Ticket
from jira_effort_bot.tracker import boards, fields, survey
from jira_effort_bot.tracker.boards import Board
from jira_effort_bot.tracker.client import Client
from jira_effort_bot.tracker.fields import Field, Mapping
from jira_effort_bot.tracker.survey import Kind
from jira_effort_bot.tracker.tickets import Statuses, TicketReader

SAMPLE = 300


@dataclass(frozen=True)
class Sample:
    """The newest finished tickets of closed sprints, and every planned one."""

    finished: list[Ticket]
    planned: list[Ticket]
    all_finished: int
    open_sprints: list[Sprint]

    @property
    def is_whole(self) -> bool:
        return len(self.finished) >= self.all_finished

    def cases(self, rules: Learning) -> Cases:
        tickets = [*self.finished, *self.planned]
        sprints = {id: Sprint(id, "", "closed") for t in tickets for id in t.sprints}
        sprints |= {sprint.id: sprint for sprint in self.open_sprints}
        return Cases(History(tickets, sprints), rules)

    def scaled(self, number: int) -> int:
        """From a count among the sampled finished tickets to one among them all."""
        return number if self.is_whole else number * self.all_finished // (len(self.finished) or 1)


@dataclass
class BoardView:
    client: Client
    id: int
    subtasks: bool = False

    @cached_property
    def board(self) -> Board:
        return boards.read_board(self.client, self.id)

    @cached_property
    def fields(self) -> list[Field]:
        return fields.list_fields(self.client)

    @cached_property
    def open_sprints(self) -> list[Sprint]:
        return boards.list_sprints(self.client, self.id, closed_too=False)

    @cached_property
    def projects(self) -> dict[str, list[Kind]]:
        """The kinds of ticket that can get a suggestion, by project key."""
        by_project = defaultdict(list)
        for kind in survey.ticket_kinds(self.client, self.board, subtasks=self.subtasks):
            by_project[kind.project].append(kind)
        return dict(by_project)

    @cached_property
    def planned_ids(self) -> set[int]:
        return survey.planned_ids(self.client, self.board)

    def may_use(self, field: Field) -> bool:
        """False for a field of some other team-managed project."""
        ours = (kinds[0].project_id for kinds in self.projects.values())
        return field.project_id in ("", self.board.project_id, *ours)

    def sample(self, mapping: Mapping) -> Sample:
        newest = survey.newest_finished(self.client, self.board, SAMPLE)
        reader = TicketReader(self.client, mapping, Statuses(self.client))
        fetched = [s.ticket for batch in reader.fetch(newest | self.planned_ids) for s in batch]
        return Sample(
            finished=[ticket for ticket in fetched if ticket.id in newest],
            planned=[ticket for ticket in fetched if ticket.id not in newest],
            all_finished=survey.count_finished(self.client, self.board),
            open_sprints=self.open_sprints,
        )
