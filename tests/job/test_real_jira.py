"""Less obvious forms of answer that real sites give."""

import pytest

from tests.harness.bot import play_sprint
from tests.harness.wire import answer, rewrite

on_cloud = pytest.mark.parametrize("flavor", ["cloud"])
on_datacenter = pytest.mark.parametrize("flavor", ["datacenter"])


def translate(bot, names):
    """As for an account whose language is not the site's: JQL and changelogs keep the old names."""

    def change(_, fields):
        for field in fields:
            field["name"] = names.get(field["name"], field["name"])

    bot.wire.on("GET", "/field$", rewrite(change), times=None)


@on_datacenter
def test_a_search_for_ids_gives_null_fields(bot):
    assert bot.run().tickets == 45
    assert bot.wire.sent("POST", "/search")[0].response["issues"][0]["fields"] is None


@on_datacenter
def test_a_record_is_read_in_the_nested_form_of_the_api_description(bot, site, ticket):
    nest = rewrite(lambda _, body: body.update(properties={"properties": body["properties"]}))
    bot.wire.on("GET", r"/issue/\d+$", nest, times=None)
    bot.run()
    site.edit(ticket, estimate=1)
    bot.run()
    assert "estimated 1h" in bot.comment(ticket).body


@on_cloud
@pytest.mark.parametrize("when", ["before", "after"])
def test_a_restriction_in_a_team_managed_project_counts_as_a_security_level(bot, site, when):
    site.add_project("TM", team_managed=True)
    board = site.add_board("TM").id
    site.add_field("Effort", scope="TM")
    for seed in range(3):
        play_sprint(site, seed=seed, board=board, project="TM")
    ticket = site.create("Export ledger report", project="TM", sprint=site.add_sprint(board=board))
    bot.configure(board=board, fields={"output": "Effort"})
    [step] = bot.run(dry_run=when == "before").steps
    key = next(line.split()[0] for line in step.comment.splitlines() if line.startswith("TM-"))
    site.issue(key).fields["issuerestriction"] = "Developers"
    if when == "after":
        site.touch(site.issue(key))
    bot.run()
    assert bot.cited(ticket) and key not in bot.cited(ticket)


@on_datacenter
def test_translated_fields_are_found_in_the_changelog(bot, site, ticket):
    site.boards[1].estimation = site.points_field
    translate(bot, {"Sprint": "スプリント", "Story Points": "ストーリーポイント"})
    site.edit(ticket, points=0.5)
    bot.run(dry_run=True)
    stored = bot.history().tickets[-1]
    assert stored.points == 0.5
    assert [change.field for change in stored.changes] == ["sprints", "points"]


def test_translated_story_points_are_refused_as_output(bot, ticket):
    translate(bot, {"Story Points": "Story-Punkte"})
    bot.configure(fields={"output": "Story-Punkte"})
    assert "the team's own estimate" in bot.run(ok=False).errors[0] and bot.wire.writes == []


def test_a_cited_ticket_that_bulk_reads_leave_out_holds_up_no_suggestion(bot, ticket):
    """An archived ticket, for one, can still be read alone."""
    bot.run(dry_run=True)
    nothing = answer(200, {"issues": [], "total": 0})
    bot.wire.on("POST", "", nothing, times=None, when=lambda e: "security" in str(e.body))
    assert bot.run().written == 1 and len(bot.cited(ticket)) == 3


def test_a_comment_that_a_proxy_gave_up_on_is_not_resent_in_that_run(bot, ticket):
    bot.wire.on("POST", "/comment$", answer(502, "<html>Proxy Error</html>"))
    bot.run(ok=False)
    assert len(bot.wire.sent("POST", "/comment$")) == 1
    bot.run()
    assert bot.comment(ticket)


def test_a_comment_that_moves_into_a_service_project_becomes_internal(bot, site, ticket):
    bot.run()
    site.move(ticket, site.add_project("HELP", service_desk=True).key)
    bot.run()
    assert bot.comment(ticket).internal
