import random

import pytest
from msgspec.structs import replace

from jira_effort_bot.model.cases import Cases
from jira_effort_bot.settings import Learning
from jira_effort_bot.tickets import Change, History, Profile, Sprint, Ticket

SPRINTS = {
    1: Sprint(1, "One", "closed", 100, 200),
    2: Sprint(2, "Two", "closed", 201, 300),
    3: Sprint(3, "Three", "active", 301),
    4: Sprint(4, "Four", "future"),
}
STARTED = Change(120, "status", "todo", "doing")


def ticket(id=1, **given):
    usual = {"created": 10, "status": "done", "resolved": 150, "spent": 5.0, "sprints": (1,)}
    return Ticket(id=id, key=f"PAY-{id}", **{"project": "PAY", **usual, **given})


def finished(*tickets, profiles=None, **rules):
    return Cases(History(list(tickets), SPRINTS, profiles or {}), Learning(**rules)).finished()


@pytest.mark.parametrize(
    "given",
    [
        {"status": "doing"},
        {"sprints": ()},
        {"sprints": (1, 3)},
        {"resolution": "won\N{RIGHT SINGLE QUOTATION MARK}t do"},
        {"resolution": "Duplicate"},
        {"level": "epic"},
        {"spent": 0.0},
        {"spent": None},
    ],
)
def test_what_is_no_case(given):
    assert finished(ticket(**given)) == []


def test_points_are_final_values_with_zero_and_no_estimate():
    resized = Change(140, "points", 3.0, 0.0)
    [case] = finished(
        ticket(points=0.0, estimate=4.0, changes=(resized,)), ticket(2), target="points"
    )
    assert (case.actual, case.estimate, case.points) == (0, None, None)


def test_a_case_is_rewound_to_its_first_sprints_start():
    changes = (
        Change(50, "estimate", 1.0, 2.0),
        Change(110, "assignee", "a", "b"),
        Change(110, "priority", "Low", "High"),
        STARTED,
        Change(130, "type", "Story", "Bug"),
        Change(160, "estimate", 2.0, 5.0),
    )
    now = {"estimate": 5.0, "assignee": "b", "reporter": "a", "priority": "High", "type": "Bug"}
    [case] = finished(ticket(changes=changes, sprints=(2, 1), resolved=250, **now))
    assert (case.estimate, case.assignee, case.priority, case.type) == (2, "a", "Low", "Story")
    assert (case.period, case.planned, case.known, case.own) == (1, 100, 300, True)


@pytest.mark.parametrize(("when", "estimate"), [(110, 3), (130, None)])
def test_an_empty_estimate_takes_the_first_one_set_before_work_started(when, estimate):
    changes = (STARTED, Change(when, "estimate", None, 3.0), Change(170, "estimate", 3.0, 5.0))
    [case] = finished(ticket(estimate=5.0, changes=tuple(sorted(changes, key=lambda c: c.at))))
    assert case.estimate == estimate


def test_a_sprint_left_midway_counts_but_one_left_before_it_began_does_not():
    midway = ticket(1, sprints=(2,), changes=(Change(150, "sprints", (1,), (2,)),))
    before = ticket(2, sprints=(2,), changes=(Change(90, "sprints", (1,), (2,)),))
    assert [case.period for case in finished(midway, before)] == [1, 2]


def test_work_counts_once():
    parent = ticket(1, spent=None, spent_total=5.0)
    children = [ticket(id, level="subtask", parent=1, spent=2.5, estimate=2.0) for id in (2, 3)]
    orphan = ticket(4, level="subtask", parent=99, spent=1.0)
    found = finished(parent, *children, orphan)
    assert [(c.id, c.actual, c.estimate) for c in found] == [(1, 5, 4), (4, 1, None)]
    assert [c.id for c in finished(parent, *children, orphan, level="subtask")] == [2, 3, 4]


@pytest.mark.parametrize(("changes", "estimate"), [((STARTED,), 2), ((), 5)])
def test_sub_tasks_added_after_work_began_are_not_estimated_where_that_is_known(changes, estimate):
    early = ticket(2, level="subtask", parent=1, created=20, estimate=2.0, changes=changes)
    late = ticket(3, level="subtask", parent=1, created=130, estimate=3.0)
    [case] = finished(ticket(changes=changes), early, late)
    assert case.estimate == estimate


def test_a_ticket_closed_with_no_status_history_is_known_from_its_resolution_date():
    [case] = finished(ticket(resolved=260))
    assert case.known == 260


def test_an_open_ticket_follows_edits_until_work_starts():
    edited = (Change(310, "estimate", 2.0, 8.0),)
    waiting = ticket(status="todo", spent=None, sprints=(3,), estimate=8.0, changes=edited)
    begun = replace(waiting, spent=1.0, changes=(*edited, Change(320, "spent", None, 1.0)))
    cases = Cases(History([], SPRINTS), Learning()).planned([waiting, begun])
    assert [(c.estimate, c.started) for c in cases] == [(8, False), (2, True)]


def test_a_carried_over_ticket_knows_what_earlier_sprints_spent():
    logged = (Change(250, "spent", None, 3.0), Change(310, "spent", 3.0, 5.0))
    carried = ticket(status="doing", sprints=(2, 3), changes=logged)
    [case] = Cases(History([carried], SPRINTS), Learning()).planned([carried])
    assert (case.carried, case.period) == (3, 2)


def test_profiles_are_as_of_planning_and_what_is_stated_wins():
    early = ticket(1, assignee="a", estimate=2.5, assignee_names=("Developer 1",))
    late = replace(early, id=2, project="OPS", sprints=(2,), resolved=250)
    first, second = finished(early, late)
    assert (first.profile.projects, first.profile.competence) == (0, None)
    assert (second.profile.projects, second.profile.competence) == (1, 0.5)
    stated = {
        "a": Profile(role="dev", seniority="junior"),
        "developer 1": Profile(seniority="senior", projects=9),
    }
    profile = finished(early, late, profiles=stated)[1].profile
    assert (profile.role, profile.seniority, profile.projects, profile.competence) == (
        "dev",
        "senior",
        9,
        0.5,
    )


def test_people_false_drops_all_person_inputs():
    [case] = finished(
        ticket(assignee="a", reporter="a"), profiles={"a": Profile(role="dev")}, people=False
    )
    assert (case.assignee, case.own, case.profile) == ("", None, Profile())


def test_the_order_of_arrival_does_not_matter():
    tickets = [
        ticket(id, assignee="ab"[id % 2], estimate=id, sprints=(1 + id % 3 % 2,))
        for id in range(1, 30)
    ]
    assert finished(*tickets) == finished(*random.Random(1).sample(tickets, len(tickets)))
