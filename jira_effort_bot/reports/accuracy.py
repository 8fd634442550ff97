"""A backtest's figures as sentences and tables, for both the terminal and the HTML report."""

from collections.abc import Iterator, Sequence

from jira_effort_bot.job.wording import aligned, count, printable
from jira_effort_bot.model.results import MIN_CASES
from jira_effort_bot.model.scores import Comparison, Scores

Rows = list[tuple[str, ...]]  # the titles first

NAMES = {
    "model": "Model",
    "team": "Team",
    "blind": "Model, no estimates",
    "paper": "Paper's method",
    "median": "Median",
}
SPRINTS_SHOWN = 12


def verdict(scores: Scores) -> str:
    found = scores.verdict
    if found.outcome == "too little history" or not scores.overall:
        return (
            f"There is too little history for a verdict. It takes {MIN_CASES} finished tickets to "
            f"learn from, then {MIN_CASES} in later sprints to score. There were {scores.answered}."
        )
    rival = "your own estimates" if found.rival == "team" else "always guessing the median"
    unit = "h" if scores.target == "hours" else " points"
    ours, theirs = (scores.overall.errors[name].mae for name in ("model", found.rival))
    text = (
        f"The suggestions were {found.outcome} than {rival}: off by {ours:.2f}{unit} on average "
        f"against {theirs:.2f}{unit}, over {count(scores.overall.tickets, 'ticket')}."
    )
    if found.ratio is not None:
        text += (
            f" That is {found.ratio:.2f} times the error (95% interval {found.low:.2f} to "
            f"{found.high:.2f}"
            f"{', so the difference may be chance' if found.outcome == 'no better' else ''})."
        )
    if scores.target == "points":
        text += " For points this measures agreement with the team, not effort."
    return text


def notes(scores: Scores) -> Iterator[str]:
    yield (
        f"{count(scores.cases, 'ticket')} in {count(len(scores.sprints), 'sprint')}, learned in "
        f"{scores.target}; {scores.answered:,} got a suggestion."
    )
    if silent := [sprint for sprint in scores.sprints if sprint.held_back]:
        last = silent[-1]
        yield (
            f"The bot held back in {count(len(silent), 'sprint')}, last in "
            f'"{printable(last.name)}". {last.held_back}'
        )
    if scores.overall:
        yield f"The 80% range held {percent(scores.overall.inside_range)} of the actuals."
    if scores.forecasts:
        yield (
            f"The forecast's 80% range held the total in {percent(scores.forecasts_inside_range)} "
            f"of {count(scores.forecasts, 'sprint')}."
        )
    if other := scores.unestimated:
        yield (
            f"On the {count(other.tickets, 'ticket')} with no estimate, left out of the tables, "
            f"the model was off by {other.errors['model'].mae:.2f}h on average and the median by "
            f"{other.errors['median'].mae:.2f}h."
        )
    if empty := scores.empty_paper_predictors:
        yield f"Of the paper's 12 predictors, these were empty: {', '.join(empty)}."


def contenders(scores: Scores) -> Rows:
    rows: Rows = [("", "Total", "Total error", "MAE", "MMRE", "Pred(0.25)")]
    if overall := scores.overall:
        rows.append(("Actual", _total(overall.actual), "", "", "", ""))
        for name, e in overall.errors.items():
            if name != "blind" or scores.verdict.rival == "team":
                total = _total(e.total), percent(e.total_error, "+")
                if name == "blind":
                    total = "", ""  # it makes no forecast, and medians do not add up
                rows.append(
                    (NAMES[name], *total, f"{e.mae:.2f}", _ratio(e.mmre), percent(e.pred25))
                )
    return rows


def sprint_totals(scores: Scores) -> Rows:
    """The paper's Table 3."""
    names = ["team", "model"] if scores.verdict.rival == "team" else ["model"]
    titles = {"team": "Estimated", "model": "Model"}
    errors = [f"{NAMES[name]} error" for name in names] + ["Correction"] * (len(names) - 1)
    rows: Rows = [("Sprint", "Tickets", "Actual", *map(titles.__getitem__, names), *errors)]
    for name, found in _compared(scores):
        totals = [_total(found.errors[who].total) for who in names]
        shares = [found.errors[who].total_error for who in names] + [found.correction]
        cells = [percent(share, "+") for share in shares[: len(errors)]]
        rows.append((name, f"{found.tickets:,}", _total(found.actual), *totals, *cells))
    return rows


def sprint_errors(scores: Scores) -> Rows:
    """The paper's Table 5, and our own measures."""
    rival = scores.verdict.rival
    titles = [f"{what} {who}" for what in ("MMRE", "Pred", "MAE") for who in (rival, "model")]
    rows: Rows = [("Sprint", *titles, "In range")]
    for name, found in _compared(scores):
        pair = found.errors[rival], found.errors["model"]
        cells = [*(_ratio(e.mmre) for e in pair), *(percent(e.pred25) for e in pair)]
        rows.append((name, *cells, *(f"{e.mae:.2f}" for e in pair), percent(found.inside_range)))
    return rows


def describe(scores: Scores) -> Iterator[str]:
    """The blocks of text for a terminal, the verdict last."""
    if scores.overall:
        for titles, *rows in (sprint_totals(scores), sprint_errors(scores)):
            yield aligned([titles, *rows[-SPRINTS_SHOWN - 1 :]])
        if len(rows) - 1 > SPRINTS_SHOWN:
            yield f"These are the last {SPRINTS_SHOWN} sprints. --report and --json have them all."
        yield aligned(contenders(scores))
    yield "\n".join(notes(scores))
    yield verdict(scores)


def percent(share: float | None, sign: str = "") -> str:
    return "" if share is None else f"{share:{sign}z.0%}"


def _compared(scores: Scores) -> Sequence[tuple[str, Comparison]]:
    found = [(printable(s.name), s.compared) for s in scores.sprints if s.compared]
    return [*found, ("All sprints", scores.overall)] if scores.overall else []


def _total(value: float) -> str:
    return f"{value:,.1f}"


def _ratio(value: float | None) -> str:
    return "" if value is None else f"{value:.2f}"
