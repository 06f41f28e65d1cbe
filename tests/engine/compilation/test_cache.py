"""The compile cache, used by separate processes as it is in practice."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numba
import pytest
from filelock import FileLock

import simcc
from simcc.engine.compilation.jit import compile_kernel, compile_rule

HELPERS = """
from simcc.engine.compilation.jit import inlined

@inlined
def add_modifier(roll):
    return roll + 1
"""
RULES = """
from enum import IntEnum
from typing import NamedTuple
import numpy as np
import helpers
from simcc.engine.compilation.jit import compile_kernel, compile_rule

BONUS = 10
UNIT = np.dtype([("attack", np.int64), ("defence", np.int64)])

class Result(IntEnum):
    HIT = 100

class Shot(NamedTuple):
    roll: int
    cover: int

@compile_rule
def resolve_shot(shot):
    return helpers.add_modifier(shot.roll) * 1 + BONUS + Result.HIT

@compile_kernel
def play_shot(shot, units):
    return resolve_shot(shot) + units[0]["attack"]
"""
SCRIPT = """
import pathlib, numpy, rules
from numba.core.event import install_recorder
{after_import}
with install_recorder("numba:compile") as recorder:
    print(rules.play_shot(rules.Shot(2, 5), numpy.array([(1000, 2000)], rules.UNIT)), bool(recorder.buffer))
"""


class Project:
    def __init__(self, directory):
        self.directory = directory
        (directory / "helpers.py").write_text(HELPERS)
        (directory / "rules.py").write_text(RULES)

    def replace_text(self, file_name, old, new):
        path = self.directory / file_name
        assert old in path.read_text()
        path.write_text(path.read_text().replace(old, new))

    def run_kernel(self, after_import="", **variables):
        """Return the kernel's result in a new process, and whether that process compiled."""
        environment = os.environ | {
            "PYTHONPATH": str(Path(simcc.__file__).parents[1]),
            "NUMBA_CACHE_DIR": str(self.directory / "cache"),
            "NUMBA_BOUNDSCHECK": "0",
            **variables,
        }
        command = [sys.executable, "-B", "-c", SCRIPT.format(after_import=after_import)]
        result, has_compiled = subprocess.check_output(command, cwd=self.directory, env=environment).split()
        return int(result), has_compiled == b"True"


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


@pytest.mark.slow
def test_each_code_edit_recompiles_and_a_comment_edit_does_not(project):
    assert project.run_kernel() == (1113, True)
    project.replace_text("rules.py", "import helpers\n", "import helpers  # a comment\n\n\n")
    project.replace_text("rules.py", "(shot, units):\n", '(shot, units):\n    """A docstring."""\n')
    assert project.run_kernel() == (1113, False)
    for file_name, old, new, expected in [
        ("rules.py", "* 1", "* 2", 1116),
        ("rules.py", "BONUS = 10", "BONUS = 20", 1126),
        ("helpers.py", "roll + 1", "roll + 2", 1128),
        ("rules.py", "HIT = 100", "HIT = 200", 1228),
        ("rules.py", '("attack", np.int64), ("defence"', '("defence", np.int64), ("attack"', 2228),
        ("rules.py", "roll: int\n    cover", "cover: int\n    roll", 2234),
    ]:
        project.replace_text(file_name, old, new)
        assert project.run_kernel() == (expected, True), new
    assert project.run_kernel(NUMBA_BOUNDSCHECK="1") == (2234, True)


@pytest.mark.slow
def test_a_file_edited_between_import_and_compilation_does_not_poison_the_cache(project):
    edit = "path = pathlib.Path('helpers.py'); path.write_text(path.read_text().replace('+ 1', '+ 5'))"
    assert project.run_kernel(after_import=edit) == (1113, True)
    assert project.run_kernel() == (1117, True)


@pytest.mark.slow
def test_processes_that_start_together_compile_once(project):
    with ThreadPoolExecutor(2) as pool:
        assert sorted(pool.map(lambda _: project.run_kernel(), range(2))) == [(1113, False), (1113, True)]


@pytest.fixture
def cache_directory(tmp_path, monkeypatch):
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))
    return tmp_path / "simcc"


def double_roll(roll):
    return 2 * roll


@pytest.mark.parametrize("corrupt", [lambda data: b"", lambda data: data[:-9], lambda data: data[:-9] + bytes(9)])
def test_a_corrupt_entry_is_recompiled_and_replaced(cache_directory, corrupt):
    compile_kernel(double_roll)(3)
    [path] = cache_directory.glob("*.kernel")
    path.write_bytes(corrupt(path.read_bytes()))
    for expected_hit_count in (0, 1):
        kernel = compile_kernel(double_roll)
        assert kernel(3) == 6
        assert kernel.stats.cache_hits.total() == expected_hit_count


def test_a_failed_compilation_releases_its_lock(cache_directory):
    kernel = compile_kernel(lambda roll: roll.missing)
    with pytest.raises(numba.TypingError):
        kernel(3)
    [lock_path] = (cache_directory / "locks").iterdir()
    with FileLock(lock_path, blocking=False) as lock:
        assert lock.is_locked


def test_kernels_run_if_the_cache_directory_cannot_be_created(cache_directory):
    cache_directory.write_text("a file")
    assert compile_kernel(double_roll)(3) == 6


def test_a_rule_changed_in_memory_after_compilation_is_not_saved(cache_directory):
    bonus = 1
    add_bonus = compile_rule(lambda roll: roll + bonus)
    compile_kernel(lambda roll: add_bonus(roll))(3)
    bonus = 2
    with pytest.warns(RuntimeWarning, match="Restart Python"):
        compile_kernel(lambda roll: 2 * add_bonus(roll))(3)
    assert len([*cache_directory.glob("*.kernel")]) == 1
