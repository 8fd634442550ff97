"""From tickets as they stand to cases as they were planned."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any

from jira_effort_bot.model.profiles import People
from jira_effort_bot.settings import Learning
from jira_effort_bot.tickets import Case, ChangedField, History, Sprint, Ticket

NEVER = 2**62


class Cases:
    """One team's history under its rules for learning."""

    def __init__(self, history: History, rules: Learning) -> None:
        self.history = history
        self.rules = rules
        self.by_id = {ticket.id: ticket for ticket in history.tickets}
        self._dropped = {_plain(name) for name in rules.dropped_resolutions}
        self._children: dict[int, list[Ticket]] = defaultdict(list)
        for ticket in history.tickets:
            if parent := self._parent(ticket):
                self._children[parent.id].append(ticket)
        self._sprints: dict[tuple[int, ...], list[Sprint]] = {}
        self._finished: list[Case] | None = None
        self._people: People | None = None

    def at_level(self, ticket: Ticket) -> bool:
        """Whether such a ticket is learned from, gets a suggestion and counts in forecasts."""
        if self.rules.level == "subtask":
            return ticket.level == "subtask"
        return ticket.level != "epic" and self._parent(ticket) is None

    def is_dropped(self, ticket: Ticket) -> bool:
        return ticket.status == "done" and _plain(ticket.resolution) in self._dropped

    def sprint_ids(self, ticket: Ticket) -> tuple[int, ...]:
        """A sub-task is in the sprints of its parent."""
        return (self._parent(ticket) or ticket).sprints or ticket.sprints

    def sprints_of(self, ticket: Ticket) -> Sequence[Sprint]:
        """Oldest first."""
        ids, known = self.sprint_ids(ticket), self.history.sprints
        if ids not in self._sprints:
            self._sprints[ids] = sorted((known[id] for id in ids if id in known), key=_age)
        return self._sprints[ids]

    def outcome(self, ticket: Ticket) -> float | None:
        """The hours or points to learn from it, if it is a case."""
        if ticket.status != "done" or not self.at_level(ticket) or self.is_dropped(ticket):
            return None
        actual = (self._spent(ticket) or None) if self.rules.target == "hours" else ticket.points
        states = {sprint.state for sprint in self.sprints_of(ticket)}
        return actual if actual is not None and actual >= 0 and states == {"closed"} else None

    def usable(self) -> list[Ticket]:
        """The tickets of `finished`, without the cost of rewinding them."""
        return [ticket for ticket in self.history.tickets if self.outcome(ticket) is not None]

    def rolled_up_estimate(self, ticket: Ticket, moment: int = NEVER, began: int = NEVER) -> float:
        """For a ticket with none of its own: its sub-tasks' at `moment`, or 0."""
        # A sub-task added once work had begun was no part of the plan. Exports cannot tell.
        family = self._family(ticket)
        dated = any(member.changes for member in family)
        children = (child for child in family[1:] if child.created <= began or not dated)
        estimates = (_as_planned(c, moment, began).get("estimate", c.estimate) for c in children)
        return sum(filter(None, estimates)) or ticket.estimate_total or 0

    def finished(self) -> list[Case]:
        """The cases to learn from, in the order in which their outcomes became known."""
        if self._finished is None:
            found = filter(None, map(self._finished_case, self.history.tickets))
            self._finished = sorted(found, key=lambda case: (case.known, case.id))
            self._add_profiles(self._finished)
        return self._finished

    def planned(self, tickets: Iterable[Ticket]) -> list[Case]:
        """Tickets to predict: as they are now or, once work has started, as they were planned."""
        finished = self.finished()
        after_history = finished[-1].known + 1 if finished else 0
        cases = []
        for ticket in tickets:
            sprints = self.sprints_of(ticket)
            first = self._first_sprint(ticket, sprints)
            planned = first.start if first and first.start else max(after_history, ticket.created)
            began = self.work_started(ticket)
            started = began < NEVER
            case = self._case(ticket, min(planned, began) if started else NEVER, began)
            case.period, case.planned, case.started = first.id if first else 0, planned, started
            if self.rules.target == "hours":
                current = sprints[-1] if sprints else None
                since = current.start if current and current.state == "active" else None
                case.carried = self._logged_by(ticket, since or NEVER)
            cases.append(case)
        self._add_profiles(cases)
        return cases

    def work_started(self, ticket: Ticket) -> int:
        """When it or a sub-task first left To Do or had time logged; NEVER if none has."""
        began = min(map(_work_started, self._family(ticket)))
        return ticket.created if began == NEVER and ticket.spent_total else began

    def _parent(self, ticket: Ticket) -> Ticket | None:
        if ticket.level != "subtask" or ticket.parent is None:
            return None
        parent = self.by_id.get(ticket.parent)
        return parent if parent and parent.level == "standard" else None

    def _family(self, ticket: Ticket) -> list[Ticket]:
        return [ticket, *self._children.get(ticket.id, ())]

    def _spent(self, ticket: Ticket) -> float:
        logged = sum([member.spent or 0 for member in self._family(ticket)])
        return max(logged, ticket.spent_total or 0)

    def _logged_by(self, ticket: Ticket, moment: int) -> float:
        if moment == NEVER:
            return self._spent(ticket)
        then = (_as_planned(t, moment, moment).get("spent", t.spent) for t in self._family(ticket))
        return float(sum(filter(None, then)))

    def _finished_case(self, ticket: Ticket) -> Case | None:
        if (actual := self.outcome(ticket)) is None:
            return None
        sprints = self.sprints_of(ticket)
        first = self._first_sprint(ticket, sprints) or sprints[0]
        planned = first.start or first.end or ticket.created
        began = self.work_started(ticket)
        # Not every workflow sets a resolution date.
        resolved = ticket.resolved or max(
            (c.at for c in ticket.changes if c.field == "status" and c.after == "done"), default=0
        )
        case = self._case(ticket, min(planned, began), began)
        case.period, case.planned, case.actual, case.started = first.id, planned, actual, True
        dates = (sprint.end or sprint.start or 0 for sprint in sprints)
        case.known = max(resolved, planned, ticket.created, *dates)
        return case

    def _first_sprint(self, ticket: Ticket, listed: Sequence[Sprint]) -> Sprint | None:
        """The first sprint it really was in. One left midway is only in the changelog."""
        # A clone inherits the closed sprints of its source.
        sprints = [s for s in listed if s.end is None or s.end >= ticket.created] or list(listed)
        for change in (self._parent(ticket) or ticket).changes:
            if change.field == "sprints" and isinstance(change.before, tuple):
                for id in change.before:
                    sprint = self.history.sprints.get(id)
                    ran = sprint and sprint.start and sprint.start < change.at
                    if sprint and ran and (sprint.end is None or sprint.end >= ticket.created):
                        sprints.append(sprint)
        return min(sprints, key=_age, default=None)

    def _case(self, ticket: Ticket, moment: int, began: int) -> Case:
        then = _as_planned(ticket, moment, began)
        estimate = points = None
        if self.rules.target == "hours":
            points = then.get("points", ticket.points)
            estimate = (
                then.get("estimate", ticket.estimate)
                or self.rolled_up_estimate(ticket, moment, began)
                or None
            )
        assignee = (then.get("assignee", ticket.assignee) or "") if self.rules.people else ""
        return Case(
            id=ticket.id,
            key=ticket.key,
            project=ticket.project,
            created=ticket.created,
            summary=ticket.summary,
            description=ticket.description,
            type=then.get("type", ticket.type) or "",
            priority=then.get("priority", ticket.priority) or "",
            parent=ticket.parent,
            assignee=assignee,
            own=assignee == ticket.reporter if assignee and ticket.reporter else None,
            components=ticket.components,
            labels=ticket.labels,
            area=ticket.area,
            activity=ticket.activity,
            extras=ticket.extras,
            estimate=estimate,
            points=points,
        )

    def _add_profiles(self, cases: list[Case]) -> None:
        if self.rules.people:
            self._people = self._people or People(self.finished(), self.history)
            self._people.add_profiles(cases)


