"""The plain types that every part shares. Times are epoch seconds and effort is in hours."""

from typing import Literal

from msgspec import Struct

Target = Literal["hours", "points"]
Method = Literal["knn", "paper"]
Level = Literal["epic", "standard", "subtask"]
Status = Literal["todo", "doing", "done"]
SprintState = Literal["future", "active", "closed"]
ChangedField = Literal[
    "estimate", "points", "spent", "assignee", "type", "priority", "status", "sprints"
]
# A mapped predictor: a number, free text, or the chosen options of a list, user or team field.
Extra = float | str | tuple[str, ...]

DAY = 86_400
MAX_DESCRIPTION = 2_000


class Sprint(Struct, frozen=True):
    id: int
    name: str
    state: SprintState
    start: int | None = None
    end: int | None = None  # when it was really closed; exports do not say


class Change(Struct, frozen=True, array_like=True, gc=False):
    """One changelog entry, with values in the form of the Ticket attribute that it names."""

    at: int
    field: ChangedField
    before: float | str | tuple[int, ...] | None
    after: float | str | tuple[int, ...] | None


class Ticket(Struct, frozen=True, kw_only=True, omit_defaults=True, gc=False):
    """A ticket as it stands now."""

    id: int
    key: str
    project: str
    created: int
    updated: float = 0
    resolved: int | None = None
    summary: str = ""
    description: str = ""  # its first MAX_DESCRIPTION characters
    type: str = ""
    level: Level = "standard"
    parent: int | None = None
    status: Status = "todo"
    resolution: str = ""
    priority: str = ""
    assignee: str = ""  # account id, user key, or the name in an export
    assignee_names: tuple[str, ...] = ()  # what else people.csv may call the assignee
    reporter: str = ""
    components: tuple[str, ...] = ()
    labels: tuple[str, ...] = ()
    area: str = ""
    activity: str = ""
    extras: dict[str, Extra] = {}
    estimate: float | None = None
    spent: float | None = None
    points: float | None = None
    # Totals with sub-tasks, which may themselves be missing from the data.
    spent_total: float | None = None
    estimate_total: float | None = None
    sprints: tuple[int, ...] = ()
    restricted: bool = False  # has a security level
    service_desk: bool = False
    outputs: dict[str, float] = {}  # what the bot's fields hold: output, low, high, risk
    changes: tuple[Change, ...] = ()  # oldest first


class Profile(Struct, frozen=True, kw_only=True, omit_defaults=True, gc=False):
    """The paper's six predictors about a person. Experience is in years."""

    role: str = ""
    seniority: str = ""
    total_experience: float | None = None
    company_experience: float | None = None
    projects: float | None = None
    competence: float | None = None  # from 0 to 1, where 1 is every estimate exactly met


class History(Struct, frozen=True):
    """All that is known of one team."""

    tickets: list[Ticket]
    sprints: dict[int, Sprint]
    # What Jira or people.csv states, by case-folded id or name. The rest is derived.
    profiles: dict[str, Profile] = {}


class Case(Struct, kw_only=True, gc=False):
    """A ticket as it stood when planned, with its sub-tasks rolled in and, once done, its outcome.

    For the target `points`, `estimate` and `points` are None and `actual` is in points.
    """

    id: int
    key: str
    project: str = ""
    created: int = 0
    period: int = 0  # the id of its first sprint
    planned: int = 0  # when that sprint began
    known: int = 0  # from when its outcome may be learned; 0 while it is open
    summary: str = ""
    description: str = ""
    type: str = ""
    priority: str = ""
    parent: int | None = None
    assignee: str = ""
    own: bool | None = None  # the assignee is the reporter
    profile: Profile = Profile()
    components: tuple[str, ...] = ()
    labels: tuple[str, ...] = ()
    area: str = ""
    activity: str = ""
    extras: dict[str, Extra] = {}
    estimate: float | None = None
    points: float | None = None
    actual: float | None = None
    started: bool = False
    carried: float = 0.0  # open tickets: hours logged before their current sprint began
