"""From the field names in a team's settings to this site's fields."""

import difflib
from collections.abc import Sequence
from typing import Any

from msgspec import Struct

from jira_effort_bot.errors import InputError
from jira_effort_bot.settings import FieldChoice, Team
from jira_effort_bot.tracker.boards import Board
from jira_effort_bot.tracker.client import API, Client

OUTPUT_ROLES = ("output", "low", "high", "risk")
SPRINT_TYPE = "com.pyxis.greenhopper.jira:gh-sprint"
TEAM_MANAGED_POINTS_TYPE = "com.pyxis.greenhopper.jira:jsw-story-points"
NUMBER_TYPE = "com.atlassian.jira.plugin.system.customfieldtypes:float"
# These tell the outcome, or the estimate as it stands after the fact.
OUTCOME_FIELDS = frozenset(
    {"resolution", "resolutiondate", "status", "statusCategory", "updated", "comment", "worklog"}
    | {"timespent", "timeestimate", "timeoriginalestimate", "timetracking", "workratio", "progress"}
    | {"aggregatetimespent", "aggregatetimeestimate", "aggregatetimeoriginalestimate"}
    | {"aggregateprogress"}
)
ANY_PROJECT = ""


class Field(Struct, frozen=True):
    id: str
    name: str
    type: str  # of its value, or of each of its values
    custom_type: str  # empty for a system field
    project_id: str  # where it belongs to one team-managed project
    jql_names: tuple[str, ...] = ()  # unlike `name`, not translated for the account

    def __str__(self) -> str:
        return f'"{self.name}" ({self.id})'


ByProject = dict[str, Field]


class Mapping(Struct, frozen=True, kw_only=True):
    """What to read from a team's tickets, and where to write."""

    sprint: Field
    points: ByProject = {}
    area: Field | None = None
    activity: Field | None = None
    extra: tuple[Field, ...] = ()
    outputs: dict[str, ByProject] = {}  # by role
    people: bool = True

    def points_field(self, project: str) -> Field | None:
        return self.points.get(project) or self.points.get(ANY_PROJECT)

    def output_ids(self, project: str) -> dict[str, str]:
        """For each role, the field to write on that project's tickets."""
        found = {r: by.get(project) or by.get(ANY_PROJECT) for r, by in self.outputs.items()}
        return {role: field.id for role, field in found.items() if field}

    def all_outputs(self) -> list[Field]:
        return list({f.id: f for by in self.outputs.values() for f in by.values()}.values())

    def inputs(self) -> list[Field]:
        return [field for field in (self.area, self.activity, *self.extra) if field]


def parse_field(body: dict[str, Any]) -> Field:
    schema = body.get("schema") or {}
    return Field(
        id=body["id"],
        name=body.get("name") or body["id"],
        type=schema.get("items") or schema.get("type", ""),
        custom_type=schema.get("custom", ""),
        project_id=str(body.get("scope", {}).get("project", {}).get("id", "")),
        jql_names=tuple(sorted(body.get("clauseNames") or ())),
    )


def list_fields(client: Client) -> list[Field]:
    return [parse_field(body) for body in client.get(f"{API}/field", shape=list[dict[str, Any]])]


def named(fields: Sequence[Field], name: str, board: Board) -> list[Field]:
    """The fields that an id or a display name can mean on this board."""
    wanted = name.strip().casefold()
    if by_id := [field for field in fields if field.id.casefold() == wanted]:
        return by_id
    matches = [field for field in fields if field.name.strip().casefold() == wanted]
    own = [f for f in matches if f.project_id and f.project_id == board.project_id]
    return own or [field for field in matches if not field.project_id] or matches


def resolve_field(fields: Sequence[Field], setting: str, name: str, board: Board) -> Field:
    matches = named(fields, name, board)
    if len(matches) > 1:
        raise InputError(
            f'`fields.{setting}`: {len(matches)} fields are called "{name}". '
            f"Name one by id: {', '.join(f'{f.id} ({f.type})' for f in matches)}."
        )
    if not matches:
        names = {field.name.casefold(): field for field in fields}
        near = difflib.get_close_matches(name.casefold(), names, n=1)
        hint = f" Did you mean {names[near[0]]}?" if near else ""
        if setting == "output":
            hint += " To create it, run `jira-effort-bot init --create-field`."
        raise InputError(f'`fields.{setting}`: this account sees no field called "{name}".{hint}')
    return matches[0]


