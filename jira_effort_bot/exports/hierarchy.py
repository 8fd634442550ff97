"""Each ticket's id, parent and level."""

import re
import zlib
from collections.abc import Sequence
from itertools import chain

from msgspec import Struct

from jira_effort_bot.exports.numbers import parse_numbers
from jira_effort_bot.exports.rows import Row
from jira_effort_bot.exports.words import BLANKS, LEVELS, fold
from jira_effort_bot.tickets import Level

_KEY = re.compile(r"(.+)-(\d{1,15})")


class Place(Struct, gc=False):
    id: int
    parent: int | None
    level: Level


def place_tickets(rows: Sequence[Row]) -> list[Place]:
    ids = _unique_ids(rows)
    by_key = {row.key: row for row in rows}
    by_id = {row.id: row for row in rows}
    by_project_and_id = {(row.project, row.id): row for row in rows}
    references = [_references(row) for row in rows]
    numbers = parse_numbers(chain.from_iterable(references), whole=True)

    def find(row: Row, names: list[str]) -> Row | None:
        for name in names:
            if id := numbers.get(name):
                found = by_project_and_id.get((row.project, id)) or by_id.get(id)
            else:
                found = by_key.get(name)
            if found and found is not row:
                return found
        return None

    parents = list(map(find, rows, references))
    # A site can rename its epics. They are still what stories and tasks have for a parent.
    epic_types = {
        parent.type
        for row, parent in zip(rows, parents, strict=True)
        if parent and not row.parent_id and _named_level(row) == "standard"
        if parent.type and _named_level(parent) is None
    }
    places = []
    for row, names, parent in zip(rows, references, parents, strict=True):
        absent = int(numbers.get(names[0]) or _id_from_key(names[0])) if names else None
        parent_id = ids[parent.key] if parent else absent
        places.append(Place(ids[row.key], parent_id, _level(row, parent, epic_types)))
    return places


def _references(row: Row) -> list[str]:
    """The ids and keys by which it names its parent."""
    named = filter(None, (row.parent_id, row.parent, row.parent_key, row.epic))
    return [text.upper() for text in named if text.casefold() not in BLANKS]


def _named_level(row: Row) -> Level | None:
    return LEVELS.get(fold(row.type))


def _level(row: Row, parent: Row | None, epic_types: set[str]) -> Level:
    named = "epic" if row.type in epic_types else _named_level(row)
    if named in ("epic", "subtask"):
        return named
    if parent is None:
        # Only sub-tasks have a Parent id, while Parent is also the epic of a story.
        return "subtask" if row.parent_id.casefold() not in BLANKS else "standard"
    under_epic = parent.type in epic_types or _named_level(parent) == "epic"
    # With no types to go by, a Parent may as well be an epic.
    is_part = row.parent_id or ((row.parent or row.parent_key) and parent.type)
    return "subtask" if is_part and not under_epic else "standard"


def _unique_ids(rows: Sequence[Row]) -> dict[str, int]:
    """By key: the export's id or, where there is none or it is taken, one made from the key."""
    ids: dict[str, int] = {}
    taken: set[int] = set()
    for row in sorted(rows, key=lambda row: not row.id):
        id = int(row.id) if row.id and row.id not in taken else _id_from_key(row.key)
        while id in taken:
            id += 1
        ids[row.key] = id
        taken.add(id)
    return ids


def _id_from_key(key: str) -> int:
    """Far above Jira's own ids, exact as a float, and in the order of a project's keys."""
    parts = _KEY.fullmatch(key)
    project, number = (parts[1], int(parts[2])) if parts else ("", zlib.crc32(key.encode()))
    return (zlib.crc32(project.encode()) % 90_000 + 10_000) * 10**10 + number
