"""The files of the compile cache. Each is written atomically, and may be deleted at any time."""

import hashlib
import os
import time
import uuid
from contextlib import AbstractContextManager, nullcontext, suppress
from pathlib import Path

import numba
from numba.misc.appdirs import user_cache_dir
lazy from filelock import FileLock

SUFFIX = ".kernel"
CHECKSUM_SIZE = hashlib.sha256().digest_size
MAX_UNUSED_SECONDS = 30 * 24 * 3600
MAX_TOTAL_BYTES = 256 * 2**20
LOCK_TIMEOUT_SECONDS = 600  # the process that holds a lock may be suspended


def list_cache_directories() -> list[Path]:
    """Return the directories in order of preference. An entry is written to the first that is writable."""
    if numba.config.CACHE_DIR:
        return [Path(numba.config.CACHE_DIR, "simcc")]
    return [Path(__file__).parents[2] / "__pycache__" / "kernels", Path(user_cache_dir("simcc", appauthor=False))]


def read_entry(name: str) -> bytes | None:
    """Return the payload stored under `name`, or None if it is missing or corrupt."""
    for directory in list_cache_directories():
        path = directory / f"{name}{SUFFIX}"
        with suppress(OSError):
            content = path.read_bytes()
            if content[:CHECKSUM_SIZE] == _compute_checksum(name, payload := content[CHECKSUM_SIZE:]):
                with suppress(OSError):
                    os.utime(path)  # the modification time records the last use
                return payload
    return None


def write_entry(name: str, payload: bytes) -> None:
    """Store `payload` under `name` and prune the directory. Nothing is stored if no directory is writable."""
    for directory in list_cache_directories():
        with suppress(OSError):
            directory.mkdir(parents=True, exist_ok=True)
            temporary_path = directory / f"{uuid.uuid4().hex}{SUFFIX}"  # pruned like an entry if it is left behind
            temporary_path.write_bytes(_compute_checksum(name, payload) + payload)
            temporary_path.replace(directory / f"{name}{SUFFIX}")
            prune_entries(directory)
            return


def acquire_entry_lock(name: str) -> AbstractContextManager[object]:
    """Wait until no other process is compiling `name`. The lock only saves work, so failing to get it is no error."""
    directory = list_cache_directories()[0] / "locks"
    with suppress(OSError):
        prune_entries(directory)
        return FileLock(directory / f"{name}{SUFFIX}").acquire(LOCK_TIMEOUT_SECONDS)
    return nullcontext()


def prune_entries(directory: Path) -> None:
    """Delete entries unused for `MAX_UNUSED_SECONDS`, and the least recently used ones beyond `MAX_TOTAL_BYTES`.

    The criterion is use and not the key, because another installed version may share the directory.
    """
    entries = []
    for path in directory.glob(f"*{SUFFIX}"):
        with suppress(OSError):  # another process has deleted it
            status = path.stat()
            entries.append((status.st_mtime, status.st_size, path))
    total_bytes = 0
    for last_use, size, path in sorted(entries, reverse=True):
        total_bytes += size
        if total_bytes > MAX_TOTAL_BYTES or time.time() - last_use > MAX_UNUSED_SECONDS:
            with suppress(OSError):
                path.unlink()


def _compute_checksum(name: str, payload: bytes) -> bytes:
    return hashlib.sha256(name.encode() + payload).digest()
