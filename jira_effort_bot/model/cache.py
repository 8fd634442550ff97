"""Costly arrays, each kept with a digest of what it was made from."""

import io
import zipfile
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Arrays = dict[str, Array]


class Cache:
    """An entry is used only if its digest matches, so no answer depends on what is in here."""

    def __init__(self, saved: bytes | None = None) -> None:
        self._entries: dict[str, Arrays] = {}
        try:
            with np.lib.npyio.NpzFile(io.BytesIO(saved or b""), allow_pickle=False) as file:
                for path in file.files:
                    name, _, field = path.partition("/")
                    self._entries.setdefault(name, {})[field] = file[path]
        except (zipfile.BadZipFile, ValueError, OSError, EOFError, RuntimeError):
            self._entries = {}

    def get(self, name: str, digest: bytes) -> Arrays | None:
        entry = self._entries.get(name, {})
        if "digest" not in entry or entry["digest"].tobytes() != digest:
            return None
        return {field: array for field, array in entry.items() if field != "digest"}

    def put(self, name: str, digest: bytes, arrays: Arrays) -> Arrays:
        self._entries[name] = {**arrays, "digest": np.frombuffer(digest, np.uint8)}
        return arrays

    def fetch(self, name: str, digest: bytes, make: Callable[[], Arrays]) -> Arrays:
        return self.get(name, digest) or self.put(name, digest, make())

    def keep(self, names: set[str]) -> None:
        self._entries = {name: entry for name, entry in self._entries.items() if name in names}

    def dump(self) -> bytes:
        arrays = {
            f"{name}/{field}": array
            for name, entry in sorted(self._entries.items())
            for field, array in entry.items()
        }
        file = io.BytesIO()
        np.savez(file, allow_pickle=False, **arrays)
        return file.getvalue()
