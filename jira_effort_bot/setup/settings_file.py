"""Changing effort-bot.toml: comments are kept, and the file is replaced whole or not at all."""

import os
import shutil
import tempfile
from collections.abc import Callable, Collection, MutableMapping
from pathlib import Path
from typing import Any

import tomlkit

from jira_effort_bot.settings import parse_settings, read_settings_text, setting_name

TeamTable = MutableMapping[str, Any]


def edit_teams(path: Path, boards: Collection[int], change: Callable[[TeamTable], None]) -> str:
    """The file's text after `change` to those teams' tables. It is validated, but not saved."""
    text = read_settings_text(path)
    document: Any = tomlkit.parse(text)
    tables = document[spelling(document, "teams")]
    for team, table in zip(parse_settings(text, path).teams, tables, strict=True):
        if team.board in boards:
            change(table)
    edited = tomlkit.dumps(document)
    parse_settings(edited, path)
    return edited


def spelling(table: TeamTable, setting: str) -> str:
    """The key as the file spells it."""
    return next((key for key in table if setting_name(key) == setting), setting)


def save_settings(path: Path, text: str) -> None:
    path = path.resolve()
    handle, name = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.")
    draft = Path(name)
    try:
        with os.fdopen(handle, "w", encoding="utf-8") as file:
            file.write(text)
            file.flush()
            os.fsync(file.fileno())
        if path.exists():
            shutil.copymode(path, draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def present_text(path: Path) -> str:
    return read_settings_text(path) if path.exists() else ""


def append_team(path: Path, head: str, team: str, ca_bundle: str) -> None:
    """Add a team's text to the file, which gets `head` if it is new or empty."""
    text = (present_text(path).strip() or head.strip()) + "\n"
    if ca_bundle:
        document: Any = tomlkit.parse(text)
        document[spelling(document, "ca_bundle")] = ca_bundle
        text = tomlkit.dumps(document)
    parse_settings(text + team, path)
    path.touch()  # so that a new file has the usual permissions
    save_settings(path, text + team)


def stop_writing(path: Path, boards: Collection[int]) -> None:
    def silence(table: TeamTable) -> None:
        table[spelling(table, "suggest")] = "never"

    if boards:
        save_settings(path, edit_teams(path, boards, silence))
