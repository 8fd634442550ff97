"""The rules for what is written, and when."""

import pytest

from tests.harness.bot import OUTPUT, play_sprint
from tests.harness.wire import before


def test_a_planned_ticket_gets_a_value_and_one_comment(bot, site, ticket, openapi):
    untouched = dict(ticket.fields)
    report = bot.run()
    openapi.check(bot.sandbox)
    assert (report.cases, report.planned, report.written) == (45, 1, 1)
    assert 6 < bot.value(ticket) < 10
    changed = {id for id, value in ticket.fields.items() if untouched.get(id) != value}
    assert changed == {site.field(OUTPUT).id, "updated"}
    body = bot.comment(ticket).body
    assert body.startswith("*Suggested effort for Sprint 4: ")
    assert "The team estimated 4h, which was used." in body
    assert "Sprint 4 as planned on" in body and "1 ticket, estimated at 4h, forecast" in body
    assert "replayed" in body
    assert {site.value(key, "summary") for key in bot.cited(ticket)} == {
        "Retry failed card refunds"
    }
    assert bot.record(ticket)["comment"] == bot.comment(ticket).id
    bot.assert_idle()


def test_a_dry_run_shows_the_plan_that_a_real_run_applies(bot, ticket):
    [step] = bot.run(dry_run=True).steps
    assert bot.wire.writes == []
    bot.run()
    assert (step.key, step.value) == (ticket.key, bot.value(ticket))
    assert step.comment.splitlines()[0] in bot.comment(ticket).body


def test_only_open_tickets_of_the_active_and_next_sprints_at_the_level_learned(
    bot, site, plan, sprint
):
    site.start_sprint(sprint)
    following, later = site.add_sprint(), site.add_sprint()
    active, upcoming, distant = plan(), plan(sprint=following), plan(sprint=later)
    site.finish(plan(), 1)
    plan(sprint=None), plan(type="Epic"), plan(labels=["No-Effort-Bot"])
    site.create("Part", parent=active)
    assert {step.key for step in bot.run().steps} == {active.key, upcoming.key}
    bot.configure(future_sprints=2)
    assert [step.key for step in bot.run().steps] == [distant.key]


def test_under_30_cases_there_is_no_number_and_the_run_says_why(bot, site, ticket):
    for id in list(site.issues)[:16]:
        site.delete(id)
    report = bot.run()
    assert "need 30 finished tickets with time logged" in report.notes[0]
    assert "has 29" in report.notes[0] and bot.wire.writes == []


@pytest.mark.parametrize("change", ["estimate", "summary", "sprint"])
def test_the_comment_is_edited_in_place_when_inputs_or_sprint_change(
    bot, site, ticket, sprint, change
):
    bot.run()
    old, first = bot.comment(ticket), bot.record(ticket)["first"]
    if change == "sprint":
        site.start_sprint(sprint)
        site.close_sprint(sprint, carry_to=site.add_sprint())
    else:
        site.edit(ticket, **{change: 1 if change == "estimate" else "Fix typo on invoice page"})
    assert [step.action for step in bot.run().steps] == ["update"]
    assert bot.comment(ticket).id == old.id and bot.comment(ticket).body != old.body
    assert bot.record(ticket)["first"] == first
    bot.assert_idle()


def test_new_history_a_drifted_footer_or_a_new_assignee_change_nothing(bot, site, plan, ticket):
    bot.run()
    play_sprint(site, seed=9)
    site.edit(ticket, assignee="dev2")
    newcomer = plan()
    assert [step.key for step in bot.run().steps] == [newcomer.key]


@pytest.mark.parametrize("start", ["status", "time", "sub-task"])
def test_once_work_starts_the_suggestion_is_frozen(bot, site, ticket, start):
    bot.run()
    if start == "status":
        site.transition(ticket, "In Progress")
    else:
        site.log_work(ticket if start == "time" else site.create("Part", parent=ticket), 1)
    site.edit(ticket, summary="Fix typo on invoice page", estimate=1)
    bot.assert_idle()


def test_a_started_ticket_gets_a_suggestion_that_is_not_scored(bot, site, plan, ticket):
    begun = plan()
    site.transition(begun, "In Progress")
    bot.run()
    assert [bot.record(t)["first"]["scored"] for t in (ticket, begun)] == [True, False]


@pytest.mark.parametrize("theirs", [3, None])
def test_a_value_that_a_person_changed_or_cleared_stays(bot, site, ticket, theirs):
    bot.run()
    site.edit(ticket, {OUTPUT: theirs}, estimate=2)
    bot.assert_idle()
    assert bot.value(ticket) == theirs


def test_a_value_that_was_there_first_stays(bot, plan):
    plan(fields={OUTPUT: 3})
    bot.assert_idle()


def test_a_value_set_after_the_sync_stays(bot, site, ticket):
    edit = before(lambda _: site.edit(ticket, {OUTPUT: 3}))
    bot.wire.on("GET", f"/issue/{ticket.id}$", edit)
    bot.run()
    assert bot.value(ticket) == 3 and bot.wire.writes == []


def test_a_value_set_in_the_instant_before_the_edit_is_put_back(bot, site, ticket):
    bot.wire.on("PUT", f"/issue/{ticket.id}$", before(lambda _: site.edit(ticket, {OUTPUT: 3})))
    bot.run()
    assert bot.value(ticket) == 3
    bot.assert_idle()


