"""What `check` catches. `admin.check` holds it to no writes, and to a remedy for each problem."""

import socket
import sqlite3
from contextlib import closing

import pytest

from tests.harness.bot import OUTPUT, play_sprint
from tests.harness.wire import answer

cloud = pytest.mark.parametrize("flavor", ["cloud"])


@pytest.fixture(autouse=True)
def configured(admin, ticket):
    admin.configure(top={"retries": 0})


def test_a_good_set_up_passes_and_leaves_no_file(admin):
    assert admin.check() == []
    assert [finding["name"] for finding in admin.findings] == [
        *("settings", "schedule", "store", "login", "board", "permissions"),
        *("fields.output", "fields.points", "writable", "history", "profiles"),
    ]
    assert "0 failures and 0 warnings" in admin.type("check")
    assert list(admin.folder.iterdir()) == [admin.config]


def test_wrong_urls(admin):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        for url in (f"http://127.0.0.1:{unused.getsockname()[1]}", f"{admin.sandbox.url}/wiki"):
            admin.env = {"JIRA_URL": url}
            assert "-> Check JIRA_URL" in admin.problem(exits=1)
    admin.env = {"JIRA_URL": "ftp://127.0.0.1"}
    assert "JIRA_URL must begin with" in admin.problem(exits=2)


@cloud
def test_a_sign_in_page_in_front_of_jira(admin):
    admin.wire.on("GET", "/myself", answer(200, "<html>Sign in</html>"))
    assert "sign-in page" in admin.problem(exits=1)


def test_an_expired_token(admin, site):
    site.expire_token()
    assert "-> Check JIRA_API_TOKEN, which may have expired" in admin.problem(exits=1)


@cloud
def test_a_token_that_lacks_a_scope(admin):
    refusal = answer(401, {"code": 401, "message": "Unauthorized; scope does not match"})
    admin.wire.on("GET", "/agile/", refusal, times=None)
    assert "the token lacks a scope" in admin.problem(exits=1)


def test_a_kanban_board_and_an_unknown_one(admin, site):
    site.add_board("PAY", type="kanban")
    admin.configure(board=2)
    assert "failed board: Board 2 has no sprints. -> Use a Scrum board" in admin.problem(exits=2)
    admin.configure(board=3)
    assert "failed board: Board 3 does not exist" in admin.problem(exits=2)


def test_every_unknown_field_is_offered_its_nearest_name(admin):
    admin.configure(fields={"output": "Sugested efort", "extra": ["Lables", "Zzz"]})
    output, labels, other = admin.check(exits=2)
    assert (output["name"], labels["name"]) == ("fields.output", "fields.extra")
    assert 'Did you mean "Suggested effort"' in output["remedy"]
    assert 'Did you mean "Labels"' in labels["remedy"]
    assert "Zzz" in other["message"]


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"output": "Notes"}, "is no custom number field"),
        ({"output": "Story Points"}, "is the team's own estimate"),
        ({"output": "timeoriginalestimate"}, "is the team's own estimate"),
        ({"high": OUTPUT}, "is mapped twice"),
        ({"area": "Notes"}, '2 fields are called "Notes"'),
        ({"extra": ["Time Spent"]}, "gives the outcome away"),
    ],
)
def test_unsafe_mappings(admin, site, fields, cause):
    for _ in range(2 if "area" in fields else 1):
        site.add_field("Notes", "text")
    admin.configure(fields=fields)
    assert cause in admin.problem(exits=2)


def test_an_output_on_no_screen_is_only_a_hint_on_cloud(admin, site):
    site.set_on_screen(OUTPUT, False)
    found = admin.problem(exits=0 if site.cloud else 1)
    assert found.startswith("warning writable" if site.cloud else "failed writable")
    assert "not on their edit screen" in found


def test_an_output_is_tried_for_each_project_and_type(admin, site):
    site.add_project("OPS")
    site.set_filter(1, "project in (PAY, OPS)")
    field, sprint = site.field(OUTPUT), site.sprints_of(1, "future")[0]
    field.projects, field.types = {"PAY"}, {"Story"}
    site.create(type="Epic", sprint=sprint)
    site.create(type="Bug")
    assert "warning writable: PAY" in admin.problem(exits=0)
    site.create(type="Bug", sprint=sprint)
    site.create(project="OPS", sprint=sprint)
    ops, pay = admin.check(exits=1)
    assert ops["message"].startswith(f'OPS: "{OUTPUT}" ({field.id}) cannot be written on Story')
    assert pay["message"].startswith(f'PAY: "{OUTPUT}" ({field.id}) cannot be written on Bug')
    admin.configure(suggest="never")
    assert len(admin.check(exits=0)) == 2


def test_a_status_that_forbids_edits(admin, site):
    site.add_status("To Do", "new", editable=False)
    assert "jira.issue.editable" in admin.problem(exits=1)


