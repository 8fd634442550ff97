"""The JSON of changelog entries."""

from collections.abc import Collection
from functools import cache
from typing import Any

import msgspec

from jira_effort_bot.sandbox.clock import issue_time
from jira_effort_bot.sandbox.records import Entry, Field, Issue
from jira_effort_bot.sandbox.rest import shapes
from jira_effort_bot.sandbox.rest.call import Call, Json

# Where the changelog does not call a system field by its id.
_NAMES = {"components": "Component", "issuekey": "Key", "parent": "IssueParentAssociation"}
_WITH_IDS = ("status", "issuetype", "priority", "resolution", "security")


class ChangelogView:
    """Serves one request, and encodes what repeats only once."""

    def __init__(self, call: Call) -> None:
        self.call, self.site = call, call.site
        self._author = cache(lambda name: raw(shapes.user(call, name)))
        self._item = cache(self._render_item)
        # Jira logs no change of the resolution date, and forgets a deleted field's.
        self.logged = self.site.fields.keys() - {"resolutiondate"}

    def embedded(self, issue: Issue, limit: int) -> Json:
        """Cloud gives the newest entries first and cuts the rest off. Data Center gives all."""
        entries = issue.changelog[: -limit - 1 : -1] if self.site.cloud else issue.changelog
        return {
            "startAt": 0,
            "maxResults": len(entries),
            "total": len(issue.changelog),
            "histories": [self.entry(entry) for entry in entries],
        }

    def entry(self, entry: Entry, only: Collection[str] = (), epoch: bool = False) -> Json:
        wanted = only or self.logged
        return {
            "id": str(entry.id),
            "author": self._author(entry.author),
            "created": entry.at if epoch else issue_time(entry.at),
            "items": [self._item(item) for item in entry.items if item[0] in wanted],
        }

    def _render_item(self, item: tuple[str, Any, Any]) -> msgspec.Raw:
        field = self.site.fields[item[0]]
        shown: Json = {
            "field": field.name if field.custom else _NAMES.get(field.id, field.id),
            "fieldtype": "custom" if field.custom else "jira",
        }
        if self.site.cloud and field.id not in ("issuekey", "parent"):
            shown["fieldId"] = field.id
        shown["from"], shown["fromString"] = self._side(field, item[1])
        shown["to"], shown["toString"] = self._side(field, item[2])
        return raw(shown)

    def _side(self, field: Field, value: Any) -> tuple[str | None, str | None]:
        """A value as the changelog's id and its text."""
        site = self.site
        if field.kind == "sprint":
            names = (site.sprints[id].name for id in value or ())
            return ", ".join(map(str, value or ())), ", ".join(names)
        if value is None:
            return None, None
        if field.id in _WITH_IDS or field.kind == "select":
            return str(site.id_of(field.id, value)), value
        if field.schema.get("type") == "user":
            return site.users[value].id, site.users[value].display_name
        if field.id == "project":
            return str(site.projects[value].id), site.projects[value].name
        if field.id == "parent":
            return str(value), parent.key if (parent := site.find(value)) else None
        if isinstance(value, tuple):
            return None, (" " if field.id == "labels" else ",").join(value)
        if field.id.startswith("time"):
            return str(value), str(value)
        return None, str(value).removesuffix(".0") if isinstance(value, float) else value


def raw(value: Any) -> msgspec.Raw:
    return msgspec.Raw(msgspec.json.encode(value))
