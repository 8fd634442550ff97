"""Jira and the network at their worst."""

from email.utils import formatdate

import pytest

from tests.harness.bot import OUTPUT
from tests.harness.wire import answer, before, drop, hang, rewrite

PASSING = {
    "429": answer(429),
    "429 as text": answer(429, "Too many requests", {"Retry-After": "0"}),
    "500": answer(500),
    "html 503": answer(503, "<html>Down for maintenance</html>"),
    "html 200": answer(200, "<html>Sign in</html>"),
    "dropped": drop(),
    "reply lost": drop(after=True),
    "502 after it took effect": answer(502, after=True),
}


def assert_done(bot, ticket):
    assert bot.value(ticket) and bot.record(ticket)["comment"] == bot.comment(ticket).id


@pytest.mark.parametrize("fault", PASSING)
def test_one_fault_at_any_request_is_ridden_out(bot, plan, fault):
    """Each run meets the fault one request later, until a run has no such request."""
    bot.run()
    for position in range(40):
        ticket = plan()
        rule = bot.wire.on("*", "", PASSING[fault], skip=position)
        bot.run()
        assert_done(bot, ticket)
        if not rule.fired:
            break
    assert 10 < position < 39


@pytest.mark.parametrize(("header", "least"), [(None, 1), ("0", 1), ("120", 120), ("date", 85)])
def test_retry_after_is_a_minimum(bot, header, least):
    now = bot.site.clock.now() / 1000
    dated = {"Date": formatdate(now, usegmt=True), "Retry-After": formatdate(now + 90, usegmt=True)}
    headers = dated if header == "date" else {"Retry-After": header} if header else {}
    bot.wire.on("GET", "/field$", answer(429, headers=headers))
    bot.run()
    assert least <= max(bot.stop.waits) < least + 10


def test_a_wait_of_hours_is_not_sat_through(bot):
    bot.wire.on("GET", "/field$", answer(429, headers={"Retry-After": "7200"}))
    assert "429" in bot.run(ok=False).errors[0] and bot.stop.waits == []


@pytest.mark.parametrize(("status", "tries"), [(500, 6), (410, 1), (400, 1)])
def test_retries_are_bounded(bot, status, tries):
    rule = bot.wire.on("POST", "/search", answer(status), times=None)
    assert bot.run(ok=False).exit_code == 1 and rule.fired == tries


def test_a_comment_that_timed_out_is_not_resent_in_that_run(bot, ticket):
    bot.configure(top={"timeout": 2})
    bot.wire.on("POST", "/comment$", hang())
    bot.run(ok=False)
    assert len(bot.wire.sent("POST", "/comment$")) == 1
    assert [step.action for step in bot.run().steps] == ["finish"]
    assert_done(bot, ticket)


def test_a_comment_that_arrived_late_is_adopted_even_by_a_new_account(bot, site, ticket):
    bot.wire.on("POST", "/comment$", answer(504))
    bot.run(ok=False)
    site.comment(ticket, bot.wire.sent("POST", "/comment$")[0].body["body"], by="bot")
    bot.user = site.add_user("bot2").name
    bot.store.unlink()
    bot.run()
    assert_done(bot, ticket)


def test_a_retry_never_overwrites_what_a_person_set_meanwhile(bot, site, ticket):
    def fail(exchange, forward):
        site.edit(ticket, {OUTPUT: 3})
        return answer(503)(exchange, forward)

    bot.wire.on("PUT", f"/issue/{ticket.id}$", fail)
    bot.run()
    assert bot.value(ticket) == 3 and len(bot.wire.writes) == 1


@pytest.mark.parametrize("position", range(0, 12, 2))
def test_a_token_that_expires_stops_the_run_and_prunes_nothing(bot, site, plan, position):
    bot.run()
    ticket = plan()
    bot.wire.on("*", "", before(lambda _: site.expire_token()), skip=position)
    assert "JIRA_API_TOKEN" in bot.run(ok=False, sweep=True).errors[0]
    assert len(bot.history().tickets) >= 45
    site.restore_token()
    bot.run()
    assert_done(bot, ticket)


