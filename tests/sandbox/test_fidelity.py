"""The stand-in against Atlassian's API descriptions and recorded responses."""

import json
import re

import pytest

from jira_effort_bot.sandbox.fields import CUSTOM_KINDS
from jira_effort_bot.sandbox.generate import generate

AGILE = "/rest/agile/1.0"


@pytest.fixture
def recorded(shared):
    return lambda name: json.loads((shared / "jira" / "recorded" / f"{name}.json").read_bytes())


def shape(value, path=""):
    """Each path in a JSON value, with its type."""
    if isinstance(value, dict):
        return {each for key in value for each in shape(value[key], f"{path}.{key}")}
    if isinstance(value, list):
        return {each for item in value for each in shape(item, f"{path}[]")}
    return set() if value is None else {(path, type(value).__name__)}


def test_the_endpoints_fit_the_descriptions(flavor, start_sandbox, openapi):
    sandbox = start_sandbox(generate(flavor, 130, planned=4))
    site, admin = sandbox.site, sandbox.site.users["admin"]
    admin.properties["profile"] = {"role": "tester"}
    values = {"text": "a", "multiselect": ["a"], "cascading": ["a", "b"], "user": "x", "team": "a"}
    site.edit("PAY-9", {site.add_field(kind, kind).id: value for kind, value in values.items()})

    def send(method, path, body=None, **query):
        response = sandbox.call(method, path, body, user="admin", **query)
        assert response.ok, (path, response.text)
        return response.json() if response.content else None

    field = send("POST", "field", {"name": "New", "type": CUSTOM_KINDS["number"][0]})["id"]
    send("POST", f"screens/addToDefault/{field}")
    send("POST", "screens/10000/tabs/20000/fields", {"fieldId": field})
    record = [{"key": "record", "value": {"a": 1}}]
    send("PUT", "issue/PAY-9", {"fields": {field: 2.5}, "properties": record})
    send("PUT", "issue/PAY-9/properties/other", {"a": 1})
    send("DELETE", "issue/PAY-9/properties/other")
    draft = {
        "body": "a",
        "properties": record,
        "visibility": {"type": "role", "value": "Developers"},
    }
    comment = f"issue/PAY-9/comment/{send('POST', 'issue/PAY-9/comment', draft)['id']}"
    send("PUT", comment, draft, expand="properties")
    paths = f"""serverInfo myself configuration field status statuscategory issuetype project
        project/PAY project/PAY/statuses project/PAY/role project/PAY/role/10001 filter/10001
        screens screens/1/tabs screens/1/tabs/10001/fields issue/PAY-9/editmeta issue/PAY-9/comment
        issue/PAY-9/properties issue/PAY-9/properties/record {comment} {AGILE}/board {AGILE}/board/1
        {AGILE}/board/1/configuration {AGILE}/board/1/sprint {AGILE}/sprint/1"""
    for path in paths.split():
        send("GET", path)
    send("GET", "issue/PAY-9", expand="changelog,editmeta", properties="record")
    send("GET", "group/member", groupname="developers")
    for path in ("user/properties", "user/properties/profile"):
        send("GET", path, **{"accountId" if site.cloud else "userKey": admin.id})
    jql = {"jql": "project = PAY"}
    if site.cloud:
        for path in (
            "issue/PAY-9/changelog",
            f"field/{field}/context",
            f"{AGILE}/board/1/features",
        ):
            send("GET", path)
        for path in ("user", "user/groups"):
            send("GET", path, accountId=admin.id)
        send("GET", "mypermissions", permissions="EDIT_ISSUES", projectKey="PAY")
        send("GET", "/rest/api/3/issue/PAY-9/comment")
        send("GET", "search/jql", **jql)
        send("POST", "search/jql", jql | {"fields": ["*all"], "expand": "changelog"})
        assert send("POST", "search/approximate-count", jql) == {"count": 130}
        send("POST", "jql/parse", {"queries": ["a = 1", "a"]}, validation="strict")
        for kind in ("issue", "changelog"):
            send("POST", f"{kind}/bulkfetch", {"issueIdsOrKeys": ["PAY-9", "PAY-999"]})
    else:
        send("GET", "user", key=admin.id)
        send("GET", "mypermissions", projectKey="PAY")
        send("GET", "search", **jql)
        send("POST", "search", jql | {"expand": ["changelog"]})
    send("DELETE", comment)
    openapi.check(sandbox)


