"""Who may use the admin page: its token, signing in, and the guard on every request."""

import hmac
import logging
import os
import secrets
from datetime import timedelta
from pathlib import Path

from flask import Flask, Response, abort, redirect, render_template, request, session, url_for
from flask.sessions import SecureCookieSessionInterface
from flask.typing import ResponseReturnValue

from jira_effort_bot.credentials import read_variables
from jira_effort_bot.errors import InputError

VARIABLE = "EFFORT_BOT_ADMIN_TOKEN"
SHORTEST_TOKEN = 16
HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'self'; img-src 'self'; "
    "frame-src 'self'; form-action 'self'; frame-ancestors 'none'; base-uri 'none'",
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}

log = logging.getLogger(__name__)


def new_token() -> str:
    return secrets.token_urlsafe(24)


def admin_token(store: str) -> tuple[str, str]:
    """The token, and what to tell the operator about it. Only a new one is shown."""
    path = Path(f"{store}.admin-token")
    if token := read_variables().get(VARIABLE):
        source = VARIABLE
    elif path.exists() and (token := path.read_text(encoding="utf-8", errors="replace").strip()):
        source = str(path)
    else:
        token = new_token()
        path.unlink(missing_ok=True)
        with os.fdopen(os.open(path, os.O_CREAT | os.O_EXCL | os.O_WRONLY, 0o600), "w") as file:
            file.write(f"{token}\n")
        return token, f"Admin token: {token} (shown once, and kept in {path})"
    if len(token) < SHORTEST_TOKEN:
        raise InputError(
            f"The admin token in {source} is too short. Use {SHORTEST_TOKEN} characters or more, "
            "or remove it to have one made."
        )
    return token, f"The admin token is in {source}."


class _Cookies(SecureCookieSessionInterface):
    def get_cookie_secure(self, app: Flask) -> bool:
        """Behind a proxy, only the browser knows that it came by HTTPS."""
        return (request.origin or "").startswith("https:")


def protect(app: Flask, token: str) -> None:
    """Every route needs a sign-in, but for monitoring, the style sheet and the sign-in itself."""
    signed_in: set[str] = set()
    app.secret_key = secrets.token_bytes(32)
    app.session_interface = _Cookies()
    app.config.update(
        SESSION_COOKIE_SAMESITE="Lax",
        PERMANENT_SESSION_LIFETIME=timedelta(hours=12),
    )

    @app.before_request
    def guard() -> ResponseReturnValue | None:
        if request.blueprint == "monitoring" or request.endpoint == "static":
            return None
        if request.endpoint != "sign_in" and session.get("id") not in signed_in:
            return redirect(url_for("sign_in"), 303)
        if "csrf" not in session:
            session["csrf"] = new_token()
        if request.method == "POST" and not _same(request.form.get("csrf", ""), session["csrf"]):
            abort(400, "This form has expired, and nothing was changed. Open the page again.")
        return None

    @app.after_request
    def add_headers(response: Response) -> Response:
        for name, value in HEADERS.items():
            response.headers.setdefault(name, value)
        return response

    @app.route("/sign-in", methods=["GET", "POST"])
    def sign_in() -> ResponseReturnValue:
        if request.method != "POST":
            return render_template("sign_in.html")
        if not _same(request.form.get("token", "").strip(), token):
            log.warning("A wrong admin token came from %s.", request.remote_addr)
            return render_template("sign_in.html", wrong=True), 403
        session.update(id=new_token(), csrf=new_token())
        signed_in.add(session["id"])
        return redirect("/", 303)

    @app.post("/sign-out")
    def sign_out() -> ResponseReturnValue:
        signed_in.discard(session["id"])
        session.clear()
        return redirect(url_for("sign_in"), 303)


def _same(given: str, secret: str) -> bool:
    return hmac.compare_digest(given.encode(), secret.encode())
