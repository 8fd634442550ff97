"""Typed settings from effort-bot.toml. Unknown keys are errors."""

import difflib
import re
import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal, get_args, get_origin
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError, available_timezones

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
_FILE_SETTINGS = ("store", "people_file", "ca_bundle")
_BACKSLASH_HINT = "Write a Windows path with forward slashes, or in single quotes."
_PLAIN_TERMS = {
    "Object missing required field": "missing setting",
    "Expected": "expected",
    "`object`": "a table",
    "`array`": "a list in [brackets]",
    "`str | object`": "a field's name or id",
    "`str` of length >= 1": "some text",
    "`str`": "text",
    "`int`": "a whole number",
    "`float`": "a number",
    "`bool`": "true or false",
}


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
    look_minutes: Annotated[float, Meta(ge=0, le=10_080)] = 5
    store: str = "effort-bot.db"
    people_file: str = ""
    concurrency: Annotated[int, Meta(ge=1, le=32)] = 16
    timeout: Annotated[float, Meta(gt=0, le=3_600)] = 60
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


def parse_settings(text: str, path: Path, *, needs_teams: bool = True) -> Settings:
    """Validate `text` as the content of `path`."""
    try:
        # Not strict, so that a number or a truth value may stand in quotes.
        settings = msgspec.convert(_tidy(tomllib.loads(text), Settings), Settings, strict=False)
    except tomllib.TOMLDecodeError as error:
        hint = _syntax_hint(text, str(error))
        raise InputError(f"{path} is not valid TOML: {error}.{hint}") from None
    except msgspec.ValidationError as error:
        raise InputError(f"{path}: {_explain(str(error))}") from None
    settings = msgspec.structs.replace(settings, timezone=_zone_name(settings.timezone, path))
    if problem := _cross_check(settings, needs_teams):
        raise InputError(f"{path}: {problem}")
    folder = path.resolve().parent
    files = {key: getattr(settings, key) for key in _FILE_SETTINGS}
    if not settings.people_file:
        beside = (file.name for file in folder.glob("[Pp]*") if file.name.lower() == "people.csv")
        files["people_file"] = max(beside, default="")
    try:
        paths = {key: str(folder / Path(name).expanduser()) for key, name in files.items() if name}
    except RuntimeError:
        raise InputError(f"{path}: a file name begins with ~ and an unknown user.") from None
    return msgspec.structs.replace(settings, **paths)


def setting_name(typed: str) -> str:
    """The setting that a key in the file stands for: `Max-Writes` is `max_writes`."""
    return re.sub(r"[\s-]+", "_", typed.strip().lower())


def _tidy(value: Any, kind: Any) -> Any:
    """Respell what has only one possible meaning as a `kind`. Validation judges the rest."""
    if isinstance(value, dict) and isinstance(kind, type) and issubclass(kind, Struct):
        kinds = {field.name: field.type for field in msgspec.structs.fields(kind)}
        table = {}
        for typed, item in value.items():
            if (key := setting_name(typed)) in table:
                raise msgspec.ValidationError(f"`{key}` is set twice, once as `{typed}`")
            table[key] = _tidy_field(item) if kind is Fields else _tidy(item, kinds.get(key))
        return table
    if isinstance(value, list) and get_origin(kind) is tuple:
        return [_tidy(item, get_args(kind)[0]) for item in value]
    if get_origin(kind) is Annotated:
        return _tidy(value, get_args(kind)[0])
    if isinstance(value, str) and get_origin(kind) is Literal:
        return next((c for c in get_args(kind) if setting_name(c) == setting_name(value)), value)
    if type(value) is int and kind is str:
        return str(value)
    return value.strip() if isinstance(value, str) else value


def _tidy_field(value: Any) -> Any:
    """A Jira field, with an id in the form that Jira's API uses; or a list or table of fields."""
    if isinstance(value, dict):
        return {project.strip().upper(): _tidy_field(item) for project, item in value.items()}
    if isinstance(value, list):
        return [_tidy_field(item) for item in value]
    if type(value) not in (int, str):
        return value
    name = str(value).strip()
    id = re.fullmatch(r"(?:customfield_)?(\d+)|cf\[(\d+)]", name, re.IGNORECASE)
    return f"customfield_{id[1] or id[2]}" if id else name


def _zone_name(typed: str, path: Path) -> str:
    try:
        return ZoneInfo(typed).key
    except (ZoneInfoNotFoundError, ValueError, OSError):
        for name in available_timezones():
            if setting_name(name) == setting_name(typed):
                return name
    raise InputError(f'{path}: timezone "{typed}" is unknown. Use a name such as "Europe/Berlin".')


def _syntax_hint(text: str, error: str) -> str:
    """What is most often wrong with a line like the one that tomllib stopped at."""
    number = re.search(r"at line (\d+)", error)
    line = text.split("\n")[int(number[1]) - 1] if number else ""
    for pattern, hint in (
        ("[“”„‘’]", 'Use straight quotes (") in place of curly ones.'),
        (r"[\xa0\u200b\ufeff]", "That line has an invisible character. Type it again."),
        (r"\\", _BACKSLASH_HINT),
        (r"(?i)=\s*(true|false|yes|no|on|off)\s*(#|$)", "Write true or false, in lower case."),
        (r"""=\s*[^\s"'\[{]""", "Text goes in quotes, and a decimal mark is a point."),
    ):
        if re.search(pattern, line) and "overwrite" not in error:
            return f" {hint}"
    return ""


def _cross_check(settings: Settings, needs_teams: bool) -> str | None:
    if needs_teams and not settings.teams:
        return "there is no [[teams]] table. Add one for each board, with a name and a board id."
    if not settings.store:
        return "`store` is empty. Name a file, or remove the line."
    for key in _FILE_SETTINGS:
        if re.search(r"[\x00-\x1f]", getattr(settings, key)):
            return f"`{key}` has a control character, as from \\n or \\t. {_BACKSLASH_HINT}"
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
        if re.search("^jira|url|mail|token|password", key):
            hint = "Jira's address and login go in .env: JIRA_URL, JIRA_EMAIL and JIRA_API_TOKEN."
        elif home is not None:
            header = {"": "the top, above the first [[teams]]", "teams": "a [[teams]] table"}
            hint = f"It belongs in {header.get(home, f'[teams.{home}]')}."
        elif near := difflib.get_close_matches(key, known, n=1):
            hint = f"Did you mean `{near[0]}`?"
        else:
            hint = f"The settings there are: {', '.join(known)}."
        return f"unknown setting `{key}`{where}. {hint}"
    if message.startswith("Invalid enum value"):
        kinds = {f.name: f.type for t in tables.values() for f in msgspec.structs.fields(t)}
        choices = ", ".join(f'"{choice}"' for choice in kinds[names[-1]].__args__)
        return f"{place} cannot be {message.removeprefix('Invalid enum value ')}. Use {choices}."
    if names == ["teams"] and message.startswith("Expected `array`"):
        return "each team needs a [[teams]] table, with double brackets."
    for term, plain in _PLAIN_TERMS.items():
        message = message.replace(term, plain)
    return f"{message}{where}."
