import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from jira_effort_bot.tracker.markup import (
    Comment,
    Row,
    cited_keys,
    has_marker,
    inert,
    render,
    without_rows,
)

LIVE = [
    *("[~admin]", "[~accountid:5b10]", "[a|http://x.test]", "!x.png!", "{code}", "{noformat}"),
    *(
        "https://x.test",
        "mailto:a@x.test",
        "www.x.test",
        "PAY-7",
        "h1. ",
        "bq. ",
        "# ",
        "(y)",
        ":)",
    ),
    *(
        "\\",
        "\\\\",
        "|",
        "||",
        "\n",
        "\r",
        "\u2028",
        "\x00",
        "\u200b",
        "\u202e",
        "*",
        "_",
        "-",
        "??",
    ),
    "Suggested by jira-effort-bot.",
]
texts = st.lists(st.sampled_from(LIVE) | st.text(max_size=4), max_size=8).map("".join)


@given(texts)
def test_no_text_makes_markup(text):
    safe = inert(text)
    assert not re.search(r"[][{}!|@\n\r\x00\u202e]|://|mailto:\S|www\.|[A-Z]+-\d", safe)
    assert not re.search(r"\\(?![*_+^~?-])", safe), "a backslash only ever escapes an effect"
    assert not re.search(r"(?<![^\s])[*_+-]\S", safe), "no effect is opened"
    assert not re.match(r"h\d\.|bq\.|[#*-]", safe)


@given(texts, texts, texts)
def test_no_text_changes_the_shape_of_a_comment(title, summary, sprint):
    rows = (Row("PAY-1", (summary, "4h")), Row("PAY-12", ("Other", "2h")))
    body = render(Comment((f"For {title}",), ("Ticket", "Took"), rows, (f"{sprint} as planned",)))
    lines = body.splitlines()
    assert [line.count("|") for line in lines] == [0, 0, 6, 3, 3, 0, 0, 0, 0]
    assert cited_keys(body) == {"PAY-1", "PAY-12"}
    assert has_marker(body)
    assert without_rows(body, {"PAY-1"}).splitlines() == lines[:3] + lines[4:]


@pytest.mark.parametrize(
    "text",
    [
        "Retry failed card refunds",
        "Fix log-in for user_name (again), 50% at 12:30",
        "返金の再試行 🎉",
    ],
)
def test_ordinary_text_is_untouched(text):
    assert inert(text) == text


def test_a_row_is_found_after_clouds_editor_has_saved_it():
    link = "https://x.test/browse/PAY-1"
    body = f"See PAY-1.\n|[{link}|{link}|smart-link] A|\n|PAY\\-2 B|"
    assert without_rows(body, {"PAY-1", "PAY-2"}) == "See PAY-1.\n"
