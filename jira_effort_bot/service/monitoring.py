"""/healthz and /metrics. They need no token, so they tell only team names, times and counts."""

from collections.abc import Callable, Iterator

from flask import Blueprint, Response, jsonify
from prometheus_client import (
    CONTENT_TYPE_PLAIN_0_0_4,
    CollectorRegistry,
    Metric,
    ProcessCollector,
    generate_latest,
)
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily
from prometheus_client.registry import Collector

from jira_effort_bot.job.results import TeamRun
from jira_effort_bot.service.health import Standing
from jira_effort_bot.service.runner import FAULTS, Runner

_OF_TEAM: dict[str, tuple[str, Callable[[Standing], float]]] = {
    "overdue": ("1 if the team's last good run is overdue", lambda s: s.state == "overdue"),
    "last_good_run_timestamp_seconds": (
        "When the last good full run ended, or 0",
        lambda s: s.last_good_run or 0,
    ),
    "stuck_tickets": ("Tickets whose edit Jira refuses", lambda s: s.stuck),
}
_OF_LAST_RUN: dict[str, tuple[str, Callable[[TeamRun], float]]] = {
    "last_run_ok": ("1 if the last full run had no failure", lambda r: r.ok),
    "last_run_duration_seconds": ("How long it took", lambda r: r.finished - r.started),
    "last_run_requests": ("Requests that it sent to Jira", lambda r: r.requests),
    "last_run_cases": ("Finished tickets that it could learn from", lambda r: r.cases),
    "last_run_deferred_tickets": ("Tickets that max_writes held over", lambda r: r.deferred),
}


def monitoring(runner: Runner) -> Blueprint:
    routes = Blueprint("monitoring", __name__)
    registry = CollectorRegistry()
    registry.register(_Metrics(runner))
    ProcessCollector(registry=registry)

    @routes.get("/healthz")
    def healthz() -> tuple[Response, int]:
        ok, standings = _health(runner)
        teams = [
            {"team": s.team.name, "state": s.state, "last_good_run": s.last_good_run}
            for s in standings
        ]
        problem = "The settings, the login variables or the store cannot be read. See the log."
        return jsonify(ok=ok, teams=teams, problem=None if teams else problem), 200 if ok else 503

    @routes.get("/metrics")
    def metrics() -> Response:
        return Response(generate_latest(registry), content_type=CONTENT_TYPE_PLAIN_0_0_4)

    return routes


def _health(runner: Runner) -> tuple[bool, list[Standing]]:
    try:
        standings = runner.standings()
    except FAULTS:
        return False, []
    return all(standing.state != "overdue" for standing in standings), standings


class _Metrics(Collector):
    def __init__(self, runner: Runner) -> None:
        self._runner = runner

    def collect(self) -> Iterator[Metric]:
        ok, standings = _health(self._runner)
        yield GaugeMetricFamily("effort_bot_healthy", "1 while /healthz passes", ok)
        for name, (meaning, of_team) in _OF_TEAM.items():
            yield _gauge(name, meaning, {s.team.name: of_team(s) for s in standings})
        for name, (meaning, of_run) in _OF_LAST_RUN.items():
            values = {s.team.name: of_run(s.last_run) for s in standings if s.last_run}
            yield _gauge(name, meaning, values)

        runs = CounterMetricFamily(
            "effort_bot_runs", "Runs and looks of this process", labels=("team", "kind", "result")
        )
        for labels, number in self._runner.runs.copy().items():
            runs.add_metric(labels, number)
        written = CounterMetricFamily(
            "effort_bot_written_tickets", "Tickets that this process wrote to", labels=("team",)
        )
        for team, number in self._runner.written.copy().items():
            written.add_metric((team,), number)
        yield from (runs, written)


def _gauge(name: str, meaning: str, by_team: dict[str, float]) -> Metric:
    gauge = GaugeMetricFamily(f"effort_bot_{name}", meaning, labels=("team",))
    for team, value in by_team.items():
        gauge.add_metric((team,), value)
    return gauge
