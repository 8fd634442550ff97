"""Jira's ways of writing a time."""

from datetime import datetime


def parse_time(value: str | float) -> float:
    """Epoch seconds from an ISO time, or from epoch seconds or milliseconds."""
    if isinstance(value, str) and not value.isdecimal():
        return datetime.fromisoformat(value).timestamp()
    number = float(value)
    return number / 1000 if number > 1e11 else number


def parse_moment(value: str | None) -> int | None:
    return int(parse_time(value)) if value else None
