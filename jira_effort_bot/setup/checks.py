"""The checks of one team's set-up against Jira. They write nothing, and raise for no fault.

`team_findings` runs them all. `check_writable` takes about ten requests.
"""

from collections.abc import Iterator
from pathlib import Path

from msgspec import structs

from jira_effort_bot.errors import BotError, InputError
from jira_effort_bot.exports.people import read_people
from jira_effort_bot.job.wording import OUTCOMES, count, listing
from jira_effort_bot.model.results import MIN_CASES
from jira_effort_bot.settings import Learning, Profiles, Settings, Team
from jira_effort_bot.setup import write_checks
from jira_effort_bot.setup.board_view import BoardView, Sample
from jira_effort_bot.setup.findings import (
    Finding,
    attempt,
    exit_code,
    from_error,
    ok,
    warning,
)
from jira_effort_bot.tickets import Target
from jira_effort_bot.tracker import people
from jira_effort_bot.tracker.client import Client
from jira_effort_bot.tracker.fields import (
    OUTPUT_ROLES,
    Field,
    Mapping,
    named,
    resolve_field,
    resolve_mapping,
)

_FIELD_TYPES = {"option": "select", "option-with-child": "cascading select", "string": "text"}


def check_mapping(view: BoardView, team: Team) -> list[Finding]:
    """Each mapped field exists, is unambiguous, and is of a type that suits its part."""
    return _of(team, attempt("fields", lambda: _mapping_findings(view, team)))


def check_writable(view: BoardView, team: Team) -> list[Finding]:
    """Each output field can be written, in each of the board's projects and issue types."""
    return _of(team, _writable(view, team))


def view_of(client: Client, team: Team) -> BoardView:
    return BoardView(client, team.board, subtasks=team.level == "subtask")


def team_findings(view: BoardView, settings: Settings, team: Team) -> list[Finding]:
    findings = attempt("board", lambda: _board_findings(view))
    if exit_code(findings):
        return _of(team, findings)
    findings += attempt("permissions", lambda: write_checks.permission_findings(view, team))
    findings += attempt("comment_role", lambda: write_checks.role_findings(view, team))
    mapped = attempt("fields", lambda: _mapping_findings(view, team))
    findings += mapped
    if not exit_code(mapped):
        findings += _writable(view, team)
        findings += attempt("history", lambda: _sample_findings(view, settings, team))
    return _of(team, findings)


def field_type(field: Field) -> str:
    return _FIELD_TYPES.get(field.type, field.type or "untyped")


def history_finding(sample: Sample, rules: Learning) -> Finding:
    def cases(target: Target) -> int:
        return len(sample.cases(structs.replace(rules, target=target)).usable())

    found, outcome = cases(rules.target), OUTCOMES[rules.target]
    sampled = count(len(sample.finished), "finished ticket")
    if sample.is_whole:
        message = f"{count(found, 'case')} with {outcome}, of {sampled} in closed sprints."
    else:
        message = (
            f"About {count(sample.scaled(found), 'case')} with {outcome}, going by the newest "
            f"{sampled} of {sample.all_finished:,} in closed sprints."
        )
    if sample.scaled(found) >= MIN_CASES:
        return ok("history", message)
    other: Target = "points" if rules.target == "hours" else "hours"
    remedy = f"Close more sprints with {outcome} on their tickets. The bot waits until then."
    if sample.scaled(cases(other)) >= MIN_CASES:
        remedy = f'The team records {OUTCOMES[other]}: set target = "{other}".'
    return warning("history", f"{message} Suggestions need {MIN_CASES}.", remedy)


def _of(team: Team, findings: list[Finding]) -> list[Finding]:
    return [structs.replace(finding, team=team.name) for finding in findings]


def _mapping(view: BoardView, team: Team) -> Mapping:
    return resolve_mapping(view.fields, view.board, team)


def _writable(view: BoardView, team: Team) -> list[Finding]:
    return attempt(
        "writable", lambda: write_checks.writability_findings(view, team, _mapping(view, team))
    )


def _board_findings(view: BoardView) -> Iterator[Finding]:
    title = f'{view.id}, "{view.board.name}"'
    sprints = count(len(view.open_sprints), "active or future sprint")
    if view.projects:
        yield ok("board", f"{title}: {sprints}, tickets of {listing(list(view.projects))}.")
    else:
        yield warning(
            "board",
            f"{title}: the account sees no ticket there that could get a suggestion, so "
            "permissions and writability are not proven.",
            "Grant it Browse Projects on the board's projects, and check `level`.",
        )


