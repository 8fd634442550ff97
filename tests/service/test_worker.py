import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import pairwise

import pytest

from jira_effort_bot.credentials import load_credentials
from jira_effort_bot.service import worker as worker_module
from jira_effort_bot.service.runner import Runner
from jira_effort_bot.service.worker import Worker
from tests.harness.wire import answer
from tests.service.support import until


@pytest.fixture(autouse=True)
def quick_reloads(monkeypatch):
    monkeypatch.setattr(worker_module, "RELOAD_SECONDS", 0.1)


def runner_of(bot):
    return Runner(bot.config, load_credentials)


def test_only_the_team_that_missed_its_time_is_caught_up(install):
    bot = install(boards=2)
    runner_of(bot).run()
    with closing(sqlite3.connect(bot.store)) as store, store:
        store.execute("UPDATE runs SET finished = 1e9 WHERE board = 2")
    with Worker(runner_of(bot)) as worker:
        until(lambda: len(bot.runs(1)) == 2)
        assert "look" not in worker.upcoming()
    assert [run.ok for run in bot.runs(0)] == [True]
    assert [run.ok for run in bot.runs(1)] == [True, True]


def test_a_look_suggests_for_a_newly_planned_ticket(bot, monitor):
    bot.set(look_minutes=0.003)
    site = bot.sandbox.site
    with Worker(runner_of(bot)):
        until(bot.runs)
        ticket = site.create("Retry failed card refunds")
        site.plan(ticket, site.sprints_of(1, "active")[0])
        until(lambda: len(bot.runs()) > 1)
    assert [(run.look, run.written) for run in bot.runs()[:2]] == [(False, 4), (True, 1)]
    assert len(ticket.comments) == 1
    assert len(monitor.calls) == 1


def test_a_failed_run_is_retried_until_it_is_good(bot):
    bot.sandbox.wire.on("GET", "/myself", answer(503), times=2)
    with Worker(runner_of(bot), retry_minutes=(0, 0, 0, 0)):
        until(lambda: len(bot.runs()) == 3)
    assert [run.ok for run in bot.runs()] == [False, False, True]


def test_retries_end_and_spare_the_team_that_is_well(install, monitor, caplog):
    bot = install(boards=2)
    bot.sandbox.wire.on("GET", "/board/2/", answer(503), times=None)
    runner = runner_of(bot)
    with Worker(runner, retry_minutes=(0, 0)) as worker:
        until(lambda: "waits for the next scheduled run" in caplog.text)
        assert "retry" not in worker.upcoming()
        assert runner.run([1]).ok
    assert [run.ok for run in bot.runs(0)] == [True, True]
    assert [run.ok for run in bot.runs(1)] == [False, False, False]
    assert not monitor.calls


def test_a_broken_edit_is_logged_and_a_new_schedule_takes_effect(bot, caplog):
    sound = bot.config.read_text()
    with Worker(runner_of(bot)) as worker:
        until(bot.runs)
        assert worker.upcoming()["run"] > time.time() + 5
        bot.write(f"shedule = 1\n{sound}")
        until(lambda: "Did you mean `schedule`" in caplog.text)
        bot.write(sound)
        bot.set(schedule="* * * * * *")
        until(lambda: sum(run.ok for run in bot.runs()) >= 3)
    assert caplog.text.count("Nothing runs until this is mended") == 1


def test_a_renewed_token_is_tried_at_once(bot):
    bot.sandbox.site.expire_token()
    with Worker(runner_of(bot)):
        assert "refused the login" in until(bot.runs)[0].errors[0]
        variables = bot.sandbox.env("admin")
        (bot.folder / ".env").write_text("".join(f"{k}={v}\n" for k, v in variables.items()))
        until(lambda: bot.runs()[-1].ok)
    assert len(bot.planned[0].comments) == 1


def test_runs_never_overlap(install):
    bot = install(boards=2)
    runner = runner_of(bot)
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(runner.run, [[1], [2], [1], [2]]))
    spans = sorted((run.started, run.finished) for result in results for run in result.teams)
    assert all(result.ok for result in results)
    assert all(earlier[1] <= later[0] for earlier, later in pairwise(spans))
