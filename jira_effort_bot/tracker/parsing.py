"""Jira's JSON as plain types."""

import math
import re
from collections.abc import Callable
from typing import Any

from msgspec import Struct, field

from jira_effort_bot.tickets import (
    MAX_DESCRIPTION,
    Change,
    ChangedField,
    Extra,
    Level,
    Status,
    Ticket,
)
from jira_effort_bot.tracker.fields import Field, Mapping
from jira_effort_bot.tracker.times import parse_moment, parse_time

CATEGORIES: dict[str, Status] = {"new": "todo", "indeterminate": "doing", "done": "done"}
SYSTEM_CHANGES: dict[str, ChangedField] = {
    "timeoriginalestimate": "estimate",
    "timespent": "spent",
    "assignee": "assignee",
    "issuetype": "type",
    "priority": "priority",
    "status": "status",
}
# Data Center prints a sprint's attributes with `id` first, or in alphabetical order. A goal or
# name can hold anything, so the id is told by the attribute that follows it.
_SPRINT_ID = re.compile(
    r"^[^[]*\[id=(\d+)[,\]]|,id=(\d+),(?:incompleteIssuesDestinationId|name|rapidViewId)="
)
StatusLookup = Callable[[str], Status | None]


class Item(Struct, rename="camel", gc=False):
    before: str | None = field(name="from", default=None)
    after: str | None = field(name="to", default=None)
    from_string: str | None = None
    to_string: str | None = None
    name: str = field(name="field", default="")
    field_id: str | None = None
    fieldtype: str = ""

    def concerns(self, custom: Field) -> bool:
        if self.field_id:
            return self.field_id == custom.id
        return self.fieldtype != "jira" and self.name in (custom.name, *custom.jql_names)


class Entry(Struct, gc=False):
    created: str | float
    id: str = "0"
    items: list[Item] = []


class Changelog(Struct, gc=False):
    total: int = 0
    histories: list[Entry] = []


class Issue(Struct, gc=False):
    id: str
    key: str = ""
    given: dict[str, Any] | None = field(name="fields", default=None)
    changelog: Changelog | None = None
    properties: dict[str, Any] | None = None

    @property
    def fields(self) -> dict[str, Any]:
        """Data Center 10 sends null where it has none to show."""
        return self.given or {}

    def is_restricted(self) -> bool:
        """Team-managed projects restrict a ticket in a field of their own."""
        limits = (self.fields.get("issuerestriction") or {}).get("issuerestrictions") or {}
        return bool(self.fields.get("security")) or any(limits.values())

    def entries(self) -> list[Entry]:
        """Oldest first."""
        entries = self.changelog.histories if self.changelog else []
        return sorted(
            entries, key=lambda entry: (parse_time(entry.created), len(entry.id), entry.id)
        )

    def is_cut(self) -> bool:
        return self.changelog is None or self.changelog.total > len(self.changelog.histories)


def sprint_ids(value: list[Any] | None) -> tuple[int, ...]:
    ids = set()
    for sprint in value or ():
        if isinstance(sprint, dict):
            ids.add(int(sprint["id"]))
        elif match := _SPRINT_ID.search(sprint):
            ids.add(int(match[1] or match[2]))
    return tuple(sorted(ids))


def user_id(user: dict[str, Any] | None) -> str:
    id = (user.get("accountId") or user.get("key") or user.get("name") or "") if user else ""
    return "" if id == "unknown" else id


def parse_number(value: object) -> float | None:
    try:
        number = float(value.replace(",", ".") if isinstance(value, str) else value)  # type: ignore[arg-type]
    except (TypeError, ValueError):
        return None
    return number if math.isfinite(number) else None


