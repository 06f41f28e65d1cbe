import numpy as np
import pytest

import simcc
from simcc.engine.model import Job
from simcc.games.aam.battle import search
from simcc.games.aam.battle.kernel import BattleTables, play_battles
from simcc.games.aam.battle.model import BATTLE
from simcc.games.aam.battle.state import BATTLE_STATE
from simcc.games.aam.campaign.model import OPERATION
from simcc.games.aam.units import load_roster
from simcc.study.sweep import parse_grid
from tests.support.aam.recorded_battles import RecordedBattles

FORCES = {"a": "2x Panzer IV Ausf. E + 4x Mauser", "b": "2x Panzer IV Ausf. E + 4x Mauser"}
SHALLOW_SEARCH = {"a_tactics": "expert", "a_weight_search_rollouts": 4}


def play_trials(model, settings, stop):
    return model.play(Job(model.name, model.prepare(parse_grid(model, settings)), 1, 0, stop))[0]


@pytest.mark.parametrize(("model", "side", "settings"), [(BATTLE, "a", FORCES), (OPERATION, "attacker", {})])
def test_a_search_changes_a_trial_only_by_deviating(model, side, settings):
    searching = settings | {f"{side}_tactics": "expert", f"{side}_weight_search_rollouts": 2}
    expected = play_trials(model, settings, 8)
    np.testing.assert_array_equal(play_trials(model, searching | {f"{side}_weight_search_min_gain": 1}, 8), expected)
    assert not np.array_equal(play_trials(model, searching, 8), expected)


@pytest.mark.slow
def test_a_search_does_not_see_the_dice(monkeypatch):
    """The first decision is searched as plain Python, with the battle's dice streams set to each of two states."""
    settings = {"a": "Panzer IV Ausf. E", "b": "2x Mauser", "objective_turn": 1, "points_turn": 1, "turn_limit": 3}
    inputs = BATTLE.prepare(parse_grid(BATTLE, settings | {"a_weight_search_rollouts": 2, "map": "steppe"}))
    play_rollout, search_step, samples = search.play_rollout, search.search_step, []

    def record_rollout(context, candidate, world):
        value = play_rollout(context, candidate, world)
        samples[-1].append((value, context[0].game.sides["dice_rng"].tobytes()))
        return value

    def search_twice(battle, hexes, step):
        for word in (1, 2) if not samples else ():
            samples.append([])
            battle.game.sides["dice_rng"][:] = word
            search_step(battle, hexes, step)
        return 0

    monkeypatch.setattr(search, "play_rollout", record_rollout)
    monkeypatch.setattr(search, "search_step", search_twice)
    outcomes = np.zeros((1, 1, len(BATTLE.outcomes)), np.int32)
    with np.errstate(over="ignore"):
        play_battles.py_func(np.zeros(1, BATTLE_STATE), inputs.rows, BattleTables(**inputs.tables), 1, 0, outcomes)
    assert samples[0] == samples[1]
    assert len(set(samples[0])) > 1


def test_searched_battles_are_legal():
    force = load_roster().parse_force(FORCES["a"])
    battles = RecordedBattles([force, force], **SHALLOW_SEARCH)
    counts = [battles.make_validator(trial).validate_log(battles.play(trial)[1]) for trial in range(4)]
    assert sum(count["search"] for count in counts)


def test_the_search_corrects_a_default_that_is_too_cautious():
    table = simcc.odds("aam.battle", a_weight_search_rollouts=[0, 8], a_weight_caution=5, trials=64, **FORCES)
    assert table["a_wins"][1] > table["a_wins"][0] + 0.1


def test_a_replay_marks_each_disagreement():
    assert "  a's search prefers " in str(simcc.replay("aam.battle", **FORCES, **SHALLOW_SEARCH))
