"""Predictions and suggestions as CSV that a spreadsheet opens with no live formula."""

import csv
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from msgspec import Struct, structs

from jira_effort_bot.job.wording import printable
from jira_effort_bot.model.backtest import Replayed
from jira_effort_bot.model.results import Suggestion
from jira_effort_bot.tickets import Case, Sprint

Cell = str | float | None
FIGURES = ("suggestion", "low", "high", "expected", "overrun_risk")
PREDICTIONS = ("key", "period", "actual", "team_estimate", *FIGURES, "blind", "paper", "median")
# Some locales split cells at semicolons, whatever the quotes say.
_FORMULA = re.compile(r"""(^|;)(?=[\s"]*[-=+@＝＋－＠])""")


class Suggested(Struct):
    key: str
    summary: str
    team_estimate: float | None
    suggestion: float | None
    low: float | None
    high: float | None
    expected: float | None
    overrun_risk: float | None
    similar: str  # the keys of the heaviest neighbours


def suggested(case: Case, suggestion: Suggestion | None, similar: Iterable[str]) -> Suggested:
    return Suggested(
        case.key, case.summary, case.estimate, *_figures(suggestion), " ".join(similar)
    )


def write_suggestions(path: Path, rows: Iterable[Suggested]) -> None:
    """With the byte order mark that Excel needs to show summaries that are not ASCII."""
    cells = [structs.astuple(row) for row in rows]
    encoding = "utf-8" if str(cells).isascii() else "utf-8-sig"
    _write(path, Suggested.__struct_fields__, cells, encoding)


def write_predictions(
    path: Path, replayed: Iterable[Replayed], sprints: Mapping[int, Sprint]
) -> None:
    rows = (
        (
            *(answer.case.key, sprints[sprint.id].name, answer.case.actual, answer.case.estimate),
            *_figures(answer.suggestion),
            *(answer.blind, answer.paper, answer.median),
        )
        for sprint in replayed
        for answer in sprint.answers
    )
    _write(path, PREDICTIONS, rows, "utf-8")


def _figures(
    s: Suggestion | None,
) -> tuple[float | None, float | None, float | None, float | None, float | None]:
    return (s.value, s.low, s.high, s.expected, s.overrun_risk) if s else (None,) * 5


def _write(
    path: Path, header: Sequence[str], rows: Iterable[Sequence[Cell]], encoding: str
) -> None:
    with path.open("w", newline="", encoding=encoding) as file:
        csv.writer(file).writerows([header, *(map(_cell, row) for row in rows)])


def _cell(value: Cell) -> str:
    if isinstance(value, str):
        return _FORMULA.sub(r"\1'", printable(value))
    return "" if value is None else f"{value:.10g}"
