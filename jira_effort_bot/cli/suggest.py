"""`suggest`: suggestions for an export's unfinished tickets."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from jira_effort_bot.cli.common import config_option, json_option, main, print_json, team_option
from jira_effort_bot.cli.export_options import ExportArguments, export_options
from jira_effort_bot.cli.learning import OUTPUT, check_outputs, load_cases, target_option

if TYPE_CHECKING:
    from jira_effort_bot.tickets import Target


@main.command()
@export_options()
@target_option
@click.option("--out", type=OUTPUT, metavar="OUT.csv", help="Write the suggestions to a file.")
@team_option
@json_option
@config_option
def suggest(
    exports: ExportArguments,
    target: "Target | None",
    out: Path | None,
    teams: tuple[str, ...],
    as_json: bool,
    config: Path,
) -> None:
    """Suggest effort for the unfinished tickets of Jira exports, with no Jira access."""
    from jira_effort_bot.reports.sheets import write_suggestions
    from jira_effort_bot.reports.suggestions import describe, suggest_unfinished

    check_outputs(exports, out)
    cases, _ = load_cases(exports, target, config, teams)
    found = suggest_unfinished(cases)
    if out:
        write_suggestions(out, found.tickets)
    if as_json:
        print_json(found)
    else:
        click.echo("\n".join(describe(found, table=not out)))
