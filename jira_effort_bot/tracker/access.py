"""What the account may do, found out without trying it."""

from collections.abc import Collection
from typing import Any, Literal
from urllib.parse import quote

from jira_effort_bot.tracker.client import API, Client

# "off-screen" is fatal on Data Center. Cloud's description says that edits ignore screens.
Editability = Literal["editable", "off-screen", "absent", "locked"]


def account(client: Client) -> tuple[str, str]:
    """The bot's user name (only Data Center has one) and time zone."""
    me = client.get(f"{API}/myself", shape=dict[str, Any])
    return me.get("name", ""), me.get("timeZone", "")


def permissions(client: Client, wanted: Collection[str], ticket: str = "") -> set[str]:
    """Those that are held. Asked of a project, Jira counts what only a reporter may do."""
    params = {"issueKey": ticket} if ticket else {}
    if client.cloud:
        params["permissions"] = ",".join(wanted)
    listed = client.get(f"{API}/mypermissions", params, dict[str, Any])["permissions"]
    return {key for key in wanted if listed.get(key, {}).get("havePermission")}


def editability(client: Client, ticket: str, fields: Collection[str]) -> dict[str, Editability]:
    """A ticket lacks a field whose context leaves out its project or type."""
    params = {"fields": ",".join(("summary", *fields)), "expand": "editmeta"}
    issue = client.get(f"{API}/issue/{ticket}", params, dict[str, Any])
    on_screen = (issue.get("editmeta") or {}).get("fields") or {}

    def judge(field: str) -> Editability:
        if field in on_screen:
            return "editable"
        if field not in issue.get("fields", {}):
            return "absent"
        return "off-screen" if on_screen else "locked"

    return {field: judge(field) for field in fields}


def role_names(client: Client, project: str) -> list[str]:
    body = client.get(f"{API}/project/{quote(project, safe='')}", shape=dict[str, Any])
    return list(body.get("roles", {}))
