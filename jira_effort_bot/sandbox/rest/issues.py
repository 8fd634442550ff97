"""Reading and editing one issue."""

from typing import Any

from jira_effort_bot.sandbox.fields import EDITABLE
from jira_effort_bot.sandbox.records import Field, Issue
from jira_effort_bot.sandbox.rest import shapes
from jira_effort_bot.sandbox.rest.call import Body, Call, Json, Refusal, route
from jira_effort_bot.sandbox.rest.changelog_view import ChangelogView
from jira_effort_bot.sandbox.rest.issue_view import IssueView
from jira_effort_bot.sandbox.rest.properties import Property, checked


class Edit(Body):
    fields: Json | None = None
    update: dict[str, list[Json]] | None = None
    properties: list[Property] | None = None
    history_metadata: Json | None = None


@route("GET", "/issue/<ref>", anonymous=True)
def get_issue(call: Call, ref: str) -> Json:
    issue, expand = call.issue(ref), call.names("expand")
    fields = call.names("fields") or ["*all"]
    shown = IssueView(call, fields, expand, call.names("properties"), listed=False).render(issue)
    return shown | ({"editmeta": edit_metadata(call, ref)} if "editmeta" in expand else {})


@route("GET", "/issue/<ref>/changelog", only="cloud", anonymous=True)
def get_changelog(call: Call, ref: str) -> Json:
    return call.page(call.issue(ref).changelog, ChangelogView(call).entry, 100)


@route("GET", "/issue/<ref>/editmeta", anonymous=True)
def edit_metadata(call: Call, ref: str) -> Json:
    """It checks screens even where edits do not."""
    site, issue = call.site, call.issue(ref)
    if not call.may("EDIT_ISSUES", issue.project) or not is_editable(call, issue):
        return {"fields": {}}
    return {
        "fields": {
            id: {
                "required": id == "summary",
                "schema": field.schema,
                "name": field.name,
                "key" if site.cloud else "fieldId": id,
                "operations": ["add", "set", "remove"] if id == "labels" else ["set"],
            }
            for id, field in site.fields.items()
            if _settable(call, issue, field) and site.on_screen(field, issue.project)
        }
    }


@route("PUT", "/issue/<ref>", anonymous=True)
def edit_issue(call: Call, ref: str) -> tuple[int, None]:
    """All of an edit takes effect, or none of it."""
    site, issue, edit = call.site, call.issue(ref), call.body(Edit)
    for override in ("overrideScreenSecurity", "overrideEditableFlag"):
        if site.cloud and call.text(override).lower() == "true":
            raise Refusal(403, f"Only Connect and Forge apps of an admin may use {override}.")
    if (call.text("notifyUsers") or "true").lower() != "true" and not call.administers(
        issue.project
    ):
        raise Refusal(
            403,
            "To discard the user notification either admin or project admin permissions "
            "are required.",
        )
    if not (edit.fields or edit.update or edit.properties):
        raise Refusal(400, "one of 'fields' or 'update' required")
    if not call.may("EDIT_ISSUES", issue.project):
        raise Refusal(400, "You do not have permission to edit issues in this project.")
    values, properties = _values(call, issue, edit), checked(edit.properties)
    if not is_editable(call, issue):
        raise Refusal(400, "You do not have permission to edit the issue in its current status.")
    site.change(issue, values, call.caller.name)
    for key, value in properties.items():
        site.set_property(issue, key, value)
    return 204, None


def is_editable(call: Call, issue: Issue) -> bool:
    return call.site.statuses[issue.fields["status"]].editable


def _settable(call: Call, issue: Issue, field: Field) -> bool:
    in_context = call.site.in_context(field, issue.project, issue.fields["issuetype"])
    return in_context and (field.custom or field.id in EDITABLE)


def _values(call: Call, issue: Issue, edit: Edit) -> Json:
    site, values, errors = call.site, {}, {}
    operations = {id: [{"set": sent}] for id, sent in (edit.fields or {}).items()}
    for id, steps in (operations | (edit.update or {})).items():
        field = site.fields.get(id)
        try:
            if not (
                field
                and _settable(call, issue, field)
                and is_editable(call, issue)
                and (site.on_screen(field, issue.project) or not site.edits_check_screens)
            ):
                raise ValueError(
                    f"Field '{id}' cannot be set. It is not on the appropriate screen, or unknown."
                )
            values[id] = _apply(call, field, issue.fields.get(id), steps)
        except ValueError as error:
            errors[id] = str(error)
    if errors:
        raise Refusal(400, errors=errors)
    return values


def _apply(call: Call, field: Field, value: Any, steps: list[Json]) -> Any:
    for verb, sent in (pair for step in steps for pair in step.items()):
        if verb == "set":
            value = _stored(call, field, sent)
        elif field.id == "labels" and verb in ("add", "remove"):
            others = [label for label in value or () if label != sent]
            value = _stored(call, field, [*others, sent] if verb == "add" else others)
        else:
            raise ValueError(f"The field does not support the operation '{verb}'.")
    return value


def _stored(call: Call, field: Field, sent: Any) -> Any:
    """From a value as it is sent to the value in `Issue.fields`."""
    if field.id == "summary" and not sent:
        raise ValueError("You must specify a summary of the issue.")
    if sent is None:
        return None
    if field.schema["type"] == "number":
        if type(sent) not in (int, float) or abs(sent) >= 1e14:
            raise ValueError("Operation value must be a number")
        return round(float(sent), 3)
    if field.schema["type"] == "string":
        text = shapes.plain_text(call, sent) if field.id == "description" else sent
        if not isinstance(text, str):
            raise ValueError("Operation value must be a string")
        return text or None
    if field.id == "labels":
        if not isinstance(sent, list) or not all(type(s) is str and " " not in s for s in sent):
            raise ValueError("Labels are a list of strings without spaces.")
        return tuple(sent) or None
    if field.kind == "select" and isinstance(sent, dict) and isinstance(sent.get("value"), str):
        return sent["value"]
    raise ValueError(f"The stand-in cannot set '{field.name}' to that value.")
