"""The commented text that `init` writes. Whatever comes from Jira goes in as a TOML string."""

from collections.abc import Sequence
from typing import Any

import tomlkit

from jira_effort_bot.settings import Settings, Team

_HEAD = """\
# Settings of jira-effort-bot. `jira-effort-bot check` proves them; docs/settings.md lists them all.
# Jira's address and the token are not here, but in .env or the environment.

# When `serve` runs the job: minute, hour, day of month, month and day of week, as in cron.
schedule = {schedule}
timezone = {timezone}
"""
_TEAM = """
[[teams]]
name = {name}
board = {board}
# "hours" learns the time logged, and "points" the final story points.
target = {target}
# "when-planned", "after-estimate" (once the team has its own figure), or "never" (write nothing).
suggest = {suggest}
# false drops every input about people.
people = {people}
# comments = false               # fill the field, but post no comment
# comment_role = "Developers"    # only this project role sees the comments

# Each field by its name or id. `output`, `points`, `low`, `high` and `risk` also take a table by
# project key, with "*" for the rest: {{ PAY = "customfield_10201", "*" = "Suggested effort" }}
[teams.fields]
# The number field that the bot writes.
output = {output}
# More number fields of its own, for JQL: the 80% range, and the risk of an overrun from 0 to 1.
# low = "Suggested effort low"
# high = "Suggested effort high"
# risk = "Overrun risk"
# The team's own story points, which the bot only reads.
{points}
# Further predictors. Use only fields that are filled in by the time a ticket is planned.
{area}
{activity}
# extra = {extra}
"""


def head_text(timezone: str) -> str:
    return _HEAD.format(schedule=_toml(Settings().schedule), timezone=_toml(timezone))


def team_text(team: Team, offered: Sequence[str]) -> str:
    """`offered` are fields that the admin might add as predictors."""
    examples = {"points": "Story Points", "area": "Product area", "activity": "Type of work"}
    optional = {
        key: f"{key} = {_toml(value)}"
        if (value := getattr(team.fields, key))
        else f"# {key} = {_toml(example)}"
        for key, example in examples.items()
    }
    plain = ("name", "board", "target", "suggest", "people")
    return _TEAM.format(
        **{key: _toml(getattr(team, key)) for key in plain},
        **optional,
        output=_toml(team.fields.output),
        extra=_toml(list(offered) or ["Team"]),
    )


def _toml(value: Any) -> str:
    if isinstance(value, dict):
        table = tomlkit.inline_table()
        table.update(value)
        return table.as_string()
    return str(tomlkit.item(value).as_string())
