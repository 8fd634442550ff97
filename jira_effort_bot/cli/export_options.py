"""The argument and options of every command that reads Jira exports."""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from jira_effort_bot.exports.dates import DateOrder
    from jira_effort_bot.exports.numbers import TimeUnit
    from jira_effort_bot.exports.reader import Export

Command = Callable[..., Any]

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
_OPTIONS = (
    click.option(
        "--column",
        "columns",
        multiple=True,
        metavar="FIELD=HEADER",
        help='Read a field from this column, such as "points=Size". May be repeated.',
    ),
    click.option(
        "--date-order",
        type=click.Choice(["dmy", "mdy", "ymd"], case_sensitive=False),
        help="How to read a date like 04/09/24, where the file does not show it.",
    ),
    click.option(
        "--time-unit",
        type=click.Choice(["seconds", "minutes", "hours"], case_sensitive=False),
        help="What the time columns are in.  [default: seconds]",
    ),
    click.option(
        "--encoding",
        default="",
        metavar="NAME",
        help="For files that are not UTF-8, UTF-16 or Windows-1252.",
    ),
    click.option("--people", type=_FILE, help="A people.csv with the assignees' profiles."),
)


@dataclass(frozen=True)
class ExportArguments:
    """What the user typed. It is false if that names no file."""

    files: tuple[Path, ...]
    columns: tuple[str, ...] = ()
    date_order: "DateOrder | None" = None
    time_unit: "TimeUnit | None" = None
    encoding: str = ""
    people: Path | None = None

    def __bool__(self) -> bool:
        return bool(self.files)


def export_options(*, required: bool = True) -> Callable[[Command], Command]:
    """Add the files and the reading options, which the command gets as `exports`."""

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def bundled(**params: Any) -> Any:
            typed = {name: params.pop(name) for name in ExportArguments.__dataclass_fields__}
            exports = ExportArguments(**typed)
            if not exports and any(typed.values()):
                raise click.UsageError("The options for reading exports need an EXPORT.csv.")
            return command(exports=exports, **params)

        metavar = "EXPORT.csv..." if required else "[EXPORT.csv...]"
        files = click.argument("files", nargs=-1, required=required, type=_FILE, metavar=metavar)
        decorated: Command = bundled
        for parameter in reversed((files, *_OPTIONS)):
            decorated = parameter(decorated)
        return decorated

    return decorate


def load_export(exports: ExportArguments) -> "Export":
    """Read the files, and print the warnings to stderr."""
    from jira_effort_bot.exports.columns import parse_choice
    from jira_effort_bot.exports.reader import ReadOptions, read_exports

    options = ReadOptions(
        columns=tuple(map(parse_choice, exports.columns)),
        date_order=exports.date_order,
        time_unit=exports.time_unit,
        encoding=exports.encoding,
        people=exports.people,
    )
    export = read_exports(exports.files, options)
    for warning in export.warnings:
        click.echo(f"Warning: {warning}", err=True)
    return export
