"""What a team really records, judged from a sample of its board."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

from msgspec import structs

from jira_effort_bot.errors import InputError
from jira_effort_bot.job.plan import Scene, find_needs
from jira_effort_bot.model.results import better_target
from jira_effort_bot.settings import FieldChoice, Fields, Learning, Team
from jira_effort_bot.setup.board_view import BoardView, Sample
from jira_effort_bot.tickets import Target, Ticket
from jira_effort_bot.tracker import boards, search
from jira_effort_bot.tracker.fields import (
    TEAM_MANAGED_POINTS_TYPE,
    ByProject,
    Field,
    board_points,
    resolve_mapping,
)

PREDICTOR_TYPES = ("option", "option-with-child", "team")
MOST_PREDICTORS = 200
WELL_FILLED = 0.3


@dataclass(frozen=True)
class Fill:
    """The share of tickets on which a field has a value. None where there is no such ticket."""

    name: str
    finished: float | None
    planned: float | None


@dataclass
class Discovery:
    view: BoardView
    points_wish: Field | None = None  # the points field, where the admin has named it

    @cached_property
    def points_candidates(self) -> list[Field]:
        """The board's own first."""
        alike = (
            field
            for field in self._custom_fields
            if field.type == "number"
            and (field.custom_type == TEAM_MANAGED_POINTS_TYPE or "point" in field.name.casefold())
        )
        own = (f for f in board_points(self.view.fields, self.view.board) if f.type == "number")
        return list(dict.fromkeys((*filter(None, [self.points_wish]), *own, *alike)))

    @cached_property
    def sample(self) -> Sample:
        view = self.view
        bare = Team(name="new", board=view.id, suggest="never", fields=Fields(output=""))
        extra = (*self.points_candidates, *self._predictor_candidates)
        mapping = resolve_mapping(view.fields, view.board, bare)
        return view.sample(structs.replace(mapping, extra=extra, points={}, people=False))

    @cached_property
    def predictors(self) -> list[Field]:
        """Choice fields that the team fills in, the best filled first."""
        shares = {field: self.fill(field).finished or 0 for field in self._predictor_candidates}
        return sorted((f for f in shares if shares[f] >= WELL_FILLED), key=lambda f: -shares[f])[:8]

    def fills(self) -> list[Fill]:
        return [
            self._fill("Time logged", lambda ticket: bool(ticket.spent or ticket.spent_total)),
            self._fill("Original estimate", lambda ticket: bool(ticket.estimate)),
            *map(self.fill, (*self.points_candidates, *self.predictors)),
        ]

    def fill(self, field: Field) -> Fill:
        return self._fill(str(field), lambda ticket: field.id in ticket.extras)

    def points_in_use(self, project: str) -> list[Field]:
        """The board's own field if the project fills it in; otherwise each that it does."""
        tickets = [t for t in (*self.sample.finished, *self.sample.planned) if t.project == project]
        used = [f for f in self.points_candidates if any(f.id in t.extras for t in tickets)]
        return [field for field in used if field.id == self.view.board.estimation] or used

    def named_like(self, word: str) -> Field | None:
        """The one predictor with that word in its name, as in "Product area"."""
        found = [f for f in self.predictors if re.search(rf"\b{word}\b", f.name, re.IGNORECASE)]
        return found[0] if len(found) == 1 else None

    def target(self, points: ByProject) -> Target:
        """Hours are the truer measure, unless far fewer tickets have them than have points."""

        def with_points(ticket: Ticket) -> Ticket:
            field = points.get(ticket.project)
            value = ticket.extras.get(field.id) if field else None
            return structs.replace(ticket, points=value if isinstance(value, float) else None)

        sample = self.sample
        sample = Sample([*map(with_points, sample.finished)], [], sample.all_finished, [])
        timed, sized = (
            sample.scaled(len(sample.cases(Learning(target=target, people=False)).usable()))
            for target in ("hours", "points")
        )
        if not timed and not sized:
            return "points" if self.view.board.estimation.startswith("customfield_") else "hours"
        return better_target(timed, sized)

    def spelled(self, field: Field) -> str:
        """Its name where that can mean nothing else, and otherwise its id."""
        name = field.name.strip()
        alike = [
            f for f in self.view.fields if name.casefold() in (f.name.strip().casefold(), f.id)
        ]
        reads_as_id = re.fullmatch(r"(customfield_)?\d+|cf\[\d+]|", name, re.IGNORECASE)
        return name if len(alike) == 1 and name.isprintable() and not reads_as_id else field.id

    def choice(self, by_project: ByProject, *, whole: bool) -> FieldChoice:
        """One name if it serves the `whole` board, and otherwise a table by project."""
        names = {project: self.spelled(field) for project, field in by_project.items()}
        return next(iter(names.values())) if whole and len(set(names.values())) == 1 else names

    @cached_property
    def _custom_fields(self) -> list[Field]:
        return [f for f in self.view.fields if f.custom_type and self.view.may_use(f)]

    @cached_property
    def _predictor_candidates(self) -> list[Field]:
        return [f for f in self._custom_fields if f.type in PREDICTOR_TYPES][:MOST_PREDICTORS]

    def _fill(self, name: str, has: Callable[[Ticket], bool]) -> Fill:
        def share(tickets: list[Ticket]) -> float | None:
            counted = [has(ticket) for ticket in tickets if ticket.level == "standard"]
            return sum(counted) / len(counted) if counted else None

        return Fill(name, share(self.sample.finished), share(self.sample.planned))


def first_run(view: BoardView, team: Team, earlier: Sequence[Team]) -> tuple[Sample, int]:
    """A sample under the team's mapping, and how many tickets the job's own rules would pick."""
    mapping = resolve_mapping(view.fields, view.board, team)
    sample = view.sample(mapping)
    scene = Scene(
        team=team,
        cases=sample.cases(team),
        open_sprints=view.open_sprints,
        records={},
        firsts={},
        fields=mapping.output_ids,
        other_boards=(),
    )
    ids = {need.case.id for need in find_needs(scene)}
    for other in earlier if ids else ():
        try:
            ids -= search.matching(
                view.client, boards.read_board(view.client, other.board).filter, ids
            )
        except InputError:
            continue  # a team whose board is gone owns nothing
    return sample, len(ids)
