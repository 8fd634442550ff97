"""A team's history from the store, with profiles from Jira and people.csv."""

from collections.abc import Collection, Iterable
from pathlib import Path

from msgspec import structs

from jira_effort_bot.errors import InputError
from jira_effort_bot.exports.people import read_people
from jira_effort_bot.job.shelf import Shelf
from jira_effort_bot.settings import Settings, Team
from jira_effort_bot.store.database import open_store
from jira_effort_bot.tickets import History, Profile, Ticket


def stored_history(settings: Settings, team: Team) -> History:
    """As of the last sync, with no Jira access."""
    if Path(settings.store).exists():
        with open_store(settings.store) as store:
            shelf = Shelf(store, team.board)
            if shelf.state.get():
                tickets = store.tickets(team.board)
                profiles = stated_profiles(settings, team, shelf.profiles.get() or {})
                ordered = [tickets[id] for id in sorted(tickets)]
                return History(ordered, shelf.sprints.all(), profiles)
    raise InputError(
        f'Nothing is stored for team "{team.name}" yet. `jira-effort-bot run --dry-run` fetches '
        "its history without writing to Jira."
    )


def stated_profiles(
    settings: Settings, team: Team, from_jira: dict[str, Profile]
) -> dict[str, Profile]:
    if not team.people:
        return {}
    overrides = read_people(Path(settings.people_file)) if settings.people_file else {}
    return _merge([*from_jira.items(), *overrides.items()])


def by_assignee(
    statements: Iterable[tuple[str, Profile]], tickets: Collection[Ticket]
) -> dict[str, Profile]:
    """Jira's statements by id. Data Center's project roles give only user names."""
    ids = {name: t.assignee for t in tickets for name in t.assignee_names[:1]}
    ids |= {ticket.assignee: ticket.assignee for ticket in tickets}
    return _merge((ids.get(person, person), profile) for person, profile in statements)


def _merge(statements: Iterable[tuple[str, Profile]]) -> dict[str, Profile]:
    """A later statement overrides only the attributes that it has."""
    merged: dict[str, Profile] = {}
    for person, profile in statements:
        given = {k: v for k, v in structs.asdict(profile).items() if v not in (None, "")}
        earlier = merged.get(person.casefold(), Profile())
        merged[person.casefold()] = structs.replace(earlier, **given)
    return merged
