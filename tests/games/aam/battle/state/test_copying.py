import numba
import numpy as np
import pytest

from simcc.engine.model import Job
from simcc.games.aam.battle.map_tables import MAX_HEXES, MAX_UNITS
from simcc.games.aam.battle.model import BATTLE
from simcc.games.aam.battle.rules.sequence import play_turns
from simcc.games.aam.battle.state import BATTLE_STATE
from simcc.games.aam.battle.state.copying import copy_game, resample_hidden_state
from simcc.games.aam.battle.state.game import GAME_STATE
from simcc.games.aam.modifiers import MAX_AURAS
from simcc.study.sweep import parse_grid


def make_filled_game(byte):
    return np.frombuffer(bytearray([byte]) * GAME_STATE.itemsize, GAME_STATE)


def play_two_turns():
    """Return a battle state that the turn limit stopped, with that limit lifted, and its hex tables."""
    inputs = BATTLE.prepare(parse_grid(BATTLE, {"a": "Tiger I + Mauser", "b": "2x T-34 + 2x PPSh", "turn_limit": 2}))
    states = np.zeros(1, BATTLE_STATE)
    BATTLE.play_with_state(Job(BATTLE.name, inputs, 1, 0, 1), states)
    states[0].game.rules.turn_limit = 30
    return states, inputs.tables["hexes"][0]


def test_copy_covers_every_field():
    source, target = make_filled_game(1), make_filled_game(0)
    source["hex_count"], source["sides"]["piece_count"] = MAX_HEXES, MAX_UNITS
    source["smoke_count"], source["sides"]["aura_count"] = 2 * MAX_UNITS, MAX_AURAS
    copy_game(source[0], target[0])
    assert source == target


@pytest.mark.slow
def test_compiled_copy_of_a_small_battle_writes_under_five_kilobytes():
    states, _ = play_two_turns()
    compiled_copy = numba.njit(lambda source, target: copy_game(source[0].game, target[0]))
    zeros, ones = make_filled_game(0), make_filled_game(255)
    zeros["tables"]["checksum"] = ones["tables"]["checksum"] = states["game"]["tables"]["checksum"]
    compiled_copy(states, zeros)
    compiled_copy(states, ones)
    written_count = np.count_nonzero(zeros.view(np.uint8) == ones.view(np.uint8))
    assert 1_000 < written_count < 5_120


def test_copy_continues_like_its_source():
    source, hexes = play_two_turns()
    target = np.zeros(1, BATTLE_STATE)
    target["players"] = source["players"]
    copy_game(source[0].game, target[0].game)
    with np.errstate(over="ignore"):
        assert play_turns(source[0], hexes) == play_turns(target[0], hexes)
    assert source[0].game.turn > 2
    assert source[0].game.shot_count == target[0].game.shot_count
    assert (source["game"]["sides"]["dice_rng"] == target["game"]["sides"]["dice_rng"]).all()


def test_resampling_changes_only_the_dice():
    states, _ = play_two_turns()
    original = states["game"].copy()
    with np.errstate(over="ignore"):
        resample_hidden_state(states[0].game, states[0].players[0].policy_rng)
    dice_rngs = states["game"]["sides"]["dice_rng"]
    assert (dice_rngs != original["sides"]["dice_rng"]).all()
    dice_rngs[:] = original["sides"]["dice_rng"]
    assert states["game"] == original
