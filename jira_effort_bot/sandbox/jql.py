"""What a JQL query means on a site, for one user."""

import operator
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

from jira_effort_bot.sandbox.index import Index
from jira_effort_bot.sandbox.jql_syntax import Clause, Function, Group, JqlError, Value, parse
from jira_effort_bot.sandbox.records import HIDDEN, Field, Issue, User
from jira_effort_bot.sandbox.state import State

# From the tickets still in question to those that match. It never changes its argument.
Select = Callable[[Index, set[int]], set[int]]
# With its cost, so that an AND can try look-ups before scans.
Step = tuple[int, Select]
_LOOK_UP, _SCAN = 0, 1

CATEGORIES = {"new": (2, "To Do"), "indeterminate": (4, "In Progress"), "done": (3, "Done")}
_COMPARE: dict[str, Callable[[Any, Any], bool]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_COMPARE |= {"=": operator.eq, "!=": operator.ne}
_SPRINT_STATES = {"opensprints": "active", "closedsprints": "closed", "futuresprints": "future"}
_UNITS = {"m": 60_000, "h": 3_600_000, "d": 86_400_000, "w": 604_800_000}
_KEPT_RESULTS = 64


class Search:
    """A checked query. Unknown names match nothing, and are listed for the caller to judge."""

    def __init__(self, site: State, user: User | None, jql: str) -> None:
        self.site, self.user, self.jql = site, user, jql
        self.unknown_fields: list[str] = []
        self.unknown_values: list[str] = []
        self.void = False  # it names an unknown field or project
        self._uses_clock = False
        self._open_filters: list[int] = []
        self.query = parse(jql)
        self._select = self._step(self.query.where)[1]
        self._order = [self._sorter(name, way) for name, way in self.query.order]

    def matches(self) -> set[int]:
        return self._select(self.site.index, self._visible(self.site.index))

    def ids(self, fresh: Iterable[int] = ()) -> list[int]:
        """The matches in order. Those in `fresh` are judged as they are, not as indexed."""
        site, fresh = self.site, frozenset(fresh)
        results, key = site.index.results, (self.user and self.user.name, self.jql)
        if fresh or self._uses_clock or key not in results:
            found = self.matches()
            if fresh:
                now = Index({id: site.issues[id] for id in fresh if id in site.issues})
                found = (found - fresh) | self._select(now, self._visible(now))
                return self._sorted(found)
            if len(results) >= _KEPT_RESULTS:
                results.clear()
            results[key] = self._sorted(found)
        ids: list[int] = results[key]
        return ids

    def position(self, id: int) -> list[float]:
        """A ticket's place in the order. With no ORDER BY, the newest comes first."""
        issue = self.site.index.issues.get(id) or self.site.issues[id]
        return [*(sorter(issue) for sorter in self._order), -id]

    def _sorted(self, ids: set[int]) -> list[int]:
        name, way = self.query.order[0] if self.query.order else ("id", "desc")
        if name.lower() in ("id", "rank"):
            return sorted(ids, reverse=way == "desc")
        return sorted(ids, key=self.position)

    def _visible(self, index: Index) -> set[int]:
        key = self.user and self.user.name
        if key not in index.results:
            projects = index.postings("project")
            shown = _union(projects, self.site.browsable(self.user))
            index.results[key] = shown - index.postings("security").get(HIDDEN, set())
        visible: set[int] = index.results[key]
        return visible

    def _sorter(self, name: str, way: str) -> Callable[[Issue], float]:
        field = None if name.lower() == "rank" else self._field(name)
        is_date = field is not None and field.schema.get("type") == "datetime"
        sign = -1 if way == "desc" or (is_date and not way) else 1
        if field is None or name.lower() == "id":
            return lambda issue: sign * issue.id
        if field.id == "issuekey":
            rank = {key: place * 10**9 for place, key in enumerate(sorted(self.site.projects))}
            return lambda issue: sign * (rank[issue.project] + int(issue.key.rpartition("-")[2]))
        if is_date or field.schema.get("type") == "number":
            return lambda issue: sign * (issue.fields.get(field.id) or 0)
        raise JqlError(f"Not able to sort using field '{name}'.")

    def _field(self, name: str) -> Field | None:
        wanted = name.lower()
        for field in self.site.fields.values():
            if wanted == field.id or any(wanted == clause.lower() for clause in field.clauses):
                return field
        self.void = True
        self.unknown_fields.append(
            f"Field '{name}' does not exist or you do not have permission to view it."
        )
        return None

    def _unknown(self, clause: Clause, value: Value) -> None:
        message = f"The value '{value}' does not exist for the field '{clause.field}'."
        self.unknown_values.append(message)

    def _step(self, node: Clause | Group | None) -> Step:
        if node is None:
            return _LOOK_UP, lambda index, within: within
        if isinstance(node, Group):
            return _join(node.joint, [self._step(part) for part in node.parts])
        name = node.field.lower()
        if name in ("filter", "savedfilter", "request"):
            return self._filters(node)
        if name == "statuscategory":
            return self._equals(node, self.site.fields["status"], self._in_category)
        field = self._field(node.field)
        if field is None:
            return _LOOK_UP, lambda index, within: set()
        if field.id == "issuekey":
            return self._tickets(node)
        if field.id in ("summary", "description", "comment") or field.kind == "text":
            return self._text(node, field)
        if field.schema.get("type") in ("datetime", "number"):
            return self._compare(node, field)
        return self._equals(node, field, self._stored)

    def _filters(self, clause: Clause) -> Step:
        _allow(clause, "=", "!=")
        steps = []
        for value in clause.values:
            named = (f for f in self.site.filters.values() if value in (str(f.id), f.name))
            saved = next(named, None)
            if not saved or not saved.shared or not self.user:
                self._unknown(clause, value)
                continue
            if saved.id in self._open_filters:
                raise JqlError(f"Field 'filter' with value '{value}' causes a cyclical reference.")
            self._open_filters.append(saved.id)
            steps.append(self._step(parse(saved.jql).where))
            self._open_filters.pop()
        cost, select = _join("or", steps)
        if clause.operator == "=":
            return cost, select
        return cost, lambda index, within: within - select(index, within)

    def _tickets(self, clause: Clause) -> Step:
        _allow(clause, *_COMPARE)
        if clause.operator not in ("=", "!="):
            if not isinstance(bound := clause.values[0], str) or not bound.isdecimal():
                raise JqlError("The stand-in compares tickets only by numeric id.")
            compare, limit = _COMPARE[clause.operator], int(bound)
            return _SCAN, lambda index, within: {id for id in within if compare(id, limit)}
        ids = {id for value in clause.values for id in self._ticket(clause, value)}
        if clause.operator == "=":
            return _LOOK_UP, lambda index, within: within & ids
        return _SCAN, lambda index, within: within - ids

    def _ticket(self, clause: Clause, value: Value) -> list[int]:
        issue = self.site.find(value) if isinstance(value, str) else None
        if issue and self.site.sees(self.user, issue):
            return [issue.id]
        self._unknown(clause, value)
        return []

    def _text(self, clause: Clause, field: Field) -> Step:
        def texts(issue: Issue) -> list[str]:
            if field.id == "comment":
                return [comment.body for comment in self.site.readable(self.user, issue)]
            return [text] if (text := issue.fields.get(field.id)) else []

        if clause.values == (None,) and field.id != "comment":
            return self._equals(clause, field, self._stored)
        _allow(clause, "~", "!~")
        sought = str(clause.values[0])
        words, wanted = _words(sought), clause.operator == "~"
        phrases = [f" {' '.join(words)} "] if '"' in sought else [f" {word} " for word in words]

        def holds(text: str) -> bool:
            plain = f" {' '.join(_words(text))} "
            return all(phrase in plain for phrase in phrases) == wanted

        return _SCAN, lambda index, within: {
            id for id in within if any(map(holds, texts(index.issues[id])))
        }

    def _compare(self, clause: Clause, field: Field) -> Step:
        _allow(clause, *_COMPARE)
        read = self._moment if field.schema["type"] == "datetime" else _number
        bounds = [None if value is None else read(clause, value) for value in clause.values]
        name, compare, bound = field.id, _COMPARE[clause.operator], bounds[0]

        def select(index: Index, within: set[int]) -> set[int]:
            issues = index.issues
            held = ((id, issues[id].fields.get(name)) for id in within)
            if clause.operator == "=":
                return {id for id, value in held if value in bounds}
            if clause.operator == "!=":
                return {id for id, value in held if value is not None and value not in bounds}
            return {id for id, value in held if value is not None and compare(value, bound)}

        if bound is None:
            _allow(clause, "=", "!=")
        return _SCAN, select

    def _moment(self, clause: Clause, value: Value) -> float:
        text = "0m" if value == Function("now") else str(value)
        if text.isdecimal():
            return int(text)
        if relative := re.fullmatch(r"(-?\d+)([mhdw])", text):
            self._uses_clock = True
            return self.site.clock.now() + int(relative[1]) * _UNITS[relative[2]]
        zone = ZoneInfo(self.user.time_zone if self.user else "UTC")
        for form in ("%Y-%m-%d %H:%M", "%Y-%m-%d"):
            with suppress(ValueError):
                local = datetime.strptime(text.replace("/", "-"), form)
                return local.replace(tzinfo=zone).timestamp() * 1000
        raise JqlError(
            f"Date value '{text}' for field '{clause.field}' is invalid. Valid formats include: "
            "'yyyy/MM/dd HH:mm', 'yyyy-MM-dd HH:mm', 'yyyy/MM/dd', 'yyyy-MM-dd', or a period."
        )

    def _equals(
        self, clause: Clause, field: Field, stored: Callable[[Clause, Field, Value], list[Any]]
    ) -> Step:
        _allow(clause, "=", "!=")
        values = [
            each
            for value in clause.values
            for each in ([None] if value is None else stored(clause, field, value))
        ]

        def select(index: Index, within: set[int]) -> set[int]:
            postings = index.postings(field.id)
            if clause.operator == "!=":  # which never matches an empty field
                return within - _union(postings, [None, *values])
            return set().union(*(within & postings[each] for each in values if each in postings))

        return _LOOK_UP if clause.operator == "=" else _SCAN, select

    def _in_category(self, clause: Clause, field: Field, value: Value) -> list[Any]:
        for key, (id, name) in CATEGORIES.items():
            if str(value).lower() in (key, str(id), name.lower()):
                return [s.name for s in self.site.statuses.values() if s.category == key]
        self._unknown(clause, value)
        return []

    def _stored(self, clause: Clause, field: Field, value: Value) -> list[Any]:
        """The values in `Issue.fields` that a value in a query stands for."""
        site = self.site
        if isinstance(value, Function):
            return self._call(field, value.name)
        if field.id == "parent":
            return self._ticket(clause, value)
        if field.id == "labels":
            return [value]
        wanted = str(value).lower()
        if field.id == "resolution" and wanted == "unresolved":
            return [None]
        names: dict[Any, tuple[Any, ...]]
        if field.kind == "sprint":
            if wanted.isdecimal() and int(wanted) in site.sprints:
                return [int(wanted)]
            names = {id: (sprint.name,) for id, sprint in site.sprints.items()}
        elif field.id == "project":
            seen = map(site.projects.__getitem__, site.browsable(self.user))
            names = {each.key: (each.key, each.id, each.name) for each in seen}
        elif field.schema.get("type") == "user":
            names = {name: (user.id if site.cloud else name,) for name, user in site.users.items()}
        else:
            fixed = {"status": site.statuses.keys(), "issuetype": site.levels.keys()}
            known = fixed.get(field.id) or site.index.postings(field.id).keys() - {None}
            names = {name: (name, site.id_of(field.id, name)) for name in sorted(known)}
        found = [key for key, all in names.items() if wanted in (str(n).lower() for n in all)]
        if not found:
            self._unknown(clause, value)
            self.void |= field.id == "project"
        return found

    def _call(self, field: Field, function: str) -> list[Any]:
        name = function.lower()
        if field.kind == "sprint" and name in _SPRINT_STATES:
            return [s.id for s in self.site.sprints.values() if s.state == _SPRINT_STATES[name]]
        if field.id == "issuetype" and name in ("subtaskissuetypes", "standardissuetypes"):
            sub = name.startswith("sub")
            return [type for type, level in self.site.levels.items() if (level < 0) == sub]
        if field.schema.get("type") == "user" and name == "currentuser":
            return [self.user.name] if self.user else []
        raise JqlError(f"Unable to find JQL function '{function}()'.")


def _join(joint: str, steps: list[Step]) -> Step:
    steps.sort(key=lambda step: step[0])

    def select(index: Index, within: set[int]) -> set[int]:
        if joint == "or":
            return set().union(*(part(index, within) for _, part in steps))
        for _, part in steps:
            within = part(index, within)
        return within

    costs = [cost for cost, _ in steps] or [_LOOK_UP]
    return max(costs) if joint == "or" else min(costs), select


def _allow(clause: Clause, *operators: str) -> None:
    if clause.operator not in operators:
        raise JqlError(
            f"The operator '{clause.operator}' is not supported by the '{clause.field}' field."
        )


def _number(clause: Clause, value: Value) -> float:
    try:
        return float(str(value))
    except ValueError:
        raise JqlError(f"The value '{value}' is no number for field '{clause.field}'.") from None


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.lower())


def _union(postings: dict[Any, set[int]], values: Iterable[Any]) -> set[int]:
    return set().union(*(postings.get(value, ()) for value in values))
