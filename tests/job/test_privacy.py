"""What a comment, a report or a log may show."""

import pytest

from tests.harness.bot import play_sprint
from tests.harness.wire import answer

LEAVE = {
    "restricted": lambda site, key: site.restrict(key),
    "hidden": lambda site, key: site.restrict(key, hidden=True),
    "moved": lambda site, key: site.move(key, site.add_project("HR").key),
    "deleted": lambda site, key: site.delete(key),
}


def test_restricted_and_foreign_tickets_are_learned_from_but_not_cited(bot, site, plan):
    site.add_project("HR")
    site.set_filter(1, "project in (PAY, HR)")
    closed = play_sprint(site, project="HR") + play_sprint(site, seed=5)
    for ticket in closed[15:]:
        site.restrict(ticket)
    ticket = plan()
    assert bot.run().cases == 75
    assert bot.cited(ticket) and not {t.key for t in closed} & set(bot.cited(ticket))


@pytest.mark.parametrize("how", LEAVE)
@pytest.mark.parametrize("keep_store", [True, False])
def test_a_cited_ticket_that_closes_is_taken_out_of_a_frozen_comment(
    bot, site, ticket, how, keep_store
):
    bot.run()
    site.finish(ticket, 7)
    old, (key, *others) = bot.comment(ticket).body, bot.cited(ticket)
    LEAVE[how](site, key)
    if not keep_store:
        bot.store.unlink()
    bot.configure(suggest="never")
    assert [step.action for step in bot.run().steps] == ["uncite"]
    kept = [line for line in old.splitlines() if not line.startswith(f"|{key} ")]
    assert bot.comment(ticket).body.splitlines() == kept
    assert sorted(bot.record(ticket)["cited"].values()) == sorted(others)
    bot.assert_idle()


def test_a_comment_that_a_person_edited_loses_only_that_row(bot, site, ticket):
    bot.run()
    key, *others = bot.cited(ticket)
    site.edit_comment(ticket, bot.comment(ticket).id, f"We disagree.\n{bot.comment(ticket).body}")
    site.restrict(key)
    bot.run()
    site.edit(ticket, estimate=1)
    bot.run()
    assert bot.comment(ticket).body.startswith("We disagree.") and bot.cited(ticket) == others


@pytest.mark.parametrize("keep_store", [True, False])
def test_a_ticket_that_moves_away_stops_citing_its_old_project(bot, site, ticket, keep_store):
    bot.run()
    site.move(ticket, site.add_project("HR").key)
    if not keep_store:
        bot.store.unlink()
    bot.run()
    assert bot.cited(ticket) == []
    bot.assert_idle()


def test_a_sweep_finds_a_clone_that_was_moved_away_before_any_run_saw_it(bot, site, ticket):
    bot.run()
    clone = site.clone(ticket, comments=True)
    site.move(clone, site.add_project("HR").key)
    assert len(bot.cited(clone)) == 3
    bot.run(sweep=True)
    assert (len(bot.cited(ticket)), bot.cited(clone)) == (3, [])
    bot.assert_idle()


@pytest.mark.parametrize("how", LEAVE)
def test_a_ticket_that_closed_since_the_last_sweep_is_never_cited(bot, site, ticket, how):
    [step] = bot.run(dry_run=True).steps
    key = next(line.split()[0] for line in step.comment.splitlines() if line.startswith("PAY-"))
    LEAVE[how](site, key)
    bot.run(look=True)
    assert len(bot.cited(ticket)) == 3
    assert not any(f"|{key} " in write.content.decode() for write in bot.wire.writes)


def test_on_a_service_project_the_comment_is_and_stays_internal(bot, site, ticket):
    site.projects["PAY"].service_desk = True
    bot.run()
    site.edit(ticket, estimate=1)
    bot.run()
    assert bot.comment(ticket).internal


def test_ticket_text_and_sprint_names_stay_text(bot, site, sprint, ticket):
    sprint.name = "h1. [~admin] {panel}"
    for other in list(site.issues.values()):
        site.edit(other, summary="Refund | [~admin] !x.png! {code} https://x.test\nPAY-999")
    bot.run()
    body = bot.comment(ticket).body
    assert len(bot.cited(ticket)) == 3
    assert not [live for live in ("[~", "!x", "{", "://", "PAY-999", "\nh1.") if live in body]


def test_people_false_fetches_and_stores_no_person(bot, site, ticket):
    bot.run()
    bot.configure(people=False)
    site.edit(ticket, assignee="dev2")
    bot.run()
    tickets = bot.history().tickets
    assert {(t.assignee, t.reporter, t.assignee_names) for t in tickets} == {("", "", ())}
    assert not [c for t in tickets for c in t.changes if c.field == "assignee"]


def test_no_output_shows_the_token_or_a_profile(bot, site, ticket):
    token = site.users["bot"].token
    (bot.folder / "people.csv").write_text("person,role,seniority\ndev1,Wizard,Venerable\n")
    login = bot.sandbox.call("GET", "myself").request.headers["Authorization"]
    bot.wire.on("GET", "/field$", answer(500, {"errorMessages": [f"Bad header {login}"]}))
    commands = ["run --dry-run", "run --json", f"explain {ticket.key} --json", "status", "backtest"]
    results = [bot.command(*command.split()) for command in commands]
    assert [result.returncode for result in results] == [0] * len(commands)
    shown = "".join(r.stdout + r.stderr for r in results) + bot.comment(ticket).body
    shown += str(bot.record(ticket))
    assert "Bad header" in shown
    secrets = (token, login.split()[1], "Wizard", "Venerable", "dev1")
    assert not [secret for secret in secrets if secret in shown]
    assert token.encode() not in bot.store.read_bytes()
    assert bot.store.stat().st_mode & 0o777 == 0o600
