"""Searching, and fetching many issues or changelogs at once."""

import zlib
from base64 import urlsafe_b64decode, urlsafe_b64encode
from bisect import bisect_right
from collections import defaultdict
from typing import Annotated

import msgspec
from msgspec import Meta

from jira_effort_bot.sandbox.clock import DAY
from jira_effort_bot.sandbox.jql import Search
from jira_effort_bot.sandbox.jql_syntax import JqlError
from jira_effort_bot.sandbox.records import Issue
from jira_effort_bot.sandbox.rest.call import Body, Call, Json, Refusal, route, split
from jira_effort_bot.sandbox.rest.changelog_view import ChangelogView
from jira_effort_bot.sandbox.rest.issue_view import IssueView


class OffsetSearch(Body):
    jql: str | None = None
    start_at: int | None = None
    max_results: int | None = None
    fields: list[str] | None = None
    expand: list[str] | None = None
    validate_query: bool | None = None


class TokenSearch(Body):
    jql: str | None = None
    next_page_token: str | None = None
    max_results: int | None = None
    fields: list[str] | None = None
    expand: str | None = None
    properties: list[str] | None = None
    fields_by_keys: bool | None = None
    reconcile_issues: list[int] | None = None


class Count(Body):
    jql: str = ""


class Queries(Body):
    queries: Annotated[list[str], Meta(min_length=1)]


class IssueFetch(Body):
    issue_ids_or_keys: Annotated[list[str | int], Meta(min_length=1, max_length=100)]
    fields: list[str] | None = None
    expand: list[str] | None = None
    properties: list[str] | None = None
    fields_by_keys: bool | None = None


class ChangelogFetch(Body):
    issue_ids_or_keys: Annotated[list[str | int], Meta(min_length=1, max_length=1000)]
    field_ids: Annotated[list[str], Meta(max_length=10)] | None = None
    max_results: Annotated[int, Meta(ge=1, le=10_000)] = 1000
    next_page_token: str | None = None


@route("GET POST", "/search", only="cloud", anonymous=True)
def removed_search(call: Call) -> None:
    raise Refusal(
        410,
        "The requested API has been removed. Please migrate to the /rest/api/3/search/jql API. "
        "A full migration guideline is available at "
        "https://developer.atlassian.com/changelog/#CHANGE-2046",
    )


@route("GET POST", "/search", only="datacenter")
def search_by_offset(call: Call) -> Json:
    if call.request.method == "POST":
        asked = call.body(OffsetSearch)
    else:
        asked = OffsetSearch(
            call.text("jql"),
            call.number("startAt", 0),
            call.number("maxResults", 50),
            call.names("fields"),
            call.names("expand"),
            call.text("validateQuery").lower() != "false",
        )
    search = Search(call.site, call.user, asked.jql or "")
    strict = asked.validate_query is not False
    if problems := search.unknown_fields + (search.unknown_values if strict else []):
        raise Refusal(400, *problems)
    start = max(asked.start_at or 0, 0)
    size = 50 if asked.max_results is None else asked.max_results
    size = call.site.page_limit if size < 0 else min(size, call.site.page_limit)
    if start + size > call.site.result_window:
        raise Refusal(500, "Internal server error: the result window is too large.")
    ids = search.ids()
    view = IssueView(call, split(asked.fields) or ["*navigable"], split(asked.expand), ())
    return {
        "expand": "schema,names",
        "startAt": start,
        "maxResults": size,
        "total": len(ids),
        "issues": [view.render(issue) for issue in _as_indexed(call, ids[start : start + size])],
    } | ({"warningMessages": search.unknown_values} if search.unknown_values else {})


@route("GET POST", "/search/jql", only="cloud", anonymous=True)
def search_by_token(call: Call) -> Json:
    asked = call.body(TokenSearch) if call.request.method == "POST" else _from_query(call)
    fresh, size = asked.reconcile_issues or [], asked.max_results
    if len(fresh) > 50:
        raise Refusal(400, "The number of reconcileIssues must not exceed 50.")
    if size is not None and size < 1:
        raise Refusal(400, "The max results parameter has to be between 1 and 5,000.")
    search = _bounded(call, asked.jql or "")
    ids = [] if search.void else search.ids(fresh)
    start = 0
    if asked.next_page_token:
        after = _read_token(call, asked.next_page_token, search.jql)
        start = bisect_right(ids, after, key=search.position)
    fields, expand = split(asked.fields), split([asked.expand or ""])
    view = IssueView(call, fields, expand, split(asked.properties))
    bare = not (view.fields or expand or asked.properties)
    page = ids[start : start + min(size or 50, 5000 if bare else call.site.page_limit)]
    issues = _as_indexed(call, page, fresh)
    only_ids = bare and "key" not in fields
    shown: Json = {
        "issues": [{"id": str(issue.id)} if only_ids else view.render(issue) for issue in issues],
        "isLast": start + len(page) >= len(ids),
    }
    if not shown["isLast"]:
        shown["nextPageToken"] = _token(call, search.jql, search.position(page[-1]))
    return shown