def test_each_permission(admin, site):
    for key in ("EDIT_ISSUES", "ADD_COMMENTS", "EDIT_OWN_COMMENTS", "DELETE_OWN_COMMENTS"):
        site.permit(key, False)
    found = [(f["status"], f["message"]) for f in admin.check(1) if f["name"] == "permissions"]
    assert found == [
        ("failed", "PAY: the account lacks Edit Issues."),
        ("failed", "PAY: the account lacks Add Comments."),
        ("failed", "PAY: the account lacks Edit Own Comments."),
        ("warning", "PAY: the account lacks Delete Own Comments. Only `undo` needs it."),
    ]
    site.permit("EDIT_ISSUES")
    admin.configure(comments=False)
    assert admin.check() == []


def test_the_comment_role(admin, site):
    admin.configure(comment_role="Devs")
    assert "one of: Administrators, Developers" in admin.problem(exits=2)
    admin.configure(comment_role="Developers")
    assert "only an admin may see" in admin.problem(exits=0)
    site.permit("ADMINISTER_PROJECTS")
    assert admin.check() == []
    admin.configure(comment_role="Administrators")
    assert "is not in the role" in admin.problem(exits=1)


@cloud
@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"sugest": "never"}, "-> Did you mean `suggest`?"),
        ({"top": {"schedule": "61 2 * * *"}}, "failed schedule"),
        ({"top": {"store": "gone/bot.db"}}, "does not exist. -> Make it"),
        ({"top": {"people_file": "gone.csv"}}, "failed people_file"),
        ({"top": {"ca_bundle": "gone.pem"}}, "`ca_bundle` names"),
    ],
)
def test_bad_settings(admin, settings, cause):
    admin.configure(**settings)
    assert cause in admin.problem(exits=2)


@cloud
def test_no_settings(admin):
    admin.config.unlink()
    assert "-> Make it with `jira-effort-bot init`" in admin.problem(exits=2)


@cloud
def test_too_little_history_points_to_the_other_target(admin):
    admin.configure(target="points")
    found = admin.problem(exits=0)
    assert "0 cases with story points, of 45" in found
    assert 'set target = "hours"' in found


@cloud
def test_a_predictor_that_nobody_fills_in(admin, site):
    site.add_field("Squad", "team")
    admin.configure(fields={"extra": ["Squad", "Priority"]})
    assert 'warning fields.extra: "Squad"' in admin.problem(exits=0)


def test_profile_sources_are_counted_but_never_shown(admin, site):
    play_sprint(site, assignee="dev2")
    site.permit("ADMINISTER")
    site.add_group("seniors", ["dev1"])
    people = admin.folder / "people.csv"
    people.write_text("person,role\ndev2,Archivist\n")
    admin.configure(profiles={"seniority_groups": {"seniors": "Veteran", "gone": "x"}})
    assert 'Cannot read the group "gone"' in admin.problem(exits=0)
    printed = admin.type("check")
    assert printed.count("covers 1 of 2 recent assignees") == 2
    assert not any(word in printed for word in ("dev1", "dev2", "Archivist", "Veteran"))
    admin.configure()
    people.write_text("person,role\nsomeone else,Archivist\n")
    assert "people.csv covers 0 of 2" in admin.problem(exits=0)
    people.write_text("person,competence\ndev2,7\n")
    assert "line 2, column competence" in admin.problem(exits=2)


def test_overlapping_boards_and_one_broken_team_among_them(admin, site):
    site.add_board("PAY")
    boards = {"First": 1, "Broken": 9, "Last": 2}
    admin.configure([{"name": name, "board": board} for name, board in boards.items()])
    broken, overlap = admin.check(exits=2)
    assert (broken["team"], overlap["team"]) == ("Broken", "Last")
    assert '"First" comes first in the file, and so owns 1 planned ticket' in overlap["message"]
    printed = admin.type("check --team last")
    assert "owns 1 planned ticket" in printed
    assert "Broken" not in printed


@cloud
def test_the_store_is_judged_but_not_touched(admin):
    admin.run()
    before = admin.store.read_bytes()
    assert admin.check() == []
    assert admin.store.read_bytes() == before
    with closing(sqlite3.connect(admin.store)) as store:
        store.execute("PRAGMA user_version = 99")
    assert "written by a newer" in admin.problem(exits=1)
    admin.store.write_bytes(before[:4096] + b"?" * (len(before) - 4096))
    assert "-> Restore a backup" in admin.problem(exits=1)


@cloud
def test_files_that_others_can_read(admin):
    for path in (admin.store, admin.folder / ".env"):
        path.touch()
        path.chmod(0o644)
    remedies = [found["remedy"] for found in admin.check()]
    assert remedies == [f"Run: chmod 600 {admin.store}", "Run: chmod 600 .env"]
