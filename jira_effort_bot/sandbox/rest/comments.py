"""Comments on an issue."""

from typing import Any, Literal

from msgspec import UNSET, Struct, UnsetType

from jira_effort_bot.sandbox.records import Comment, Issue
from jira_effort_bot.sandbox.rest import shapes
from jira_effort_bot.sandbox.rest.call import Call, Json, Refusal, route
from jira_effort_bot.sandbox.rest.issues import is_editable
from jira_effort_bot.sandbox.rest.properties import Property, checked

MAX_LENGTH = 32_767
MAX_COMMENTS = 5000


class Visibility(Struct):
    type: Literal["role", "group"]
    value: str


class Draft(Struct):
    body: Any = None
    visibility: Visibility | UnsetType | None = UNSET
    properties: list[Property] | None = None


@route("GET", "/issue/<ref>/comment", anonymous=True)
def list_comments(call: Call, ref: str) -> Json:
    issue, order = call.issue(ref), call.text("orderBy").strip()
    if order not in ("", "created", "+created", "-created"):
        raise Refusal(400, "The field to order by should be one of [created].")
    comments = call.site.readable(call.user, issue)[:: -1 if order == "-created" else 1]
    page = call.page(
        comments, lambda each: _render(call, issue, each), 100 if call.site.cloud else 50, 100
    )
    del page["isLast"]
    page["comments"] = page.pop("values")
    return page


@route("GET", "/issue/<ref>/comment/<int:id>", anonymous=True)
def get_comment(call: Call, ref: str, id: int) -> Json:
    issue = call.issue(ref)
    return _render(call, issue, _find(call, issue, id))


@route("POST", "/issue/<ref>/comment", anonymous=True)
def add_comment(call: Call, ref: str) -> tuple[int, Json]:
    issue, draft = call.issue(ref), call.body(Draft)
    if not call.may("ADD_COMMENTS", issue.project):
        raise _not_allowed(call, "comment on this issue")
    if call.site.cloud and len(issue.comments) >= MAX_COMMENTS:
        raise Refusal(413, "The issue has reached the limit for comments.")
    text, properties = _text(call, draft), checked(draft.properties)
    visibility = _visibility(call, issue, draft)
    comment = call.site.comment(issue, text, by=call.caller.name, visibility=visibility)
    comment.properties = properties
    return 201, _render(call, issue, comment)


@route("PUT", "/issue/<ref>/comment/<int:id>", anonymous=True)
def edit_comment(call: Call, ref: str, id: int) -> Json:
    """Properties that are not sent stay. A visibility that is not sent stays only on Cloud."""
    issue, draft = _changeable(call, ref, id, "EDIT"), call.body(Draft)
    text, properties = _text(call, draft), checked(draft.properties)
    visibility = _visibility(call, issue, draft)
    comment = call.site.edit_comment(issue, id, text, by=call.caller.name)
    comment.properties = comment.properties | properties
    if draft.visibility is not UNSET or not call.site.cloud:
        comment.visibility = visibility
    return _render(call, issue, comment)


@route("DELETE", "/issue/<ref>/comment/<int:id>", anonymous=True)
def delete_comment(call: Call, ref: str, id: int) -> tuple[int, None]:
    call.site.delete_comment(_changeable(call, ref, id, "DELETE"), id)
    return 204, None


def _render(call: Call, issue: Issue, comment: Comment) -> Json:
    return shapes.comment(call, issue, comment, "properties" in call.names("expand"))


def _find(call: Call, issue: Issue, id: int) -> Comment:
    for comment in call.site.readable(call.user, issue):
        if comment.id == id:
            return comment
    raise Refusal(404, f"Can not find a comment for the id: {id}.")


def _changeable(call: Call, ref: str, id: int, verb: str) -> Issue:
    issue = call.issue(ref)
    own = _find(call, issue, id).author == call.caller.name
    allowed = call.may(f"{verb}_ALL_COMMENTS", issue.project) or (
        own and call.may(f"{verb}_OWN_COMMENTS", issue.project)
    )
    if not allowed or not is_editable(call, issue):
        raise _not_allowed(call, f"{verb.lower()} this comment")
    return issue


def _not_allowed(call: Call, deed: str) -> Refusal:
    return Refusal(400, f"{call.caller.display_name}, you do not have the permission to {deed}.")


def _text(call: Call, draft: Draft) -> str:
    text = shapes.plain_text(call, draft.body)
    if text is None:
        problem = "Comment body is not valid!"
    elif not text.strip():
        problem = "Comment body can not be empty!"
    elif len(text) > MAX_LENGTH:
        problem = "The entered text is too long. It exceeds the allowed limit of 32,767 characters."
    else:
        return text
    raise Refusal(400, errors={"comment": problem})


def _visibility(call: Call, issue: Issue, draft: Draft) -> dict[str, str] | None:
    """One can limit a comment only to a role or group of one's own."""
    if not isinstance(draft.visibility, Visibility):
        return None
    kind, name = draft.visibility.type, draft.visibility.value
    visibility = {"type": kind, "value": name}
    if not call.site.belongs(call.user, issue.project, visibility):
        problem = f"You are currently not a member of the {kind}: {name}."
        raise Refusal(400, errors={"commentLevel": problem})
    return visibility
