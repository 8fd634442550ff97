"""`init`: from a login to a team in effort-bot.toml."""

import os
from dataclasses import dataclass
from pathlib import Path
from zoneinfo import available_timezones

from msgspec import structs

from jira_effort_bot.credentials import Credentials
from jira_effort_bot.errors import InputError
from jira_effort_bot.job.wording import OUTCOMES, count, listing, printable
from jira_effort_bot.settings import FieldChoice, Fields, Settings, Team, parse_settings
from jira_effort_bot.setup import checks, output_field, template
from jira_effort_bot.setup.board_view import BoardView
from jira_effort_bot.setup.checkup import describe_login, impatient
from jira_effort_bot.setup.dialog import Dialog, say
from jira_effort_bot.setup.discovery import Discovery, first_run
from jira_effort_bot.setup.output_field import Outputs, choose_field
from jira_effort_bot.setup.settings_file import append_team, present_text
from jira_effort_bot.tickets import Target
from jira_effort_bot.tracker import access, survey
from jira_effort_bot.tracker.client import Client
from jira_effort_bot.tracker.fields import NUMBER_TYPE, SPRINT_TYPE, ByProject, named, resolve_field

OUTPUT_NAME = str(Fields().output)
ABOUT_PEOPLE = (
    "About each assignee, the bot derives how long they have worked on this board, in how many "
    "projects, and how close their tickets came to the estimates. These only help to pick similar "
    "tickets: no comment, report or log shows them."
)


@dataclass(frozen=True)
class Wishes:
    """What the command line says."""

    board: int | None
    create_field: bool
    target: Target | None
    points_field: str
    output_field: str
    ca_bundle: Path | None


def set_up(path: Path, credentials: Credentials, wishes: Wishes, dialog: Dialog) -> None:
    if not os.access(path.resolve().parent, os.W_OK):
        raise InputError(f"{path} cannot be written. Check its folder, or use --config.")
    settings = parse_settings(present_text(path), path, needs_teams=False)
    ca_bundle = str(wishes.ca_bundle.resolve()) if wishes.ca_bundle else ""
    settings = structs.replace(settings, ca_bundle=ca_bundle or settings.ca_bundle)
    with Client(credentials, impatient(settings)) as client:
        say(describe_login(client))
        board = wishes.board or _choose_board(client, settings, dialog)
        if known := next((team for team in settings.teams if team.board == board), None):
            _revisit(checks.view_of(client, known), known, path, wishes, dialog)
            return
        view = BoardView(client, board)
        _describe_board(view)
        question = f"{path} exists. Add this board to it as another team?"
        if settings.teams and not dialog.confirm(question):
            say(f"{path} is unchanged. To start another file, name it with --config.")
            return
        wish = wishes.points_field
        points = resolve_field(view.fields, "points", wish, view.board) if wish else None
        found = Discovery(view, points)
        team = _learning(found, _team_name(view, settings), wishes, dialog)
        team, outputs = _with_output(found, team, wishes, dialog)
        team = _with_consent(view, team, settings, dialog)
        zone = access.account(client)[1]
    offered = [found.spelled(field) for field in found.predictors]
    offered = [name for name in offered if name not in (team.fields.area, team.fields.activity)]
    head = template.head_text(zone if zone in available_timezones() else Settings().timezone)
    append_team(path, head, template.team_text(team, offered), ca_bundle)
    say()
    say(f'Wrote team "{team.name}" to {path}.')
    _tell_steps(view, team, path, wishes.output_field or OUTPUT_NAME, outputs)


def _choose_board(client: Client, settings: Settings, dialog: Dialog) -> int:
    taken = {team.board for team in settings.teams}
    boards = [board for board in survey.list_boards(client) if board.type != "kanban"]
    if not boards:
        raise InputError(
            "This account sees no Scrum board. Give it Browse Projects, and share the board's "
            "filter with it. A Kanban board has no sprints to learn from."
        )
    names = {
        board.id: f'"{board.name}"'
        + (f" in {board.project}" if board.project else "")
        + (" (already set up)" if board.id in taken else "")
        for board in boards
    }
    if len(names) == 1:
        return boards[0].id
    return dialog.choose("Which board?", names, "Name one with --board.")


