"""`backtest`: how the suggestions would have done on a team's own history."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from jira_effort_bot.cli.common import config_option, json_option, main, print_json, team_option
from jira_effort_bot.cli.export_options import ExportArguments, export_options
from jira_effort_bot.cli.learning import OUTPUT, check_outputs, load_cases, target_option

if TYPE_CHECKING:
    from jira_effort_bot.tickets import Target


@main.command()
@export_options(required=False)
@target_option
@click.option("--last", type=click.IntRange(1), metavar="N", help="Score only the last N sprints.")
@click.option("--predictions", type=OUTPUT, metavar="OUT.csv", help="Write each ticket's figures.")
@click.option("--report", type=OUTPUT, metavar="OUT.html", help="Write a page with charts.")
@team_option
@json_option
@config_option
def backtest(
    exports: ExportArguments,
    target: "Target | None",
    last: int | None,
    predictions: Path | None,
    report: Path | None,
    teams: tuple[str, ...],
    as_json: bool,
    config: Path,
) -> None:
    """Replay history sprint by sprint: the exports, or else the synced store."""
    from rich.console import Console
    from rich.progress import track

    from jira_effort_bot.model.backtest import by_sprint, replay
    from jira_effort_bot.model.importance import importance
    from jira_effort_bot.model.scores import score
    from jira_effort_bot.reports.accuracy import describe
    from jira_effort_bot.reports.html import render
    from jira_effort_bot.reports.sheets import write_predictions

    check_outputs(exports, predictions, report)
    cases, title = load_cases(exports, target, config, teams)
    finished, learning = cases.finished(), (cases.rules.target, cases.rules.method)
    sprints = by_sprint(finished)[-(last or 0) :]
    console = Console(stderr=True)
    steps = track(
        replay(finished, sprints, *learning),
        "Replaying sprints",
        len(sprints),
        console=console,
        transient=True,
        disable=not console.is_terminal,
    )
    replayed = list(steps)
    scores = score(replayed, cases.history.sprints, *learning)
    if predictions:
        write_predictions(predictions, replayed, cases.history.sprints)
    if report:
        report.write_text(render(scores, importance(finished, *learning), title), encoding="utf-8")
    if as_json:
        print_json(scores)
    else:
        click.echo("\n\n".join(describe(scores)))
