"""The `sandbox` command, its data and its pages."""

import subprocess
import sys

import pytest
import requests
from dotenv import dotenv_values

from jira_effort_bot.errors import InputError
from jira_effort_bot.sandbox.config import settings_text
from jira_effort_bot.sandbox.generate import generate
from jira_effort_bot.sandbox.load import load
from jira_effort_bot.sandbox.server import serve
from jira_effort_bot.settings import load_settings
from jira_effort_bot.tickets import History, Sprint, Ticket

START = 1_700_000_000


def ticket(id, **values):
    usual = {"status": "done", "sprints": (7,), "created": START + id}
    return Ticket(id=id, key=f"AB-{id}", project="AB", **usual | values)


def test_it_writes_its_config_serves_and_stops_on_sigterm(tmp_path):
    command = [sys.executable, "-m", "jira_effort_bot", "sandbox", "--port", "0"]
    with subprocess.Popen([*command, "--write-config", tmp_path], stdout=subprocess.PIPE) as child:
        try:
            assert b"600 generated tickets" in child.stdout.readline()
            env = dotenv_values(tmp_path / ".env")
            login = env["JIRA_EMAIL"], env["JIRA_API_TOKEN"]
            assert requests.get(f"{env['JIRA_URL']}/rest/api/2/myself", auth=login, timeout=10).ok
        finally:
            child.terminate()
        assert child.wait(20) == 0
    assert (tmp_path / ".env").stat().st_mode & 0o777 == 0o600
    assert load_settings(tmp_path / "effort-bot.toml").teams[0].board == 1


@pytest.mark.parametrize("flavor", ["cloud"])
def test_it_overwrites_only_its_own_files_and_names_a_busy_port(sandbox, tmp_path):
    sandbox.write_config(tmp_path)
    sandbox.write_config(tmp_path)
    (tmp_path / ".env").write_text("JIRA_API_TOKEN=mine")
    with pytest.raises(InputError, match="did not write it"):
        sandbox.write_config(tmp_path)
    assert (tmp_path / ".env").read_text() == "JIRA_API_TOKEN=mine"
    port = int(sandbox.url.rpartition(":")[2])
    with pytest.raises(InputError, match=f"Port {port}"), serve(sandbox.site, port):
        pass


def test_generated_sites_repeat_and_have_the_stated_size():
    first, second = generate(), generate()
    for field in ("summary", "timespent"):
        values = [[each.fields.get(field) for each in s.issues.values()] for s in (first, second)]
        assert values[0] == values[1]
    tickets = first.issues.values()
    assert (len(tickets), sum(not first.is_done(each) for each in tickets)) == (600, 100)
    assert any(each.subtasks for each in tickets)
    assert any(len(each.fields.get(first.sprint_field, ())) > 1 for each in tickets)


def test_unfinished_tickets_of_an_export_are_planned():
    tickets = [ticket(1, points=3), ticket(2, status="doing"), ticket(3, status="todo", sprints=())]
    site = load(History(tickets, {7: Sprint(7, "Old", "closed", START)}))
    closed, active = site.sprints_of()
    assert [each.key for each in site.tickets_in(closed)] == ["AB-1", "AB-2"]
    assert [each.key for each in site.tickets_in(active)] == ["AB-2", "AB-3"]
    assert 'target = "points"' in settings_text(site)
    assert site.create().key == "AB-4"


def test_the_newest_tickets_of_a_finished_export_are_reset():
    tickets = [ticket(id, spent=2, spent_total=3) for id in range(1, 51)]
    site = load(History(tickets, {7: Sprint(7, "Old", "closed", START)}))
    planned = site.tickets_in(site.sprints_of(1, "active")[0])
    assert [each.id for each in planned] == list(range(11, 51))
    assert {(each.fields["status"], each.fields["timespent"]) for each in planned} == {
        ("To Do", None)
    }
    assert 'target = "hours"' in settings_text(site)


def test_pages_render_tables_and_escape_text(sandbox):
    site = sandbox.site
    issue = site.create("<script>", description="&lt;script>", sprint=site.add_sprint("<script>"))
    site.comment(issue, "*Six* hours\n||Key||Took||\n|PAY-1|a \\| <script>|")
    for path in ("/", "/board/1", "/sprint/1", "/browse/PAY-1"):
        page = sandbox.call("GET", path, user=None).text
        assert "not Jira" in page
        assert "<script>" not in page
    assert "<strong>Six</strong>" in page
    assert '<td><a href="/browse/PAY-1">PAY-1</a></td><td>a | &lt;script&gt;</td>' in page
    assert sandbox.call("GET", "/browse/PAY-2").status_code == 404
