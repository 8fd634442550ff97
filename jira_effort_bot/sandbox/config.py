"""The .env and effort-bot.toml that point the bot at a site."""

from pathlib import Path

import tomlkit

from jira_effort_bot.errors import InputError
from jira_effort_bot.sandbox.site import OUTPUT_FIELD, Site

_MARK = "# Written by `jira-effort-bot sandbox`, which overwrites a file that has this first line."


def variables(site: Site, url: str, user: str = "bot") -> dict[str, str]:
    account = site.users[user]
    email = account.email if site.cloud else ""
    return {"JIRA_URL": url, "JIRA_EMAIL": email, "JIRA_API_TOKEN": account.token}


def settings_text(site: Site, people: Path | None = None) -> str:
    """A team for each board with sprints. It learns hours where the board estimates in time."""
    fields = {"output": OUTPUT_FIELD}
    names = {field.name for field in site.fields.values()}
    fields |= {name.lower(): name for name in ("Area", "Activity") if name in names}
    teams = [
        {
            "name": board.name.removesuffix(" board"),
            "board": board.id,
            "target": "hours" if board.estimation == "timeoriginalestimate" else "points",
            "fields": fields,
        }
        for board in site.boards.values()
        if board.has_sprints
    ]
    shared = {"people_file": str(people.resolve())} if people else {}
    return tomlkit.dumps({**shared, "teams": teams})


def write_config(
    folder: Path, site: Site, url: str, user: str = "bot", people: Path | None = None
) -> None:
    env = "".join(f"{name}={value}\n" for name, value in variables(site, url, user).items())
    files = {folder / "effort-bot.toml": settings_text(site, people), folder / ".env": env}
    for path in files:
        if path.exists() and not path.read_bytes().startswith(_MARK.encode()):
            raise InputError(
                f"{path} exists, and the sandbox did not write it. Name another folder."
            )
    folder.mkdir(parents=True, exist_ok=True)
    for path, text in files.items():
        # Whoever waits for the file never reads half of it.
        draft = path.with_name(f"{path.name}.new")
        draft.touch(0o600 if path.name == ".env" else 0o666)
        draft.write_text(f"{_MARK}\n{text}", encoding="utf-8")
        draft.replace(path)
