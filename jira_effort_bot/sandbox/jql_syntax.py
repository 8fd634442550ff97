"""JQL text to a tree. NOT is pushed down into the operators, as Jira does."""

import re
from typing import NamedTuple


class JqlError(Exception):
    """A query that is refused on every flavour."""


class Function(NamedTuple):
    name: str


Value = str | Function | None  # None is EMPTY


class Clause(NamedTuple):
    field: str
    operator: str  # IN and IS become "=", and their negations "!="
    values: tuple[Value, ...]


class Group(NamedTuple):
    joint: str  # "and" or "or"
    parts: tuple["Clause | Group", ...]


class Query(NamedTuple):
    where: Clause | Group | None
    order: tuple[tuple[str, str], ...]  # a field, and "asc", "desc" or ""


_TOKEN = re.compile(
    r"""\s*(?:(?P<quoted>"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')"""
    r"""|(?P<sign>!=|!~|<=|>=|[=~<>(),])|(?P<word>[\w.:\[\]-]+)|(?P<bad>\S))""",
    re.DOTALL,
)
_OPPOSITE = {"=": "!=", "<": ">=", ">": "<=", "~": "!~"}
_OPPOSITE |= {second: first for first, second in _OPPOSITE.items()}
# Some of the words that must be quoted. Several are plausible project keys.
_RESERVED = re.compile(
    "add|all|and|any|as|asc|before|by|cf|check|count|date|default|delete|desc|do|drop|empty|end"
    "|field|file|first|for|from|go|group|if|in|index|is|last|left|like|limit|max|min|new|next"
    "|not|null|of|on|or|order|public|row|select|set|size|sum|table|to|user|view|where|with",
    re.IGNORECASE,
)
_MAX_DEPTH = 100


class _Token(NamedTuple):
    kind: str
    text: str
    column: int


def parse(jql: str) -> Query:
    return _Parser(jql).query()


class _Parser:
    def __init__(self, jql: str) -> None:
        self._tokens = [_token(match) for match in _TOKEN.finditer(jql.rstrip())]
        self._tokens.append(_Token("end", "", len(jql) + 1))
        self._at = 0

    def query(self) -> Query:
        bare = self._next.kind == "end" or self._is("order")
        where = None if bare else self._group("or", False, 0)
        order: list[tuple[str, str]] = []
        if self._take("order"):
            self._need("by")
            while not order or self._take(","):
                order.append((self._text("a field name"), self._take("asc", "desc")))
        if self._next.kind != "end":
            raise self._expected("',' or the end of the query" if order else "either 'OR' or 'AND'")
        return Query(where, tuple(order))

    def _group(self, joint: str, negated: bool, depth: int) -> Clause | Group:
        parts: list[Clause | Group] = []
        while not parts or self._take(joint):
            inner = joint == "or"
            parts.append(
                self._group("and", negated, depth) if inner else self._term(negated, depth)
            )
        if negated:
            joint = "and" if joint == "or" else "or"
        return Group(joint, tuple(parts)) if len(parts) > 1 else parts[0]

    def _term(self, negated: bool, depth: int) -> Clause | Group:
        if depth > _MAX_DEPTH:
            raise JqlError("The JQL query is nested too deeply.")
        if self._take("not"):
            return self._term(not negated, depth + 1)
        if self._take("("):
            inner = self._group("or", negated, depth + 1)
            self._need(")")
            return inner
        field = self._text("a field name")
        operator, values = self._comparison()
        return Clause(field, _OPPOSITE[operator] if negated else operator, values)

    def _comparison(self) -> tuple[str, tuple[Value, ...]]:
        if self._take("is"):
            operator = "!=" if self._take("not") else "="
            self._need("empty", "null")
            return operator, (None,)
        if operator := self._take(*_OPPOSITE):
            return operator, (self._value(),)
        operator = "!=" if self._take("not") else "="
        if not self._take("in"):
            raise self._expected("operator")
        if not self._take("("):
            if not isinstance(value := self._value(), Function):
                raise JqlError(f"Operator 'in' does not support the non-list value '{value}'.")
            return operator, (value,)
        values = [self._value()]
        while self._take(","):
            values.append(self._value())
        self._need(")")
        return operator, tuple(values)

    def _value(self) -> Value:
        if self._take("empty", "null"):
            return None
        text = self._text("either a value, list or function")
        if self._take("("):
            self._need(")")
            return Function(text)
        return text

    def _text(self, wanted: str) -> str:
        token = self._next
        if token.kind not in ("word", "quoted"):
            raise self._expected(wanted)
        if token.kind == "word" and _RESERVED.fullmatch(token.text):
            advice = "You must surround it in quotation marks to use it in a query."
            raise _error(f"'{token.text}' is a reserved JQL word. {advice}", token.column)
        self._at += 1
        return token.text

    @property
    def _next(self) -> _Token:
        return self._tokens[self._at]

    def _is(self, *words: str) -> bool:
        return self._next.kind != "quoted" and self._next.text.lower() in words

    def _take(self, *words: str) -> str:
        if not self._is(*words):
            return ""
        self._at += 1
        return self._tokens[self._at - 1].text.lower()

    def _need(self, *words: str) -> None:
        if not self._take(*words):
            raise self._expected(f"'{words[0].upper()}'")

    def _expected(self, wanted: str) -> JqlError:
        token = self._next
        got = "before the end of the query" if token.kind == "end" else f"but got '{token.text}'"
        return _error(f"Expecting {wanted} {got}.", token.column)


def _token(match: re.Match[str]) -> _Token:
    kind = match.lastgroup or ""
    text, column = match[kind], match.start(kind) + 1
    if kind == "quoted":
        text = re.sub(r"\\(.)", r"\1", text[1:-1])
    elif kind == "bad" and text in "\"'":
        rest = match.string[match.end() :]
        raise _error(f"The quoted string '{rest}' has not been completed.", column)
    elif kind == "bad":
        raise _error(f"The character '{text}' is a reserved JQL character.", column)
    return _Token(kind, text, column)


def _error(message: str, column: int) -> JqlError:
    return JqlError(f"Error in the JQL Query: {message} (line 1, character {column})")
