"""One REST request, the table of endpoints, and Jira's ways of refusing."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import msgspec
from werkzeug import Request
from werkzeug.routing import Map, Rule

from jira_effort_bot.sandbox.records import Flavor, Issue, Project, User
from jira_effort_bot.sandbox.site import Site

Json = dict[str, Any]
_T = TypeVar("_T")
_Handler = TypeVar("_Handler", bound=Callable[..., Any])

ROUTES: dict[Flavor, Map] = {"cloud": Map(), "datacenter": Map()}


class Refusal(Exception):
    """An error response. By default it has Jira's usual body."""

    def __init__(
        self, status: int, *messages: str, errors: Json | None = None, body: Any = None
    ) -> None:
        self.status = status
        self.body = body or {"errorMessages": messages, "errors": errors or {}}


@dataclass(frozen=True)
class Endpoint:
    handler: Callable[..., Any]  # returns a body, or a status and a body
    anonymous: bool


def route(
    methods: str, path: str, *, only: Flavor | None = None, anonymous: bool = False
) -> Callable[[_Handler], _Handler]:
    """Serve `path` under /rest/api/N, or under /rest if it starts with /agile.

    `anonymous` marks what Cloud answers even without a valid login.
    """

    def register(handler: _Handler) -> _Handler:
        for flavor in [only] if only else ROUTES:
            endpoint = Endpoint(handler, anonymous and (flavor == "cloud" or path == "/serverInfo"))
            ROUTES[flavor].add(Rule(path, methods=methods.split(), endpoint=endpoint))
        return handler

    return register


@dataclass
class Call:
    site: Site
    request: Request
    user: User | None
    site_url: str  # where the pages are
    root: str  # what comes before /rest; behind the gateway, it is not the site's address
    version: int

    @property
    def api(self) -> str:
        return f"{self.root}/rest/api/{self.version}"

    @property
    def agile(self) -> str:
        return f"{self.root}/rest/agile/1.0"

    @property
    def caller(self) -> User:
        if self.user is None:
            raise Refusal(401, "You are not authenticated. Authentication required.")
        return self.user

    def text(self, name: str) -> str:
        return self.request.args.get(name, "")

    def names(self, name: str) -> list[str]:
        """A parameter that may be repeated, separated by commas, or both."""
        return split(self.request.args.getlist(name))

    def number(self, name: str, default: int) -> int:
        text = self.text(name)
        try:
            return int(text) if text else default
        except ValueError:
            if not self.site.cloud:
                raise Refusal(404, body={"message": "HTTP 404", "status-code": 404}) from None
            detail = f"Failed to convert '{name}' with value: '{text}'"
            problem = {"type": "about:blank", "title": "Bad Request", "status": 400}
            where = {"detail": detail, "instance": self.request.path}
            raise Refusal(400, body=problem | where) from None

    def body(self, shape: type[_T]) -> _T:
        if self.request.mimetype != "application/json":
            raise Refusal(415, "Unsupported Media Type")
        try:
            return msgspec.json.decode(self.request.get_data(), type=shape)
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            raise Refusal(400, f"Invalid request payload. {error}") from None

    def may(self, permission: str, project: str = "") -> bool:
        return self.site.may(self.user, permission, project)

    def require(self, permission: str) -> None:
        if not self.may(permission):
            raise Refusal(403, "You are not authorized to perform this operation.")

    def administers(self, project: str) -> bool:
        return self.may("ADMINISTER") or self.may("ADMINISTER_PROJECTS", project)

    def find(self, ref: str | int) -> Issue | None:
        issue = self.site.find(ref)
        return issue if issue and self.site.sees(self.user, issue) else None

    def issue(self, ref: str) -> Issue:
        if issue := self.find(ref):
            return issue
        if self.site.cloud:
            raise Refusal(404, "Issue does not exist or you do not have permission to see it.")
        raise Refusal(404, "Issue Does Not Exist")

    def project(self, ref: str) -> Project:
        project = self.site.find_project(ref)
        if project is None or not self.may("BROWSE_PROJECTS", project.key):
            raise Refusal(404, f"No project could be found with key '{ref}'.")
        return project

    def page(
        self, items: Sequence[_T], render: Callable[[_T], Any], default: int, limit: int = 0
    ) -> Json:
        """The page that `startAt` and `maxResults` ask for."""
        start = max(self.number("startAt", 0), 0)
        size = min(max(self.number("maxResults", default), 0), limit or default)
        return {
            "maxResults": size,
            "startAt": start,
            "total": len(items),
            "isLast": start + size >= len(items),
            "values": [render(item) for item in items[start : start + size]],
        }


class Body(msgspec.Struct, rename="camel", forbid_unknown_fields=True):
    """Jira refuses a request body with a key that it does not know."""


def split(texts: Sequence[str] | None) -> list[str]:
    return [name for text in texts or () for part in text.split(",") if (name := part.strip())]
