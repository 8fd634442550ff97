"""`init`: find a board and its fields, and write the settings."""

from pathlib import Path
from typing import Any

import click

from jira_effort_bot.cli.common import config_option, main


@main.command()
@click.option("--board", type=click.IntRange(min=1), metavar="ID", help="Do not list the boards.")
@click.option("--yes", is_flag=True, help="Never ask: agree to each offer, and fail on a choice.")
@click.option(
    "--create-field", is_flag=True, help="Make the output field. This needs a Jira admin's token."
)
@click.option(
    "--target",
    type=click.Choice(["hours", "points"]),
    help="What to learn.  [default: what the team records]",
)
@click.option("--points-field", default="", metavar="FIELD", help="The team's story points.")
@click.option(
    "--output-field",
    default="",
    metavar="FIELD",
    help="The number field that the bot writes.  [default: Suggested effort]",
)
@click.option(
    "--ca-bundle",
    type=click.Path(exists=True, path_type=Path),
    help="The PEM file of a private certificate authority.",
)
@config_option
def init(yes: bool, config: Path, **wishes: Any) -> None:
    """Find a board and its fields, and write effort-bot.toml."""
    from jira_effort_bot.cli.logs import start_logging
    from jira_effort_bot.credentials import load_credentials
    from jira_effort_bot.setup.dialog import Dialog
    from jira_effort_bot.setup.wizard import Wishes, set_up

    start_logging("text")
    set_up(config, load_credentials(), Wishes(**wishes), Dialog(yes))
