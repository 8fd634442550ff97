"""What `backtest` and `suggest` share: the choice of history and target, and their output files."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from jira_effort_bot.cli.export_options import ExportArguments, load_export
from jira_effort_bot.errors import InputError

if TYPE_CHECKING:
    from jira_effort_bot.model.cases import Cases
    from jira_effort_bot.tickets import Target

OUTPUT = click.Path(dir_okay=False, writable=True, path_type=Path)

target_option = click.option(
    "--target",
    type=click.Choice(["hours", "points"], case_sensitive=False),
    help="What to learn.  [default: the team's setting, or what the files record]",
)


def check_outputs(exports: ExportArguments, *outputs: Path | None) -> None:
    """Before the work, so that none is lost."""
    taken = [path.resolve() for path in (*exports.files, exports.people) if path]
    for path in filter(None, outputs):
        if path.resolve() in taken:
            raise InputError(f"{path} is already in use by this command. Name another file.")
        if not path.parent.is_dir():
            raise InputError(f"{path} cannot be written: there is no folder {path.parent}.")
        taken.append(path.resolve())


def load_cases(
    exports: ExportArguments, target: "Target | None", config: Path, teams: tuple[str, ...]
) -> tuple["Cases", str]:
    """From the files, else from the store; and a title. A named team's rules hold for both."""
    from msgspec import structs

    from jira_effort_bot.job.history import stored_history
    from jira_effort_bot.job.wording import OUTCOMES
    from jira_effort_bot.model.cases import Cases
    from jira_effort_bot.model.results import better_target
    from jira_effort_bot.settings import Learning, load_settings

    rules, title = Learning(), ", ".join(path.name for path in exports.files)
    history = load_export(exports).history if exports else None
    if teams or history is None:
        settings = load_settings(config)
        team, *others = settings.select(teams)
        if others:
            names = ", ".join(other.name for other in (team, *others))
            raise InputError(f"Choose one team with --team: {names}.")
        rules, title, target = team, title or team.name, target or team.target
        history = history or stored_history(settings, team)
    if target is None:
        timed, sized = (
            len(Cases(history, Learning(target=name, people=False)).usable())
            for name in ("hours", "points")
        )
        target = better_target(timed, sized) if timed else "points" if sized else None
    cases = Cases(history, structs.replace(rules, target=target or "hours"))
    if not cases.finished():
        wanted = OUTCOMES[target] if target else "time logged or points"
        hint = " `jira-effort-bot inspect` shows what was left out and why." if exports else ""
        raise InputError(f"{title}: no finished ticket has {wanted}.{hint}")
    return cases, title
