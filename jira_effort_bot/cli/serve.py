"""`serve`: the job on its schedule, with the admin page, health and metrics."""

from pathlib import Path

import click

from jira_effort_bot.cli.common import config_option, main


@main.command()
@click.option("--port", type=click.IntRange(0, 65535), help="In place of the `port` setting.")
@click.option("--host", metavar="ADDRESS", help="In place of the `host` setting.")
@config_option
def serve(port: int | None, host: str | None, config: Path) -> None:
    """Run on the schedule, and serve the admin page."""
    import logging
    import signal
    import time

    from jira_effort_bot.cli.logs import start_logging
    from jira_effort_bot.credentials import load_credentials
    from jira_effort_bot.service.access import admin_token
    from jira_effort_bot.service.runner import Runner
    from jira_effort_bot.service.server import address, listen, serving
    from jira_effort_bot.service.worker import Worker

    runner = Runner(config, load_credentials)
    settings = runner.settings()
    runner.standings()  # a fault in the variables or the store ends the command, with its message
    start_logging(settings.log_format)
    log = logging.getLogger(__name__)
    for stop in (signal.SIGTERM, signal.SIGINT):
        signal.signal(stop, lambda *_: runner.stop.set())
    with listen(host or settings.host, settings.port if port is None else port) as listener:
        token, notice = admin_token(settings.store)
        click.echo(f"Admin page: {address(listener)}\n{notice}")
        worker = Worker(runner)
        with serving(listener, runner, token, worker.upcoming), worker:
            # Not `stop.wait`: the handler runs on this thread, and needs the event's lock.
            while not runner.stop.is_set():
                time.sleep(0.2)
            log.info("Stopping.")
    log.info("Stopped.")
