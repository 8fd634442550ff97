"""The one place for HTTP: login, timeouts, retries and how many requests run at once."""

import logging
import math
import random
import threading
import time
from base64 import b64encode
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from queue import LifoQueue
from typing import Any, Self, TypeVar

import msgspec
import requests
import tenacity
from jira import JIRA

from jira_effort_bot.credentials import Credentials
from jira_effort_bot.errors import InputError
from jira_effort_bot.settings import Settings
from jira_effort_bot.tracker import failures
from jira_effort_bot.tracker.failures import JiraError, LoginError, Stopped

API = "api/2"
AGILE = "agile/1.0"
LONGEST_WAIT = 900  # asked to wait longer, a request fails instead
CALM_REQUESTS = 50  # after this many without a 429, one more may run at once again

T = TypeVar("T")
R = TypeVar("R")
log = logging.getLogger(__name__)


class Client:
    """A proven login to one site. Enter it as a context manager; it is safe across threads."""

    cloud: bool
    me: str  # the bot's account id, or its user key on Data Center
    my_name: str

    def __init__(
        self, credentials: Credentials, settings: Settings, stop: threading.Event | None = None
    ) -> None:
        if settings.ca_bundle and not Path(settings.ca_bundle).exists():
            raise InputError(f"`ca_bundle` names {settings.ca_bundle}, which does not exist.")
        self.url = credentials.url
        self.stop = stop or threading.Event()
        self.requests = 0
        self.may_mute = True  # until Jira refuses to hold back notifications
        self._credentials = credentials
        self._settings = settings
        self._lock = threading.Lock()
        # The library has no locks, so each request borrows a connection of its own.
        self._connections = [self._connect() for _ in range(settings.concurrency)]
        self._idle: LifoQueue[JIRA] = LifoQueue()
        for connection in self._connections:
            self._idle.put(connection)
        self._resting: list[JIRA] = []
        self._calm = 0
        self._resume_at = 0.0
        self._clock_offset = time.time() - time.monotonic()
        self._refused = False

    def __enter__(self) -> Self:
        try:
            self._login()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        for connection in self._connections:
            connection._session.close()

    def now(self) -> int:
        """Jira's time, which may be far from this machine's."""
        return int(time.monotonic() + self._clock_offset)

    def get(self, path: str, params: dict[str, Any] | None = None, shape: Any = Any) -> Any:
        return self.retry(lambda: self.send("GET", path, params=params, shape=shape))

    def find(self, path: str, params: dict[str, Any] | None = None, shape: Any = Any) -> Any:
        """Like `get`, but None for what is gone or hidden."""
        try:
            return self.get(path, params, shape)
        except JiraError as error:
            if error.status == 404:
                return None
            raise

    def query(self, path: str, body: dict[str, Any], shape: Any = Any) -> Any:
        """A POST that changes nothing, and so may be repeated."""
        return self.retry(lambda: self.send("POST", path, body, shape=shape))

    def pages(self, path: str, params: dict[str, Any], key: str = "values") -> Iterator[Any]:
        """The items of a list that is paged by offset."""
        start, previous = 0, None
        while True:
            page = self.get(path, {**params, "startAt": start}, dict[str, Any])
            items = page.get(key, [])
            if items and items == previous:
                raise JiraError(f"GET {path} gave the same page twice.")
            yield from items
            start, previous = start + len(items), items
            if not items or page.get("isLast", start >= page.get("total", start + 1)):
                return

    def retry(self, attempt: Callable[[], T]) -> T:
        """Repeat `attempt` after passing faults. One that writes must first re-read."""
        retrying = tenacity.Retrying(
            retry=tenacity.retry_if_exception(_worth_retrying),
            stop=tenacity.stop_after_attempt(self._settings.retries + 1),
            wait=_pause,
            sleep=self._sleep,
            reraise=True,
        )
        try:
            return retrying(attempt)
        except JiraError as error:
            error.exhausted = True
            raise

    def map(self, work: Callable[[T], R], items: Iterable[T], *, bulk: bool = False) -> Iterator[R]:
        """`work` on each item, several at once, in order, never far ahead of the reader.

        A bulk read is hard work for Jira, so half as many of those run at once.
        """
        width = math.ceil(self._settings.concurrency / (2 if bulk else 1))
        pool = ThreadPoolExecutor(width)
        running: deque[Future[R]] = deque()
        try:
            for item in items:
                running.append(pool.submit(work, item))
                if len(running) > 3 * width:
                    yield running.popleft().result()
            while running:
                yield running.popleft().result()
        finally:
            pool.shutdown(cancel_futures=True)

    def send(
        self,
        method: str,
        path: str,
        body: Any = None,
        params: dict[str, Any] | None = None,
        shape: Any = None,
    ) -> Any:
        """One request, never repeated. The answer is decoded where a `shape` is given."""
        what = f"{method} /rest/{path}"
        try:
            response = self._exchange(what, method, path, body, params)
        except JiraError as error:
            # Jira also says 401 for a missing scope or permission; only `myself` can tell.
            if error.status == 401 and path != f"{API}/myself":
                self._login()
            raise
        if path == f"{API}/myself" and (
            date := failures.header_time(response.headers.get("Date", ""))
        ):
            self._clock_offset = date - time.monotonic()
        try:
            if shape is not None:
                return msgspec.json.decode(response.content, type=shape)
            if "html" not in response.headers.get("Content-Type", "") or not response.content:
                return None
        except (msgspec.DecodeError, UnicodeDecodeError):
            pass
        raise JiraError(
            f"{what} got an answer that is not Jira's. Check JIRA_URL, and any sign-in page "
            "in front of Jira.",
            transient=True,
        )

    def _connect(self) -> JIRA:
        email, token = self._credentials.email, self._credentials.token
        return JIRA(
            self.url,
            basic_auth=(email, token) if email else None,
            token_auth=None if email else token,
            get_server_info=False,
            max_retries=0,  # the library would repeat a POST, and so a comment
            timeout=self._settings.timeout,
        )

    def _login(self) -> None:
        try:
            me = self.get(f"{API}/myself", shape=dict[str, Any])
        except JiraError as error:
            if error.status in (401, 403):
                self._refused = True
                raise LoginError(failures.LOGIN_REMEDY) from None
            if error.status == 404:
                raise JiraError(f"There is no Jira at {self.url}. Check JIRA_URL.", 404) from None
            raise
        self.cloud = "accountId" in me
        self.me = me.get("accountId") or me.get("key") or ""
        self.my_name = me.get("displayName", self.me)
        if not self.me:
            raise LoginError(f"{self.url} does not say who is signed in. Check JIRA_URL.")

    def _exchange(
        self, what: str, method: str, path: str, body: Any, params: dict[str, Any] | None
    ) -> requests.Response:
        def check(response: requests.Response, **_: Any) -> None:
            # A hook, so that the library never builds its own error, which holds the token.
            response.content  # noqa: B018  (read it all, so that the connection can be reused)
            if failures.is_anonymous(response) and response.status_code < 429:
                self._refused = True
                raise LoginError(failures.LOGIN_REMEDY)
            if response.status_code >= 300:
                raise self._without_secrets(failures.refusal(what, response))

        connection = self._idle.get()
        limited = None
        try:
            self._sleep(self._resume_at - time.monotonic())
            if self._refused:
                raise LoginError(failures.LOGIN_REMEDY)
            proxy = self._credentials.proxy
            return connection._session.request(
                method,
                f"{self.url}/rest/{path}",
                params=params,
                data=None if body is None else msgspec.json.encode(body),
                allow_redirects=False,
                hooks={"response": check},
                verify=self._settings.ca_bundle or True,
                proxies={"http": proxy, "https": proxy} if proxy else {},
            )
        except requests.RequestException as error:
            raise failures.network_fault(what, error) from None
        except JiraError as error:
            limited = error if error.status == 429 else None
            raise
        finally:
            self._give_back(connection, limited)

    def _give_back(self, connection: JIRA, limited: JiraError | None) -> None:
        """A 429 pauses every thread and takes one connection out of use for a while."""
        with self._lock:
            self.requests += 1
            self._calm = 0 if limited else self._calm + 1
            if limited and limited.retry_after <= LONGEST_WAIT:
                until = time.monotonic() + max(limited.retry_after, 1)
                self._resume_at = max(self._resume_at, until)
            if limited and len(self._resting) + 1 < len(self._connections):
                self._resting.append(connection)
                return
            self._idle.put(connection)
            if self._resting and self._calm >= CALM_REQUESTS:
                self._calm = 0
                self._idle.put(self._resting.pop())

    def _sleep(self, seconds: float) -> None:
        if seconds > 0:
            self.stop.wait(seconds)
        if self.stop.is_set():
            raise Stopped

    def _without_secrets(self, error: JiraError) -> JiraError:
        email, token = self._credentials.email, self._credentials.token
        for secret in (b64encode(f"{email}:{token}".encode()).decode(), token):
            error.args = (str(error).replace(secret, "[token]"),)
        return error


def _worth_retrying(error: BaseException) -> bool:
    return (
        isinstance(error, JiraError)
        and error.transient
        and not error.exhausted
        and error.retry_after <= LONGEST_WAIT
    )


def _pause(state: tenacity.RetryCallState) -> float:
    error = state.outcome.exception() if state.outcome else None
    assert isinstance(error, JiraError)
    backoff = min(30.0, 2.0 ** (state.attempt_number - 2)) * random.uniform(1, 1.3)
    seconds = max(backoff, error.retry_after, 1 if error.status == 429 else 0)
    log.warning("%s Trying again in %.1f s.", error, seconds)
    return seconds
