"""`--plot`, `--out` and `--overwrite`, in every command that has them."""

import inspect
import pkgutil

import pandas as pd
import pytest

from simcc.cli import find_commands
from simcc.games import load_built_in_games

PLOT_COMMANDS = [
    ("odds", "afv.bog", "bog=4"),
    ("map", "border"),
    ("replay", "aam.battle", "a=Tiger I", "b=2x T-34"),
    ("battle", "Tiger I", "M4 Sherman"),
    ("balance",),
    ("price",),
    ("pointbuy",),
    ("tilt", "crossroads"),
    ("supply",),
    ("calibres",),
    ("delays",),
]


def assert_rejected_before_output(result, path):
    assert (result.exit_code, result.stdout) == (2, "")
    assert str(path) in result.stderr
    assert "--overwrite" in result.stderr


def test_every_command_that_writes_files_has_overwrite():
    for name, reference in find_commands(load_built_in_games().values()).items():
        parameters = inspect.signature(pkgutil.resolve_name(reference)).parameters.keys()
        assert ("overwrite" in parameters) == bool(parameters & {"plot", "out"}), name


@pytest.mark.parametrize("arguments", PLOT_COMMANDS, ids=lambda arguments: arguments[0])
def test_plot_rejects_a_users_file_before_any_work(cli, tmp_path, arguments):
    path = tmp_path / "scan.png"
    path.write_text("mine")
    assert_rejected_before_output(cli(*arguments, "--plot", path), path)
    assert path.read_text() == "mine"


def test_plot_replaces_unedited_output_and_needs_overwrite_for_edited_output(cli, tmp_path):
    path = tmp_path / "bog.svg"
    for bog_number in (3, 4):
        cli("odds", "afv.bog", f"bog={bog_number}", "--plot", path)
        assert f"bog {bog_number}" in path.read_text()
    path.write_text("edited")
    assert_rejected_before_output(cli("odds", "afv.bog", "bog=5", "--plot", path), path)
    cli("odds", "afv.bog", "bog=5", "--plot", path, "--overwrite")
    assert "bog 5" in path.read_text()


@pytest.mark.parametrize("command", ["balance", "price", "delays", "units"])
def test_out_rejects_a_users_file_before_any_work(cli, tmp_path, command):
    path = tmp_path / "sheet.csv"
    path.write_text("mine")
    assert_rejected_before_output(cli(command, "--out", path), path)
    assert path.read_text() == "mine"


@pytest.mark.parametrize(("command", "input_option"), [("delays", ()), ("units", ("--units",))])
def test_a_sheet_needs_overwrite_and_never_replaces_the_input(cli, tmp_path, command, input_option):
    path = tmp_path / "sheet.csv"
    assert cli(command, "--out", path).exit_code == 0
    assert_rejected_before_output(cli(command, "--out", path), path)
    path.write_text("edited")
    assert cli(command, "--out", path, "--overwrite").exit_code == 0
    assert len(pd.read_csv(path)) > 1
    result = cli(command, *input_option, path, "--out", path, "--overwrite")
    assert result.exit_code == 2
    assert "is an input file" in result.stderr
