"""Plays many nights of a changing project under faults: python -m benchmarks.soak

A tenth of the requests are faulted, some runs are killed, the store is sometimes lost, and people
edit the bot's values and comments, in the middle of runs too. Then the bot's promises are checked.
"""

import argparse
import logging
import multiprocessing
import os
import signal
import tempfile
from collections import Counter
from pathlib import Path
from random import Random
from typing import Any

from jira_effort_bot.credentials import Credentials
from jira_effort_bot.job.run import run_job
from jira_effort_bot.job.sync import Depth
from jira_effort_bot.sandbox.records import Flavor, Issue
from jira_effort_bot.sandbox.site import Site
from jira_effort_bot.settings import load_settings
from tests.harness.bot import KINDS, OUTPUT, Bot, NoWaiting, play_sprint
from tests.harness.running import Sandbox
from tests.harness.wire import Wire, after, answer, before, drop

FAULTS = (
    answer(429),
    answer(429, "Slow down", {"Retry-After": "30"}),
    answer(500),
    answer(503, "<html>Maintenance</html>"),
    answer(200, "<html>Sign in</html>"),
    answer(502, after=True),
    answer(504, after=True),
    drop(),
    drop(after=True),
)
SPRINT_NIGHTS = 10


class People:
    """The team, who remember what they did so that it can be checked."""

    def __init__(self, site: Site, random: Random) -> None:
        self.site, self.random = site, random
        self.values: dict[int, float | None] = {}
        self.deleted_comments: set[int] = set()
        self.edited_comments: set[int] = set()
        self.active, self.next = site.add_sprint(), site.add_sprint()
        site.start_sprint(self.active)

    def work_a_day(self, night: int) -> None:
        site, random = self.site, self.random
        if night % SPRINT_NIGHTS == 0:
            site.close_sprint(self.active, carry_to=self.next)
            self.active, self.next = self.next, site.add_sprint()
            site.start_sprint(self.active)
        for summary, hours in random.choices(list(KINDS.items()), k=3):
            sprint = random.choice((self.active, self.next))
            site.create(summary, estimate=hours / 2, assignee="dev1", sprint=sprint)
        open_now = [t for t in self.open_tickets() if t in site.tickets_in(self.active)]
        for ticket in random.sample(open_now, min(3, len(open_now))):
            hours = 2 * ticket.fields["timeoriginalestimate"] / 3600
            site.finish(ticket, round(hours * random.uniform(0.8, 1.25), 1))
        self.meddle()

    def open_tickets(self) -> list[Issue]:
        site = self.site
        return [t for t in list(site.issues.values()) if t.project == "PAY" and not site.is_done(t)]

    def meddle(self) -> None:
        site, random = self.site, self.random
        with site.lock:
            if not (candidates := self.open_tickets()):
                return
            ticket = random.choice(candidates)
            cited = [id for t in candidates for id in _record(t).get("cited", ()) if site.find(id)]
            other = site.issue(random.choice(cited)) if cited else ticket
            match random.randrange(12):
                case 0 | 1:
                    self.values[ticket.id] = 100 + random.randrange(100)
                    site.edit(ticket, {OUTPUT: self.values[ticket.id]})
                case 2 if site.value(ticket, OUTPUT) and _record(ticket).get("issue") == ticket.id:
                    self.values[ticket.id] = None
                    site.edit(ticket, {OUTPUT: None})
                case 3 if _record(ticket).get("comment") and ticket.comments:
                    site.delete_comment(ticket, ticket.comments[0].id)
                    self.deleted_comments.add(ticket.id)
                case 4 | 5:
                    site.edit(ticket, estimate=random.randint(1, 6))
                case 6 if ticket.id not in self.values:
                    site.clone(ticket)
                case 7 | 8:
                    site.restrict(other, hidden=random.random() < 0.5)
                case 9 if other.project == "PAY":
                    site.move(other, "HR")
                case 10:
                    site.delete(other)
                case 11 if ticket.comments and not _record(ticket).get("draft"):
                    comment = ticket.comments[0]
                    site.edit_comment(ticket, comment.id, f"{comment.body}\nWe disagree.")
                    self.edited_comments.add(ticket.id)


