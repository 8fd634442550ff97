"""`run`: the job, once."""

import sys
from pathlib import Path

import click

from jira_effort_bot.cli.common import config_option, json_option, main, print_json, team_option


@main.command()
@team_option
@click.option("--dry-run", is_flag=True, help="Print the plan, and write nothing to Jira.")
@click.option("--sweep", is_flag=True, help="List every ticket, to find those that are gone.")
@click.option("--allow-drop", is_flag=True, help="Let over half of the stored tickets go.")
@json_option
@config_option
def run(
    teams: tuple[str, ...],
    dry_run: bool,
    sweep: bool,
    allow_drop: bool,
    as_json: bool,
    config: Path,
) -> None:
    """Sync, learn, plan and write, once."""
    import signal
    import threading

    from jira_effort_bot.cli.logs import start_logging
    from jira_effort_bot.credentials import load_credentials
    from jira_effort_bot.job.run import run_job
    from jira_effort_bot.job.sync import Depth
    from jira_effort_bot.reports.terminal import describe_run
    from jira_effort_bot.service.heartbeat import send_heartbeat
    from jira_effort_bot.settings import load_settings

    settings = load_settings(config)
    start_logging(settings.log_format)
    stop = threading.Event()
    signal.signal(signal.SIGTERM, lambda *_: stop.set())
    depth = Depth(sweep=sweep or allow_drop, allow_drop=allow_drop)
    chosen = settings.select(teams)
    result = run_job(settings, load_credentials(), chosen, depth, dry_run=dry_run, stop=stop)
    if settings.log_format == "json" and not dry_run:
        from jira_effort_bot.service.runner import log_run

        for report in result.teams:
            log_run(report)
    if result.ok and not dry_run:
        send_heartbeat()
    if as_json:
        print_json(result)
    else:
        for report in result.teams:
            click.echo("\n".join(describe_run(report, dry_run=dry_run)))
    sys.exit(result.exit_code)
