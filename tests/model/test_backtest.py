from statistics import fmean, median

import pytest
from msgspec.structs import replace

from jira_effort_bot.model.backtest import by_sprint, replay
from jira_effort_bot.model.cases import Cases
from jira_effort_bot.model.estimator import learn
from jira_effort_bot.model.importance import importance
from jira_effort_bot.settings import Learning
from tests.model import made_up

HISTORY = made_up.history(sprints=5)


def replayed(history, target="hours"):
    cases = Cases(history, Learning(target=target)).finished()
    return list(replay(cases, by_sprint(cases), target, "knn"))


def predictions(sprints):
    return [(s.forecast, [replace(a, case=a.case.key) for a in s.answers]) for s in sprints]


@pytest.fixture(scope="module")
def hours():
    return replayed(HISTORY)


@pytest.mark.parametrize("target", ["hours", "points"])
def test_nothing_from_a_sprints_start_on_changes_its_predictions(target):
    start = HISTORY.sprints[4].start

    def altered(ticket):
        if ticket.resolved < start:
            return ticket
        ticket = replace(
            ticket, spent=ticket.spent * 7, points=13 if target == "points" else ticket.points
        )
        if ticket.created > start:
            return replace(ticket, summary="Rewrite card page", estimate=40, assignee="New")
        return ticket

    before = predictions(replayed(HISTORY, target))
    after = predictions(
        replayed(replace(HISTORY, tickets=[*map(altered, HISTORY.tickets)]), target)
    )
    assert before[3][0] is not None
    assert before[:4] == after[:4]
    assert before[4] != after[4]


def test_a_sprint_gets_the_answers_of_a_model_built_at_its_start(hours):
    cases = made_up.cases(sprints=5)
    known = [case for case in cases if case.known < hours[-1].start]
    asked = [replace(answer.case, actual=None, known=0) for answer in hours[-1].answers]
    fresh = [
        replace(s, neighbours=(), weights=()) for s in learn(known, "hours", "knn").predict(asked)
    ]
    assert [answer.suggestion for answer in hours[-1].answers] == fresh
    assert hours[-1].answers[0].median == median(case.actual for case in known)
    assert list(replay(cases, by_sprint(cases)[-1:], "hours", "knn")) == hours[-1:]


def test_each_ticket_is_scored_once_and_early_ones_get_no_answer(hours):
    assert [a.case.id for sprint in hours for a in sprint.answers] == list(range(1, 121))
    assert [sprint.held_back is None for sprint in hours] == [False, False, True, True, True]
    assert {(a.suggestion, a.blind, a.paper, a.median) for a in hours[1].answers} == {(None,) * 4}


def test_blind_sees_no_estimate_and_no_points(hours):
    tickets = [replace(t, estimate=1 + t.id % 7, points=t.id % 3) for t in HISTORY.tickets]
    other = replayed(replace(HISTORY, tickets=tickets))
    assert [a.blind for a in other[-1].answers] == [a.blind for a in hours[-1].answers]
    assert other[-1].forecast != hours[-1].forecast


def test_the_replayed_track_record_is_the_backtests():
    cases = made_up.cases(sprints=9)
    sprints = replay(cases, by_sprint(cases)[-6:], "hours", "knn")
    answers = [a for sprint in sprints for a in sprint.answers if a.case.estimate]
    record = learn(cases, "hours", "knn").replayed()
    assert (record.live, record.sprints, record.tickets) == (False, 6, len(answers))
    assert record.error == pytest.approx(
        fmean(abs(a.suggestion.value - a.case.actual) for a in answers)
    )
    assert record.team_error == pytest.approx(
        fmean(abs(a.case.estimate - a.case.actual) for a in answers)
    )


def test_ranges_hold_about_eight_in_ten():
    cases = made_up.cases(sprints=12, size=50, noise=0.7)
    sprints = replay(cases, by_sprint(cases)[-6:], "hours", "knn")
    answers = [answer for sprint in sprints for answer in sprint.answers]
    inside = fmean(a.suggestion.low <= a.case.actual <= a.suggestion.high for a in answers)
    assert inside == pytest.approx(0.8, abs=0.05)


def test_importance_finds_the_input_that_decides():
    found = importance(made_up.cases("points"), "points", "paper")
    assert found["Summary and description"] == 0  # the paper reads no text
    noisy = [replace(case, estimate=None, points=None) for case in made_up.cases()]
    found = importance(noisy, "hours", "knn")
    assert next(iter(found)) == "Summary and description"
    assert found["Summary and description"] > 1 > 0.2 > found["Type"]
    assert "Labels" not in found
