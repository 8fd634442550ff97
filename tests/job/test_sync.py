"""Fetching only what changed, and ending up with what a fresh sync would hold."""

import random

import pytest

from jira_effort_bot.model.cases import Cases
from jira_effort_bot.settings import Learning
from tests.harness.bot import Bot, play_sprint
from tests.harness.wire import before, rewrite


def keys(bot):
    return {ticket.key for ticket in bot.history().tickets}


def fresh_history(bot):
    fresh = Bot(bot.sandbox, bot.folder / "fresh")
    fresh.store.unlink(missing_ok=True)
    fresh.run(dry_run=True)
    return fresh.history()


def test_closing_a_sprint_adds_its_cases_and_equals_a_fresh_start(bot, site, plan, sprint, openapi):
    novel = [plan("Rotate signing certificate", estimate=1) for _ in range(12)]
    site.start_sprint(sprint)
    bot.run()
    for ticket in novel:
        site.finish(ticket, 20)
    bot.run(), bot.run()
    site.close_sprint(sprint)
    following = plan("Rotate signing certificate again", estimate=1, sprint=site.add_sprint())

    preview = Bot(bot.sandbox, bot.folder / "fresh").run(dry_run=True)
    report = bot.run()
    openapi.check(bot.sandbox)
    assert (report.fetched, report.cases, preview.fetched) == (13, 57, 58)
    assert set(bot.cited(following)) <= {ticket.key for ticket in novel}
    assert [(s.value, s.comment) for s in report.steps] == [
        (s.value, s.comment) for s in preview.steps
    ]


def test_a_night_with_no_change_takes_few_requests(bot, ticket):
    bot.run(), bot.run()
    report = bot.run()
    assert report.fetched == 0 and len(bot.wire.log) == report.requests + 1 <= 6


@pytest.mark.parametrize("days", [-400, 400])
def test_the_cursor_follows_jiras_clock(sandbox, tmp_path, days):
    site, bot = sandbox.site, Bot(sandbox, tmp_path)
    site.clock.advance(days=days)
    first, _ = site.create(), site.create()
    bot.run()
    site.edit(first, summary="Changed")
    assert bot.run().fetched == 1 and bot.history().tickets[0].summary == "Changed"


def test_a_change_during_the_sync_is_caught_next_time(bot, site, ticket):
    def edit(_):
        site.edit("PAY-1", summary="Changed")
        site.clock.advance(hours=2)

    bot.run()
    bot.wire.on("*", "/search", before(edit), skip=1)
    bot.run(), bot.run()
    assert bot.history().tickets[0].summary == "Changed"


def test_time_on_a_sub_task_outside_the_filter_reaches_its_parent(bot, site, sprint, ticket):
    site.set_filter(1, "project = PAY AND issuetype != Sub-task")
    part = site.create("Part", parent=ticket)
    site.start_sprint(sprint)
    site.finish(ticket, 1)
    bot.run(), bot.run()
    site.log_work(part, 5)
    site.close_sprint(sprint)
    bot.run()
    assert Cases(bot.history(), Learning()).finished()[-1].actual == 6


def test_a_long_changelog_is_read_whole(bot, site, sprint, ticket, openapi):
    site.start_sprint(sprint)
    site.clock.advance(hours=1)
    site.transition(ticket, "In Progress")
    site.edit(ticket, estimate=9)
    for number in range(130):
        site.edit(ticket, summary=f"Draft {number}")
    site.finish(ticket, 9)
    site.close_sprint(sprint)
    bot.run()
    openapi.check(bot.sandbox)
    assert Cases(bot.history(), Learning()).finished()[-1].estimate == 4


def test_paging_survives_small_pages_and_the_result_window(bot, site):
    site.page_limit, site.result_window = 7, 20
    assert bot.run().tickets == 45


@pytest.mark.parametrize("flavor", ["datacenter"])
def test_paging_survives_a_jira_that_compares_ids_within_a_project(bot, site):
    site.page_limit = 20
    nothing = rewrite(lambda _, body: body.update(issues=[], total=0))
    bot.wire.on("POST", "/search", nothing, times=None, when=lambda e: "id >" in e.body["jql"])
    assert bot.run().tickets == 45