def test_a_captcha_is_not_retried(bot):
    denied = answer(403, headers={"X-Authentication-Denied-Reason": "CAPTCHA_CHALLENGE"})
    bot.wire.on("*", "", denied, times=None)
    bot.run(ok=False)
    assert len(bot.wire.log) == 1


def test_a_redirect_is_not_followed(bot):
    bot.wire.on("*", "", answer(302, "", {"Location": f"{bot.sandbox.url}/login?state=1"}))
    assert "JIRA_URL" in bot.run(ok=False).errors[0] and len(bot.wire.log) == 1


@pytest.mark.parametrize("flavor", ["cloud"])
def test_a_repeated_page_token_ends_in_an_error_not_a_loop(bot):
    bot.wire.on(
        "POST", "/search/jql", answer(200, {"issues": [], "nextPageToken": "again"}), times=None
    )
    assert "repeated a page token" in bot.run(ok=False).errors[0]


@pytest.mark.parametrize("flavor", ["cloud"])
def test_a_ticket_that_a_bulk_fetch_leaves_out_is_read_alone(bot):
    bot.wire.on("POST", "/issue/bulkfetch", rewrite(lambda _, body: body["issues"].pop()))
    assert bot.run().tickets == 45


@pytest.mark.parametrize("at", ["GET /issue/{}$", "PUT /issue/{}$", "POST /issue/{}/comment"])
@pytest.mark.parametrize("how", ["deleted", "moved"])
def test_a_ticket_that_goes_mid_run_holds_up_no_other(bot, site, plan, at, how):
    site.add_project("HR")
    ticket, other = plan(), plan()
    leave = site.delete if how == "deleted" else lambda gone: site.move(gone, "HR")
    bot.wire.on(*at.format(ticket.id).split(), before(lambda _: leave(ticket)))
    bot.run(), bot.run()
    assert_done(bot, other)
    assert how == "deleted" or not ticket.comments or bot.cited(ticket) == []


def test_a_ticket_edited_mid_run_is_planned_again(bot, site, ticket):
    bot.wire.on("GET", f"/issue/{ticket.id}$", before(lambda _: site.edit(ticket, estimate=1)))
    bot.run()
    assert "estimated 1h" in bot.comment(ticket).body


@pytest.mark.parametrize("admin", [True, False])
def test_notifications_are_muted_only_where_the_account_may(bot, site, plan, admin):
    site.permit("ADMINISTER_PROJECTS", admin)
    bot.configure(top={"concurrency": 1})
    tickets = [plan(), plan()]
    bot.run()
    edits = [("notifyUsers" in e.query, e.status) for e in bot.wire.sent("PUT", r"/issue/\d+$")]
    assert edits == ([(True, 204)] * 2 if admin else [(True, 403), (False, 204), (False, 204)])
    assert all(map(bot.value, tickets))


def test_an_unwritable_ticket_fails_one_run_and_then_warns(bot, site, plan):
    site.field(OUTPUT).types = {"Story"}
    bug, story = plan(type="Bug"), plan()
    report = bot.run(ok=False)
    assert bug.key in report.errors[0] and "screen" in report.errors[0] and bug.comments == ()
    assert_done(bot, story)
    assert bug.key in bot.run().warnings[0]
    assert bot.run(look=True).steps == []
    site.field(OUTPUT).types = None
    assert bot.run().warnings == []
    assert_done(bot, bug)


def test_a_value_that_jira_does_not_keep_is_reported(bot, ticket):
    def forget(exchange, forward):
        reply = forward()
        del ticket.fields[bot.site.field(OUTPUT).id]
        ticket.changelog = ticket.changelog[:-1]
        return reply

    bot.wire.on("PUT", f"/issue/{ticket.id}$", forget, when=lambda e: not e.query)
    assert "did not keep" in bot.run(ok=False).errors[0]


@pytest.mark.parametrize("board", ["missing", "kanban"])
def test_one_broken_team_holds_up_no_other(bot, site, ticket, board):
    id = 9 if board == "missing" else site.add_board("PAY", type="kanban", jql="labels = ops").id
    bot.configure([{"name": "Broken", "board": id}, {"name": "Payments", "board": 1}])
    result = bot.run_all()
    assert [team.ok for team in result.teams] == [False, True] and result.exit_code == 2
    assert_done(bot, ticket)