def _describe_board(view: BoardView) -> None:
    board, sprints = view.board, count(len(view.open_sprints), "active or future sprint")
    estimation = next((f for f in view.fields if f.id == board.estimation), None)
    sprint = next((f for f in view.fields if f.custom_type == SPRINT_TYPE), None)
    say()
    say(
        f'Board {board.id}, "{board.name}", has {sprints} and '
        + (f"tickets of {listing(list(view.projects))}." if view.projects else "no tickets.")
        + (f" It keeps sprints in {sprint}." if sprint else "")
        + (f" It estimates in {estimation}." if estimation else "")
    )


def _team_name(view: BoardView, settings: Settings) -> str:
    name = " ".join(printable(view.board.name).split()).removesuffix(" board") or "Board"
    taken = {team.name.casefold() for team in settings.teams}
    return f"{name} {view.id}" if name.casefold() in taken else name


def _learning(found: Discovery, name: str, wishes: Wishes, dialog: Dialog) -> Team:
    """A team that knows what to learn, and as yet writes nothing."""
    _show_fills(found)
    points = _points_fields(found, dialog)
    target = wishes.target or found.target(points)
    area, activity = found.named_like("area"), found.named_like("activity")
    fields = Fields(
        points=found.choice(points, whole=True) or "",
        area=found.spelled(area) if area else "",
        activity=found.spelled(activity) if activity and activity != area else "",
    )
    say()
    say(f"The bot will learn {target}: the {OUTCOMES[target]} on finished tickets.")
    return Team(name=name, board=found.view.id, target=target, suggest="never", fields=fields)


def _show_fills(found: Discovery) -> None:
    sample, fills = found.sample, found.fills()
    if not sample.finished and not sample.planned:
        return
    newest = "" if sample.is_whole else "the newest "
    say(
        f"How well fields are filled in, on {newest}{len(sample.finished)} finished and "
        f"{len(sample.planned):,} planned tickets:"
    )
    say()
    say("Finished  Planned  Field", lead="  ")
    for fill in fills:
        shares = ["-" if s is None else f"{s:.0%}" for s in (fill.finished, fill.planned)]
        say(fill.name, lead=f"  {shares[0]:>8}  {shares[1]:>7}  ")


def _points_fields(found: Discovery, dialog: Dialog) -> ByProject:
    sample = found.sample
    projects = sorted({ticket.project for ticket in (*sample.finished, *sample.planned)})
    if found.points_wish:
        return dict.fromkeys(projects or [""], found.points_wish)
    return {
        project: choose_field(
            f"Which field holds {project}'s story points?", used, dialog, "--points-field"
        )
        for project in projects
        if (used := found.points_in_use(project))
    }


def _with_output(
    found: Discovery, team: Team, wishes: Wishes, dialog: Dialog
) -> tuple[Team, Outputs]:
    view, name = found.view, wishes.output_field or OUTPUT_NAME
    outputs = _outputs(view, name, wishes, dialog)
    usable = outputs.usable or {"": outputs.existing}
    chosen = {
        project: choose_field("Which field is the bot's?", fields, dialog)
        for project, fields in usable.items()
        if fields
    }
    output: FieldChoice = found.choice(chosen, whole=len(chosen) == len(usable))
    if chosen:
        say(f"It will write {listing([str(field) for field in dict.fromkeys(chosen.values())])}.")
    else:
        # A name that means some other field would not pass even while nothing is written.
        meant = [field.custom_type for field in named(view.fields, name, view.board)]
        output = name if meant in ([], [NUMBER_TYPE]) else ""
        say(f'It has no number field "{name}" to write, so it starts with suggest = "never".')
    fields = structs.replace(team.fields, output=output)
    suggest = "when-planned" if chosen else "never"
    return structs.replace(team, fields=fields, suggest=suggest), outputs


