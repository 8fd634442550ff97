"""The site's clock, and the ways in which Jira writes times. Times are epoch milliseconds."""

import time
from functools import cache

HOUR = 3_600_000
DAY = 24 * HOUR


class Clock:
    """Runs with the real clock, unless it is moved or held."""

    def __init__(self) -> None:
        self.held: int | None = None  # set it to stop the clock at that time
        self._ahead = 0

    def now(self) -> int:
        return time.time_ns() // 1_000_000 + self._ahead if self.held is None else self.held

    def advance(self, *, days: float = 0, hours: float = 0, seconds: float = 0) -> None:
        """Move it forward, or back with a negative amount."""
        step = round(days * DAY + hours * HOUR + seconds * 1000)
        self._ahead += step
        if self.held is not None:
            self.held += step


def issue_time(moment: int) -> str:
    """As on issues and comments. The offset is not UTC's, so that a reader must heed it."""
    return _stamp(moment + 2 * HOUR, "+0200")


def sprint_time(moment: int) -> str:
    return _stamp(moment, "Z")


def duration(seconds: int) -> str:
    """With Jira's default day of 8 hours and week of 5 days."""
    parts, rest = [], seconds // 60
    for unit, minutes in (("w", 2400), ("d", 480), ("h", 60), ("m", 1)):
        count, rest = divmod(rest, minutes)
        if count:
            parts.append(f"{count}{unit}")
    return " ".join(parts) or "0m"


# Hundreds of thousands of times go into one sync, and datetime takes several times as long.
_MINUTES = [f"T{minute // 60:02}:{minute % 60:02}:" for minute in range(1440)]


def _stamp(moment: int, zone: str) -> str:
    minute, rest = divmod(moment, 60_000)
    return f"{_date(minute // 1440)}{_MINUTES[minute % 1440]}{_seconds(rest)}{zone}"


@cache
def _date(day: int) -> str:
    return time.strftime("%Y-%m-%d", time.gmtime(day * 86_400))


@cache
def _seconds(milliseconds: int) -> str:
    return f"{milliseconds / 1000:06.3f}"
