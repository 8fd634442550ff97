"""The `sandbox` command."""

from pathlib import Path
from typing import Literal

import click

from jira_effort_bot.cli.common import main
from jira_effort_bot.cli.export_options import ExportArguments, export_options, load_export


@main.command()
@export_options(required=False)
@click.option(
    "--port", type=click.IntRange(0, 65535), required=True, help="On 127.0.0.1. 0 picks a free one."
)
@click.option(
    "--flavor",
    type=click.Choice(["cloud", "datacenter"], case_sensitive=False),
    default="cloud",
    show_default=True,
    help="Which Jira to stand in for.",
)
@click.option(
    "--tickets",
    type=click.IntRange(1, 1_000_000),
    metavar="N",
    help="With no export, generate this many tickets, 100 of them planned.  [default: 600]",
)
@click.option(
    "--write-config",
    "folder",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="Write a ready .env and effort-bot.toml into this folder.",
)
def sandbox(
    exports: ExportArguments,
    port: int,
    flavor: Literal["cloud", "datacenter"],
    tickets: int | None,
    folder: Path | None,
) -> None:
    """Serve a stand-in Jira on this machine, until stopped."""
    import signal
    import time
    from contextlib import suppress

    from jira_effort_bot.sandbox.config import variables, write_config
    from jira_effort_bot.sandbox.generate import generate
    from jira_effort_bot.sandbox.load import load
    from jira_effort_bot.sandbox.server import serve

    if exports and tickets:
        raise click.UsageError("Give either exports or --tickets, not both.")

    def configure(url: str) -> None:
        if folder:
            write_config(folder, site, url, people=exports.people)

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        if exports:
            site = load(load_export(exports).history, flavor)
        else:
            site = generate(flavor, tickets or 600)
        with serve(site, port, ready=configure) as url:
            origin = "generated" if site.generated else "exported"
            click.echo(f"Stand-in Jira ({flavor}), {len(site.issues):,} {origin} tickets: {url}")
            if folder:
                click.echo(f"In {folder}, try: jira-effort-bot run")
            else:
                for name, value in variables(site, url).items():
                    click.echo(f"{name}={value}")
            click.echo("Press Ctrl-C to stop.", err=True)
            while True:
                time.sleep(3600)
