"""Boards and their sprints."""

from collections.abc import Iterable
from typing import Any

from msgspec import Struct

from jira_effort_bot.errors import InputError
from jira_effort_bot.tickets import Sprint
from jira_effort_bot.tracker.client import AGILE, API, Client
from jira_effort_bot.tracker.failures import JiraError
from jira_effort_bot.tracker.times import parse_moment


class Board(Struct, frozen=True):
    id: int
    name: str
    type: str  # scrum, kanban, or simple for a team-managed project
    filter: int
    estimation: str  # the id of the field that the team estimates in, if any
    project_id: str  # of the project that it belongs to, if any


def parse_board(body: dict[str, Any]) -> Board:
    return Board(
        id=body["id"],
        name=body.get("name", ""),
        type=body.get("type", ""),
        filter=int(body["filter"]["id"]),
        estimation=body.get("estimation", {}).get("field", {}).get("fieldId", ""),
        project_id=str(body.get("location", {}).get("id", "")),
    )


def parse_sprint(body: dict[str, Any]) -> Sprint:
    state = body["state"].lower()
    # A future sprint's dates are only a wish.
    start = body.get("startDate") if state != "future" else None
    end = (body.get("completeDate") or body.get("endDate")) if state == "closed" else None
    return Sprint(body["id"], body.get("name", ""), state, parse_moment(start), parse_moment(end))


def read_board(client: Client, id: int) -> Board:
    body = client.find(f"{AGILE}/board/{id}/configuration", shape=dict[str, Any])
    if body is None:
        raise InputError(
            f"Board {id} does not exist, or this account cannot see it. Check `board`, and share "
            "the board's filter with the account."
        )
    return parse_board(body)


def filter_query(client: Client, board: Board) -> str:
    """The JQL of the board's filter, or nothing where the account may not read it."""
    try:
        return str(client.get(f"{API}/filter/{board.filter}").get("jql", ""))
    except JiraError as error:
        if error.transient:
            raise
        return ""


def list_sprints(client: Client, board: int, *, closed_too: bool) -> list[Sprint]:
    """In backlog order. The board's own come before those that only share tickets with it."""
    params = {"maxResults": 50} | ({} if closed_too else {"state": "active,future"})
    try:
        listed = list(client.pages(f"{AGILE}/board/{board}/sprint", params))
    except JiraError as error:
        if error.status in (400, 422):
            raise InputError(
                f"Board {board} has no sprints. Use a Scrum board, or turn on sprints in the "
                f"project's features. ({error})"
            ) from None
        raise
    listed.sort(key=lambda sprint: sprint.get("originBoardId", board) != board)
    return [parse_sprint(sprint) for sprint in listed]


def read_sprints(client: Client, ids: Iterable[int]) -> list[Sprint]:
    """Those of the sprints that still exist and that the account may see."""

    def read(id: int) -> Any:
        try:
            return client.find(f"{AGILE}/sprint/{id}", shape=dict[str, Any])
        except JiraError as error:
            if error.status == 403:
                return None
            raise

    return [parse_sprint(body) for body in client.map(read, sorted(ids)) if body]
