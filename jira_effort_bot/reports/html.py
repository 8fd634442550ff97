"""The accuracy report: one HTML page that needs no other file and runs no script."""

from statistics import linear_regression

from jinja2 import Environment, PackageLoader, StrictUndefined

from jira_effort_bot.model.backtest import by_sprint, replay
from jira_effort_bot.model.cases import Cases
from jira_effort_bot.model.importance import importance
from jira_effort_bot.model.results import OVERRUN
from jira_effort_bot.model.scores import Scores, score
from jira_effort_bot.reports import accuracy, charts
from jira_effort_bot.reports.charts import Chart, Values, chart

CHARTED = 26  # sprints


def accuracy_report(cases: Cases, title: str) -> str:
    """Replay the sprints that a chart shows, and report on them."""
    finished, rules = cases.finished(), cases.rules
    replayed = list(replay(finished, by_sprint(finished)[-CHARTED:], rules.target, rules.method))
    scores = score(replayed, cases.history.sprints, rules.target, rules.method)
    return render(scores, importance(finished, rules.target, rules.method), title)


def render(scores: Scores, inputs: dict[str, float], title: str) -> str:
    templates = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return templates.get_template("accuracy.html").render(
        title=title,
        scores=scores,
        words=accuracy,
        frame=charts,
        charts=_charts(scores) if scores.overall else {},
        inputs=inputs,
        overrun=OVERRUN,
    )


def _charts(scores: Scores) -> dict[str, Chart]:
    shown = [(sprint.start, sprint.compared) for sprint in scores.sprints if sprint.compared]
    labels = [start.isoformat() for start, _ in shown[-CHARTED:]]
    sprints = [compared for _, compared in shown[-CHARTED:]]

    def both(measure: str) -> dict[tuple[str, str], Values]:
        return {
            (accuracy.NAMES[name], style): [getattr(s.errors[name], measure) for s in sprints]
            for name, style in ((scores.verdict.rival, "rival"), ("model", "model"))
        }

    corrections: dict[tuple[str, str], Values] = {}
    if scores.verdict.rival == "team" and len(sprints) > 1:
        gains = [sprint.correction or 0 for sprint in sprints]
        slope, start = linear_regression(range(len(gains)), gains)
        trend = [start + slope * position for position in range(len(gains))]
        corrections = {("Correction", "actual"): gains, ("Its trend", "trend"): trend}
    totals = {("Actual", "actual"): [sprint.actual for sprint in sprints], **both("total")}
    inside = {("Inside the range", "model"): [sprint.inside_range for sprint in sprints]}
    found = {
        "totals": chart(
            labels, totals, {}, ",.4g" if max(s.actual for s in sprints) < 10 else ",.0f"
        ),
        "errors": chart(labels, both("total_error"), corrections, "+.0%"),
        "mmre": chart(labels, {}, both("mmre"), ".2f"),
        "pred": chart(labels, {}, both("pred25"), ".0%"),
        "inside": chart(labels, inside, {("Aim", "trend"): [0.8] * len(labels)}, ".0%"),
    }
    if bands := scores.overrun_risk:
        risks = {
            ("Predicted", "model"): [band.predicted for band in bands],
            ("Observed", "actual"): [band.observed for band in bands],
        }
        found["risk"] = chart([f"Group {n + 1}" for n in range(len(bands))], risks, {}, ".0%")
    return found
