"""From an empty folder to a first run."""

import pytest

from jira_effort_bot.sandbox.generate import generate
from jira_effort_bot.settings import load_settings
from tests.harness.bot import OUTPUT, play_sprint

cloud = pytest.mark.parametrize("flavor", ["cloud"])


def test_an_account_that_is_no_admin_gets_from_nothing_to_suggestions(admin, site, ticket):
    site.create("In the backlog")
    site.create("Opted out", sprint=site.sprints_of(1, "future")[0], labels=["no-effort-bot"])
    printed = admin.set_up()
    assert not site.users["bot"].admin
    assert "comment on 1 ticket." in printed
    assert "45 cases with time logged" in printed
    assert "About each assignee" in printed
    assert [t.key for t in site.issues.values() if t.comments] == [ticket.key]
    assert admin.value(ticket) > 0
    team = admin.team
    assert (team.name, team.target, team.fields.output) == ("PAY", "hours", OUTPUT)
    assert load_settings(admin.config).timezone == site.users["bot"].time_zone


def test_requests_follow_the_api_descriptions(admin, ticket, openapi):
    admin.type("init --yes")
    openapi.check(admin.sandbox)
    admin.configure(comment_role="Developers")
    admin.check()
    openapi.check(admin.sandbox)


@cloud
def test_the_examples_in_the_file_are_settings(admin, ticket):
    admin.type("init --yes")
    lines = admin.config.read_text().splitlines()
    examples = [line for line in lines if line[:2] == "# " and line.split()[2:3] == ["="]]
    admin.config.write_text("\n".join(line[2:] if line in examples else line for line in lines))
    assert len(examples) == 9
    assert (admin.team.comments, admin.team.fields.risk) == (False, "Overrun risk")


@cloud
def test_a_team_managed_project_gets_its_own_fields(admin, site, play):
    site.boards.clear()
    for key in ("WEB", "APP"):
        site.add_project(key, team_managed=True)
        own = site.add_field(OUTPUT, scope=key)
    site.add_board("APP")
    ticket = play(project="APP", points=3)
    admin.set_up()
    assert (admin.team.fields.output, admin.team.fields.points) == (own.id, "Story point estimate")
    assert site.value(ticket, own.id) > 0


@cloud
def test_a_board_over_two_kinds_of_project_gets_tables(admin, site, play):
    shared = site.field(OUTPUT)
    site.add_project("APP", team_managed=True)
    own = site.add_field(OUTPUT, scope="APP")
    site.set_filter(1, "project in (PAY, APP)")
    classic = play(points=3)
    managed = site.create(project="APP", points=2, sprint=site.sprints_of(1, "future")[0])
    admin.set_up()
    assert admin.team.fields.output == {"APP": own.id, "PAY": shared.id}
    assert admin.team.fields.points == {"APP": "Story point estimate", "PAY": "Story Points"}
    assert site.value(classic, shared.id) > 0
    assert site.value(managed, own.id) > 0


def test_repeated_names_are_told_apart_and_written_by_id(admin, site, play):
    right = site.field(OUTPUT)
    site.add_project("OPS")
    site.add_field(OUTPUT, "text")
    site.add_field(OUTPUT, projects=["OPS"])
    twin = site.add_field("Story Points")
    site.boards[1].estimation = twin.id
    ticket = play(fields={twin.id: 3, site.points_field: 8})
    admin.set_up()
    assert (admin.team.fields.output, admin.team.fields.points) == (right.id, twin.id)
    assert site.value(ticket, right.id) > 0


def test_true_twins_are_asked_about_and_yes_names_them(admin, site, ticket):
    first, second = site.field(OUTPUT), site.add_field(OUTPUT)
    printed = admin.type("init --yes", exits=2)
    assert all(word in printed for word in (first.id, second.id, "--output-field"))
    assert not admin.config.exists()
    admin.type("init", answers="2\ny\ny\n")
    assert admin.team.fields.output == second.id
    admin.config.unlink()
    admin.set_up(f"--output-field {first.id}")
    assert site.value(ticket, first.id) > 0


def test_two_points_fields_in_use_need_a_choice(admin, site, play):
    other = site.add_field("Dev points")
    play(points=3, fields={other.id: 2})
    printed = admin.type("init --yes", exits=2)
    assert all(word in printed for word in (site.points_field, other.id, "--points-field"))
    admin.set_up(f"--points-field {other.id} --target points")
    assert (admin.team.target, admin.team.fields.points) == ("points", "Dev points")


@pytest.mark.parametrize(("timed", "target"), [(0, "points"), (10, "points"), (40, "hours")])
def test_the_target_is_what_the_team_records(admin, site, timed, target):
    sprint = site.add_sprint()
    tickets = [site.create(sprint=sprint, points=n % 5) for n in range(50)]
    site.start_sprint(sprint)
    for number, ticket in enumerate(tickets):
        site.finish(ticket, hours=2 if number < timed else 0)
    site.close_sprint(sprint)
    printed = admin.type("init --yes")
    assert admin.team.target == target
    assert f"{timed * 2}%        -  Time logged" in printed
    assert '100%        -  "Story Points"' in printed


