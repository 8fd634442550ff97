"""Whether the bot could write on a team's tickets: permissions, fields and the comment's role."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from jira_effort_bot.job.wording import listing
from jira_effort_bot.settings import Profiles, Team
from jira_effort_bot.setup.board_view import BoardView
from jira_effort_bot.setup.findings import Finding, failed, ok, warning
from jira_effort_bot.tracker import access, people
from jira_effort_bot.tracker.access import Editability
from jira_effort_bot.tracker.fields import Field, Mapping
from jira_effort_bot.tracker.survey import Kind

PERMISSIONS = {
    "BROWSE_PROJECTS": "Browse Projects",
    "EDIT_ISSUES": "Edit Issues",
    "ADD_COMMENTS": "Add Comments",
    "EDIT_OWN_COMMENTS": "Edit Own Comments",
    "DELETE_OWN_COMMENTS": "Delete Own Comments",
}
_MUTING = ("ADMINISTER", "ADMINISTER_PROJECTS")


def permission_findings(view: BoardView, team: Team) -> Iterator[Finding]:
    def ask(kinds: list[Kind]) -> set[str]:
        return access.permissions(view.client, (*PERMISSIONS, *_MUTING), kinds[0].example)

    wanted = [key for key in PERMISSIONS if team.comments or "COMMENTS" not in key]
    answers = view.client.map(ask, view.projects.values())
    for (project, kinds), held in zip(view.projects.items(), answers, strict=True):
        place = (
            "Project settings > Access, with the role Member"
            if kinds[0].team_managed
            else "Project settings > Permissions"
        )
        missing = [key for key in wanted if key not in held]
        for key in missing:
            message = f"{project}: the account lacks {PERMISSIONS[key]}."
            remedy = f"Grant it in {project}'s {place}."
            if key == "DELETE_OWN_COMMENTS":
                yield warning("permissions", f"{message} Only `undo` needs it.", remedy)
            else:
                yield _obstacle("permissions", view, team, kinds, message, remedy)
        if not missing:
            names = ", ".join(PERMISSIONS[key] for key in wanted)
            mail = " Watchers are told of its edits." if held.isdisjoint(_MUTING) else ""
            yield ok("permissions", f"{project}: {names}.{mail}")


def editability(view: BoardView, fields: Sequence[Field]) -> dict[tuple[Kind, Field], Editability]:
    kinds = [kind for kinds in view.projects.values() for kind in kinds] if fields else []
    ids = [field.id for field in fields]
    answers = view.client.map(lambda k: access.editability(view.client, k.example, ids), kinds)
    return {
        (kind, field): answer[field.id]
        for kind, answer in zip(kinds, answers, strict=True)
        for field in fields
    }


def writability_findings(view: BoardView, team: Team, mapping: Mapping) -> Iterator[Finding]:
    outputs = {field.id: field for field in mapping.all_outputs()}
    states = editability(view, list(outputs.values()))
    for project, kinds in view.projects.items():
        ids = mapping.output_ids(project)
        if "output" not in ids and team.suggest != "never":
            yield warning(
                "writable",
                f"{project}: `fields.output` names no field for this project, so its tickets get "
                "no suggestion.",
                f'Add {project} = "FIELD" to the table `fields.output`.',
            )
        for field in map(outputs.__getitem__, ids.values()):
            by_state = defaultdict(list)
            for kind in kinds:
                by_state[states[kind, field]].append(kind)
            for state, found in by_state.items():
                yield _writability(view, team, field, state, found)


def _writability(
    view: BoardView, team: Team, field: Field, state: Editability, kinds: list[Kind]
) -> Finding:
    project, example = kinds[0].project, kinds[0].example
    types = listing([kind.type for kind in kinds])
    if state == "editable":
        return ok("writable", f"{project}: {field} on {types}.")
    if state == "locked":
        cause = f"the account may not edit {example}"
        remedy = (
            "Grant it Edit Issues, and see that the ticket's status does not have the workflow "
            "property jira.issue.editable = false."
        )
    elif kinds[0].team_managed:
        cause = "these types do not have the field"
        remedy = (
            f"In {project}'s Project settings > Issue types, add a number field to each type, "
            "and name that field in `fields`."
        )
    elif state == "absent":
        cause = "the field's context leaves them out"
        remedy = (
            "In Settings > Issues > Custom fields, add the project and types to the field's "
            "context, or name another field for this project."
        )
    else:
        cause = "it is not on their edit screen"
        remedy = (
            f"Add it to the screen in {project}'s Project settings > Screens, and see that the "
            "field configuration does not hide it."
        )
    if state == "off-screen" and view.client.cloud:
        doubt = "Cloud should accept the edit, but people may not see the value."
        return warning("writable", f"{project}: {field} on {types}: {cause}. {doubt}", remedy)
    message = f"{project}: {field} cannot be written on {types}: {cause}."
    return _obstacle("writable", view, team, kinds, message, remedy)


def role_findings(view: BoardView, team: Team) -> Iterator[Finding]:
    """Jira lets an account limit a comment only to a role that it has itself."""
    client, role, name = view.client, team.comment_role, "comment_role"
    if not (role and team.comments):
        return
    me = {client.me, access.account(client)[0]}
    for project, kinds in view.projects.items():
        roles = access.role_names(client, project)
        if role not in roles:
            remedy = f"Set `comment_role` to one of: {listing(roles)}."
            yield failed(name, f'{project} has no role "{role}".', remedy, exit_code=2)
            continue
        source = Profiles(role_project_roles={role: role})
        members, unreadable = people.read_profiles(client, source, [project], ())
        remedy = f'See that the account has "{role}" in {project}\'s Project settings > People.'
        if unreadable:
            message = f'{project} has the role "{role}", but only an admin may see who is in it.'
            yield warning(name, message, remedy)
        elif me.isdisjoint(person for person, _ in members):
            message = f'{project}: the account is not in the role "{role}".'
            yield _obstacle(name, view, team, kinds, message, remedy)
        else:
            yield ok(name, f'{project}: comments are limited to "{role}".')


def _obstacle(
    name: str, view: BoardView, team: Team, kinds: list[Kind], message: str, remedy: str
) -> Finding:
    """Only a warning where the bot writes nothing, or the sprints hold only other tickets."""
    if team.suggest == "never":
        return warning(name, f'{message} It matters once `suggest` is not "never".', remedy)
    planned = {kind for found in view.projects.values() for kind in found if kind.planned}
    if planned and planned.isdisjoint(kinds):
        return warning(name, f"{message} No such ticket is in a sprint now.", remedy)
    return failed(name, message, remedy)
