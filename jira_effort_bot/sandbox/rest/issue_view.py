"""The JSON of issues, with the fields, expansions and properties that a request names."""

from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import Any

from jira_effort_bot.sandbox.clock import duration, issue_time
from jira_effort_bot.sandbox.records import Field, Issue
from jira_effort_bot.sandbox.rest import shapes
from jira_effort_bot.sandbox.rest.call import Call, Json, Refusal
from jira_effort_bot.sandbox.rest.changelog_view import ChangelogView, raw

Getter = Callable[[Issue], Any]
_EXPAND = "renderedFields,names,schema,operations,editmeta,changelog,versionedRepresentations"
_IN_LINKS = ("summary", "status", "priority", "issuetype")


class IssueView:
    """Serves one request, and encodes what repeats only once."""

    def __init__(
        self,
        call: Call,
        fields: Sequence[str],
        expand: Sequence[str],
        properties: Sequence[str],
        *,
        listed: bool = True,
    ) -> None:
        if listed and len(properties) > 5:
            raise Refusal(400, "The number of properties must not exceed 5.")
        self.call, self.site = call, call.site
        self._link = f"{call.api}/issue/"
        self._listed = listed  # lists embed less than a request for one issue does
        self._properties = properties
        self._changelog = ChangelogView(call) if "changelog" in expand else None
        self._getter = cache(self._make_getter)
        self._plan = cache(self._make_plan)
        self._linked = cache(self._make_link)
        self.fields = self._choose(fields)

    def render(self, issue: Issue) -> Json:
        values = issue.fields
        shown: Json = {
            "expand": _EXPAND,
            "id": str(issue.id),
            "self": f"{self._link}{issue.id}",
            "key": values["issuekey"],
        }
        if self.fields:
            plain, computed = self._plan(values["project"], values["issuetype"])
            fields = shown["fields"] = {id: values.get(id) for id in plain}
            for id, get in computed:
                fields[id] = get(issue)
            if fields.get("parent", True) is None:
                del fields["parent"]
        elif not self.site.cloud:
            shown["fields"] = None  # as Data Center 10 does
        if self._changelog:
            shown["changelog"] = self._changelog.embedded(issue, 40 if self._listed else 100)
        if self._properties:
            keys = issue.properties if "*all" in self._properties else self._properties
            shown["properties"] = {k: issue.properties[k] for k in keys if k in issue.properties}
        return shown

    def _choose(self, names: Sequence[str]) -> list[Field]:
        """Unknown names are ignored, as in Jira."""
        every, wanted = self.site.fields, set(names)
        if "*all" in wanted:
            wanted |= every.keys()
        elif "*navigable" in wanted or (names and all(name.startswith("-") for name in names)):
            wanted |= every.keys() - {"comment", "timetracking"}
        wanted -= {"issuekey", *(name[1:] for name in names if name.startswith("-"))}
        return [field for id, field in every.items() if id in wanted]

    def _make_plan(self, project: str, type: str) -> tuple[list[str], list[tuple[str, Getter]]]:
        """The fields that such an issue has: those shown as stored, and the others."""
        ids = [field.id for field in self.fields if self.site.in_context(field, project, type)]
        getters = [(id, self._getter(id)) for id in ids]
        return [id for id, get in getters if not get], [(id, get) for id, get in getters if get]

    def _make_getter(self, id: str) -> Getter | None:
        field = self.site.fields[id]
        computed: dict[str, Getter] = {
            "parent": self._parent,
            "epic": self._epic_link,
            "subtasks": lambda issue: [link for n in issue.subtasks if (link := self._linked(n))],
            "comment": self._comments,
            "issuerestriction": self._restriction,
            "timetracking": _time_tracking,
            "timeestimate": _remaining,
            "aggregatetimespent": partial(self._total, "timespent"),
            "aggregatetimeoriginalestimate": partial(self._total, "timeoriginalestimate"),
        }
        if getter := computed.get(field.kind if field.custom else id):
            return getter
        if id == "labels":
            return lambda issue: issue.fields.get(id) or ()
        convert: Callable[[Any], Any]
        if field.schema.get("type") == "datetime":
            convert = issue_time
        elif id == "description" and self.call.version == 3:
            convert = partial(shapes.rich_text, self.call)
        elif shape := self._shape(field):
            convert = cache(lambda value: raw(shape(value)))
        else:
            return None
        empty = () if id == "components" else None
        return lambda issue: empty if (value := issue.fields.get(id)) is None else convert(value)

    def _shape(self, field: Field) -> Callable[[Any], Any] | None:
        call, id = self.call, field.id
        option = partial(shapes.option, call, id)
        kinds: dict[str, Callable[[Any], Any]] = {
            "project": partial(shapes.project, call),
            "issuetype": partial(shapes.issue_type, call),
            "status": partial(shapes.status, call),
            "priority": partial(shapes.named, call, id),
            "resolution": partial(shapes.named, call, id),
            "security": lambda name: shapes.named(call, id, name, "securitylevel"),
            "components": lambda names: [shapes.named(call, id, n, "component") for n in names],
            "assignee": partial(shapes.user, call),
            "reporter": partial(shapes.user, call),
            "user": partial(shapes.user, call),
            "sprint": lambda ids: [shapes.sprint_in_field(call, each) for each in ids],
            "select": option,
            "multiselect": lambda values: list(map(option, values)),
            "cascading": lambda path: (
                option(path[0]) | ({"child": option(path[1])} if path[1:] else {})
            ),
            "team": partial(self._team, id),
        }
        return kinds.get(field.kind if field.custom else id)

    def _team(self, field: str, name: str) -> Json:
        id = self.site.id_of(field, name)
        if self.site.cloud:
            return {"id": f"00000000-0000-4000-8000-{id:012}", "name": name, "title": name}
        return {"id": id, "name": name}

    def _parent(self, issue: Issue) -> Json | None:
        """On Data Center only a sub-task has one. An epic is in Epic Link."""
        parent = issue.fields.get("parent")
        shown = parent and (self.site.cloud or self.site.is_subtask(issue))
        return self._linked(parent) if shown else None

    def _restriction(self, issue: Issue) -> Json:
        """A team-managed project limits a ticket to a role here, and not by a security level."""
        role = issue.fields.get("issuerestriction")
        limits = {"projectrole": [{"id": str(self.site.id_of("role", role))}]} if role else {}
        offered = self.site.projects[issue.project].team_managed
        return {"issuerestrictions": limits, "shouldDisplay": offered}

    def _epic_link(self, issue: Issue) -> str | None:
        epic = self.site.find(issue.fields.get("parent") or 0)
        return epic.key if epic and not self.site.is_subtask(issue) else None

    def _make_link(self, id: int) -> Json | None:
        if not (issue := self.call.find(id)):
            return None
        getters = ((name, self._getter(name)) for name in _IN_LINKS)
        fields = {name: get(issue) if get else issue.fields[name] for name, get in getters}
        return {"id": str(id), "key": issue.key, "self": f"{self._link}{id}", "fields": fields}

    def _total(self, field: str, issue: Issue) -> int | None:
        own: int | None = issue.fields.get(field)
        # A loaded ticket keeps here what its export counted for sub-tasks that it did not list.
        unlisted = issue.fields.get(f"aggregate{field}")
        if not issue.subtasks and not unlisted:
            return own
        subtasks = filter(None, map(self.site.find, issue.subtasks))
        parts = [own, unlisted, *(each.fields.get(field) for each in subtasks)]
        known = [part for part in parts if part is not None]
        return sum(known) if known else None

    def _comments(self, issue: Issue) -> Json:
        comments = self.site.readable(self.call.user, issue)
        shown = comments[-20 if self._listed else -100 :] if self.site.cloud else comments
        return {
            "comments": [shapes.comment(self.call, issue, each) for each in shown],
            "maxResults": len(shown),
            "total": len(comments),
            "startAt": len(comments) - len(shown),
        }


def _remaining(issue: Issue) -> int | None:
    estimate, spent = issue.fields.get("timeoriginalestimate"), issue.fields.get("timespent")
    return None if estimate is None and spent is None else max((estimate or 0) - (spent or 0), 0)


def _time_tracking(issue: Issue) -> Json:
    times = {
        "originalEstimate": issue.fields.get("timeoriginalestimate"),
        "remainingEstimate": _remaining(issue),
        "timeSpent": issue.fields.get("timespent"),
    }
    shown: Json = {}
    for name, seconds in times.items():
        if seconds is not None:
            shown |= {name: duration(seconds), f"{name}Seconds": seconds}
    return shown
