"""A replay in figures: the paper's measures, ours, and a verdict."""

from collections.abc import Callable, Sequence
from datetime import UTC, date, datetime
from typing import Literal

import numpy as np
from msgspec import Struct

from jira_effort_bot.model.backtest import Answer, Replayed
from jira_effort_bot.model.paper import empty_predictors
from jira_effort_bot.model.results import MIN_CASES, OVERRUN, Forecast
from jira_effort_bot.tickets import Method, Sprint, Target

CONTENDERS: dict[str, Callable[[Answer], float | None]] = {
    "model": lambda answer: answer.suggestion.value if answer.suggestion else None,
    "team": lambda answer: answer.case.estimate,
    "blind": lambda answer: answer.blind,
    "paper": lambda answer: answer.paper,
    "median": lambda answer: answer.median,
}
Outcome = Literal["better", "no better", "worse", "too little history"]
RESAMPLES = 2_000
FEWEST_SPRINTS = 5  # to resample; with fewer, tickets are resampled


class Errors(Struct):
    total: float  # for the model, that of its forecast
    total_error: float | None  # as a share of the actual total; above zero is too high
    mae: float
    mmre: float | None  # over the actuals above zero
    pred25: float | None


class Comparison(Struct):
    """The contenders on the same tickets."""

    tickets: int
    actual: float
    errors: dict[str, Errors]
    correction: float | None  # by how much the model's total is closer than the team's
    inside_range: float


class SprintScore(Struct):
    name: str
    start: date
    tickets: int
    actual: float
    held_back: str | None
    forecast: Forecast | None  # of all its tickets
    compared: Comparison | None


class Verdict(Struct):
    """The model's mean absolute error over its rival's, with a 95% interval."""

    outcome: Outcome
    rival: Literal["team", "median"]
    ratio: float | None = None
    low: float | None = None
    high: float | None = None


class RiskBand(Struct):
    tickets: int
    predicted: float
    observed: float


class Scores(Struct):
    target: Target
    method: Method
    cases: int
    answered: int
    overall: Comparison | None  # where the team is the rival, of the tickets that it estimated
    unestimated: Comparison | None  # the other tickets
    forecasts: int
    forecasts_inside_range: float | None
    overrun_risk: list[RiskBand]
    empty_paper_predictors: list[str]
    sprints: list[SprintScore]
    verdict: Verdict


def score(
    replayed: Sequence[Replayed], sprints: dict[int, Sprint], target: Target, method: Method
) -> Scores:
    everything = [answer for sprint in replayed for answer in sprint.answers]
    answered = [answer for answer in everything if answer.suggestion]
    estimated = sum(bool(answer.case.estimate) for answer in answered)
    against_team = estimated > 0 and estimated >= min(MIN_CASES, len(answered) / 2)
    compared = [
        [a for a in sprint.answers if a.suggestion and (a.case.estimate or not against_team)]
        for sprint in replayed
    ]
    rows = [
        SprintScore(
            name=sprints[sprint.id].name,
            start=datetime.fromtimestamp(sprint.start, UTC).date(),
            tickets=len(sprint.answers),
            actual=sum(answer.case.actual or 0 for answer in sprint.answers),
            held_back=sprint.held_back,
            forecast=sprint.forecast,
            compared=compare(answers),
        )
        for sprint, answers in zip(replayed, compared, strict=True)
    ]
    inside = [row.forecast.low <= row.actual <= row.forecast.high for row in rows if row.forecast]
    return Scores(
        target=target,
        method=method,
        cases=len(everything),
        answered=len(answered),
        overall=compare([answer for answers in compared for answer in answers]),
        unestimated=compare([a for a in answered if against_team and not a.case.estimate]),
        forecasts=len(inside),
        forecasts_inside_range=float(np.mean(inside)) if inside else None,
        overrun_risk=_risk_bands(answered),
        empty_paper_predictors=empty_predictors([answer.case for answer in everything]),
        sprints=rows,
        verdict=_verdict(compared, "team" if against_team else "median"),
    )


def compare(answers: Sequence[Answer]) -> Comparison | None:
    """Of answers with a suggestion. Only contenders that answered them all take part."""
    pairs = [
        (answer.case.actual or 0, answer.suggestion) for answer in answers if answer.suggestion
    ]
    if not pairs:
        return None
    actual = np.array([actual for actual, _ in pairs])
    errors = {}
    for name, read in CONTENDERS.items():
        guess = np.array([read(answer) for answer in answers], float)
        if np.isnan(guess).any():
            continue
        total = sum(s.expected for _, s in pairs) if name == "model" else float(guess.sum())
        relative = abs(guess - actual)[actual > 0] / actual[actual > 0]
        errors[name] = Errors(
            total=total,
            total_error=float(total / actual.sum() - 1) if len(relative) else None,
            mae=float(abs(guess - actual).mean()),
            mmre=float(relative.mean()) if len(relative) else None,
            pred25=float((relative <= 0.25 + 1e-9).mean()) if len(relative) else None,
        )
    correction = None
    if "team" in errors:
        correction = abs(errors["team"].total_error or 0) - abs(errors["model"].total_error or 0)
    inside = float(np.mean([s.low <= actual <= s.high for actual, s in pairs]))
    return Comparison(len(pairs), float(actual.sum()), errors, correction, inside)


def _verdict(sprints: Sequence[Sequence[Answer]], rival: Literal["team", "median"]) -> Verdict:
    def miss(name: str, answer: Answer) -> float:
        return abs((CONTENDERS[name](answer) or 0) - (answer.case.actual or 0))

    misses = [
        np.array([(miss("model", answer), miss(rival, answer)) for answer in answers])
        for answers in sprints
        if answers
    ]
    if sum(map(len, misses)) < MIN_CASES:
        return Verdict("too little history", rival)
    # Tickets of one sprint err together, so whole sprints are resampled.
    by_sprint = len(misses) >= FEWEST_SPRINTS
    units = np.array([own.sum(0) for own in misses]) if by_sprint else np.concatenate(misses)
    ours, theirs = units.sum(0)
    if theirs < 1e-9:
        return Verdict("no better" if ours < 1e-9 else "worse", rival)
    random = np.random.default_rng(0)
    draws = np.array([random.choice(units, len(units)).sum(0) for _ in range(RESAMPLES)]) + 1e-9
    low, high = np.quantile(draws[:, 0] / draws[:, 1], [0.025, 0.975]).tolist()
    ratio = float(ours / theirs)
    # As printed, so that "better" never stands beside an interval that ends at 1.00.
    better, worse = round(high, 2) < 1, round(low, 2) > 1
    outcome: Outcome = "better" if better else "worse" if worse else "no better"
    return Verdict(outcome, rival, ratio, low, high)


def _risk_bands(answers: Sequence[Answer]) -> list[RiskBand]:
    """Tickets in up to five equal groups, by rising risk."""
    pairs = [
        (risk, (answer.case.actual or 0) > OVERRUN * (answer.case.estimate or 0))
        for answer in answers
        if answer.suggestion and (risk := answer.suggestion.overrun_risk) is not None
    ]
    if not (count := min(len(pairs) // MIN_CASES, 5)):
        return []
    bands = np.array_split(np.array(sorted(pairs, key=lambda pair: pair[0])), count)
    return [RiskBand(len(band), *band.mean(0).tolist()) for band in bands]
