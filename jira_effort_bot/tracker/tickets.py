"""Reading a team's tickets, in bulk or one by one."""

import threading
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from msgspec import Struct

from jira_effort_bot.tickets import Status, Ticket
from jira_effort_bot.tracker import search
from jira_effort_bot.tracker.client import API, Client
from jira_effort_bot.tracker.comments import Posted, read_comments
from jira_effort_bot.tracker.failures import JiraError
from jira_effort_bot.tracker.fields import Mapping
from jira_effort_bot.tracker.parsing import (
    CATEGORIES,
    SYSTEM_CHANGES,
    Changelog,
    Entry,
    Issue,
    parse_number,
    parse_ticket,
)

RECORD_KEY = "jira-effort-bot"
TICKETS_PER_REQUEST = 100
FIELDS_PER_CHANGELOG = 10
SECURITY_FIELDS = ("security", "issuerestriction")
SYSTEM_FIELDS = (
    *("summary", "description", "project", "issuetype", "parent", "status", "resolution"),
    *("priority", "components", "labels", "created", "updated", "resolutiondate"),
    *("timeoriginalestimate", "timespent", "aggregatetimespent", *SECURITY_FIELDS),
)


class Snapshot(Struct, frozen=True):
    """A ticket, and what Jira holds of the bot's work on it."""

    ticket: Ticket
    record: Any  # the issue property, as anyone may have left it; None where there is none
    record_read: bool  # Data Center's search cannot return it
    # For each of the bot's fields that was ever changed, the last change: before and after.
    last_edits: dict[str, tuple[float | None, float | None]]
    moved: bool  # it has been in another project, as far as the entries at hand show
    comments: tuple[Posted, ...] = ()  # only from `read`


class _IssueLog(Struct, rename="camel"):
    issue_id: str
    change_histories: list[Entry] = []


class _Logs(Struct, rename="camel"):
    issue_change_logs: list[_IssueLog] = []
    next_page_token: str | None = None


class Statuses:
    """The category of each status id, fetched when a changelog first needs it."""

    def __init__(self, client: Client) -> None:
        self._client = client
        self._lock = threading.Lock()
        self._categories: dict[str, Status | None] | None = None

    def category(self, id: str) -> Status | None:
        if self._categories is None:
            with self._lock:
                if self._categories is None:
                    listed = self._client.get(f"{API}/status", shape=list[dict[str, Any]])
                    self._categories = {
                        status["id"]: CATEGORIES.get(status.get("statusCategory", {}).get("key"))
                        for status in listed
                    }
        return self._categories.get(id)


