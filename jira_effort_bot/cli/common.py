"""What all commands share: the group, its handling of faults, and common options."""

import gc
import io
import sys
from pathlib import Path
from typing import Any

import click

from jira_effort_bot.errors import BotError


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BotError as error:
            from jira_effort_bot.job.wording import printable

            # A message can quote a name from Jira.
            click.echo("\n".join(map(printable, f"Error: {error}".split("\n"))), err=True)
            sys.exit(error.exit_code)
        except BrokenPipeError:
            raise
        except OSError as error:
            place = f"{error.filename}: " if error.filename else ""
            click.echo(f"Error: {place}{error.strerror or error}.", err=True)
            sys.exit(2 if error.filename else 1)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="jira-effort-bot")
@click.option("--config", type=click.Path(path_type=Path), help="As for each command.", hidden=True)
def main(config: Path | None) -> None:
    """Suggest effort for planned Jira tickets, from the team's own finished sprints."""
    gc.set_threshold(50_000)  # a history is many small objects, none of them garbage
    # Redirected on Windows, stdout has a code page that lacks most of what tickets can hold.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")


def _default_config() -> Path:
    return click.get_current_context().find_root().params["config"] or Path("effort-bot.toml")


config_option = click.option(
    "--config",
    type=click.Path(dir_okay=False, path_type=Path),
    default=_default_config,
    help="The settings file.  [default: effort-bot.toml]",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
team_option = click.option(
    "--team", "teams", multiple=True, metavar="NAME", help="Only this team. May be repeated."
)


def print_json(value: object) -> None:
    import msgspec

    click.echo(msgspec.json.format(msgspec.json.encode(value)))
