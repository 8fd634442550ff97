"""Suggestions for all unfinished tickets of a history."""

from collections.abc import Iterator

from msgspec import Struct

from jira_effort_bot.job import wording
from jira_effort_bot.model.cases import Cases
from jira_effort_bot.model.estimator import learn
from jira_effort_bot.model.results import Forecast, TrackRecord
from jira_effort_bot.reports.accuracy import percent
from jira_effort_bot.reports.sheets import Suggested, suggested
from jira_effort_bot.tickets import Target


class Suggestions(Struct):
    target: Target
    held_back: str | None
    tickets: list[Suggested]
    forecast: Forecast | None  # of what is left of them all
    track_record: TrackRecord | None


def suggest_unfinished(cases: Cases) -> Suggestions:
    model = learn(cases.finished(), cases.rules.target, cases.rules.method)
    asked = cases.planned(
        t for t in cases.history.tickets if t.status != "done" and cases.at_level(t)
    )
    answers = model.predict(asked)
    rows = []
    for case, answer in zip(asked, answers, strict=True):
        neighbours = (cases.by_id[id] for id in (answer.neighbours if answer else ()))
        keys = [ticket.key for ticket in neighbours if not ticket.restricted]
        rows.append(suggested(case, answer, keys[: wording.CITED]))
    forecast = model.forecast(asked, answers)
    return Suggestions(cases.rules.target, model.held_back, rows, forecast, model.replayed())


def describe(found: Suggestions, *, table: bool) -> Iterator[str]:
    """The lines for a terminal."""
    if not found.tickets:
        yield "There are no unfinished tickets. Export the planned ones too."
    elif not found.forecast:
        yield f"No suggestions. {found.held_back}"
    else:
        if table:
            yield _table(found) + "\n"
        yield f"Left to do: {wording.forecast_text(found.forecast, found.target)}."
        yield wording.track_record_line(found.track_record, found.target)


def _table(found: Suggestions) -> str:
    hours = found.target == "hours"
    rows = [("Ticket", "Suggested", *["Estimated", "Overrun risk"] * hours, "Most similar")]
    for row in found.tickets:
        name = wording.ticket_name(row.key, row.summary)
        value = wording.with_range(row.suggestion or 0, row.low or 0, row.high or 0, found.target)
        team = [wording.effort(row.team_estimate, "hours"), percent(row.overrun_risk)]
        rows.append((name, value, *team * hours, wording.printable(row.similar)))
    return wording.aligned(rows)
