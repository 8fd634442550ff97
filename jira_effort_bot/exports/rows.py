"""One export file as rows of typed values."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import chain, repeat
from operator import itemgetter
from pathlib import Path
from statistics import median
from typing import Any

from msgspec import Struct

from jira_effort_bot.errors import InputError
from jira_effort_bot.exports.columns import find_columns, title
from jira_effort_bot.exports.dates import UnclearOrder, parse_dates
from jira_effort_bot.exports.numbers import parse_hours, parse_numbers
from jira_effort_bot.exports.options import ReadOptions
from jira_effort_bot.exports.table import Table, read_table
from jira_effort_bot.exports.words import BLANKS
from jira_effort_bot.tickets import DAY, MAX_DESCRIPTION

# Beyond this share of unreadable rows it is the file that is wrong, not the rows.
MAX_UNREADABLE = 0.1
DATES = ("created", "updated", "resolved")
TIMES = ("estimate", "spent", "estimate_total", "spent_total")
_LISTS = ("sprints", "components", "labels", "log_work", "points")
_KINDS = (
    dict.fromkeys(DATES, "a date")
    | dict.fromkeys(TIMES, "a length of time, such as 28800 (seconds) or 8h")
    | {"points": "a number, zero or more", "id": "a whole number"}
)


class Row(Struct, gc=False):
    """One version of a ticket. A field that its file lacks is empty."""

    fields: frozenset[str]  # those that its file has
    created: int
    updated: int | None
    resolved: int | None
    key: str
    id: float | None
    project: str
    summary: str
    description: str
    type: str
    status: str
    status_category: str
    resolution: str
    priority: str
    assignee: str
    assignee_id: str
    reporter: str
    estimate: float | None
    spent: float | None
    estimate_total: float | None
    spent_total: float | None
    points: float | None
    sprints: tuple[str, ...]
    components: tuple[str, ...]
    labels: tuple[str, ...]
    parent_id: str
    parent: str
    epic: str
    security: str
    area: str
    activity: str


@dataclass
class ExportFile:
    """What was understood of one file."""

    path: Path
    header: list[str]
    columns: dict[str, list[int]]
    rows: int = 0
    left_out: dict[int, str] = field(default_factory=dict)  # the reason, by line
    warnings: list[str] = field(default_factory=list)

    def name_of(self, field: str) -> str:
        return self.header[self.columns[field][0]]


def read_rows(path: Path, options: ReadOptions) -> tuple[ExportFile, list[Row]]:
    table = read_table(path, lambda row: len(find_columns(row, options.columns)), options.encoding)
    file = ExportFile(path, table.header, find_columns(table.header, options.columns))
    if table.caveat:
        file.warnings.append(table.caveat)
    _require_columns(file)
    lines, cells = _gather(table, file)
    _choose_points(cells, file)
    if "log_work" in cells and "spent" not in cells:
        file.columns["spent"] = file.columns["log_work"]
        cells["spent"] = [_logged_seconds(entries) for entries in cells["log_work"]]
    for name, parsed in _parse(cells, file, options):
        cells[name] = _convert(cells[name], parsed, lines, name, file)
    for line, created in zip(lines, cells["created"], strict=True):
        if created is None:
            file.left_out.setdefault(line, f"{file.name_of('created')} is empty")
    values = (
        cells.get(name) or repeat(None if name in _KINDS else () if name in _LISTS else "")
        for name in Row.__struct_fields__[1:]
    )
    every = map(Row, repeat(frozenset(cells), len(lines)), *values)
    rows = [row for line, row in zip(lines, every, strict=True) if line not in file.left_out]
    _require_sense(file, rows, options)
    return file, rows


def _require_columns(file: ExportFile) -> None:
    needed = {"key": ("key", "id", "summary"), "created": ("created",)}
    missing = [name for name, any_of in needed.items() if file.columns.keys().isdisjoint(any_of)]
    if missing:
        shown = ", ".join(f'"{name[:40]}"' for name in list(dict.fromkeys(file.header))[:12])
        raise InputError(
            f"{file.path} has no {' and no '.join(map(title, missing))} column. Export it from "
            f'Jira as CSV with all fields, or name the column with --column "{missing[-1]}=HEADER".'
            f" Its header begins: {shown}. {' '.join(file.warnings)}".rstrip()
        )


def _gather(table: Table, file: ExportFile) -> tuple[list[int], dict[str, list[Any]]]:
    """Each row's line, and each field's text in each row: a tuple where it can have several."""
    width = len(table.header)
    indexes = list(chain.from_iterable(file.columns.values()))
    pick = itemgetter(*indexes)
    descriptions = file.columns.get("description", ())
    identity = next(name for name in ("key", "id", "summary") if name in file.columns)
    lines, picked = [], []
    for line, row in table.rows:
        file.rows += 1
        if len(row) > width and any(map(str.strip, row[width:])):
            file.left_out[line] = "it has more cells than the header, so its columns have shifted"
        elif not any(row[index].strip() for index in file.columns[identity]):
            file.left_out[line] = f"{file.name_of(identity)} is empty"
        else:
            for index in descriptions:
                row[index] = row[index].strip()[:MAX_DESCRIPTION]
            lines.append(line)
            picked.append(pick(row))
    columns = zip(*picked, strict=True) if picked else repeat(())
    cells: dict[str, list[Any]] = {}
    for name, own in file.columns.items():
        texts = zip(*(map(str.strip, next(columns)) for _ in own), strict=True)
        if name in _LISTS:
            cells[name] = [tuple(filter(None, several)) for several in texts]
        else:
            cells[name] = [next(filter(None, several), "") for several in texts]
    return lines, cells


def _choose_points(cells: dict[str, list[Any]], file: ExportFile) -> None:
    if "points" not in cells:
        return
    numbers = parse_numbers(chain.from_iterable(cells["points"]))
    filled = {
        texts: [text for text in texts if text.casefold() not in BLANKS]
        for texts in set(cells["points"])
    }
    if any(len(set(map(numbers.get, texts))) > 1 for texts in filled.values()):
        file.warnings.append(
            f'Its story point columns disagree; "{file.name_of("points")}" is used where it is '
            'filled. Choose one with --column "points=HEADER".'
        )
    cells["points"] = [next(iter(filled[texts]), "") for texts in cells["points"]]


def _logged_seconds(entries: tuple[str, ...]) -> str:
    """The sum of Log Work entries, `comment;date;author;seconds`, or one that has no seconds."""
    total = 0
    for entry in entries:
        if not (seconds := re.search(r";(\d{1,12});*$", entry)):
            return entry
        total += int(seconds[1])
    return str(total) if entries else ""


def _parse(
    cells: dict[str, list[Any]], file: ExportFile, options: ReadOptions
) -> Iterator[tuple[str, Mapping[str, float]]]:
    """For each field that is not text, the value of each text that can be read."""
    dates = [name for name in DATES if name in cells]
    times = [name for name in TIMES if name in cells]
    try:
        moments = parse_dates(chain.from_iterable(cells[n] for n in dates), options.date_order)
    except UnclearOrder as error:
        raise InputError(f"{file.path}: {error}") from None
    hours = parse_hours(
        chain.from_iterable(cells[name] for name in times), options.time_unit or "seconds"
    )
    yield from zip(dates, repeat(moments))
    yield from zip(times, repeat(hours))
    if "points" in cells:
        yield "points", parse_numbers(cells["points"])
    if "id" in cells:
        ids = parse_numbers(cells["id"], whole=True)
        yield "id", {text: id for text, id in ids.items() if id.is_integer() and id < 2**53}


def _convert(
    texts: list[str], parsed: Mapping[str, float], lines: list[int], name: str, file: ExportFile
) -> list[float | None]:
    for line, text in zip(lines, texts, strict=True):
        if text and text not in parsed and text.casefold() not in BLANKS:
            reason = f'{file.name_of(name)} is "{text[:40]}", which is not {_KINDS[name]}'
            file.left_out.setdefault(line, reason)
    return list(map(parsed.get, texts))


def _require_sense(file: ExportFile, rows: list[Row], options: ReadOptions) -> None:
    """Refuse a file whose values show that it has been misunderstood."""
    # Rows that are only incomplete are totals, notes and the like.
    unreadable = [line for line, why in file.left_out.items() if not why.endswith(" is empty")]
    if len(unreadable) > MAX_UNREADABLE * file.rows or (file.left_out and not rows):
        line = min(unreadable or file.left_out)
        raise InputError(
            f"{file.path}, line {line}: {file.left_out[line]}. {len(file.left_out):,} of "
            f"{file.rows:,} rows cannot be read. Correct them, or name the right column "
            "with --column."
        )
    for name in TIMES:
        hours = [value for row in rows if (value := getattr(row, name))]
        if hours and median(hours) < 1 / 60 and not options.time_unit:
            raise InputError(
                f"{file.path}: {file.name_of(name)} is mostly under a minute when read as "
                "seconds, which is what Jira exports. Say what it is in, such as --time-unit hours."
            )
    if backwards := sum(1 for row in rows if row.resolved and row.resolved < row.created - DAY):
        file.warnings.append(
            f"Tickets resolved before they were created: {backwards:,}. "
            "If the dates were misread, set --date-order."
        )
