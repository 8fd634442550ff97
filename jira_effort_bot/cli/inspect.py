import click

from jira_effort_bot.cli.common import json_option, main, print_json
from jira_effort_bot.cli.export_options import ExportArguments, export_options, load_export


@main.command()
@export_options()
@json_option
def inspect(exports: ExportArguments, as_json: bool) -> None:
    """Show what was understood of Jira exports, and what was left out and why."""
    from jira_effort_bot.reports.inspection import describe, inspect_export

    found = inspect_export(load_export(exports))
    if as_json:
        print_json(found)
    else:
        click.echo("\n".join(describe(found)))