@route("POST", "/search/approximate-count", only="cloud", anonymous=True)
def count(call: Call) -> Json:
    search = _bounded(call, call.body(Count).jql)
    return {"count": 0 if search.void else len(search.ids())}


@route("POST", "/jql/parse", only="cloud", anonymous=True)
def parse(call: Call) -> Json:
    """It judges queries, but leaves out the `structure` that Jira adds."""
    mode, results = call.text("validation") or "strict", []
    for jql in call.body(Queries).queries:
        errors, warnings = [], []
        try:
            search = Search(call.site, call.user, jql)
        except JqlError as error:
            errors = [str(error)]
        else:
            if mode == "strict":
                errors = search.unknown_fields + search.unknown_values
            elif mode == "warn":
                errors, warnings = search.unknown_fields, search.unknown_values
        found = {"errors": errors, "warnings": warnings}
        results.append({"query": jql} | {name: each for name, each in found.items() if each})
    return {"queries": results}


@route("POST", "/issue/bulkfetch", only="cloud", anonymous=True)
def fetch_issues(call: Call) -> Json:
    asked = call.body(IssueFetch)
    fields = split(asked.fields) or ["*navigable"]
    view = IssueView(call, fields, split(asked.expand), split(asked.properties))
    issues = _find_all(call, asked.issue_ids_or_keys)
    return {"expand": "schema,names", "issues": list(map(view.render, issues)), "issueErrors": []}


@route("POST", "/changelog/bulkfetch", only="cloud")
def fetch_changelogs(call: Call) -> Json:
    """Oldest first across all the issues, so one issue's entries can span pages."""
    asked, view = call.body(ChangelogFetch), ChangelogView(call)
    wanted = view.logged & set(asked.field_ids or view.logged)
    entries = sorted(
        (entry.at, issue.id, entry.id, entry)
        for issue in _find_all(call, asked.issue_ids_or_keys)
        for entry in issue.changelog
        if entry.items[0][0] in wanted or any(item[0] in wanted for item in entry.items)
    )
    subject = repr((asked.issue_ids_or_keys, asked.field_ids))
    token = asked.next_page_token
    start = int(_read_token(call, token, subject)[0]) if token else 0
    end = start + asked.max_results
    by_issue = defaultdict(list)
    for _, id, _, entry in entries[start:end]:
        by_issue[id].append(view.entry(entry, wanted, epoch=True))
    logs = [{"issueId": str(id), "changeHistories": each} for id, each in by_issue.items()]
    more = {"nextPageToken": _token(call, subject, [end])} if end < len(entries) else {}
    return {"issueChangeLogs": logs, **more}


def _from_query(call: Call) -> TokenSearch:
    fresh = call.names("reconcileIssues")
    if not all(id.isdecimal() for id in fresh):
        raise Refusal(400, "reconcileIssues takes numeric issue ids.")
    return TokenSearch(
        jql=call.text("jql"),
        next_page_token=call.text("nextPageToken"),
        max_results=call.number("maxResults", 50),
        fields=call.names("fields"),
        expand=call.text("expand"),
        properties=call.names("properties"),
        reconcile_issues=list(map(int, fresh)),
    )


def _bounded(call: Call, jql: str) -> Search:
    search = Search(call.site, call.user, jql)
    if search.query.where is None:
        raise Refusal(
            400,
            "Unbounded JQL queries are not allowed here. "
            "Please add a search restriction to your query.",
        )
    return search


def _as_indexed(call: Call, ids: list[int], fresh: list[int] | None = None) -> list[Issue]:
    """A lagging index shows old values, but never a ticket that is gone or hidden by now."""
    site = call.site
    if site.index.issues is site.issues:
        return [site.issues[id] for id in ids]
    live = filter(None, map(call.find, ids))
    return [each if each.id in (fresh or ()) else site.index.issues[each.id] for each in live]


def _find_all(call: Call, refs: list[str | int]) -> list[Issue]:
    found = {issue.id: issue for ref in refs if (issue := call.find(ref))}
    return [found[id] for id in sorted(found)]


def _token(call: Call, subject: str, position: list[float]) -> str:
    content = (zlib.crc32(subject.encode()), call.site.clock.now() // DAY, position)
    return urlsafe_b64encode(msgspec.json.encode(content)).decode()


def _read_token(call: Call, token: str, subject: str) -> list[float]:
    """A token is good for seven days, and only for the query that made it."""
    try:
        checksum, day, position = msgspec.json.decode(
            urlsafe_b64decode(token), type=tuple[int, int, list[float]]
        )
    except (ValueError, msgspec.DecodeError):
        checksum, day, position = 0, 0, []
    if checksum != zlib.crc32(subject.encode()) or call.site.clock.now() // DAY - day > 7:
        raise Refusal(400, "The provided next page token is invalid or expired.")
    return position
