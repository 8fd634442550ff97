"""A file's form: encodings, dialects, stray rows, limits."""

import pytest

from jira_effort_bot.errors import InputError
from jira_effort_bot.exports import table
from jira_effort_bot.exports.reader import ReadOptions, read_exports

POINTS = "Custom field (Story Points)"
ROWS = [
    {
        "Summary": 'Reçu "café"; 5 €, please',
        "Description": "One\n\ntwo",
        "Created": "28/May/25 5:00 PM",
        "Assignee": "rené",
        "Time Spent": "1800",
        "Σ Time Spent": "7200",
        POINTS: "0.5",
    },
    {"Summary": "=1+1", "Created": "02/Jun/25 9:05 AM", "Time Spent": "0", POINTS: "3.0"},
]
GOOD = [{"Time Spent": "3600"}] * 20


def history(path, **options):
    return read_exports([path], ReadOptions(**options)).history


def test_clean_file(write):
    first, second = history(write(*ROWS)).tickets
    assert (first.summary, first.description) == ('Reçu "café"; 5 €, please', "One\n\ntwo")
    assert (first.spent, first.spent_total, first.points) == (0.5, 2, 0.5)
    assert (second.summary, second.spent, second.spent_total) == ("=1+1", 0, None)


@pytest.mark.parametrize("delimiter", ",;\t|")
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_encodings_and_delimiters(write, encoding, delimiter):
    assert history(write(*ROWS, encoding=encoding, delimiter=delimiter)) == history(write(*ROWS))


@pytest.mark.parametrize(
    "edit",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: "sep=,\n" + text,
        lambda text: 'Our tickets,,\n\n"Status, as of today"\n' + text,
        lambda text: text.replace("\nPAY-2", "\n\n,,,\nPAY-2") + "\n\n",
        lambda text: text + text,
        lambda text: text.replace("0.5\n", "0.5,\n").replace("3.0\n", "3.0,\n"),
        lambda text: text + ",Total,,,,1800\n",
        lambda text: text.replace("Issue key,Summary", " ISSUE_KEY , summary"),
        lambda text: text.replace("Σ", "Œ£"),
        lambda text: text.replace("Σ", "Î£"),
        lambda text: (
            text.replace("28/May/25 5:00 PM", "5/28/25 17:00")
            .replace("02/Jun/25 9:05 AM", "6/2/25 9:05")
            .replace("3.0", "3")
            .replace("0.5", '"0,5"')
        ),
    ],
)
def test_resaved(write, edit):
    path = write(*ROWS)
    clean = history(path)
    path.write_bytes(edit(path.read_text("utf-8")).encode())
    assert history(path) == clean


def test_windows_1252_is_announced_and_other_code_pages_can_be_named(write):
    path = write({"Summary": "Ошибка входа"}, encoding="cp1251")
    assert "--encoding" in read_exports([path]).warnings[0]
    assert history(path, encoding="cp1251").tickets[0].summary == "Ошибка входа"
    with pytest.raises(InputError, match="is not utf-8 text"):
        history(path, encoding="utf-8")
    with pytest.raises(InputError, match="unknown"):
        history(path, encoding="russian")


def test_one_late_accent_decides_the_encoding(write):
    rows = [{"Description": "plain " * 50_000}, {"Summary": "Größe"}]
    for encoding in ("utf-8", "cp1252"):
        assert history(write(*rows, encoding=encoding)).tickets[1].summary == "Größe"


def test_an_accent_past_the_sample_is_never_misread(write, monkeypatch):
    monkeypatch.setattr(table, "ENCODING_WITHIN_BYTES", 1000)
    rows = [{"Description": "\x1b[0m plain " * 5000}, {"Summary": "Größe"}]
    assert history(write(*rows)).tickets[1].summary == "Größe"
    with pytest.raises(InputError, match="--encoding cp1252"):
        history(write(*rows, encoding="cp1252"))


def test_a_sample_may_end_inside_a_character(write, monkeypatch):
    path = write({"Summary": "오류" * 500})
    for size in (1000, 1001, 1002):
        monkeypatch.setattr(table, "ENCODING_WITHIN_BYTES", size)
        assert history(path).tickets[0].summary == "오류" * 500


def test_thousands_of_columns_and_very_long_cells(tickets):
    wide = {f"Custom field (Field {number})": "x" for number in range(2500)}
    (ticket,) = tickets(wide | {"Description": "line\n" * 60_000, "Time Spent": "7200"})
    assert (ticket.description, ticket.spent) == ("line\n" * 400, 2)


def test_a_few_bad_rows_are_left_out_by_line(write):
    path = write(*GOOD, {"Time Spent": "soon"}, {"Issue key": ""}, {"Created": ""})
    with path.open("a") as file:
        file.write("PAY-90,Shifted, by a comma,15/Jan/24,3600\n")
    export = read_exports([path])
    assert len(export.history.tickets) == 20
    assert export.files[0].left_out == {
        22: 'Time Spent is "soon", which is not a length of time, such as 28800 (seconds) or 8h',
        23: "Issue key is empty",
        24: "Created is empty",
        25: "it has more cells than the header: its columns have shifted",
    }
    assert "Left out 4 of 24 rows. Line 22" in export.warnings[0]


def test_many_bad_rows_refuse_the_file(read):
    with pytest.raises(InputError, match='line 3: Resolved is "Fixed", which is not a date'):
        read({"Resolved": ""}, {"Resolved": "Fixed"})


def test_placeholders_are_empty_but_text_stays_text(tickets):
    (ticket,) = tickets(
        {"Time Spent": "N/A", POINTS: "-", "Sprint": "-", "Assignee": "Nan", "Labels": "none"}
    )
    assert (ticket.spent, ticket.points, ticket.sprints) == (None, None, ())
    assert (ticket.assignee, ticket.labels) == ("Nan", ("none",))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        (b"Issue key,Created\n", "no tickets"),
        (b"PK\x03\x04rest", "workbook"),
        (b"<html><table></table></html>", "no Issue key and no Created column"),
        (b"Issue key,Opened\nPAY-1,15/Jan/24\n", 'no Created column.*--column "created=HEADER"'),
        (b'Issue key,Created,Summary\nPAY-1,15/Jan/24,"cut sho', "line 2: a quote is not closed"),
        (b"Issue key,Created\nPAY-1,04/09/2024\n", "ambiguous.*--date-order"),
    ],
)
def test_refusals(tmp_path, content, message):
    (path := tmp_path / "bad.csv").write_bytes(content)
    with pytest.raises(InputError, match=message):
        read_exports([path])


def test_limits(write, tmp_path):
    with pytest.raises(InputError, match="line 2: a cell is over the limit of 5,000,000"):
        history(write({"Description": "x" * (table.MAX_CELL_CHARACTERS + 1)}))
    with (huge := tmp_path / "huge.csv").open("wb") as file:
        file.truncate(table.MAX_FILE_BYTES + 1)
    with pytest.raises(InputError, match="limit of 500 MB"):
        history(huge)
