import json

import pytest

from jira_effort_bot.settings import load_settings
from tests.harness.bot import OUTPUT


def test_explain_agrees_with_the_job_and_writes_nothing(bot, ticket):
    shown = json.loads(bot.command("explain", ticket.key.lower(), "--json").stdout)
    assert bot.wire.writes == []
    bot.run()
    assert round(shown["suggestion"], 2) == bot.value(ticket)
    assert [neighbour["key"] for neighbour in shown["neighbours"][:3]] == bot.cited(ticket)
    text = bot.command("explain", f"{bot.sandbox.url}/browse/{ticket.key}").stdout
    assert "Suggested effort: " in text and bot.cited(ticket)[0] in text


@pytest.mark.parametrize("flavor", ["cloud"])
@pytest.mark.parametrize(
    ("key", "code", "says"),
    [("PAY-999", 2, "does not exist"), ("refund", 2, "no ticket key"), ("PAY-1", 1, "30")],
)
def test_explain_says_why_it_cannot(bot, key, code, says):
    result = bot.command("explain", key)
    assert result.returncode == code and says in result.stderr


def test_undo_removes_only_what_the_bot_wrote_even_with_no_store(bot, site, plan, openapi):
    plain, revalued, reworded, moved, theirs = (
        plan(),
        plan(),
        plan(),
        plan(),
        plan(fields={OUTPUT: 2}),
    )
    bot.run()
    site.edit(revalued, {OUTPUT: 3})
    site.edit_comment(reworded, bot.comment(reworded).id, "Our own notes")
    site.move(moved, site.add_project("HR").key)
    site.comment(plain, "A remark")
    bot.store.unlink()
    bot.config.write_text(f"# Kept\n{bot.config.read_text()}")
    bot.wire.log.clear()

    preview = bot.command("undo")
    assert preview.returncode == 2 and "3 values" in preview.stdout and bot.wire.writes == []
    assert bot.command("undo", "--yes").returncode == 0
    openapi.check(bot.sandbox)
    tickets = (plain, revalued, reworded, moved, theirs)
    assert [bot.value(t) for t in tickets] == [None, 3, None, None, 2]
    assert [c.body for t in tickets for c in t.comments] == ["A remark", "Our own notes"]
    assert not any(map(bot.record, tickets))
    assert load_settings(bot.config).teams[0].suggest == "never"
    assert bot.config.read_text().startswith("# Kept\n")
    bot.assert_idle()
