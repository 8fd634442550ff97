"""`demo`: the real job against the stand-in Jira, in a folder that is then removed."""

import sys
from contextlib import suppress
from pathlib import Path

import click

from jira_effort_bot.cli.common import main
from jira_effort_bot.cli.export_options import ExportArguments, export_options, load_export


@main.command()
@export_options(required=False)
def demo(exports: ExportArguments) -> None:
    """Try it on a stand-in Jira, with made-up tickets or your export."""
    import tempfile

    from jira_effort_bot.cli.logs import start_logging
    from jira_effort_bot.credentials import Credentials
    from jira_effort_bot.job.run import run_job
    from jira_effort_bot.job.sync import Depth
    from jira_effort_bot.reports.terminal import describe_run
    from jira_effort_bot.sandbox import config, generate, load, server
    from jira_effort_bot.settings import load_settings

    start_logging("text")
    site = load.load(load_export(exports).history) if exports else generate.generate(planned=40)
    if site.generated:
        site.boards[1].name = "Generated data"  # the team's name, on every page and report
    origin = "your export" if exports else "generated data, which says nothing about accuracy"
    click.echo(f"Running the job against a stand-in Jira that holds {origin}.", err=True)
    with tempfile.TemporaryDirectory() as name, server.serve(site) as url:
        folder = Path(name)
        config.write_config(folder, site, url, people=exports.people)
        bot = site.users["bot"]
        login = Credentials(url, bot.email, bot.token)
        settings = load_settings(folder / "effort-bot.toml")
        [report] = run_job(settings, login, settings.teams, Depth()).teams
        click.echo("\n".join(describe_run(report, dry_run=False)))
        shown = next((step for step in report.steps if step.result == "written"), None)
        if shown:
            click.echo(f"\nThe comment on {shown.key}:\n\n{shown.comment}")
        if sys.stdin.isatty() and sys.stdout.isatty():
            from jira_effort_bot.service.server import admin_page

            with admin_page(folder / "effort-bot.toml", login) as page:
                if shown:
                    click.echo(f"\nThe ticket:  {url}/browse/{shown.key}")
                click.echo(f"The board:   {url}/\nAdmin page:  {page.url}  (token: {page.token})")
                _wait()
    sys.exit(report.exit_code)


def _wait() -> None:
    import signal
    import time

    click.echo("Press Ctrl-C to stop.", err=True)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        while True:
            time.sleep(3600)
