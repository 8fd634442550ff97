"""Accounts, permissions, groups and project roles, each behind the permission that Jira demands."""

from jira_effort_bot.sandbox.records import PERMISSIONS, Project, User
from jira_effort_bot.sandbox.rest import properties, shapes
from jira_effort_bot.sandbox.rest.call import Call, Json, Refusal, route

_GLOBAL = ("ADMINISTER", "USER_PICKER")


@route("GET", "/myself")
def myself(call: Call) -> Json:
    return _profile(call, call.caller) | {"locale": "en_US"}


@route("GET", "/mypermissions", anonymous=True)
def my_permissions(call: Call) -> Json:
    """With no project or issue named, a permission counts if it holds in any project."""
    site = call.site
    keys = call.names("permissions") if site.cloud else list(PERMISSIONS)
    if not keys:
        raise Refusal(400, "The 'permissions' query parameter is required.")
    if unknown := [key for key in keys if key not in PERMISSIONS]:
        raise Refusal(400, errors=dict.fromkeys(unknown, "Unrecognized permission"))
    projects = list(site.projects)
    if ref := call.text("issueKey") or call.text("issueId"):
        projects = [call.issue(ref).project]
    elif ref := call.text("projectKey") or call.text("projectId"):
        project = site.find_project(ref)
        projects = [(project if project and not site.cloud else call.project(ref)).key]
    return {
        "permissions": {
            key: {
                "id": str(site.id_of("permission", key)),
                "key": key,
                "name": key.replace("_", " ").title(),
                "type": "GLOBAL" if key in _GLOBAL else "PROJECT",
                "havePermission": any(
                    call.may(key, project) for project in ([""] if key in _GLOBAL else projects)
                ),
            }
            for key in keys
        }
    }


@route("GET", "/user")
def get_user(call: Call) -> Json:
    if call.site.cloud:
        call.require("USER_PICKER")
    return _profile(call, _named_user(call, "key"))


@route("GET", "/user/groups", only="cloud")
def user_groups(call: Call) -> list[Json]:
    call.require("USER_PICKER")
    return _groups(call, _named_user(call, "key"))


@route("GET", "/user/properties")
def user_property_keys(call: Call) -> Json:
    return properties.list_keys(call, _user_properties(call))


@route("GET", "/user/properties/<key>")
def get_user_property(call: Call, key: str) -> Json:
    return properties.read(_user_properties(call), key)


@route("GET", "/group/member")
def group_members(call: Call) -> Json:
    site, name = call.site, call.text("groupname")
    call.require("USER_PICKER" if site.cloud else "ADMINISTER")
    if not name:
        raise Refusal(400, "The group name is required.")
    if name not in site.groups:
        raise Refusal(404, f"The group named '{name}' does not exist")
    everyone = call.text("includeInactiveUsers").lower() == "true"
    members = sorted(each for each in site.groups[name] if everyone or site.users[each].active)
    return call.page(members, lambda member: shapes.user(call, member), 50)


@route("GET", "/project/<ref>/role")
def list_roles(call: Call, ref: str) -> Json:
    return shapes.role_links(call, _administered(call, ref))


@route("GET", "/project/<ref>/role/<int:id>")
def get_role(call: Call, ref: str, id: int) -> Json:
    project = _administered(call, ref)
    for name, link in shapes.role_links(call, project).items():
        if call.site.id_of("role", name) == id:
            actors = [_actor(call, member) for member in project.roles[name]]
            actors.sort(key=lambda actor: actor["displayName"])
            return {"self": link, "name": name, "id": id, "description": "", "actors": actors}
    raise Refusal(404, f"Can not retrieve a role actor for the role {id}.")


def _administered(call: Call, ref: str) -> Project:
    project = call.project(ref)
    if not call.administers(project.key):
        # The descriptions list no 403 here: 401 is also for a user who lacks the permission.
        raise Refusal(401, "You cannot edit the configuration of this project.")
    return project


def _actor(call: Call, member: str) -> Json:
    site = call.site
    shown: Json = {"id": site.id_of("actor", member)}
    if member in site.groups:
        shown |= {"displayName": member, "type": "atlassian-group-role-actor", "name": member}
        group = {"actorGroup": {"name": member, "displayName": member}}
        return shown | (group if site.cloud else {})
    user = site.users[member]
    shown |= {"displayName": user.display_name, "type": "atlassian-user-role-actor"}
    return shown | ({"actorUser": {"accountId": user.id}} if site.cloud else {"name": member})


def _named_user(call: Call, key_parameter: str) -> User:
    cloud = call.site.cloud
    id = call.text("accountId" if cloud else key_parameter)
    name = "" if cloud else call.text("username")
    if not id and not name:
        raise Refusal(400, f"The '{'accountId' if cloud else 'username'}' parameter is required.")
    for user in call.site.users.values():
        if user.id == id or user.name == name:
            return user
    raise Refusal(404, "Specified user does not exist or you do not have required permissions")


def _user_properties(call: Call) -> Json:
    user = _named_user(call, "userKey")
    if user is not call.user:
        call.require("ADMINISTER")
    return user.properties


def _groups(call: Call, user: User) -> list[Json]:
    names = [name for name, members in call.site.groups.items() if user.name in members]
    return [{"name": name, "self": f"{call.api}/group?groupname={name}"} for name in names]


def _profile(call: Call, user: User) -> Json:
    groups = _groups(call, user)
    items = groups if "groups" in call.names("expand") else []
    return shapes.user(call, user.name) | {"groups": {"size": len(groups), "items": items}}