def parse_ticket(
    issue: Issue, entries: list[Entry], mapping: Mapping, category: StatusLookup
) -> Ticket:
    get = issue.fields.get
    project = get("project") or {}
    project_key = project.get("key") or issue.key.rpartition("-")[0]
    points = mapping.points_field(project_key)
    assignee = get("assignee") if mapping.people else None
    names = (assignee.get(k) for k in ("name", "emailAddress", "displayName")) if assignee else ()
    kind = get("issuetype") or {}
    status = (get("status") or {}).get("statusCategory", {}).get("key", "")
    extras = ((extra.id, _extra(get(extra.id), extra)) for extra in mapping.extra)
    outputs = ((id, parse_number(get(id))) for id in mapping.output_ids(project_key).values())
    return Ticket(
        id=int(issue.id),
        key=issue.key,
        project=project_key,
        created=parse_moment(get("created")) or 0,
        updated=parse_time(get("updated") or 0),
        resolved=parse_moment(get("resolutiondate")),
        summary=get("summary") or "",
        description=(get("description") or "")[:MAX_DESCRIPTION],
        type=kind.get("name", ""),
        level=parse_level(kind),
        parent=int(get("parent", {})["id"]) if get("parent") else None,
        status=CATEGORIES.get(status, "todo"),
        resolution=_name(get("resolution")),
        priority=_name(get("priority")),
        assignee=user_id(assignee),
        assignee_names=tuple(filter(None, names)),
        reporter=user_id(get("reporter")) if mapping.people else "",
        components=tuple(sorted(_options(get("components")))),
        labels=tuple(sorted(get("labels") or ())),
        area=", ".join(sorted(_options(get(mapping.area.id)))) if mapping.area else "",
        activity=", ".join(sorted(_options(get(mapping.activity.id)))) if mapping.activity else "",
        extras={id: value for id, value in extras if value is not None},
        estimate=_hours(get("timeoriginalestimate")),
        spent=_hours(get("timespent")),
        spent_total=_hours(get("aggregatetimespent")),
        points=parse_number(get(points.id)) if points else None,
        sprints=sprint_ids(get(mapping.sprint.id)),
        restricted=issue.is_restricted(),
        service_desk=project.get("projectTypeKey") == "service_desk",
        outputs={id: value for id, value in outputs if value is not None},
        changes=_changes(entries, mapping, points, category),
    )


def _changes(
    entries: list[Entry], mapping: Mapping, points: Field | None, category: StatusLookup
) -> tuple[Change, ...]:
    changes = []
    for entry in entries:
        for item in entry.items:
            name = None if item.fieldtype == "custom" else SYSTEM_CHANGES.get(item.name)
            before: Any
            after: Any
            if name in ("estimate", "spent"):
                before, after = _hours(item.before), _hours(item.after)
            elif name == "status":
                # A deleted status: tickets begin in To Do, and mostly leave it by moving.
                before = category(item.before or "") or "todo"
                after = category(item.after or "") or "doing"
            elif name == "assignee" and mapping.people:
                before, after = item.before, item.after
            elif name in ("type", "priority"):
                before, after = item.from_string, item.to_string
            elif item.concerns(mapping.sprint):
                name, before, after = "sprints", _ids(item.before), _ids(item.after)
            elif points and item.concerns(points):
                name = "points"
                before, after = parse_number(item.from_string), parse_number(item.to_string)
            else:
                continue
            if name and before != after:
                changes.append(Change(int(parse_time(entry.created)), name, before, after))
    return tuple(changes)


def parse_level(kind: dict[str, Any]) -> Level:
    if kind.get("subtask"):
        return "subtask"
    if "hierarchyLevel" in kind:
        return "epic" if kind["hierarchyLevel"] > 0 else "standard"
    # Data Center has no levels, and translates the name, but keeps the icon.
    marked = "epic.svg" in kind.get("iconUrl", "")
    return "epic" if marked or kind.get("name", "").casefold() == "epic" else "standard"


def _extra(value: Any, source: Field) -> Extra | None:
    if isinstance(value, int | float):
        return float(value)
    if isinstance(value, str) and source.type == "string":
        return value[:MAX_DESCRIPTION] or None
    return tuple(sorted(_options(value))) or None


def _options(value: Any) -> list[str]:
    """The chosen values of a select, cascading, user, team, version or text field."""
    if isinstance(value, list):
        return [option for item in value for option in _options(item)]
    if not isinstance(value, dict):
        return [] if value in (None, "") else [str(value)[:MAX_DESCRIPTION]]
    if "displayName" in value or "accountId" in value:
        return [user_id(value)]
    name = str(value.get("value") or value.get("name") or value.get("title") or value.get("id", ""))
    return [name, *(f"{name} / {child}" for child in _options(value.get("child")))]


def _name(value: dict[str, Any] | None) -> str:
    return value.get("name", "") if value else ""


def _hours(seconds: object) -> float | None:
    number = parse_number(seconds)
    return None if number is None else number / 3600


def _ids(listed: str | None) -> tuple[int, ...]:
    return tuple(sorted(map(int, re.findall(r"\d+", listed or ""))))
