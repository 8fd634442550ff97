"""Typed settings from effort-bot.toml. Unknown keys are errors."""

import difflib
import re
import tomllib
from pathlib import Path
from typing import Annotated, Literal
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import msgspec
from msgspec import Meta, Struct, field

from jira_effort_bot.errors import InputError
from jira_effort_bot.tickets import Method, Target

DROPPED_RESOLUTIONS = (
    "Won't Do",
    "Won't Fix",
    "Duplicate",
    "Cannot Reproduce",
    "Works as Designed",
    "Invalid",
    "Deferred",
    "Obsolete",
    "Declined",
    "Rejected",
)
# One field for the whole team, or one for each project key.
FieldChoice = str | dict[str, str]


class Table(Struct, frozen=True, forbid_unknown_fields=True):
    pass


class Fields(Table, frozen=True, kw_only=True):
    """Jira fields, each by display name or id."""

    output: FieldChoice = "Suggested effort"
    low: FieldChoice = ""
    high: FieldChoice = ""
    risk: FieldChoice = ""
    points: FieldChoice = ""
    area: str = ""
    activity: str = ""
    extra: tuple[str, ...] = ()


class Profiles(Table, frozen=True, kw_only=True):
    """Where roles and seniority come from. Each table maps a name in Jira to a value."""

    role_groups: dict[str, str] = {}
    seniority_groups: dict[str, str] = {}
    role_project_roles: dict[str, str] = {}
    seniority_project_roles: dict[str, str] = {}
    user_property: str = ""


class Learning(Table, frozen=True, kw_only=True):
    """The part of a team's settings that decides what is learned."""

    target: Target = "hours"
    method: Method = "knn"
    level: Literal["standard", "subtask"] = "standard"
    people: bool = True
    dropped_resolutions: tuple[str, ...] = DROPPED_RESOLUTIONS


class Team(Learning, frozen=True, kw_only=True):
    name: Annotated[str, Meta(min_length=1)]
    board: Annotated[int, Meta(gt=0)]
    suggest: Literal["when-planned", "after-estimate", "never"] = "when-planned"
    future_sprints: Annotated[int, Meta(ge=0)] = 1
    comments: bool = True
    comment_role: str = ""
    max_writes: Annotated[int, Meta(gt=0)] = 500
    fields: Fields = field(default_factory=Fields)
    profiles: Profiles = field(default_factory=Profiles)


class Settings(Table, frozen=True, kw_only=True):
    """After `load_settings`, the file names in here no longer depend on the current folder."""

    schedule: str = "0 2 * * *"
    timezone: str = "UTC"
    look_minutes: Annotated[float, Meta(ge=0)] = 5
    store: str = "effort-bot.db"
    people_file: str = ""
    concurrency: Annotated[int, Meta(ge=1, le=32)] = 8
    timeout: Annotated[float, Meta(gt=0)] = 60
    retries: Annotated[int, Meta(ge=0, le=20)] = 5
    ca_bundle: str = ""
    log_format: Literal["text", "json"] = "text"
    host: str = "127.0.0.1"
    port: Annotated[int, Meta(ge=0, le=65535)] = 8080
    teams: tuple[Team, ...] = ()

    def select(self, names: tuple[str, ...]) -> tuple[Team, ...]:
        """The named teams in the file's order, or all of them."""
        known = {team.name.casefold() for team in self.teams}
        for name in names:
            if name.casefold() not in known:
                listed = ", ".join(team.name for team in self.teams)
                raise InputError(f'No team is called "{name}". The teams are: {listed}.')
        wanted = {name.casefold() for name in names} or known
        return tuple(team for team in self.teams if team.name.casefold() in wanted)


def load_settings(path: Path) -> Settings:
    return parse_settings(read_settings_text(path), path)


def read_settings_text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except FileNotFoundError:
        raise InputError(
            f"{path} does not exist. Make it with `jira-effort-bot init`, "
            "or name another file with --config."
        ) from None
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None


def parse_settings(text: str, path: Path) -> Settings:
    """Validate `text` as the content of `path`."""
    try:
        settings = msgspec.convert(tomllib.loads(text), Settings)
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path} is not valid TOML: {error}.") from None
    except msgspec.ValidationError as error:
        raise InputError(f"{path}: {_explain(str(error))}") from None
    if problem := _cross_check(settings):
        raise InputError(f"{path}: {problem}")
    folder = path.resolve().parent
    people_file = settings.people_file or ("people.csv" if (folder / "people.csv").exists() else "")
    files = {"store": settings.store, "people_file": people_file, "ca_bundle": settings.ca_bundle}
    return msgspec.structs.replace(
        settings,
        **{key: str(folder / Path(name).expanduser()) for key, name in files.items() if name},
    )


def _cross_check(settings: Settings) -> str | None:
    if not settings.teams:
        return "there is no [[teams]] table. Add one for each board, with a name and a board id."
    if not settings.store:
        return "`store` is empty. Name a file, or remove the line."
    try:
        ZoneInfo(settings.timezone)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        return f'timezone "{settings.timezone}" is unknown. Use a name such as "Europe/Berlin".'
    for key in ("name", "board"):
        values = [str(getattr(team, key)).casefold() for team in settings.teams]
        if repeated := next((value for value in values if values.count(value) > 1), None):
            return f'two teams have the {key} "{repeated}". Each team needs its own.'
    return None


def _explain(message: str) -> str:
    """Turn msgspec's account of a mismatch into advice."""
    message, _, place = message.partition(" - at `$.")
    place = place.rstrip("`")
    names = re.sub(r"\[.*?]", "", place).split(".")
    place = re.sub(r"teams\[(\d+)]\.?", lambda m: f"team {int(m[1]) + 1} ", place).strip()
    tables: dict[str, type[Struct]] = {
        "": Settings,
        "teams": Team,
        "fields": Fields,
        "profiles": Profiles,
    }
    where = f" in {place}" if place else ""
    if unknown := re.search(r"unknown field `(.*)`", message, re.DOTALL):
        key = unknown[1]
        home = next((name for name, t in tables.items() if key in t.__struct_fields__), None)
        known = tables[names[-1]].__struct_fields__
        if home is not None:
            header = {"": "the top, above the first [[teams]]", "teams": "a [[teams]] table"}
            hint = f"It belongs in {header.get(home, f'[teams.{home}]')}."
        elif near := difflib.get_close_matches(key.lower(), known, n=1):
            hint = f"Did you mean `{near[0]}`?"
        else:
            hint = f"The settings there are: {', '.join(known)}."
        return f"unknown setting `{key}`{where}. {hint}"
    if message.startswith("Invalid enum value"):
        kinds = {f.name: f.type for t in tables.values() for f in msgspec.structs.fields(t)}
        choices = ", ".join(f'"{choice}"' for choice in kinds[names[-1]].__args__)
        return f"{place} cannot be {message.removeprefix('Invalid enum value ')}. Use {choices}."
    return f"{message.replace('`object`', 'a table').replace('Object', 'A table is')}{where}."
