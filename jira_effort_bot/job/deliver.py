"""Carrying out a plan: a last check on what it cites, the writes, and a read-back."""

from collections.abc import Sequence

from jira_effort_bot.job import apply, wording
from jira_effort_bot.job.mirror import Mirror
from jira_effort_bot.job.plan import Scene, Write
from jira_effort_bot.job.records import same_value
from jira_effort_bot.job.results import Step, TeamRun

SCREEN_REMEDY = (
    "Put the field on this issue type's edit screen; `jira-effort-bot check` shows where."
)
PERMISSION_REMEDY = "`jira-effort-bot check` tests the account's permissions."


def describe(scene: Scene, write: Write) -> Step:
    step = Step(key=write.key, action=write.action)
    if ticket := scene.cases.by_id.get(write.ticket):
        step.summary = ticket.summary
        step.value = write.values.get(scene.fields(ticket.project).get("output", ""))
    if draft := write.record.draft:
        step.comment = wording.as_text(draft, scene.finished, scene.team.target)
    return step


def deliver(
    mirror: Mirror, scene: Scene, writes: Sequence[Write], report: TeamRun, *, last_try: bool
) -> set[int]:
    """Returns the tickets to plan again, because they or the tickets they cite have changed."""
    closed = _no_longer_citable(mirror, writes)
    stale = {
        w.ticket for w in writes if w.record.draft and closed.intersection(w.record.draft.rows)
    }
    ready = [write for write in writes if write.ticket not in stale]
    stuck = mirror.shelf.stuck.all()
    edited: dict[int, tuple[Write, Step]] = {}
    outcomes = mirror.reader.client.map(lambda w: apply.apply_write(mirror, scene, w), ready)
    for write, outcome in zip(ready, outcomes, strict=True):
        id, step = write.ticket, describe(scene, write)
        if outcome.snapshot:
            stale.add(id)
            if id in mirror.tickets:
                mirror.keep([outcome.snapshot])
            mirror.keep_records({id: outcome.record})
            continue
        report.steps.append(step)
        if write.values and outcome.result != "gone":
            edited[id] = write, step
        if outcome.error:
            _report_failure(mirror, report, id, step, outcome, id in stuck)
        elif outcome.result == "gone":
            step.result, step.reason = "skipped", "It has been deleted or hidden."
            # A hidden ticket's comment is out of reach; its record is read again if it returns.
            mirror.keep_records({id: None})
            mirror.drop([id])
        else:
            step.result = "written"
            report.written += 1
            mirror.keep_records({id: outcome.record})
            if id in stuck:
                mirror.shelf.stuck.remove([id])
    _read_back(mirror, scene, edited, report)
    for write in writes if last_try else ():
        if write.ticket in stale:
            reason = "It kept changing during the run. The next run will try again."
            report.steps.append(
                Step(key=write.key, action=write.action, result="skipped", reason=reason)
            )
            report.warnings.append(f"{write.key}: {reason}")
    return stale


def _no_longer_citable(mirror: Mirror, writes: Sequence[Write]) -> set[int]:
    """A ticket that is hidden or moved away shows no change, so each is looked at just before."""
    rows = {id for write in writes if write.record.draft for id in write.record.draft.rows}
    keys = mirror.reader.open_keys(rows)
    changed = {id for id in rows if keys.get(id) != mirror.tickets[id].key}
    mirror.drop(mirror.refresh(changed))
    return changed


def _report_failure(
    mirror: Mirror, report: TeamRun, id: int, step: Step, outcome: apply.Outcome, was_stuck: bool
) -> None:
    """A ticket that Jira keeps refusing fails one run, and is a warning after that."""
    error = outcome.error
    assert error
    remedy = SCREEN_REMEDY if "screen" in str(error) else PERMISSION_REMEDY
    step.reason = str(error) if error.transient else f"{error} {remedy}"
    if keys := ", ".join(outcome.still_named):
        step.reason += (
            f" If its comment still names {keys}, remove that by hand: not all readers may see it."
        )
    report.failed += 1
    if was_stuck and not error.transient:
        step.result = "stuck"
        report.warnings.append(f"{step.key} is still not writable: {step.reason}")
        return
    step.result = "failed"
    report.fail(f"{step.key}: {step.reason}")
    if not error.transient:
        mirror.shelf.stuck.put({id: step.reason})


def _read_back(
    mirror: Mirror, scene: Scene, edited: dict[int, tuple[Write, Step]], report: TeamRun
) -> None:
    """Jira can accept a value without keeping it, and has no edit that is conditional.

    A ticket whose write failed is read too, since its fields may have been set before that.
    """
    reader = mirror.reader
    snapshots = [snapshot for batch in reader.fetch(edited) for snapshot in batch]
    for snapshot in snapshots:
        id = snapshot.ticket.id
        write, step = edited[id]
        held = scene.cases.by_id[id].outputs
        if not all(same_value(snapshot.ticket.outputs.get(f), v) for f, v in write.values.items()):
            snapshot = reader.read(id) or snapshot  # Data Center's bulk fetch can lag
        ours, overwritten = {f: v for f, v in write.values.items() if v != held.get(f)}, {}
        for field, value in ours.items():
            before, after = snapshot.last_edits.get(field, (None, None))
            unset = field not in snapshot.last_edits and field not in snapshot.ticket.outputs
            if unset and step.result == "written":
                step.result, step.reason = "failed", f"Jira did not keep the value of {field}."
                report.fail(f"{step.key}: {step.reason} {SCREEN_REMEDY}")
            elif same_value(after, value) and not same_value(before, held.get(field)):
                overwritten[field] = value
        if overwritten and (error := apply.restore_values(reader, id, overwritten).error):
            report.fail(
                f"{step.key}: a person's value was overwritten, and is in its history. {error}"
            )
    mirror.keep(snapshots, read_records=False)