def test_a_moved_ticket_is_stored_once_under_its_new_key(bot, site):
    site.add_project("IF")  # a JQL word
    site.set_filter(1, 'project in (PAY, "IF")')
    bot.run()
    site.move("PAY-1", "IF")
    assert bot.run().tickets == 45 and "IF-1" in keys(bot)


@pytest.mark.parametrize("how", ["deleted", "hidden", "moved", "filtered"])
def test_the_weekly_sweep_drops_what_is_gone(bot, site, how):
    bot.run()
    {
        "deleted": lambda: site.delete("PAY-1"),
        "hidden": lambda: site.restrict("PAY-1", hidden=True),
        "moved": lambda: site.move("PAY-1", site.add_project("HR").key),
        "filtered": lambda: site.set_filter(1, "project = PAY AND key != PAY-1"),
    }[how]()
    assert not bot.run().swept and "PAY-1" in keys(bot)
    site.clock.advance(days=7)
    report = bot.run()
    assert (report.swept, report.dropped) == (True, 1) and "PAY-1" not in keys(bot)


@pytest.mark.parametrize("shown", [0, 40])
def test_an_empty_or_partial_answer_prunes_nothing(bot, shown):
    def cut(_, body):
        body["issues"] = [issue for issue in body["issues"] if int(issue["id"]) <= 10_000 + shown]
        if "total" in body:
            body["total"] = len(body["issues"])

    bot.run()
    bot.wire.on("POST", "/search", rewrite(cut), times=None)
    assert bot.run(sweep=True).dropped == 0 and len(keys(bot)) == 45


def test_if_over_half_would_go_all_stay_until_the_operator_agrees(bot, site):
    bot.run()
    for id in list(site.issues)[:23]:
        site.restrict(id, hidden=True)
    assert "--allow-drop" in bot.run(sweep=True, ok=False).errors[0] and len(keys(bot)) == 45
    assert bot.run(sweep=True, allow_drop=True).dropped == 23


def test_a_lagging_index_causes_no_second_write_and_loses_no_change(bot, site, ticket):
    site.pause_indexing()
    bot.run()
    site.edit("PAY-1", summary="Changed")
    bot.assert_idle()
    site.resume_indexing()
    bot.run(sweep=True)
    assert bot.history() == fresh_history(bot)


def test_a_new_mapping_fetches_everything_again(bot, site):
    site.add_field("Area", "select")
    site.edit("PAY-1", {"Area": "Cards"})
    bot.run()
    bot.configure(fields={"area": "Area"})
    assert bot.run().fetched == 45 and bot.history().tickets[0].area == "Cards"


@pytest.mark.parametrize("seed", range(3))
def test_after_any_changes_and_a_sweep_the_store_equals_a_fresh_sync(bot, site, seed):
    chance = random.Random(seed)
    site.add_project("HR")

    def any_ticket():
        return chance.choice([t for t in site.issues.values() if t.project == "PAY"])

    def story():
        return site.issue(any_ticket().fields.get("parent") or any_ticket())

    def turn_sprint():
        following = site.add_sprint()
        for active in site.sprints_of(state="active"):
            site.close_sprint(active, carry_to=following)
        site.start_sprint(following)

    actions = [
        lambda: site.create(estimate=2, sprint=site.sprints_of()[-1]),
        lambda: site.is_subtask(parent := story()) or site.create("Part", parent=parent),
        lambda: site.log_work(any_ticket(), 1),
        lambda: site.finish(any_ticket(), 2),
        lambda: site.edit(any_ticket(), estimate=chance.randint(1, 9), assignee="dev2"),
        lambda: site.restrict(any_ticket(), hidden=chance.random() < 0.5),
        lambda: site.move(story(), "HR"),
        lambda: site.delete(any_ticket()),
        lambda: play_sprint(site, 3),
        turn_sprint,
    ]
    turn_sprint()
    for _ in range(8):
        for action in chance.choices(actions, k=5):
            action()
        bot.run(look=chance.random() < 0.3)
    bot.run(sweep=True), bot.run()
    assert bot.history() == fresh_history(bot)
