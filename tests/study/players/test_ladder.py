import pytest
from scipy.special import expit

import simcc
from tests.support.synthetic_game import build_roster


def test_each_level_plays_the_next_and_each_style_plays_the_default(skill_game):
    table = simcc.players(game=skill_game, units=build_roster(), battles=8_000, expert_battles=2_000)
    assert table[["player", "opponent", "battles"]].to_numpy().tolist() == [
        ["expert", "balanced", 2_000],
        ["balanced", "novice", 8_000],
        ["bold", "balanced", 8_000],
    ]
    assert list(table["score"]) == pytest.approx(expit([1.0, 0.5, -0.3]), abs=0.02)
    verdicts = [text.partition(":")[0] for text in table.attrs["verdicts"]]
    assert verdicts == ["expert beats balanced", "balanced beats novice", "bold loses to balanced"]


def test_a_sweep_adds_rows_and_expert_can_be_omitted(skill_game):
    table = simcc.players(game=skill_game, units=build_roster(), battles=40, expert_battles=0, terrain="open,fog")
    assert list(table["terrain"]) == ["open", "fog"] * 2
    assert "expert" not in set(table["player"])


@pytest.mark.parametrize(
    ("options", "message"),
    [({"a_tactics": "bold"}, "a_tactics cannot be set"), ({"expert_battles": 3}, "0, or at least 40")],
)
def test_invalid_options_are_rejected(skill_game, options, message):
    with pytest.raises(simcc.UserError, match=message):
        simcc.players(game=skill_game, units=build_roster(), **options)