def _outputs(view: BoardView, name: str, wishes: Wishes, dialog: Dialog) -> Outputs:
    outputs = output_field.find_outputs(view, name)
    taken = wishes.output_field and any(map(view.may_use, named(view.fields, name, view.board)))
    if not outputs.existing and (taken or name.casefold().startswith("customfield_")):
        raise InputError(
            f'"{name}" cannot hold the suggestions. Name a custom number field that is not the '
            "team's own estimate."
        )
    if outputs.unshown and wishes.create_field:
        output_field.create_output(view, name, outputs, dialog)
        return output_field.find_outputs(view, name)
    return outputs


def _with_consent(view: BoardView, team: Team, settings: Settings, dialog: Dialog) -> Team:
    sample, tickets = first_run(view, team, settings.teams)
    history = checks.history_finding(sample, team)
    say(f"{history.message} {history.remedy}".strip())
    say()
    say(ABOUT_PEOPLE)
    if dialog.yes:
        say("`people = false` turns that off.")
    team = structs.replace(team, people=dialog.confirm("Use these profiles?"))
    if team.suggest == "never":
        return team
    tickets = tickets if history.status == "ok" else 0
    later = f", and later runs on {tickets - team.max_writes:,} more" * (tickets > team.max_writes)
    say()
    say(
        f"The first run would fill the field and comment on "
        f"{count(min(tickets, team.max_writes), 'ticket')}{later}. Their watchers may get e-mail. "
        'With suggest = "never" the bot only keeps a track record.'
    )
    writes = dialog.confirm("Write to Jira from the first run?")
    return team if writes else structs.replace(team, suggest="never")


def _revisit(view: BoardView, team: Team, path: Path, wishes: Wishes, dialog: Dialog) -> None:
    """The team's settings stay as they are. Only its field may still be made."""
    if not wishes.create_field:
        raise InputError(
            f'{path} already has board {team.board}, as team "{printable(team.name)}", and is '
            "unchanged. Edit it, or remove that team to set it up afresh."
        )
    mapped = team.fields.output if isinstance(team.fields.output, str) else ""
    name = wishes.output_field or mapped or OUTPUT_NAME
    outputs = _outputs(view, name, wishes, dialog)
    if not outputs.unshown:
        say(f"Board {team.board} has its field. {path} is unchanged.")
    _tell_steps(view, team, path, name, outputs)


def _tell_steps(view: BoardView, team: Team, path: Path, name: str, outputs: Outputs) -> None:
    config = "" if path == Path("effort-bot.toml") else f" --config {path}"
    steps = list(output_field.manual_steps(view, name, outputs))
    ready = [field for field in outputs.existing if not steps and len(outputs.existing) == 1]
    edits = ['suggest = "when-planned"'] if team.suggest == "never" else []
    if isinstance(team.fields.output, dict) and steps:
        edits.append(f"`output` for {listing(outputs.unshown)}")
    elif not team.fields.output:
        edits.append(f'output = "{ready[0].id}"' if ready else "`output` to that field's id")
    if steps:
        say()
        say("For people to see suggestions:")
        last = [f"In {path}, set {' and '.join(edits)}."] if edits else []
        for number, step in enumerate((*steps, *last), 1):
            say(step, lead=f"  {number}. ")
        if any(not view.projects[key][0].team_managed for key in outputs.unshown):
            command = f"jira-effort-bot init --board {team.board} --create-field{config}"
            say(f"With a Jira admin's token, `{command}` does the part in Jira.")
    elif edits:
        say(f"To start writing, set {' and '.join(edits)} in {path}.")
    say()
    say(f"Next: `jira-effort-bot check{config}`, then `jira-effort-bot run --dry-run{config}`.")
