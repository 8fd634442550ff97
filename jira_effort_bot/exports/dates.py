"""A file's dates as epoch seconds, with the order of day and month decided from all of them."""

import re
from collections.abc import Iterable
from datetime import date
from functools import cache, lru_cache
from typing import Literal, NamedTuple

from babel import Locale

from jira_effort_bot.exports.words import fold, folded
from jira_effort_bot.tickets import DAY

DateOrder = Literal["dmy", "mdy", "ymd"]

LANGUAGES = ("en", "es", "pt", "fr", "de", "ru", "pl", "ko")
_EPOCH = date(1970, 1, 1).toordinal()
_SPREADSHEET_DAY_OF_EPOCH = 25_569
_SERIAL = re.compile(r"[345]\d{4}(?:[.,]\d+)?")
_TIME = re.compile(
    r"(?<!\d)(\d\d?):(\d\d)(?::(\d\d)(?:[.,]\d+)?)?(?!\d)(?:\s*([+-]\d\d):?(\d\d)?$)?"
)
_TOKEN = re.compile(r"[aApP]\.\s?[mM]\.?|\d\d?월|\d+|[^\W\d]+")
_FILLERS = folded("T, Z, UTC, GMT, at, of, st, nd, rd, th, de, à, um, Uhr, г, r, 년, 일")


class UnclearOrder(ValueError):
    """The dates do not settle whether the day or the month comes first."""


class _Day(NamedTuple):
    """What a date says apart from its time."""

    readings: dict[DateOrder, int]  # midnight under each order that gives a real date
    half: int | None  # the hours that AM or PM adds
    dotted: bool


def parse_dates(texts: Iterable[str], order: DateOrder | None = None) -> dict[str, int]:
    """The moment of each text that is a date."""
    days: dict[str, _Day] = {}
    examples: dict[str, _Day] = {}
    moments: dict[str, int] = {}
    pending: list[tuple[str, dict[DateOrder, int], int]] = []
    for text in texts:
        # Few days and few times make up all of a file's dates, so each is read once.
        if (colon := text.find(":")) > 0:
            cut = colon - 2 if colon > 1 else 0
            clock, after = _take_clock(text[cut:])
            rest = text[:cut] + after
        elif _SERIAL.fullmatch(text):
            minutes = (float(text.replace(",", ".")) - _SPREADSHEET_DAY_OF_EPOCH) * DAY / 60
            moments[text] = round(minutes) * 60
            continue
        else:
            clock, rest = "0:00", text
        if (day := days.get(rest)) is None:
            day = days[rest] = examples[text] = _read_day(rest)
        if (seconds := _seconds(clock, day.half)) is not None:
            pending.append((text, day.readings, seconds))
    order = _settle(examples, order)
    moments.update((text, day[order] + seconds) for text, day, seconds in pending if order in day)
    return moments


def _settle(days: dict[str, _Day], given: DateOrder | None) -> DateOrder:
    if given == "ymd":
        return given
    proofs: dict[DateOrder, str] = {}
    unclear = ""
    for text, day in days.items():
        day_first, month_first = day.readings.get("dmy"), day.readings.get("mdy")
        if (day_first is None) != (month_first is None):
            proofs.setdefault("mdy" if day_first is None else "dmy", text)
        elif day_first != month_first and not day.dotted:  # No country writes month.day.year.
            unclear = unclear or text
    if len(proofs) == 2:
        raise UnclearOrder(
            f'its dates are mixed: "{proofs["dmy"]}" has the day first and "{proofs["mdy"]}" '
            "the month. Export it again, or give its dates one format."
        )
    if given and proofs and given not in proofs:
        raise UnclearOrder(f'"{next(iter(proofs.values()))}" does not fit --date-order {given}.')
    if unclear and not given and not proofs:
        raise UnclearOrder(
            f'its dates, such as "{unclear}", are ambiguous: the day or the month could be first. '
            "Say which with --date-order dmy or --date-order mdy."
        )
    return given or next(iter(proofs), "dmy")


