"""The bot's own fields and record. Writes are sent once: the caller re-reads before a retry."""

from typing import Any

from jira_effort_bot.tracker.client import API, Client
from jira_effort_bot.tracker.failures import JiraError
from jira_effort_bot.tracker.tickets import RECORD_KEY


def edit_fields(
    client: Client, ticket: int, values: dict[str, float | None], record: object = None
) -> None:
    """Set the fields and the record in one edit, without e-mail where the account may."""
    body: dict[str, Any] = {"fields": values}
    if record is not None:
        body["properties"] = [{"key": RECORD_KEY, "value": record}]
    path = f"{API}/issue/{ticket}"
    if client.may_mute:
        try:
            client.send("PUT", path, body, {"notifyUsers": "false"})
        except JiraError as error:
            # The wording is translated, so any 403 earns one try without it.
            if error.status != 403:
                raise
        else:
            return
    client.send("PUT", path, body)
    client.may_mute = False


def save_record(client: Client, ticket: int, record: object) -> None:
    client.send("PUT", f"{API}/issue/{ticket}/properties/{RECORD_KEY}", record)


def delete_record(client: Client, ticket: int) -> None:
    client.send("DELETE", f"{API}/issue/{ticket}/properties/{RECORD_KEY}")
