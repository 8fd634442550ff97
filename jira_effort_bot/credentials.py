"""Secrets, from the environment or from .env in the current folder. The environment wins."""

import io
import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

from dotenv.parser import parse_stream

from jira_effort_bot.errors import InputError

_REQUIRED = ("JIRA_URL", "JIRA_API_TOKEN")
_OURS = re.compile(
    r"^[^#=\n]*?\b(JIRA[ _-](?:URL|EMAIL|API[ _-]TOKEN|PROXY))\b", re.I | re.MULTILINE
)
_CLOUD_DOMAINS = (".atlassian.net", ".jira.com")
# Where the address of one of Jira's own pages leaves the site's base address. Cloud's pages,
# seen here under a custom domain, start with /jira, which on Data Center is part of the base.
_PAGE = re.compile(
    r"/jira/(?:software|core|polaris|servicedesk/projects|your-work|for-you|dashboards|settings)\b"
    r"|/(?:secure|browse|plugins|rest|servicedesk)(?:/|$)"
    r"|/(?:projects|issues)/[A-Z][A-Z0-9_]+\b|/(?:projects|issues)/?\?|(?<=.)/(?:projects|issues)/?$"
    r"|/\w+\.jspa?\b|\?"
)


@dataclass(frozen=True)
class Credentials:
    url: str
    email: str  # empty for a bearer token
    token: str = field(repr=False)
    proxy: str = field(default="", repr=False)  # it may hold a password


def read_variables() -> dict[str, str]:
    """Every variable that is set to something, by its name in capitals."""
    environment = sorted(os.environ.items(), key=lambda pair: pair[0].isupper())
    pairs = ((name.upper(), _unquoted(value)) for name, value in (*_saved(), *environment))
    return {name: value for name, value in pairs if value}


def load_credentials() -> Credentials:
    variables = read_variables()
    if missing := [name for name in _REQUIRED if name not in variables]:
        raise InputError(
            f"Set {' and '.join(missing)} in the environment, or in .env in the current folder."
        )
    email, token = variables.get("JIRA_EMAIL", ""), variables["JIRA_API_TOKEN"]
    for name, value in (("JIRA_EMAIL", email), ("JIRA_API_TOKEN", token)):
        if re.search(r'[^!-~]|"', value):
            raise InputError(f"{name} holds a space, a quote or an odd character. Paste it again.")
    url = base_url(variables["JIRA_URL"])
    if url.endswith(_CLOUD_DOMAINS) and not email:
        raise InputError("Set JIRA_EMAIL to the token owner's e-mail address: Jira Cloud needs it.")
    return Credentials(url, email, token, _proxy(variables.get("JIRA_PROXY", "")))


def base_url(pasted: str) -> str:
    """A site's base address, from the address of any of its pages."""
    try:
        parts = urlsplit(pasted if "://" in pasted else f"https://{pasted}")
        host = (parts.hostname or "") if parts.port != 0 else ""
    except ValueError:
        host = ""
    if not re.fullmatch(r"[\w.:-]+", host) or host in ("http", "https") or "://" in parts.path:
        raise InputError("JIRA_URL is no web address. Use the form https://example.atlassian.net.")
    if parts.scheme not in ("http", "https"):
        raise InputError("JIRA_URL must begin with https:// or http://.")
    if "@" in parts.netloc:
        raise InputError("JIRA_URL holds a login. Use JIRA_EMAIL and JIRA_API_TOKEN for that.")
    if host.endswith(_CLOUD_DOMAINS):
        return f"https://{host}"
    if host in ("api.atlassian.com", "home.atlassian.com", "admin.atlassian.com"):
        if gateway := re.match(r"/ex/jira/[\w-]+", parts.path):
            return f"https://{host}{gateway[0]}"
        raise InputError(
            "JIRA_URL is Atlassian's address, not your site's. Use https://example.atlassian.net "
            "or, for a scoped token, https://api.atlassian.com/ex/jira/CLOUD_ID."
        )
    context = _PAGE.split(parts.path + ("?" if parts.query else ""), maxsplit=1)[0]
    return f"{parts.scheme}://{parts.netloc.lower()}{context.rstrip('/')}"


def _proxy(given: str) -> str:
    """No message repeats it, since it may hold a password."""
    address = given if "://" in given or not given else f"http://{given}"
    if given and not re.fullmatch(r"https?://([^\s/?#]*@)?[\w.:\[\]-]+/?", address):
        raise InputError(
            "JIRA_PROXY is no proxy's address. Use the form http://USER:PASSWORD@HOST:PORT, with "
            "any / ? # or space in the password percent-encoded."
        )
    return address


def _saved() -> list[tuple[str, str]]:
    """The variables in .env. It may serve other programs too, so only our lines must be sound."""
    path = Path(".env")
    try:
        # A virtual environment is often a folder of that name.
        text = "" if path.is_dir() else path.read_text(encoding="utf-8-sig")
    except FileNotFoundError:
        return []
    except UnicodeDecodeError:
        raise InputError(".env is not UTF-8 text. Save it as UTF-8.") from None
    if "\0" in text:
        raise InputError(".env is not UTF-8 text. Save it as UTF-8.")
    pairs = []
    for binding in parse_stream(io.StringIO(text)):
        name = (binding.key or "").upper() if binding.value is not None else ""
        for ours in _OURS.finditer(binding.original.string):
            if name != (meant := re.sub("[ -]", "_", ours[1].upper())):
                line = binding.original.line + binding.original.string.count("\n", 0, ours.end())
                raise InputError(
                    f".env, line {line}: write it as {meant}=value, with any quotes in pairs."
                )
        pairs.append((name, binding.value or ""))
    return pairs


def _unquoted(value: str) -> str:
    """`docker run --env-file` and Windows' `set` leave the quotes in."""
    value = value.strip()
    return value[1:-1].strip() if re.fullmatch(r"""(["']).*\1""", value) else value
