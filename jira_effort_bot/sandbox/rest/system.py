"""What describes the site as a whole, and its projects."""

from jira_effort_bot.sandbox.clock import issue_time
from jira_effort_bot.sandbox.jql import CATEGORIES
from jira_effort_bot.sandbox.rest import shapes
from jira_effort_bot.sandbox.rest.call import Call, Json, route


@route("GET", "/serverInfo", anonymous=True)
def server_info(call: Call) -> Json:
    cloud = call.site.cloud
    shown: Json = {
        "baseUrl": call.site_url,
        "version": "1001.0.0-SNAPSHOT" if cloud else "10.3.24",
        "versionNumbers": [1001, 0, 0] if cloud else [10, 3, 24],
        "deploymentType": "Cloud" if cloud else "Server",
        "buildNumber": 100_287 if cloud else 10_030_024,
        "buildDate": "2026-06-01T00:00:00.000+0200",
        "serverTime": issue_time(call.site.clock.now()),
        "scmInfo": "0" * 40,
        "serverTitle": "Jira stand-in",
    }
    if cloud:
        shown |= {
            "displayUrl": call.site_url,
            "displayUrlServicedeskHelpCenter": call.site_url,
            "displayUrlConfluence": call.site_url,
            "defaultLocale": {"locale": "en_US"},
            "serverTimeZone": "Etc/UTC",
        }
    return shown


@route("GET", "/configuration")
def configuration(call: Call) -> Json:
    return {
        "votingEnabled": True,
        "watchingEnabled": True,
        "unassignedIssuesAllowed": True,
        "subTasksEnabled": True,
        "issueLinkingEnabled": True,
        "attachmentsEnabled": True,
        "timeTrackingEnabled": True,
        "timeTrackingConfiguration": {
            "workingHoursPerDay": 8.0,
            "workingDaysPerWeek": 5.0,
            "timeFormat": "pretty",
            "defaultUnit": "minute",
        },
    }


@route("GET", "/status", anonymous=True)
def list_statuses(call: Call) -> list[Json]:
    return [shapes.status(call, name) for name in call.site.statuses if call.user]


@route("GET", "/statuscategory")
def list_categories(call: Call) -> list[Json]:
    return [shapes.category(call, key) for key in CATEGORIES]


@route("GET", "/issuetype", anonymous=True)
def list_issue_types(call: Call) -> list[Json]:
    return [shapes.issue_type(call, name) for name in call.site.levels if call.user]


@route("GET", "/project", anonymous=True)
def list_projects(call: Call) -> list[Json]:
    detailed = "issueTypes" in call.names("expand")
    keys = sorted(call.site.browsable(call.user))
    return [get_project(call, key) if detailed else shapes.project(call, key) for key in keys]


@route("GET", "/project/<ref>", anonymous=True)
def get_project(call: Call, ref: str) -> Json:
    project = call.project(ref)
    shown = shapes.project(call, project.key)
    shown |= {"issueTypes": list_issue_types(call), "roles": shapes.role_links(call, project)}
    if call.site.cloud:
        shown["style"] = "next-gen" if project.team_managed else "classic"
    return shown


@route("GET", "/project/<ref>/statuses", anonymous=True)
def project_statuses(call: Call, ref: str) -> list[Json]:
    call.project(ref)
    return [kind | {"statuses": list_statuses(call)} for kind in list_issue_types(call)]
