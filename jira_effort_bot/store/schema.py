"""Opening the file: its owner, its version and its migrations."""

import os
import sqlite3
from contextlib import closing
from pathlib import Path

from jira_effort_bot.errors import BotError

APPLICATION_ID = 0x4A454642
# Each entry takes the store one version further. A released entry is never changed.
MIGRATIONS = (
    (
        "CREATE TABLE tickets (board INTEGER, id INTEGER, key TEXT, data BLOB NOT NULL,"
        " UNIQUE (board, id))",
        "CREATE INDEX tickets_by_key ON tickets (key)",
        "CREATE TABLE items (board INTEGER, kind TEXT, id INTEGER, data BLOB NOT NULL,"
        " UNIQUE (board, kind, id))",
        "CREATE TABLE runs (id INTEGER PRIMARY KEY, board INTEGER NOT NULL,"
        " finished REAL NOT NULL, look INTEGER NOT NULL, ok INTEGER NOT NULL, data BLOB NOT NULL)",
        "CREATE INDEX runs_by_board ON runs (board, look, id)",
    ),
)


class StoreError(BotError):
    """The store cannot be used. No team can run."""


def connect(path: Path) -> sqlite3.Connection:
    if not path.exists():
        # SQLite gives its journal the same permissions.
        os.close(os.open(path, os.O_CREAT | os.O_WRONLY, 0o600))
    connection = sqlite3.connect(path, timeout=60)
    try:
        if _version(connection, path) < len(MIGRATIONS):
            _migrate(connection, path)
    except BaseException:
        connection.close()
        raise
    return connection


def verify(path: Path) -> None:
    """Raises StoreError for an existing file that a run could not read. It changes nothing."""
    try:
        with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", 60, uri=True)) as sql:
            _version(sql, path)
            if sql.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
                raise sqlite3.DatabaseError("its pages are inconsistent")
    except sqlite3.DatabaseError as error:
        # A killed run leaves a journal, which only a writer may roll back.
        if getattr(error, "sqlite_errorname", "") != "SQLITE_READONLY_ROLLBACK":
            raise explain(error, path) from None


def explain(error: Exception, path: Path) -> StoreError:
    name = getattr(error, "sqlite_errorname", "")
    if name.startswith(("SQLITE_FULL", "SQLITE_IOERR")):
        return StoreError(f"Cannot write {path}: {error}. Free some disk space; nothing is lost.")
    if name.startswith(("SQLITE_READONLY", "SQLITE_CANTOPEN", "SQLITE_BUSY", "SQLITE_PERM")):
        return StoreError(
            f"Cannot use {path}: {error}. The bot must be able to write the file and its folder, "
            "and no other program may hold it."
        )
    return StoreError(
        f"{path} is damaged ({error}), and was left as it is. Restore a backup, or move the file "
        "away: the next run then rebuilds it from Jira."
    )


def _version(connection: sqlite3.Connection, path: Path) -> int:
    application, version, tables = connection.execute(
        "SELECT *, (SELECT count(*) FROM sqlite_master)"
        " FROM pragma_application_id, pragma_user_version"
    ).fetchone()
    if tables and application != APPLICATION_ID:
        raise StoreError(f"{path} is another program's database. Set `store` to a new file.")
    if version > len(MIGRATIONS):
        raise StoreError(
            f"{path} was written by a newer jira-effort-bot (store version {version}), and was "
            "left as it is. Upgrade, or restore a backup."
        )
    return int(version)


def _migrate(connection: sqlite3.Connection, path: Path) -> None:
    with connection:
        connection.execute("BEGIN IMMEDIATE")
        for statements in MIGRATIONS[_version(connection, path) :]:
            for statement in statements:
                connection.execute(statement)
        connection.execute(f"PRAGMA application_id = {APPLICATION_ID}")
        connection.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")