@cache
def _plain(resolution: str) -> str:
    return resolution.casefold().replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")


def _age(sprint: Sprint) -> tuple[bool, int, int]:
    return sprint.state == "future", sprint.start or sprint.end or NEVER, sprint.id


def _work_started(ticket: Ticket) -> int:
    for change in ticket.changes:
        moved = change.field == "status" and change.after != "todo"
        if moved and change.before != "todo":
            return ticket.created
        if moved and change.after == "doing":
            return change.at
        if moved or (change.field == "spent" and change.after):
            # The work came first, so an estimate entered on the same screen is hindsight.
            return max(change.at - 1, ticket.created)
    if ticket.status == "todo" and not ticket.spent:
        return NEVER
    # With no entry to date the start, only what it was created with is safe to call planned.
    return ticket.created


def _as_planned(ticket: Ticket, moment: int, began: int) -> dict[ChangedField, Any]:
    """The fields that have changed since `moment`, each with its value then or, if that was
    empty, the first one set before work began.
    """
    values: dict[ChangedField, Any] = {}
    first_set = {}
    for change in reversed(ticket.changes):
        if change.at <= moment:
            break
        values[change.field] = change.before
        if change.after and change.at <= began:
            first_set[change.field] = change.after
    for field, value in first_set.items():
        if not values[field] and (field, values[field]) != ("points", 0):
            values[field] = value
    return values
