"""A site made up from a seed. Its data is for trying things out, and proves no accuracy."""

import gc
from random import Random
from typing import Any

from jira_effort_bot.sandbox.clock import DAY, HOUR
from jira_effort_bot.sandbox.records import Flavor, Issue, Sprint
from jira_effort_bot.sandbox.site import Site
from jira_effort_bot.sandbox.topics import AREAS, CIRCUMSTANCES, KINDS, LABELS, SUBTASKS
from jira_effort_bot.tickets import Target

_SPRINT_SIZE = 42
_MAX_SPRINTS = 130  # five years; a larger history has larger sprints
_PACE = {"dev1": 0.8, "dev2": 0.9, "dev3": 1.0, "dev4": 1.0, "dev5": 1.15, "dev6": 1.3}
_PEOPLE = tuple(_PACE)
_ESTIMATES = (0.5, 1, 2, 3, 4, 6, 8, 12, 16, 24, 40)
_POINTS = (1.0, 2.0, 3.0, 5.0, 8.0, 13.0)
_PRIORITIES = ("High", "Medium", "Medium", "Medium", "Low")


def generate(
    flavor: Flavor = "cloud",
    tickets: int = 600,
    *,
    planned: int = 100,
    boards: int = 1,
    target: Target = "hours",
    seed: int = 1,
) -> Site:
    """Each board has a project (PAY, then PAY2 and so on) of exactly `tickets` tickets.

    `planned` of them are in To Do with no sub-tasks, half in the active sprint and half in the
    next. The rest, sub-tasks and epics among them, are done. For `points` nobody logs time.
    """
    site = Site(flavor)
    site.generated = True
    for number, name in enumerate(_PEOPLE, 1):
        site.add_user(name, f"Developer {number}")
    site.add_group("developers", _PEOPLE)
    site.add_field("Area", "select")
    site.add_field("Activity", "select")
    today = site.clock.now() // DAY * DAY
    gc.disable()  # it would take a third of the time, and find nothing
    try:
        for number in range(1, boards + 1):
            team = _Team(site, number, target, Random(f"{seed} {number}"))
            team.play(today - DAY + 9 * HOUR, max(tickets - planned, 0), min(planned, tickets))
    finally:
        gc.enable()
    site.clock.held = None
    return site


