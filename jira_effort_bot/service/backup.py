"""Copying the store. An earlier backup is replaced only by a whole, sound one."""

import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from jira_effort_bot.errors import InputError
from jira_effort_bot.store.database import open_store
from jira_effort_bot.store.schema import APPLICATION_ID, StoreError


def back_up(store: Path, target: Path) -> None:
    if not store.exists():
        raise InputError(f"There is no store at {store} yet. The first run makes it.")
    if not target.parent.is_dir():
        raise InputError(f"There is no folder {target.parent}. Make it first.")
    if target.exists() and (target.samefile(store) or not _is_store(target)):
        raise InputError(f"{target} exists, and is no earlier backup. Name another file.")
    with (
        open_store(str(store)) as source,
        tempfile.TemporaryDirectory(dir=target.parent, prefix=f".{target.name}.") as folder,
    ):
        draft = Path(folder, target.name)
        draft.touch(0o600)
        with closing(sqlite3.connect(draft)) as copy:
            try:
                source.sql.backup(copy)
            except sqlite3.OperationalError as error:
                raise StoreError(f"Cannot write {target}: {error}. Check the disk.") from None
            if copy.execute("PRAGMA quick_check").fetchone() != ("ok",):
                raise sqlite3.DatabaseError("it fails SQLite's own check")
        draft.replace(target)


def _is_store(path: Path) -> bool:
    with path.open("rb") as file:
        return int.from_bytes(file.read(72)[68:]) == APPLICATION_ID
