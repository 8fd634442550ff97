"""What a site is made of. Times are epoch milliseconds, and time spent is in seconds."""

from typing import Any, Literal

from msgspec import Struct

Flavor = Literal["cloud", "datacenter"]
Category = Literal["new", "indeterminate", "done"]
BoardType = Literal["scrum", "simple", "kanban"]

# The two security levels. Every account may see the first, and none the second.
RESTRICTED = "Team only"
HIDDEN = "Managers only"

# Each permission, and whether an ordinary account has it. An admin has them all.
PERMISSIONS = {
    "BROWSE_PROJECTS": True,
    "CREATE_ISSUES": True,
    "EDIT_ISSUES": True,
    "ADD_COMMENTS": True,
    "EDIT_OWN_COMMENTS": True,
    "DELETE_OWN_COMMENTS": True,
    "EDIT_ALL_COMMENTS": False,
    "DELETE_ALL_COMMENTS": False,
    "ADMINISTER_PROJECTS": False,
    "USER_PICKER": True,
    "ADMINISTER": False,
}


class User(Struct, kw_only=True):
    name: str  # the user name, by which the Python API and all other records know the account
    id: str  # the account id on Cloud, the user key on Data Center
    display_name: str
    email: str
    token: str = ""
    scoped: bool = False  # the token works only through Cloud's gateway
    admin: bool = False
    active: bool = True
    time_zone: str = "America/New_York"
    # Departures from the defaults, by permission and project key ("" for every project).
    permissions: dict[tuple[str, str], bool] = {}
    properties: dict[str, Any] = {}


class Screen(Struct):
    id: int
    name: str
    fields: set[str] = set()  # the custom ones


class Project(Struct, kw_only=True):
    id: int
    key: str
    name: str
    screen: Screen
    team_managed: bool = False
    service_desk: bool = False
    # The members of each role, as user names and group names.
    roles: dict[str, list[str]] = {}
    last_number: int = 0


class Field(Struct, kw_only=True):
    id: str
    name: str
    kind: str  # a key of fields.CUSTOM_KINDS, or "system"
    schema: dict[str, Any]
    clauses: tuple[str, ...] = ()  # its names in JQL
    projects: set[str] | None = None  # its context; None is every company-managed project
    types: set[str] | None = None  # None is every issue type
    scope: Project | None = None  # the team-managed project that owns it

    @property
    def custom(self) -> bool:
        return self.kind != "system"


class Status(Struct):
    id: int
    name: str
    category: Category
    editable: bool = True


class Board(Struct, kw_only=True):
    id: int
    name: str
    type: BoardType
    project: str
    filter: int
    estimation: str | None  # a field id
    has_sprints: bool


class Filter(Struct):
    id: int
    name: str
    jql: str
    shared: bool = True


class Sprint(Struct, kw_only=True):
    id: int
    name: str
    board: int
    created: int
    state: Literal["future", "active", "closed"] = "future"
    goal: str = ""
    start: int | None = None
    end: int | None = None  # as planned
    completed: int | None = None


class Comment(Struct, kw_only=True):
    id: int
    author: str
    editor: str
    body: str
    created: int
    updated: int
    visibility: dict[str, str] | None = None
    properties: dict[str, Any] = {}

    @property
    def internal(self) -> bool:
        """Whether a service project's customers are kept from it."""
        setting = self.properties.get("sd.public.comment")
        return isinstance(setting, dict) and setting.get("internal") in (True, "true")


class Entry(Struct, gc=False):
    """One changelog entry. An item is a field id with its values before and after."""

    id: int
    at: int
    author: str
    items: tuple[tuple[str, Any, Any], ...]


class Issue(Struct, gc=False):
    """`fields` holds plain values by field id: names, user names, numbers, tuples, or None."""

    id: int
    fields: dict[str, Any]
    changelog: tuple[Entry, ...] = ()  # oldest first
    comments: tuple[Comment, ...] = ()
    subtasks: tuple[int, ...] = ()
    properties: dict[str, Any] = {}

    @property
    def key(self) -> str:
        return str(self.fields["issuekey"])

    @property
    def project(self) -> str:
        return str(self.fields["project"])
