"""A ticket's weighted neighbours, and the figures that are read off them."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from jira_effort_bot.model.cache import Array
from jira_effort_bot.model.distance import Distance
from jira_effort_bot.model.features import Table

# A little under the median. That costs almost nothing in hours, and avoids the worst relative
# misses, which are all overestimates.
MIDDLE = 0.46
# Forecasts and ranges stop at this many times the neighbours' 80th percentile, so that no single
# mistyped worklog decides them.
WILD = 3
# With this many cases, a correction of the team's estimate counts by half if it is only as large
# as the neighbours' scatter. With more, it soon counts in full.
PROOF_CASES = 100
# With this many, a range is half the neighbours' and half this factor either side of the value.
RANGE_CASES = 35
USUAL_MISS = 4
# The learned distance groups tickets by how they turned out, which a reader cannot see. So these
# shares of the weight go to the five that read most alike, and a comment cites related work.
LOOK_ALIKES = np.array([0.05, 0.035, 0.025, 0.02, 0.02])


class Weighting(NamedTuple):
    neighbours: int
    text: float  # the logarithm of the factor that the same text earns
    half_life: int  # in cases


HOURS = Weighting(neighbours=200, text=2, half_life=3_000)
POINTS = Weighting(neighbours=100, text=6, half_life=200)  # a team's scale drifts


@dataclass(frozen=True)
class Neighbourhood:
    value: float
    expected: float
    used_estimate: bool
    rows: Array  # of the cases that `value` comes from, heaviest first
    weights: Array
    outcomes: Array  # what this ticket might take, in rising order
    chances: Array  # of each outcome, summing to 1
    doubt: float = 0  # the share of the range that is assumed, for want of history
    cap: float = math.inf

    def range(self, tail: float) -> tuple[float, float]:
        """The outcomes that leave about `tail` of the chance out on each side."""
        low, high = quantiles(self.outcomes, self.chances, [tail, 1 - tail])
        low = _blend(low, self.value / USUAL_MISS, self.doubt)
        high = _blend(min(high, self.cap), self.value * USUAL_MISS, self.doubt)
        return min(low, self.value), max(high, self.value)

    def chance_over(self, limit: float) -> float:
        return min(float(self.chances[self.outcomes > limit * (1 + 1e-9)].sum()), 1)

    def tail(self, actual: float) -> float:
        """The largest tail whose range holds `actual`."""
        return min(1 - self.chance_over(actual), self.chance_over(actual * (1 - 1e-8) - 1e-12))


def quantiles(outcomes: Array, chances: Array, shares: list[float]) -> list[float]:
    found = np.searchsorted(chances.cumsum(), shares).clip(max=len(outcomes) - 1)
    return [float(outcome) for outcome in outcomes[found]]


def heaviest(weights: Array, count: int) -> Array:
    """Positions, heaviest first; of equals, the newest."""
    least = np.partition(weights, -count)[-count] if count < len(weights) else -np.inf
    found = np.flatnonzero(weights >= least)[::-1]
    return found[np.argsort(-weights[found], kind="stable")[:count]]


def find(distance: Distance, asked: Table) -> list[Neighbourhood]:
    past, adapted = distance.past, distance.outcome == "ratio"
    weighting = POINTS if distance.outcome == "points" else HOURS
    closeness, text, tags = distance.compare(asked)
    recency = 0.5 ** ((len(past) - distance.rows) / weighting.half_life)
    everyone = closeness * np.exp(weighting.text * text + tags) * recency
    everyone *= (1 - LOOK_ALIKES.sum()) / everyone.sum(1, keepdims=True)
    known = len(distance.rows)
    doubt = round(1 / (1 + (known / RANGE_CASES) ** 2), 2) if adapted else 0
    found = []
    for estimate, weights, likeness in zip(asked.estimate, everyone, text + tags / 5, strict=True):
        alike = heaviest(likeness, len(LOOK_ALIKES))
        weights[alike] += LOOK_ALIKES * (likeness[alike] > 0)
        nearest = heaviest(weights, weighting.neighbours)
        rows, weights = distance.rows[nearest], weights[nearest] / weights[nearest].sum()
        outcomes = past.actual[rows]
        if adapted:
            outcomes = outcomes / past.estimate[rows] * estimate
        order = np.argsort(outcomes, kind="stable")
        outcomes, chances = outcomes[order], weights[order]
        value, upper = quantiles(outcomes, chances, [MIDDLE, 0.8])
        cap = WILD * upper or math.inf
        # Medians do not add up to a sprint's total, and plain means chase outliers.
        capped = np.minimum(outcomes, cap)
        expected = 0.75 * float((capped * chances).sum()) + 0.25 * value
        if adapted:
            logs = np.log(capped)
            noise = math.sqrt(chances @ (logs - chances @ logs) ** 2) * PROOF_CASES / known
            value, expected = (_proven(figure, estimate, noise) for figure in (value, expected))
        found.append(
            Neighbourhood(value, expected, adapted, rows, weights, outcomes, chances, doubt, cap)
        )
    return found


def _proven(figure: float, estimate: float, noise: float) -> float:
    """The figure, drawn towards the team's estimate as far as their gap could be chance."""
    gap = math.log(figure / estimate)
    return _blend(figure, estimate, round(noise**2 / (noise**2 + gap**2 + 1e-12), 2))


def _blend(learned: float, assumed: float, share: float) -> float:
    return float(learned * (assumed / learned) ** share) if share else learned
