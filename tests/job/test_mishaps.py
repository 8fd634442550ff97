"""Ordinary events that do harm only when two of them meet."""

import pytest

from jira_effort_bot.model.cases import Cases
from jira_effort_bot.settings import Learning
from tests.harness.bot import OUTPUT
from tests.harness.wire import answer, before, drop, rewrite


def test_a_posted_comment_is_not_looked_for_again_when_only_the_record_fails(bot, ticket):
    """A read can lag behind the write before it."""
    lagging = rewrite(lambda _, body: body["fields"]["comment"].update(comments=[], total=0))
    bot.wire.on("GET", f"/issue/{ticket.id}$", lagging, times=None)
    bot.wire.on("PUT", "/properties/", answer(503))
    bot.run()
    assert bot.record(ticket)["comment"] == bot.comment(ticket).id


def test_a_persons_edit_survives_a_lost_reply_to_taking_out_a_row(bot, site, ticket):
    bot.run()
    site.edit_comment(ticket, bot.comment(ticket).id, f"We disagree.\n{bot.comment(ticket).body}")
    site.restrict(bot.cited(ticket)[0])
    bot.wire.on("PUT", "/comment/", drop(after=True))
    bot.run()
    site.edit(ticket, estimate=1)
    bot.run()
    assert bot.comment(ticket).body.startswith("We disagree.") and len(bot.cited(ticket)) == 2


def test_an_update_to_the_same_figure_overwrites_nobody(bot, site, ticket):
    bot.run()
    site.plan(ticket, later := site.add_sprint())
    site.start_sprint(later)
    bot.wire.on("PUT", f"/issue/{ticket.id}", before(lambda _: site.edit(ticket, {OUTPUT: 3})))
    assert [step.action for step in bot.run().steps] == ["update"]
    assert bot.value(ticket) == 3 and later.name in bot.comment(ticket).body


def test_an_overwritten_value_is_put_back_though_the_comment_fails(bot, site, ticket):
    site.permit("ADD_COMMENTS", False)
    bot.wire.on("PUT", f"/issue/{ticket.id}$", before(lambda _: site.edit(ticket, {OUTPUT: 3})))
    bot.run(ok=False)
    assert bot.value(ticket) == 3


@pytest.mark.parametrize("obstacle", ["field", "role"])
def test_a_refused_update_still_takes_out_a_restricted_ticket(bot, site, ticket, obstacle):
    bot.run()
    key, *others = bot.cited(ticket)
    site.restrict(key)
    site.edit(ticket, estimate=1)
    if obstacle == "field":
        site.edits_check_screens = True
        site.set_on_screen(OUTPUT, False)
    else:
        bot.configure(comment_role="Administrators")
    bot.run(ok=False)
    assert bot.cited(ticket) == others


def test_a_row_that_cannot_be_taken_out_is_named(bot, site, ticket):
    bot.run()
    site.add_status("Closed", "done", editable=False)
    site.transition(ticket, "Closed")
    site.restrict(key := bot.cited(ticket)[0])
    assert f"still names {key}" in bot.run(ok=False).errors[0]
    assert f"still names {key}" in bot.run().warnings[0]
    site.transition(ticket, "Done")
    assert bot.run().warnings == [] and key not in bot.cited(ticket)


def test_the_copied_comment_of_an_unplanned_clone_loses_a_restricted_ticket(bot, site, ticket):
    bot.run()
    clone = site.clone(ticket, comments=True)
    site.plan(clone, None)
    key, *others = bot.cited(ticket)
    site.restrict(key)
    bot.run()
    assert bot.cited(clone) == others
    bot.assert_idle()
    site.plan(clone, site.sprints_of()[-1])
    assert [step.action for step in bot.run().steps] == ["suggest"]
    assert len(bot.cited(clone)) == 3


def test_a_mapping_that_is_taken_back_after_a_failed_run_leaves_nothing_behind(bot, site, ticket):
    bot.run()
    stored = bot.history()
    bot.configure(people=False)
    bot.wire.on("GET", "/filter/", answer(500), times=6)
    bot.run(ok=False)
    bot.configure()
    bot.run()
    assert bot.history().tickets[0] == stored.tickets[0]


@pytest.mark.parametrize("flavor", ["cloud"])
def test_losing_sight_of_a_project_does_not_go_unnoticed_for_a_week(bot, site, ticket):
    """Cloud answers such a search with no tickets, and no error."""
    site.add_project("OPS")
    site.set_filter(1, "project in (PAY, OPS)")
    site.boards[1].project = "OPS"
    bot.run(), bot.run()
    site.permit("BROWSE_PROJECTS", False, project="PAY")
    bot.run()
    assert "permissions" in bot.run(ok=False).errors[0]
    site.permit("BROWSE_PROJECTS", project="PAY")
    assert bot.run().tickets == 46 and bot.wire.writes == []


def test_a_ticket_that_never_holds_still_is_a_warning(bot, site, ticket):
    edit = before(lambda _: site.edit(ticket, summary=f"Draft {len(bot.wire.log)}"))
    bot.wire.on("GET", f"/issue/{ticket.id}$", edit, times=None)
    assert ticket.key in bot.run().warnings[0]


@pytest.mark.parametrize(("step", "estimate"), [("In Progress", 7), ("Done", None), ("log", None)])
def test_an_estimate_entered_with_the_outcome_flatters_nobody(bot, site, plan, step, estimate):
    """A transition's screen can set it in the very entry that finishes the ticket or logs time."""
    ticket = plan(estimate=None)
    site.start_sprint(sprint := site.sprints_of()[-1])
    site.clock.advance(days=3)
    change = {"timespent": 7 * 3600} if step == "log" else {"status": step}
    site.change(ticket, {"timeoriginalestimate": 7 * 3600, **change}, "person")
    site.clock.advance(hours=1)
    site.finish(ticket, 1)
    site.close_sprint(sprint)
    bot.run()
    assert Cases(bot.history(), Learning()).finished()[-1].estimate == estimate
