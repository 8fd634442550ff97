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
WILD = 0.97  # a forecast caps the neighbours' outcomes at this quantile
# With fewer estimated cases than about twice this, answers lean to the team's estimate, and
# ranges to this factor either side of it.
TRUST_CASES = 130
USUAL_MISS = 3


class Weighting(NamedTuple):
    neighbours: int
    text: float  # the logarithm of the factor that the same text earns
    half_life: int  # in cases


HOURS = Weighting(neighbours=200, text=3, half_life=3_000)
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
    estimate: float = 1
    trust: float = 1  # in the neighbours, against `estimate`

    def range(self, tail: float) -> tuple[float, float]:
        """The outcomes that leave about `tail` of the chance out on each side."""
        low, high = quantiles(self.outcomes, self.chances, [tail, 1 - tail])
        low = _blend(low, self.estimate / USUAL_MISS, self.trust)
        high = _blend(high, self.estimate * USUAL_MISS, self.trust)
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
    trust = round(1 - math.exp(-((len(distance.rows) / TRUST_CASES) ** 2)), 2) if adapted else 1
    found = []
    for estimate, weights in zip(asked.estimate, everyone, strict=True):
        nearest = heaviest(weights, weighting.neighbours)
        rows, weights = distance.rows[nearest], weights[nearest] / weights[nearest].sum()
        outcomes = past.actual[rows]
        if adapted:
            outcomes = outcomes / past.estimate[rows] * estimate
        order = np.argsort(outcomes, kind="stable")
        outcomes, chances = outcomes[order], weights[order]
        value, cap = quantiles(outcomes, chances, [MIDDLE, WILD])
        # Medians do not add up to a sprint's total, and plain means chase outliers.
        mean = float((np.minimum(outcomes, cap) * chances).sum())
        figures = value, 0.75 * mean + 0.25 * value
        value, expected = (_blend(figure, estimate, trust) for figure in figures)
        found.append(
            Neighbourhood(
                value, expected, adapted, rows, weights, outcomes, chances, estimate, trust
            )
        )
    return found


def _blend(learned: float, assumed: float, trust: float) -> float:
    return learned if trust == 1 else float(assumed * (learned / assumed) ** trust)
