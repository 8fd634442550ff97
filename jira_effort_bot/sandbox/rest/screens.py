"""Listing fields, and what an admin needs to make one and put it on screens."""

from functools import partial

from jira_effort_bot.sandbox.fields import CUSTOM_KINDS, EDITABLE
from jira_effort_bot.sandbox.records import Field, Screen
from jira_effort_bot.sandbox.rest import shapes
from jira_effort_bot.sandbox.rest.call import Body, Call, Json, Refusal, route

_FIRST_TAB = 10_000  # a screen has one tab, whose id is this much more than its own


class NewField(Body):
    name: str = ""
    type: str = ""
    description: str = ""
    searcher_key: str = ""


class ScreenField(Body):
    field_id: str


@route("GET", "/field", anonymous=True)
def list_fields(call: Call) -> list[Json]:
    """Cloud leaves out the custom fields that no project of the caller's uses."""
    site, projects = call.site, call.site.browsable(call.user)
    return [
        shapes.field(call, field)
        for field in site.fields.values()
        if not (site.cloud and field.custom)
        or (field.kind == "points" and projects)
        or any(site.in_context(field, project) for project in projects)
    ]


@route("POST", "/field")
def create_field(call: Call) -> tuple[int, Json]:
    """The new field is on no screen."""
    call.require("ADMINISTER")
    asked = call.body(NewField)
    kind = next((kind for kind, spec in CUSTOM_KINDS.items() if spec[0] == asked.type), None)
    if not asked.name.strip():
        raise Refusal(400, errors={"name": "You must specify a name for the custom field."})
    if kind is None:
        raise Refusal(400, errors={"type": "Invalid custom field type specified."})
    return 201, shapes.field(call, call.site.add_field(asked.name, kind, on_screens=False))


@route("GET", "/field/<id>/context", only="cloud")
def field_contexts(call: Call, id: str) -> Json:
    call.require("ADMINISTER")
    return call.page([_custom_field(call, id, 404)], partial(_render_context, call), 50)


@route("GET", "/screens")
def list_screens(call: Call) -> Json | list[Json]:
    call.require("ADMINISTER")
    sought = call.text("queryString" if call.site.cloud else "search").casefold()
    screens = [each for each in call.site.screens.values() if sought in each.name.casefold()]
    page = call.page(screens, lambda each: {"id": each.id, "name": each.name}, 100)
    return page if call.site.cloud else list(page["values"])


@route("POST", "/screens/addToDefault/<id>")
def add_to_default_screen(call: Call, id: str) -> tuple[int, str | None]:
    """No project uses the default screen, so this alone makes no field editable."""
    _add(call, _screen(call, 1), id)
    return (200, "") if call.site.cloud else (204, None)


@route("GET", "/screens/<int:screen>/tabs")
def list_tabs(call: Call, screen: int) -> list[Json]:
    return [{"id": _FIRST_TAB + _screen(call, screen).id, "name": "Field Tab"}]


@route("GET", "/screens/<int:screen>/tabs/<int:tab>/fields")
def list_tab_fields(call: Call, screen: int, tab: int) -> list[Json]:
    shown = {*EDITABLE, *_screen(call, screen, tab).fields}
    return [{"id": id, "name": field.name} for id, field in call.site.fields.items() if id in shown]


@route("POST", "/screens/<int:screen>/tabs/<int:tab>/fields")
def add_tab_field(call: Call, screen: int, tab: int) -> Json:
    return _add(call, _screen(call, screen, tab), call.body(ScreenField).field_id)


def _screen(call: Call, id: int, tab: int | None = None) -> Screen:
    """A project's admin may read its screen, by naming the project."""
    screen = call.site.screens.get(id)
    project = call.site.projects.get(call.text("projectKey"))
    own = project and project.screen is screen and call.administers(project.key)
    if not own or call.request.method != "GET":
        call.require("ADMINISTER")
    if screen is None or tab not in (None, _FIRST_TAB + id):
        raise Refusal(404 if call.site.cloud else 400, "The screen or tab does not exist.")
    return screen


def _add(call: Call, screen: Screen, id: str) -> Json:
    field = _custom_field(call, id, 400)
    if id in screen.fields:
        problem = f"The field with id {id} already exists on the screen."
        raise Refusal(400, errors={"fieldId": problem})
    screen.fields.add(id)
    return {"id": id, "name": field.name}


def _custom_field(call: Call, id: str, status: int) -> Field:
    field = call.site.fields.get(id)
    if field is None or not field.custom:
        raise Refusal(status, "The custom field was not found.")
    return field


def _render_context(call: Call, field: Field) -> Json:
    return {
        "id": str(call.site.id_of("context", field.id)),
        "name": f"Default Configuration Scheme for {field.name}",
        "description": "",
        "isGlobalContext": field.projects is None,
        "isAnyIssueType": field.types is None,
    }