def soak(flavor: Flavor, nights: int, seed: int, folder: Path) -> Counter[str]:
    site, random, wire = Site(flavor), Random(seed), Wire(seed=seed, keep_responses=False)
    site.add_project("PAY")
    site.add_project("HR")
    site.add_board("PAY")
    for number in range(4):
        play_sprint(site, seed=number)
    people, tally = People(site, random), Counter[str]()
    # Forked from a clean process, so that each run starts fast and can be killed.
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(
        ["tests.harness.bot", "jira_effort_bot.model.estimator", "sklearn.tree"]
    )
    with wire.serve(site) as url:
        bot = Bot(Sandbox(site, url, wire), folder)
        for night in range(1, nights + 1):
            site.clock.advance(days=1)
            people.work_a_day(night)
            if random.random() < 0.03:
                bot.store.unlink(missing_ok=True)
                tally["stores lost"] += 1
            process = context.Process(target=_run, args=(bot.config, bot.sandbox.env()))
            wire.rules.clear()
            wire.log.clear()
            if random.random() < 0.2:
                kill = random.choice((before, after))(lambda _, p=process: _kill(p))
                wire.on("*", "", kill, skip=random.randrange(30))
            wire.on("*", "", before(lambda _: people.meddle()), skip=random.randrange(30))
            wire.on("*", "", lambda *a: random.choice(FAULTS)(*a), chance=0.1, times=None)
            process.start()
            process.join()
            assert process.exitcode in (0, 1, -signal.SIGKILL), f"night {night} crashed"
            tally["runs " + {0: "good", 1: "failed"}.get(process.exitcode, "killed")] += 1
            tally["requests"] += len(wire.log)
            tally["requests faulted"] += wire.rules[-1].fired
        wire.rules.clear()
        bot.run(sweep=True)
        bot.run()
        assert wire.writes == [], "a run over unchanged data wrote"
        _check(bot, people, tally)
    return tally


def _check(bot: Bot, people: People, tally: Counter[str]) -> None:
    site = bot.site
    fresh = Bot(bot.sandbox, bot.folder / "fresh")
    fresh.run(dry_run=True)
    assert bot.history() == fresh.history(), "the store differs from a fresh sync"
    reachable = {ticket.id for ticket in fresh.history().tickets}
    for ticket in site.issues.values():
        limit = 0 if ticket.id in people.deleted_comments else 1
        assert len(ticket.comments) <= limit, f"{ticket.key} has a comment too many"
        if ticket.id in people.values:
            assert bot.value(ticket) == people.values[ticket.id], (
                f"{ticket.key} lost a person's value"
            )
            tally["people's values kept"] += 1
        if ticket.comments and ticket.id in people.edited_comments:
            assert "We disagree." in ticket.comments[0].body, f"{ticket.key} lost a person's words"
        if ticket.comments and site.sees(site.users["bot"], ticket):
            tally["comments checked"] += 1
            for key in bot.cited(ticket):
                cited = site.find(key)
                assert cited and cited.project == ticket.project, f"{ticket.key} names {key}"
                assert not cited.fields.get("security"), f"{ticket.key} names restricted {key}"
        if ticket.id in reachable and not site.is_done(ticket) and ticket.id not in people.values:
            assert bot.value(ticket), f"{ticket.key} has no suggestion"


def _record(ticket: Issue) -> dict[str, Any]:
    return ticket.properties.get("jira-effort-bot") or {}


def _kill(process: Any) -> None:
    os.kill(process.pid, signal.SIGKILL)


def _run(config: Path, env: dict[str, str]) -> None:
    logging.disable()
    settings = load_settings(config)
    login = Credentials(env["JIRA_URL"], env["JIRA_EMAIL"], env["JIRA_API_TOKEN"])
    [report] = run_job(settings, login, settings.teams, Depth(), stop=NoWaiting()).teams
    raise SystemExit(3 if "Unforeseen" in str(report.errors) else report.exit_code)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--nights", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    for flavor in ("cloud", "datacenter"):
        with tempfile.TemporaryDirectory() as folder:
            tally = soak(flavor, arguments.nights, arguments.seed, Path(folder))
        print(
            f"{flavor}: all promises held; "
            + ", ".join(f"{n:,} {k}" for k, n in sorted(tally.items()))
        )


if __name__ == "__main__":
    main()
