import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from jira_effort_bot.job.wording import rough
from jira_effort_bot.settings import load_settings

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
OFFLINE = (
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
)

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="there is no chromium on PATH")


@pytest.fixture
def tab():
    root = hasattr(os, "geteuid") and os.geteuid() == 0
    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=CHROMIUM, args=OFFLINE, chromium_sandbox=not root
        )
        yield browser.new_page()
        browser.close()


def reach(tab, role, name):
    """With the Tab key alone."""
    target = tab.get_by_role(role, name=name, exact=True).first
    expect(target).to_be_visible()
    tab.wait_for_load_state()
    for _ in range(40):
        tab.keyboard.press("Tab")
        if target.evaluate("element => element === document.activeElement"):
            return
    pytest.fail(f"the keyboard does not reach {name}")


def press(tab, role, name):
    reach(tab, role, name)
    with tab.expect_navigation():
        tab.keyboard.press("Enter")


def test_an_admin_maps_previews_and_runs_by_keyboard(bot, page, tab):
    site, ticket = bot.sandbox.site, bot.planned[0]
    site.add_field("Bot hours")
    requested, console = [], []
    tab.on("request", lambda request: requested.append(request.url))
    tab.on("console", lambda message: console.append(message))

    tab.goto(page.url)
    expect(tab.get_by_label("Admin token")).to_be_focused()
    tab.keyboard.type(page.token)
    tab.keyboard.press("Enter")
    press(tab, "link", "PAY")

    press(tab, "link", "Mappings")
    reach(tab, "combobox", "Suggestion")
    tab.keyboard.type("Bot")
    press(tab, "button", "Check and save")
    expect(tab.get_by_role("status")).to_contain_text("Saved")
    assert load_settings(bot.config).teams[0].fields.output == "Bot hours"

    press(tab, "link", "Preview")
    press(tab, "button", "Make a preview")
    expect(tab.get_by_role("status")).to_contain_text("4 to write")
    previewed = tab.get_by_role("row").filter(has_text=ticket.key).filter(has_text="would get")
    promise = previewed.get_by_role("cell").last.inner_text()
    assert not bot.sandbox.wire.writes

    press(tab, "button", "Run now")
    expect(tab.get_by_role("status")).to_contain_text("4 written")
    expect(tab.get_by_text("Riskiest tickets").first).to_be_visible()
    press(tab, "link", "Accuracy")
    expect(tab.frame_locator("iframe").get_by_text("Accuracy of the suggestions")).to_be_visible()
    press(tab, "link", "Overview")
    assert all(url.startswith(page.url) for url in requested)
    assert not [message.text for message in console if message.type == "error"]

    press(tab, "link", ticket.key)
    value = site.value(ticket, "Bot hours")
    assert promise == f"would get {rough(value, 'hours')}"
    expect(tab.locator("aside")).to_contain_text(f"Bot hours{value:g}")
    expect(tab.get_by_role("article")).to_contain_text("Suggested effort for Sprint")
