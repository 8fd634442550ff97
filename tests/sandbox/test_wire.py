import pytest
import requests

from tests.harness.wire import after, answer, before, drop, hang, repeat_token

pytestmark = pytest.mark.parametrize("flavor", ["cloud"])


def test_rules_fire_by_count_and_the_log_tells_writes(sandbox):
    rule = sandbox.wire.on("GET", "/myself$", answer(429, "<p>Slow down"), skip=1, times=2)
    for _ in range(4):
        sandbox.call("GET", "myself")
    sandbox.call("POST", "search/jql", {"jql": "project = PAY"})
    sandbox.call("PUT", "issue/PAY-1", {"fields": {}})
    assert [each.status for each in sandbox.wire.log] == [200, 429, 429, 200, 200, 404]
    assert (rule.fired, [each.body for each in sandbox.wire.writes]) == (2, [{"fields": {}}])


@pytest.mark.parametrize("took_effect", [False, True])
def test_a_dropped_connection(sandbox, took_effect):
    ticket = sandbox.site.create()
    sandbox.wire.on("POST", "/comment$", drop(after=took_effect))
    with pytest.raises(requests.ConnectionError):
        sandbox.call("POST", "issue/PAY-1/comment", {"body": "Hello"})
    assert len(ticket.comments) == took_effect


def test_a_hang_outlasts_the_timeout(sandbox):
    sandbox.wire.on("*", "", hang())
    with pytest.raises(requests.ReadTimeout):
        sandbox.call("GET", "myself", timeout=0.1)


def test_callbacks_run_around_a_request(sandbox):
    sandbox.wire.on("GET", "/issue/", before(lambda _: sandbox.site.create()))
    sandbox.wire.on("GET", "/issue/", after(lambda _: sandbox.site.delete("PAY-1")))
    assert [sandbox.call("GET", "issue/PAY-1").status_code for _ in range(3)] == [200, 200, 404]


def test_a_repeated_token(sandbox):
    for _ in range(2):
        sandbox.site.create()
    sandbox.wire.on("GET", "/search/jql", repeat_token(), times=None)
    query = {"jql": "project = PAY", "maxResults": 1}
    token = sandbox.get("search/jql", **query)["nextPageToken"]
    assert sandbox.get("search/jql", nextPageToken=token, **query)["nextPageToken"] == token
