"""One run at a time for each team. The system frees the lock of a process that dies."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from jira_effort_bot.errors import BotError

log = logging.getLogger(__name__)


class Busy(BotError):
    pass


@contextmanager
def team_lock(store: str, board: int, wait: float, stop: threading.Event) -> Iterator[None]:
    folder = Path(f"{Path(store).resolve()}.locks")
    folder.mkdir(mode=0o700, exist_ok=True)
    lock = FileLock(folder / f"board-{board}", mode=0o600)
    deadline = time.monotonic() + wait
    told = False
    while not lock.is_locked:
        try:
            lock.acquire(blocking=False)
        except Timeout:
            if time.monotonic() >= deadline or stop.wait(0.1):
                raise Busy(f"Another run is at work on board {board}. Try again later.") from None
            if not told:
                log.info("Waiting for another run on board %d.", board)
                told = True
    try:
        yield
    finally:
        lock.release()
