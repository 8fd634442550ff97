import pytest

from jira_effort_bot.errors import InputError
from jira_effort_bot.settings import load_settings

CLEAN = """\
timezone = "America/New_York"
timeout = 30

[[teams]]
name = "Café"
board = 12
target = "points"
suggest = "after-estimate"
comments = false
max_writes = 50

[teams.fields]
output = { PAY = "customfield_10100" }
points = "customfield_10016"
extra = ["Risk Level", "customfield_10200"]

[teams.profiles.role_groups]
QA-Team = "Tester"
"""
TEAM = '[[teams]]\nname = "Web"\nboard = 1\n'


@pytest.fixture
def load(tmp_path):
    def load(text, encoding="utf-8"):
        (path := tmp_path / "effort-bot.toml").write_bytes(text.encode(encoding))
        return load_settings(path)

    return load


def test_clean_file(load, tmp_path):
    settings = load(CLEAN)
    (team,) = settings.teams
    assert (settings.timezone, settings.timeout) == ("America/New_York", 30)
    assert (settings.store, settings.people_file) == (str(tmp_path / "effort-bot.db"), "")
    assert (team.name, team.board, team.target, team.comments) == ("Café", 12, "points", False)
    assert team.fields.output == {"PAY": "customfield_10100"}
    assert team.fields.extra == ("Risk Level", "customfield_10200")
    assert team.profiles.role_groups == {"QA-Team": "Tester"}


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("timezone", "\ufefftimezone"),
        ("\n", "\r\n"),
        ("teams", "Teams"),
        ("board", "BOARD"),
        ("max_writes", "Max-Writes"),
        ('"points"', '"Points "'),
        ("after-estimate", "After Estimate"),
        ("America/New_York", "america/new york"),
        ("= 12", '= "12"'),
        ("false", '"False"'),
        ("PAY", "pay"),
        ('"customfield_10016"', "10016"),
        ('"customfield_10100"', '"10100"'),
        ('"customfield_10200"', "10200"),
        ("customfield_10016", "cf[10016]"),
        ("customfield_", "CustomField_"),
    ],
)
def test_variants_give_the_clean_result(load, old, new):
    assert load(CLEAN.replace(old, new)) == load(CLEAN)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", r"no \[\[teams]] table"),
        (TEAM.replace("[[teams]]", "[teams]"), "double brackets"),
        (TEAM + TEAM.replace("Web", "App"), 'two teams have the board "1"'),
        (TEAM + "Board = 2", "`board` is set twice"),
        (TEAM + 'taget = "hours"', "`taget` in team 1. Did you mean `target`"),
        (TEAM + 'timezone = "UTC"', "belongs in the top"),
        (TEAM + 'target = "days"', 'team 1 target cannot be \'days\'. Use "hours", "points"'),
        (TEAM + "target = hours", "line 4.*Text goes in quotes"),
        (TEAM + "target = “hours”", "straight quotes"),
        (TEAM + "comments = False", "lower case"),
        (TEAM + 'comments = "no"', "expected true or false, got text in team 1 comments"),
        (TEAM + 'dropped_resolutions = "Duplicate, Invalid"', "expected a list"),
        (TEAM + "fields.points = 1.5", "field's name or id.*team 1 fields.points"),
        (TEAM.replace("= 1", '= "Web board"'), "expected a whole number, got text in team 1 board"),
        (TEAM.replace("board = 1", ""), "missing setting `board` in team 1"),
        ('timezone = "Mars/Olympus"\n' + TEAM, '"Mars/Olympus" is unknown'),
        ("timeout = inf\n" + TEAM, "timeout"),
        ('jira_url = "https://example.com"\n' + TEAM, "go in .env"),
        ('store = "C:\\Users\\bot.db"\n' + TEAM, "forward slashes"),
        ('store = "C:\\temp\\bot.db"\n' + TEAM, "forward slashes"),
        ('store = "~no-such-user/bot.db"\n' + TEAM, "unknown user"),
    ],
)
def test_errors_name_the_cause(load, text, message):
    with pytest.raises(InputError, match=message):
        load(text)


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_other_encodings(load, encoding):
    with pytest.raises(InputError, match="Save it as UTF-8"):
        load(CLEAN, encoding)


def test_missing_file(tmp_path):
    with pytest.raises(InputError, match="jira-effort-bot init"):
        load_settings(tmp_path / "effort-bot.toml")


def test_people_file_beside_the_settings_is_found(load, tmp_path):
    (tmp_path / "People.csv").touch()
    assert load(TEAM).people_file == str(tmp_path / "People.csv")


def test_select(load):
    settings = load(TEAM + "[[teams]]\nname = 2024\nboard = 2\n")
    assert [team.board for team in settings.select(("2024", "WEB"))] == [1, 2]
    with pytest.raises(InputError, match="The teams are: Web, 2024"):
        settings.select(("App",))
