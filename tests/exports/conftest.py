import csv
from itertools import count

import pytest

from jira_effort_bot.exports.reader import ReadOptions, read_exports

CREATED = "15/Jan/24 9:00 AM"


@pytest.fixture
def write(tmp_path):
    """Write an export. A list in a row repeats its header; key and Created have defaults."""
    numbers = count(1)

    def write(*rows, defaults=True, encoding="utf-8", **dialect):
        if defaults:
            rows = [
                {"Issue key": f"PAY-{number}", "Summary": "Refund", "Created": CREATED} | row
                for number, row in enumerate(rows, 1)
            ]
        rows = [{h: v if isinstance(v, list) else [v] for h, v in row.items()} for row in rows]
        widths = {h: max(len(other.get(h, ())) for other in rows) for row in rows for h in row}
        path = tmp_path / f"export{next(numbers)}.csv"
        with path.open("w", encoding=encoding, errors="replace", newline="") as file:
            writer = csv.writer(file, **dialect)
            writer.writerow(h for h, width in widths.items() for _ in range(width))
            for row in rows:
                padded = ((row.get(h, []) + [""] * width)[:width] for h, width in widths.items())
                writer.writerow(cell for cells in padded for cell in cells)
        return path

    return write


@pytest.fixture
def read(write):
    """Write rows as an export, and read that."""
    return lambda *rows, **options: read_exports([write(*rows)], ReadOptions(**options))


@pytest.fixture
def tickets(read):
    """The tickets that the rows give, in the order of their keys."""
    return lambda *rows, **options: sorted(
        read(*rows, **options).history.tickets, key=lambda ticket: (len(ticket.key), ticket.key)
    )
