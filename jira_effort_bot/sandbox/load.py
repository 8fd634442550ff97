"""A site that holds the tickets of Jira exports. They have no changelogs."""

from bisect import bisect_right
from typing import Any

from jira_effort_bot.sandbox.clock import DAY
from jira_effort_bot.sandbox.records import RESTRICTED, Flavor
from jira_effort_bot.sandbox.site import Site
from jira_effort_bot.tickets import History, Ticket

REPLANNED = 40
_STATUSES = {"todo": "To Do", "doing": "In Progress", "done": "Done"}
_LEVELS = {"epic": 1, "standard": 0, "subtask": -1}
_TYPES = {"epic": "Epic", "standard": "Task", "subtask": "Sub-task"}


def load(history: History, flavor: Flavor = "cloud") -> Site:
    """Board 1 shows it all. Its sprints are closed, and one active sprint holds what is unfinished.

    Where nothing is, the newest tickets go into that sprint, back in To Do with no time logged.
    """
    site = Site(flavor)
    tickets = history.tickets
    projects = list(dict.fromkeys(ticket.project for ticket in tickets))
    for key in projects:
        site.add_project(key)
    listed = ", ".join(f'"{key}"' for key in projects)
    site.add_board(
        projects[0],
        jql=f"project in ({listed}) ORDER BY Rank ASC",
        estimation="timeoriginalestimate" if _records_hours(tickets) else "",
    )
    for name in ("Area", "Activity"):
        if any(getattr(ticket, name.lower()) for ticket in tickets):
            site.add_field(name, "select")
    sprints = _add_closed_sprints(site, history)
    active = site.add_sprint("Current sprint")
    site.start_sprint(active)

    hosts = {ticket.id for ticket in tickets if ticket.level == "standard"}
    own = [ticket for ticket in tickets if ticket.level != "epic" and ticket.parent not in hosts]
    planned = {ticket.id for ticket in own if ticket.status != "done"}
    reset = set()
    if not planned:
        newest = sorted(own, key=lambda ticket: (ticket.created, ticket.id))[-REPLANNED:]
        planned = reset = {ticket.id for ticket in newest}

    # Parents first, since a sub-task takes its parent's sprints.
    for ticket in sorted(tickets, key=lambda ticket: ticket.level == "subtask"):
        fields = _fields(site, ticket)
        ids = [sprints[id] for id in ticket.sprints if id in sprints]
        if ticket.id in reset or ticket.parent in reset:
            ids = []
            fields |= dict.fromkeys(("resolution", "resolutiondate", "timespent"))
            fields["status"] = "To Do"
        fields[site.sprint_field] = tuple(ids + [active.id] * (ticket.id in planned)) or None
        site.insert(fields, ticket.id)
        project, number = site.projects[ticket.project], ticket.key.rpartition("-")[2]
        project.last_number = max(project.last_number, int(number) if number.isdecimal() else 0)
    for ticket in tickets:
        _keep_total(site, ticket.id, "timeoriginalestimate", ticket.estimate_total)
        if ticket.id not in reset:
            _keep_total(site, ticket.id, "timespent", ticket.spent_total)
    return site


def _records_hours(tickets: list[Ticket]) -> bool:
    """Hours say more than points, so they win unless far fewer tickets have them."""
    done = [ticket for ticket in tickets if ticket.status == "done"]
    logged = sum(bool(ticket.spent or ticket.spent_total) for ticket in done)
    return 2 * logged >= sum(ticket.points is not None for ticket in done)


def _add_closed_sprints(site: Site, history: History) -> dict[int, int]:
    """Each ends as the next starts. Returns the site's id for each id of the history."""
    begun = [(each.start * 1000, each) for each in history.sprints.values() if each.start]
    begun.sort(key=lambda pair: (pair[0], pair[1].id))
    starts, ids = [start for start, _ in begun], {}
    for start, source in begun:
        later = bisect_right(starts, start)
        sprint = site.add_sprint(source.name)
        sprint.state, sprint.created, sprint.start = "closed", start, start
        end = starts[later] if later < len(starts) else start + 14 * DAY
        sprint.end = sprint.completed = max(min(end, site.clock.now()) - 1000, start)
        ids[source.id] = sprint.id
    return ids


def _fields(site: Site, ticket: Ticket) -> dict[str, Any]:
    type, level = ticket.type or _TYPES[ticket.level], _LEVELS[ticket.level]
    if site.levels.setdefault(type, level) != level:
        type = _TYPES[ticket.level]  # in Jira a type has one level
    for name in (ticket.assignee, ticket.reporter):
        if name and name not in site.users:
            site.add_user(name)
    fields = {
        "issuekey": ticket.key,
        "project": ticket.project,
        "summary": ticket.summary or ticket.key,
        "description": ticket.description,
        "issuetype": type,
        "status": _STATUSES[ticket.status],
        "resolution": ticket.resolution,
        "resolutiondate": ticket.resolved and ticket.resolved * 1000,
        "created": ticket.created * 1000,
        "updated": round(max(ticket.updated, ticket.created) * 1000),
        "priority": ticket.priority,
        "assignee": ticket.assignee,
        "reporter": ticket.reporter,
        "components": ticket.components,
        "labels": ticket.labels,
        "parent": ticket.parent,
        "security": RESTRICTED if ticket.restricted else None,
        "timeoriginalestimate": _seconds(ticket.estimate),
        "timespent": _seconds(ticket.spent),
        site.points_field: ticket.points,
    }
    for name, value in (("Area", ticket.area), ("Activity", ticket.activity)):
        if value:
            fields[site.field(name).id] = value
    return {id: value for id, value in fields.items() if value not in (None, "", ())}


def _keep_total(site: Site, id: int, field: str, total: float | None) -> None:
    """Keep the part of a Σ column that belongs to sub-tasks which the export left out."""
    issue = site.issues[id]
    listed = sum(site.issues[each].fields.get(field) or 0 for each in (id, *issue.subtasks))
    if (rest := (_seconds(total) or 0) - listed) > 0:
        issue.fields[f"aggregate{field}"] = rest


def _seconds(hours: float | None) -> int | None:
    return None if hours is None else round(hours * 3600)
