"""Plain pages for the site, a board, a sprint and a ticket. They ask for no login."""

import re
from datetime import UTC, datetime
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from werkzeug import Response

from jira_effort_bot.sandbox import wiki
from jira_effort_bot.sandbox.records import Field, Issue
from jira_effort_bot.sandbox.site import OUTPUT_FIELD, Site

_TEMPLATES = Environment(
    loader=PackageLoader(__package__), autoescape=True, undefined=StrictUndefined
)
_TEMPLATES.filters["day"] = lambda moment: (
    f"{datetime.fromtimestamp(moment / 1000, UTC):%d %b %Y}".lstrip("0") if moment else ""
)
_DETAILS = (
    "timeoriginalestimate",
    "timespent",
    "issuetype",
    "priority",
    "assignee",
    "reporter",
    "components",
    "labels",
    "resolution",
    "security",
)


def show(site: Site, base: str, path: str) -> Response:
    if path in ("", "/"):
        return _page(site, base, "site.html")
    if match := re.fullmatch(r"/(board|sprint)/(\d{1,9})", path):
        id = int(match[2])
        if match[1] == "board" and id in site.boards:
            sprints = site.sprints_of(id)[::-1]
            return _page(site, base, "board.html", board=site.boards[id], sprints=sprints)
        if match[1] == "sprint" and id in site.sprints:
            tickets = site.tickets_in(id)
            return _page(site, base, "sprint.html", sprint=site.sprints[id], tickets=tickets)
    if path.startswith("/browse/") and (issue := site.find(path.removeprefix("/browse/"))):
        return _page(site, base, "ticket.html", ticket=issue, details=_details(site, issue))
    return not_found(site, base)


def not_found(site: Site, base: str) -> Response:
    response = _page(site, base, "missing.html")
    response.status_code = 404
    return response


def _page(site: Site, base: str, template: str, **values: Any) -> Response:
    def link(key: str) -> str | None:
        return f"{base}/browse/{key}" if site.find(key) else None

    text = _TEMPLATES.get_template(template).render(
        site=site,
        base=base,
        output=OUTPUT_FIELD,
        wiki=lambda text: wiki.to_html(text, link),
        details_of=lambda issue: _details(site, issue),
        **values,
    )
    policy = {"Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'"}
    return Response(text, mimetype="text/html", headers=policy)


def _details(site: Site, issue: Issue) -> dict[str, str]:
    """The fields that hold something, by name, with the custom numbers first."""
    custom = [field for field in site.fields.values() if field.custom and field.kind != "sprint"]
    numbers = [field for field in custom if field.schema["type"] == "number"]
    numbers.sort(key=lambda field: field.name != OUTPUT_FIELD)
    return {
        field.name.capitalize() if not field.custom else field.name: _text(site, field, value)
        for field in (*numbers, *map(site.fields.__getitem__, _DETAILS), *custom)
        if (value := issue.fields.get(field.id)) is not None
    }


def _text(site: Site, field: Field, value: Any) -> str:
    if field.id.startswith("time"):
        return f"{round(value / 3600, 2):g}h"
    if field.schema["type"] == "user":
        return site.users[value].display_name
    if isinstance(value, tuple):
        return ", ".join(value)
    return f"{value:g}" if isinstance(value, float) else str(value)
