"""Running `simcc` as a subprocess, in a temporary directory and with an empty compile cache."""

import contextlib
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.baselines import measure_min_seconds

SIMCC = (sys.executable, "-m", "simcc")


@contextlib.contextmanager
def use_empty_cache():
    with tempfile.TemporaryDirectory() as directory, contextlib.chdir(directory):
        os.environ |= {"NUMBA_CACHE_DIR": str(Path(directory, "kernels")), "PYTHONPATH": str(Path(__file__).parents[1])}
        yield


def time_command(*arguments, program=SIMCC, repeats=1, status=0):
    def run():
        completed = subprocess.run([*program, *map(str, arguments)], capture_output=True, text=True)
        if completed.returncode != status:
            raise RuntimeError(f"{arguments} ended with {completed.returncode}: {completed.stderr}")

    return measure_min_seconds(run, repeats)
