"""Text from Jira is data in every file that we write."""

import csv
from html.parser import HTMLParser

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from jira_effort_bot.model.backtest import by_sprint, replay
from jira_effort_bot.model.cases import Cases
from jira_effort_bot.model.scores import score
from jira_effort_bot.reports.html import accuracy_report, render
from jira_effort_bot.reports.sheets import suggested, write_predictions, write_suggestions
from jira_effort_bot.settings import Learning
from tests.model import made_up

PIECES = [*"=+-@;,\"' \t\r\n&", "=SUM(A1)", "<script>", "</title>", "<img src=x>", "{{ 1 }}"]
TEXT = st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=8).map("".join)
HISTORY = made_up.history(sprints=4)


@pytest.fixture(scope="module")
def replayed():
    cases = made_up.cases(sprints=4)
    return list(replay(cases, by_sprint(cases), "hours", "knn"))


def named(text):
    return {id: replace(sprint, name=text) for id, sprint in HISTORY.sprints.items()}


def markup(page):
    found, parser = [], HTMLParser()
    parser.handle_starttag = lambda tag, attributes: found.append((tag, attributes))
    parser.feed(page)
    return found


@given(text=TEXT)
def test_no_cell_is_a_formula(text, replayed, tmp_path_factory):
    folder = tmp_path_factory.getbasetemp()
    answer = replayed[-1].answers[0]
    case = replace(answer.case, key=text, summary=text)
    sprint = replace(replayed[-1], answers=[replace(answer, case=case)])
    write_predictions(folder / "predictions.csv", [sprint], named(text))
    write_suggestions(folder / "suggestions.csv", [suggested(case, answer.suggestion, [text])])
    for name in ("predictions.csv", "suggestions.csv"):
        lines = (folder / name).read_text(encoding="utf-8-sig").splitlines()
        assert len(lines) == 2
        for delimiter in ",;\t":
            cells = [cell for row in csv.reader(lines, delimiter=delimiter) for cell in row]
            assert not any(cell.lstrip().startswith(tuple("=+-@")) for cell in cells)


@pytest.fixture(scope="module")
def page_with(replayed):
    scores = score(replayed, HISTORY.sprints, "hours", "knn")
    return lambda text: render(
        replace(scores, sprints=[replace(sprint, name=text) for sprint in scores.sprints]), {}, text
    )


@settings(max_examples=25)
@given(text=TEXT)
def test_text_adds_no_markup(text, page_with):
    assert markup(page_with(text)) == markup(page_with("plain"))


@pytest.mark.parametrize("target", ["hours", "points"])
def test_the_report_stands_alone_and_names_nobody(target):
    page = accuracy_report(Cases(made_up.history(), Learning(target=target)), "Payments")
    tags = markup(page)
    assert sum(tag == "svg" for tag, _ in tags) >= 5
    assert not {tag for tag, _ in tags} & {"script", "link", "img", "iframe"}
    assert not {name for _, attributes in tags for name, _ in attributes} & {"src", "href"}
    assert "Example" not in page
    assert "these were empty: assignment, component, area" in page


def test_the_report_of_an_empty_history_says_so():
    page = accuracy_report(Cases(made_up.history(sprints=0), Learning()), "Payments")
    assert "too little history" in page
