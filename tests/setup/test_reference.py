"""docs/settings.md and .env.example, held to the code."""

import re
import tomllib
from pathlib import Path
from typing import Literal, get_args, get_origin

import msgspec
import pytest

import jira_effort_bot
from jira_effort_bot.settings import Fields, Profiles, Settings, Team, parse_settings

ROOT = Path(__file__).resolve().parents[2]
PAGE = (ROOT / "docs" / "settings.md").read_text(encoding="utf-8")
TABLES = {
    "Top level": Settings,
    "`[[teams]]`": Team,
    "`[teams.fields]`": Fields,
    "`[teams.profiles]`": Profiles,
}


def rows(heading):
    section = PAGE.partition(f"\n## {heading}\n")[2].partition("\n## ")[0]
    found = re.findall(r"^\| `(\w+)` \| (.*) \|$", section, re.MULTILINE)
    return {name: cells.split(" | ") for name, cells in found}


@pytest.mark.parametrize("heading", TABLES)
def test_every_setting_is_listed_with_its_default_and_choices(heading):
    tables = {*TABLES.values(), tuple[Team, ...]}
    fields = {f.name: f for f in msgspec.structs.fields(TABLES[heading]) if f.type not in tables}
    listed = rows(heading)
    assert listed.keys() == fields.keys()
    for name, (default, meaning) in listed.items():
        field = fields[name]
        if field.required:
            assert default == "required", name
        else:
            actual = field.default_factory() if callable(field.default_factory) else field.default
            written = tomllib.loads(f"value = {default.strip('`')}")["value"]
            assert msgspec.convert(written, field.type) == actual, name
        for choice in get_args(field.type) if get_origin(field.type) is Literal else ():
            assert f'`"{choice}"`' in meaning, name


def test_every_variable_is_listed_and_in_the_example():
    sources = Path(jira_effort_bot.__file__).parent.rglob("*.py")
    code = "".join(path.read_text(encoding="utf-8") for path in sources)
    used = set(re.findall(r'"((?:JIRA|EFFORT_BOT)_[A-Z_]+)"', code))
    example = (ROOT / ".env.example").read_text(encoding="utf-8")
    assert rows("Variables").keys() == used
    assert set(re.findall(r"^(?:# )?([A-Z_]+)=", example, re.MULTILINE)) == used


def test_the_example_is_valid(tmp_path):
    [example] = re.findall(r"```toml\n(.*?)```", PAGE, re.DOTALL)
    settings = parse_settings(example, tmp_path / "effort-bot.toml")
    assert [team.name for team in settings.teams] == ["Payments", "Web"]
