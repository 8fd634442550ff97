"""Assignee profiles as of each case's planning date."""

from bisect import bisect_left
from collections.abc import Sequence

from msgspec import structs

from jira_effort_bot.tickets import DAY, Case, History, Profile

YEAR = 365.25 * DAY
NEWCOMER = Profile(company_experience=0, projects=0)


class People:
    def __init__(self, finished: Sequence[Case], history: History) -> None:
        self._careers = _careers(finished)
        self._stated = _stated(history)

    def add_profiles(self, cases: Sequence[Case]) -> None:
        """Derive what the outcomes known by then show, and lay what is stated over it."""
        for case in cases:
            if not case.assignee:
                continue
            known, steps = self._careers.get(case.assignee, ([], []))
            derived = NEWCOMER
            if count := bisect_left(known, case.planned):
                first, projects, skill = steps[count - 1]
                years = (case.planned - first) / YEAR
                derived = Profile(company_experience=years, projects=projects, competence=skill)
            given = self._stated.get(case.assignee)
            case.profile = structs.replace(derived, **given) if given else derived


Step = tuple[int, int, float | None]


def _careers(finished: Sequence[Case]) -> dict[str, tuple[list[int], list[Step]]]:
    """For each person, after each outcome: first planning date, projects and competence."""
    by_person: dict[str, list[Case]] = {}
    for case in finished:
        if case.assignee:
            by_person.setdefault(case.assignee, []).append(case)
    careers = {}
    for person, cases in by_person.items():
        first, projects, closeness, estimated = cases[0].planned, set(), 0.0, 0
        steps: list[Step] = []
        for case in cases:
            first = min(first, case.planned)
            projects.add(case.project)
            if case.estimate and case.actual:
                closeness += min(case.estimate / case.actual, case.actual / case.estimate)
                estimated += 1
            steps.append((first, len(projects), closeness / estimated if estimated else None))
        careers[person] = [case.known for case in cases], steps
    return careers


def _stated(history: History) -> dict[str, dict[str, object]]:
    """The stated attributes of each assignee. One stated by name beats one stated by id."""
    if not history.profiles:
        return {}
    names: dict[str, tuple[str, ...]] = {}
    for ticket in sorted(history.tickets, key=lambda ticket: (ticket.updated, ticket.id)):
        names[ticket.assignee] = ticket.assignee_names
        for change in ticket.changes:
            if change.field == "assignee" and isinstance(change.before, str):
                names.setdefault(change.before, ())
    return {
        person: {
            attribute: value
            for name in (person, *aliases)
            if (profile := history.profiles.get(name.casefold()))
            for attribute, value in structs.asdict(profile).items()
            if value not in (None, "")
        }
        for person, aliases in names.items()
    }
