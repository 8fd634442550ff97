"""`status`: what the store says about each team."""

from pathlib import Path

import click

from jira_effort_bot.cli.common import config_option, json_option, main, print_json, team_option


@main.command()
@team_option
@json_option
@config_option
def status(teams: tuple[str, ...], as_json: bool, config: Path) -> None:
    """Show last runs, forecasts and the track record."""
    from jira_effort_bot.job.status import read_status
    from jira_effort_bot.reports.terminal import describe_status
    from jira_effort_bot.settings import load_settings

    settings = load_settings(config)
    found = read_status(settings, settings.select(teams))
    if as_json:
        print_json({"teams": found})
    else:
        click.echo("\n\n".join("\n".join(describe_status(t, settings.timezone)) for t in found))