class TicketReader:
    def __init__(self, client: Client, mapping: Mapping, statuses: Statuses) -> None:
        self.client = client
        self.mapping = mapping
        self._statuses = statuses
        self._outputs = mapping.all_outputs()
        tracked = [mapping.sprint, *mapping.points.values(), *self._outputs]
        people = ("assignee", "reporter") if mapping.people else ()
        mapped = (field.id for field in (*tracked, *mapping.inputs()))
        self._fields = list(dict.fromkeys((*SYSTEM_FIELDS, *people, *mapped)))
        self._logged = list(dict.fromkeys((*SYSTEM_CHANGES, *(field.id for field in tracked))))

    def fetch(self, ids: Iterable[int]) -> Iterator[list[Snapshot]]:
        """In batches, leaving out the tickets that are deleted or hidden."""
        batches = search.batches(sorted(ids), TICKETS_PER_REQUEST)
        return self.client.map(self._fetch, batches, bulk=True)

    def read(self, id: int | str) -> Snapshot | None:
        """One ticket with its record and comments, past the index. None if deleted or hidden."""
        issue = self._read(id, "comment")
        if issue is None:
            return None
        self._complete_changelogs([issue])
        comments = read_comments(self.client, int(issue.id), issue.fields.get("comment"))
        return self._snapshot(issue, comments)

    def read_record(self, id: int) -> Any:
        found = self.client.find(f"{API}/issue/{id}/properties/{RECORD_KEY}", shape=dict[str, Any])
        return found.get("value") if found else None

    def open_keys(self, ids: Iterable[int]) -> dict[int, str]:
        """The present key of each of these tickets that is not restricted."""

        def look(batch: Sequence[int]) -> list[Issue]:
            return self._with_missing(batch, self._bulk(batch, {"fields": SECURITY_FIELDS}))

        found = self.client.map(look, search.batches(sorted(ids), TICKETS_PER_REQUEST))
        return {int(i.id): i.key for issues in found for i in issues if not i.is_restricted()}

    def _bulk(self, ids: Sequence[int], request: dict[str, Any]) -> list[Issue]:
        if not self.client.cloud:
            return search.walk_issues(
                self.client, f"id in {search.id_list(ids)}", request, len(ids)
            )
        body = {**request, "issueIdsOrKeys": list(map(str, ids))}
        page: search.Page = self.client.query(f"{API}/issue/bulkfetch", body, search.Page)
        return page.issues

    def _with_missing(self, ids: Sequence[int], issues: list[Issue]) -> list[Issue]:
        """Either flavour may leave a ticket out of a bulk read without saying why."""
        missing = set(ids) - {int(issue.id) for issue in issues}
        return [*issues, *filter(None, map(self._read, sorted(missing)))]

    def _fetch(self, ids: Sequence[int]) -> list[Snapshot]:
        request = {"fields": self._fields, "expand": ["changelog"]}
        if self.client.cloud:
            request["properties"] = [RECORD_KEY]
        usable = [i for i in self._bulk(ids, request) if self.client.cloud or not i.is_cut()]
        issues = self._with_missing(ids, usable)
        self._complete_changelogs(issues)
        return [self._snapshot(issue) for issue in issues]

    def _read(self, id: int | str, *more_fields: str) -> Issue | None:
        params = {
            "fields": ",".join((*self._fields, *more_fields)),
            "expand": "changelog",
            "properties": RECORD_KEY,
        }
        issue: Issue | None = self.client.find(f"{API}/issue/{id}", params, Issue)
        if issue:
            # Data Center's description nests them one level deeper than Cloud's.
            given = issue.properties or {}
            issue.properties = given.get("properties") or given
        return issue

    def _complete_changelogs(self, issues: list[Issue]) -> None:
        """Cloud embeds only the newest entries. Data Center has no other way to get them."""
        cut = {issue.id: issue for issue in issues if issue.is_cut()}
        if not cut or not self.client.cloud:
            return
        entries: dict[str, list[Entry]] = {id: [] for id in cut}
        for fields in search.batches(self._logged, FIELDS_PER_CHANGELOG):
            body = {"issueIdsOrKeys": list(cut), "fieldIds": fields, "maxResults": 10_000}
            tokens = set()
            while True:
                page: _Logs = self.client.query(f"{API}/changelog/bulkfetch", body, _Logs)
                for log in page.issue_change_logs:
                    entries[log.issue_id] += log.change_histories
                if not page.next_page_token:
                    break
                if page.next_page_token in tokens:
                    raise JiraError("Jira's changelog repeated a page token.", transient=True)
                tokens.add(page.next_page_token)
                body["nextPageToken"] = page.next_page_token
        for id, issue in cut.items():
            issue.changelog = Changelog(histories=entries[id])

    def _snapshot(self, issue: Issue, comments: tuple[Posted, ...] = ()) -> Snapshot:
        entries = issue.entries()
        last_edits = {
            field.id: (parse_number(item.from_string), parse_number(item.to_string))
            for entry in entries
            for item in entry.items
            if item.fieldtype != "jira"
            for field in self._outputs
            if item.concerns(field)
        }
        return Snapshot(
            parse_ticket(issue, entries, self.mapping, self._statuses.category),
            (issue.properties or {}).get(RECORD_KEY),
            self.client.cloud or issue.properties is not None,
            last_edits,
            any(item.name == "Key" for entry in entries for item in entry.items),
            comments,
        )
