"""The search index: the tickets as search sees them, which can lag behind the truth."""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from typing import Any

from msgspec.structs import replace

from jira_effort_bot.sandbox.records import Issue


class Index:
    def __init__(self, live: dict[int, Issue]) -> None:
        self._live = live
        self.issues = live
        # Answers to recent queries, so that paging does not search again.
        self.results: dict[Hashable, Any] = {}
        self._postings: dict[str, dict[Any, set[int]]] = {}

    def postings(self, field: str) -> dict[Any, set[int]]:
        """The ids of the tickets that hold each value of a field. None stands for empty."""
        if field not in self._postings:
            found = defaultdict(set)
            for id, issue in self.issues.items():
                value = issue.fields.get(field)
                for single in value if type(value) is tuple else (value,):
                    found[single].add(id)
            self._postings[field] = dict(found)
        return self._postings[field]

    def before_change(self, issue: Issue, fields: Iterable[str] = ()) -> None:
        if self.issues is not self._live:
            if self.issues.get(issue.id) is issue:
                copies = {"fields": dict(issue.fields), "properties": dict(issue.properties)}
                self.issues[issue.id] = replace(issue, **copies)
        elif self._postings:
            self.results.clear()
            for field in fields:
                self._postings.pop(field, None)

    def reset(self) -> None:
        self._postings.clear()
        self.results.clear()

    def pause(self) -> None:
        self.issues = dict(self.issues)

    def resume(self) -> None:
        self.issues = self._live
        self.reset()
