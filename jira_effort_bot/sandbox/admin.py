"""What admins do to a site. Accounts go by user name, projects by key, fields by name or id."""

import hashlib
from collections.abc import Iterable

from jira_effort_bot.sandbox.fields import custom_field
from jira_effort_bot.sandbox.records import (
    PERMISSIONS,
    Board,
    BoardType,
    Category,
    Field,
    Filter,
    Project,
    Screen,
    Status,
    User,
)
from jira_effort_bot.sandbox.state import State, action


class Administration(State):
    @action
    def add_user(
        self, name: str, display_name: str = "", *, admin: bool = False, scoped: bool = False
    ) -> User:
        """An account with a token of its own. A scoped one works only through the gateway."""
        digest = hashlib.sha256(name.encode()).hexdigest()
        user = self.users[name] = User(
            name=name,
            id=digest[:24] if self.cloud else f"JIRAUSER{10_000 + len(self.users)}",
            display_name=display_name or name,
            email=f"user{len(self.users) + 1}@example.com",
            token=f"sandbox-{digest[24:48]}",
            admin=admin,
            scoped=scoped,
        )
        self.tokens[user.token] = user
        return user

    @action
    def expire_token(self, user: str = "bot") -> None:
        self.tokens.pop(self.users[user].token, None)

    @action
    def restore_token(self, user: str = "bot") -> None:
        self.tokens[self.users[user].token] = self.users[user]

    @action
    def permit(
        self, permission: str, allowed: bool = True, *, user: str = "bot", project: str = ""
    ) -> None:
        """Grant or withdraw one of records.PERMISSIONS, in one project or in all."""
        if permission not in PERMISSIONS:
            raise KeyError(f"no permission {permission}")
        self.users[user].permissions[permission, project] = allowed

    @action
    def add_group(self, name: str, members: Iterable[str] = ()) -> None:
        self.groups.setdefault(name, []).extend(members)

    @action
    def add_role(self, project: str, name: str, members: Iterable[str] = ()) -> None:
        """Make a project role, or add to one. Members are users or groups."""
        self.projects[project].roles.setdefault(name, []).extend(members)

    @action
    def add_project(
        self,
        key: str,
        name: str = "",
        *,
        team_managed: bool = False,
        service_desk: bool = False,
        screen_of: str = "",
    ) -> Project:
        """Its screen is its own, or shared with the project `screen_of`.

        A team-managed project has none of the site's custom fields but Sprint and "Story point
        estimate": give it others with `add_field(..., scope=key)`.
        """
        if team_managed and not self.cloud:
            raise ValueError("Data Center has no team-managed projects")
        id = 10_000 + len(self.projects)
        if screen_of:
            screen = self.projects[screen_of].screen
        else:
            shown = self.screens[1].fields | {self.team_points_field}
            screen = Screen(id, f"{key}: Scrum Default Issue Screen", shown)
            if not team_managed:
                self.screens[id] = screen
        project = self.projects[key] = Project(
            id=id,
            key=key,
            name=name or key,
            screen=screen,
            team_managed=team_managed,
            service_desk=service_desk,
            roles={"Administrators": ["admin"], "Developers": ["bot", "admin", "person"]},
        )
        return project

    @action
    def add_board(
        self,
        project: str,
        name: str = "",
        *,
        type: BoardType | None = None,
        jql: str = "",
        estimation: str | None = "",
        sprints: bool = True,
    ) -> Board:
        """By default it shows the whole project and estimates in the project's points field."""
        type = type or ("simple" if self.projects[project].team_managed else "scrum")
        id = max(self.boards, default=0) + 1
        name = name or f"{project} board"
        jql = jql or f'project = "{project}" ORDER BY Rank ASC'
        self.filters[10_000 + id] = Filter(10_000 + id, f"Filter for {name}", jql)
        if type == "kanban" or estimation is None:
            estimation = None
        else:
            estimation = self.field(estimation or self.points_field_of(project), project).id
        board = self.boards[id] = Board(
            id=id,
            name=name,
            type=type,
            project=project,
            filter=10_000 + id,
            estimation=estimation,
            has_sprints=sprints and type != "kanban",
        )
        return board

    @action
    def set_filter(self, board: int, jql: str) -> None:
        self.filters[self.boards[board].filter].jql = jql

    @action
    def add_field(
        self,
        name: str,
        kind: str = "number",
        *,
        scope: str = "",
        projects: Iterable[str] | None = None,
        types: Iterable[str] | None = None,
        on_screens: bool = True,
        id: str = "",
    ) -> Field:
        """A custom field of a kind in fields.CUSTOM_KINDS. Its name may repeat another's.

        `scope` is the team-managed project that owns it; `projects` and `types` limit its context.
        """
        made = len(self._ids.get("field", ()))  # a deleted field's id is never used again
        number = int(id.removeprefix("customfield_") or self.id_of("field", str(made)))
        field = custom_field(number if id else number + 200, name, kind, self.cloud)
        field.scope = self.projects[scope] if scope else None
        field.projects = {scope} if scope else None if projects is None else set(projects)
        field.types = None if types is None else set(types)
        self.fields[field.id] = field
        if on_screens:
            self.set_on_screen(field.id, True)
        return field

    @action
    def delete_field(self, field: str) -> None:
        id = self.field(field).id
        self.set_on_screen(id, False)
        del self.fields[id]

    @action
    def set_on_screen(self, field: str, shown: bool, project: str = "") -> None:
        """Put a custom field on, or take it off, one project's screen or every screen."""
        id = self.field(field, project).id
        every = [self.screens[1], *(each.screen for each in self.projects.values())]
        for screen in [self.projects[project].screen] if project else every:
            (screen.fields.add if shown else screen.fields.discard)(id)

    @action
    def add_status(self, name: str, category: Category, *, editable: bool = True) -> Status:
        """Make a status or change one. Tickets in a status that is not editable refuse edits."""
        status = self.statuses[name] = Status(self.id_of("status", name), name, category, editable)
        return status

    @action
    def pause_indexing(self) -> None:
        """From now on search sees tickets as they are now, and no new ones."""
        self.index.pause()

    @action
    def resume_indexing(self) -> None:
        self.index.resume()
