"""`explain`: one ticket's suggestion and its neighbours."""

from pathlib import Path

import click

from jira_effort_bot.cli.common import config_option, json_option, main, print_json, team_option


@main.command()
@click.argument("key")
@click.option(
    "--top",
    default=10,
    type=click.IntRange(1),
    help="How many neighbours to list.",
    show_default=True,
)
@team_option
@json_option
@config_option
def explain(key: str, top: int, teams: tuple[str, ...], as_json: bool, config: Path) -> None:
    """Show one ticket's suggestion and its neighbours."""
    from jira_effort_bot.cli.logs import start_logging
    from jira_effort_bot.credentials import load_credentials
    from jira_effort_bot.job.explain import explain_ticket
    from jira_effort_bot.job.session import open_session
    from jira_effort_bot.reports.terminal import describe_explanation
    from jira_effort_bot.settings import load_settings

    settings = load_settings(config)
    start_logging(settings.log_format)
    with open_session(settings, load_credentials()) as session:
        found = explain_ticket(session, settings.select(teams), key)
    if as_json:
        print_json(found)
    else:
        click.echo("\n".join(describe_explanation(found, top)))
