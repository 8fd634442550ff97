"""The model: a ticket's effort is read off the finished tickets that are most like it."""

import re
from bisect import bisect_left
from collections.abc import Sequence

import numpy as np

from jira_effort_bot.model.results import MIN_CASES, OVERRUN, Forecast, Suggestion, TrackRecord
from jira_effort_bot.tickets import Case, Method, Target

POOL = 1_000
NEIGHBOURS = 40


def learn(
    cases: Sequence[Case], target: Target, method: Method, saved: bytes | None = None
) -> "Model":
    """A model of `cases`, which are in the order in which their outcomes became known."""
    return Model(target, method).partial_fit(cases)


class Model:
    def __init__(self, target: Target, method: Method) -> None:
        self.target, self.method = target, method
        self._cases: list[Case] = []

    def partial_fit(self, cases: Sequence[Case]) -> "Model":
        self._cases.extend(cases)
        return self

    @property
    def held_back(self) -> str | None:
        if len(self._cases) < MIN_CASES:
            return f"There are {len(self._cases)} finished tickets, and {MIN_CASES} are needed."
        return None

    def predict(self, cases: Sequence[Case]) -> list[Suggestion | None]:
        if self.held_back:
            return [None] * len(cases)
        pool = [(case, _terms(case)) for case in self._cases[-POOL:]]
        return [_suggest(case, pool) for case in cases]

    def forecast(
        self, cases: Sequence[Case], suggestions: Sequence[Suggestion | None]
    ) -> Forecast | None:
        pairs = [(case, s) for case, s in zip(cases, suggestions, strict=True) if s]
        if not pairs:
            return None
        return Forecast(
            tickets=len(pairs),
            estimated=sum(case.estimate or 0 for case, _ in pairs) or None,
            total=sum(max(s.expected - case.carried, 0) for case, s in pairs),
            low=sum(max(s.low - case.carried, 0) for case, s in pairs),
            high=sum(max(s.high - case.carried, 0) for case, s in pairs),
        )

    def replayed(self) -> TrackRecord | None:
        starts = sorted({case.planned for case in self._cases})[-6:]
        scored = []
        for start in starts:
            past = self._cases[: bisect_left(self._cases, start, key=lambda case: case.known)]
            cases = [case for case in self._cases if case.planned == start]
            answers = learn(past, self.target, self.method).predict(cases)
            scored += [(c, c.actual or 0, s) for c, s in zip(cases, answers, strict=True) if s]
        if not scored:
            return None
        team = [abs(case.estimate - actual) for case, actual, _ in scored if case.estimate]
        return TrackRecord(
            live=False,
            sprints=len({case.planned for case, _, _ in scored}),
            tickets=len(scored),
            error=float(np.mean([abs(s.value - actual) for _, actual, s in scored])),
            team_error=float(np.mean(team)) if team else None,
            inside_range=float(np.mean([s.low <= actual <= s.high for _, actual, s in scored])),
        )

    def dump(self) -> bytes:
        """Nothing is costly enough to keep."""
        return b""


def _terms(case: Case) -> set[str]:
    return {*re.findall(r"\w+", case.summary.casefold()), case.type, *case.components}


def _suggest(case: Case, pool: list[tuple[Case, set[str]]]) -> Suggestion:
    terms = _terms(case)
    likeness = np.array([0.01 + len(terms & other) / len(terms | other) for _, other in pool])
    nearest = np.argsort(-likeness, kind="stable")[:NEIGHBOURS]
    weights = likeness[nearest] / likeness[nearest].sum()
    neighbours = [pool[i][0] for i in nearest]
    scales = [case.estimate / n.estimate if case.estimate and n.estimate else 1 for n in neighbours]
    values = np.array([n.actual or 0 for n in neighbours]) * scales
    low, value, high = np.quantile(values, [0.1, 0.5, 0.9], weights=weights, method="inverted_cdf")
    risk = float(weights[values > OVERRUN * case.estimate].sum()) if case.estimate else None
    return Suggestion(
        value=float(value),
        low=float(low),
        high=float(high),
        expected=float(weights @ values),
        overrun_risk=risk,
        used_estimate=bool(case.estimate),
        neighbours=tuple(n.id for n in neighbours),
        weights=tuple(weights.tolist()),
    )
