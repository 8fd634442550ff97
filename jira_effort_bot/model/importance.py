"""Which inputs matter: how much the error grows when one is shuffled among recent tickets."""

import random
from collections.abc import Sequence

import numpy as np
from msgspec import structs

from jira_effort_bot.model.past import Past
from jira_effort_bot.model.results import MIN_CASES
from jira_effort_bot.tickets import Case, Method, Target

TRIED = 400  # cases, at most
INPUTS = {
    "Team's estimate": ("estimate",),
    "Story points": ("points",),
    "Summary and description": ("summary", "description"),
    "Type": ("type",),
    "Priority": ("priority",),
    "Assignee and profile": ("assignee", "own", "profile"),
    "Components": ("components",),
    "Labels": ("labels",),
    "Area": ("area",),
    "Activity": ("activity",),
    "Parent or epic": ("parent",),
    "Other mapped fields": ("extras",),
}


def importance(cases: Sequence[Case], target: Target, method: Method) -> dict[str, float]:
    """The growth of the mean absolute error, as a share, for each input that varies."""
    past = Past(target, method)
    past.add(cases)
    tried = sorted(cases, key=lambda case: case.planned)[-min(TRIED, len(cases) // 3) :]
    if not tried or (seen := past.known_before(tried[0].planned)) < MIN_CASES:
        return {}

    def error(asked: Sequence[Case]) -> float:
        pairs = zip(asked, past.neighbourhoods(asked, seen), strict=True)
        return float(np.mean([abs(found.value - (case.actual or 0)) for case, found in pairs]))

    if not (usual := error(tried)):
        return {}
    donors = random.Random(0).sample(tried, len(tried))
    growth = {}
    for name, fields in INPUTS.items():
        shuffled = [
            structs.replace(case, **{field: getattr(donor, field) for field in fields})
            for case, donor in zip(tried, donors, strict=True)
        ]
        if shuffled != tried:
            growth[name] = error(shuffled) / usual - 1
    return dict(sorted(growth.items(), key=lambda item: -item[1]))
