import pytest
from hypothesis import given
from hypothesis import strategies as st

from jira_effort_bot.tracker.parsing import parse_level, parse_number, sprint_ids
from jira_effort_bot.tracker.times import parse_time

PREFIX = "com.atlassian.greenhopper.service.sprint.Sprint@1a2b"
pieces = st.sampled_from(["id=7", ",", "[", "]", "\n", "=", "name=", ",id=9,", "<null>", "Q1", " "])
free_text = st.lists(pieces, max_size=6).map("".join).filter(lambda text: ",id=9,name=" not in text)


@given(st.integers(1, 10**9), free_text, free_text)
def test_a_sprints_id_is_found_whatever_its_name_and_goal(id, name, goal):
    old = f"{PREFIX}[id={id},rapidViewId=2,state=CLOSED,name={name},startDate=<null>,goal={goal}]"
    new = (
        f"{PREFIX}[activatedDate=<null>,goal={goal},id={id},incompleteIssuesDestinationId=<null>,"
        f"name={name},rapidViewId=2,state=FUTURE]"
    )
    assert sprint_ids([old]) == sprint_ids([new]) == sprint_ids([{"id": id}]) == (id,)


@pytest.mark.parametrize(
    "value",
    [
        "2025-07-25T21:15:26.000+0200",
        "2025-07-25T19:15:26Z",
        1753470926,
        1753470926000,
        "1753470926000",
    ],
)
def test_each_spelling_of_a_time(value):
    assert parse_time(value) == 1753470926


@pytest.mark.parametrize(
    ("value", "number"),
    [("0.5", 0.5), ("0,5", 0.5), (0, 0.0), ("", None), (None, None), ("NaN", None), ({}, None)],
)
def test_halves_are_kept_and_empty_is_not_zero(value, number):
    assert parse_number(value) == number


@pytest.mark.parametrize(
    ("kind", "level"),
    [
        ({"name": "Initiative", "hierarchyLevel": 2}, "epic"),
        ({"name": "Epic", "hierarchyLevel": 0}, "standard"),
        ({"name": "Epic", "iconUrl": "/secure/viewavatar?avatarId=10307"}, "epic"),
        ({"name": "エピック", "iconUrl": "/images/icons/issuetypes/epic.svg"}, "epic"),
        ({"name": "Part", "subtask": True}, "subtask"),
    ],
)
def test_an_epic_is_told_by_its_level_or_on_data_center_by_name_or_icon(kind, level):
    assert parse_level(kind) == level
