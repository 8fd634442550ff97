"""Boards, their filters, and sprints."""

from functools import partial

from jira_effort_bot.sandbox.clock import sprint_time
from jira_effort_bot.sandbox.jql import CATEGORIES, Search
from jira_effort_bot.sandbox.records import Board, Sprint
from jira_effort_bot.sandbox.rest import shapes
from jira_effort_bot.sandbox.rest.call import Call, Json, Refusal, route

_STATES = ("closed", "active", "future")


@route("GET", "/agile/1.0/board")
def list_boards(call: Call) -> Json:
    types, name, project = call.names("type"), call.text("name"), call.text("projectKeyOrId")
    boards = [
        board
        for board in call.site.boards.values()
        if _visible(call, board)
        and board.type in (types or [board.type])
        and name.casefold() in board.name.casefold()
        and (not project or call.project(project).key == board.project)
    ]
    return call.page(boards, partial(_render_board, call), 50)


@route("GET", "/agile/1.0/board/<int:id>")
def get_board(call: Call, id: int) -> Json:
    return _render_board(call, _board(call, id))


@route("GET", "/agile/1.0/board/<int:id>/configuration")
def get_configuration(call: Call, id: int) -> Json:
    site, board = call.site, _board(call, id)
    columns = [
        {
            "name": name,
            "statuses": [
                {"id": str(status.id), "self": f"{call.api}/status/{status.id}"}
                for status in site.statuses.values()
                if status.category == key
            ],
        }
        for key, (_, name) in CATEGORIES.items()
    ]
    shown: Json = {
        "id": id,
        "name": board.name,
        "type": board.type,
        "self": f"{call.agile}/board/{id}/configuration",
        "filter": {"id": str(board.filter), "self": f"{call.api}/filter/{board.filter}"},
        "columnConfig": {"columns": columns, "constraintType": "none"},
        "ranking": {"rankCustomFieldId": 10_019},
    }
    if site.cloud:
        project = shapes.project(call, board.project)
        place = {name: project[name] for name in ("id", "key", "name", "self")}
        shown["location"] = {"type": "project", **place}
    if field := site.fields.get(board.estimation or ""):
        named = {"fieldId": field.id, "displayName": field.name}
        shown["estimation"] = {"type": "field", "field": named}
    return shown


@route("GET", "/agile/1.0/board/<int:id>/features", only="cloud")
def get_features(call: Call, id: int) -> Json:
    state = "ENABLED" if _board(call, id).has_sprints else "DISABLED"
    names = {"boardFeature": "SPRINTS", "feature": "jsw.agility.sprints"}
    return {"features": [{**names, "featureId": names["feature"], "boardId": id, "state": state}]}


@route("GET", "/agile/1.0/board/<int:id>/sprint")
def list_sprints(call: Call, id: int) -> Json:
    """Those made on the board, and any other that holds a ticket of its filter."""
    site, board = call.site, _board(call, id)
    if not board.has_sprints:
        raise Refusal(400, "The board does not support sprints")
    states = [state.lower() for state in call.names("state")] or list(_STATES)
    if not set(states) <= set(_STATES):
        raise Refusal(400, "The valid sprint states are: future, active, closed.")
    key = ("sprints", call.caller.name, id)
    if key not in site.index.results:
        ids = Search(site, call.user, site.filters[board.filter].jql).matches()
        held = {site.index.issues[each].fields.get(site.sprint_field) for each in ids}
        site.index.results[key] = {sprint for listed in held for sprint in listed or ()}
    shared = site.index.results[key]
    sprints = [
        sprint
        for sprint in site.sprints.values()
        if sprint.state in states and (sprint.board == id or sprint.id in shared)
    ]
    sprints.sort(key=lambda sprint: _STATES.index(sprint.state))
    page = call.page(sprints, partial(_render_sprint, call), 50)
    if not site.cloud:
        del page["total"]
    return page


@route("GET", "/agile/1.0/sprint/<int:id>")
def get_sprint(call: Call, id: int) -> Json:
    sprint = call.site.sprints.get(id)
    board = call.site.boards.get(sprint.board) if sprint else None
    if not sprint or (board and not _visible(call, board)):
        raise Refusal(404, "We could not find the sprint")
    return _render_sprint(call, sprint)


@route("GET", "/filter/<int:id>", anonymous=True)
def get_filter(call: Call, id: int) -> Json:
    saved = call.site.filters.get(id)
    if not saved or not saved.shared or not call.user:
        raise Refusal(400, "The selected filter is not available to you.")
    return {
        "self": f"{call.api}/filter/{id}",
        "id": str(id),
        "name": saved.name,
        "owner": shapes.user(call, "admin"),
        "jql": saved.jql,
        "favourite": False,
    }


def _visible(call: Call, board: Board) -> bool:
    return call.site.filters[board.filter].shared and call.may("BROWSE_PROJECTS", board.project)


def _board(call: Call, id: int) -> Board:
    board = call.site.boards.get(id)
    if board is None or not _visible(call, board):
        raise Refusal(404, "The board does not exist or you do not have permission to view it.")
    return board


def _render_board(call: Call, board: Board) -> Json:
    link = f"{call.agile}/board/{board.id}"
    shown: Json = {"id": board.id, "self": link, "name": board.name, "type": board.type}
    if call.site.cloud:
        project = call.site.projects[board.project]
        shown["location"] = {
            "projectId": project.id,
            "projectKey": project.key,
            "projectName": project.name,
            "projectTypeKey": shapes.project(call, project.key)["projectTypeKey"],
            "displayName": f"{project.name} ({project.key})",
        }
    return shown


def _render_sprint(call: Call, sprint: Sprint) -> Json:
    shown: Json = {
        "id": sprint.id,
        "self": f"{call.agile}/sprint/{sprint.id}",
        "state": sprint.state,
        "name": sprint.name,
        **shapes.sprint_dates(sprint),
        "originBoardId": sprint.board,
    }
    if sprint.goal:
        shown["goal"] = sprint.goal
    if call.site.cloud:
        shown["createdDate"] = sprint_time(sprint.created)
    elif sprint.start:
        shown["activatedDate"] = shown["startDate"]
    return shown
