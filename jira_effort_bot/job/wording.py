"""What the comment says, in plain text."""

import math
import textwrap
from collections.abc import Callable, Mapping, Sequence
from datetime import date

from jira_effort_bot.job.records import Draft
from jira_effort_bot.model.results import OVERRUN, Forecast, Suggestion, TrackRecord
from jira_effort_bot.tickets import Case, Target

CITED = 3
OUTCOMES: dict[Target, str] = {"hours": "time logged", "points": "story points"}


def effort(value: float | None, target: Target) -> str:
    """Never in days, whose length differs between sites."""
    if value is None:
        return "none"
    if target == "points":
        return f"{round(value, 2):g} {'point' if value == 1 else 'points'}"
    hours, minutes = divmod(max(round(value * 60), 1 if value else 0), 60)
    return (
        f"{hours}h {minutes}m" if hours and minutes else f"{minutes}m" if minutes else f"{hours}h"
    )


def rough(value: float, target: Target, rounding: Callable[[float], int] = round) -> str:
    """A figure that is itself a guess, without false precision."""
    if target == "points":
        return effort(rounding(value) if value >= 20 else value, target)
    step = 60 if value >= 20 else 15 if value >= 2 else 5 if value >= 0.25 else 1
    return effort(rounding(round(value * 60 / step, 6)) * step / 60, target)


def with_range(value: float, low: float, high: float, target: Target) -> str:
    lowest = rough(low, target, math.floor).removesuffix(" points").removesuffix(" point")
    return f"{rough(value, target)} (likely {lowest} to {rough(high, target, math.ceil)})"


def basis_line(case: Case, suggestion: Suggestion, target: Target) -> str:
    if target == "points":
        return "The team's own points for this ticket were not used."
    if case.estimate is None:
        return "Made without a team estimate."
    used = "used" if suggestion.used_estimate else "not used"
    line = f"The team estimated {effort(case.estimate, target)}, which was {used}."
    if suggestion.overrun_risk is None:
        return line
    tenths = round(suggestion.overrun_risk * 10)
    share = {0: "Under 1", 10: "Over 9"}.get(tenths, tenths)
    limit = effort(OVERRUN * case.estimate, target)
    return f"{line} {share} in 10 tickets like this one took over {limit}."


def forecast_text(forecast: Forecast, target: Target) -> str:
    estimated = f"estimated at {rough(forecast.estimated, target)}, " if forecast.estimated else ""
    total = with_range(forecast.total, forecast.low, forecast.high, target)
    return f"{count(forecast.tickets, 'ticket')}, {estimated}forecast {total}"


def track_record_line(record: TrackRecord | None, target: Target) -> str:
    if record is None:
        return "There is no track record yet, live or replayed."
    sprints = "Last sprint" if record.sprints == 1 else f"Last {record.sprints} sprints"
    lead = f"{sprints} ({'live' if record.live else 'replayed'}, {count(record.tickets, 'ticket')})"
    if target == "points":
        return (
            f"{lead}: suggestions differed from the team's points by {record.error:.1f} on "
            "average. That measures agreement with the team, not effort."
        )
    team = (
        "" if record.team_error is None else f", the team's estimates by {record.team_error:.1f}h"
    )
    return f"{lead}: suggestions were off by {record.error:.1f}h on average{team}."


def draft(
    case: Case,
    suggestion: Suggestion,
    target: Target,
    sprint: str,
    citable: Sequence[int],
    footer: tuple[str, ...],
) -> Draft:
    figures = with_range(suggestion.value, suggestion.low, suggestion.high, target)
    head = (f"Suggested effort for {sprint}: {figures}", basis_line(case, suggestion, target))
    return Draft(head, tuple(citable[:CITED]), len(suggestion.neighbours), footer)


def footer(
    sprint: str, today: date, forecast: Forecast | None, record: TrackRecord | None, target: Target
) -> tuple[str, ...]:
    day = f"{today.day} {today:%b}"
    lines = (
        [f"{sprint} as planned on {day}: {forecast_text(forecast, target)}."] if forecast else []
    )
    return (*lines, track_record_line(record, target))


def table(
    text: Draft, cases: Mapping[int, Case], target: Target
) -> tuple[tuple[str, ...], list[tuple[str, ...]]]:
    """The column titles, and for each cited ticket its key and cells."""
    title = f"Most similar finished tickets (of {text.used} used)"
    rows: list[tuple[str, ...]] = []
    for case in (cases[id] for id in text.rows):
        summary = _shortened(case.summary, 100)
        estimate = () if target == "points" else (effort(case.estimate, target),)
        rows.append((case.key, summary, *estimate, effort(case.actual, target)))
    return (title, "Sized at") if target == "points" else (title, "Estimated", "Took"), rows


def as_text(text: Draft, cases: Mapping[int, Case], target: Target) -> str:
    """The comment for a terminal or a preview."""
    columns, rows = table(text, cases, target)
    cells = [columns, *((printable(f"{key}  {name}"), *rest) for key, name, *rest in rows)]
    blocks = ["\n".join(map(printable, text.head)), aligned(cells) if rows else ""]
    return "\n\n".join(filter(None, [*blocks, "\n".join(map(printable, text.foot))]))


def ticket_name(key: str, summary: str) -> str:
    return printable(f"{key}  {_shortened(summary, 60)}")


def _shortened(text: str, width: int) -> str:
    return text if len(text) <= width else f"{text[: width - 1]}…"


def aligned(rows: Sequence[Sequence[str]], indent: str = "") -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ("   ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
    return textwrap.indent("\n".join(lines), indent)


def printable(text: str) -> str:
    """Other people's text, without the control characters that a terminal would obey."""
    return "".join(c if c.isprintable() else " " for c in text)


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listing(names: Sequence[str], most: int = 12) -> str:
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more