def test_the_checker_finds_faults(sandbox, openapi):
    sandbox.site.create()
    sandbox.call("GET", "nothing")
    sandbox.call("GET", "myself", colour="red")
    sandbox.call("POST", "issue/PAY-1/comment", {"body": 1})
    sandbox.call("POST", "search", {"colour": "red"})
    log, flavor = sandbox.wire.log, sandbox.site.flavor
    assert [len(openapi.request_problems(flavor, each)) for each in log] == [1, 1, 1, 1]
    log[1].served = log[1].served._replace(content=b'{"active": "yes"}')
    assert openapi.response_problems(flavor, log[1]) == ["$.active: 'yes' is not of type 'boolean'"]


@pytest.mark.parametrize("flavor", ["cloud"])
def test_cloud_answers_as_recorded(flavor, start_sandbox, recorded):
    sandbox = start_sandbox(generate(flavor, 60, planned=4, target="points"))
    site, call, search = sandbox.site, sandbox.call, "/rest/api/3/search/jql"
    site.add_project("TM", team_managed=True)
    site.add_field("Impact", "text", scope="TM")
    site.add_board("TM")
    jql = "project = PAY"
    errors = {
        "400-bad-jql": call("GET", search, jql='project = "nope'),
        "400-page-token": call("GET", search, jql=jql, nextPageToken="x"),
        "400-problem-details": call("GET", search, maxResults="abc"),
        "400-unbounded-jql": call("GET", search),
        "400-field-not-on-screen": call("PUT", "issue/PAY-1", {"fields": {"customfield_11623": 1}}),
        "403-notify-users": call("PUT", "issue/PAY-1", {}, notifyUsers="false"),
        "410-legacy-search": call("GET", "search"),
    }
    for name, response in errors.items():
        real = recorded(f"cloud-error-{name}")
        assert (response.status_code, response.json()) == (real["status"], real["body"])
    same_shape = {
        "serverinfo": call("GET", "serverInfo"),
        "fields": call("GET", "field"),
        "board-config-team-managed": call("GET", f"{AGILE}/board/2/configuration"),
        "board-sprints": call("GET", f"{AGILE}/board/1/sprint"),
        "comment-created": call("POST", "issue/PAY-1/comment", {"body": "a"}),
        "search-ids-only": call("GET", search, jql=jql, maxResults=99),
        "search-sprint-field": call(
            "GET", search, jql=jql, maxResults=99, fields=f"summary,{site.sprint_field}"
        ),
    }
    for name, response in same_shape.items():
        assert shape(response.json()) == shape(recorded(f"cloud-{name}")["body"]), name
    real = recorded("cloud-issue-story-points-changelog")["body"]["changelog"]["histories"][2]
    site.edit(ticket := site.create(), points=13)
    entry = sandbox.get(f"issue/{ticket.key}", expand="changelog")["changelog"]["histories"][0]
    assert entry["items"] == [real["items"][0] | {"fieldId": site.points_field}]


@pytest.mark.parametrize("flavor", ["datacenter"])
def test_datacenter_answers_as_recorded(sandbox, recorded):
    sandbox.site.create(sprint=sandbox.site.add_sprint("ENG Sprint 1"))
    comment = sandbox.call("POST", "issue/PAY-1/comment", {"body": "a"}).json()
    assert shape(comment) == shape(recorded("dc-comment-created")["body"])
    assert shape(sandbox.get("field")) == shape(recorded("dc-fields")["body"])
    assert (
        sandbox.call("GET", "mypermissions", user=None).json() == recorded("dc-error-401")["body"]
    )
    ours = sandbox.get("issue/PAY-1")["fields"][sandbox.site.sprint_field][0]
    real = recorded("dc-sprint-strings-new-order")["body"][0]
    assert re.sub(r"@\w+", "", ours) == re.sub(r"@\w+", "", real)
