"""History replayed sprint by sprint, each from only what was known at its start."""

from bisect import bisect_left, insort
from collections import defaultdict
from collections.abc import Iterator, Sequence

from msgspec import Struct, structs

from jira_effort_bot.model.estimator import Model
from jira_effort_bot.model.past import Past
from jira_effort_bot.model.results import MIN_CASES, Forecast, Suggestion
from jira_effort_bot.tickets import Case, Method, Target


class Answer(Struct, frozen=True):
    """What each contender said about one ticket. None is no answer."""

    case: Case
    suggestion: Suggestion | None = None  # without its neighbours
    blind: float | None = None  # the suggestion with all estimates and points hidden
    paper: float | None = None
    median: float | None = None  # of all cases known by then


class Replayed(Struct, frozen=True):
    """One sprint."""

    id: int
    start: int
    answers: list[Answer]
    forecast: Forecast | None = None
    held_back: str | None = None


def by_sprint(cases: Sequence[Case]) -> list[list[Case]]:
    """Each case in its first sprint, oldest sprint first."""
    sprints = defaultdict(list)
    for case in cases:
        sprints[case.planned, case.period].append(case)
    return [sorted(sprints[key], key=lambda case: case.id) for key in sorted(sprints)]


def replay(
    cases: Sequence[Case], sprints: Sequence[Sequence[Case]], target: Target, method: Method
) -> Iterator[Replayed]:
    """Predict `sprints`, some or all of `by_sprint(cases)`. `cases` is in the order of `known`."""
    model, blind, paper = Model(target, method), Past(target, method), Past(target, "paper")
    actuals: list[float] = []
    for own in sprints:
        id, start = own[0].period, own[0].planned
        new = cases[len(actuals) : bisect_left(cases, start, key=lambda case: case.known)]
        model.partial_fit(new)
        paper.add(new)
        for case in new:
            insort(actuals, case.actual or 0)
        if target == "hours":
            blind.add([_blinded(case) for case in new])
        seen = len(actuals)
        if seen < MIN_CASES:
            yield Replayed(id, start, [Answer(case) for case in own], held_back=model.held_back)
            continue
        suggestions = model.predict(own)
        if target == "hours":
            blinds = _values(blind, [_blinded(case) for case in own])
        else:
            blinds = [suggestion.value if suggestion else None for suggestion in suggestions]
        median = (actuals[seen // 2] + actuals[(seen - 1) // 2]) / 2
        rows = zip(own, suggestions, blinds, _values(paper, own), strict=True)
        answers = [
            Answer(case, s and structs.replace(s, neighbours=(), weights=()), hidden, mean, median)
            for case, s, hidden, mean in rows
        ]
        yield Replayed(id, start, answers, model.forecast(own, suggestions), model.held_back)


def _values(past: Past, cases: Sequence[Case]) -> list[float | None]:
    return [found.value for found in past.neighbourhoods(cases, len(past.cases))]


def _blinded(case: Case) -> Case:
    profile = structs.replace(case.profile, competence=None)  # it is derived from estimates
    return structs.replace(case, estimate=None, points=None, profile=profile)
