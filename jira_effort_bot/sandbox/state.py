"""A site's data, its look-ups and permissions, and the three ways in which a ticket changes."""

import threading
from collections.abc import Callable
from functools import wraps
from itertools import count
from typing import Any, Concatenate, ParamSpec, TypeVar

from jira_effort_bot.sandbox.clock import Clock
from jira_effort_bot.sandbox.fields import system_fields
from jira_effort_bot.sandbox.index import Index
from jira_effort_bot.sandbox.records import (
    HIDDEN,
    PERMISSIONS,
    Board,
    Comment,
    Entry,
    Field,
    Filter,
    Flavor,
    Issue,
    Project,
    Screen,
    Sprint,
    Status,
    User,
)

Ref = Issue | str | int  # a ticket, its key (an old one too) or its id


class State:
    def __init__(self, flavor: Flavor) -> None:
        self.flavor = flavor
        self.cloud = flavor == "cloud"
        self.clock = Clock()
        self.lock = threading.RLock()
        self.generated = False

        # What differs between real sites. Tests may set these.
        self.edits_check_screens = not self.cloud
        self.page_limit = 100 if self.cloud else 1000  # issues on a page of a search
        self.result_window = 10_000  # how far Data Center pages into a result

        self.users: dict[str, User] = {}
        self.tokens: dict[str, User] = {}  # those that have not expired
        self.groups: dict[str, list[str]] = {}
        self.projects: dict[str, Project] = {}
        self.screens = {1: Screen(1, "Default Screen")}
        self.fields = {field.id: field for field in system_fields(self.cloud)}
        self.statuses: dict[str, Status] = {}
        self.levels = {"Epic": 1, "Story": 0, "Task": 0, "Bug": 0, "Sub-task": -1}  # by issue type
        self.filters: dict[int, Filter] = {}
        self.boards: dict[int, Board] = {}
        self.sprints: dict[int, Sprint] = {}
        self.issues: dict[int, Issue] = {}
        self.keys: dict[str, int] = {}  # old keys too
        self.index = Index(self.issues)

        self.sprint_field = "customfield_10020" if self.cloud else "customfield_10104"
        self.points_field = "customfield_10026" if self.cloud else "customfield_10106"
        self.team_points_field = "customfield_10016"  # on Cloud only

        self.serial = count(10_001)  # ids for comments and changelog entries
        self._last_issue = 10_000
        self._ids: dict[str, dict[str, int]] = {}

    def id_of(self, kind: str, name: str) -> int:
        """The lasting id of an issue type, priority, component, option or the like."""
        ids = self._ids.setdefault(kind, {})
        return ids.setdefault(name, 10_000 + len(ids))

    def find(self, ref: Ref) -> Issue | None:
        if isinstance(ref, Issue):
            return ref
        if isinstance(ref, str):
            ref = int(ref) if ref.isdecimal() and len(ref) < 19 else self.keys.get(ref.upper(), 0)
        return self.issues.get(ref)

    def issue(self, ref: Ref) -> Issue:
        if (issue := self.find(ref)) is None:
            raise KeyError(f"no ticket {ref}")
        return issue

    def find_project(self, ref: str) -> Project | None:
        by_id = (project for project in self.projects.values() if str(project.id) == ref)
        return self.projects.get(ref.upper()) or next(by_id, None)

    def field(self, name: str, project: str | None = None) -> Field:
        """By id or name. Of several with that name, the one that the project uses."""
        if name in self.fields:
            return self.fields[name]
        named = [field for field in self.fields.values() if field.name == name]
        if len(named) > 1 and project:
            named = [field for field in named if self.in_context(field, project)]
        if len(named) != 1:
            raise KeyError(f"{len(named)} fields are called {name}")
        return named[0]

    def points_field_of(self, project: str) -> str:
        return self.team_points_field if self.projects[project].team_managed else self.points_field

    def is_subtask(self, issue: Issue) -> bool:
        return self.levels[issue.fields["issuetype"]] < 0

    def is_done(self, issue: Issue) -> bool:
        return self.statuses[issue.fields["status"]].category == "done"

    def in_context(self, field: Field, project: str, type: str | None = None) -> bool:
        if field.kind in ("system", "sprint"):
            return True
        if type and field.types is not None and type not in field.types:
            return False
        if field.projects is not None:
            return project in field.projects
        return self.projects[project].team_managed == (field.kind == "points")

    def on_screen(self, field: Field, project: str) -> bool:
        return not field.custom or field.id in self.projects[project].screen.fields

    def may(self, user: User | None, permission: str, project: str = "") -> bool:
        if user is None:
            return False
        everywhere = user.permissions.get((permission, ""), user.admin or PERMISSIONS[permission])
        return user.permissions.get((permission, project), everywhere)

    def browsable(self, user: User | None) -> set[str]:
        return {key for key in self.projects if self.may(user, "BROWSE_PROJECTS", key)}

    def sees(self, user: User | None, issue: Issue) -> bool:
        fields = issue.fields
        hidden = fields.get("security") == HIDDEN
        return not hidden and self.may(user, "BROWSE_PROJECTS", fields["project"])

    def belongs(self, user: User | None, project: str, visibility: dict[str, str]) -> bool:
        """Whether the user is in the role or group to which a comment is limited."""
        members = [visibility["value"]]
        if visibility["type"] == "role":
            members = self.projects[project].roles.get(visibility["value"], [])
        return user is not None and any(
            user.name in self.groups.get(member, [member]) for member in members
        )

    def readable(self, user: User | None, issue: Issue) -> list[Comment]:
        return [
            comment
            for comment in issue.comments
            if not comment.visibility or self.belongs(user, issue.project, comment.visibility)
        ]

    def next_key(self, project: str) -> str:
        self.projects[project].last_number += 1
        return f"{project}-{self.projects[project].last_number}"

    def insert(self, fields: dict[str, Any], id: int | None = None) -> Issue:
        """Add a ticket that has these values from the start. Unlike `create`, it checks nothing."""
        issue = Issue(id or self._last_issue + 1, fields)
        self._last_issue = max(self._last_issue, issue.id)
        if "issuekey" not in fields:
            fields["issuekey"] = self.next_key(fields["project"])
        fields.setdefault("updated", fields.setdefault("created", self.clock.now()))
        self.issues[issue.id] = issue
        self.keys[fields["issuekey"]] = issue.id
        parent = self.issues.get(fields.get("parent", 0))
        if parent and self.is_subtask(issue):
            self.index.before_change(parent)
            parent.subtasks += (issue.id,)
            fields[self.sprint_field] = parent.fields.get(self.sprint_field)
        self.index.reset()
        return issue

    def change(self, issue: Issue, values: dict[str, Any], by: str) -> None:
        """Set fields by id, as one changelog entry. Values that are already so change nothing."""
        fields = issue.fields
        items = [(id, old, new) for id, new in values.items() if (old := fields.get(id)) != new]
        if not items:
            return
        self.index.before_change(issue, values)
        fields.update(values)
        fields["updated"] = now = self.clock.now()
        issue.changelog += (Entry(next(self.serial), now, by, tuple(items)),)
        if self.sprint_field in values:
            # Sub-tasks follow their parent, and show no sign of it.
            for id in issue.subtasks:
                self.index.before_change(self.issues[id])
                self.issues[id].fields[self.sprint_field] = values[self.sprint_field]

    def touch(self, issue: Issue) -> int:
        """Mark a ticket as updated with no changelog entry, before its comments change."""
        self.index.before_change(issue)
        issue.fields["updated"] = now = self.clock.now()
        return now


_S = TypeVar("_S", bound=State)
_P = ParamSpec("_P")
_R = TypeVar("_R")


def action(method: Callable[Concatenate[_S, _P], _R]) -> Callable[Concatenate[_S, _P], _R]:
    """Make a method safe to call while the site is being served."""

    @wraps(method)
    def locked(site: _S, /, *args: _P.args, **kwargs: _P.kwargs) -> _R:
        with site.lock:
            site.index.results.clear()
            return method(site, *args, **kwargs)

    return locked
