"""Jira's refusals and the network's faults, as errors that are safe to show."""

from email.utils import parsedate_to_datetime

import msgspec
import requests

from jira_effort_bot.errors import BotError

LOGIN_REMEDY = (
    "Jira refused the login. Check JIRA_API_TOKEN, which may have expired. Cloud needs JIRA_EMAIL "
    "as well, and a Data Center personal access token needs it empty. With a scoped or "
    "service-account token, JIRA_URL is https://api.atlassian.com/ex/jira/CLOUD-ID."
)


class JiraError(BotError):
    """One request failed. `status` is 0 where no answer came."""

    def __init__(
        self,
        message: str,
        status: int = 0,
        *,
        transient: bool = False,
        retry_after: float = 0,
        in_flight: bool = False,
    ) -> None:
        super().__init__(message)
        self.status = status
        self.transient = transient  # worth trying again
        self.retry_after = retry_after
        self.in_flight = in_flight  # Jira may still be carrying it out
        self.exhausted = False  # it has been tried as often as is allowed


class LoginError(BotError):
    """Nothing more can be done with these credentials."""


class Stopped(BotError):
    def __init__(self) -> None:
        super().__init__("The run was stopped. The next one goes on from here.")


def is_anonymous(response: requests.Response) -> bool:
    """Jira may answer a bad token with 200 and whatever a stranger can see."""
    headers = response.headers
    reason = headers.get("X-Seraph-LoginReason", "")
    return (
        "AUTHENTICATED_FAILED" in reason
        or "AUTHENTICATION_DENIED" in reason
        or "X-Authentication-Denied-Reason" in headers
        or headers.get("X-AUSERNAME") == "anonymous"
    )


def refusal(what: str, response: requests.Response) -> JiraError:
    status = response.status_code
    if response.is_redirect:
        target = response.headers["Location"].partition("?")[0]
        detail = f"a redirect to {target}. Set JIRA_URL to Jira's own base address"
    else:
        detail = _messages(response.content) or response.reason or "no reason given"
    return JiraError(
        f"{what} got {status}: {detail.rstrip('.')}.",
        status,
        transient=status in (408, 409, 429) or status >= 500,
        retry_after=_retry_after(response),
        in_flight=status in (502, 504, 524),  # a proxy has given up waiting
    )


def network_fault(what: str, error: requests.RequestException) -> JiraError:
    """The library's own text is left out: it can hold a proxy's password."""
    if isinstance(error, requests.exceptions.SSLError) and "CERTIFICATE" in str(error).upper():
        return JiraError(
            f"{what}: Jira's certificate is not trusted. For a private authority, set `ca_bundle`."
        )
    if isinstance(error, requests.exceptions.InvalidURL | requests.exceptions.InvalidSchema):
        return JiraError(f"{what}: the proxy's address is unusable. Write it as http://HOST:PORT.")
    if isinstance(error, requests.exceptions.ProxyError):
        return JiraError(f"{what}: the proxy failed or refused. Check it.", transient=True)
    if isinstance(error, requests.ReadTimeout) or "Read timed out" in str(error):
        return JiraError(f"{what}: Jira did not answer in time.", transient=True, in_flight=True)
    return JiraError(
        f"{what}: the connection to Jira failed. Check JIRA_URL and the network.", transient=True
    )


def header_time(value: str) -> float | None:
    try:
        return parsedate_to_datetime(value).timestamp()
    except ValueError:
        return None


def _retry_after(response: requests.Response) -> float:
    value = response.headers.get("Retry-After", "").strip()
    if value.replace(".", "", 1).isdecimal():
        return float(value)
    until, now = header_time(value), header_time(response.headers.get("Date", ""))
    return max(until - now, 0) if until and now else 0


class _ErrorBody(msgspec.Struct, rename="camel"):
    error_messages: list[str] = []
    errors: dict[str, str] = {}
    message: str = ""
    detail: str = ""


def _messages(content: bytes) -> str:
    """What a JSON error body says. Other bodies come from proxies, and may echo the request."""
    try:
        body = msgspec.json.decode(content, type=_ErrorBody)
    except (msgspec.DecodeError, UnicodeDecodeError):
        return ""
    parts = [*body.error_messages, *body.errors.values(), body.message, body.detail]
    return " ".join(" ".join(parts).split())[:500]
