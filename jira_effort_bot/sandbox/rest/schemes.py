"""What Cloud tells an admin about unused fields, and about which projects use which screens.

Each screen here has one screen scheme and one issue type screen scheme, whose ids are these
amounts more than its own.
"""

from functools import partial

from jira_effort_bot.sandbox.records import Project, Screen
from jira_effort_bot.sandbox.rest import shapes
from jira_effort_bot.sandbox.rest.call import Call, Json, Refusal, route

_SCREEN_SCHEME, _TYPE_SCHEME = 20_000, 40_000


@route("GET", "/field/search", only="cloud")
def search_fields(call: Call) -> Json:
    """The fields of company-managed projects, whether or not any uses them."""
    types, sought = call.names("type"), call.text("query").casefold()
    fields = [
        field
        for field in call.site.fields.values()
        if not field.scope
        and sought in field.name.casefold()
        and (not types or ("custom" if field.custom else "system") in types)
    ]
    return call.page(fields, lambda f: {"id": f.id, "name": f.name, "schema": f.schema}, 50)


@route("GET", "/screenscheme", only="cloud")
def list_screen_schemes(call: Call) -> Json:
    def render(screen: Screen) -> Json:
        named = {"id": _SCREEN_SCHEME + screen.id, "name": f"{screen.name} Scheme"}
        return named | {"screens": {"default": screen.id}}

    return call.page(_screens(call, "id", _SCREEN_SCHEME), render, 25, 100)


@route("GET", "/issuetypescreenscheme/mapping", only="cloud")
def list_mappings(call: Call) -> Json:
    def render(screen: Screen) -> Json:
        return {
            "issueTypeScreenSchemeId": str(_TYPE_SCHEME + screen.id),
            "issueTypeId": "default",
            "screenSchemeId": str(_SCREEN_SCHEME + screen.id),
        }

    return call.page(_screens(call, "issueTypeScreenSchemeId", _TYPE_SCHEME), render, 50)


@route("GET", "/issuetypescreenscheme/project", only="cloud")
def schemes_of_projects(call: Call) -> Json:
    every, asked = _screens(call), call.names("projectId")
    if not asked:
        raise Refusal(400, "At least one projectId must be provided.")
    schemes = [
        {
            "issueTypeScreenScheme": {"id": str(_TYPE_SCHEME + screen.id), "name": screen.name},
            "projectIds": ids,
        }
        for screen in every
        if (ids := [str(p.id) for p in _users(call, screen.id) if str(p.id) in asked])
    ]
    return call.page(schemes, dict, 50)


@route("GET", "/issuetypescreenscheme/<int:id>/project", only="cloud")
def projects_of_scheme(call: Call, id: int) -> Json:
    call.require("ADMINISTER")
    keys = [project.key for project in _users(call, id - _TYPE_SCHEME)]
    return call.page(keys, partial(shapes.project, call), 50)


def _screens(call: Call, parameter: str = "", offset: int = 0) -> list[Screen]:
    call.require("ADMINISTER")
    ids = call.names(parameter)
    return [s for s in call.site.screens.values() if not ids or str(offset + s.id) in ids]


def _users(call: Call, screen: int) -> list[Project]:
    return [p for p in call.site.projects.values() if p.screen.id == screen and not p.team_managed]
