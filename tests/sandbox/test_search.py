from datetime import UTC, datetime

import pytest

from jira_effort_bot.sandbox.generate import generate

cloud = pytest.mark.parametrize("flavor", ["cloud"])
datacenter = pytest.mark.parametrize("flavor", ["datacenter"])


def search(sandbox, jql, **query):
    path = "search/jql" if sandbox.site.cloud else "search"
    return sandbox.call("GET", path, jql=jql, **{"fields": "summary", **query})


def found(sandbox, jql, **query):
    return "".join(i["fields"]["summary"] for i in search(sandbox, jql, **query).json()["issues"])


def test_jql_selects_and_orders(sandbox):
    site = sandbox.site
    site.add_project("IF")
    site.clock.held = int(datetime(2026, 1, 10, 12, tzinfo=UTC).timestamp() * 1000)
    old, current, coming = (site.add_sprint() for _ in range(3))
    a = site.create("a", sprint=old, labels=["x"], components=["Web"], points=3)
    b = site.create("b", sprint=old, labels=["y"], type="Bug")
    site.create("c", parent=b)
    site.create("d", sprint=coming)
    site.create("e", project="IF")
    site.restrict(site.create("hidden"), hidden=True)
    site.start_sprint(old)
    site.clock.advance(hours=2)
    site.finish(a, 2)
    site.comment(a, "Suggested effort: 2h")
    site.close_sprint(old, carry_to=current)
    site.start_sprint(current)
    expected = {
        "project = pay": "abcd",
        'project in ("IF")': "e",
        "filter = 10001 AND statusCategory != Done": "bcd",
        "sprint in closedSprints()": "abc",
        "sprint in openSprints() OR sprint in futureSprints()": "bcd",
        f"sprint = {coming.id} OR sprint is EMPTY": "de",
        "labels != x": "b",
        "NOT (labels = x OR type = Story)": "b",
        "labels not in (x) OR labels is empty": "bcde",
        f"id > {b.id} AND NOT issuetype in subTaskIssueTypes()": "de",
        f"key in ({a.key}, {b.key}) AND status = 'To Do'": "b",
        f"parent = {b.key} OR component = Web": "ac",
        f"cf[{site.points_field[12:]}] >= 3": "a",
        "resolved is not EMPTY": "a",
        f"updated >= {site.clock.now()}": "ab",
        'updated >= "2026-01-10 09:00"': "ab",  # 14:00 UTC in the caller's zone
        'updated > "2026/01/10 09:00"': "",
        'comment ~ "suggested EFFORT"': "a",
    }
    assert {jql: found(sandbox, f"{jql} ORDER BY id") for jql in expected} == expected
    assert found(sandbox, "project = PAY ORDER BY updated DESC, key ASC") == "abcd"
    assert found(sandbox, "project = PAY") == "dcba"


def test_bad_jql_is_refused(sandbox):
    for jql in ("project = IF", "project =", "id in ()", "status was Done", "sprint in soon()"):
        assert search(sandbox, jql).status_code == 400, jql


@pytest.mark.parametrize("jql", ["project = NOPE", "project = PAY OR colour = red"])
def test_unknown_names_are_empty_on_cloud_and_errors_on_datacenter(sandbox, jql):
    sandbox.site.create()
    response = search(sandbox, jql)
    if sandbox.site.cloud:
        assert response.json()["issues"] == []
        parsed = sandbox.call("POST", "jql/parse", {"queries": [jql]}, validation="strict")
        assert "does not exist" in parsed.json()["queries"][0]["errors"][0]
    else:
        assert response.status_code == 400


@cloud
def test_cloud_pages_by_token(flavor, start_sandbox):
    sandbox = start_sandbox(generate(flavor, 5050))
    jql = "project = PAY ORDER BY id"
    first = search(sandbox, jql, fields="id", maxResults=9999).json()
    assert (len(first["issues"]), first["isLast"]) == (5000, False)
    sandbox.site.delete(first["issues"][0]["id"])
    token = first["nextPageToken"]
    last = search(sandbox, jql, maxResults=9999, nextPageToken=token).json()
    assert (len(last["issues"]), last["isLast"], "nextPageToken" in last) == (50, True, False)
    assert len(search(sandbox, jql, maxResults=9999).json()["issues"]) == 100
    assert search(sandbox, "project = PAY", nextPageToken=token).status_code == 400
    sandbox.site.clock.advance(days=8)
    assert search(sandbox, jql, nextPageToken=token).status_code == 400


@datacenter
def test_datacenter_clamps_pages_and_has_a_result_window(flavor, start_sandbox):
    sandbox = start_sandbox(generate(flavor, 1100))
    page = search(sandbox, "", maxResults=5000).json()
    assert (page["maxResults"], len(page["issues"]), page["total"]) == (1000, 1000, 1100)
    assert search(sandbox, "", startAt=10_000).status_code == 500
    assert sandbox.call("GET", "search/jql").status_code == 404
    assert sandbox.call("POST", "search", {"properties": ["x"]}).status_code == 400


def test_search_can_lag(sandbox):
    site = sandbox.site
    old = site.create("a")
    site.pause_indexing()
    site.edit(old, summary="b")
    new = site.create("c")
    assert found(sandbox, "project = PAY") == "a"
    assert sandbox.get(f"issue/{old.id}")["fields"]["summary"] == "b"
    if site.cloud:
        assert found(sandbox, "project = PAY", reconcileIssues=[old.id, new.id]) == "cb"
    site.resume_indexing()
    assert found(sandbox, "project = PAY") == "cb"


@cloud
def test_long_changelogs_are_cut_unless_paged(sandbox):
    ticket = sandbox.site.create()
    for hours in range(1, 121):
        sandbox.site.edit(ticket, estimate=hours)
    sandbox.site.edit(ticket, points=3)
    listed = search(sandbox, "project = PAY", expand="changelog").json()["issues"][0]["changelog"]
    assert (len(listed["histories"]), listed["total"]) == (40, 121)
    assert listed["histories"][0]["items"][0]["toString"] == "3"
    assert len(sandbox.get(f"issue/{ticket.id}/changelog", startAt=100)["values"]) == 21
    ask = {"issueIdsOrKeys": [ticket.key], "fieldIds": ["timeoriginalestimate"], "maxResults": 70}
    ask["nextPageToken"] = sandbox.call("POST", "changelog/bulkfetch", ask).json()["nextPageToken"]
    rest = sandbox.call("POST", "changelog/bulkfetch", ask).json()
    entries = rest["issueChangeLogs"][0]["changeHistories"]
    assert [int(entry["items"][0]["to"]) // 3600 for entry in entries] == list(range(71, 121))
    assert "nextPageToken" not in rest


def test_a_board_lists_other_boards_sprints_that_hold_its_tickets(sandbox):
    site = sandbox.site
    board = site.add_board("PAY", jql="labels = web")
    own, shared, other = site.add_sprint(board=board.id), site.add_sprint(), site.add_sprint()
    site.create(labels=["web"], sprint=shared)
    site.create(sprint=other)
    site.start_sprint(shared)
    listed = sandbox.get(f"/rest/agile/1.0/board/{board.id}/sprint")["values"]
    assert [sprint["id"] for sprint in listed] == [shared.id, own.id]
