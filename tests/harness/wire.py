"""WSGI middleware between a client and the stand-in: a request log, latency and faults.

    wire.log                         every Exchange so far; `wire.log.clear()` starts afresh
    wire.writes, wire.sent("POST", "/comment$")
    wire.latency = 0.1               seconds added to each request
    rule = wire.on("PUT", "/issue/", answer(429, headers={"Retry-After": "0"}), times=2)
    wire.on("POST", "/comment$", drop(after=True))
    wire.on("*", "", hang(5), chance=0.1, times=None)
    wire.on("PUT", "/issue/", before(lambda exchange: site.delete("PAY-1")), skip=3)
    assert rule.fired == 2

A fault is a function of an exchange and `forward`, which passes the request to the site. It returns
the Reply to send, or None to drop the connection. Of the rules that match, the first that fires
is used.
"""

import io
import json
import re
import socket
import threading
import time
from collections.abc import Callable
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from random import Random
from typing import NamedTuple
from urllib.parse import parse_qs

from werkzeug import Request, Response
from werkzeug.test import run_wsgi_app

from jira_effort_bot.sandbox.server import serve

_READING_POSTS = re.compile(r"/(search|search/jql|approximate-count|jql/parse|bulkfetch)$")


class Reply(NamedTuple):
    status: int
    headers: dict
    content: bytes


@dataclass
class Exchange:
    method: str
    path: str  # from /rest on, whatever the base path
    query: dict  # a list of values for each name
    headers: dict = field(repr=False)
    content: bytes
    status: int | None = None  # what the client got; None if it got nothing
    served: Reply | None = field(default=None, repr=False)  # what the site said, if it was asked
    faulted: bool = False

    @property
    def body(self):
        return _parsed(self.content)

    @property
    def response(self):
        return _parsed(self.served.content) if self.served else None

    @property
    def is_write(self):
        """Whether it asks for a change, granted or not."""
        return self.method not in ("GET", "HEAD") and not _READING_POSTS.search(self.path)

    def matches(self, method, path):
        return method in ("*", self.method) and re.search(path, self.path) is not None


@dataclass
class Rule:
    method: str
    path: str
    fault: Callable
    times: int | None
    skip: int
    chance: float
    when: Callable
    seen: int = 0
    fired: int = 0


class Wire:
    """With `keep_responses` off, the log of a long run stays small."""

    def __init__(self, latency=0.0, seed=0, keep_responses=True):
        self.latency = latency
        self.keep_responses = keep_responses
        self.log = []
        self.rules = []
        self._random = Random(seed)
        self._lock = threading.Lock()
        self._closing = threading.Event()

    @property
    def writes(self):
        return [exchange for exchange in self.log if exchange.is_write]

    def sent(self, method="*", path=""):
        return [exchange for exchange in self.log if exchange.matches(method, path)]

    def on(self, method, path, fault, *, times=1, skip=0, chance=1.0, when=lambda exchange: True):
        """`path` is a pattern to search for. After `skip` matches, fire `times` (None: always)."""
        self.rules.append(Rule(method, path, fault, times, skip, chance, when))
        return self.rules[-1]

    @contextmanager
    def serve(self, site, port=0, **options):
        """As `server.serve`, through this wire."""
        self._closing.clear()
        with serve(site, port, wrap=self._wrap, **options) as url:
            try:
                yield url
            finally:
                self._closing.set()

    def _wrap(self, app):
        def middleware(environ, start_response):
            exchange = _read(environ)
            with self._lock:
                self.log.append(exchange)
                rule = next((rule for rule in self.rules if self._fires(rule, exchange)), None)

            def forward():
                fresh = environ | {"wsgi.input": io.BytesIO(exchange.content)}
                chunks, status, headers = run_wsgi_app(app, fresh, buffered=True)
                reply = Reply(int(status[:3]), dict(headers), b"".join(chunks))
                exchange.served = reply if self.keep_responses else reply._replace(content=b"")
                return reply

            time.sleep(self.latency)
            exchange.faulted = rule is not None
            reply = rule.fault(exchange, forward) if rule else forward()
            if isinstance(reply, _Silence):
                self._closing.wait(reply.seconds)
                reply = None
            if reply is None:
                _disconnect(environ)
                reply = Reply(500, {}, b"")
            else:
                exchange.status = reply.status
            response = Response(reply.content, reply.status, reply.headers)
            return response(environ, start_response)

        return middleware

    def _fires(self, rule, exchange):
        if not exchange.matches(rule.method, rule.path) or not rule.when(exchange):
            return False
        rule.seen += 1
        due = rule.seen > rule.skip and (rule.times is None or rule.fired < rule.times)
        fires = due and self._random.random() < rule.chance
        rule.fired += fires
        return fires


class _Silence(NamedTuple):
    seconds: float


def answer(status, body=None, headers=None, *, after=False):
    """Send this instead. Text goes as HTML, anything else as JSON.

    Here and below, `after` lets the request take effect first.
    """
    if body is None:
        body = {"errorMessages": [f"Injected fault {status}."], "errors": {}}
    kind, text = ("text/html", body) if isinstance(body, str) else ("application/json", None)
    content = (json.dumps(body) if text is None else text).encode()
    return _instead(Reply(status, {"Content-Type": kind, **(headers or {})}, content), after)


def drop(*, after=False):
    """Close the connection with no answer."""
    return _instead(None, after)


def hang(seconds=60, *, after=False):
    """Say nothing for that long, or until the sandbox stops, then close the connection."""
    return _instead(_Silence(seconds), after)


def before(callback):
    """Call `callback(exchange)`, then serve the request."""

    def fault(exchange, forward):
        callback(exchange)
        return forward()

    return fault


def after(callback):
    """Serve the request, and call `callback(exchange)` before the client hears of it."""

    def fault(exchange, forward):
        reply = forward()
        callback(exchange)
        return reply

    return fault


def rewrite(change):
    """Serve the request, and let `change(exchange, body)` alter the parsed response in place."""

    def fault(exchange, forward):
        reply = forward()
        body = json.loads(reply.content)
        change(exchange, body)
        return reply._replace(content=json.dumps(body).encode())

    return fault


def repeat_token():
    """Answer a request for a later page with the token that it sent. Use it with `times=None`."""

    def change(exchange, body):
        sent = (exchange.body or {}).get("nextPageToken")
        if token := sent or exchange.query.get("nextPageToken", [None])[0]:
            body["nextPageToken"] = token
            if "isLast" in body:
                body["isLast"] = False

    return rewrite(change)


def _instead(reply, after):
    def fault(exchange, forward):
        if after:
            forward()
        return reply

    return fault


def _read(environ):
    request = Request(environ)
    return Exchange(
        method=request.method,
        path=request.path[max(request.path.find("/rest/"), 0) :],
        query=parse_qs(request.query_string.decode(), keep_blank_values=True),
        headers=dict(request.headers),
        content=request.get_data(),
    )


def _disconnect(environ):
    # WSGI cannot hang up, but this method of waitress's belongs to the connection.
    connection = environ["waitress.client_disconnected"].__self__.socket
    with suppress(OSError, AttributeError):  # the client left first
        connection.shutdown(socket.SHUT_RDWR)


def _parsed(content):
    try:
        return json.loads(content) if content else None
    except ValueError:
        return content.decode(errors="replace")
