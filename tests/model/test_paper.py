import pytest
from msgspec.structs import replace

from jira_effort_bot.model.estimator import learn
from jira_effort_bot.model.paper import PREDICTORS, empty_predictors
from jira_effort_bot.tickets import Case, Profile

BLANK = Case(id=0, key="A", known=1)


def suggest(cases, asked):
    cases = [replace(case, id=id) for id, case in enumerate(cases)]
    return learn(cases, "hours", "paper").predict([asked])[0]


@pytest.mark.parametrize(
    ("field", "one", "other"),
    [
        ("own", True, False),
        ("components", ("Web",), ("Ledger",)),
        *((name, "One", "Other") for name in ("area", "activity", "type", "priority")),
        *(
            ("profile", Profile(**{n: "One"}), Profile(**{n: "Other"}))
            for n in ("role", "seniority")
        ),
        *(
            ("profile", Profile(**{name: 0}), Profile(**{name: 1}))
            for name in ("total_experience", "company_experience", "projects", "competence")
        ),
    ],
)
def test_each_of_the_12_predictors_counts(field, one, other):
    kinds = [replace(BLANK, actual=hours, **{field: v}) for hours, v in ((2, one), (9, other))]
    assert [suggest(kinds * 15, kind).value for kind in kinds] == [2, 9]
    assert len(PREDICTORS) == 12
    assert len(empty_predictors(kinds)) == 11


def test_nothing_else_counts():
    others = {"summary": "Refund", "labels": ("x",), "estimate": 2, "points": 1, "assignee": "Ada"}
    like = replace(BLANK, actual=2, **others)
    found = suggest([like] * 20 + [replace(BLANK, actual=9)] * 20, like)
    assert (found.value, found.used_estimate) == (9, False)


def test_priority_is_ordinal():
    cases = [replace(BLANK, priority=p, actual=h) for p, h in (("Highest", 2), ("Lowest", 9))] * 15
    assert [suggest(cases, replace(BLANK, priority=p)).value for p in ("High", "Low")] == [2, 9]


@pytest.mark.parametrize(("hours", "k"), [((2, 2, 2, 2), 3), ((1, 9, 1, 9, 1, 9), 5)])
def test_k_is_chosen_by_its_error_and_the_answer_is_their_mean(hours, k):
    cases = [replace(BLANK, type=f"T{n}", actual=h + n) for n in range(10) for h in hours]
    if k == 5:  # noise that more neighbours average out
        cases = [replace(c, actual=1 + 8 * (n % 6 == 5)) for n, c in enumerate(cases)]
    found = suggest(cases, replace(BLANK, type="T1"))
    assert len(found.neighbours) == k
    assert {cases[id].type for id in found.neighbours} == {"T1"}
    assert found.value == pytest.approx(sum(cases[id].actual for id in found.neighbours) / k)
