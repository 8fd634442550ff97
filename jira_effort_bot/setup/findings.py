"""What a check reports. Messages hold text from Jira, so whoever shows them escapes them."""

import re
from collections.abc import Callable, Iterable
from typing import Literal

from msgspec import Struct

from jira_effort_bot.errors import BotError
from jira_effort_bot.tracker.failures import JiraError

_JIRA_REMEDIES = {
    401: "The login is good, so the token lacks a scope or the account a permission. "
    "docs/admins.md lists both.",
    403: "Grant the account the permissions that docs/admins.md lists.",
    407: "Check the user and password in the proxy's address.",
}


class Finding(Struct, frozen=True):
    name: str
    status: Literal["ok", "warning", "failed"]
    message: str
    remedy: str = ""
    team: str = ""
    exit_code: int = 0  # of a failure: 2 where the settings are at fault, 1 where Jira is


def ok(name: str, message: str) -> Finding:
    return Finding(name, "ok", message)


def warning(name: str, message: str, remedy: str) -> Finding:
    return Finding(name, "warning", message, remedy)


def failed(name: str, message: str, remedy: str, exit_code: int = 1) -> Finding:
    return Finding(name, "failed", message, remedy, exit_code=exit_code)


def from_error(
    name: str, error: BotError | OSError, fallback: str = "Correct the settings."
) -> Finding:
    """An error's first sentence is its cause, and the rest its remedy."""
    if isinstance(error, OSError):
        message = f"{error.filename or name}: {error.strerror or error}."
        return failed(name, message, "Check the file's name, and that this user may read it.", 2)
    message, *rest = re.split(r"(?<=\.) (?=[A-Z])", str(error), maxsplit=1)
    if isinstance(error, JiraError):
        fallback = _JIRA_REMEDIES.get(error.status, "Check JIRA_URL and that Jira is up.")
        if error.status in _JIRA_REMEDIES:
            message, rest = str(error), []
    return failed(name, message, rest[0] if rest else fallback, error.exit_code)


def attempt(name: str, check: Callable[[], Iterable[Finding]]) -> list[Finding]:
    """A check's findings, and a failure if it broke off."""
    findings: list[Finding] = []
    try:
        findings.extend(check())
    except (BotError, OSError) as error:
        findings.append(from_error(name, error))
    return findings


def exit_code(findings: Iterable[Finding]) -> int:
    return max((finding.exit_code for finding in findings), default=0)
