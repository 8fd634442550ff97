import io
import random
import subprocess
import sys
from unicodedata import normalize

import numpy as np
import pytest
from msgspec.structs import replace

from jira_effort_bot.model import forest, past
from jira_effort_bot.model.estimator import learn
from jira_effort_bot.tickets import Case, Profile
from tests.model import made_up

REFUND = Case(id=9001, key="PAY-9001", project="PAY", summary="Retry card refunds", estimate=4)
TYPO = Case(id=9002, key="PAY-9002", project="PAY", summary="Typo on the invoice page")
ASKED = [REFUND, TYPO]
CASES = made_up.cases(sprints=4, size=75)


@pytest.fixture(scope="module")
def model():
    return learn(CASES, "hours", "knn")


def answers(model):
    suggestions = model.predict(ASKED)
    return suggestions, model.forecast(ASKED, suggestions), model.replayed()


def one_sprint(count, **fields):
    """Cases with nothing in them but what each function of their number gives."""
    return [
        Case(id=n, key=f"A-{n}", known=1, **{name: make(n) for name, make in fields.items()})
        for n in range(count)
    ]


def test_corrects_a_habitual_underestimate_and_cites_like_tickets(model):
    [found] = model.predict([REFUND])
    assert found.low < 8 < found.high
    assert found.value == pytest.approx(8, rel=0.15)
    assert found.used_estimate
    assert found.overrun_risk > 0.7
    summaries = {case.id: case.summary for case in CASES}
    assert all("refunds" in summaries[id] for id in found.neighbours[:10])
    assert list(found.weights) == sorted(found.weights, reverse=True)
    assert sum(found.weights) == pytest.approx(1)


def test_answers_without_an_estimate(model):
    [found] = model.predict([TYPO])
    assert found.value == pytest.approx(1, rel=0.2)
    assert (found.used_estimate, found.overrun_risk) == (False, None)


def test_an_answer_does_not_depend_on_the_batch(model):
    batch = [replace(case, actual=None) for case in CASES]
    together = model.predict(batch)
    assert [model.predict([case])[0] for case in batch[::29]] == together[::29]


def test_points_land_on_the_teams_scale_zero_included():
    model = learn(made_up.cases("points"), "points", "knn")
    found = model.predict([replace(REFUND, estimate=None), TYPO])
    assert [s.value for s in found] == [5, 0]
    assert {end for s in found for end in (s.low, s.high)} <= {0, 3, 5}
    assert model.replayed().team_error is None


def test_holds_back_under_30_cases():
    model = learn(CASES[:29], "hours", "knn")
    assert "30 finished tickets" in model.held_back
    assert answers(model)[:2] == ([None, None], None)
    assert all(model.partial_fit(CASES[29:30]).predict(ASKED))
    assert answers(learn([], "hours", "knn")) == ([None, None], None, None)


def test_holds_back_once_the_team_has_become_better():
    reformed = [replace(c, estimate=c.actual) if c.period == 4 else c for c in CASES]
    exact = [replace(c, actual=c.estimate) if c.period > 1 and c.estimate else c for c in reformed]
    model = learn(exact, "hours", "knn")
    assert "worse than the team" in model.held_back
    assert model.predict(ASKED) == [None, None]


@pytest.mark.parametrize("method", ["knn", "paper"])
def test_incremental_equals_rebuilt_also_with_a_bounded_pool(method, monkeypatch):
    monkeypatch.setattr(past, "POOL", 100)
    monkeypatch.setattr(past, "BLOCK", 20)
    grown = learn(CASES[:150], "hours", method)
    answers(grown)
    grown.partial_fit(CASES[220:]).partial_fit(CASES[150:220])
    rebuilt = answers(learn(CASES, "hours", method))
    assert answers(grown) == rebuilt
    assert set(rebuilt[0][1].neighbours) <= {case.id for case in CASES[-140:]}


def test_no_cache_changes_an_answer(model):
    expected = answers(model)
    earlier = learn(CASES[:280], "hours", "knn")
    stale = learn([replace(CASES[0], actual=99), *CASES[1:]], "hours", "knn")
    for other in (earlier, stale):
        answers(other)
    whole = model.dump()
    damaged = whole[:5000] + b"\xff" * 50 + whole[5050:]
    for saved in (whole, earlier.dump(), stale.dump(), damaged, whole[:999], b"not a cache"):
        assert answers(learn(CASES, "hours", "knn", saved)) == expected


def test_a_cache_is_plain_arrays_and_spares_scikit_learn(model, tmp_path, pytestconfig):
    value = answers(model)[0][0].value
    with np.load(io.BytesIO(model.dump()), allow_pickle=False) as file:
        assert {file[name].dtype.kind for name in file.files} <= set("iuf")
    (tmp_path / "cache").write_bytes(model.dump())
    script = """
import sys
from tests.model.test_estimator import ASKED, CASES, learn
model = learn(CASES, "hours", "knn", sys.stdin.buffer.read())
print(model.predict(ASKED)[0].value, "sklearn" in sys.modules)
"""
    with (tmp_path / "cache").open("rb") as file:
        command = [sys.executable, "-c", script]
        output = subprocess.check_output(command, stdin=file, cwd=pytestconfig.rootpath, text=True)
    assert output.split() == [str(value), "False"]


def test_saved_trees_sort_rows_as_scikit_learn_does():
    inputs = np.random.default_rng(0).normal(size=(200, 5)).astype(np.float32)
    trees, leaves = forest.grow(inputs, inputs[:, 0] * inputs[:, 1])
    assert (forest.leaves_of(trees, inputs) == leaves).all()


