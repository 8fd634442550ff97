"""Kills, a second run, and a store that cannot be used."""

import resource
import signal
import sqlite3
import threading
from contextlib import closing

import pytest

from jira_effort_bot.store.schema import StoreError
from tests.harness.wire import after, before

pytestmark = pytest.mark.parametrize("flavor", ["cloud"])


@pytest.mark.parametrize(
    "request_", ["POST bulkfetch", r"PUT issue/\d+$", "POST comment$", "PUT properties"]
)
def test_after_a_kill_the_next_run_finishes_the_work(bot, ticket, request_):
    granted = {"when": lambda exchange: not exchange.query}
    bot.wire.on(*request_.split(), after(lambda _: process.kill()), **granted)
    process = bot.start("run")
    process.communicate()
    assert process.returncode == -signal.SIGKILL
    bot.run()
    assert bot.value(ticket) and bot.record(ticket)["comment"] == bot.comment(ticket).id
    bot.assert_idle()


def test_sigterm_ends_a_run_with_a_report(bot, ticket):
    bot.wire.on("POST", "bulkfetch", before(lambda _: process.terminate()))
    process = bot.start("run")
    _, errors = process.communicate()
    assert process.returncode == 1 and "was stopped" in errors and "Traceback" not in errors


def test_of_two_runs_at_once_one_waits(bot, ticket):
    writing, resume = threading.Event(), threading.Event()
    bot.wire.on("POST", "comment$", before(lambda _: (writing.set(), resume.wait(60))))
    first = bot.start("run")
    assert writing.wait(60)
    second = bot.start("run")
    assert "Waiting for another run" in second.stderr.readline()
    assert bot.run(look=True).steps == []
    resume.set()
    assert "1 written" in first.communicate()[0] and "0 written" in second.communicate()[0]
    assert bot.comment(ticket)


def test_a_full_disk_is_a_clear_error_and_loses_nothing(bot, site, ticket):
    bot.run(dry_run=True)
    for issue in list(site.issues.values()):
        site.edit(issue, description="words " * 300)
    room = bot.store.stat().st_size
    full = bot.command(
        "run", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))
    )
    assert full.returncode == 1 and "Free some disk space" in full.stderr
    assert len(bot.history().tickets) == 46
    assert bot.run().written == 1


def damage(path):
    content = bytearray(path.read_bytes())
    content[4096:] = b"\xff" * (len(content) - 4096)
    path.write_bytes(content)


def execute(statement):
    def change(path):
        with closing(sqlite3.connect(path)) as connection, connection:
            connection.execute(statement)

    return change


@pytest.mark.parametrize(
    ("spoil", "says"),
    [
        (lambda path: path.write_text("not a database" * 20), "is damaged"),
        (damage, "is damaged"),
        (execute("UPDATE tickets SET data = '{'"), "is damaged"),
        (execute("PRAGMA user_version = 99"), "newer jira-effort-bot"),
        (execute("PRAGMA application_id = 7"), "another program"),
    ],
)
def test_a_store_that_cannot_be_read_is_named_and_kept(bot, spoil, says):
    bot.run()
    spoil(bot.store)
    content = bot.store.read_bytes()
    with pytest.raises(StoreError, match=says):
        bot.run()
    assert bot.store.read_bytes() == content