class _Team:
    def __init__(self, site: Site, number: int, target: Target, random: Random) -> None:
        suffix = str(number) if number > 1 else ""
        self.site, self.random, self.logs_time = site, random, target == "hours"
        self.project = site.add_project(f"PAY{suffix}", f"Payments {suffix}".strip()).key
        estimation = "timeoriginalestimate" if self.logs_time else ""
        self.board = site.add_board(self.project, estimation=estimation).id
        site.add_role(self.project, "Developers", ["developers"])
        self.area, self.activity = site.field("Area").id, site.field("Activity").id
        self.epics: dict[str, int] = {}
        self.sprints = 0

    def play(self, active_start: int, finished: int, planned: int) -> None:
        site = self.site
        count = min(-(-finished // _SPRINT_SIZE), _MAX_SPRINTS)
        start = active_start - count * 14 * DAY
        if finished >= 100:
            finished -= self._add_epics(start - 30 * DAY)
        carried: list[tuple[Issue, float]] = []
        for left in range(count, 0, -1):
            size = finished // left
            carried = self._run_sprint(start, size, carried, last=left == 1)
            start, finished = start + 14 * DAY, finished - size
        active, following = self._add_sprint(start), self._add_sprint(start)
        for number in range(planned):
            self._plan_ticket(active if number < (planned + 1) // 2 else following, start)
        site.clock.held = start
        site.start_sprint(active)

    def _add_epics(self, moment: int) -> int:
        self.site.clock.held = moment
        for area in AREAS:
            epic = self.site.create(f"Improve {area.name}", project=self.project, type="Epic")
            self.site.transition(epic, "Done")
            self.epics[area.name] = epic.id
        return len(AREAS)

    def _add_sprint(self, start: int) -> Sprint:
        self.site.clock.held = start - 12 * DAY
        self.sprints += 1
        return self.site.add_sprint(f"Sprint {self.sprints}", self.board)

    def _run_sprint(
        self, start: int, size: int, carried: list[tuple[Issue, float]], last: bool
    ) -> list[tuple[Issue, float]]:
        """Returns the unfinished tickets, each with the hours that it still needs."""
        site, chance = self.site, self.random.random
        sprint, work = self._add_sprint(start), []
        site.clock.held = start - HOUR
        for issue, _ in carried:
            site.plan(issue, sprint)
        while size > 0:
            issue, hours = self._plan_ticket(sprint, start)
            if size > len(SUBTASKS) and hours > 8 and chance() < 0.2:
                self._add_subtasks(issue)
            work.append((issue, hours))
            size -= 1 + len(issue.subtasks)
        site.clock.held = start
        site.start_sprint(sprint)
        unfinished = []
        for issue, hours in (*carried, *work):
            site.clock.held = start + HOUR + int(chance() * 10 * DAY)
            if not issue.fields.get("timespent") and chance() < 0.02:
                site.transition(issue, "Closed", self.random.choice(("Won't Do", "Duplicate")))
                for id in issue.subtasks:
                    site.transition(id, "Closed", "Won't Do")
            elif not last and not issue.subtasks and chance() < 0.08:
                self._work(issue, hours / 2, finish=False)
                unfinished.append((issue, hours / 2))
            else:
                for id in issue.subtasks:
                    self._work(site.issues[id], hours / len(SUBTASKS))
                self._work(issue, 0 if issue.subtasks else hours)
        # Not `close_sprint`, whose search for tickets would make this quadratic.
        sprint.state, sprint.completed = "closed", start + 14 * DAY - 2 * HOUR
        return unfinished

    def _plan_ticket(self, sprint: Sprint, start: int) -> tuple[Issue, float]:
        """Write, estimate and plan a ticket. Returns it with the hours that it will take."""
        site, random, choose = self.site, self.random, self.random.choice
        kind, area, assignee = choose(KINDS), choose(AREAS), choose(_PEOPLE)
        thing, when = choose(area.things), choose(CIRCUMSTANCES)
        size = kind.hours * area.difficulty * 2 ** random.gauss(0, 0.35)
        fields: dict[str, Any] = {
            "project": self.project,
            "created": start - DAY - int(random.random() * 10 * DAY),
            "summary": f"{choose(kind.summaries).format(thing)} {when}",
            "description": kind.description.format(thing=thing, when=when),
            "issuetype": kind.type,
            "status": "To Do",
            "priority": choose(_PRIORITIES),
            "reporter": choose(_PEOPLE),
            "components": (area.name,),
            self.area: area.name,
            self.activity: kind.activity,
        }
        if random.random() < 0.3:
            fields["labels"] = (choose(LABELS),)
        if self.epics and kind.type == "Story":
            fields["parent"] = self.epics[area.name]
        issue = site.insert(fields)
        guess = size * kind.optimism * 2 ** random.gauss(0, 0.4)
        values: dict[str, Any] = {"assignee": assignee}
        if not self.logs_time:
            values[site.points_field] = _nearest(_POINTS, guess / 1.5)
        elif random.random() < 0.93:
            values["timeoriginalestimate"] = round(_nearest(_ESTIMATES, guess) * 3600)
        site.clock.held = start - 3 * HOUR
        site.change(issue, values, assignee)
        site.clock.held = start - 2 * HOUR
        site.change(issue, {site.sprint_field: (sprint.id,)}, "person")
        return issue, size * _PACE[assignee] * 2 ** random.gauss(0, 0.45)

    def _add_subtasks(self, parent: Issue) -> None:
        inherited = ("project", "status", "priority", "reporter", "assignee")
        for summary in SUBTASKS:
            own = {"summary": summary, "issuetype": "Sub-task", "parent": parent.id}
            self.site.insert({id: parent.fields[id] for id in inherited} | own)

    def _work(self, issue: Issue, hours: float, finish: bool = True) -> None:
        site, by = self.site, issue.fields["assignee"]
        site.change(issue, {"status": "In Progress"}, by)
        site.clock.held = now = site.clock.now() + 20 * HOUR
        if self.logs_time and hours:
            spent = (issue.fields.get("timespent") or 0) + max(round(hours * 4), 1) * 900
            site.change(issue, {"timespent": spent}, by)
        if finish:
            site.clock.held = now = now + HOUR
            site.change(issue, {"resolution": "Done", "status": "Done", "resolutiondate": now}, by)


def _nearest(scale: tuple[float, ...], value: float) -> float:
    return next((step for step in scale if value < step * 1.2), scale[-1])
