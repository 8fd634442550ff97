"""The admin page's routes."""

import re
from collections.abc import Callable
from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

from flask import Flask, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from markupsafe import Markup, escape
from werkzeug.exceptions import HTTPException, NotFound

from jira_effort_bot.errors import BotError, InputError
from jira_effort_bot.job import wording
from jira_effort_bot.job.results import TeamRun
from jira_effort_bot.job.status import read_status
from jira_effort_bot.reports.terminal import PLANNED, run_summary
from jira_effort_bot.service import mappings as forms
from jira_effort_bot.service.accuracy import POLICY, Reports
from jira_effort_bot.service.health import Standing, read_standings
from jira_effort_bot.service.runner import FAULTS, Runner
from jira_effort_bot.service.tasks import Task, Tasks
from jira_effort_bot.settings import Settings, Team
from jira_effort_bot.setup.checks import check_mapping
from jira_effort_bot.setup.findings import exit_code
from jira_effort_bot.tracker.fields import OUTPUT_ROLES

RUNS_SHOWN = 10


class Pages:
    def __init__(self, runner: Runner, upcoming: Callable[[], dict[str, float]]) -> None:
        self._runner = runner
        self._upcoming = upcoming
        self._runs = Tasks[TeamRun]()
        self._previews = Tasks[TeamRun]()
        self._replays = Tasks[None]()
        self._reports = Reports()

    def add_to(self, app: Flask) -> None:
        app.jinja_options = {"trim_blocks": True, "lstrip_blocks": True}
        app.jinja_env.globals.update(wording=wording, run_summary=run_summary)
        app.jinja_env.filters["prose"] = _prose
        app.get("/")(self.teams)
        team = "/teams/<int:board>"
        app.route(team, methods=["GET", "POST"])(self.overview)
        app.route(f"{team}/mappings", methods=["GET", "POST"])(self.mappings)
        app.route(f"{team}/preview", methods=["GET", "POST"])(self.preview)
        app.get(f"{team}/accuracy")(self.accuracy)
        app.get(f"{team}/accuracy/report")(self.report)
        for fault in (HTTPException, *FAULTS):
            app.register_error_handler(fault, _error_page)

    def teams(self) -> str:
        settings = self._runner.settings()
        standings = read_standings(settings, self._runner.started)
        return self._page("teams.html", settings, standings=standings)

    def overview(self, board: int) -> ResponseReturnValue:
        settings, team = self._team(board)
        if request.method == "POST":
            self._previews.forget(board)
            self._runs.start(board, lambda: self._runner.run([board]).teams[0])
            return redirect(url_for("overview", board=board), 303)
        task = self._runs.get(board)
        standings = read_standings(settings, self._runner.started)
        return self._page(
            "overview.html",
            settings,
            task,
            team=team,
            standing=standings[settings.teams.index(team)],
            status=read_status(settings, [team], RUNS_SHOWN)[0],
        )

    def preview(self, board: int) -> ResponseReturnValue:
        settings, team = self._team(board)
        if request.method == "POST":
            self._previews.start(board, lambda: self._runner.run([board], dry_run=True).teams[0])
            return redirect(url_for("preview", board=board), 303)
        task = self._previews.get(board)
        return self._page("preview.html", settings, task, team=team, planned=PLANNED)

    def mappings(self, board: int) -> ResponseReturnValue:
        settings, team = self._team(board)
        posted, saved = request.method == "POST", False
        try:
            with forms.look_at(settings, self._runner.credentials(), team) as view:
                if posted:
                    findings = forms.save(self._runner.config, view, team, request.form)
                    saved = not exit_code(findings)
                else:
                    findings = check_mapping(view, team)
                if saved:
                    self._previews.forget(board)
                    settings, team = self._team(board)
                slots = forms.slots(view, team)
        except BotError as error:
            page = self._page("mappings.html", settings, team=team, problem=str(error))
            return page, 409 if isinstance(error, InputError) else 502
        page = self._page(
            "mappings.html",
            settings,
            team=team,
            slots=slots,
            output_roles=OUTPUT_ROLES,
            version=forms.version(team),
            findings=findings,
            saved=saved,
            chosen={} if saved else request.form,
        )
        return page, 422 if posted and not saved else 200

    def accuracy(self, board: int) -> ResponseReturnValue:
        settings, team = self._team(board)
        if "wait" not in request.args:
            self._replays.start(board, lambda: self._reports.update(settings, team))
            if self._replays.get(board).working:
                # At this address a refresh starts nothing new.
                return redirect(url_for("accuracy", board=board, wait=1), 303)
        task = self._replays.get(board)
        ready = board in self._reports.pages
        if not (ready or task.working or task.error):
            return redirect(url_for("accuracy", board=board), 303)
        return self._page("accuracy.html", settings, task, team=team, ready=ready)

    def report(self, board: int) -> ResponseReturnValue:
        if board not in self._reports.pages:
            return redirect(url_for("accuracy", board=board), 303)
        return self._reports.pages[board], {"Content-Security-Policy": POLICY}

    def _team(self, board: int) -> tuple[Settings, Team]:
        settings = self._runner.settings()
        for team in settings.teams:
            if team.board == board:
                return settings, team
        raise NotFound(f"No team in the settings has board {board}.")

    def _page(
        self, template: str, settings: Settings, task: Task[Any] | None = None, **values: Any
    ) -> str:
        upcoming = self._upcoming()

        def when(moment: float) -> str:
            local = datetime.fromtimestamp(moment, ZoneInfo(settings.timezone))
            return f"{local.day} {local:%b %H:%M %Z}"

        def next_run(standing: Standing) -> str:
            kinds = ("run",) if standing.state == "ok" else ("run", "retry")
            times = [upcoming[kind] for kind in kinds if kind in upcoming]
            return when(min(times)) if times else "Not scheduled"

        return render_template(
            template,
            site=self._runner.credentials().url,
            task=task,
            upcoming=upcoming,
            when=when,
            next_run=next_run,
            **values,
        )


def _prose(message: str) -> Markup:
    """Messages put settings and commands in backticks."""
    return Markup(re.sub("`([^`]+)`", r"<code>\1</code>", str(escape(message))))


def _error_page(error: Exception) -> ResponseReturnValue:
    if isinstance(error, HTTPException):
        heading, message, status = error.name, error.description, error.code or 500
    else:
        heading, message, status = "The bot cannot run", str(error), 503
    return render_template("error.html", heading=heading, message=message), status
