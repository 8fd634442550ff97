"""Properties of issues, and the rules that all properties share."""

from typing import Any

import msgspec

from jira_effort_bot.sandbox.records import Issue
from jira_effort_bot.sandbox.rest.call import Body, Call, Json, Refusal, route


class Property(Body):
    key: str
    value: Any


def checked(properties: list[Property] | None) -> Json:
    for each in properties or ():
        if not 0 < len(each.key) <= 255:
            raise Refusal(400, "The property key must have between 1 and 255 characters.")
        if each.value is None:
            raise Refusal(400, "The property value can not be empty.")
        if len(msgspec.json.encode(each.value).decode()) > 32_768:
            raise Refusal(400, "The property value is too long. The maximum length is 32768.")
    return {each.key: each.value for each in properties or ()}


def list_keys(call: Call, properties: Json) -> Json:
    return {"keys": [{"self": f"{call.request.base_url}/{key}", "key": key} for key in properties]}


def read(properties: Json, key: str) -> Json:
    if key not in properties:
        raise Refusal(404, f"The property with key '{key}' does not exist.")
    return {"key": key, "value": properties[key]}


@route("GET", "/issue/<ref>/properties", anonymous=True)
def issue_property_keys(call: Call, ref: str) -> Json:
    return list_keys(call, call.issue(ref).properties)


@route("GET", "/issue/<ref>/properties/<key>", anonymous=True)
def get_issue_property(call: Call, ref: str, key: str) -> Json:
    return read(call.issue(ref).properties, key)


@route("PUT", "/issue/<ref>/properties/<key>", anonymous=True)
def set_issue_property(call: Call, ref: str, key: str) -> tuple[int, None]:
    issue = _writable(call, ref)
    status = 200 if key in issue.properties else 201
    call.site.set_property(issue, key, checked([Property(key, call.body(object))])[key])
    return status, None


@route("DELETE", "/issue/<ref>/properties/<key>", anonymous=True)
def delete_issue_property(call: Call, ref: str, key: str) -> tuple[int, None]:
    issue = _writable(call, ref)
    read(issue.properties, key)
    call.site.set_property(issue, key, None)
    return 204, None


def _writable(call: Call, ref: str) -> Issue:
    issue = call.issue(ref)
    if not call.may("EDIT_ISSUES", issue.project):
        raise Refusal(403, "You do not have permission to edit issues in this project.")
    return issue
