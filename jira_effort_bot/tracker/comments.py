"""A ticket's comments. Writes are sent once: the caller looks before it tries again."""

from typing import Any

from msgspec import Struct

from jira_effort_bot.tracker.client import API, Client
from jira_effort_bot.tracker.parsing import user_id


class Posted(Struct, frozen=True):
    id: int
    author: str
    last_editor: str
    body: str
    visibility: dict[str, Any] | None


def parse_comment(body: dict[str, Any]) -> Posted:
    author = user_id(body.get("author"))
    editor = user_id(body.get("updateAuthor")) or author
    return Posted(int(body["id"]), author, editor, body.get("body") or "", body.get("visibility"))


def read_comments(client: Client, ticket: int, embedded: Any) -> tuple[Posted, ...]:
    """All of them, oldest first. The list that came with the ticket serves if it is whole."""
    listed = embedded.get("comments", []) if embedded else []
    if not embedded or embedded.get("total", 0) > len(listed):
        listed = client.pages(f"{API}/issue/{ticket}/comment", {"maxResults": 100}, "comments")
    return tuple(sorted(map(parse_comment, listed), key=lambda comment: comment.id))


def post_comment(client: Client, ticket: int, text: str, role: str, *, internal: bool) -> Posted:
    body = _body(text, role, None, internal)
    path = f"{API}/issue/{ticket}/comment"
    return parse_comment(client.send("POST", path, body, shape=dict[str, Any]))


def edit_comment(
    client: Client, ticket: int, comment: Posted, text: str, role: str, *, internal: bool
) -> None:
    """Never widens who can read it: an edit that names no visibility would lift it."""
    body = _body(text, role, comment.visibility, internal)
    client.send("PUT", f"{API}/issue/{ticket}/comment/{comment.id}", body)


def delete_comment(client: Client, ticket: int, comment: Posted) -> None:
    client.send("DELETE", f"{API}/issue/{ticket}/comment/{comment.id}")


def _body(text: str, role: str, kept: dict[str, Any] | None, internal: bool) -> dict[str, Any]:
    body: dict[str, Any] = {"body": text}
    if visibility := {"type": "role", "value": role} if role else kept:
        body["visibility"] = {"type": visibility["type"], "value": visibility["value"]}
    if internal:
        body["properties"] = [{"key": "sd.public.comment", "value": {"internal": True}}]
    return body
