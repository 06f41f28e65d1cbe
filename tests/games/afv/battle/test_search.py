import numpy as np
import pytest

import simcc
from simcc.engine.model import Job
from simcc.games.afv.battle import search
from simcc.games.afv.battle.model import BATTLE
from simcc.games.afv.battle.rules.resampling import resample_hidden_state
from simcc.games.afv.battle.rules.sequence import start_next_turn
from simcc.games.afv.battle.state.event_log import Event
from simcc.study.sweep import parse_grid
from tests.support.afv.log_validator import validate_battles
from tests.support.afv.positions import LANDING, Position, create_rng

pytestmark = pytest.mark.usefixtures("wrapping_arithmetic")
ATTACK = {"a": "2x T-34/85 + SU-85", "b": "StuG III + Puma + 2x PaK 40", "scenario": "attack"}
GENERATED = {"a": "Panzer IV", "b": "M4 Sherman", "scenario": "random"}
SHALLOW_SEARCH = {"a_tactics": "expert", "a_weight_search_rollouts": 2, "a_weight_search_turns": 2}


def play_trials(settings, start=0, stop=8):
    return BATTLE.play(Job(BATTLE.name, BATTLE.prepare(parse_grid(BATTLE, settings, None)), 1, start, stop))[0]


def list_rollout_values(monkeypatch, settings, change_battle):
    """The values of the rollouts of one decision, played as plain Python after `change_battle(position, observer)`."""
    position, values, play_rollout = Position(settings, 0), [], search.play_rollout
    start_next_turn(position.battle, position.tables)
    observer = position.game.active_side
    weights = position.battle.players[observer].weights
    weights.search_rollouts, weights.search_turns, weights.search_candidates = 2, 1, 2
    weights.search_units = 1
    change_battle(position, observer)

    def record_rollout(*arguments):
        values.append(play_rollout(*arguments))
        return values[-1]

    with monkeypatch.context() as patch:
        patch.setattr(search, "play_rollout", record_rollout)
        search.search_order(position.battle, position.tables)
    return values


@pytest.mark.slow
@pytest.mark.parametrize("settings", [ATTACK, GENERATED])
def test_a_search_does_not_depend_on_the_opponents_secrets(monkeypatch, settings):
    def change_secrets(position, observer):
        resample_hidden_state(position.game, position.tables, observer, create_rng(7))
        opponent = position.battle.players[1 - observer]
        opponent.policy_rng[:], opponent.units["goal"], opponent.units["idle_until"] = create_rng(8), 5, 99

    def change_own_hand(position, observer):
        resample_hidden_state(position.game, position.tables, 1 - observer, create_rng(7))

    expected = list_rollout_values(monkeypatch, settings, lambda *_: None)
    assert len(set(expected)) > 1
    assert list_rollout_values(monkeypatch, settings, change_secrets) == expected
    assert list_rollout_values(monkeypatch, settings, change_own_hand) != expected


@pytest.mark.parametrize("settings", [ATTACK, LANDING, GENERATED])
def test_a_search_that_never_deviates_plays_the_default_battle(settings):
    expert_settings = settings | SHALLOW_SEARCH | {"a_weight_search_min_gain": 1}
    np.testing.assert_array_equal(play_trials(expert_settings), play_trials(settings))


@pytest.mark.parametrize("settings", [ATTACK, GENERATED])
def test_a_searched_trial_does_not_depend_on_the_trials_before_it(settings):
    outcomes = play_trials(settings | SHALLOW_SEARCH, 0, 4)
    np.testing.assert_array_equal(outcomes, [play_trials(settings | SHALLOW_SEARCH, k, k + 1)[0] for k in range(4)])
    assert not np.array_equal(outcomes, play_trials(settings, 0, 4))


@pytest.mark.parametrize("settings", [ATTACK, LANDING, GENERATED])
def test_searched_orders_are_legal(settings):
    both_sides = SHALLOW_SEARCH | {name.replace("a_", "b_", 1): value for name, value in SHALLOW_SEARCH.items()}
    assert all(each.event_counts[Event.SEARCHED_ORDER] for each in validate_battles(3, **settings, **both_sides))


@pytest.mark.slow
def test_the_search_finds_the_orders_that_a_passive_default_neglects():
    passive = {f"{side}_weight_{name}": 100 for side in "ab" for name in ("min_shot_value", "min_move_gain")}
    settings = passive | {"a": "2x Firefly", "b": "2x Firefly", "map": "steppe", "trials": 40}
    default, searched = simcc.odds("afv.battle", a_weight_search_rollouts=[0, 16], **settings)["a_wins"]
    assert searched > default + 0.15


def test_a_replay_marks_each_disagreement_before_the_order():
    lines = simcc.replay("afv.battle", **ATTACK, **SHALLOW_SEARCH).lines
    marked = [index for index, line in enumerate(lines) if "'s search prefers " in line]
    assert marked
    for index in marked:
        side, _, order = lines[index].strip().partition("'s search prefers ")
        assert side == "a"
        assert order.startswith(("no order", lines[index + 1].strip().removeprefix("a orders ")))
