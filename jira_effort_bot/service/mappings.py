"""A team's field mappings as drop-downs: what each offers, and saving what was chosen."""

import re
import threading
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import tomlkit
from msgspec import structs

from jira_effort_bot.credentials import Credentials
from jira_effort_bot.errors import InputError
from jira_effort_bot.job.records import digest
from jira_effort_bot.settings import Settings, Team, parse_settings
from jira_effort_bot.setup.board_view import BoardView
from jira_effort_bot.setup.checks import check_mapping, check_writable, field_type, view_of
from jira_effort_bot.setup.findings import Finding, exit_code
from jira_effort_bot.setup.settings_file import TeamTable, edit_teams, save_settings, spelling
from jira_effort_bot.tracker import fields as jira_fields
from jira_effort_bot.tracker.client import Client
from jira_effort_bot.tracker.fields import OUTPUT_ROLES, Field

LABELS = {
    "output": "Suggestion",
    "low": "Low end of the range",
    "high": "High end of the range",
    "risk": "Overrun risk",
    "points": "Story points",
    "area": "Area",
    "activity": "Activity",
    "extra": "Further predictor",
}
LONGEST_WAIT = 20  # someone is waiting for the page

_saving = threading.Lock()


@dataclass(frozen=True)
class Slot:
    """One drop-down."""

    name: str  # in the form
    setting: str
    project: str  # where the setting has a field for each project
    label: str
    written: str  # as in the settings
    value: str  # the field's id, or what is written where that names no single field
    options: dict[str, str]  # labels by value


@contextmanager
def look_at(settings: Settings, credentials: Credentials, team: Team) -> Iterator[BoardView]:
    brief = structs.replace(settings, retries=0, timeout=min(settings.timeout, LONGEST_WAIT))
    with Client(credentials, brief) as client:
        yield view_of(client, team)


def version(team: Team) -> str:
    return digest(team.fields)


def slots(view: BoardView, team: Team) -> list[Slot]:
    """One for each field that is mapped or could be, and a spare one for a further predictor."""
    found: list[Slot] = []
    for setting, label in LABELS.items():
        choice = getattr(team.fields, setting)
        if setting == "extra":
            places = [("", name, f"{label} {n}") for n, name in enumerate((*choice, ""), 1)]
        elif isinstance(choice, dict):
            places = [(key, name, f"{label} in {key}") for key, name in choice.items()]
        else:
            places = [("", choice, label)]
        blank = "The board's own" if setting == "points" else "None"
        offered = {"": blank} | {f.id: _label(f) for f in _suitable(view, setting)}
        for project, written, title in places:
            meant = jira_fields.named(view.fields, written, view.board) if written else []
            if len(meant) == 1:
                value, shown = meant[0].id, _label(meant[0])
            else:
                value, shown = written, f"{written} ({'ambiguous' if meant else 'not found'})"
            options = offered if value in offered else {value: shown} | offered
            name = f"{setting}-{sum(slot.setting == setting for slot in found)}"
            found.append(Slot(name, setting, project, title, written, value, options))
    return found


def save(config: Path, view: BoardView, team: Team, form: Mapping[str, str]) -> list[Finding]:
    """Saves unless a finding is a failure. What was not changed keeps its spelling."""
    if form.get("version") != version(team):
        raise InputError("The mappings have changed since this form was opened. Open it again.")
    offered = slots(view, team)
    chosen = {slot.name: form.get(slot.name, slot.value) for slot in offered}
    changed = [slot for slot in offered if chosen[slot.name] != slot.value]
    names = _names(view.fields)

    def name(slot: Slot) -> str:
        return names.get(chosen[slot.name], chosen[slot.name]) if slot in changed else slot.written

    def change(table: TeamTable) -> None:
        for slot in changed:
            if (key := spelling(table, "fields")) not in table:
                table[key] = tomlkit.table()
            fields, setting = table[key], spelling(table[key], slot.setting)
            if slot.setting == "extra":
                fields[setting] = [name(s) for s in offered if s.setting == "extra" and name(s)]
            elif slot.project:
                project = next(k for k in fields[setting] if k.strip().upper() == slot.project)
                fields[setting][project] = name(slot)
            else:
                fields[setting] = name(slot)

    drafted = parse_settings(edit_teams(config, [team.board], change), config)
    (draft,) = drafted.select((team.name,))
    findings = check_mapping(view, draft)
    if not exit_code(findings) and any(slot.setting in OUTPUT_ROLES for slot in changed):
        findings += check_writable(view, draft)
    if changed and not exit_code(findings):
        with _saving:  # and read again, to keep what others saved during the checks
            save_settings(config, edit_teams(config, [team.board], change))
    return findings


def _suitable(view: BoardView, setting: str) -> list[Field]:
    def suits(field: Field) -> bool:
        if setting in OUTPUT_ROLES:
            estimate = jira_fields.is_team_estimate(field, view.board)
            return field.custom_type == jira_fields.NUMBER_TYPE and not estimate
        if setting == "points":
            return field.type == "number" and bool(field.custom_type)
        outcome = field.id in jira_fields.OUTCOME_FIELDS
        return not outcome and field.custom_type != jira_fields.SPRINT_TYPE

    return sorted(filter(suits, view.fields), key=lambda field: field.name.casefold())


def _label(field: Field) -> str:
    return f"{field.name} ({field_type(field)}, {field.id})"


def _names(fields: Sequence[Field]) -> dict[str, str]:
    """By id, the display names that can stand in the settings and mean only that field."""
    uses = Counter(text.strip().casefold() for f in fields for text in {f.name, f.id})
    plain = (f for f in fields if not re.search(r"^\W*\d+\W*$|^cf\[|^customfield_", f.name, re.I))
    return {field.id: field.name for field in plain if uses[field.name.strip().casefold()] == 1}
