"""Deciding what to write. Pure: a dry run prints the very plan that a real run applies."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from functools import cached_property

from msgspec import Struct, structs

from jira_effort_bot.job import wording
from jira_effort_bot.job.records import OPT_OUT_LABEL, First, Record, inputs_digest, is_persons
from jira_effort_bot.job.results import Action
from jira_effort_bot.model.cases import Cases
from jira_effort_bot.model.results import Suggestion
from jira_effort_bot.settings import Team
from jira_effort_bot.tickets import Case, Sprint, Ticket


@dataclass(frozen=True)
class Scene:
    """All that a plan is made from."""

    team: Team
    cases: Cases
    open_sprints: list[Sprint]  # in backlog order
    records: Mapping[int, Record]
    firsts: Mapping[int, First]
    fields: Callable[[str], dict[str, str]]  # a project's output fields, by role
    other_boards: Collection[int]  # of the other teams in the settings

    @cached_property
    def finished(self) -> dict[int, Case]:
        return {case.id: case for case in self.cases.finished()}

    @cached_property
    def sprints(self) -> dict[Sprint, list[Case]]:
        """The active and next sprints, each with the tickets that its forecast counts."""
        future = [s for s in self.open_sprints if s.state == "future"][: self.team.future_sprints]
        active = [s for s in self.open_sprints if s.state == "active"]
        members: dict[Sprint, list[Ticket]] = {sprint: [] for sprint in (*active, *future)}
        ids = {sprint.id: sprint for sprint in members}
        for ticket in self.cases.history.tickets:
            listed = self.cases.sprint_ids(ticket)
            counts = not ids.keys().isdisjoint(listed) and self.cases.at_level(ticket)
            if counts and not self.cases.is_dropped(ticket):
                members[next(ids[id] for id in ids if id in listed)].append(ticket)
        return {sprint: self.cases.planned(found) for sprint, found in members.items() if found}


class Need(Struct, frozen=True):
    """A ticket that wants a first suggestion, or a new one."""

    sprint: Sprint
    case: Case


class Write(Struct, frozen=True, kw_only=True):
    ticket: int
    key: str
    action: Action
    before: Record | None  # what the plan expects to find in Jira
    record: Record  # what it puts there, before the comment is settled
    values: dict[str, float | None] = {}
    uncite: frozenset[int] = frozenset()


def find_needs(scene: Scene) -> list[Need]:
    return [
        Need(sprint, case)
        for sprint, cases in scene.sprints.items()
        for case in cases
        if _wants_suggestion(scene, sprint, case)
    ]


def first_suggestion(scene: Scene, case: Case, suggestion: Suggestion) -> First:
    earlier = scene.firsts.get(case.id)
    if earlier and earlier.target == scene.team.target:
        return earlier
    value, low, high = (round(n, 2) for n in (suggestion.value, suggestion.low, suggestion.high))
    return First(scene.team.target, value, low, high, scored=not case.started)


def suggestion_write(
    scene: Scene, need: Need, suggestion: Suggestion, footer: tuple[str, ...]
) -> Write:
    team, case = scene.team, need.case
    ticket = scene.cases.by_id[case.id]
    before = scene.records.get(case.id)
    own = before if before and before.issue == case.id else None
    fields = scene.fields(ticket.project)
    figures = {
        "output": suggestion.value,
        "low": suggestion.low,
        "high": suggestion.high,
        "risk": suggestion.overrun_risk,
    }
    values = {
        field: None if (figure := figures[role]) is None else round(figure, 2)
        for role, field in fields.items()
        if not is_persons(field, ticket.outputs.get(field), before, case.id)
    }
    draft = None
    if team.comments and not (own and own.hands_off):
        citable = [id for id in suggestion.neighbours if _may_cite(scene, ticket, id)]
        draft = wording.draft(case, suggestion, team.target, need.sprint.name, citable, footer)
    cited = {id: scene.finished[id].key for id in draft.rows} if draft else {}
    record = Record(
        issue=case.id,
        board=team.board,
        sprint=need.sprint.id,
        values=(own.values if own else {}) | values,
        first=first_suggestion(scene, case, suggestion),
        inputs=inputs_digest(case, team.target, fields),
        # Until the comment is rewritten it still names the old ones, on a clone too.
        cited=cited | (before.cited if before else {}),
        draft=draft,
        comment=own.comment if own else None,
        author=before.author if before else "",
        hands_off=bool(own and own.hands_off),
    )
    return Write(
        ticket=case.id,
        key=case.key,
        action="update" if own else "suggest",
        before=before,
        record=record,
        values=values,
        uncite=_uncitable(scene, case.id, before) if before else frozenset(),
    )


def upkeep_writes(scene: Scene) -> list[Write]:
    """Comments that name a ticket they no longer may, and those that a run left unfinished."""
    writes = []
    for id, record in scene.records.items():
        if record.board in scene.other_boards:
            continue
        ticket = scene.cases.by_id.get(id)
        uncite = _uncitable(scene, id, record)
        action: Action = "uncite"
        wanted = record
        if record.issue != id:  # a clone, whose copy of the comment has an id of its own
            wanted = structs.replace(record, comment=None, draft=None)
        if wanted.draft and ticket and scene.team.comments and _may_write(scene, ticket):
            rows = tuple(r for r in wanted.draft.rows if r in scene.finished and r not in uncite)
            rows = tuple(row for row in rows if _may_cite(scene, ticket, row))
            action = "finish"
            wanted = structs.replace(record, draft=structs.replace(wanted.draft, rows=rows))
        elif uncite:
            wanted = structs.replace(wanted, draft=None)
        else:
            continue
        key = ticket.key if ticket else f"id {id}"
        writes.append(
            Write(ticket=id, key=key, action=action, before=record, record=wanted, uncite=uncite)
        )
    return writes


def _may_write(scene: Scene, ticket: Ticket) -> bool:
    opted_out = OPT_OUT_LABEL in map(str.casefold, ticket.labels)
    return scene.team.suggest != "never" and not opted_out


def _wants_suggestion(scene: Scene, sprint: Sprint, case: Case) -> bool:
    team, ticket = scene.team, scene.cases.by_id[case.id]
    if ticket.status == "done":
        return False
    if team.suggest == "never":
        return case.id not in scene.firsts or scene.firsts[case.id].target != team.target
    estimate = ticket.points if team.target == "points" else case.estimate or ticket.estimate
    if not _may_write(scene, ticket) or (team.suggest == "after-estimate" and estimate is None):
        return False
    fields = scene.fields(ticket.project)
    record = scene.records.get(case.id)
    output = fields.get("output")
    if output is None or is_persons(output, ticket.outputs.get(output), record, case.id):
        return False
    if record is None or record.issue != case.id:
        return True
    # A board that these settings do not know may be another installation's: do not fight it.
    if case.started or record.board not in (team.board, *scene.other_boards):
        return False
    uncommented = team.comments and not (record.comment or record.draft or record.hands_off)
    now = (team.board, sprint.id, inputs_digest(case, team.target, fields))
    return uncommented or now != (record.board, record.sprint, record.inputs)


def _may_cite(scene: Scene, reader: Ticket, id: int) -> bool:
    cited = scene.cases.by_id.get(id)
    return cited is not None and cited.project == reader.project and not cited.restricted


def _uncitable(scene: Scene, id: int, record: Record) -> frozenset[int]:
    """A ticket that has left the team can no longer be watched, so it cites nothing."""
    ticket = scene.cases.by_id.get(id)
    return frozenset(
        cited
        for cited, key in record.cited.items()
        if not (ticket and _may_cite(scene, ticket, cited) and scene.cases.by_id[cited].key == key)
    )
