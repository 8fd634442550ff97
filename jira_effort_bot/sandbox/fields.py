"""The fields that Jira comes with, and the kinds of custom field."""

from jira_effort_bot.sandbox.records import Field

_TYPES = "com.atlassian.jira.plugin.system.customfieldtypes:"
_AGILE = "com.pyxis.greenhopper.jira:"

# Kind: the schema's `custom`, `type` and `items`.
CUSTOM_KINDS = {
    "number": (f"{_TYPES}float", "number", None),
    "text": (f"{_TYPES}textfield", "string", None),
    "select": (f"{_TYPES}select", "option", None),
    "multiselect": (f"{_TYPES}multiselect", "array", "option"),
    "cascading": (f"{_TYPES}cascadingselect", "option-with-child", None),
    "user": (f"{_TYPES}userpicker", "user", None),
    "team": (f"{_TYPES}atlassian-team", "team", None),
    "sprint": (f"{_AGILE}gh-sprint", "array", "json"),
    "points": (f"{_AGILE}jsw-story-points", "number", None),
    "epic": (f"{_AGILE}gh-epic-link", "any", None),
}

# Id, name on Cloud, schema type, JQL names.
_SYSTEM = (
    ("issuekey", "Key", None, "id issue issuekey key"),
    ("project", "Project", "project", "project"),
    ("summary", "Summary", "string", "summary"),
    ("description", "Description", "string", "description"),
    ("issuetype", "Issue Type", "issuetype", "issuetype type"),
    ("status", "Status", "status", "status"),
    ("resolution", "Resolution", "resolution", "resolution"),
    ("priority", "Priority", "priority", "priority"),
    ("assignee", "Assignee", "user", "assignee"),
    ("reporter", "Reporter", "user", "reporter"),
    ("created", "Created", "datetime", "created createdDate"),
    ("updated", "Updated", "datetime", "updated updatedDate"),
    ("resolutiondate", "Resolved", "datetime", "resolutiondate resolved"),
    ("labels", "Labels", "array string", "labels"),
    ("components", "Components", "array component", "component"),
    ("parent", "Parent", None, "parent"),
    ("subtasks", "Sub-tasks", "array issuelinks", "subtasks"),
    ("security", "Security Level", "securitylevel", "level"),
    ("issuerestriction", "Restrict to", "issuerestriction", ""),
    ("comment", "Comment", "comments-page", "comment"),
    ("timetracking", "Time tracking", "timetracking", ""),
    ("timeoriginalestimate", "Original estimate", "number", "originalEstimate"),
    ("timeestimate", "Remaining Estimate", "number", "remainingEstimate"),
    ("timespent", "Time Spent", "number", "timespent"),
    ("aggregatetimespent", "Σ Time Spent", "number", ""),
    ("aggregatetimeoriginalestimate", "Σ Original Estimate", "number", ""),
)
_DATACENTER_NAMES = {
    "components": "Component/s",
    "timetracking": "Time Tracking",
    "timeoriginalestimate": "Original Estimate",
}
# The system fields that the REST API of the stand-in can edit.
EDITABLE = ("summary", "description", "labels")


def system_fields(cloud: bool) -> list[Field]:
    fields = []
    for id, name, kind, clauses in _SYSTEM:
        if id == "issuerestriction" and not cloud:
            continue
        schema = dict(zip(("type", "items"), (kind or "").split(), strict=False))
        fields.append(
            Field(
                id=id,
                name=name if cloud else _DATACENTER_NAMES.get(id, name),
                kind="system",
                schema={**schema, "system": id} if schema else {},
                clauses=tuple(clauses.split()),
            )
        )
    return fields


def custom_field(number: int, name: str, kind: str, cloud: bool) -> Field:
    custom, type, items = CUSTOM_KINDS[kind]
    if not cloud and kind == "team":
        custom, type = "com.atlassian.teams:rm-teams-custom-field-team", "any"
    schema = {"type": type, "custom": custom, "customId": number}
    if items:
        schema["items"] = "string" if items == "json" and not cloud else items
    return Field(
        id=f"customfield_{number}",
        name=name,
        kind=kind,
        schema=schema,
        clauses=(f"cf[{number}]", name),
    )
