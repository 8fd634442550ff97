"""`undo`: remove what the bot wrote, and only that."""

import sys
from pathlib import Path

import click

from jira_effort_bot.cli.common import config_option, main, team_option
from jira_effort_bot.errors import InputError


@main.command()
@team_option
@click.option("--yes", is_flag=True, help="Do not ask.")
@config_option
def undo(teams: tuple[str, ...], yes: bool, config: Path) -> None:
    """Stop writing, and remove what the bot wrote."""
    from msgspec import structs

    from jira_effort_bot.cli.logs import start_logging
    from jira_effort_bot.credentials import load_credentials
    from jira_effort_bot.job.session import open_session
    from jira_effort_bot.job.undo import find_written, remove_written
    from jira_effort_bot.job.wording import count
    from jira_effort_bot.settings import load_settings
    from jira_effort_bot.setup.settings_file import stop_writing

    settings = load_settings(config)
    start_logging(settings.log_format)
    chosen = settings.select(teams)
    silenced = [structs.replace(team, suggest="never") for team in chosen]
    failed = False
    with open_session(settings, load_credentials()) as session:
        for team in silenced:
            found = find_written(session, team)
            keys = ", ".join(w.key for w in found[:10]) + (" and more" if len(found) > 10 else "")
            click.echo(
                f"{team.name}: {count(sum(w.values for w in found), 'value')}, "
                f"{count(sum(w.comment for w in found), 'comment')} and "
                f"{count(len(found), 'record')} to remove{f' ({keys})' if found else ''}."
            )
        click.echo(f'What people edited stays. {config} will be set to suggest = "never".')
        if not yes and not sys.stdin.isatty():
            raise InputError("Nothing was changed. To go ahead without a terminal, add --yes.")
        if not yes:
            click.confirm("Go ahead?", abort=True, err=True)
        stop_writing(config, [team.board for team in chosen if team.suggest != "never"])
        for team in silenced:
            steps = remove_written(session, team)
            errors = [step for step in steps if step.result == "failed"]
            click.echo(f"{team.name}: cleared {count(len(steps) - len(errors), 'ticket')}.")
            for step in errors:
                click.echo(f"Error: {step.key}: {step.reason}", err=True)
            failed = failed or bool(errors)
    sys.exit(int(failed))
