"""Job results in an SQLite file, which provides atomic commits and a lock that is released when its process exits."""

import json
import sqlite3
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simcc.engine.errors import UserError

COMMIT_INTERVAL_SECONDS = 0.5
LOCK_TIMEOUT_SECONDS = 0.2
SCHEMA = (
    "CREATE TABLE IF NOT EXISTS facts (name TEXT PRIMARY KEY, value TEXT)",  # the metadata
    "CREATE TABLE IF NOT EXISTS jobs (key BLOB PRIMARY KEY, type TEXT, shape TEXT, data BLOB)",
)


class JobStore:
    """Holds an exclusive lock on its file. After a crash, the file contains everything up to the last `commit`."""

    def __init__(self, path: Path) -> None:
        self.path, self.next_commit_time = path, 0.0
        with self._translate_errors():
            self.connection = sqlite3.connect(path, timeout=LOCK_TIMEOUT_SECONDS)
            try:
                for statement in ("PRAGMA locking_mode = EXCLUSIVE", "BEGIN EXCLUSIVE", *SCHEMA, "COMMIT"):
                    self.connection.execute(statement)
            except BaseException:
                self.connection.close()
                raise

    def get_metadata(self, name: str, default: Any = None) -> Any:
        row = self._execute("SELECT value FROM facts WHERE name = ?", name)
        return default if row is None else json.loads(row[0])

    def set_metadata(self, name: str, value: Any) -> None:
        self._execute("INSERT OR REPLACE INTO facts VALUES (?, ?)", name, json.dumps(value))

    def has_result(self, key: bytes) -> bool:
        return self._execute("SELECT 1 FROM jobs WHERE key = ?", key) is not None

    def is_empty(self) -> bool:
        return self._execute("SELECT 1 FROM jobs LIMIT 1") is None

    def get_result(self, key: bytes) -> NDArray[Any]:
        dtype, shape, data = self._execute("SELECT type, shape, data FROM jobs WHERE key = ?", key)
        with self._translate_errors():
            return np.frombuffer(zlib.decompress(data), dtype).reshape(json.loads(shape))

    def add_result(self, key: bytes, result: NDArray[Any]) -> None:
        row = key, result.dtype.str, json.dumps(result.shape), zlib.compress(result.tobytes(), 1)
        self._execute("INSERT OR REPLACE INTO jobs VALUES (?, ?, ?, ?)", *row)
        if time.monotonic() >= self.next_commit_time:
            self.commit()

    def clear(self) -> None:
        self._execute("DELETE FROM jobs")
        self._execute("DELETE FROM facts")

    def commit(self) -> None:
        with self._translate_errors():
            self.connection.commit()
        self.next_commit_time = time.monotonic() + COMMIT_INTERVAL_SECONDS

    def close(self) -> None:
        with suppress(sqlite3.Error):  # a full disk has already raised its own error
            self.connection.commit()
        self.connection.close()

    def _execute(self, statement: str, *values: Any) -> Any:
        """Execute `statement`, and return its first row or None."""
        with self._translate_errors():
            return self.connection.execute(statement, values).fetchone()

    @contextmanager
    def _translate_errors(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.OperationalError as error:
            if error.sqlite_errorname == "SQLITE_BUSY":
                raise UserError(
                    f"Another run is using {self.path.parent}. Wait for it to finish, or give --out another directory."
                ) from None
            raise UserError(
                f"Cannot save work in {self.path}: {error}. Free some disk space, then repeat the command to resume."
            ) from None
        except (sqlite3.DatabaseError, zlib.error) as error:
            raise UserError(f"{self.path} is damaged ({error}). Delete it to recompute its jobs.") from None
