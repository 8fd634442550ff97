import json
import time

import pytest
from prometheus_client.parser import text_string_to_metric_families

from jira_effort_bot.job.results import TeamRun
from jira_effort_bot.service.heartbeat import send_heartbeat
from jira_effort_bot.store.database import open_store
from tests.service.support import Visitor

HOUR = 3600


def metrics(visitor):
    families = text_string_to_metric_families(visitor.get("/metrics").text)
    return {(s.name, *s.labels.values()): s.value for f in families for s in f.samples}


@pytest.mark.parametrize(
    ("history", "state", "status"),
    [
        ([], "due", 200),
        ([(0, "good")], "ok", 200),
        ([(2, "good")], "due", 200),
        ([(2, "good"), (1, "failed")], "failed", 200),
        ([(5, "good")], "overdue", 503),
        ([(5, "good"), (0, "look")], "overdue", 503),
        ([(0, "failed")], "overdue", 503),
    ],
)
def test_health_follows_the_last_good_run(bot, page, history, state, status):
    bot.set(schedule=f"{(time.gmtime().tm_min + 30) % 60} * * * *")
    with open_store(str(bot.store)) as store:
        for hours_ago, kind in history:
            moment, look, ok = time.time() - hours_ago * HOUR, kind == "look", kind != "failed"
            report = TeamRun(team="PAY", board=1, target="hours", started=moment, look=look, ok=ok)
            store.add_run(1, moment, look, ok, report)
    stranger = Visitor(page.url)
    response = stranger.get("/healthz")
    assert (response.json()["teams"][0]["state"], response.status_code) == (state, status)
    assert metrics(stranger)["effort_bot_overdue", "PAY"] == (status == 503)


@pytest.mark.parametrize("name", ["effort-bot.toml", "effort-bot.db"])
def test_a_broken_file_fails_health_and_only_an_admin_is_told_why(bot, page, admin, name):
    (bot.folder / name).write_text("private nonsense " * 100)
    stranger = Visitor(page.url)
    response = stranger.get("/healthz")
    assert response.status_code == 503
    assert name not in response.text
    assert metrics(stranger)["effort_bot_healthy",] == 0
    assert name in admin.get("/").text


def test_metrics_count_what_was_done(bot, admin):
    admin.settled(admin.submit("/teams/1"))
    (run,), found = bot.runs(), metrics(admin)
    assert found["effort_bot_healthy",] == 1
    assert found["effort_bot_runs_total", "run", "ok", "PAY"] == 1
    assert found["effort_bot_written_tickets_total", "PAY"] == 4
    assert found["effort_bot_last_run_requests", "PAY"] == run.requests
    assert found["effort_bot_last_good_run_timestamp_seconds", "PAY"] == pytest.approx(run.finished)


def test_run_sends_a_heartbeat_only_after_a_good_real_run(bot, monitor):
    bot.set(log_format="json")
    assert bot.command("run", "--dry-run").returncode == 0
    bot.sandbox.site.expire_token()
    assert bot.command("run").returncode == 1
    assert not monitor.calls

    bot.sandbox.site.restore_token()
    monitor.status = 500
    result = bot.command("run")
    assert (result.returncode, monitor.calls) == (0, [f"/{monitor.secret}"])
    run, warning = map(json.loads, result.stderr.splitlines()[-2:])
    assert (run["team"], run["written"], warning["level"]) == ("PAY", 4, "warning")
    assert monitor.secret not in result.stdout + result.stderr


def test_a_heartbeat_that_cannot_be_sent_warns_without_its_address(monitor, monkeypatch, caplog):
    monitor.close()
    send_heartbeat()
    monkeypatch.setenv("EFFORT_BOT_HEARTBEAT_URL", monitor.secret)
    send_heartbeat()
    assert caplog.text.count("The heartbeat failed") == 2
    assert monitor.secret not in caplog.text
