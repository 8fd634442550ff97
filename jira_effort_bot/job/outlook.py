"""Forecasts for the planned sprints, and how past suggestions turned out."""

from collections.abc import Iterable, Mapping, Sequence
from statistics import fmean

from jira_effort_bot.job.plan import Scene
from jira_effort_bot.job.records import First, digest, inputs_digest
from jira_effort_bot.job.results import ClosedSprint, PlannedSprint, Review, TicketFigures
from jira_effort_bot.model.results import RECORD_SPRINTS, Forecast, Suggestion, TrackRecord
from jira_effort_bot.tickets import Case, Sprint

LISTED = 5


def outlook_basis(scene: Scene) -> str:
    """Changes with what is planned, so that an idle run need not touch the model."""
    team = scene.team
    return digest(
        team.method,
        [
            (sprint, [(case.id, inputs_digest(case, team.target, {})) for case in cases])
            for sprint, cases in scene.sprints.items()
        ],
    )


def planned_sprint(
    sprint: Sprint,
    cases: Sequence[Case],
    suggestions: Mapping[int, Suggestion],
    forecast: Forecast | None,
) -> PlannedSprint:
    """The riskiest tickets are those likeliest to overrun, then those with the widest range."""
    answered = [(case, suggestions[case.id]) for case in cases if case.id in suggestions]
    answered.sort(key=lambda pair: (-(pair[1].overrun_risk or 0), pair[1].low - pair[1].high))
    riskiest = [
        TicketFigures(
            key=case.key,
            summary=case.summary,
            estimate=case.estimate,
            suggestion=suggestion.value,
            low=suggestion.low,
            high=suggestion.high,
            overrun_risk=suggestion.overrun_risk,
        )
        for case, suggestion in answered[:LISTED]
    ]
    return PlannedSprint(name=sprint.name, state=sprint.state, forecast=forecast, riskiest=riskiest)


def review(scene: Scene) -> Review:
    firsts = {id: f for id, f in scene.firsts.items() if f.scored and f.target == scene.team.target}
    by_sprint: dict[Sprint, list[Case]] = {}
    for case in scene.cases.finished():
        last = scene.cases.sprints_of(scene.cases.by_id[case.id])[-1]
        by_sprint.setdefault(last, []).append(case)
    order = sorted(by_sprint, key=lambda sprint: (sprint.end or sprint.start or 0, sprint.id))
    if not order:
        return Review()
    scored = [[(c, firsts[c.id]) for c in by_sprint[s] if c.id in firsts] for s in order]
    return Review(
        last_closed=_closed_sprint(order[-1], by_sprint[order[-1]], firsts),
        track_record=_track_record(scored[-RECORD_SPRINTS:]),
    )


def _track_record(sprints: list[list[tuple[Case, First]]]) -> TrackRecord | None:
    """Where the team estimates at all, both sides are scored on the tickets that it estimated."""
    compared = any(case.estimate for pairs in sprints for case, _ in pairs)
    sprints = [[pair for pair in pairs if pair[0].estimate or not compared] for pairs in sprints]
    rows = [(case.actual or 0, case.estimate, first) for pairs in sprints for case, first in pairs]
    if not rows:
        return None
    return TrackRecord(
        live=True,
        sprints=sum(map(bool, sprints)),
        tickets=len(rows),
        error=fmean(abs(first.value - actual) for actual, _, first in rows),
        team_error=fmean(abs((own or 0) - actual) for actual, own, _ in rows) if compared else None,
        inside_range=fmean(f.low <= round(actual, 2) <= f.high for actual, _, f in rows),
    )


def _closed_sprint(sprint: Sprint, cases: list[Case], firsts: Mapping[int, First]) -> ClosedSprint:
    figures = [
        TicketFigures(
            key=case.key,
            summary=case.summary,
            estimate=case.estimate,
            suggestion=firsts[case.id].value if case.id in firsts else None,
            actual=case.actual,
        )
        for case in cases
    ]

    def miss(ticket: TicketFigures) -> float:
        guess = ticket.estimate if ticket.suggestion is None else ticket.suggestion
        return 0 if guess is None else abs(guess - (ticket.actual or 0))

    return ClosedSprint(
        name=sprint.name,
        tickets=len(cases),
        actual=_total(t.actual for t in figures) or 0,
        estimated=_total(t.estimate for t in figures),
        suggested=_total(t.suggestion for t in figures),
        misses=sorted(filter(miss, figures), key=miss, reverse=True)[:LISTED],
    )


def _total(values: Iterable[float | None]) -> float | None:
    present = [value for value in values if value is not None]
    return sum(present) if present else None
