import pytest

from simcc import games
from tests.support.skill_game import make_skill_game


@pytest.fixture
def skill_game(tmp_path, monkeypatch):
    monkeypatch.setattr(games, "_added_models", games.get_added_models())
    return make_skill_game(tmp_path / "weights.toml")
