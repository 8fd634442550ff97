"""Each recorded response of a real Jira, served over HTTP and read by our client."""

import json
import threading
from datetime import datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import msgspec
import pytest

from jira_effort_bot.credentials import Credentials
from jira_effort_bot.errors import InputError
from jira_effort_bot.settings import Fields, Settings, Team
from jira_effort_bot.tickets import Change, Sprint
from jira_effort_bot.tracker import boards, comments, edits, fields, parsing, search, times
from jira_effort_bot.tracker.boards import Board
from jira_effort_bot.tracker.client import Client
from jira_effort_bot.tracker.failures import JiraError, LoginError
from jira_effort_bot.tracker.fields import Field, Mapping

CATEGORIES = {"10000": "todo", "10001": "todo", "10002": "done"}


def at(text):
    return int(datetime.fromisoformat(text).timestamp())


@pytest.fixture
def recording(shared):
    return lambda name: json.loads((shared / "jira" / "recorded" / f"{name}.json").read_text())


@pytest.fixture
def playing(recording):
    """A client whose next requests are answered with the named recordings."""
    queue = []

    class Handler(BaseHTTPRequestHandler):
        def answer(self):
            self.rfile.read(int(self.headers.get("Content-Length", 0)))
            played = queue.pop(0)
            body = json.dumps(played["body"]).encode() if "body" in played else b""
            self.send_response(played["status"])
            for header in played.get("headers", {}).items():
                self.send_header(*header)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        do_GET = do_POST = do_PUT = answer

        def log_message(self, *_):
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()

    def play(*answers):
        queue.extend(recording(a) if isinstance(a, str) else a for a in answers)
        url = f"http://127.0.0.1:{server.server_port}"
        client = Client(Credentials(url, "", "a-long-token"), Settings(retries=0))
        client.cloud = True
        return client

    yield play
    server.shutdown()
    server.server_close()
    assert not queue


def ticket_from(body, sprint="customfield_10020", points="customfield_10036"):
    mapping = Mapping(
        sprint=Field(sprint, "Sprint", "json", fields.SPRINT_TYPE, ""),
        points={"": Field(points, "Story Points", "number", fields.NUMBER_TYPE, "")},
    )
    issue = msgspec.convert(body, parsing.Issue)
    return parsing.parse_ticket(issue, issue.entries(), mapping, CATEGORIES.get)


def test_every_recording_is_covered(shared, request):
    source = request.path.read_text()
    names = [path.stem for path in (shared / "jira" / "recorded").glob("*.json")]
    assert names and [name for name in names if f'"{name}"' not in source] == []


def test_board_configurations(playing):
    client = playing("cloud-board-config-scrum", "cloud-board-config-team-managed")
    assert boards.read_board(client, 2) == Board(
        2, "Example board", "scrum", 10100, "customfield_10004", ""
    )
    assert boards.read_board(client, 5) == Board(
        5, "GTS board", "simple", 10004, "customfield_10016", "10004"
    )


def test_sprints_end_when_completed_and_future_ones_have_no_dates(playing):
    assert boards.list_sprints(playing("cloud-board-sprints"), 5, closed_too=True) == [
        Sprint(
            9, "Seed Sprint 1", "closed", at("2026-10-19T17:24:03Z"), at("2026-11-02T17:24:04Z")
        ),
        Sprint(10, "Seed Sprint 2", "active", at("2026-10-30T17:24:07Z")),
        Sprint(1, "GTS Sprint 1", "future"),
        Sprint(11, "Seed Sprint 3", "future"),
    ]


@pytest.mark.parametrize(
    ("name", "id", "author"),
    [
        ("cloud-comment-created", 12091, "000000000000000000000005"),
        ("dc-comment-created", 24974023, "JIRAUSER10006"),  # a success with Retry-After: 0
    ],
)
def test_created_comments(playing, name, id, author):
    posted = comments.post_comment(playing(name), 1, "Example text", "", internal=False)
    assert posted == comments.Posted(id, author, author, "Example text", None)


@pytest.mark.parametrize(
    ("name", "status", "says", "transient"),
    [
        ("cloud-error-400-bad-jql", 400, "has not been completed", False),
        ("cloud-error-400-field-not-on-screen", 400, "'customfield_11623' cannot be set", False),
        ("cloud-error-400-page-token", 400, "token is invalid or expired", False),
        ("cloud-error-400-problem-details", 400, "Failed to convert 'maxResults'", False),
        ("cloud-error-400-unbounded-jql", 400, "Unbounded JQL", False),
        ("cloud-error-410-legacy-search", 410, "has been removed", False),
        ("cloud-error-429", 429, "rate-limited", True),
    ],
)
def test_errors_keep_jiras_reason(playing, name, status, says, transient):
    with pytest.raises(JiraError, match=says) as caught:
        search.search_ids(playing(name), "filter = 1")
    assert (caught.value.status, caught.value.transient) == (status, transient)
    assert caught.value.retry_after == (34 if transient else 0)


