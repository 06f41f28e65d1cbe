import subprocess
import sys

import pytest
from typer.main import get_command

from simcc.cli import build_application, find_commands
from simcc.games import load_built_in_games


@pytest.mark.parametrize("command", find_commands(load_built_in_games().values()))
def test_every_help_has_an_example(cli, command):
    assert f"simcc {command}" in cli(command, "--help").stdout.partition("Example")[2]


def test_help_imports_no_numerical_library():
    command = [sys.executable, "-X", "importtime", "-m", "simcc", "--help"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "odds" in result.stdout
    assert not {line.split("|")[-1].strip() for line in result.stderr.splitlines()} & {"numba", "pandas", "numpy"}


def test_units_given_twice_is_an_error_in_every_command(cli):
    commands = get_command(build_application()).commands
    names = [name for name, command in commands.items() if any("--units" in each.opts for each in command.params)]
    assert {"price", "compare", "run", "report"} <= set(names)
    for name in names:
        result = cli(name, "--units", "old.csv", "--units=new.csv")
        assert (result.exit_code, "--units is given twice" in result.stderr) == (2, True), name