def test_a_deleted_comment_stays_gone(bot, site, ticket):
    bot.run()
    site.delete_comment(ticket, bot.comment(ticket).id)
    for estimate in (1, 2):
        site.edit(ticket, estimate=estimate)
        assert bot.run().written == 1
    assert ticket.comments == ()
    bot.assert_idle()


def test_an_edited_comment_stays_as_the_person_left_it(bot, site, ticket):
    bot.run()
    text = bot.comment(ticket).body + "\nWe disagree."
    site.edit_comment(ticket, bot.comment(ticket).id, text)
    site.edit(ticket, estimate=1)
    bot.run()
    assert bot.comment(ticket).body == text


def test_a_forged_record_makes_nobody_elses_comment_the_bots(bot, site, ticket):
    bot.run()
    site.permit("EDIT_ALL_COMMENTS")
    theirs = site.comment(ticket, "My own words")
    forged = {"comment": theirs.id, "author": site.users["person"].id}
    site.set_property(ticket, "jira-effort-bot", bot.record(ticket) | forged)
    site.edit(ticket, estimate=1)
    bot.run()
    assert ticket.comments[1].body == "My own words" and len(ticket.comments) == 2


def test_a_persons_copy_of_the_comment_is_not_taken_for_the_bots(bot, site, plan, ticket):
    bot.run()
    other = plan()
    site.comment(other, bot.comment(ticket).body)
    bot.run()
    assert [comment.author for comment in other.comments] == ["person", "bot"]


@pytest.mark.parametrize("comments", [False, True])
def test_a_clone_is_a_new_ticket(bot, site, ticket, comments):
    bot.run()
    clone = site.clone(ticket, comments=comments)
    site.edit(clone, summary="Fix typo on invoice page", estimate=0.5)
    assert [(step.key, step.action) for step in bot.run().steps] == [(clone.key, "suggest")]
    assert bot.value(clone) < 3 and bot.record(clone)["issue"] == clone.id
    assert "estimated 30m" in bot.comment(clone).body
    bot.assert_idle()


@pytest.mark.parametrize("may_edit", [True, False])
def test_a_new_account_never_adds_a_second_comment(bot, site, ticket, may_edit):
    bot.run()
    bot.user = site.add_user("bot2").name
    site.permit("EDIT_ALL_COMMENTS", may_edit, user="bot2")
    bot.assert_idle()
    site.edit(ticket, estimate=1)
    bot.run(ok=may_edit)
    assert ("estimated 1h" in bot.comment(ticket).body) == may_edit


def test_the_comment_is_found_among_many(bot, site, ticket):
    for number in range(120):
        site.comment(ticket, f"Remark {number}")
    bot.run()
    site.edit(ticket, estimate=1)
    bot.run()
    assert len(ticket.comments) == 121 and "estimated 1h" in ticket.comments[-1].body


def test_writes_over_the_cap_are_deferred(bot, plan):
    tickets = [plan() for _ in range(3)]
    bot.configure(max_writes=2)
    report = bot.run()
    assert (report.written, report.deferred) == (2, 1) and "max_writes" in report.warnings[0]
    assert bot.run().written == 1 and all(map(bot.value, tickets))


def test_after_estimate_waits_for_the_team(bot, site, plan):
    ticket = plan(estimate=None)
    bot.configure(suggest="after-estimate")
    assert bot.run().written == 0
    site.edit(ticket, estimate=4)
    assert bot.run().written == 1


def test_without_an_estimate_the_comment_says_so(bot, plan):
    ticket = plan(estimate=None)
    bot.run()
    assert "Made without a team estimate." in bot.comment(ticket).body


def test_comments_can_be_off_then_limited_to_a_role(bot, site, ticket):
    bot.configure(comments=False)
    bot.run()
    assert bot.value(ticket) and ticket.comments == ()
    bot.configure(comment_role="Developers")
    bot.run()
    bot.configure()
    site.edit(ticket, estimate=1)
    bot.run()
    assert "estimated 1h" in bot.comment(ticket).body
    assert bot.comment(ticket).visibility["value"] == "Developers"


@pytest.mark.parametrize("field", ["Story Points", "timeoriginalestimate", "Summary"])
def test_the_output_is_never_one_of_the_teams_fields(bot, ticket, field):
    bot.configure(fields={"output": field})
    assert bot.run(ok=False).exit_code == 2
    assert bot.wire.writes == []


def test_range_and_risk_fields_each_respect_a_person(bot, site, ticket):
    for name in ("Low", "High", "Risk"):
        site.add_field(name)
    bot.configure(fields={"low": "Low", "high": "High", "risk": "Risk"})
    bot.run()
    assert site.value(ticket, "Low") <= bot.value(ticket) <= site.value(ticket, "High")
    assert 0.5 < site.value(ticket, "Risk") <= 1
    site.edit(ticket, {"High": 99}, estimate=1)
    assert bot.run().written == 1 and site.value(ticket, "High") == 99


@pytest.mark.parametrize("only", [(), ("Second",)])
def test_where_boards_overlap_the_first_team_owns_the_ticket(bot, site, plan, only):
    site.add_board("PAY", jql="project = PAY AND (labels = shared OR statusCategory = Done)")
    shared, own = plan(labels=["shared"]), plan()
    bot.configure([{"name": "First", "board": 2}, {"name": "Second", "board": 1}])
    assert bot.run_all(*only).ok
    assert bot.record(own)["board"] == 1
    assert bot.run_all().ok and bot.record(shared)["board"] == 2 and bot.comment(shared)
    assert bot.run_all().ok and bot.wire.writes == []
