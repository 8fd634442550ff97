"""Looking over a site and a board in a few requests, however many tickets it has."""

from typing import Any

from msgspec import Struct

from jira_effort_bot.tickets import Level
from jira_effort_bot.tracker import search
from jira_effort_bot.tracker.boards import Board
from jira_effort_bot.tracker.client import AGILE, API, Client
from jira_effort_bot.tracker.parsing import Issue, parse_level

# No sprint function takes a board, so each of these goes with the board's filter.
FINISHED = "sprint in closedSprints() AND statusCategory = done"
UNFINISHED = "statusCategory != done"
PLANNED = f"(sprint in openSprints() OR sprint in futureSprints()) AND {UNFINISHED}"
MOST_KINDS = 150  # each makes the next query longer


class ListedBoard(Struct, frozen=True):
    id: int
    name: str
    type: str
    project: str  # Data Center does not say


class Kind(Struct, frozen=True, kw_only=True):
    """One issue type in one project, with a ticket to stand for it."""

    project: str
    project_id: str
    team_managed: bool
    type: str
    type_id: str
    level: Level
    example: str
    planned: bool  # such a ticket is waiting in a sprint now


def list_boards(client: Client) -> list[ListedBoard]:
    return [
        ListedBoard(
            body["id"],
            body.get("name", ""),
            body.get("type", ""),
            body.get("location", {}).get("projectKey", ""),
        )
        for body in client.pages(f"{AGILE}/board", {"maxResults": 50})
    ]


def count_finished(client: Client, board: Board) -> int:
    """On Cloud the count is approximate."""
    jql = f"filter = {board.filter} AND {FINISHED}"
    if client.cloud:
        return int(client.query(f"{API}/search/approximate-count", {"jql": jql})["count"])
    body = {"jql": jql, "maxResults": 0, "fields": ["id"]}
    return int(client.query(f"{API}/search", body, search.Page).total)


def newest_finished(client: Client, board: Board, limit: int) -> set[int]:
    issues = _newest(client, f"filter = {board.filter} AND {FINISHED}", ["id"], limit)
    return {int(issue.id) for issue in issues}


def planned_ids(client: Client, board: Board) -> set[int]:
    return search.search_ids(client, f"filter = {board.filter} AND {PLANNED}")


def ticket_kinds(client: Client, board: Board, *, subtasks: bool) -> list[Kind]:
    """The kinds of ticket that can get a suggestion, by the board's unfinished tickets if any.

    Each search leaves out the kinds already met, so a rare one is found without listing the rest.
    """
    types = "subTaskIssueTypes()" if subtasks else "standardIssueTypes()"
    base = f"filter = {board.filter} AND issuetype in {types}"
    kinds: dict[tuple[str, str], Kind] = {}

    def collect(jql: str, *, planned: bool = False) -> None:
        while len(kinds) < MOST_KINDS:
            met = (f" AND (project != {project} OR issuetype != {type})" for project, type in kinds)
            issues = _newest(client, jql + "".join(met), ["project", "issuetype", "status"], 100)
            before = len(kinds)
            # A later status may forbid edits, so a ticket in To Do is the fairest example.
            for issue in sorted(issues, key=_has_begun):
                kind = _kind(issue, planned)
                kinds.setdefault((kind.project_id, kind.type_id), kind)
            if len(kinds) == before:
                return

    collect(f"{base} AND {PLANNED}", planned=True)
    collect(f"{base} AND {UNFINISHED}")
    if not kinds:
        collect(base)
    found = (kind for kind in kinds.values() if kind.level != "epic")
    return sorted(found, key=lambda kind: (kind.project, not kind.planned, kind.type))


def _newest(client: Client, jql: str, fields: list[str], limit: int) -> list[Issue]:
    """One page, which Jira may cut short."""
    body = {"jql": f"{jql} ORDER BY created DESC", "maxResults": limit, "fields": fields}
    path = "search/jql" if client.cloud else "search"
    page: search.Page = client.query(f"{API}/{path}", body, search.Page)
    return page.issues


def _has_begun(issue: Issue) -> bool:
    return bool(issue.fields["status"].get("statusCategory", {}).get("key") != "new")


def _kind(issue: Issue, planned: bool) -> Kind:
    project: dict[str, Any] = issue.fields["project"]
    type: dict[str, Any] = issue.fields["issuetype"]
    return Kind(
        project=project["key"],
        project_id=project["id"],
        team_managed=bool(project.get("simplified")),
        type=type["name"],
        type_id=type["id"],
        level=parse_level(type),
        example=issue.key,
        planned=planned,
    )
