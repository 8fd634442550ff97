"""Slow work that a page asks for. It goes on in the background, and its last outcome is kept."""

import logging
import threading
from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, TypeVar

from jira_effort_bot.service.runner import FAULTS

PATIENCE = 0.5  # work that ends sooner needs no waiting page

T = TypeVar("T")
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Task(Generic[T]):
    working: bool = False
    result: T | None = None
    error: str = ""


class Tasks(Generic[T]):
    """One kind of work, of which each board has one under way at most."""

    def __init__(self) -> None:
        self._latest: dict[int, Task[T]] = {}
        self._lock = threading.Lock()

    def get(self, board: int) -> Task[T]:
        return self._latest.get(board, Task())

    def start(self, board: int, work: Callable[[], T]) -> None:
        with self._lock:
            if self.get(board).working:
                return
            self._latest[board] = Task(working=True)
        # A replay cannot be interrupted, and must not hold up the end of the process.
        thread = threading.Thread(target=self._do, args=(board, work), daemon=True)
        thread.start()
        thread.join(PATIENCE)

    def forget(self, board: int) -> None:
        with self._lock:
            if not self.get(board).working:
                self._latest.pop(board, None)

    def _do(self, board: int, work: Callable[[], T]) -> None:
        try:
            self._latest[board] = Task(result=work())
        except FAULTS as error:
            self._latest[board] = Task(error=str(error))
        except Exception as error:
            log.exception("Work for the admin page met an unforeseen fault.")
            fault = f"Unforeseen fault ({type(error).__name__}). The log has the details."
            self._latest[board] = Task(error=fault)
