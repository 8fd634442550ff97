"""Creating the output field and putting it on screens. All of it needs a Jira admin."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from msgspec import Struct

from jira_effort_bot.tracker.client import API, Client
from jira_effort_bot.tracker.fields import NUMBER_TYPE, Field, parse_field
from jira_effort_bot.tracker.survey import Kind

# With no searcher JQL cannot name the field, and `undo` could not find the bot's values.
_SEARCHER = "com.atlassian.jira.plugin.system.customfieldtypes:numberrange"
_DESCRIPTION = "Written by jira-effort-bot. Do not add it up: the comment has the sprint forecast."
_SCHEMES = f"{API}/issuetypescreenscheme"
_PAGE = {"maxResults": 100}


class Screen(Struct, frozen=True):
    id: int
    name: str
    projects: tuple[str, ...] = ()  # the keys of all that use it; only Cloud tells


def unlisted_fields(client: Client, name: str) -> list[Field]:
    """Cloud's plain list of fields leaves out those that are on no screen."""
    if not client.cloud:
        return []
    found = client.pages(f"{API}/field/search", {"type": "custom", "query": name})
    return [parse_field(body) for body in found]


def create_number_field(client: Client, name: str) -> Field:
    """Sent once: Jira would as gladly make a second field of the same name."""
    body = {"name": name, "description": _DESCRIPTION, "type": NUMBER_TYPE}
    made = client.send("POST", f"{API}/field", body | {"searcherKey": _SEARCHER}, shape=Any)
    return Field(made["id"], name, "number", NUMBER_TYPE, "")


def add_to_screen(client: Client, screen: Screen, field: Field) -> None:
    """On its first tab, unless some tab has it."""
    tabs = f"{API}/screens/{screen.id}/tabs"

    def attempt() -> None:
        paths = [f"{tabs}/{tab['id']}/fields" for tab in client.get(tabs)]
        if paths and not any(each["id"] == field.id for p in paths for each in client.get(p)):
            client.send("POST", paths[0], {"fieldId": field.id})

    client.retry(attempt)


def cloud_screens(client: Client, kinds: Sequence[Kind]) -> list[Screen]:
    """Those on which these kinds of ticket are viewed and edited, with all projects that use them.

    A project has an issue type screen scheme, which gives each type a screen scheme, which gives
    each operation a screen.
    """
    ids = {"projectId": sorted({kind.project_id for kind in kinds})}
    scheme_of = {
        project: str(item["issueTypeScreenScheme"]["id"])
        for item in client.pages(f"{_SCHEMES}/project", ids)
        for project in item["projectIds"]
    }
    operations = {str(s["id"]): s["screens"] for s in client.pages(f"{API}/screenscheme", _PAGE)}
    by_type: dict[str, dict[str, dict[str, int]]] = defaultdict(dict)
    for item in client.pages(f"{_SCHEMES}/mapping", _PAGE):
        screens = operations.get(str(item["screenSchemeId"]), {})
        by_type[str(item["issueTypeScreenSchemeId"])][item["issueTypeId"]] = screens
    wanted = set()
    for kind in kinds:
        types = by_type.get(scheme_of.get(kind.project_id, ""), {})
        screens = types.get(kind.type_id) or types.get("default", {})
        wanted |= {screens.get(use) or screens.get("default", 0) for use in ("edit", "view")}

    def users(screen: int) -> tuple[str, ...]:
        schemes = (s for s, t in by_type.items() if any(screen in o.values() for o in t.values()))
        projects = (p for s in schemes for p in client.pages(f"{_SCHEMES}/{s}/project", _PAGE))
        return tuple(sorted({project["key"] for project in projects}))

    listed = client.pages(f"{API}/screens", {"id": sorted(wanted)}) if wanted else ()
    return [Screen(s["id"], s["name"], users(s["id"])) for s in listed if s["id"] in wanted]


def datacenter_screens(client: Client) -> list[Screen]:
    """All of the site's. Depending on its version, Jira sends a list or wraps one."""
    screens: dict[int, Screen] = {}
    while True:
        known = len(screens)
        page = client.get(f"{API}/screens", {"startAt": known, **_PAGE})
        listed = page if isinstance(page, list) else page.get("screens") or page.get("values", [])
        screens |= {body["id"]: Screen(body["id"], body["name"]) for body in listed}
        if len(screens) == known:
            return list(screens.values())


def project_keys(client: Client) -> list[str]:
    return [project["key"] for project in client.get(f"{API}/project")]