@lru_cache(maxsize=8192)
def _take_clock(text: str) -> tuple[str, str]:
    """The time of day in it, and what is left."""
    time = _TIME.search(text)
    return (time[0], text.replace(time[0], " ", 1)) if time else ("", text)


@lru_cache(maxsize=8192)
def _seconds(clock: str, half: int | None) -> int | None:
    """From midnight, UTC."""
    if not (time := _TIME.fullmatch(clock)):
        return None
    hours, minutes, seconds, zone_hours, zone_minutes = map(int, time.groups("0"))
    if hours > 23 or minutes > 59 or seconds > 59:
        return None
    if half is not None and hours <= 12:
        hours = hours % 12 + half
    ahead = (abs(zone_hours) * 60 + zone_minutes) * (-1 if "-" in clock else 1)
    return (hours * 60 + minutes - ahead) * 60 + seconds


def _read_day(text: str) -> _Day:
    numbers: list[str] = []
    month = half = None
    for token in _TOKEN.findall(text):
        if token.isdecimal():
            numbers.append(token)
            continue
        months, halves, ignored = _names()
        word = fold(token)
        if word in months:
            month = months[word]
        elif word in halves:
            half = halves[word]
        elif word not in ignored:
            return _Day({}, None, False)
    readings = {
        order: midnight
        for order, parts in _arrangements(numbers, month).items()
        if (midnight := _midnight(*parts)) is not None
    }
    return _Day(readings, half, bool(re.match(r"\d+\.\s?\d+\.", text)))


def _arrangements(numbers: list[str], month: str | None) -> dict[DateOrder, tuple[str, str, str]]:
    """Year, month and day under each order. A year of four digits leaves less to choose."""
    match numbers, month:
        case [compact], None if len(compact) == 8:
            return _arrangements([compact[:4], compact[4:6], compact[6:]], None)
        case [first, last], str(name):
            return _arrangements([first, name, last], None) | (
                {} if len(first) == 4 else {"mdy": (last, name, first)}
            )
        case [year, second, last], None if len(year) == 4:
            return dict.fromkeys(("dmy", "mdy", "ymd"), (year, second, last))
        case [first, second, last], None:
            return {
                "dmy": (last, second, first),
                "mdy": (last, first, second),
                "ymd": (first, second, last),
            }
    return {}


def _midnight(year: str, month: str, day: str) -> int | None:
    if len(year) == 2:
        year = ("20" if int(year) < 70 else "19") + year
    if len(year) != 4 or int(year) < 1970 or max(len(month), len(day)) > 2:
        return None
    try:
        return (date(int(year), int(month), int(day)).toordinal() - _EPOCH) * DAY
    except ValueError:
        return None


@cache
def _names() -> tuple[dict[str, str], dict[str, int], set[str]]:
    """Month numbers, the hours of AM and PM, and the words that say nothing more."""
    # Jira shortens month names differently from one Java version to the next, so any
    # beginning of a name will do that no other month shares.
    beginnings: dict[str, set[int]] = {"mrz": {3}}
    halves: dict[str, int] = {}
    ignored = set(_FILLERS)
    for locale in map(Locale, LANGUAGES):
        for context in ("format", "stand-alone"):
            for width in ("wide", "abbreviated"):
                ignored.update(map(fold, locale.days[context][width].values()))
                periods = locale.day_periods[context][width]
                halves |= {fold(periods[p]): h for p, h in (("am", 0), ("pm", 12)) if p in periods}
                for number, name in locale.months[context][width].items():
                    for length in range(3, len(fold(name)) + 1):
                        beginnings.setdefault(fold(name)[:length], set()).add(number)
    months = {name: str(min(numbers)) for name, numbers in beginnings.items() if len(numbers) == 1}
    return months, halves, ignored