def test_choice_fields_are_mapped_only_where_the_name_says_what_they_are(admin, site, play):
    for name in ("Product area", "Root cause", "Unused"):
        site.add_field(name, "select")
    play(fields={"Product area": "Cards", "Root cause": "Typo"})
    printed = admin.type("init --yes")
    assert (admin.team.fields.area, admin.team.fields.extra) == ("Product area", ())
    assert '# extra = ["Root cause"]' in admin.config.read_text()
    assert "Unused" not in printed


def test_a_new_board_is_set_up_to_wait(admin):
    assert "Suggestions need 30" in admin.set_up()
    assert (admin.team.suggest, admin.team.fields.output) == ("when-planned", OUTPUT)


def test_the_admin_may_start_without_profiles_or_writing(admin, ticket):
    admin.type("init", answers="n\nn\n")
    assert (admin.team.people, admin.team.suggest) == (False, "never")
    admin.type("run")
    assert admin.wire.writes == []


@cloud
def test_with_nobody_to_answer_it_says_so(admin, ticket):
    assert "Add --yes" in admin.type("init", exits=2)
    assert not admin.config.exists()


def test_boards_are_listed_across_pages_and_narrowed_by_name(admin, site):
    site.add_board("PAY", "Flow", type="kanban")
    for number in range(60):
        last = site.add_board("PAY", f"Squad {number}")
    printed = admin.type("init --yes", exits=2)
    assert '1: "PAY board"' in printed
    assert "31 more" in printed
    assert "Flow" not in printed
    printed = admin.type("init", answers=f"squad 59\n{last.id}\ny\ny\n")
    assert f'{last.id}  "Squad 59"' in printed
    assert admin.team.board == last.id


def test_a_board_that_cannot_be_used_leaves_no_file(admin, site):
    site.add_board("PAY", type="kanban")
    assert "Use a Scrum board" in admin.type("init --board 2 --yes", exits=2)
    assert "does not exist" in admin.type("init --board 9 --yes", exits=2)
    site.permit("BROWSE_PROJECTS", False)
    assert "sees no Scrum board" in admin.type("init --yes", exits=2)
    assert list(admin.folder.iterdir()) == []


def test_a_file_is_never_overwritten_but_can_gain_a_team(admin, site, ticket):
    site.add_board("PAY")
    mine = '# Mine\nretries = 2\n[[teams]]\nname = "PAY"  # ours\nboard = 1\n'
    admin.config.write_text(mine)
    assert "already has board 1" in admin.type("init --board 1 --yes", exits=2)
    assert "unchanged" in admin.type("init --board 2", answers="n\n")
    assert admin.config.read_text() == mine
    printed = admin.type("init --board 2 --yes")
    assert "comment on 0 tickets" in printed  # the first team owns the planned one
    assert admin.config.read_text().startswith(mine)
    assert (admin.team.name, admin.team.board) == ("PAY 2", 2)


@cloud
def test_a_broken_file_is_left_alone(admin):
    admin.config.write_text("shedule = 1")
    assert "Did you mean `schedule`" in admin.type("init --yes", exits=2)
    assert admin.config.read_text() == "shedule = 1"
    assert "cannot be written" in admin.type("init --yes --config gone/bot.toml", exits=2)
    assert admin.wire.log == []


@cloud
def test_text_from_jira_stays_text(admin, site, play):
    name = 'A "b" \\ {c}\n[[teams]]\x1b[2J'
    site.boards[1].name = name
    area = site.add_field(f"Area {name}", "select")
    site.add_field('Kind "x" # {y}', "select")
    play(fields={area.id: "Cards", 'Kind "x" # {y}': "New"})
    assert "\x1b" not in admin.set_up()
    assert "\x1b[2J" not in admin.type("check")
    assert (admin.team.name, admin.team.fields.area) == ('A "b" \\ {c} [[teams]] [2J', area.id)
    assert "\x1b" not in admin.type(
        ["init", "--config=new.toml", "--points-field=Area A b teams"], exits=2
    )


@cloud
def test_few_recent_tickets_do_not_hide_a_rare_type(admin, site, ticket):
    site.create(type="Spike")
    play_sprint(site)
    for _ in range(150):
        site.create()
    admin.type("init --yes")
    admin.check()
    assert any("on Story, Spike" in finding["message"] for finding in admin.findings)


def test_the_work_does_not_grow_with_the_history(admin, flavor, start_sandbox):
    requests = []
    for tickets in (500, 1500):
        admin.sandbox = start_sandbox(generate(flavor, tickets, planned=20))
        admin.wire = admin.sandbox.wire
        printed = admin.type("init --yes")
        requests.append(len(admin.wire.log))
        admin.check()
        requests.append(len(admin.wire.log))
        admin.config.unlink()
    assert "going by the newest 300" in printed
    assert requests[:2] == requests[2:]
