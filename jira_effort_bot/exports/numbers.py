"""A column's numbers, with either decimal mark and any grouping of thousands."""

import re
from collections.abc import Iterable
from typing import Literal
from unicodedata import normalize

TimeUnit = Literal["seconds", "minutes", "hours"]

PER_HOUR: dict[TimeUnit, int] = {"seconds": 3600, "minutes": 60, "hours": 1}
_SPACING = re.compile(r"(?<=\d)[\s'’](?=\d{3}\b)")
_PLAIN = re.compile(r"\+?(?:\d{1,15}(?:[.,]\d*)?|[.,]\d+)(?:[eE][+-]?\d\d?)?")
_GROUPED = re.compile(r"[1-9]\d{0,2}([.,])\d{3}(?:\1\d{3}){0,3}(?:(?!\1)[.,]\d*)?")
# Days and weeks are left out: their length is a setting of the site.
_DURATION = re.compile(
    r"(?:(\d{1,6}(?:[.,]\d+)?) ?h)? ?(?:(\d{1,6}) ?m(?:in)?)? ?(?:(\d{1,15}) ?s)?", re.IGNORECASE
)


def parse_numbers(texts: Iterable[str], *, whole: bool = False) -> dict[str, float]:
    """The value of each text that is a number, zero or more.

    1,800 is in the thousands where `whole` numbers are expected, unless other values show that
    its mark is the decimal one. Otherwise it is under two: no ticket has a thousand points.
    """
    distinct = set(texts)
    values = {text: float(text) for text in distinct if text.isdecimal() and len(text) <= 15}
    compact = {text: _SPACING.sub("", normalize("NFKC", text)) for text in distinct - values.keys()}
    plain = {number for number in compact.values() if _PLAIN.fullmatch(number)}
    decimal_marks = {m for n in plain if not _GROUPED.fullmatch(n) for m in ".," if m in n}
    for text, number in compact.items():
        grouped = _GROUPED.fullmatch(number)
        if grouped and (number not in plain or (whole and grouped[1] not in decimal_marks)):
            values[text] = float(number.replace(grouped[1], "").replace(",", "."))
        elif number in plain:
            values[text] = float(number.replace(",", "."))
    return values


def parse_hours(texts: Iterable[str], unit: TimeUnit) -> dict[str, float]:
    """The hours of each text that is a number of `unit`, or a duration such as 3h 30m."""
    distinct = set(texts)
    numbers = parse_numbers(distinct, whole=unit != "hours")
    hours = {text: number / PER_HOUR[unit] for text, number in numbers.items()}
    for text in distinct - numbers.keys():
        if text and (duration := _DURATION.fullmatch(text)):
            h, m, s = (float(part.replace(",", ".")) for part in duration.groups("0"))
            hours[text] = h + m / 60 + s / 3600
    return hours
