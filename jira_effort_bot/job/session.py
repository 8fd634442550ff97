"""A login and the store, from which each team's mirror and model are made."""

from collections.abc import Collection, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from importlib import import_module
from typing import TYPE_CHECKING

from jira_effort_bot.credentials import Credentials
from jira_effort_bot.errors import InputError
from jira_effort_bot.job import strays
from jira_effort_bot.job.history import by_assignee, stated_profiles
from jira_effort_bot.job.mirror import Mirror
from jira_effort_bot.job.plan import Scene
from jira_effort_bot.job.records import Record
from jira_effort_bot.job.shelf import Shelf
from jira_effort_bot.model.cases import Cases
from jira_effort_bot.settings import Profiles, Settings, Team
from jira_effort_bot.store.database import Store, open_store
from jira_effort_bot.tickets import History, Sprint
from jira_effort_bot.tracker import boards, fields, people, search
from jira_effort_bot.tracker.boards import Board
from jira_effort_bot.tracker.client import Client
from jira_effort_bot.tracker.failures import JiraError
from jira_effort_bot.tracker.tickets import Statuses, TicketReader

if TYPE_CHECKING:
    from jira_effort_bot.model.estimator import Model


@dataclass
class Session:
    settings: Settings
    client: Client
    store: Store

    def __post_init__(self) -> None:
        self._statuses = Statuses(self.client)
        self._boards: dict[int, Board] = {}
        self._moved: dict[frozenset[str], dict[int, Record]] = {}  # by output fields
        self.synced: set[int] = set()  # the boards whose stored tickets are up to date

    @cached_property
    def fields(self) -> list[fields.Field]:
        return fields.list_fields(self.client)

    def board(self, team: Team) -> Board:
        if team.board not in self._boards:
            self._boards[team.board] = boards.read_board(self.client, team.board)
        return self._boards[team.board]

    def mirror(self, team: Team) -> Mirror:
        with ThreadPoolExecutor(1) as pool:
            board = pool.submit(self.board, team)
            mapping = fields.resolve_mapping(self.fields, board.result(), team)
        reader = TicketReader(self.client, mapping, self._statuses)
        return Mirror(Shelf(self.store, team.board), reader)

    def scene(self, team: Team, mirror: Mirror, open_sprints: list[Sprint]) -> Scene:
        profiles = stated_profiles(self.settings, team, mirror.shelf.profiles.get() or {})
        tickets = [mirror.tickets[id] for id in sorted(mirror.tickets)]
        return Scene(
            team=team,
            cases=Cases(History(tickets, mirror.sprints, profiles), team),
            open_sprints=open_sprints,
            records=dict(mirror.records),
            firsts=dict(mirror.firsts),
            fields=mirror.reader.mapping.output_ids,
            other_boards={other.board for other in self.settings.teams} - {team.board},
        )

    def refresh_profiles(self, team: Team, mirror: Mirror) -> tuple[bool, list[str]]:
        """Whether they changed, and warnings. A source that fails leaves what was known."""
        known = mirror.shelf.profiles.get() or {}
        found, warnings = {}, list[str]()
        if team.people and team.profiles != Profiles():
            tickets = mirror.tickets.values()
            projects = {ticket.project for ticket in tickets}
            assignees = {ticket.assignee for ticket in tickets} - {""}
            stated, warnings = people.read_profiles(self.client, team.profiles, projects, assignees)
            found = by_assignee(stated, tickets) | (known if warnings else {})
        if found != known:
            mirror.shelf.profiles.set(found)
        return found != known, warnings

    def adopt_strays(self, team: Team, mirror: Mirror) -> list[str]:
        """Keep the team's records that left with a clone or while the store was lost, so that
        their comments get cleared of cited tickets. Returns warnings.
        """
        outputs = frozenset(field.id for field in mirror.reader.mapping.all_outputs())
        try:
            if outputs not in self._moved:
                self._moved[outputs] = strays.lately_moved(mirror)
        except JiraError as error:
            return [f"The search for tickets that were moved off the board failed. {error}"]
        unknown = self._moved[outputs].keys() - mirror.records.keys() - mirror.tickets.keys()
        found = {id: self._moved[outputs][id] for id in unknown}
        mirror.keep_records({id: r for id, r in found.items() if r.board == team.board and r.cited})
        return []

    @contextmanager
    def importing_model(self, team: Team) -> Iterator[None]:
        """The libraries take a second to import, so that is done while Jira is waited for."""
        names = ["jira_effort_bot.model.estimator"]
        if Shelf(self.store, team.board).state.get() is None:
            names.append("sklearn.tree")  # later runs mostly reuse the saved trees
        with ThreadPoolExecutor(1) as pool:
            pool.map(import_module, names)
            yield

    def model(self, scene: Scene) -> "Model":
        from jira_effort_bot.model.estimator import learn

        team = scene.team
        return learn(scene.cases.finished(), team.target, team.method, self.store.model(team.board))

    def keep_model(self, team: Team, model: "Model") -> None:
        if (saved := model.dump()) != self.store.model(team.board):
            self.store.put_model(team.board, saved)

    def owned_elsewhere(self, team: Team, ids: Collection[int]) -> set[int]:
        """Where boards overlap, the first team in the settings owns the ticket."""
        taken: set[int] = set()
        for earlier in self.settings.teams[: self.settings.teams.index(team)] if ids else ():
            held = self.store.held(earlier.board, ids)
            if earlier.board not in self.synced:
                try:
                    held = search.matching(self.client, self.board(earlier).filter, ids)
                except (InputError, JiraError) as error:
                    # A broken team holds up no other, but a passing fault decides nothing.
                    if isinstance(error, JiraError) and error.transient:
                        raise
            taken |= held
        return taken


@contextmanager
def open_session(settings: Settings, credentials: Credentials) -> Iterator[Session]:
    with open_store(settings.store) as store, Client(credentials, settings) as client:
        yield Session(settings, client, store)
