import numpy as np
import pytest

from tests.support.afv.scripted_game import MAP, SCENARIO, ScriptedGame


@pytest.fixture
def wrapping_arithmetic():
    """The random streams rely on integer overflow, of which NumPy warns when they run as plain Python."""
    with np.errstate(over="ignore"):
        yield


@pytest.fixture
def create_game(tmp_path, monkeypatch, wrapping_arithmetic):
    """A function that returns a new `ScriptedGame`. `map_lines` are appended to its map file."""

    def create_scripted_game(map_lines=""):
        (tmp_path / "field.toml").write_text(f"{MAP}\n{map_lines}")
        (tmp_path / "scenario.toml").write_text(SCENARIO)
        return ScriptedGame(str(tmp_path / "scenario.toml"), monkeypatch)

    return create_scripted_game


@pytest.fixture
def game(create_game):
    return create_game()
