"""`backup`: a consistent copy of the store, even while the bot runs."""

from pathlib import Path

import click

from jira_effort_bot.cli.common import config_option, main


@main.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@config_option
def backup(file: Path, config: Path) -> None:
    """Copy the store to FILE, even during a run."""
    from jira_effort_bot.service.backup import back_up
    from jira_effort_bot.settings import load_settings

    store = Path(load_settings(config).store)
    back_up(store, file)
    click.echo(f"Copied {store} to {file} ({file.stat().st_size / 1e6:.1f} MB).")
