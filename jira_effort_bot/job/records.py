"""The record: the issue property in which Jira, not the store, holds what the bot wrote."""

import hashlib
from typing import Any

import msgspec
from msgspec import Struct

from jira_effort_bot.tickets import Case, Target

OPT_OUT_LABEL = "no-effort-bot"
TOLERANCE = 0.002  # Jira may round to three decimals; the bot sends two


class First(Struct, frozen=True):
    """A ticket's suggestion as first made, which is the one that gets scored."""

    target: Target
    value: float
    low: float
    high: float
    scored: bool  # made before work started


class Draft(Struct, frozen=True):
    """A comment that is still to be posted or edited. Its rows come from the cited tickets."""

    head: tuple[str, ...]
    rows: tuple[int, ...]
    used: int
    foot: tuple[str, ...]


class Record(Struct, frozen=True, kw_only=True, omit_defaults=True):
    issue: int
    board: int
    sprint: int
    values: dict[str, float | None]  # as written, by field id
    first: First
    inputs: str
    cited: dict[int, str] = {}  # each ticket that the comment may name, with its key there
    draft: Draft | None = None
    comment: int | None = None
    author: str = ""  # the account that posted the comment, or was about to
    hands_off: bool = False  # a person has edited or deleted the comment


def parse_record(value: Any) -> Record | None:
    """Anyone who can edit the ticket can alter the property; what is unreadable is no record."""
    try:
        return msgspec.convert(value, Record, str_keys=True)
    except msgspec.ValidationError:
        return None


def same_value(a: float | None, b: float | None) -> bool:
    return a == b if a is None or b is None else abs(a - b) < TOLERANCE


def is_persons(field: str, value: float | None, record: Record | None, ticket: int) -> bool:
    """A value that differs from the record is a person's. On a clone, an empty one is nobody's."""
    if record is None or (record.issue != ticket and value is None):
        return value is not None
    return not same_value(value, record.values.get(field))


def digest(*parts: object) -> str:
    return hashlib.sha256(msgspec.json.encode(parts, order="sorted")).hexdigest()[:16]


def inputs_digest(case: Case, target: Target, fields: dict[str, str]) -> str:
    """Of the ticket's own inputs. A change of assignee alone edits no comment."""
    text = (case.summary, case.description, case.components, case.labels)
    kinds = (case.project, case.type, case.priority, case.area, case.activity, case.extras)
    return digest(text, kinds, case.estimate, case.points, target, fields)
