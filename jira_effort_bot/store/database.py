"""Reading and writing the store. Teams are told apart by board id, so a rename loses nothing."""

import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Generic, TypeVar

import msgspec

from jira_effort_bot.store import schema
from jira_effort_bot.tickets import Ticket

RUNS_KEPT = 400  # for each team, of full runs and of looks alike
STORE_FAULTS = (sqlite3.DatabaseError, msgspec.DecodeError)

T = TypeVar("T")


class Items(Generic[T]):
    """One team's values of one kind, by id."""

    def __init__(self, store: "Store", board: int, kind: str, shape: type[T]) -> None:
        self._store = store
        self._key = (board, kind)
        self._decoder = msgspec.json.Decoder(shape)

    def all(self) -> dict[int, T]:
        query = "SELECT id, data FROM items WHERE board = ? AND kind = ? ORDER BY id"
        rows = self._store.sql.execute(query, self._key)
        return {id: self._decoder.decode(data) for id, data in rows}

    def get(self, id: int = 0) -> T | None:
        query = "SELECT data FROM items WHERE board = ? AND kind = ? AND id = ?"
        row = self._store.sql.execute(query, (*self._key, id)).fetchone()
        return self._decoder.decode(row[0]) if row else None

    def put(self, values: Mapping[int, T]) -> None:
        rows = ((*self._key, id, msgspec.json.encode(value)) for id, value in values.items())
        self._store.write("REPLACE INTO items VALUES (?, ?, ?, ?)", rows)

    def set(self, value: T) -> None:
        """For a kind of which a team has only one."""
        self.put({0: value})

    def remove(self, ids: Iterable[int]) -> None:
        rows = ((*self._key, id) for id in ids)
        self._store.write("DELETE FROM items WHERE board = ? AND kind = ? AND id = ?", rows)


class Store:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self.sql = connection

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All the writes inside, or none. An inner one joins the outer."""
        if self.sql.in_transaction:
            yield
            return
        with self.sql:
            self.sql.execute("BEGIN IMMEDIATE")
            yield

    def write(self, statement: str, rows: Iterable[tuple[object, ...]]) -> None:
        with self.transaction():
            self.sql.executemany(statement, rows)

    def tickets(self, board: int) -> dict[int, Ticket]:
        decode = msgspec.json.Decoder(Ticket).decode
        rows = self.sql.execute("SELECT id, data FROM tickets WHERE board = ?", (board,))
        return {id: decode(data) for id, data in rows}

    def put_tickets(self, board: int, tickets: Iterable[Ticket]) -> None:
        rows = ((board, t.id, t.key, msgspec.json.encode(t)) for t in tickets)
        self.write("REPLACE INTO tickets VALUES (?, ?, ?, ?)", rows)

    def remove_tickets(self, board: int, ids: Iterable[int]) -> None:
        self.write("DELETE FROM tickets WHERE board = ? AND id = ?", ((board, id) for id in ids))

    def held(self, board: int, ids: Iterable[int]) -> set[int]:
        """Those of the tickets that are stored for this board."""
        query = "SELECT id FROM tickets WHERE board = ? AND id IN (SELECT value FROM json_each(?))"
        rows = self.sql.execute(query, (board, msgspec.json.encode(list(ids)).decode()))
        return {id for (id,) in rows}

    def boards_with(self, key: str) -> set[int]:
        rows = self.sql.execute("SELECT board FROM tickets WHERE key = ?", (key,))
        return {board for (board,) in rows}

    def model(self, board: int) -> bytes | None:
        query = "SELECT data FROM items WHERE board = ? AND kind = 'model'"
        row = self.sql.execute(query, (board,)).fetchone()
        return row[0] if row else None

    def put_model(self, board: int, saved: bytes) -> None:
        self.write("REPLACE INTO items VALUES (?, 'model', 0, ?)", [(board, saved)])

    def add_run(self, board: int, finished: float, look: bool, ok: bool, report: object) -> None:
        with self.transaction():
            self.sql.execute(
                "INSERT INTO runs VALUES (NULL, ?, ?, ?, ?, ?)",
                (board, finished, look, ok, msgspec.json.encode(report)),
            )
            # The last good run stays, however old: health checks count from it.
            self.sql.execute(
                """DELETE FROM runs WHERE id IN (
                       SELECT id FROM runs WHERE board = ?1 AND look = ?2
                       ORDER BY id DESC LIMIT -1 OFFSET ?3)
                   AND id IS NOT (SELECT max(id) FROM runs WHERE board = ?1 AND ok AND NOT look)""",
                (board, look, RUNS_KEPT),
            )

    def runs(self, board: int, shape: type[T], limit: int, *, looks: bool = True) -> list[T]:
        """Newest first."""
        query = """SELECT data FROM runs WHERE id IN (
                       SELECT id FROM runs WHERE board = ? AND look <= ? ORDER BY id DESC LIMIT ?)
                   ORDER BY id DESC"""
        rows = self.sql.execute(query, (board, looks, limit))
        return [msgspec.json.decode(data, type=shape) for (data,) in rows]

    def last_good_run(self, board: int) -> float | None:
        """When the team's last full run without a failure ended."""
        query = "SELECT max(finished) FROM runs WHERE board = ? AND ok AND NOT look"
        finished: float | None = self.sql.execute(query, (board,)).fetchone()[0]
        return finished


@contextmanager
def open_store(path: str) -> Iterator[Store]:
    """Creates the file where there is none. Its faults, at any point, become a StoreError."""
    try:
        with closing(schema.connect(Path(path))) as connection:
            yield Store(connection)
    except STORE_FAULTS as error:
        raise schema.explain(error, Path(path)) from None
