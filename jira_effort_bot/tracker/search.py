"""Paged search. It goes through Jira's index, which can lag."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, TypeVar

from msgspec import Struct

from jira_effort_bot.tracker.client import API, Client
from jira_effort_bot.tracker.failures import JiraError
from jira_effort_bot.tracker.parsing import Issue

IDS_PER_QUERY = 1000
RECONCILED_PER_QUERY = 50

T = TypeVar("T")


class Page(Struct, rename="camel"):
    issues: list[Issue]
    next_page_token: str | None = None
    total: int = 0


def batches(items: Sequence[T], size: int) -> Iterator[Sequence[T]]:
    return (items[start : start + size] for start in range(0, len(items), size))


def id_list(ids: Iterable[int]) -> str:
    return f"({', '.join(map(str, ids))})"


def search_ids(
    client: Client, jql: str, among: Sequence[int] = (), *, fresh: bool = False
) -> set[int]:
    """Every matching id, or an error: never part of the list."""
    if among:
        jql = f"{jql} AND id in {id_list(among)}"
    if client.cloud:
        return client.retry(lambda: _walk_tokens(client, jql, among if fresh else ()))
    issues = walk_issues(client, jql, {"fields": ["id"]}, 1000, validate=not among)
    return {int(issue.id) for issue in issues}


def changed_ids(client: Client, filter: int, since: int | None, sprints: Iterable[int]) -> set[int]:
    """A filter's tickets that changed since then or are in those sprints; all, given no time."""
    if since is None:
        return search_ids(client, f"filter = {filter}")
    # A quoted date would be read in the account's time zone.
    changed = f"updated >= {since * 1000}"
    if listed := sorted(sprints):
        changed = f"({changed} OR sprint in {id_list(listed)})"
    return search_ids(client, f"filter = {filter} AND {changed}")


def filled_ids(client: Client, field_ids: Iterable[str], since: int = 0) -> set[int]:
    """The whole site's tickets, changed since then, with a value in one of these custom fields."""
    clauses = [f"cf[{id.removeprefix('customfield_')}] is not EMPTY" for id in field_ids]
    changed = f" AND updated >= {since * 1000}" if since else ""
    return search_ids(client, f"({' OR '.join(clauses)}){changed}") if clauses else set()


def matching(client: Client, filter: int, ids: Iterable[int], *, fresh: bool = False) -> set[int]:
    """Those of `ids` that a filter holds. With `fresh`, Cloud brings its index up to date first."""

    def look(batch: Sequence[int]) -> set[int]:
        return search_ids(client, f"filter = {filter}", batch, fresh=fresh)

    size = RECONCILED_PER_QUERY if fresh and client.cloud else IDS_PER_QUERY
    return set().union(*client.map(look, batches(sorted(ids), size), bulk=True))


def walk_issues(
    client: Client, jql: str, request: dict[str, Any], size: int, *, validate: bool = False
) -> list[Issue]:
    """Data Center's search. Validation would refuse a list of ids for one that is deleted."""

    def ask(after: str, start: int = 0) -> Page:
        body = {
            **request,
            "jql": f"({jql}){after} ORDER BY id ASC",
            "startAt": start,
            "maxResults": size,
            "validateQuery": validate and not after,
        }
        page: Page = client.query(f"{API}/search", body, Page)
        return page

    # Offsets shift under edits and fail past 10,000, so ids do the paging.
    page = ask("")
    found, total, last = {issue.id: issue for issue in page.issues}, page.total, 0
    while len(page.issues) < page.total and page.issues and int(page.issues[-1].id) > last:
        last = int(page.issues[-1].id)
        page = ask(f" AND id > {last}")
        found.update((issue.id, issue) for issue in page.issues)
    # Fewer than counted: tickets went meanwhile, or this Jira compares ids only within a project.
    start = 0
    while len(found) < total and start < total:
        page = ask("", start)
        if not page.issues and start < page.total:
            raise JiraError("Jira's search stopped short of the tickets that it counted.")
        found.update((issue.id, issue) for issue in page.issues)
        start, total = start + len(page.issues), page.total
    return list(found.values())


def _walk_tokens(client: Client, jql: str, reconcile: Sequence[int]) -> set[int]:
    body: dict[str, Any] = {"jql": f"{jql} ORDER BY id ASC", "maxResults": 5000, "fields": ["id"]}
    if reconcile:
        body["reconcileIssues"] = reconcile
    ids: set[int] = set()
    tokens = set()
    while True:
        page: Page = client.query(f"{API}/search/jql", body, Page)
        ids.update(int(issue.id) for issue in page.issues)
        if not page.next_page_token:
            return ids
        if page.next_page_token in tokens:
            raise JiraError("Jira's search repeated a page token.", transient=True)
        tokens.add(page.next_page_token)
        body["nextPageToken"] = page.next_page_token
