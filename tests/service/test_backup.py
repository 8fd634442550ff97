import shutil
import sqlite3
import stat
from contextlib import closing

import pytest
from click.testing import CliRunner

from jira_effort_bot.cli import main
from jira_effort_bot.credentials import load_credentials
from jira_effort_bot.service.runner import Runner


def backup(file):
    return CliRunner().invoke(main, ["backup", file])


def run(bot):
    return Runner(bot.config, load_credentials).run().teams[0]


def test_a_restored_backup_keeps_the_history_and_repeats_no_write(bot):
    site = bot.sandbox.site
    first = run(bot)
    with closing(sqlite3.connect(bot.store)) as writer:
        writer.execute("DELETE FROM runs")  # under way, and never committed
        assert backup("copy.db").exit_code == 0
    assert stat.S_IMODE((bot.folder / "copy.db").stat().st_mode) == 0o600
    later = site.create("Retry failed card refunds")
    site.plan(later, site.sprints_of(1, "active")[0])
    assert run(bot).written == 1

    bot.store.unlink()
    shutil.copy(bot.folder / "copy.db", bot.store)
    bot.sandbox.wire.log.clear()
    restored = run(bot)
    assert restored.ok
    assert restored.fetched < first.fetched / 2
    assert [r.started for r in bot.runs()] == [first.started, restored.started]
    assert not bot.sandbox.wire.writes
    assert len(later.comments) == 1


def test_only_a_sound_store_replaces_an_earlier_backup(bot):
    run(bot)
    assert [backup("copy.db").exit_code for _ in range(2)] == [0, 0]
    kept = (bot.folder / "copy.db").read_bytes()
    with bot.store.open("r+b") as store:
        store.seek(4096)
        store.write(b"\xff" * 4096)
    result = backup("copy.db")
    assert result.exit_code == 1
    assert "is damaged" in result.stderr
    assert (bot.folder / "copy.db").read_bytes() == kept
    assert not list(bot.folder.glob(".copy.db*"))


@pytest.mark.parametrize(
    ("file", "cause"),
    [
        ("effort-bot.db", "no earlier backup"),
        ("effort-bot.toml", "no earlier backup"),
        ("missing/copy.db", "no folder"),
    ],
)
def test_a_wrong_target_is_refused(bot, file, cause):
    assert "no store" in backup(file).stderr
    run(bot)
    before = bot.config.read_bytes(), bot.store.read_bytes()
    result = backup(file)
    assert result.exit_code == 2
    assert cause in result.stderr
    assert (bot.config.read_bytes(), bot.store.read_bytes()) == before
