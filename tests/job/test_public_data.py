"""From real exports to tickets read back with the plain `jira` package, through the commands."""

import subprocess
import sys

import pytest
from dotenv import dotenv_values
from jira import JIRA

COMMAND = [sys.executable, "-m", "jira_effort_bot"]


@pytest.mark.parametrize("data", ["josse", "titanium"])
def test_each_planned_ticket_gets_a_value_and_one_comment_once(shared, flavor, data, tmp_path):
    exports = sorted((shared / "data" / data).glob("*.csv"))
    options = ["--port", "0", "--flavor", flavor, "--write-config", tmp_path]
    with subprocess.Popen(
        [*COMMAND, "sandbox", *exports, *options], stdout=subprocess.PIPE
    ) as site:
        try:
            assert site.stdout.readline().startswith(b"Stand-in Jira")
            env = dotenv_values(tmp_path / ".env")
            email, token = env["JIRA_EMAIL"], env["JIRA_API_TOKEN"]
            login = {"basic_auth": (email, token)} if email else {"token_auth": token}
            jira = JIRA(env["JIRA_URL"], **login)
            [field] = [f["id"] for f in jira.fields() if f["name"] == "Suggested effort"]

            def run_and_read():
                subprocess.run([*COMMAND, "run"], cwd=tmp_path, check=True, capture_output=True)
                planned = "sprint in openSprints() AND statusCategory != Done ORDER BY id"
                fields = [field, "comment", "updated"]
                return [
                    issue.raw["fields"]
                    for issue in jira.search_issues(planned, 0, False, fields=fields)
                ]

            tickets = run_and_read()
            assert tickets and all(t[field] is not None for t in tickets)
            assert {len(t["comment"]["comments"]) for t in tickets} == {1}
            assert run_and_read() == tickets
            (tmp_path / "effort-bot.db").unlink()
            assert run_and_read() == tickets
        finally:
            site.terminate()
