"""What a user can say about exports that the files do not say themselves."""

from dataclasses import dataclass
from pathlib import Path

from jira_effort_bot.exports.columns import Choices
from jira_effort_bot.exports.dates import DateOrder
from jira_effort_bot.exports.numbers import TimeUnit


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    columns: Choices = ()
    date_order: DateOrder | None = None
    time_unit: TimeUnit | None = None  # seconds, unless said
    encoding: str = ""
    people: Path | None = None
