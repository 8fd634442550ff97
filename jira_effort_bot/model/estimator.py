"""The model: a ticket's effort is read off the finished tickets that are most like it."""

import math
from collections.abc import Sequence

import numpy as np

from jira_effort_bot.model import calibration
from jira_effort_bot.model.calibration import Trial
from jira_effort_bot.model.neighbours import Neighbourhood
from jira_effort_bot.model.past import VERSION, Past, fingerprint
from jira_effort_bot.model.results import MIN_CASES, OVERRUN, Forecast, Suggestion, TrackRecord
from jira_effort_bot.tickets import Case, Method, Target

_TRIALS = "trials", str(VERSION).encode()


def learn(
    cases: Sequence[Case], target: Target, method: Method, saved: bytes | None = None
) -> "Model":
    """A model of finished cases. `saved`, from an earlier `dump`, only saves time."""
    return Model(target, method, saved).partial_fit(cases)


class Model:
    """Nothing is worked out until an answer is asked for."""

    def __init__(self, target: Target, method: Method, saved: bytes | None = None) -> None:
        self._past = Past(target, method, saved)
        self._sprints: list[dict[bytes, Trial]] | None = None
        self._trials: dict[bytes, Trial] = {}  # by the digests of the history and the case
        if kept := self._past.cache.get(*_TRIALS):
            rows = zip(kept["keys"], kept["rows"].tolist(), strict=True)
            self._trials = {key.tobytes(): Trial(*row) for key, row in rows}

    def partial_fit(self, cases: Sequence[Case]) -> "Model":
        """Add finished cases. The answers are those of a model that had them from the start."""
        self._past.add(cases)
        self._sprints = None
        return self

    @property
    def held_back(self) -> str | None:
        """Why there are no suggestions, if so."""
        if (count := len(self._past.cases)) < MIN_CASES:
            return f"Suggestions need {MIN_CASES} finished tickets, and {count} were known."
        # Whoever chooses the paper's method wants its numbers, good or bad.
        return None if self._past.method == "paper" else calibration.worse_than_team(self._recent())

    def predict(self, cases: Sequence[Case]) -> list[Suggestion | None]:
        if self.held_back:
            return [None] * len(cases)
        seen = len(self._past.cases)
        tail, found = calibration.calibrated_tail(self._recent(), seen), self._search(cases, seen)
        return [self._suggestion(case, own, tail) for case, own in zip(cases, found, strict=True)]

    def forecast(
        self, cases: Sequence[Case], suggestions: Sequence[Suggestion | None]
    ) -> Forecast | None:
        """Of the tickets with a suggestion. A carried-over one counts only what is left of it."""
        pairs = [(case, s) for case, s in zip(cases, suggestions, strict=True) if s]
        if not pairs:
            return None
        total = math.fsum(_left(case, s.expected) for case, s in pairs)
        widths = sorted(_left(case, s.high) - _left(case, s.low) for case, s in pairs)
        low, high = calibration.total_range(total, widths, self._recent())
        estimates = [_left(case, case.estimate) for case, _ in pairs if case.estimate]
        estimated = math.fsum(estimates) if estimates else None
        return Forecast(tickets=len(pairs), estimated=estimated, total=total, low=low, high=high)

    def replayed(self) -> TrackRecord | None:
        """The errors over the last sprints, each predicted from what was known at its start."""
        return calibration.track_record(self._recent())

    def dump(self) -> bytes:
        """Plain arrays, for `learn` to start from."""
        if trials := {key: t for sprint in self._sprints or () for key, t in sprint.items()}:
            keys = np.array([list(key) for key in trials], np.uint8)
            self._past.cache.put(*_TRIALS, {"keys": keys, "rows": np.array([*trials.values()])})
        return self._past.cache.dump()

    def _recent(self) -> calibration.Sprints:
        if self._sprints is None:
            self._sprints = [self._replay(*sprint) for sprint in self._past.recent_sprints()]
        return [list(sprint.values()) for sprint in self._sprints]

    def _replay(self, seen: int, cases: list[Case]) -> dict[bytes, Trial]:
        history = self._past.digest(seen)
        keyed = {history + fingerprint(case): case for case in cases}
        if missing := [case for key, case in keyed.items() if key not in self._trials]:
            self._search(missing, seen)
        return {key: self._trials[key] for key in keyed}

    def _search(self, cases: Sequence[Case], seen: int) -> list[Neighbourhood]:
        """Answers for finished tickets are kept, so that a backtest works none out twice."""
        found, history = self._past.neighbourhoods(cases, seen), self._past.digest(seen)
        for case, own in zip(cases, found, strict=True):
            if case.actual is not None:
                self._trials[history + fingerprint(case)] = calibration.trial(case, own)
        return found

    def _suggestion(self, case: Case, found: Neighbourhood, tail: float) -> Suggestion:
        low, high = found.range(tail)
        return Suggestion(
            value=found.value,
            low=low,
            high=high,
            expected=found.expected,
            overrun_risk=found.chance_over(OVERRUN * case.estimate) if case.estimate else None,
            used_estimate=found.used_estimate,
            neighbours=tuple(self._past.cases[row].id for row in found.rows.tolist()),
            weights=tuple(found.weights.tolist()),
        )


def _left(case: Case, effort: float) -> float:
    return max(effort - case.carried, 0.0)
