import re
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from simcc.engine.battle import search
from simcc.engine.model import Job
from simcc.games.afv.battle.kernel import play_on_map
from simcc.games.afv.battle.model import BATTLE
from simcc.games.afv.battle.players.dispatch import choose_order
from simcc.games.afv.battle.state.player import WEIGHTS
from simcc.study.sweep import parse_grid
from tests.support.afv.log_validator import TEST_SCENARIOS, validate_battles

FORCES = {"a": "2x Tiger I + Panzer IV", "b": "4x M4 Sherman"}
NAMES = [weight.name for weight in WEIGHTS.weights]


def play_trials(**changes):
    return BATTLE.play(Job(BATTLE.name, BATTLE.prepare(parse_grid(BATTLE, FORCES | changes, None)), 1, 0, 48))


def test_the_players_read_every_weight():
    directory = Path(choose_order.__code__.co_filename).parent
    files = [*directory.glob("*.py"), directory.parent / "search.py", Path(search.__file__)]
    source = "".join(file.read_text(encoding="utf-8") for file in files)
    assert set(re.findall(r'weights(?:\.|\[")(\w+)', source)) >= set(NAMES)


def test_a_preset_equals_its_weights_set_one_by_one():
    overrides = {f"a_weight_{name}": value for name, value in WEIGHTS.presets["aggressive"].items()}
    np.testing.assert_array_equal(play_trials(a_tactics="aggressive"), play_trials(**overrides))
    assert not np.array_equal(play_trials(a_tactics="aggressive"), play_trials(b_tactics="aggressive"))


@pytest.mark.parametrize("name", ["a_weight_caution", "b_weight_break_share", "a_weight_setup_vehicle_view"])
def test_a_swept_weight_changes_the_outcomes_without_recompiling(name):
    low, high = play_trials(**{name: "0.1,1"})
    assert not np.array_equal(low, high)
    np.testing.assert_array_equal(high, play_trials(**{name: 1})[0])
    assert len(play_on_map.signatures) == 1


@pytest.mark.slow
@settings(max_examples=12)
@given(st.lists(st.sampled_from(["low", "default", "high"]), min_size=len(NAMES), max_size=len(NAMES)))
def test_battles_are_legal_with_weights_at_their_limits(limits):
    weights = {
        f"{side}_weight_{weight.name}": getattr(weight, limit)
        for side, side_limits in (("a", limits), ("b", limits[::-1]))
        for weight, limit in zip(WEIGHTS.weights, side_limits, strict=True)
    } | {"a_weight_search_rollouts": 0, "b_weight_search_rollouts": 0}
    assert len([*validate_battles(2, scenario=str(TEST_SCENARIOS / "landing.toml"), **weights)]) == 2
