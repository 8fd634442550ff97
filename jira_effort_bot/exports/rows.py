"""One export file as rows of typed values."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache
from itertools import chain, islice, repeat
from math import inf
from operator import itemgetter
from pathlib import Path
from statistics import median
from sys import intern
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
_BATCH = 200
_MOSTLY_UNIQUE = ("key", "id", "summary", *DATES)
_IDENTITIES = ("key", "id", "summary")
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
    parent_key: str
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
    _drop_spare_columns(file)
    lines, cells = _gather(table, file)
    if "points" in cells:
        cells["points"] = _choose_points(cells["points"], file)
    if "log_work" in cells:
        file.columns["spent"] = file.columns.pop("log_work")
        cells["spent"] = list(map(_logged_seconds, cells.pop("log_work")))
    for name in (next(n for n in _IDENTITIES if n in cells), "created"):
        for line, text in zip(lines, cells[name], strict=True):
            if text.casefold() in BLANKS:
                file.left_out.setdefault(line, f"{file.name_of(name)} is empty")
    for name, parsed in _parse(cells, file, options):
        cells[name] = _convert(cells[name], parsed, lines, name, file)
    values = (
        cells.get(name) or repeat(None if name in _KINDS else () if name in _LISTS else "")
        for name in Row.__struct_fields__[1:]
    )
    every = map(Row, repeat(frozenset(cells), len(lines)), *values)
    rows = [row for line, row in zip(lines, every, strict=True) if line not in file.left_out]
    _require_sense(file, rows, options)
    return file, rows


def _require_columns(file: ExportFile) -> None:
    needed = {"key": _IDENTITIES, "created": ("created",)}
    missing = [name for name, any_of in needed.items() if file.columns.keys().isdisjoint(any_of)]
    if missing:
        shown = ", ".join(f'"{name[:40]}"' for name in list(dict.fromkeys(file.header))[:12])
        raise InputError(
            f"{file.path} has no {' and no '.join(map(title, missing))} column. Export it from "
            f'Jira as CSV with all fields, or name the column with --column "{missing[-1]}=HEADER".'
            f" Its header begins: {shown}. {' '.join(file.warnings)}".rstrip()
        )


def _drop_spare_columns(file: ExportFile) -> None:
    if "spent" in file.columns:
        file.columns.pop("log_work", None)
    for name in TIMES:
        # The second may be a sum that has lost its Σ.
        if len(indexes := file.columns.get(name, [])) > 1:
            del indexes[1:]
            file.warnings.append(f'Of its "{file.name_of(name)}" columns only the first is used.')


def _gather(table: Table, file: ExportFile) -> tuple[list[int], dict[str, list[Any]]]:
    """Each row's line, and each field's text in each row: a tuple where it can have several."""
    lines: list[int] = []
    cells: dict[str, list[Any]] = {name: [] for name in file.columns}
    width = len(table.header)
    # Equal values become one object, which saves both memory and time.
    all_of = cache(_filled)
    while batch := dict(islice(table.rows, _BATCH)):
        lines += batch
        for line, row in batch.items():
            if len(row) > width:
                file.left_out[line] = "it has more cells than the header: its columns have shifted"
        for name, own in file.columns.items():
            columns = [map(itemgetter(index), batch.values()) for index in own]
            texts = map(_first_filled, *columns) if own[1:] else map(str.strip, *columns)
            if name == "description":
                cells[name] += [text[:MAX_DESCRIPTION] for text in texts]
            elif name in _LISTS:
                cells[name] += map(all_of, *columns)
            else:
                cells[name] += texts if name in _MOSTLY_UNIQUE else map(intern, texts)
    file.rows = len(lines)
    return lines, cells


def _filled(*cells: str) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, cells)))


def _first_filled(*cells: str) -> str:
    for cell in cells:
        if text := cell.strip():
            return text
    return ""


def _choose_points(cells: list[tuple[str, ...]], file: ExportFile) -> list[str]:
    stated = {texts: [t for t in texts if t.casefold() not in BLANKS] for texts in set(cells)}
    numbers = parse_numbers(chain.from_iterable(stated.values()))
    if any(len(set(map(numbers.get, texts))) > 1 for texts in stated.values()):
        file.warnings.append(
            f'Its story point columns disagree; "{file.name_of("points")}" is used where it is '
            'filled. Choose one with --column "points=HEADER".'
        )
    return [next(iter(stated[texts]), "") for texts in cells]


def _logged_seconds(entries: tuple[str, ...]) -> str:
    """The sum of Log Work entries, `comment;date;author;seconds`, or one that has no seconds."""
    total = 0
    for entry in entries:
        if not (seconds := re.search(r";(\d{1,12});*$", entry)):
            return entry
        total += int(seconds[1])
    return f"{total}s" if entries else ""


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
    values = list(map(parsed.get, texts))
    for line, text, value in zip(lines, texts, values, strict=True):
        if value is None and text and text.casefold() not in BLANKS:
            reason = f'{file.name_of(name)} is "{text[:40]}", which is not {_KINDS[name]}'
            file.left_out.setdefault(line, reason)
    return values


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
        minutes = median(hours) * 60 if hours and not options.time_unit else inf
        if minutes < 10:
            doubt = (
                f"Read as seconds, which Jira exports, {file.name_of(name)} is typically only "
                f"{minutes:.2g} minutes. Say what it is in with --time-unit."
            )
            if minutes < 1:
                raise InputError(f"{file.path}: {doubt}")
            file.warnings.append(doubt)
    if backwards := sum(1 for row in rows if row.resolved and row.resolved < row.created - DAY):
        file.warnings.append(
            f"Tickets resolved before they were created: {backwards:,}. "
            "If the dates were misread, set --date-order."
        )
