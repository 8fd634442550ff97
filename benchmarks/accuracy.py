"""The tables of docs/accuracy.md, from `backtest` on public data: python -m benchmarks.accuracy"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from click.testing import CliRunner
from sklearn.metrics import roc_auc_score

from benchmarks.public_data import hours_sets, points_sets, write_export
from jira_effort_bot.cli import main as bot
from jira_effort_bot.model.results import OVERRUN

RATIOS = ["MMRE", "MAE", "Log error", "Period total", "Blind MAE", "Paper's MAE", "Median's MAE"]
# A new team is a data set from one of these shares of its tickets on.
STARTS = np.arange(22) * 0.04
SIZES = {"30 to 60": (30, 60), "80 to 160": (80, 160), "250 to 450": (250, 450)}


def backtest(export: pd.DataFrame, target: str, timed: bool = False) -> tuple[pd.DataFrame, dict]:
    """The predictions and the JSON. A timed run has its own process, and adds what it cost."""
    with tempfile.TemporaryDirectory() as folder:
        source, out = Path(folder, "export.csv"), Path(folder, "predictions.csv")
        write_export(export, source)
        arguments = ["backtest", str(source), "--target", target, "--json", f"--predictions={out}"]
        if not timed:
            scores = json.loads(CliRunner().invoke(bot, arguments, catch_exceptions=False).stdout)
            return pd.read_csv(out), scores
        began = time.perf_counter()
        command = [sys.executable, "-m", "jira_effort_bot", *arguments]
        with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
            scores = json.load(process.stdout)
            usage = os.wait4(process.pid, 0)[2]
        mebibytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
        cost = {
            "Seconds": time.perf_counter() - began,
            "CPU seconds": usage.ru_utime + usage.ru_stime,
        }
        return pd.read_csv(out), scores | {"cost": cost | {"MiB": mebibytes}}


def hours_figures(export: pd.DataFrame) -> dict[str, float]:
    rows, scores = backtest(export, "hours", timed=True)
    order = pd.factorize(rows.period)[0]  # the rows are in the order of their periods
    rows = rows[(order > order[int(0.4 * len(rows))]) & rows.team_estimate.notna()]
    actual, team = rows.actual, rows.team_estimate

    def ratio(error, column):
        return error(rows[column].fillna(team)) / error(team)

    def mae(guess):
        return (guess - actual).abs().mean()

    ratios = [
        ratio(lambda guess: (guess / actual - 1).abs().mean(), "suggestion"),
        ratio(mae, "suggestion"),
        ratio(lambda guess: np.log(guess / actual).abs().mean(), "suggestion"),
        ratio(lambda guess: (guess - actual).groupby(rows.period).sum().abs().sum(), "expected"),
        *(ratio(mae, column) for column in ("blind", "paper", "median")),
    ]
    return {
        "Scored": len(rows),
        "Team's MAE": mae(team),
        **dict(zip(RATIOS, ratios, strict=True)),
        "Inside the range": actual.between(rows.low, rows.high).mean(),
        "Overrun AUC": roc_auc_score(actual > OVERRUN * team, rows.overrun_risk.fillna(0)),
        "Totals inside the range": scores["forecasts_inside_range"],
        **scores["cost"],
    }


def hours_table(data: Path) -> pd.DataFrame:
    table = pd.DataFrame({name: hours_figures(export) for name, export in hours_sets(data)})
    means = table.loc["Inside the range":"Totals inside the range"].mean(axis=1)
    return table.assign(all=pd.concat([np.exp(np.log(table.loc[RATIOS]).mean(axis=1)), means]))


def points_table(data: Path) -> pd.DataFrame:
    table = {}
    for name, frozen in (("Frozen", True), ("Rolling", False)):
        errors = []
        for _, export, scored in points_sets(data, frozen):
            rows, _ = backtest(export, "points")
            rows = rows[rows.key.isin(scored)]
            misses = rows[["suggestion", "median"]].sub(rows.actual, axis=0)
            errors.append(misses.abs().mean(skipna=False))
        table[name] = pd.DataFrame(errors).mean(skipna=False)
    return pd.DataFrame(table)


def new_teams_table(data: Path) -> pd.DataFrame:
    found = []
    for name, export in hours_sets(data):
        export = export.sort_values(["Created", "Issue id"])
        for start in STARTS:
            young = export[int(start * len(export)) :][:500]
            rows, _ = backtest(young, "hours")
            began = pd.to_datetime(rows.period.str[-10:])
            found.append(rows.assign(set=name, known=np.sort(young.Resolved).searchsorted(began)))
    rows = pd.concat(found).dropna(subset="team_estimate")
    table = {}
    for name, limits in SIZES.items():
        asked = rows[rows.known.between(*limits)]
        answered = asked.dropna(subset="suggestion")
        misses = answered[["suggestion", "team_estimate"]].sub(answered.actual.array, axis=0).abs()
        sums = misses.groupby(answered.set.array).sum()
        ratios = sums.suggestion / sums.team_estimate
        table[name] = {
            "Tickets": len(asked),
            "Held back": 1 - len(answered) / len(asked),
            "MAE ratio": np.exp(np.log(ratios).mean()),
            "MAE ratio, worst set": ratios.max(),
            "Inside the range": answered.actual.between(answered.low, answered.high).mean(),
        }
    return pd.DataFrame(table)


def main() -> None:
    tables = {"hours": hours_table, "points": points_table, "new-teams": new_teams_table}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path(__file__).parents[2] / "shared" / "data")
    parser.add_argument("--only", choices=tables)
    options = parser.parse_args()
    if not options.data.is_dir():
        parser.error(f"there is no folder {options.data}; docs/accuracy.md lists its contents")
    for name in [options.only] if options.only else tables:
        table = tables[name](options.data).to_string(float_format="{:.3f}".format, na_rep="")
        print(f"{name}\n{table}\n", flush=True)


if __name__ == "__main__":
    main()
