"""Scoring suggestions as first made, and `status`."""

import csv
import json

import pytest

from jira_effort_bot.job.status import read_status
from jira_effort_bot.settings import load_settings
from tests.harness.bot import KINDS


def status(bot):
    settings = load_settings(bot.config)
    [found] = read_status(settings, settings.teams)
    return found


def play(bot, site, plan, sprint):
    """Twelve tickets estimated at 4h take 9h. Returns their first suggestion."""
    tickets = [plan() for _ in range(12)]
    late = plan()
    site.transition(late, "In Progress")
    first = bot.run(dry_run=True).steps
    bot.run()
    site.edit(tickets[0], summary="Fix typo on invoice page")
    bot.run()
    site.start_sprint(sprint)
    site.clock.advance(days=1)
    for ticket in (*tickets, late):
        site.finish(ticket, 9)
        site.edit(ticket, estimate=9)
    site.close_sprint(sprint)
    return first[0].value if first else None


def test_first_suggestions_are_scored_and_survive_a_lost_store(bot, site, plan, sprint):
    first = play(bot, site, plan, sprint)
    bot.run()
    record = status(bot).track_record
    assert (record.live, record.sprints, record.tickets, record.team_error) == (True, 1, 12, 5)
    assert record.error == pytest.approx(abs(9 - first))
    closed = status(bot).last_closed
    assert (closed.name, closed.tickets, closed.actual, closed.estimated) == (
        "Sprint 4",
        13,
        117,
        52,
    )

    bot.store.unlink()
    following = plan(sprint=site.add_sprint())
    bot.run()
    assert status(bot).track_record == record
    line = f"Last sprint (live, 12 tickets): suggestions were off by {record.error:.1f}h on average"
    assert f"{line}, the team's estimates by 5.0h." in bot.comment(following).body


def test_never_keeps_score_without_writing_or_a_field(bot, site, plan, sprint):
    site.delete_field("Suggested effort")
    bot.configure(suggest="never")
    play(bot, site, plan, sprint)
    bot.run()
    assert status(bot).track_record.tickets == 12
    assert not [t for t in site.issues.values() if t.comments or t.properties]


def test_for_points_the_record_is_called_agreement(bot, site, plan):
    for issue in list(site.issues.values()):
        site.edit(issue, points=8 if "refunds" in issue.fields["summary"] else 0.5)
    ticket = plan(points=1)
    bot.configure(target="points")
    bot.run()
    body = bot.comment(ticket).body
    assert bot.value(ticket) == 8 and ": 8 points (likely" in body
    assert "points for this ticket were not used" in body and "agreement with the team" in body


@pytest.mark.parametrize("flavor", ["cloud"])
def test_status_needs_no_jira(bot, site, plan, sprint):
    assert "It has not run yet." in bot.command("status").stdout and not bot.store.exists()
    play(bot, site, plan, sprint)
    plan(sprint=site.add_sprint())
    bot.run()
    bot.wire.log.clear()
    text = bot.command("status").stdout
    for part in ("1 written", "Sprint 5 (future): 1 ticket", "took 117h", "Biggest misses", "live"):
        assert part in text
    [team] = json.loads(bot.command("status", "--json").stdout)["teams"]
    assert team["track_record"]["tickets"] == 12 and bot.wire.log == []


@pytest.mark.parametrize("target", ["hours", "points"])
def test_the_job_writes_the_numbers_that_the_backtest_replays(bot, site, plan, sprint, target):
    sizes = {"refunds": 8, "typo": 1, "ledger": 3}
    for issue in list(site.issues.values()):
        [size] = (n for word, n in sizes.items() if word in issue.fields["summary"])
        site.edit(issue, points=size)
    bot.configure(target=target)
    tickets = [plan(name, points=3, assignee="dev1") for name in KINDS]
    site.start_sprint(sprint)
    bot.run()
    written = {ticket.key: bot.record(ticket)["first"] for ticket in tickets}
    site.clock.advance(days=2)
    for ticket in tickets:
        site.finish(ticket, 5)
    site.close_sprint(sprint)
    bot.run()

    assert bot.command("backtest", "--last=1", "--predictions=out.csv").returncode == 0
    rows = list(csv.DictReader((bot.folder / "out.csv").read_text().splitlines()))
    assert {row["key"] for row in rows} == written.keys()
    for row in rows:
        first = written[row["key"]]
        replayed = [round(float(row[name]), 2) for name in ("suggestion", "low", "high")]
        assert replayed == [first["value"], first["low"], first["high"]]
