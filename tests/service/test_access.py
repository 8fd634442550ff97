import pytest

from jira_effort_bot.service.access import admin_token
from tests.service.support import Visitor

FORMS = ("/teams/1", "/teams/1/mappings", "/teams/1/preview", "/sign-out")
PAGES = ("/", *FORMS[:3], "/teams/1/accuracy", "/teams/1/accuracy/report", "/teams/9")


def test_nothing_is_shown_or_done_without_the_token(bot, page):
    stranger = Visitor(page.url)
    assert [stranger.sign_in(t).status_code for t in ("", "é", page.token[:-1])] == [403] * 3
    form = stranger.hidden("/sign-in")
    answers = [stranger.get(p) for p in PAGES] + [stranger.post(p, data=form) for p in FORMS]
    assert {answer.url for answer in answers} == {f"{page.url}/sign-in"}
    assert not bot.sandbox.wire.log


@pytest.mark.parametrize("path", [*FORMS, "/sign-in"])
def test_a_form_needs_its_own_visitors_csrf_value(bot, page, admin, path):
    for form in ({}, Visitor(page.url).hidden("/sign-in")):
        assert admin.post(path, data=form | {"token": page.token}).status_code == 400
    assert not bot.sandbox.wire.log


def test_a_cookie_is_worthless_after_signing_out(page, admin):
    copy = Visitor(page.url)
    copy.cookies.update(admin.cookies)
    assert copy.get("/").url == f"{page.url}/"
    admin.post("/sign-out", data=admin.hidden("/"))
    assert copy.get("/").url == f"{page.url}/sign-in"


def test_headers_and_cookies_are_strict(page):
    visitor = Visitor(page.url)
    form = visitor.hidden("/sign-in") | {"token": page.token}
    proxied = {"Origin": "https://effort.example.com"}
    response = visitor.post("/sign-in", data=form, headers=proxied, allow_redirects=False)
    assert {"HttpOnly", "Secure", "SameSite=Lax"} <= {*response.headers["Set-Cookie"].split("; ")}
    assert response.headers["Content-Security-Policy"].startswith("default-src 'none'")
    assert "frame-ancestors 'none'" in response.headers["Content-Security-Policy"]
    assert response.headers["Cache-Control"] == "no-store"


def test_the_variable_wins_over_the_kept_token_and_is_not_shown(bot, monkeypatch):
    made, _ = admin_token(str(bot.store))
    monkeypatch.setenv("EFFORT_BOT_ADMIN_TOKEN", "one that the operator chose")
    token, notice = admin_token(str(bot.store))
    assert token == "one that the operator chose" != made
    assert token not in notice
