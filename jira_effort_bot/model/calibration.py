"""What the model's own answers for the last sprints say about how far to trust it."""

import math
from collections.abc import Sequence
from statistics import NormalDist, fmean, stdev
from typing import NamedTuple

import numpy as np

from jira_effort_bot.model.neighbours import Neighbourhood
from jira_effort_bot.model.results import RECORD_FEWEST, RECORD_SPRINTS, TrackRecord
from jira_effort_bot.tickets import Case

COVERAGE = 0.8
TAIL = (1 - COVERAGE) / 2
Z = NormalDist().inv_cdf(1 - TAIL)
# What is assumed before a team has trials, and how many of its own that counts for.
PRIOR_TICKETS = 30
PRIOR_SPRINTS = 2
SHARED_SPREAD = 0.3  # of the logarithm of a sprint's total, however many tickets it has
WILDEST_MISS = 4  # in spreads; beyond that it is more likely a mistyped worklog
TOTAL_Z = 1.45  # above Z, as the spread comes from a few sprints


class Trial(NamedTuple):
    """A finished ticket, answered from what was known when it was planned."""

    actual: float
    estimate: float  # 0 if there was none
    value: float
    expected: float
    low: float
    high: float
    tail: float  # the largest tail whose range would have held the actual
    used_estimate: bool


Sprints = Sequence[Sequence[Trial]]  # newest first


def trial(case: Case, found: Neighbourhood) -> Trial:
    actual = case.actual or 0
    figures = found.value, found.expected, *found.range(TAIL), found.tail(actual)
    return Trial(actual, case.estimate or 0, *figures, found.used_estimate)


def calibrated_tail(sprints: Sprints, cases: int) -> float:
    """The share of the neighbours to leave out on each side, so that ranges hold 80% of actuals."""
    tails = [trial.tail for sprint in sprints for trial in sprint]
    fitting = float(np.quantile(tails or [TAIL], 1 - COVERAGE, method="weibull"))
    tail = (len(tails) * fitting + PRIOR_TICKETS * TAIL) / (len(tails) + PRIOR_TICKETS)
    # A short history is mostly tickets that finished early, and has not seen the extremes.
    return tail * cases / (cases + 30)


def worse_than_team(sprints: Sprints) -> str | None:
    """Says so if, given the team's estimates, the model lost to them by two standard errors."""
    compared = [trial for sprint in sprints for trial in sprint if trial.used_estimate]
    if len(compared) < 10:
        return None
    ours = [abs(trial.value - trial.actual) for trial in compared]
    theirs = [abs(trial.estimate - trial.actual) for trial in compared]
    losses = [a - b for a, b in zip(ours, theirs, strict=True)]
    if fmean(losses) <= 2 * stdev(losses) / math.sqrt(len(losses)) + 1e-9:
        return None
    return (
        f"On the last {len(compared)} estimated tickets the model did worse than the team: "
        f"it was off by {fmean(ours):.2f}h on average, the team by {fmean(theirs):.2f}h."
    )


def total_range(total: float, widths: Sequence[float], sprints: Sprints) -> tuple[float, float]:
    """The 80% range of a sprint's total, given the widths of its tickets' ranges."""
    misses = [1.0] * PRIOR_SPRINTS  # each an estimate of the true spread over the assumed one
    for sprint in sprints:
        actual = math.fsum(trial.actual for trial in sprint)
        expected = math.fsum(trial.expected for trial in sprint)
        if actual and expected:
            spread = _spread(expected, [trial.high - trial.low for trial in sprint])
            miss = abs(math.log(actual / expected)) / spread * math.sqrt(math.pi / 2)
            misses.append(min(miss, WILDEST_MISS))
    if not total:
        return 0, math.hypot(*widths)
    factor = math.exp(TOTAL_Z * fmean(misses) * _spread(total, widths))
    return total / factor, total * factor


def _spread(total: float, widths: Sequence[float]) -> float:
    """The standard deviation of a total's logarithm: its tickets err alone, and also together."""
    alone = math.hypot(*widths) / (2 * Z) / total
    return math.hypot(min(alone, 1), SHARED_SPREAD)


def track_record(sprints: Sprints) -> TrackRecord | None:
    """Where enough tickets had an estimate only those count, so both errors are of the same."""
    estimated = [[trial for trial in sprint if trial.estimate] for sprint in sprints]
    compared = sum(map(len, estimated)) >= RECORD_FEWEST
    trials: list[Trial] = []
    used = 0
    for sprint in filter(None, estimated if compared else sprints):
        if used < RECORD_SPRINTS or len(trials) < 3 * RECORD_FEWEST:
            trials += sprint
            used += 1
    if len(trials) < RECORD_FEWEST:
        return None
    return TrackRecord(
        live=False,
        sprints=used,
        tickets=len(trials),
        error=fmean(abs(t.value - t.actual) for t in trials),
        team_error=fmean(abs(t.estimate - t.actual) for t in trials) if compared else None,
        inside_range=fmean(t.low <= t.actual <= t.high for t in trials),
    )
