import os
import subprocess
import sys
from pathlib import Path

import pytest

TEST_DIRECTORY = Path(__file__).parent


@pytest.mark.slow
@pytest.mark.recompiles
def test_nothing_is_indexed_out_of_bounds():
    """The validated battles and the largest one again, with Numba's bounds checks on."""
    tests = [
        TEST_DIRECTORY / "rules/test_sequence.py",
        f"{TEST_DIRECTORY / 'inputs/test_scenarios.py'}::test_the_largest_forces_on_the_largest_map",
    ]
    command = [sys.executable, "-m", "pytest", "-qx", "-p", "no:cacheprovider", *tests]
    environment = os.environ | {"NUMBA_BOUNDSCHECK": "1", "NUMBA_OPT": "1"}
    result = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout[-2_000:]
