"""A CSV file as a header and rows, whatever saved it."""

import csv
import stat
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import chardet

from jira_effort_bot.errors import InputError

MAX_FILE_BYTES = 500_000_000
MAX_CELL_CHARACTERS = 5_000_000
ENCODING_WITHIN_BYTES = 20_000_000
HEADER_WITHIN_ROWS = 30
DELIMITERS = ",;\t|"
# Among so few, the bytes decide. Among all code pages it would be a guess from letter counts.
ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")
WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")

Rows = Iterator[tuple[int, list[str]]]


@dataclass(frozen=True)
class Table:
    header: list[str]
    rows: Rows  # each with the line it starts on; wider than the header only if it has shifted
    caveat: str  # about its encoding, where the bytes do not prove it


def read_table(path: Path, known: Callable[[list[str]], int], encoding: str = "") -> Table:
    """The header is the early row in which `known` counts the most names, under any delimiter."""
    beginning = _read_beginning(path)
    caveat = ""
    if not encoding:
        encoding = _encoding_of(beginning, path)
        if encoding == "cp1252":
            caveat = "It is not UTF-8, and was read as Windows-1252. If it is not, set --encoding."
    csv.field_size_limit(MAX_CELL_CHARACTERS)
    candidates = [
        (known(cells), line, delimiter, cells)
        for delimiter in DELIMITERS
        for line, cells in _opening_rows(path, encoding, delimiter)
    ]
    if not candidates:
        # Either there is nothing to read, or this raises the reason why it cannot be read.
        next(_rows(path, encoding, ","), None)
        raise InputError(f"{path} is empty.")
    _, start, delimiter, header = max(candidates, key=lambda c: (c[0], -c[1], len(c[3])))
    rows = (row for row in _rows(path, encoding, delimiter) if row[0] > start)
    return Table([name.strip() for name in header], _fitted(rows, header), caveat)


def _read_beginning(path: Path) -> bytes:
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise InputError(f"{path} is a folder or a pipe. Name a CSV file.")
        if status.st_size > MAX_FILE_BYTES:
            raise InputError(
                f"{path} is over the limit of {MAX_FILE_BYTES // 10**6} MB a file. "
                "Export it in parts, or with fewer fields."
            )
        with path.open("rb") as file:
            beginning = file.read(ENCODING_WITHIN_BYTES)
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from None
    if beginning.startswith(WORKBOOK_SIGNATURES):
        raise InputError(f"{path} is a workbook or an archive, not CSV. Save it as CSV UTF-8.")
    return beginning


def _encoding_of(beginning: bytes, path: Path) -> str:
    found = chardet.detect(
        beginning,
        max_bytes=ENCODING_WITHIN_BYTES,
        include_encodings=ENCODINGS,
        no_match_encoding=None,
        compat_names=False,
        prefer_superset=False,
    )["encoding"]
    if found is None:
        raise _undecodable(path, "UTF-8, UTF-16 or Windows-1252")
    # ASCII is both. Read as UTF-8, a later byte of the other is an error and not a wrong letter.
    return "utf-8" if found == "cp1252" and beginning.isascii() else found


def _undecodable(path: Path, encoding: str) -> InputError:
    return InputError(
        f"{path} is not {encoding} text. Save it as CSV UTF-8, "
        "or name its encoding, such as --encoding cp1252."
    )


def _opening_rows(path: Path, encoding: str, delimiter: str) -> Rows:
    try:
        yield from islice(_rows(path, encoding, delimiter), HEADER_WITHIN_ROWS)
    except InputError:
        return  # Quotes do not pair up under the wrong delimiter.


def _rows(path: Path, encoding: str, delimiter: str) -> Rows:
    line = 1
    try:
        # Line breaks are translated, so that those inside cells come out alike too.
        with path.open(encoding=encoding) as text:
            if text.read(1) != "\N{ZERO WIDTH NO-BREAK SPACE}":
                text.seek(0)
            reader = csv.reader(text, delimiter=delimiter, skipinitialspace=True, strict=True)
            for cells in reader:
                if any(map(str.strip, cells)):
                    yield line, cells
                line = reader.line_num + 1
    except UnicodeError:
        raise _undecodable(path, encoding) from None
    except LookupError:
        raise InputError(f'--encoding "{encoding}" is unknown. Use a name like cp1251.') from None
    except csv.Error as error:
        cause = (
            f"a cell is over the limit of {MAX_CELL_CHARACTERS:,} characters, or its quote is open"
            if "field limit" in str(error)
            else "a quote is not closed where it should be; the file may be cut short"
        )
        raise InputError(f"{path}, line {line}: {cause}.") from None


def _fitted(rows: Rows, header: list[str]) -> Rows:
    """Pad short rows, and drop the empty cell that some tools put after every row."""
    width, trailing = len(header), None
    for line, cells in rows:
        if cells == header:  # Files joined end to end.
            continue
        if trailing is None:
            trailing = cells[width:] == [""]
        if len(cells) < width:
            cells += [""] * (width - len(cells))
        elif trailing and cells[width:] == [""]:
            cells.pop()
        yield line, cells
