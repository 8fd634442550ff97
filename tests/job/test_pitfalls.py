"""Bugs that other Jira tools have had, where no test of a rule already covers them."""

import pytest

from jira_effort_bot.model.cases import Cases
from jira_effort_bot.settings import Learning
from tests.harness.wire import answer, before, rewrite

on_cloud = pytest.mark.parametrize("flavor", ["cloud"])


def cases(bot, **rules):
    bot.run(dry_run=True)
    return {case.key: case for case in Cases(bot.history(), Learning(**rules)).finished()}


def shrink_pages(bot, path, asked):
    def shrink(exchange):
        small = b"2".rjust(len(asked))
        exchange.content = exchange.content.replace(b":" + asked, b":" + small)

    bot.wire.on("POST", path, before(shrink), times=None)


@on_cloud
def test_page_tokens_are_followed_past_short_pages(bot, site):
    site.edit("PAY-1", estimate=99)
    for number in range(50):
        site.edit("PAY-1", summary=f"Draft {number}")
    shrink_pages(bot, "/search/jql", b"5000")
    shrink_pages(bot, "/changelog/bulkfetch", b"10000")
    found = cases(bot)
    assert len(found) == 45 and found["PAY-1"].estimate == 4
    assert len(bot.wire.sent("POST", "/search/jql")) > 20
    assert len(bot.wire.sent("POST", "/changelog/bulkfetch")) > 2


@on_cloud
def test_a_repeated_changelog_token_ends_in_an_error(bot, site):
    for number in range(50):
        site.edit("PAY-1", summary=f"Draft {number}")
    endless = rewrite(lambda _, body: body.update(nextPageToken="again"))
    bot.wire.on("POST", "/changelog/bulkfetch", endless)
    bot.wire.on("POST", "/changelog/bulkfetch", answer(200, {"nextPageToken": "again"}))
    assert "repeated a page token" in bot.run(ok=False).errors[0]


@pytest.mark.parametrize("zone", ["America/Los_Angeles", "Asia/Tokyo"])
def test_the_accounts_time_zone_hides_no_change(bot, site, zone):
    site.users["bot"].time_zone = zone
    bot.run()
    site.edit("PAY-1", summary="Just after the last run")
    site.clock.advance(hours=1)
    site.edit("PAY-2", summary="Just before this one")
    assert bot.run_all().teams[0].fetched == 2


def test_sprints_go_by_id_and_date_not_by_name_or_position(bot, site, plan, sprint):
    earlier = site.add_sprint("Sprint 12, 2024 (0610 - 0621)")
    sprint.name = "Sprint 13, 2024,id=1,goal=]"
    ticket = plan(sprint=earlier)
    site.start_sprint(earlier)
    site.clock.advance(days=14)
    site.close_sprint(earlier, carry_to=sprint)
    site.start_sprint(sprint)
    bot.run()
    assert bot.record(ticket)["sprint"] == sprint.id
    moves = [c.after for c in bot.history().tickets[-1].changes if c.field == "sprints"]
    assert moves == [(earlier.id,), (sprint.id, earlier.id)]
    site.finish(ticket, 3)
    site.close_sprint(sprint)
    assert cases(bot)[ticket.key].period == earlier.id


def test_a_board_that_answers_422_holds_up_no_other(bot, site, ticket):
    broken = site.add_board("PAY", jql="labels = ops").id
    bot.wire.on("GET", f"/board/{broken}/sprint", answer(422), times=None)
    bot.configure([{"name": "Broken", "board": broken}, {"name": "Payments", "board": 1}])
    assert "has no sprints" in bot.run_all().teams[0].errors[0] and bot.value(ticket)


def test_points_come_from_the_boards_field_with_halves_and_zero(bot, site):
    site.boards[1].estimation = site.add_field("Aufwand").id
    site.edit("PAY-1", {"Aufwand": 0.5}, points=8)
    site.edit("PAY-2", {"Aufwand": 0})
    found = cases(bot, target="points")
    assert {key: case.actual for key, case in found.items()} == {"PAY-1": 0.5, "PAY-2": 0}


def test_time_is_written_in_hours_and_an_edit_holds_only_the_bots_field(bot, site, plan):
    ticket = plan(estimate=29.5)
    bot.run()
    assert "The team estimated 29h 30m" in bot.comment(ticket).body
    edit = bot.wire.sent("PUT", f"/issue/{ticket.id}$")[-1].body
    assert edit.keys() == {"fields", "properties"} and list(edit["fields"]) == ["customfield_10200"]


def test_every_worklog_counts_and_dropped_work_does_not(bot, site, plan, sprint):
    busy, dropped = plan(), plan()
    site.start_sprint(sprint)
    for _ in range(32):
        site.log_work(busy, 0.5)
    site.finish(busy)
    site.finish(dropped, 1, "Won't Do")
    site.close_sprint(sprint)
    found = cases(bot)
    assert found[busy.key].actual == 16 and dropped.key not in found


def test_a_comment_is_a_string_and_both_parts_of_its_refusal_are_shown(bot, ticket):
    refusal = {"errorMessages": ["Not now."], "errors": {"comment": "Comment body is not valid!"}}
    bot.wire.on("POST", "/comment$", answer(400, refusal))
    assert "Not now. Comment body is not valid!" in bot.run(ok=False).errors[0]
    [sent] = bot.wire.sent("POST", "/api/2/issue/.*/comment$")
    assert isinstance(sent.body["body"], str)


def test_people_are_known_by_id_with_no_email(bot, site):
    site.users["dev1"].email = None
    assert {case.assignee for case in cases(bot).values()} == {site.users["dev1"].id}
