from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from jira_effort_bot.errors import InputError
from jira_effort_bot.schedule import cron_trigger

WEEKDAYS = ["sun", "mon", "tue", "wed", "thu", "fri", "sat"]
MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]


def firings(schedule, start, count, zone="UTC"):
    """As the scheduler asks for them."""
    trigger, previous, found = cron_trigger(schedule, zone), None, []
    for _ in range(count):
        previous = trigger.get_next_fire_time(previous, previous or start)
        found.append(previous.astimezone(ZoneInfo(zone)))
    return found


@st.composite
def field(draw, low, high, names=()):
    """A field's text, and the values that it stands for."""

    def spell(number):
        named = number - low < len(names) and draw(st.booleans())
        return names[number - low] if named else str(number)

    step = draw(st.integers(1, 5))
    if draw(st.booleans()):
        return "*" if step == 1 else f"*/{step}", set(range(low, high + 1, step))
    texts, values = [], set()
    for first in draw(st.lists(st.integers(low, high), min_size=1, max_size=3)):
        last = draw(st.just(first) | st.integers(first, high))
        stride = "" if step == 1 else f"/{step}"
        texts.append(spell(first) if first == last else f"{spell(first)}-{spell(last)}{stride}")
        values.update(range(first, last + 1, step))
    return ",".join(texts), values


def reference(fields, start):
    """crontab(5), a day at a time."""
    minutes, hours, days, months, weekdays = (values for _, values in fields)
    combine = all if fields[2][0].startswith("*") or fields[4][0].startswith("*") else any
    for offset in range(45 * 365):
        day = start.date() + timedelta(offset)
        weekday = day.isoweekday() % 7 in {number % 7 for number in weekdays}
        if day.month in months and combine([day.day in days, weekday]):
            times = (time(hour, minute) for hour in sorted(hours) for minute in sorted(minutes))
            moments = (datetime.combine(day, clock, UTC) for clock in times)
            yield from (moment for moment in moments if moment > start)


@given(
    st.tuples(
        field(0, 59), field(0, 23), field(1, 31), field(1, 12, MONTHS), field(0, 7, WEEKDAYS)
    ),
    st.datetimes(datetime(2026, 1, 1), datetime(2032, 1, 1), timezones=st.just(UTC)),
)
def test_any_schedule_fires_when_cron_would(fields, start):
    expected = [moment for _, moment in zip(range(8), reference(fields, start), strict=False)]
    assume(expected)
    assert firings(" ".join(text for text, _ in fields), start, len(expected)) == expected


@pytest.mark.parametrize(
    ("schedule", "days"),
    [
        ("0 2 * * 1", [4, 11, 18]),
        ("0 2 * * 0", [3, 10, 17]),
        ("0 2 * * 7", [3, 10, 17]),
        ("0 2 * * SAT-SUN", [2, 3, 9]),
        ("0 2 5 * mon", [4, 5, 11]),
        ("@daily", [2, 3, 4]),
        (" @Weekly ", [3, 10, 17]),
    ],
)
def test_days_of_a_month_that_starts_on_a_friday(schedule, days):
    start = datetime(2027, 1, 1, 12, tzinfo=UTC)
    assert [moment.day for moment in firings(schedule, start, 3)] == days


@pytest.mark.parametrize("schedule", ["0 2 * * *", "30 2 * * *", "30 1 * * *", "@daily"])
@pytest.mark.parametrize(
    "zone", ["Europe/Berlin", "America/New_York", "America/Santiago", "Australia/Lord_Howe"]
)
def test_a_nightly_job_fires_once_on_each_night_of_a_year(schedule, zone):
    start = datetime(2026, 12, 31, 12, tzinfo=ZoneInfo(zone))
    nights = [moment.date() for moment in firings(schedule, start, 365, zone)]
    assert nights == [date(2027, 1, 1) + timedelta(n) for n in range(365)]


def test_a_start_in_the_repeated_hour_does_not_fire_again():
    start = datetime(2027, 10, 31, 2, 10, fold=1, tzinfo=ZoneInfo("Europe/Berlin"))
    assert firings("30 2 * * *", start, 1, "Europe/Berlin")[0].date() == date(2027, 11, 1)


def test_an_hourly_job_keeps_its_pace_through_a_clock_change():
    start = datetime(2027, 10, 30, 22, tzinfo=UTC)
    times = [moment.timestamp() for moment in firings("@hourly", start, 6, "Europe/Berlin")]
    assert times == [start.timestamp() + 3600 * n for n in range(1, 7)]


@pytest.mark.parametrize(
    ("schedule", "zone", "cause"),
    [
        ("nightly", "UTC", "wrong number of fields"),
        ("", "UTC", "wrong number of fields"),
        ("0 24 * * *", "UTC", "bad hour"),
        ("0 2 * * 8", "UTC", "bad day-of-week"),
        ("*/0 2 * * *", "UTC", "bad minute"),
        ("0 2 31 2 *", "UTC", "bad day-of-month"),
        ("0 2 */20 * 1#2", "UTC", "never comes"),
        ("0 2 * * *", "Mars/Olympus", "Europe/Berlin"),
    ],
)
def test_a_bad_schedule_names_its_fault(schedule, zone, cause):
    with pytest.raises(InputError, match=cause):
        cron_trigger(schedule, zone)
