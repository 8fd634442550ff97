"""What Jira states about people: groups, project roles and a user property."""

from collections.abc import Callable, Collection, Iterator
from functools import partial
from typing import Any
from urllib.parse import quote

import msgspec

from jira_effort_bot.settings import Profiles
from jira_effort_bot.tickets import Profile
from jira_effort_bot.tracker.client import API, Client
from jira_effort_bot.tracker.failures import JiraError
from jira_effort_bot.tracker.parsing import user_id

Stated = list[tuple[str, dict[str, Any]]]  # a person's id or user name, and some attributes


def read_profiles(
    client: Client, sources: Profiles, projects: Collection[str], people: Collection[str]
) -> tuple[list[tuple[str, Profile]], list[str]]:
    """Statements about people, the weightiest last, and a warning for each source that failed."""
    readers: list[tuple[str, Callable[[], Stated]]] = []
    for attribute in ("role", "seniority"):
        # Of several matches, the first in the settings wins.
        for name, value in reversed(getattr(sources, f"{attribute}_project_roles").items()):
            for project in sorted(projects):
                read = partial(_role_members, client, project, name, {attribute: value})
                readers.append((f'project role "{name}" of {project}', read))
        for name, value in reversed(getattr(sources, f"{attribute}_groups").items()):
            readers.append((f'group "{name}"', partial(_members, client, name, {attribute: value})))
    if key := sources.user_property:
        readers.append((f'user property "{key}"', partial(_properties, client, key, people)))

    def attempt(reader: tuple[str, Callable[[], Stated]]) -> tuple[Stated, str]:
        try:
            return reader[1](), ""
        except JiraError as error:
            reason = f"Jira answered {error.status}" if error.status else str(error).rstrip(".")
            return [], (
                f"Profiles: cannot read the {reader[0]} ({reason}). Check the name and the "
                "account's permissions, or use people.csv."
            )

    results = list(client.map(attempt, readers))
    statements = [(who, _profile(what)) for stated, _ in results for who, what in stated]
    return statements, [warning for _, warning in results if warning]


def _members(client: Client, group: str, attributes: dict[str, Any]) -> Stated:
    params = {"groupname": group, "includeInactiveUsers": "true", "maxResults": 50}
    return [(user_id(user), attributes) for user in client.pages(f"{API}/group/member", params)]


def _role_members(client: Client, project: str, role: str, attributes: dict[str, Any]) -> Stated:
    path = f"{API}/project/{quote(project, safe='')}/role"
    links = {name.casefold(): url for name, url in client.get(path, shape=dict[str, str]).items()}
    if role.casefold() not in links:
        raise JiraError("the project has no such role")
    # Only the id is taken from the link, whose host may not be the one in use.
    id = links[role.casefold()].rpartition("/")[2]
    stated: Stated = []
    for actor in client.get(f"{path}/{id}", shape=dict[str, Any]).get("actors", []):
        if "group" in actor.get("type", ""):
            group = actor.get("actorGroup", {}).get("name") or actor["name"]
            stated += _members(client, group, attributes)
        else:
            stated.append((user_id(actor.get("actorUser") or actor), attributes))
    return stated


def _properties(client: Client, key: str, people: Collection[str]) -> Stated:
    def read(person: str) -> Any:
        params = {"accountId" if client.cloud else "userKey": person}
        found = client.find(f"{API}/user/properties/{quote(key, safe='')}", params, dict[str, Any])
        return found.get("value") if found else None

    ordered = sorted(people)
    values = zip(ordered, client.map(read, ordered), strict=True)
    return [(person, value) for person, value in values if isinstance(value, dict)]


def _profile(attributes: dict[str, Any]) -> Profile:
    def readable() -> Iterator[tuple[str, Any]]:
        for field in msgspec.structs.fields(Profile):
            try:
                yield field.name, msgspec.convert(attributes[field.name], field.type, strict=False)
            except (KeyError, msgspec.ValidationError):
                continue

    return Profile(**dict(readable()))