def _mapping_findings(view: BoardView, team: Team) -> Iterator[Finding]:
    """`resolve_mapping` stops at its first objection, so each name is first tried by itself."""
    fields, board, unknown = view.fields, view.board, False
    for setting, name in _named_fields(team):
        if setting in OUTPUT_ROLES and team.suggest == "never" and not named(fields, name, board):
            yield warning(
                f"fields.{setting}",
                f'No field is called "{name}" yet. None is needed while `suggest` is "never".',
                "`jira-effort-bot init --create-field` makes the field, or shows how to.",
            )
            continue
        try:
            resolve_field(fields, setting, name, board)
        except InputError as error:
            unknown = True
            yield _field_failure(error)
    if unknown:
        return
    try:
        mapping = _mapping(view, team)
    except InputError as error:
        yield _field_failure(error)
        return
    chosen = {setting: by.values() for setting, by in mapping.outputs.items()}
    inputs = {"area": [mapping.area], "activity": [mapping.activity], "extra": mapping.extra}
    for setting, listed in {**chosen, "points": mapping.points.values(), **inputs}.items():
        for field in dict.fromkeys(filter(None, listed)):
            yield ok(f"fields.{setting}", f"{field}, of type {field_type(field)}.")


def _named_fields(team: Team) -> Iterator[tuple[str, str]]:
    for setting, choice in structs.asdict(team.fields).items():
        names = choice.values() if isinstance(choice, dict) else choice
        for name in dict.fromkeys([choice] if isinstance(choice, str) else names):
            if name:
                yield setting, name


def _field_failure(error: InputError) -> Finding:
    """Named for the setting that the error begins with, if any."""
    setting, _, rest = str(error).partition("`: ")
    remedy = "Use the field's name as Jira shows it, or its id, such as customfield_10042."
    if setting.startswith("`fields.") and rest:
        return from_error(setting[1:], InputError(rest[0].upper() + rest[1:]), remedy)
    return from_error("fields", error, remedy)


def _sample_findings(view: BoardView, settings: Settings, team: Team) -> Iterator[Finding]:
    mapping = _mapping(view, team)
    sample = view.sample(mapping)
    yield history_finding(sample, team)
    for setting, field in _unfilled(sample, mapping):
        yield warning(
            f"fields.{setting}",
            f"{field} is empty on the newest finished tickets, so nothing is learned from it.",
            "Map the field that the team fills in, or remove this one.",
        )
    yield from _profile_findings(view, settings, team, sample)


def _unfilled(sample: Sample, mapping: Mapping) -> Iterator[tuple[str, Field]]:
    tickets = sample.finished
    for setting, field in (("area", mapping.area), ("activity", mapping.activity)):
        if field and tickets and not any(getattr(ticket, setting) for ticket in tickets):
            yield setting, field
    for field in mapping.extra:
        if tickets and not any(field.id in ticket.extras for ticket in tickets):
            yield "extra", field


def _profile_findings(
    view: BoardView, settings: Settings, team: Team, sample: Sample
) -> Iterator[Finding]:
    """Counts only. A source that fails is a warning, since it never stops a run."""
    if not team.people:
        yield ok("profiles", "Off: nothing about people is used.")
        return
    tickets = (*sample.finished, *sample.planned)
    assignees = {t.assignee: {t.assignee, *t.assignee_names} for t in tickets if t.assignee}
    sources: dict[str, set[str]] = {}
    if team.profiles != Profiles():
        stated, faults = people.read_profiles(view.client, team.profiles, view.projects, assignees)
        for fault in faults:
            cause, _, remedy = fault.removeprefix("Profiles: c").partition("). ")
            yield warning("profiles", f"C{cause}).", remedy)
        if stated or not faults:
            sources["`[teams.profiles]`"] = {person.casefold() for person, _ in stated}
    if settings.people_file:
        try:
            path = Path(settings.people_file)
            sources[path.name] = set(read_people(path))
        except (BotError, OSError):
            return  # the check of the file itself says why
    for source, known in sources.items():
        matched = sum(any(n.casefold() in known for n in names) for names in assignees.values())
        message = f"{source} covers {matched} of {count(len(assignees), 'recent assignee')}."
        if matched or not assignees:
            yield ok("profiles", message)
        else:
            remedy = "Check that it holds this team's people, by account id or display name."
            yield warning("profiles", message, remedy)
    if not sources and team.profiles == Profiles():
        yield ok("profiles", "Derived from the board's history alone; no other source is set.")