def test_a_refused_notify_users_is_dropped(playing):
    client = playing("cloud-error-403-notify-users", {"status": 204})
    edits.edit_fields(client, 1, {"customfield_1": 2.0})
    assert not client.may_mute


def test_a_401_stops_the_login(playing):
    with pytest.raises(LoginError, match="JIRA_API_TOKEN"), playing("dc-error-401"):
        pass


def test_cloud_fields(playing):
    listed = fields.list_fields(playing("cloud-fields"))
    company = Board(2, "", "scrum", 1, "customfield_10026", "")
    managed = Board(5, "", "simple", 1, "customfield_10016", "10020")
    team = Team(name="A", board=1, suggest="never", fields=Fields(area="Impact"))
    first, second = (fields.resolve_mapping(listed, board, team) for board in (company, managed))
    assert first.sprint.id == "customfield_10020"
    assert (first.points[""].id, first.area.id) == ("customfield_10026", "customfield_10004")
    assert (second.points[""].id, second.area.id) == ("customfield_10016", "customfield_10052")


def test_data_center_fields(playing):
    listed = fields.list_fields(playing("dc-fields"))
    board = Board(1, "", "scrum", 1, "timeoriginalestimate", "")
    mapping = fields.resolve_mapping(listed, board, Team(name="A", board=1, suggest="never"))
    assert (mapping.sprint.id, mapping.points[""].id) == (
        "customfield_12310940",
        "customfield_12310243",
    )
    with pytest.raises(InputError, match=r"customfield_12317307.*timeoriginalestimate"):
        fields.resolve_field(listed, "area", "Original Estimate", board)


def test_a_parent_with_time_only_on_its_sub_tasks(recording):
    ticket = ticket_from(recording("cloud-issue-parent-time")["body"])
    assert (ticket.id, ticket.key, ticket.project, ticket.status) == (10070, "EE-8", "EE", "done")
    assert (ticket.spent, ticket.spent_total, ticket.estimate) == (None, 2220 / 3600, None)
    assert (ticket.sprints, ticket.labels, ticket.level) == ((7,), ("Saas", "frontEnd"), "standard")
    assert ticket.resolved == at("2020-07-08T17:11:45Z")
    assert (ticket.assignee[-1], ticket.reporter[-1]) == ("3", "2")


def test_points_and_status_in_the_changelog(recording):
    ticket = ticket_from(recording("cloud-issue-story-points-changelog")["body"])
    assert ticket.points == 13
    assert ticket.changes == (
        Change(at("2022-04-15T00:52:08Z"), "sprints", (), (3,)),
        Change(at("2022-04-15T00:52:51Z"), "points", None, 13.0),
        Change(at("2022-04-19T01:53:42Z"), "status", "todo", "done"),
    )


def test_time_and_left_sprints_in_the_changelog(recording):
    ticket = ticket_from(recording("cloud-issue-time-changelog")["body"])
    assert (ticket.estimate, ticket.spent, ticket.sprints) == (6, 2, (17,))
    assert ticket.changes[-1] == Change(at("2020-07-22T07:25:29Z"), "spent", None, 2.0)
    assert ticket.changes[-2] == Change(at("2020-07-10T06:37:06Z"), "sprints", (9,), (17,))


def test_searches(playing, recording):
    client = playing("cloud-search-ids-only", "cloud-search-sprint-field")
    assert search.search_ids(client, "filter = 1") == {10000}
    assert search.search_ids(client, "filter = 1") == {10082, 10084}
    issues = recording("cloud-search-sprint-field")["body"]["issues"]
    assert [ticket_from(issue).sprints for issue in issues] == [(6, 7), (7,)]


def test_server_time(recording):
    moment = recording("cloud-serverinfo")["body"]["serverTime"]
    assert times.parse_time(moment) == at("2025-07-25T19:02:37Z") + 0.765


def test_data_center_issue_and_sprint_strings(recording):
    [issue] = recording("dc-issues-sprint-string")["body"]["issues"]
    ticket = ticket_from(issue, sprint="customfield_10007")
    assert (ticket.sprints, ticket.assignee, ticket.status) == ((54398,), "JIRAUSER10007", "done")
    strings = recording("dc-sprint-strings-new-order")["body"]
    assert [parsing.sprint_ids([text]) for text in strings] == [(1,), (1,), (19319,)]
