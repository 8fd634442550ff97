"""From tickets as they stand to cases as they were planned."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from jira_effort_bot.model.profiles import add_profiles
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
        self._finished: list[Case] | None = None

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

    def sprints_of(self, ticket: Ticket) -> list[Sprint]:
        """Oldest first."""
        known = self.history.sprints
        return sorted((known[id] for id in self.sprint_ids(ticket) if id in known), key=_age)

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
        logged = sum(member.spent or 0 for member in self._family(ticket))
        return max(logged, ticket.spent_total or 0)

    def _logged_by(self, ticket: Ticket, moment: int) -> float:
        if moment == NEVER:
            return self._spent(ticket)
        return float(
            sum(_value_at(member, "spent", moment) or 0 for member in self._family(ticket))
        )

    def _finished_case(self, ticket: Ticket) -> Case | None:
        if ticket.status != "done" or not self.at_level(ticket) or self.is_dropped(ticket):
            return None
        actual = (self._spent(ticket) or None) if self.rules.target == "hours" else ticket.points
        sprints = self.sprints_of(ticket)
        if actual is None or actual < 0 or not sprints:
            return None
        if any(sprint.state != "closed" for sprint in sprints):
            return None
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
        def as_planned(member: Ticket, field: ChangedField) -> Any:
            return _as_planned(member, field, moment, began)

        estimate = points = None
        if self.rules.target == "hours":
            points = as_planned(ticket, "points")
            # A sub-task added once work had begun was no part of the plan. Exports cannot tell.
            dated = any(member.changes for member in self._family(ticket))
            children = (c for c in self._family(ticket)[1:] if c.created <= began or not dated)
            estimate = (
                as_planned(ticket, "estimate")
                or sum(as_planned(child, "estimate") or 0 for child in children)
                or ticket.estimate_total
                or None
            )
        assignee = (as_planned(ticket, "assignee") or "") if self.rules.people else ""
        return Case(
            id=ticket.id,
            key=ticket.key,
            project=ticket.project,
            created=ticket.created,
            summary=ticket.summary,
            description=ticket.description,
            type=as_planned(ticket, "type") or "",
            priority=as_planned(ticket, "priority") or "",
            parent=ticket.parent,
            assignee=assignee,
            own=assignee == ticket.reporter if assignee and ticket.reporter else None,
            components=ticket.components,
            labels=ticket.labels,
            area=ticket.area,
            activity=ticket.activity,
            extras=ticket.extras,
            restricted=ticket.restricted,
            estimate=estimate,
            points=points,
        )

    def _add_profiles(self, cases: list[Case]) -> None:
        if self.rules.people:
            add_profiles(cases, self.finished(), self.history)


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


def _value_at(ticket: Ticket, field: ChangedField, moment: int) -> Any:
    later = ticket.changes[bisect_left(ticket.changes, moment + 1, key=lambda c: c.at) :]
    return next((c.before for c in later if c.field == field), getattr(ticket, field))


def _as_planned(ticket: Ticket, field: ChangedField, moment: int, began: int) -> Any:
    """The value at `moment` or, if that was empty, the first one set before work began."""
    if not ticket.changes:
        return getattr(ticket, field)
    value = _value_at(ticket, field, moment)
    if value or (value == 0 and field == "points"):
        return value
    set_later = (c for c in ticket.changes if c.field == field and moment < c.at <= began)
    return next((change.after for change in set_later if change.after), value)
