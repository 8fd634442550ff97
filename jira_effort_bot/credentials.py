"""Secrets, from the environment or from .env in the current folder. The environment wins."""

import os
import re
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from dotenv import dotenv_values

from jira_effort_bot.errors import InputError

# Where the address of one of Jira's own pages leaves the site's base address.
_PAGE = re.compile(
    r"/(?:jira/(?:software|core|servicedesk|your-work|for-you|projects|dashboards|settings)"
    r"|secure|browse|projects|issues|plugins|rest|login\.jsp)(?:/.*)?$"
)


@dataclass(frozen=True)
class Credentials:
    url: str
    email: str  # empty for a bearer token
    token: str = field(repr=False)


def read_variables() -> dict[str, str]:
    """Every variable that is set to something, by its name in capitals."""
    try:
        saved = dotenv_values(".env", encoding="utf-8-sig", interpolate=False)
    except UnicodeDecodeError:
        raise InputError(".env is not UTF-8 text. Save it as UTF-8.") from None
    pairs = [*saved.items(), *os.environ.items()]
    return {name.upper(): value.strip() for name, value in pairs if value and value.strip()}


def load_credentials() -> Credentials:
    variables = read_variables()
    if missing := [name for name in ("JIRA_URL", "JIRA_API_TOKEN") if name not in variables]:
        raise InputError(
            f"Set {' and '.join(missing)} in the environment, or in .env in the current folder."
        )
    email, token = variables.get("JIRA_EMAIL", ""), variables["JIRA_API_TOKEN"]
    for name, value in (("JIRA_EMAIL", email), ("JIRA_API_TOKEN", token)):
        if re.search(r"[^!-~]", value):
            raise InputError(f"{name} holds a space or an unusual character. Paste it again.")
    return Credentials(base_url(variables["JIRA_URL"]), email, token)


def base_url(pasted: str) -> str:
    """A site's base address, from the address of any of its pages."""
    try:
        parts = urlsplit(pasted if "://" in pasted else f"https://{pasted}")
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        valid = False
    if not valid:
        raise InputError("JIRA_URL is no web address. Use the form https://example.atlassian.net.")
    if "@" in parts.netloc:
        raise InputError("JIRA_URL holds a login. Use JIRA_EMAIL and JIRA_API_TOKEN for that.")
    if (parts.hostname or "").endswith(".atlassian.net"):
        return f"https://{parts.netloc.lower()}"
    return f"{parts.scheme}://{parts.netloc.lower()}{_PAGE.sub('', parts.path).rstrip('/')}"
