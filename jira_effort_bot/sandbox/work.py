"""What people do on a site. Each action leaves the changelog and `updated` as Jira would."""

from collections.abc import Mapping
from copy import deepcopy
from typing import Any

from msgspec.structs import replace

from jira_effort_bot.sandbox.admin import Administration
from jira_effort_bot.sandbox.clock import DAY
from jira_effort_bot.sandbox.records import HIDDEN, RESTRICTED, Comment, Issue, Sprint
from jira_effort_bot.sandbox.state import Ref, action

_NOT_CLONED = ("issuekey", "created", "updated", "resolution", "resolutiondate", "timespent")


class Work(Administration):
    @action
    def create(
        self,
        /,
        summary: str = "A ticket",
        fields: Mapping[str, Any] | None = None,
        *,
        project: str = "",
        sprint: Sprint | int | None = None,
        by: str = "person",
        **named: Any,
    ) -> Issue:
        """A story in To Do, in the first project unless told. Values are as for `edit`.

        With a `parent` that is no epic, it is a sub-task in the parent's project.
        """
        parent = self.issue(named["parent"]) if named.get("parent") else None
        project = project or (parent.project if parent else next(iter(self.projects)))
        below_story = parent and self.levels[parent.fields["issuetype"]] == 0
        values = {
            "project": project,
            "summary": summary,
            "issuetype": "Sub-task" if below_story else "Story",
            "status": "To Do",
            "priority": "Medium",
            "reporter": by,
        }
        issue = self.insert(values | self._values(project, {**(fields or {}), **named}))
        if sprint is not None:
            self.plan(issue, sprint, by=by)
        return issue

    @action
    def edit(
        self,
        /,
        ticket: Ref,
        fields: Mapping[str, Any] | None = None,
        *,
        by: str = "person",
        **named: Any,
    ) -> None:
        """Set fields, each by name or id, or as `type`, `points` or `estimate` (in hours).

        Options, components and people are plain names; a cascading value is (parent, child).
        Unknown people, issue types and options come into being. None clears a field.
        """
        issue = self.issue(ticket)
        values = self._values(issue.project, {**(fields or {}), **named})
        self._detach(issue)
        self.change(issue, values, by)
        if (parent := self.find(issue.fields.get("parent") or 0)) and self.is_subtask(issue):
            parent.subtasks = tuple(sorted((*parent.subtasks, issue.id)))

    def value(self, ticket: Ref, field: str) -> Any:
        issue = self.issue(ticket)
        return issue.fields.get(self.field(field, issue.project).id)

    @action
    def transition(
        self, ticket: Ref, status: str, resolution: str | None = "Done", *, by: str = "person"
    ) -> None:
        """To "To Do", "In Progress", "In Review", "Done", "Closed", or an added status."""
        resolution = resolution if self.statuses[status].category == "done" else None
        values = {
            "resolution": resolution,
            "status": status,
            "resolutiondate": self.clock.now() if resolution else None,
        }
        self.change(self.issue(ticket), values, by)

    @action
    def log_work(self, ticket: Ref, hours: float, *, by: str = "person") -> None:
        """Logging on a sub-task leaves its parent's `updated` alone."""
        issue = self.issue(ticket)
        spent = (issue.fields.get("timespent") or 0) + round(hours * 3600)
        self.change(issue, {"timespent": spent}, by)

    @action
    def finish(
        self, ticket: Ref, hours: float = 0, resolution: str = "Done", *, by: str = "person"
    ) -> None:
        """Start it, log the time, and resolve it."""
        self.transition(ticket, "In Progress", by=by)
        if hours:
            self.log_work(ticket, hours, by=by)
        self.transition(ticket, "Done", resolution, by=by)

    @action
    def plan(self, ticket: Ref, sprint: Sprint | int | None, *, by: str = "person") -> None:
        """Into a sprint, or with None into the backlog. Only closed sprints stay in the field."""
        issue = self.issue(ticket)
        listed = issue.fields.get(self.sprint_field) or ()
        ids = [id for id in listed if self.sprints[id].state == "closed"]
        if sprint is not None and self._sprint(sprint).id not in ids:
            ids.append(self._sprint(sprint).id)
        self.change(issue, {self.sprint_field: tuple(ids) or None}, by)

    @action
    def add_sprint(self, name: str = "", board: int = 1) -> Sprint:
        id = max(self.sprints, default=0) + 1
        sprint = Sprint(id=id, name=name or f"Sprint {id}", board=board, created=self.clock.now())
        self.sprints[id] = sprint
        return sprint

    @action
    def start_sprint(self, sprint: Sprint | int, days: float = 14) -> None:
        sprint, now = self._sprint(sprint), self.clock.now()
        sprint.state, sprint.start, sprint.end = "active", now, now + round(days * DAY)

    @action
    def close_sprint(
        self, sprint: Sprint | int, carry_to: Sprint | int | None = None, *, by: str = "person"
    ) -> None:
        """Unfinished tickets go to `carry_to`. No other ticket is touched."""
        sprint = self._sprint(sprint)
        sprint.state, sprint.completed = "closed", self.clock.now()
        if carry_to is not None:
            for issue in self.tickets_in(sprint):
                if not self.is_done(issue) and not self.is_subtask(issue):
                    self.plan(issue, carry_to, by=by)

    def tickets_in(self, sprint: Sprint | int) -> list[Issue]:
        id, field = self._sprint(sprint).id, self.sprint_field
        return [issue for issue in self.issues.values() if id in (issue.fields.get(field) or ())]

    def sprints_of(self, board: int = 1, state: str = "") -> list[Sprint]:
        """The sprints made on a board, oldest first."""
        sprints = self.sprints.values()
        return [each for each in sprints if each.board == board and state in ("", each.state)]

    @action
    def comment(
        self,
        ticket: Ref,
        body: str,
        *,
        by: str = "person",
        visibility: dict[str, str] | None = None,
    ) -> Comment:
        issue = self.issue(ticket)
        now = self.touch(issue)
        comment = Comment(
            id=next(self.serial),
            author=by,
            editor=by,
            body=body,
            created=now,
            updated=now,
            visibility=visibility,
        )
        issue.comments += (comment,)
        return comment

    @action
    def edit_comment(self, ticket: Ref, id: int, body: str, *, by: str = "person") -> Comment:
        issue = self.issue(ticket)
        old = {comment.id: comment for comment in issue.comments}[id]
        new = replace(old, body=body, editor=by, updated=self.touch(issue))
        issue.comments = tuple(new if each is old else each for each in issue.comments)
        return new

    @action
    def delete_comment(self, ticket: Ref, id: int) -> None:
        issue = self.issue(ticket)
        old = {comment.id: comment for comment in issue.comments}[id]
        self.touch(issue)
        issue.comments = tuple(each for each in issue.comments if each is not old)

    @action
    def set_property(self, ticket: Ref, key: str, value: Any) -> None:
        """None deletes it. Neither changes `updated`."""
        issue = self.issue(ticket)
        self.index.before_change(issue)
        if value is None:
            issue.properties.pop(key, None)
        else:
            issue.properties[key] = value

    @action
    def clone(self, ticket: Ref, *, comments: bool = False, by: str = "person") -> Issue:
        """A copy in To Do with the source's fields, sprints and properties."""
        source = self.issue(ticket)
        kept = {id: value for id, value in source.fields.items() if id not in _NOT_CLONED}
        summary = f"CLONE - {kept['summary']}"
        issue = self.insert(kept | {"summary": summary, "status": "To Do", "reporter": by})
        issue.properties = deepcopy(source.properties)
        if comments:
            copies = deepcopy(source.comments)
            issue.comments = tuple(replace(each, id=next(self.serial)) for each in copies)
        return issue

    @action
    def move(self, ticket: Ref, project: str, *, by: str = "person") -> None:
        """With its sub-tasks. Ids stay, keys change, and the old keys still resolve."""
        issue = self.issue(ticket)
        for each in (issue, *map(self.issue, issue.subtasks)):
            self.change(each, {"project": project, "issuekey": self.next_key(project)}, by)
            self.keys[each.key] = each.id

    @action
    def restrict(self, ticket: Ref, *, hidden: bool = False, by: str = "person") -> None:
        """Give it and its sub-tasks a security level. `edit(ticket, security=None)` lifts it."""
        issue = self.issue(ticket)
        for each in (issue, *map(self.issue, issue.subtasks)):
            self.change(each, {"security": HIDDEN if hidden else RESTRICTED}, by)

    @action
    def delete(self, ticket: Ref) -> None:
        """With its sub-tasks, leaving no trace."""
        issue = self.issue(ticket)
        self._detach(issue)
        for id in (issue.id, *issue.subtasks):
            del self.issues[id]
        self.index.reset()

    def _detach(self, issue: Issue) -> None:
        if parent := self.find(issue.fields.get("parent") or 0):
            parent.subtasks = tuple(id for id in parent.subtasks if id != issue.id)

    def _sprint(self, sprint: Sprint | int) -> Sprint:
        return self.sprints[sprint] if isinstance(sprint, int) else sprint

    def _values(self, project: str, given: Mapping[str, Any]) -> dict[str, Any]:
        aliases = {
            "type": "issuetype",
            "estimate": "timeoriginalestimate",
            "points": self.points_field_of(project),
        }
        values = {}
        for name, value in given.items():
            field = self.field(aliases.get(name, name), project)
            if isinstance(value, list | tuple):
                value = tuple(value) or None
            elif value is None:
                pass
            elif name == "estimate":
                value = round(value * 3600)
            elif field.kind in ("number", "points"):
                value = float(value)
            elif field.id == "parent":
                value = self.issue(value).id
            elif field.id == "issuetype":
                self.levels.setdefault(value, 0)
            elif field.schema.get("type") == "user" and value not in self.users:
                self.add_user(value)
            values[field.id] = value
        return values
