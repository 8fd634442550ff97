"""Finding the field for the suggestion, making it, or telling an admin how to."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from jira_effort_bot.job.wording import listing
from jira_effort_bot.setup.board_view import BoardView
from jira_effort_bot.setup.dialog import Dialog, say
from jira_effort_bot.setup.write_checks import editability
from jira_effort_bot.tracker import access, screens
from jira_effort_bot.tracker.fields import NUMBER_TYPE, Field, is_team_estimate
from jira_effort_bot.tracker.screens import Screen

_NOT_FOR_EDITING = re.compile(r"\b(create|resolve|transition|workflow)\b", re.IGNORECASE)
_BY_HAND = "Run it without --yes to choose, or add the field to the screens in Jira."


@dataclass(frozen=True)
class Outputs:
    """The number fields that bear the wanted name, and where each can be written."""

    existing: list[Field]
    usable: dict[str, list[Field]]  # by project
    unshown: list[str]  # the projects in which some issue type shows none of them


def find_outputs(view: BoardView, name: str) -> Outputs:
    existing = _suitable(view, view.fields, name)
    states = editability(view, existing)
    # Where the account may edit nothing, no field is to blame: `check` names the permission.
    accepted = {"editable", "locked"} | ({"off-screen"} if view.client.cloud else set())
    usable, unshown = {}, []
    for project, kinds in view.projects.items():
        planned = [kind for kind in kinds if kind.planned] or kinds
        shown = [f for f in existing if all(states[k, f] == "editable" for k in planned)]
        usable[project] = shown or [
            field for field in existing if all(states[k, field] in accepted for k in planned)
        ]
        if not any(all(states[k, f] in ("editable", "locked") for k in kinds) for f in existing):
            unshown.append(project)
    return Outputs(existing, usable, unshown)


def create_output(view: BoardView, name: str, found: Outputs, dialog: Dialog) -> None:
    """In company-managed projects, if the account is an admin and the admin agrees."""
    client = view.client
    projects = [key for key in found.unshown if not view.projects[key][0].team_managed]
    if not projects:
        return
    if not access.permissions(client, ["ADMINISTER"]):
        say(f"{client.my_name} is no Jira admin, so it cannot create a field or change a screen.")
        return
    everywhere = dict.fromkeys((*found.existing, *screens.unlisted_fields(client, name)))
    existing = [field for field in _suitable(view, list(everywhere), name) if not field.project_id]
    field = choose_field("Which field is the bot's?", existing, dialog) if existing else None
    if client.cloud:
        chosen = screens.cloud_screens(client, [k for key in projects for k in view.projects[key]])
        users = [listing(screen.projects, 30) for screen in chosen]
    else:
        chosen, users = _datacenter_screens(view, projects, dialog)
    if not chosen:
        say(f"Jira names no screen for {listing(projects)}.")
        return
    action = f"put {field}" if field else f'create the number field "{name}" and put it'
    say(f"This will {action} on:")
    for screen, projects_named in zip(chosen, users, strict=True):
        say(f'"{screen.name}", used by {projects_named}', lead="  - ")
    if not dialog.confirm("Go ahead?", default=False):
        return
    field = field or screens.create_number_field(client, name)
    for screen in chosen:
        screens.add_to_screen(client, screen, field)
    del view.fields  # so that it is read again
    say(f"Done: {field} is on {'that screen' if len(chosen) == 1 else 'those screens'}.")


def choose_field(question: str, fields: Sequence[Field], dialog: Dialog, option: str = "") -> Field:
    if len(fields) == 1:
        return fields[0]
    remedy = f"Name one by its id with {option or '--output-field'}."
    return fields[dialog.choose(question, dict(enumerate(map(str, fields), 1)), remedy) - 1]


def manual_steps(view: BoardView, name: str, found: Outputs) -> Iterator[str]:
    cloud = view.client.cloud
    managed = [key for key in found.unshown if view.projects[key][0].team_managed]
    classic = [key for key in found.unshown if key not in managed]
    menu = "Settings > Issues" if cloud else "Administration > Issues"
    if existing := [field for field in found.existing if not field.project_id]:
        if classic:
            yield (
                f"As a Jira admin, in {menu} > Custom fields, see that the context of "
                f"{' or '.join(map(str, existing))} covers {listing(classic)} and its issue types."
            )
    elif classic or not view.projects:
        yield (
            f'As a Jira admin, in {menu} > Custom fields, create a Number Field called "{name}".'
        )
    for key in classic:
        types = listing([kind.type for kind in view.projects[key]])
        yield (
            f"In {key}'s Project settings > {'Issues > ' if cloud else ''}Screens, add the field "
            f"to the edit and view screens of: {types}."
        )
    for key in managed:
        types = listing([kind.type for kind in view.projects[key]])
        yield (
            f"As an admin of {key}, which is team-managed, open Project settings > Issue types. "
            f'Create a Number field called "{name}", and add that same field to each of: {types}.'
        )


def _suitable(view: BoardView, fields: Sequence[Field], name: str) -> list[Field]:
    wanted = name.strip().casefold()
    return [
        field
        for field in fields
        if wanted in (field.id, field.name.strip().casefold())
        and field.custom_type == NUMBER_TYPE
        and view.may_use(field)
        and not is_team_estimate(field, view.board)
    ]


def _datacenter_screens(
    view: BoardView, projects: list[str], dialog: Dialog
) -> tuple[list[Screen], list[str]]:
    """Its API does not say who uses a screen, but Jira names a project's own "KEY: ..."."""
    every = screens.datacenter_screens(view.client)
    users: dict[Screen, list[str]] = {}
    for key in projects:
        own = [screen for screen in every if screen.name.startswith(f"{key}:")]
        own = [s for s in own if not _NOT_FOR_EDITING.search(s.name)]
        if not own and every:
            question = (
                f"No screen is named for {key}. Which does its Project settings > Screens show?"
            )
            id = dialog.choose(question, {screen.id: screen.name for screen in every}, _BY_HAND)
            own = [screen for screen in every if screen.id == id]
        for screen in own:
            users.setdefault(screen, []).append(key)
    keys = screens.project_keys(view.client)
    owners = {screen.name.partition(":")[0] for screen in every}
    others = [key for key in keys if key not in owners and key not in projects]
    doubt = f", and perhaps by those with no screen of their own: {listing(others, 30)}"
    say("Data Center does not tell which projects share a screen, so this goes by screens' names.")
    return list(users), [
        listing([key for key in keys if key in known or screen.name.startswith(f"{key}:")])
        + (doubt if others else "")
        for screen, known in users.items()
    ]
