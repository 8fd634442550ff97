"""`backtest` and `suggest` on exports."""

import csv
import json
from datetime import UTC, datetime
from pathlib import Path

import pytest
from click.testing import CliRunner

from jira_effort_bot.cli import main
from tests.model import made_up

COLUMNS = (
    "key,period,actual,team_estimate,suggestion,low,high,expected,overrun_risk,blind,paper,median"
)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def export(sprints=4, *, time=True, points=True):
    """Finished tickets, and one open one."""

    def date(moment):
        return f"{datetime.fromtimestamp(moment, UTC):%d/%b/%y %H:%M}"

    header = "Issue key,Summary,Status,Created,Resolved,Sprint,Original Estimate,Time Spent"
    rows = [[*header.split(","), "Story Points"]]
    for t in made_up.history(sprints).tickets:
        hours = [round(value * 3600) if value and time else "" for value in (t.estimate, t.spent)]
        dates = date(t.created), date(t.resolved)
        sized = t.points if points else ""
        rows.append([t.key, t.summary, "Done", *dates, f"Sprint {t.sprints[0]}", *hours, sized])
    rows.append(["PAY-999", "=Retry café card refunds", "To Do", dates[1], "", "", 14400, "", ""])
    with Path("jira.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)


def run(command, exits=0):
    result = CliRunner().invoke(main, command, catch_exceptions=False)
    assert result.exit_code == exits, result.output
    return result


def read(name):
    return list(csv.DictReader(Path(name).read_text(encoding="utf-8-sig").splitlines()))


def test_backtest_writes_a_row_for_every_case_and_ends_with_a_verdict():
    export(5)
    output = run("backtest jira.csv --predictions out.csv --report out.html").stdout
    assert output.splitlines()[-1].startswith("The suggestions were better than your own estimates")
    assert Path("out.csv").read_text().splitlines()[0] == COLUMNS
    rows = read("out.csv")
    assert [row["key"] for row in rows] == [f"PAY-{n}" for n in range(1, 121)]
    assert (rows[0]["period"], rows[0]["suggestion"]) == ("Sprint 1", "")
    assert all(rows[-2].values())
    assert "Which inputs matter" in Path("out.html").read_text(encoding="utf-8")


def test_backtest_learns_points_where_no_time_is_logged():
    export(time=False)
    scores = json.loads(run("backtest jira.csv --json --last 2").stdout)
    assert (scores["target"], scores["verdict"]["rival"]) == ("points", "median")
    assert [sprint["name"] for sprint in scores["sprints"]] == ["Sprint 3", "Sprint 4"]
    assert "agreement with the team" in run("backtest jira.csv").stdout


def test_a_named_teams_rules_hold_for_files():
    export()
    Path("effort-bot.toml").write_text('[[teams]]\nname = "Pay"\nboard = 1\nmethod = "paper"\n')
    run("backtest jira.csv --team pay --predictions out.csv")
    last = read("out.csv")[-1]
    assert last["suggestion"] == last["paper"] != ""


def test_suggest_answers_for_the_unfinished_tickets():
    export()
    assert "Left to do: 1 ticket, estimated at 4h" in run("suggest jira.csv --out out.csv").stdout
    [row] = read("out.csv")
    assert (row["key"], row["summary"]) == ("PAY-999", "'=Retry café card refunds")
    assert 5 < float(row["suggestion"]) < 9
    summaries = {ticket.key: ticket.summary for ticket in made_up.history().tickets}
    assert ["refunds" in summaries[key] for key in row["similar"].split()] == [True] * 3
    assert "5 points (likely" in run("suggest jira.csv --target points").stdout
    assert json.loads(run("suggest jira.csv --json").stdout)["forecast"]["tickets"] == 1


def test_a_short_history_gets_no_numbers():
    export(1)
    assert "No suggestions. Suggestions need 30" in run("suggest jira.csv").stdout
    assert "too little history" in run("backtest jira.csv --report out.html").stdout


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("backtest jira.csv", "no finished ticket has time logged or points"),
        ("suggest jira.csv --target points", "no finished ticket has story points"),
        ("suggest jira.csv --out jira.csv", "already in use"),
        ("backtest jira.csv --report none/out.html", "there is no folder"),
        ("backtest", "Choose one team with --team: A, B"),
        ("backtest --team A", 'Nothing is stored for team "A"'),
    ],
)
def test_bad_input_names_its_cause(command, cause):
    export(1, time=False, points=False)
    teams = '[[teams]]\nname = "A"\nboard = 1\n[[teams]]\nname = "B"\nboard = 2\n'
    Path("effort-bot.toml").write_text(teams)
    assert cause in run(command, exits=2).stderr
