"""The JSON of the small things that appear inside many responses."""

from typing import Any

from jira_effort_bot.sandbox.clock import issue_time, sprint_time
from jira_effort_bot.sandbox.jql import CATEGORIES
from jira_effort_bot.sandbox.records import Comment, Field, Issue, Project, Sprint
from jira_effort_bot.sandbox.rest.call import Call, Json

_COLORS = {"new": "blue-gray", "indeterminate": "yellow", "done": "green"}


def user(call: Call, name: str) -> Json:
    account = call.site.users[name]
    if call.site.cloud:
        link = f"accountId={account.id}"
        shown = {"accountId": account.id, "accountType": "atlassian"}
    else:
        link = f"username={name}"
        shown = {"name": name, "key": account.id}
    if account is call.user or not call.site.cloud:
        shown["emailAddress"] = account.email
    return {
        "self": f"{call.api}/user?{link}",
        **shown,
        "displayName": account.display_name,
        "active": account.active,
        "timeZone": account.time_zone,
    }


def named(call: Call, kind: str, name: str, path: str = "") -> Json:
    """A priority, resolution, component or the like. `kind` is the id of its field."""
    id = call.site.id_of(kind, name)
    return {"self": f"{call.api}/{path or kind}/{id}", "id": str(id), "name": name}


def option(call: Call, field: str, value: str) -> Json:
    id = call.site.id_of(field, value)
    return {"self": f"{call.api}/customFieldOption/{id}", "value": value, "id": str(id)}


def category(call: Call, key: str) -> Json:
    id, name = CATEGORIES[key]
    link = f"{call.api}/statuscategory/{id}"
    return {"self": link, "id": id, "key": key, "colorName": _COLORS[key], "name": name}


def status(call: Call, name: str) -> Json:
    group = category(call, call.site.statuses[name].category)
    return named(call, "status", name) | {"description": "", "statusCategory": group}


def issue_type(call: Call, name: str) -> Json:
    level = call.site.levels[name]
    shown = named(call, "issuetype", name) | {"description": "", "subtask": level < 0}
    return shown | {"avatarId": 10_315} | ({"hierarchyLevel": level} if call.site.cloud else {})


def project(call: Call, key: str) -> Json:
    record = call.site.projects[key]
    return {
        "self": f"{call.api}/project/{record.id}",
        "id": str(record.id),
        "key": key,
        "name": record.name,
        "projectTypeKey": "service_desk" if record.service_desk else "software",
    } | ({"simplified": record.team_managed} if call.site.cloud else {})


def role_links(call: Call, record: Project) -> dict[str, str]:
    link = f"{call.api}/project/{record.id}/role"
    return {name: f"{link}/{call.site.id_of('role', name)}" for name in record.roles}


def field(call: Call, record: Field) -> Json:
    shown: Json = {
        "id": record.id,
        "name": record.name,
        "custom": record.custom,
        "orderable": record.custom or record.schema.get("type") not in ("number", "datetime"),
        "navigable": record.id not in ("timetracking", "comment"),
        "searchable": record.custom or record.schema.get("type") != "number",
        "clauseNames": record.clauses,
    }
    if record.schema:
        shown["schema"] = record.schema
    if call.site.cloud:
        shown["key"] = record.id
        if record.custom:
            shown["untranslatedName"] = record.name
        if record.scope:
            shown["scope"] = {"type": "PROJECT", "project": {"id": str(record.scope.id)}}
    return shown


def sprint_dates(sprint: Sprint) -> dict[str, str]:
    dates = {"startDate": sprint.start, "endDate": sprint.end, "completeDate": sprint.completed}
    return {name: sprint_time(moment) for name, moment in dates.items() if moment is not None}


def sprint_in_field(call: Call, id: int) -> Json | str:
    """An object on Cloud. Data Center 10 prints a Java object, with its keys in order."""
    sprint = call.site.sprints[id]
    dates = sprint_dates(sprint)
    if call.site.cloud:
        shown = {"id": id, "name": sprint.name, "state": sprint.state, "boardId": sprint.board}
        return shown | ({"goal": sprint.goal} if sprint.goal else {}) | dates
    parts = {
        "activatedDate": dates.get("startDate"),
        "autoStartStop": "false",
        "completeDate": dates.get("completeDate"),
        "endDate": dates.get("endDate"),
        "goal": sprint.goal,
        "id": id,
        "incompleteIssuesDestinationId": None,
        "name": sprint.name,
        "rapidViewId": sprint.board,
        "sequence": id,
        "startDate": dates.get("startDate"),
        "state": sprint.state.upper(),
        "synced": "false",
    }
    listed = ",".join(f"{name}={value or '<null>'}" for name, value in parts.items())
    return f"com.atlassian.greenhopper.service.sprint.Sprint@{0x1F580000 + id:x}[{listed}]"


def rich_text(call: Call, text: str) -> Json | str:
    """Version 2 has wiki markup. In version 3 each line is a paragraph of a document."""
    if call.version == 2:
        return text
    lines = [[{"type": "text", "text": line}] for line in text.splitlines() if line]
    paragraphs = [{"type": "paragraph", "content": line} for line in lines]
    return {"type": "doc", "version": 1, "content": paragraphs}


def plain_text(call: Call, sent: Any) -> str | None:
    """The reverse of `rich_text`; None if this version of the API does not take that form."""
    if call.version == 2:
        return sent if isinstance(sent, str) else None
    is_document = isinstance(sent, dict) and sent.get("type") == "doc"
    return _document_text(sent).rstrip("\n") if is_document else None


def _document_text(node: Any) -> str:
    if not isinstance(node, dict):
        return ""
    content = node.get("content")
    inner = "".join(map(_document_text, content)) if isinstance(content, list) else ""
    return f"{node.get('text', '')}{inner}" + "\n" * (node.get("type") == "paragraph")


def comment(call: Call, issue: Issue, record: Comment, properties: bool = False) -> Json:
    shown: Json = {
        "self": f"{call.api}/issue/{issue.id}/comment/{record.id}",
        "id": str(record.id),
        "author": user(call, record.author),
        "body": rich_text(call, record.body),
        "updateAuthor": user(call, record.editor),
        "created": issue_time(record.created),
        "updated": issue_time(record.updated),
    }
    if record.visibility:
        shown["visibility"] = record.visibility
    if call.site.cloud:
        shown["jsdPublic"] = not (
            record.internal and call.site.projects[issue.project].service_desk
        )
    if properties:
        shown["properties"] = [{"key": k, "value": v} for k, v in record.properties.items()]
    return shown
