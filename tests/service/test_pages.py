import threading
from html.parser import HTMLParser

import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from jira_effort_bot.credentials import load_credentials
from jira_effort_bot.reports import html
from jira_effort_bot.service.server import admin_page
from tests.harness.wire import answer, before
from tests.service.support import Visitor

FRAGMENTS = (
    *("<", ">", '"', "'", "&", "`", "</pre>", "</option>", "<!--", "&lt;", "{{ 7 * 7 }}"),
    *("<script>", "<img src=x>", '<a href="x">', '" onfocus="x', "<style>"),
)
TEXT = st.lists(st.sampled_from(FRAGMENTS) | st.text(st.characters(categories="LNPS")), max_size=6)


class Parsed(HTMLParser):
    """A page's text, and the kinds of element and attribute that it has."""

    def __init__(self, page):
        super().__init__()
        self.kinds, self.text = set(), ""
        self.feed(page)

    def handle_starttag(self, tag, attrs):
        self.kinds |= {(tag, None), *((tag, name) for name, _ in attrs)}

    def handle_data(self, data):
        assert self.cdata_elem is None or "Zq" not in data
        self.text += data


def tour(admin):
    """Each page, once it has something to show."""
    return {
        "preview": admin.settled(admin.submit("/teams/1/preview")),
        "mappings": admin.get("/teams/1/mappings").text,
        "overview": admin.get("/teams/1").text,
        "teams": admin.get("/").text,
    }


def report(admin):
    assert "<iframe" in admin.settled(admin.get("/teams/1/accuracy"))
    return admin.get("/teams/1/accuracy/report")


def test_any_text_from_jira_stays_inert(bot, admin):
    site = bot.sandbox.site
    sprint, field = site.sprints_of(1, "active")[0], site.add_field("Tier", "select")
    plain = {name: Parsed(page).kinds for name, page in tour(admin).items()}

    @settings(max_examples=12, suppress_health_check=list(HealthCheck))
    @given(TEXT)
    @example(list(FRAGMENTS))
    def check(parts):
        text = f"Zq{''.join(parts)}"[:200]
        site.edit(bot.planned[0], summary=text)
        sprint.name = field.name = text
        for name, page in tour(admin).items():
            parsed = Parsed(page)
            assert parsed.kinds == plain[name]
            assert "<!--" not in page
            assert text in parsed.text or name == "teams"

    check()


def test_an_error_from_jira_stays_inert_and_holds_no_token(bot, admin):
    token = bot.sandbox.env()["JIRA_API_TOKEN"]
    refusal = answer(400, {"errorMessages": [f"`<img src=x>` {token}"]})
    bot.sandbox.wire.on("GET", "/field$", refusal, times=None)
    admin.settled(admin.submit("/teams/1"))
    for page in tour(admin).values():
        assert "<code>&lt;img src=x&gt;</code>" in page
        assert token not in page


def test_no_page_shows_a_person_or_a_secret(bot, page, admin):
    (bot.folder / "people.csv").write_text("person,role\nDeveloper 1,Toolsmith\n")
    pages = tour(admin)
    assert "4 to write" in pages["preview"]
    shown = "".join(pages.values()) + admin.settled(admin.submit("/teams/1")) + report(admin).text
    for user in bot.sandbox.site.users.values():
        assert not [secret for secret in (user.id, user.email, user.token) if secret in shown]
    assert not [text for text in ("Developer", "Toolsmith", page.token) if text in shown]


def test_a_slow_run_goes_on_behind_a_page_that_refreshes(bot, admin):
    release = threading.Event()
    bot.sandbox.wire.on("GET", "/myself", before(lambda _: release.wait(60)))
    for _ in range(2):
        waiting = admin.submit("/teams/1")
        assert "A run is under way" in waiting.text
    release.set()
    assert "4 written" in admin.settled(waiting)
    assert len(bot.runs()) == 1


@pytest.mark.parametrize(("target", "unit"), [("hours", "Overrun risk"), ("points", " points")])
def test_the_overview_has_the_forecast_and_the_riskiest_tickets(install, target, unit):
    bot = install(target=target)
    with admin_page(bot.config, load_credentials()) as page, Visitor(page.url) as admin:
        admin.sign_in(page.token)
        assert "No forecast yet" in admin.get("/teams/1").text
        text = Parsed(admin.settled(admin.submit("/teams/1"))).text
        assert admin.get("/teams/2").status_code == 404
    for expected in ("Forecast", "likely", unit, *(ticket.key for ticket in bot.planned)):
        assert expected in text


def test_the_accuracy_report_is_replayed_only_for_a_new_history(bot, admin, monkeypatch):
    site, replays, replay = bot.sandbox.site, [], html.accuracy_report
    monkeypatch.setattr(html, "accuracy_report", lambda *a: replays.append(a) or replay(*a))
    assert "Nothing is stored" in admin.settled(admin.get("/teams/1/accuracy?wait=1"))
    admin.settled(admin.submit("/teams/1"))
    first = report(admin)
    assert "Accuracy of the suggestions" in first.text
    assert "sandbox" in first.headers["Content-Security-Policy"]

    site.edit(bot.planned[0], summary="Still only planned")
    admin.settled(admin.submit("/teams/1"))
    assert (report(admin).text, len(replays)) == (first.text, 1)

    sprint = site.sprints_of(1, "active")[0]
    sprint.name = "<script>Zq</script>"
    site.finish(bot.planned[0], 5)
    site.close_sprint(sprint)
    admin.settled(admin.submit("/teams/1"))
    assert sprint.name in Parsed(report(admin).text).text
    assert len(replays) == 2