def board_points(fields: Sequence[Field], board: Board) -> list[Field]:
    """The board's own points field or, where it estimates otherwise, the usual one."""
    if own := [f for f in fields if f.id == board.estimation and f.custom_type]:
        return own
    if board.type == "simple":
        return [field for field in fields if field.custom_type == TEAM_MANAGED_POINTS_TYPE]
    return [field for field in named(fields, "Story Points", board) if field.type == "number"]


def resolve_mapping(fields: Sequence[Field], board: Board, team: Team) -> Mapping:
    """Raises InputError for a mapping that is unknown, ambiguous or unsafe."""

    def one(setting: str, name: str) -> Field | None:
        field = resolve_field(fields, setting, name, board) if name else None
        return None if field and field.type == "user" and not team.people else field

    def by_project(setting: str, choice: FieldChoice) -> ByProject:
        names = {ANY_PROJECT: choice} if isinstance(choice, str) else choice
        return {
            ANY_PROJECT if key == "*" else key.upper(): resolve_field(fields, setting, name, board)
            for key, name in names.items()
            if name
        }

    sprint = next((field for field in fields if field.custom_type == SPRINT_TYPE), None)
    if sprint is None:
        raise InputError("This account sees no Sprint field. Give it access to Jira Software.")
    chosen = team.fields
    points = by_project("points", chosen.points)
    if not points and len(usual := board_points(fields, board)) == 1:
        points = {ANY_PROJECT: usual[0]}
    outputs = {}
    for role in OUTPUT_ROLES:
        choice = getattr(chosen, role)
        # A team may keep a track record before its field exists.
        optional = team.suggest == "never" and isinstance(choice, str)
        if choice and not (optional and not named(fields, choice, board)):
            outputs[role] = by_project(role, choice)
    mapping = Mapping(
        sprint=sprint,
        points=points,
        area=one("area", chosen.area),
        activity=one("activity", chosen.activity),
        extra=tuple(filter(None, (one("extra", name) for name in chosen.extra))),
        outputs=outputs,
        people=team.people,
    )
    _check_inputs(mapping, team)
    _check_outputs(mapping, board, team)
    return mapping


def _check_inputs(mapping: Mapping, team: Team) -> None:
    if team.target == "points" and not mapping.points:
        raise InputError("The board names no story points field. Set `fields.points`.")
    for field in mapping.points.values():
        if field.type != "number" or not field.custom_type:
            raise InputError(f"`fields.points`: {field} is not a custom number field.")
    for field in mapping.inputs():
        if field.id in OUTCOME_FIELDS or field in (mapping.sprint, *mapping.points.values()):
            raise InputError(
                f"{field} cannot be a predictor: its final value gives the outcome away. "
                "Remove it from `fields`."
            )


def _check_outputs(mapping: Mapping, board: Board, team: Team) -> None:
    if team.suggest != "never" and not mapping.outputs.get("output"):
        raise InputError("`fields.output` is empty. Name a number field for the suggestion.")
    roles: dict[str, str] = {}
    for role, by_project in mapping.outputs.items():
        for field in by_project.values():
            remedy = 'Give the bot a number field of its own, such as "Suggested effort".'
            if is_team_estimate(field, board) or field in mapping.points.values():
                raise InputError(f"`fields.{role}`: {field} is the team's own estimate. {remedy}")
            if field.custom_type != NUMBER_TYPE:
                raise InputError(f"`fields.{role}`: {field} is no custom number field. {remedy}")
            if field in mapping.inputs() or roles.setdefault(field.id, role) != role:
                raise InputError(f"`fields.{role}`: {field} is mapped twice. {remedy}")


def is_team_estimate(field: Field, board: Board) -> bool:
    names = {name.strip().casefold() for name in (field.name, *field.jql_names)}
    return (
        field.id == board.estimation
        or field.custom_type == TEAM_MANAGED_POINTS_TYPE
        or not names.isdisjoint(("story points", "story point estimate"))
        or (field.id in OUTCOME_FIELDS and "time" in field.id)
    )
