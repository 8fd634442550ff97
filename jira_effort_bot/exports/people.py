"""people.csv: what a team states about its people. No message shows a value from it."""

import difflib
from pathlib import Path
from typing import Any

from jira_effort_bot.errors import InputError
from jira_effort_bot.exports.numbers import parse_numbers
from jira_effort_bot.exports.table import read_table
from jira_effort_bot.exports.words import BLANKS, fold
from jira_effort_bot.tickets import Profile

COLUMNS = ("person", *Profile.__struct_fields__)
_BY_HEADER = {fold(name): name for name in COLUMNS} | {
    fold("number of projects"): "projects",
    fold("estimation competence"): "competence",
}
_LIMITS = {"total_experience": 80, "company_experience": 80, "projects": 10_000, "competence": 1}


def read_people(path: Path, encoding: str = "") -> dict[str, Profile]:
    """Profiles by case-folded person. An empty cell overrides nothing."""
    table = read_table(path, lambda row: sum(fold(cell) in _BY_HEADER for cell in row), encoding)
    columns = _find_columns(table.header, path)
    profiles: dict[str, Profile] = {}
    lines: dict[str, int] = {}
    for line, row in table.rows:
        place = f"{path}, line {line}"
        if len(row) > len(table.header):
            raise InputError(f"{place} has more cells than the header. Quote any that has a comma.")
        cells = {name: row[index].strip() for name, index in columns.items()}
        person = cells.pop("person").casefold()
        values = {
            name: _value(name, text, place)
            for name, text in cells.items()
            if text.casefold() not in BLANKS
        }
        if not values:
            continue
        if not person:
            raise InputError(f"{place}, column person: it is empty.")
        profile = Profile(**values)
        if profiles.setdefault(person, profile) != profile:
            raise InputError(f"{place}, column person: line {lines[person]} has the same person.")
        lines.setdefault(person, line)
    return profiles


def _find_columns(header: list[str], path: Path) -> dict[str, int]:
    listed = f"The columns are: {', '.join(COLUMNS)}."
    names = [_BY_HEADER.get(fold(cell)) for cell in header]
    if "person" not in names:
        raise InputError(f"{path} has no `person` column in its header. {listed}")
    for index, (cell, name) in enumerate(zip(header, names, strict=True)):
        if name and names.index(name) != index:
            raise InputError(f"{path} has the column `{name}` twice.")
        # Other columns are the team's own notes, unless they look like a slip.
        near = [] if name else difflib.get_close_matches(fold(cell), _BY_HEADER, n=1, cutoff=0.75)
        if near and _BY_HEADER[near[0]] not in names:
            raise InputError(
                f'{path}: the column "{cell}" is unknown. Did you mean `{_BY_HEADER[near[0]]}`?'
            )
    if not any(name and name != "person" for name in names):
        raise InputError(f"{path} has none of the columns that describe a person. {listed}")
    return {name: index for index, name in enumerate(names) if name}


def _value(name: str, text: str, place: str) -> Any:
    if name not in _LIMITS:
        return text
    percent = name == "competence" and text.endswith("%")
    digits = text.removesuffix("%").strip() if percent else text
    number = parse_numbers([digits]).get(digits)
    if number is not None and percent:
        number /= 100
    if number is None or number > _LIMITS[name]:
        raise InputError(f"{place}, column {name}: use a number from 0 to {_LIMITS[name]:,}.")
    return number
