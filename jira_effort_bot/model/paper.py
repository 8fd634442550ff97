"""The method of Karna, Gotovac and Vicković: the mean of the 3 to 5 nearest by 12 predictors."""

import re
from collections.abc import Callable, Sequence

import numpy as np

from jira_effort_bot.model.cache import Array, Arrays
from jira_effort_bot.model.features import code
from jira_effort_bot.model.neighbours import Neighbourhood, heaviest
from jira_effort_bot.tickets import Case

SIZES = (3, 4, 5)
TRIED_ON = 300  # k is chosen on this many of the newest cases
SPREAD = 30  # the paper gives no range; ours comes from this many neighbours

_PRIORITIES = "blocker highest|critical high|major medium normal|minor low|trivial lowest"
_SENIORITIES = "junior|mid mid-level intermediate|senior|lead principal"


def _ordinal(name: str, scale: str) -> str | float:
    """Its rank, or the name itself if the order is not known."""
    for rank, names in enumerate(scale.split("|"), 1):
        if name.casefold() in names.split():
            return rank
    return float(number[0]) if (number := re.search(r"\d{1,3}", name)) else name


PREDICTORS: dict[str, Callable[[Case], str | float | None]] = {
    "assignment": lambda case: {True: "own", False: "assigned", None: ""}[case.own],
    "component": lambda case: ", ".join(sorted(case.components)),
    "area": lambda case: case.area,
    "activity": lambda case: case.activity,
    "type": lambda case: case.type,
    "priority": lambda case: _ordinal(case.priority, _PRIORITIES),
    "role": lambda case: case.profile.role,
    "seniority": lambda case: _ordinal(case.profile.seniority, _SENIORITIES),
    "total experience": lambda case: case.profile.total_experience,
    "company experience": lambda case: case.profile.company_experience,
    "number of projects": lambda case: case.profile.projects,
    "estimation competence": lambda case: case.profile.competence,
}


def empty_predictors(cases: Sequence[Case]) -> list[str]:
    return [name for name, read in PREDICTORS.items() if all(read(c) in ("", None) for c in cases)]


def encode(cases: Sequence[Case]) -> Arrays:
    """Each predictor as a category and a number, of which one is empty."""
    rows = [[read(case) for read in PREDICTORS.values()] for case in cases]
    names = [[code(v) if isinstance(v, str) else 0 for v in row] for row in rows]
    numbers = [[None if isinstance(v, str) else v for v in row] for row in rows]
    return {
        "names": np.array(names, np.uint32),
        "numbers": np.array(numbers, np.float32),
        "actual": np.array([case.actual for case in cases], float),
    }


def choose_size(past: Arrays) -> Arrays:
    """The k with the least squared error when each of the newest cases is left out in turn."""
    actual = past["actual"]
    tried = np.arange(len(actual))[-TRIED_ON:]
    distances = _distances(past, {name: column[tried] for name, column in past.items()})
    distances[np.arange(len(tried)), tried] = np.inf
    nearest = actual[np.array([heaviest(-row, max(SIZES)) for row in distances])]
    errors = [((nearest[:, :k].mean(1) - actual[tried]) ** 2).sum() for k in SIZES]
    return {"k": np.array(SIZES[int(np.argmin(errors))])}


def find(past: Arrays, asked: Arrays, k: int) -> list[Neighbourhood]:
    found = []
    for distances in _distances(past, asked):
        rows = heaviest(-distances, SPREAD)
        actual = past["actual"][rows]
        mean, even = float(actual[:k].mean()), np.full(len(rows), 1 / len(rows))
        found.append(
            Neighbourhood(mean, mean, False, rows[:k], np.full(k, 1 / k), np.sort(actual), even)
        )
    return found


def _distances(past: Arrays, asked: Arrays) -> Array:
    """Squared Euclidean. A category differs by 0 or 1, and a number by its share of the range."""
    total = np.zeros((len(asked["actual"]), len(past["actual"])), np.float32)
    for theirs, ours in zip(past["names"].T, asked["names"].T, strict=True):
        if theirs.any():
            total += ours[:, None] != theirs.copy()
    for theirs, ours in zip(past["numbers"].T, asked["numbers"].T, strict=True):
        known = theirs[~np.isnan(theirs)]
        if len(known) and (span := np.ptp(known)):
            mean = known.mean()
            theirs, ours = (np.where(np.isnan(x), mean, x) / span for x in (theirs, ours))
            total += (ours[:, None] - theirs) ** 2
    return total
