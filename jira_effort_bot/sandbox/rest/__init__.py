"""The REST API. Importing a module registers its endpoints in `call.ROUTES`."""

from jira_effort_bot.sandbox.rest import (
    agile,
    comments,
    issues,
    people,
    properties,
    schemes,
    screens,
    search,
    system,
)

__all__ = [
    "agile",
    "comments",
    "issues",
    "people",
    "properties",
    "schemes",
    "screens",
    "search",
    "system",
]
