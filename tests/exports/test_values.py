from datetime import UTC, datetime

import pytest
from babel.dates import format_datetime
from babel.numbers import format_decimal
from hypothesis import given
from hypothesis import strategies as st

from jira_effort_bot.exports.dates import LANGUAGES, UnclearOrder, parse_dates
from jira_effort_bot.exports.numbers import parse_hours, parse_numbers


def at(iso):
    return int(datetime.fromisoformat(iso).replace(tzinfo=UTC).timestamp())


@pytest.mark.parametrize(
    ("text", "iso"),
    [
        ("28/Jun/16 9:27 AM", "2016-06-28 09:27"),
        ("30/Sep/21 17:20", "2021-09-30 17:20"),
        ("01/Jan/24 12:05 AM", "2024-01-01 00:05"),
        ("04/dic/25 5:58 AM", "2025-12-04 05:58"),
        ("26/abr/26 12:55 PM", "2026-04-26 12:55"),
        ("26/abr/26 1:55 p.\xa0m.", "2026-04-26 13:55"),
        ("19/févr./26 7:31 PM", "2026-02-19 19:31"),
        ("02/juin/26 7:31 PM", "2026-06-02 19:31"),
        ("02/août/26 7:31 PM", "2026-08-02 19:31"),
        ("02/sept./26 7:31 PM", "2026-09-02 19:31"),
        ("12/lut/21 10:19 PM", "2021-02-12 22:19"),
        ("29/июл/26 09:59", "2026-07-29 09:59"),
        ("07/10월/26 8:41 오후", "2026-10-07 20:41"),
        ("03/set/24 08:00", "2024-09-03 08:00"),
        ("03/out/24 08:00", "2024-10-03 08:00"),
        ("03/dez/24 08:00", "2024-12-03 08:00"),
        ("03/Mrz/24 08:00", "2024-03-03 08:00"),
        ("5/28/25 17:00", "2025-05-28 17:00"),
        ("16/02/2017 15:26", "2017-02-16 15:26"),
        ("04.09.2024 15:26", "2024-09-04 15:26"),
        ("2024-05-08 16:33:00", "2024-05-08 16:33"),
        ("2024-05-08T16:33:07.000+0200", "2024-05-08 14:33:07"),
        ("2024-05-08T16:33:07-03:30", "2024-05-08 20:03:07"),
        ("2024-05-08T16:33:07Z", "2024-05-08 16:33:07"),
        ("2024. 5. 8. 오후 4:33", "2024-05-08 16:33"),
        ("Wed, May 8th, 2024 4:33\u202fPM", "2024-05-08 16:33"),
        ("8-May-24", "2024-05-08"),
        ("20240508", "2024-05-08"),
        ("45420,75", "2024-05-08 18:00"),
    ],
)
def test_date(text, iso):
    assert parse_dates([text]) == {text: at(iso)}


@pytest.mark.parametrize(
    "text", ["", "Done", "31/Feb/24", "08/May/24 25:00", "2 days ago", "########", "May 2024", "7"]
)
def test_not_a_date(text):
    assert parse_dates([text]) == {}


@pytest.mark.parametrize(
    ("other", "order", "iso"),
    [
        ("16/02/2017", None, "2024-09-04"),
        ("02/16/2017", None, "2024-04-09"),
        ("16/Feb/17", "dmy", "2024-09-04"),
        ("2017-02-16", "mdy", "2024-04-09"),
    ],
)
def test_order_comes_from_any_date_or_the_option(other, order, iso):
    assert parse_dates(["04/09/2024", other], order) == {
        "04/09/2024": at(iso),
        other: at("2017-02-16"),
    }


def test_year_first_is_only_taken_when_asked_for():
    assert parse_dates(["24/09/04"], "ymd") == {"24/09/04": at("2024-09-04")}


@pytest.mark.parametrize(
    ("texts", "order", "message"),
    [
        (["04/09/2024", "16/Feb/17"], None, '"04/09/2024".*--date-order dmy'),
        (["16/02/2017", "02/16/2017"], None, "mixed"),
        (["16/02/2017"], "mdy", "does not fit"),
    ],
)
def test_unclear_order_is_never_guessed(texts, order, message):
    with pytest.raises(UnclearOrder, match=message):
        parse_dates(texts, order)


@given(
    st.datetimes(datetime(2002, 1, 1), datetime(2060, 1, 1)),
    st.sampled_from(LANGUAGES),
    st.sampled_from(["dd/MMM/yy h:mm a", "dd/LLL/yy HH:mm", "d MMMM yyyy H:mm", "yyyy-MM-dd H:mm"]),
)
def test_any_moment_in_any_language(moment, language, pattern):
    text = format_datetime(moment, pattern, locale=language)
    assert parse_dates([text]) == {text: at(moment.isoformat(timespec="minutes"))}


@given(st.text("0123456789:/.,-+ TPMay월²hmse", max_size=24))
def test_any_text_is_read_or_passed_over(text):
    found = parse_dates([text], "ymd") | parse_hours([text], "seconds")
    assert found.keys() <= {text}
    assert all(-(10**6) < value < 10**120 for value in found.values())


@given(st.integers(0, 10**9), st.sampled_from([*LANGUAGES, "de_CH"]))
def test_grouped_seconds(seconds, language):
    text = format_decimal(seconds, locale=language)
    assert parse_hours([text], "seconds") == {text: seconds / 3600}


@pytest.mark.parametrize(
    ("text", "points"),
    [("5.0", 5), ("0.5", 0.5), ("0,5", 0.5), ("0.0", 0), ("3", 3), ("1,250", 1.25), (".5", 0.5)],
)
def test_points(text, points):
    assert parse_numbers([text]) == {text: points}


@pytest.mark.parametrize("text", ["-1", "inf", "nan", "1_0", "5 pts", "1,2,3", "50%", "1e999"])
def test_not_a_number(text):
    assert parse_numbers([text]) == {}


def test_other_values_show_that_a_mark_is_decimal():
    assert parse_hours(["900.000", "3600.000"], "seconds") == {"900.000": 0.25, "3600.000": 1}


def test_durations():
    texts = ["3h 30m", "1,5h", "45 min", "2.88E+04", "28.800,00", "1d"]
    assert parse_hours(texts, "seconds") == dict(zip(texts, [3.5, 1.5, 0.75, 8, 8], strict=False))