def test_a_carried_over_ticket_counts_only_what_is_left(model):
    suggestions = model.predict(ASKED)
    whole = model.forecast(ASKED, suggestions)
    left = model.forecast([replace(REFUND, carried=3), replace(TYPO, carried=50)], suggestions)
    assert whole.total == pytest.approx(sum(s.expected for s in suggestions))
    assert whole.low < whole.total < whole.high
    assert (left.estimated, left.total) == (1, pytest.approx(suggestions[0].expected - 3))
    assert model.forecast([replace(TYPO, carried=50)], suggestions[1:]).high == 0


@pytest.mark.parametrize(
    ("field", "small", "large"),
    [
        ("area", "Docs", "Kernel"),
        ("activity", "Review", "Design"),
        ("labels", ("quick",), ("deep",)),
        ("components", ("Web",), ("Ledger",)),
        ("parent", 1, 2),
        ("points", 1.0, 8.0),
        ("profile", Profile(seniority="Senior"), Profile(seniority="Junior")),
        ("profile", Profile(total_experience=12), Profile(total_experience=1)),
        ("extras", {"Screens": 0.0}, {"Screens": 9.0}),
        ("extras", {"Notes": "one line"}, {"Notes": "whole rewrite"}),
        ("extras", {"Risk": ("Low",)}, {"Risk": ("High",)}),
        ("summary", "修正错别字", "迁移数据库"),
        ("description", "Опечатка", "Миграция"),
    ],
)
def test_learns_from_each_input_alone(field, small, large):
    cases = one_sprint(
        60, actual=lambda n: (1, 9)[n % 2], **{field: lambda n: (small, large)[n % 2]}
    )
    asked = [Case(id=0, key="B", **{field: value}) for value in (small, large)]
    assert [s.value for s in learn(cases, "hours", "knn").predict(asked)] == [1, 9]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("method", ["knn", "paper"])
@pytest.mark.parametrize(("target", "actual"), [("hours", 2), ("points", 0)])
def test_copes_with_tickets_that_say_nothing(target, actual, method):
    model = learn(one_sprint(30, actual=lambda n: actual), target, method)
    for found in model.predict(ASKED):
        assert (found.low, found.value, found.high) == (actual,) * 3
        assert not found.used_estimate


def test_a_new_teams_estimate_is_corrected_only_as_far_as_the_evidence_goes():
    def suggestion(count, scatter):
        rng = random.Random(0)
        cases = one_sprint(
            count, estimate=lambda n: 4, actual=lambda n: 8 * rng.lognormvariate(0, scatter)
        )
        return learn(cases, "hours", "knn").predict([REFUND])[0]

    steady, erratic, proven = suggestion(30, 0.05), suggestion(30, 1), suggestion(1000, 1)
    assert steady.value == pytest.approx(8, rel=0.1)
    assert erratic.value == pytest.approx(4, rel=0.1)
    assert proven.value > 6
    assert steady.low < 4 < 7 < suggestion(500, 0.05).low


def test_an_unsized_ticket_is_not_taken_for_the_smallest():
    sizes = (1.0, 2.0, 3.0, 5.0, 8.0)
    cases = one_sprint(200, points=lambda n: sizes[n % 5], actual=lambda n: 2 * sizes[n % 5])
    [found] = learn(cases, "hours", "knn").predict([Case(id=0, key="B")])
    assert 4 <= found.value <= 10


def test_the_heaviest_neighbours_read_like_the_ticket():
    rng = random.Random(0)
    topics = [f"{verb} topic{n}" for n in range(100) for verb in ("Upgrade", "Test", "Document")]
    cases = one_sprint(
        300,
        summary=topics.__getitem__,
        estimate=lambda n: rng.choice([1, 2, 4, 8]),
        actual=lambda n: rng.uniform(1, 9),
    )
    [found] = learn(cases, "hours", "knn").predict([replace(REFUND, summary="Remove topic7")])
    assert set(found.neighbours[:3]) == {21, 22, 23}


@pytest.mark.parametrize("slip", [{"estimate": 1 / 60}, {"actual": 50_000.0}])
def test_one_mistyped_ticket_decides_no_forecast_or_range(model, slip):
    _, usual, _ = answers(model)
    twin = replace(CASES[-1], summary=REFUND.summary, **{"estimate": 4.0, "actual": 8.0} | slip)
    [refund, _], found, _ = answers(learn([*CASES[:-1], twin], "hours", "knn"))
    assert found.total == pytest.approx(usual.total, rel=0.4)
    assert refund.value < refund.high < 10 * refund.value


def test_a_team_that_starts_to_estimate_is_not_left_without_suggestions():
    rng = random.Random(0)
    sized = [replace(case, actual=rng.uniform(1, 20)) for case in CASES]
    late = [replace(c, estimate=c.actual if c.period == 4 else None) for c in sized]
    [found] = learn(late, "hours", "knn").predict([REFUND])
    assert found.value == pytest.approx(4)


def test_a_track_record_rests_on_enough_tickets():
    def record(sprints):
        thin = [
            replace(case, period=10 + n, planned=CASES[-1].known + 2 * n + 1)
            for n, case in enumerate(CASES[:sprints])
        ]
        thin = [replace(case, known=case.planned + 1, estimate=None) for case in thin]
        return learn([*one_sprint(40, actual=lambda n: 2), *thin], "hours", "knn").replayed()

    assert record(9) is None
    assert (record(20).sprints, record(20).tickets) == (12, 12)


def test_composed_and_decomposed_letters_are_the_same_word():
    words = ("Größe ändern", "Résumé prüfen")
    cases = one_sprint(60, summary=lambda n: words[n % 2], actual=lambda n: (1, 9)[n % 2])
    asked = [Case(id=0, key="B", summary=normalize("NFD", text)) for text in ("ändern", "prüfen")]
    assert [s.value for s in learn(cases, "hours", "knn").predict(asked)] == [1, 9]
