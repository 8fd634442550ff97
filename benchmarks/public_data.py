"""The public data sets as flat Jira exports. docs/accuracy.md credits them."""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from jira_effort_bot.settings import DROPPED_RESOLUTIONS

CESAW_PROJECTS = (615, 95, 456)
BATCH = 25
DATE_FORMAT = "%d/%b/%y %I:%M %p"


def hours_sets(data: Path) -> Iterator[tuple[str, pd.DataFrame]]:
    yield "sip", _sip(data / "sip")
    yield "spring", _spring(data / "josse")
    tasks = pd.read_csv(data / "cesaw" / "CESAW_task_fact.csv.xz", na_values=[r"\N"])
    for project in CESAW_PROJECTS:
        yield f"cesaw-{project}", _cesaw(tasks[tasks.project_key == project])


def points_sets(data: Path, frozen: bool) -> Iterator[tuple[str, pd.DataFrame, set[str]]]:
    """Each project and the keys to score. The rows have no dates, so a batch gets a fortnight."""
    for path in sorted((data / "choetkiertikul").glob("*.csv")):
        rows = pd.read_csv(path)
        split = 60 * len(rows) // 100 + 20 * len(rows) // 100 - 1
        batch = pd.Series((rows.index - split) // BATCH).clip(upper=0 if frozen else None)
        created = pd.Timestamp("2016-01-04 09:00") + pd.to_timedelta(14 * batch, unit="D")
        export = pd.DataFrame(
            {
                "Issue key": rows.issuekey,
                "Issue id": rows.index + 1,
                "Summary": rows.title,
                "Description": rows.description,
                "Created": created,
                "Resolved": created + pd.Timedelta(days=1),
                "Custom field (Story Points)": rows.storypoint,
            }
        )
        yield path.name.partition("_")[0], export, set(rows.issuekey[split:])


def write_export(export: pd.DataFrame, path: Path) -> None:
    """Jira repeats the header of a list, which is numbered here (`Component/s.1`)."""
    export = export.assign(Status="Done", Resolution="Done")
    header = [name.partition(".")[0] for name in export.columns]
    export.to_csv(path, index=False, header=header, date_format=DATE_FORMAT)


def _seconds(hours: pd.Series) -> pd.Series:
    return (hours * 3600).round().astype("Int64")


def _sip(folder: Path) -> pd.DataFrame:
    tasks, dates = (
        pd.read_csv(folder / name, encoding="cp1252").drop_duplicates("TaskNumber")
        for name in ("Sip-task-info.csv", "est-act-dates.csv")
    )
    rows = tasks.merge(dates, on="TaskNumber").dropna(subset="CompletedOn")
    rows = rows[rows.StatusCode.isin(["FINISHED", "COMPLETED", "CHRONICLE", "RELEASED"])]
    return pd.DataFrame(
        {
            "Issue key": "SIP-" + rows.TaskNumber.astype(str),
            "Issue id": rows.TaskNumber,
            "Summary": rows.Summary,
            "Issue Type": rows.SubCategory,
            "Priority": rows.Priority,
            "Assignee": "user" + rows.AssignedToID.astype(str),
            "Reporter": "user" + rows.RaisedByID.astype(str),
            "Created": pd.to_datetime(rows.EstimateOn, format="%d-%b-%y"),
            "Resolved": pd.to_datetime(rows.CompletedOn, format="%d-%b-%y"),
            "Component/s": rows.ProjectCode,
            "Component/s.1": rows.ProjectBreakdownCode,
            "Labels": rows.Category,
            "Original Estimate": _seconds(rows.HoursEstimate),
            "Time Spent": _seconds(rows.HoursActual),
        }
    )


def _spring(folder: Path) -> pd.DataFrame:
    rows = pd.concat(pd.read_csv(path, dtype=str) for path in sorted(folder.glob("*.csv")))
    rows = rows.drop_duplicates("Issue key").dropna(subset=["Resolved", "Time Spent"])
    rows = rows[~rows.Resolution.isin(DROPPED_RESOLUTIONS)]
    columns = "Issue key|Issue id|Summary|Description|Issue Type|Priority|Assignee|Reporter|"
    columns += "Created|Resolved|Component/s|Labels|Original Estimate|Time Spent"
    dates = {
        name: pd.to_datetime(rows[name], format=DATE_FORMAT) for name in ("Created", "Resolved")
    }
    return rows[columns.split("|")].assign(**dates)


def _cesaw(tasks: pd.DataFrame) -> pd.DataFrame:
    start, end = (
        pd.to_datetime(tasks[f"task_actual_{name}_date"], format="%m/%d/%Y %H:%M", errors="coerce")
        for name in ("start", "complete")
    )
    export = pd.DataFrame(
        {
            "Issue key": "CESAW-" + (tasks.index + 1).astype(str),
            "Issue id": tasks.index + 1,
            "Summary": tasks.phase_short_name,
            "Issue Type": tasks.phase_short_name,
            "Assignee": "user" + tasks.person_key.astype(str),
            "Created": start,
            "Resolved": end,
            "Component/s": "WBS" + tasks.wbs_element_key.astype(str),
            "Labels": tasks.process_name,
            "Original Estimate": _seconds(tasks.task_plan_time_minutes / 60),
            "Time Spent": _seconds(tasks.task_actual_time_minutes / 60),
        }
    )
    timed = tasks.task_plan_time_minutes.notna() & (tasks.task_actual_time_minutes > 0)
    return export[timed & (end >= start)]
