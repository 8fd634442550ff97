import json

import pytest
from click.testing import CliRunner

from jira_effort_bot.cli import main

DONE = {"Status": "Done", "Resolved": "2024-02-01", "Issue Type": "Story", "Votes": 0}
ROWS = [
    DONE | {"Issue id": 1, "Time Spent": 3600, "Original Estimate": 1800, "Story Points": 3},
    DONE | {"Issue Type": "Sub-task", "Parent id": 1, "Time Spent": 1800},
    DONE | {"Story Points": 0.5},
    DONE | {"Resolution": "Duplicate", "Time Spent": 900},
    DONE | {"Issue Type": "Epic"},
    {"Status": "Open", "Created": "2024-03-01 23:59"},
    {"Issue key": ""},
]


def inspect(*arguments):
    return CliRunner().invoke(main, ["inspect", *map(str, arguments)])


def test_json(write):
    result = inspect(write(*ROWS), "--json")
    found = json.loads(result.stdout)
    assert (found["tickets"], found["finished"]) == (6, 5)
    assert (found["hours_logged"], found["points"]) == (1.75, 3.5)
    assert (found["first_created"], found["last_created"]) == ("2024-01-15", "2024-03-01")
    assert found["statuses"] == {"done": {"Done": 5}, "doing": {}, "todo": {"Open": 1}}
    assert found["usable"]["points"]["cases"] == 2
    assert found["usable"]["hours"] == {
        "cases": 1,
        "with_estimate": 1,
        "enough": False,
        "left_out": {
            "dropped (Duplicate)": 1,
            "epic": 1,
            "no time logged": 1,
            "not finished": 1,
            "sub-task, counted with its parent": 1,
        },
    }
    assert "Left out 1 of 7 rows" in result.stderr


def test_text(write):
    lines = inspect(write(*ROWS)).stdout.splitlines()
    assert "  Not used: Votes" in lines
    assert "  Left out line 8: Issue key is empty" in lines
    assert "Usable for hours: 1, of which 1 estimated (too few: 30 are needed)" in lines


def test_output_in_a_code_page_with_no_sigma(write):
    path = write({"Σ Time Spent": 3600})
    result = CliRunner(charset="cp1252").invoke(main, ["inspect", str(path)])
    assert "? Time Spent" in result.stdout


def test_options(write):
    path = write({"Created": "04/09/2024", "Took": "1.5"})
    refused = inspect(path)
    assert (refused.exit_code, refused.stdout) == (2, "")
    assert "--date-order" in refused.stderr
    options = ["--date-order", "MDY", "--column", "spent=Took", "--time-unit", "hours", "--json"]
    found = json.loads(inspect(path, *options).stdout)
    assert (found["first_created"], found["hours_logged"]) == ("2024-04-09", 1.5)


@pytest.mark.parametrize("name", ["josse", "titanium"])
def test_real_exports_agree_with_pandas(shared, name):
    pd = pytest.importorskip("pandas")
    paths = sorted((shared / "data" / name).glob("*.csv"))
    rows = pd.concat(map(pd.read_csv, paths))
    created = pd.to_datetime(rows["Created"], format="%d/%b/%y %I:%M %p")
    found = json.loads(inspect(*paths, "--json").stdout)
    assert (found["tickets"], found["finished"]) == (len(rows), rows["Resolution"].count())
    assert found["points"] == rows["Custom field (Story Points)"].sum()
    assert found["hours_logged"] == pytest.approx(rows.filter(["Time Spent"]).sum().sum() / 3600)
    assert found["first_created"] == str(created.min().date())
    assert found["warnings"] == []
