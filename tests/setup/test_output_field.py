"""`init` where the field for the suggestion is missing, or on no screen."""

import pytest

from tests.harness.bot import OUTPUT
from tests.harness.wire import drop, rewrite

cloud = pytest.mark.parametrize("flavor", ["cloud"])
datacenter = pytest.mark.parametrize("flavor", ["datacenter"])


@pytest.fixture
def missing(site, ticket):
    site.delete_field(OUTPUT)
    site.add_project("OPS", screen_of="PAY")
    site.add_project("WEB")


def showing(site):
    field = site.field(OUTPUT)
    return [key for key in site.projects if site.on_screen(field, key)]


@pytest.mark.parametrize("option", ["", "--create-field"])
def test_without_an_admin_it_prints_the_steps_and_writes_nothing(admin, missing, option):
    printed = admin.set_up(option)
    assert admin.wire.writes == []
    assert admin.team.suggest == "never"
    assert 'create a Number Field called "Suggested effort"' in printed
    assert "edit and view screens of: Story" in printed
    assert 'set suggest = "when-planned"' in printed
    assert ("is no Jira admin" in printed) == bool(option)


def test_an_admin_sees_who_shares_the_screen_and_may_decline(admin, site, missing):
    printed = admin.type("init --board 1 --create-field", user="admin", answers="\ny\n")
    question = printed.partition("This will")[2].partition("Go ahead?")[0]
    assert all(word in question for word in ("PAY: Scrum Default Issue Screen", "OPS"))
    assert "WEB" not in question
    assert admin.wire.writes == []
    assert admin.team.suggest == "never"


def test_only_creating_the_field_needs_an_admin(admin, site, ticket, missing):
    admin.type("init --board 1 --yes --create-field", user="admin")
    created, _ = admin.wire.writes
    assert created.body["searcherKey"].endswith(":numberrange")
    assert showing(site) == ["PAY", "OPS"]
    assert admin.check() == []
    admin.type("run")
    assert admin.value(ticket) > 0


def test_the_field_can_come_later_and_only_once(admin, site, missing):
    admin.type("init --board 1 --yes")
    before = admin.config.read_text()
    for writes in (2, 0):
        printed = admin.type("init --board 1 --yes --create-field", user="admin")
        assert len(admin.wire.writes) == writes
        assert 'To start writing, set suggest = "when-planned"' in printed
    assert admin.config.read_text() == before
    assert admin.check() == []


def test_a_lost_reply_makes_no_second_field(admin, site, missing):
    def unlist(exchange, fields):
        """As Cloud does with a field that is on no screen."""
        if site.cloud and not showing(site):
            fields[:] = [field for field in fields if field["name"] != OUTPUT]

    admin.wire.on("POST", "/2/field$", drop(after=True))
    admin.type("init --board 1 --yes --create-field", user="admin", exits=1)
    admin.wire.on("GET", "/2/field$", rewrite(unlist), times=None)
    admin.type("init --board 1 --yes --create-field", user="admin")
    assert [field.name for field in site.fields.values()].count(OUTPUT) == 1
    assert showing(site) == ["PAY", "OPS"]


def test_a_field_on_no_screen_is_used_only_on_cloud(admin, site, ticket):
    site.set_on_screen(OUTPUT, False)
    assert "edit and view screens of: Story" in admin.set_up()
    assert admin.team.suggest == ("when-planned" if site.cloud else "never")


def test_a_text_field_of_that_name_is_not_taken(admin, site, missing):
    site.add_field(OUTPUT, "text")
    assert "`output` to that field's id" in admin.set_up()
    assert (admin.team.suggest, admin.team.fields.output) == ("never", "")


@cloud
def test_the_teams_estimate_is_refused_as_output(admin, ticket):
    line = ["init", "--yes", "--create-field", "--output-field", "Story Points"]
    assert "cannot hold the suggestions" in admin.type(line, user="admin", exits=2)
    assert admin.wire.writes == []


def test_a_project_that_lacks_the_field_is_left_out(admin, site, ticket):
    site.add_project("OPS")
    site.field(OUTPUT).projects = {"PAY"}
    site.set_filter(1, "project in (PAY, OPS)")
    other = site.create(project="OPS", sprint=site.sprints_of(1, "future")[0])
    printed = admin.set_up()
    assert "covers OPS" in printed
    assert "set `output` for OPS" in printed
    assert admin.team.fields.output == {"PAY": OUTPUT}
    assert (len(ticket.comments), len(other.comments)) == (1, 0)


@cloud
def test_a_team_managed_project_gets_steps_even_from_an_admin(admin, site, play):
    site.boards.clear()
    site.add_project("APP", team_managed=True)
    site.add_board("APP")
    ticket = play(project="APP")
    printed = admin.type("init --yes --create-field", user="admin")
    assert admin.wire.writes == []
    assert "As an admin of APP, which is team-managed" in printed
    admin.check()
    own = site.add_field(OUTPUT, scope="APP")
    admin.config.write_text(admin.config.read_text().replace('= "never"', '= "when-planned"'))
    admin.type("run")
    assert site.value(ticket, own.id) > 0


@datacenter
def test_a_screen_that_is_not_named_for_the_project_is_asked_for(admin, site, missing):
    screen = site.projects["PAY"].screen
    screen.name = "Shared screen"
    line = "init --board 1 --create-field"
    assert "Shared screen" in admin.type(f"{line} --yes", user="admin", exits=2)
    assert admin.wire.writes == []
    admin.type(line, user="admin", answers=f"{screen.id}\ny\ny\ny\n")
    assert showing(site) == ["PAY", "OPS"]


@cloud
def test_only_the_view_and_edit_screens_of_the_boards_types_are_changed(admin, site, missing):
    web, story = site.projects["WEB"].screen.id, str(site.id_of("issuetype", "Story"))

    def split_screens(exchange, page):
        page["values"].append({"id": 7, "screens": {"create": 1, "edit": web, "default": web}})

    def map_stories(exchange, page):
        own = page["values"][1] | {"issueTypeId": story, "screenSchemeId": "7"}
        page["values"].append(own)

    admin.wire.on("GET", "/screenscheme$", rewrite(split_screens))
    admin.wire.on("GET", "/mapping$", rewrite(map_stories))
    printed = admin.type("init --board 1 --yes --create-field", user="admin")
    assert "used by OPS, PAY, WEB" in printed
    assert [write.path.split("/")[5] for write in admin.wire.writes[1:]] == [str(web)]
