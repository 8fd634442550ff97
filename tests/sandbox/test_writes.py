from email.utils import parsedate_to_datetime

import pytest
import requests

from jira_effort_bot.sandbox.site import Site

OUTPUT = "Suggested effort"


def put(sandbox, ticket, value, **options):
    fields = {sandbox.site.field(OUTPUT).id: value}
    return sandbox.call("PUT", f"issue/{ticket.key}", {"fields": fields}, **options).status_code


def test_the_plain_jira_package_works_under_a_context_path(flavor, start_sandbox):
    site = Site(flavor)
    site.add_project("PAY")
    site.add_board("PAY")
    sprints = [site.add_sprint() for _ in range(60)]
    for _ in range(120):
        site.create(sprint=sprints[0])
    jira = start_sandbox(site, base_path="/jira").jira()
    output = next(field["id"] for field in jira.fields() if field["name"] == OUTPUT)
    assert len(jira.sprints(jira.boards()[0].id, maxResults=False)) == 60
    issues = jira.search_issues("sprint in futureSprints()", maxResults=False)
    assert len({issue.key for issue in issues}) == 120
    issues[0].update(fields={output: 1.23456})
    jira.add_comment(issues[0], "first").update(body="second")
    jira.add_issue_property(issues[0].key, "record", {"a": 1})
    assert jira.issue(issues[0].key).get_field(output) == 1.235
    assert [comment.body for comment in jira.comments(issues[0])] == ["second"]
    assert jira.issue_property(issues[0].key, "record").value.a == 1


def test_edits_are_refused_as_jira_refuses_them(sandbox):
    site, ticket = sandbox.site, sandbox.site.create()
    assert put(sandbox, ticket, 1, notifyUsers="false") == 403
    assert put(sandbox, ticket, "1") == 400
    site.permit("EDIT_ISSUES", False, project="PAY")
    assert put(sandbox, ticket, 1) == 400
    site.permit("EDIT_ISSUES", project="PAY")
    site.add_status("To Do", "new", editable=False)
    assert put(sandbox, ticket, 1) == 400
    site.add_status("To Do", "new")
    bugs_only = site.add_field("Severity", types=["Bug"])
    both = {"fields": {bugs_only.id: 1, site.field(OUTPUT).id: 1}}
    assert list(sandbox.call("PUT", "issue/PAY-1", both).json()["errors"]) == [bugs_only.id]
    assert ticket.changelog == ()
    assert put(sandbox, ticket, 1, notifyUsers="false", user="admin") == 204
    assert put(sandbox, ticket, None) == 204
    assert site.value(ticket, OUTPUT) is None
    site.set_on_screen(OUTPUT, False)
    assert site.field(OUTPUT).id not in sandbox.get("issue/PAY-1/editmeta")["fields"]
    assert put(sandbox, ticket, 2) == (204 if site.cloud else 400)


def test_what_changes_updated(sandbox):
    site, sprint = sandbox.site, sandbox.site.add_sprint()
    ticket = site.create(sprint=sprint)
    subtask = site.create(parent=ticket)

    def touches(deed):
        before = ticket.fields["updated"]
        site.clock.advance(hours=1)
        deed()
        return ticket.fields["updated"] > before

    assert not touches(lambda: sandbox.call("PUT", "issue/PAY-1/properties/a", {"b": 1}))
    assert not touches(lambda: site.log_work(subtask, 2))
    assert not touches(lambda: site.close_sprint(sprint))
    assert touches(lambda: put(sandbox, ticket, 3))
    assert touches(lambda: site.comment(ticket, "Hello"))
    response = sandbox.call("GET", "issue/PAY-1")
    fields = response.json()["fields"]
    assert (fields["timespent"], fields["aggregatetimespent"]) == (None, 7200)
    date = parsedate_to_datetime(response.headers["Date"]).timestamp()
    assert date == pytest.approx(site.clock.now() / 1000, abs=600)


def test_comment_rules(sandbox):
    site, ticket, path = sandbox.site, sandbox.site.create(), "issue/PAY-1/comment"
    theirs = site.comment(ticket, "theirs")
    admins = {"type": "role", "value": "Administrators"}
    site.comment(ticket, "secret", visibility=admins)
    assert sandbox.call("PUT", f"{path}/{theirs.id}", {"body": "x"}).status_code == 400
    assert sandbox.call("DELETE", f"{path}/{theirs.id}").status_code == 400
    for body in ({"body": "x" * 32_768}, {"body": {}}, {"body": "x", "visibility": admins}):
        assert sandbox.call("POST", path, body).status_code == 400
    internal = [{"key": "sd.public.comment", "value": {"internal": True}}]
    own = sandbox.call("POST", path, {"body": "x", "properties": internal}).json()["id"]
    assert sandbox.call("PUT", f"{path}/{own}", {"body": "y"}).json()["body"] == "y"
    assert ticket.comments[-1].internal
    for _ in range(110):
        site.comment(ticket, "more")
    page = sandbox.get(path)
    assert (len(page["comments"]), page["total"]) == (100 if site.cloud else 50, 112)


def test_clones_moves_and_hidden_tickets(sandbox):
    site, ticket = sandbox.site, sandbox.site.create(fields={OUTPUT: 3})
    site.add_project("OPS")
    site.set_property(ticket, "record", 1)
    clone = site.clone(ticket)
    assert (clone.key, site.value(clone, OUTPUT), clone.properties) == ("PAY-2", 3, {"record": 1})
    site.move(ticket, "OPS")
    site.restrict(ticket)
    moved = sandbox.get("issue/PAY-1", expand="changelog")
    assert (moved["key"], moved["fields"]["security"]["name"]) == ("OPS-1", "Team only")
    site.restrict(ticket, hidden=True)
    site.delete(clone)
    assert {sandbox.call("GET", f"issue/{key}").status_code for key in ("OPS-1", "PAY-2")} == {404}


def test_an_expired_token(sandbox):
    sandbox.site.create()
    sandbox.site.expire_token()
    assert sandbox.call("GET", "myself").status_code == 401
    assert sandbox.call("GET", "serverInfo").status_code == 200
    if sandbox.site.cloud:
        response = sandbox.call("GET", "search/jql", jql="project = PAY")
        assert (response.status_code, response.json()["issues"]) == (200, [])
        assert response.headers["X-Seraph-LoginReason"] == "AUTHENTICATED_FAILED"
    else:
        assert sandbox.call("GET", "search").status_code == 401


@pytest.mark.parametrize("flavor", ["cloud"])
def test_a_scoped_token_works_only_through_the_gateway(sandbox):
    bearer = {"Authorization": f"Bearer {sandbox.site.add_user('app', scoped=True).token}"}
    assert sandbox.call("GET", "myself", user="app").status_code == 401
    info = requests.get(f"{sandbox.gateway_url}/rest/api/2/serverInfo", headers=bearer, timeout=10)
    assert info.json()["baseUrl"] == sandbox.url


def test_people_and_screens_need_permissions(sandbox):
    site, person = sandbox.site, sandbox.site.users["person"]
    site.add_group("seniors", ["person"])
    who = {"accountId" if site.cloud else "userKey": person.id}
    assert sandbox.call("GET", "user/properties", **who).status_code == 403
    assert sandbox.call("GET", "project/PAY/role").status_code == 401
    assert sandbox.call("GET", "screens").status_code == 403
    members = sandbox.call("GET", "group/member", groupname="seniors")
    assert members.status_code == (200 if site.cloud else 403)
    kanban = site.add_board("PAY", type="kanban")
    assert sandbox.call("GET", f"/rest/agile/1.0/board/{kanban.id}/sprint").status_code == 400
