import pytest

from jira_effort_bot.model.backtest import Answer, Replayed
from jira_effort_bot.model.results import Suggestion
from jira_effort_bot.model.scores import compare, score
from jira_effort_bot.reports.accuracy import verdict
from jira_effort_bot.tickets import Case, Sprint


def answer(estimate, actual, value):
    suggestion = Suggestion(
        value=value,
        low=value - 1,
        high=value + 1,
        expected=value,
        overrun_risk=None,
        used_estimate=True,
        neighbours=(),
        weights=(),
    )
    return Answer(Case(id=1, key="A-1", estimate=estimate, actual=actual), suggestion, median=1)


def scored(*sprints):
    replayed = [Replayed(1, 0, answers) for answers in sprints]
    return score(replayed, {1: Sprint(1, "Sprint", "closed")}, "hours", "knn")


@pytest.mark.parametrize(
    ("totals", "percentages"),
    [
        ((814, 866, 809), [-6.00, -6.58, -0.58]),
        ((1688, 1549, 1647.8), [8.97, 6.38, 2.60]),
        ((1305, 1109.5, 1258.4), [17.62, 13.42, 4.20]),
        ((1133, 1281, 1215.6), [-11.55, -5.11, 6.45]),
        ((497, 539, 500.6), [-7.79, -7.12, 0.67]),
    ],
)
def test_reproduces_table_3_of_karna_gotovac_and_vickovic(totals, percentages):
    found = compare([answer(*totals)])
    shares = found.errors["team"].total_error, found.errors["model"].total_error, found.correction
    assert [round(100 * share, 2) for share in shares] == percentages


def test_ticket_measures_and_actuals_of_zero():
    found = compare([answer(None, 4, 5), answer(None, 2, 5), answer(None, 0, 2)])
    model = found.errors["model"]
    assert (model.mae, model.mmre, model.pred25) == (2, 0.875, 0.5)
    assert found.inside_range == pytest.approx(1 / 3)
    assert "team" not in found.errors


@pytest.mark.parametrize(
    ("values", "words"),
    [
        ([5, 5, 5, 5, 5, 6], "were better than your own estimates"),
        ([4, 9, 4, 4, 8, 4], "were no better than your own estimates"),
        ([9, 9, 9, 9, 9, 8], "were worse than your own estimates"),
        ([4], "too little history"),
    ],
)
def test_the_verdict_allows_for_chance(values, words):
    assert words in verdict(scored(*([answer(6, 4, value)] * 10 for value in values)))


def test_a_team_that_is_always_right_is_not_beaten():
    assert scored([answer(4, 4, 4)] * 40).verdict.outcome == "no better"


def test_tickets_with_no_estimate_are_scored_apart():
    scores = scored([answer(6, 4, 5)] * 30 + [answer(None, 4, 40)] * 50)
    assert (scores.overall.tickets, scores.overall.errors["model"].mae) == (30, 1)
    assert (scores.unestimated.tickets, scores.unestimated.errors["model"].mae) == (50, 36)
    assert "guessing the median" in verdict(scored([answer(None, 4, 5)] * 40))
