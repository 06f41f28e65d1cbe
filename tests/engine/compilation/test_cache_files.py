import os
import time

import pytest

from simcc.engine.compilation import cache_files
from simcc.engine.compilation.cache_files import MAX_UNUSED_SECONDS, read_entry, write_entry


@pytest.fixture(autouse=True)
def directories(tmp_path, monkeypatch):
    paths = [tmp_path / "package", tmp_path / "user"]
    monkeypatch.setattr(cache_files, "list_cache_directories", lambda: paths)
    return paths


def set_age(path, seconds):
    os.utime(path, (time.time() - seconds,) * 2)


def test_only_entries_that_have_long_been_unused_are_pruned(directories):
    write_entry("unused", b"1")
    write_entry("used", b"2")
    (directories[0] / "notes.txt").write_text("not an entry")
    for path in directories[0].iterdir():
        set_age(path, MAX_UNUSED_SECONDS + 60)
    assert read_entry("used") == b"2"
    write_entry("new", b"3")
    assert sorted(path.stem for path in directories[0].iterdir()) == ["new", "notes", "used"]


def test_the_least_recently_used_entries_are_pruned_beyond_the_size_limit(directories, monkeypatch):
    monkeypatch.setattr(cache_files, "MAX_TOTAL_BYTES", 2_500)
    for name, age in [("recent", 10), ("oldest", 20), ("newest", 0)]:
        write_entry(name, bytes(1_000))
        set_age(directories[0] / f"{name}.kernel", age)
    assert sorted(path.stem for path in directories[0].iterdir()) == ["newest", "recent"]


def test_an_unwritable_directory_is_skipped(directories):
    directories[0].write_text("a file")
    write_entry("entry", b"1")
    assert read_entry("entry") == b"1"


def test_an_entry_is_not_accepted_under_another_name(directories):
    write_entry("first", b"1")
    (directories[0] / "first.kernel").rename(directories[0] / "second.kernel")
    assert read_entry("second") is None
