"""Players use only what their side can see, and write only to their own record."""

from collections import Counter

import numpy as np
import pytest

from simcc.games.afv.battle.map_tables.pathfinding import NO_ROUTE
from simcc.games.afv.battle.players import dispatch
from simcc.games.afv.battle.players.goal_selection import find_nearest_enemy
from simcc.games.afv.battle.rules.resampling import resample_hidden_state
from simcc.games.afv.battle.rules.sequence import play_turns
from simcc.games.afv.battle.state.battle import BATTLE_STATE
from tests.support.afv.positions import LANDING, Position, create_rng, list_pieces, replace_choice

pytestmark = pytest.mark.usefixtures("wrapping_arithmetic")
ATTACK_SETTINGS = {"a": "2x T-34/85 + SU-85", "b": "StuG III + Puma + 2x PaK 40", "scenario": "attack"}


def wrap_choices(monkeypatch, wrap_function):
    for name in dispatch.__all__:
        replace_choice(monkeypatch, name, wrap_function(name, getattr(dispatch, name)))


def read_bytes(position, field):
    """A writable view of one record of the state."""
    dtype, offset = BATTLE_STATE.fields[field]
    return position.states.view(np.uint8)[offset : offset + dtype.itemsize]


def describe_choice(choice):
    return choice.tobytes() if isinstance(choice, np.void) else choice


@pytest.mark.slow
@pytest.mark.parametrize("tactics", ["balanced", "random"])
@pytest.mark.parametrize("settings", [ATTACK_SETTINGS, LANDING, {"scenario": "crossroads"}])
def test_choices_neither_read_secrets_nor_write_the_game(monkeypatch, settings, tactics):
    """Each choice is made twice: once with the opponent's secrets resampled, and then on the true state."""
    position = Position(settings | {"a_tactics": tactics, "b_tactics": tactics}, 0)
    game, players = read_bytes(position, "game"), read_bytes(position, "players")
    rng, call_counts = create_rng(1), Counter()

    def wrap_function(name, choose):
        def compare_choices(*arguments):
            owners = [value for value in arguments if isinstance(value, np.void) and "side" in value.dtype.names]
            if not owners:
                return choose(*arguments)
            observer, true_game, initial_players = owners[0].side, game.copy(), players.copy()
            resample_hidden_state(position.game, position.tables, observer, rng)
            expected = describe_choice(choose(*arguments)), position.battle.players[observer].tobytes()
            game[:], players[:] = true_game, initial_players
            opponent = position.battle.players[1 - observer].tobytes()
            choice = choose(*arguments)
            assert (describe_choice(choice), position.battle.players[observer].tobytes()) == expected, name
            assert np.array_equal(game, true_game), name
            assert position.battle.players[1 - observer].tobytes() == opponent, name
            call_counts[name] += 1
            return choice

        return compare_choices

    wrap_choices(monkeypatch, wrap_function)
    position.game.rulings.turn_limit = 14
    play_turns(position.battle, position.tables)
    assert call_counts["choose_order"] >= 14
    assert len(call_counts) >= 8


def test_the_nearest_marker_does_not_depend_on_what_it_hides():
    position, rng, goals = Position(ATTACK_SETTINGS, 0), create_rng(1), set()
    piece = list_pieces(position.game.sides[0])[0]
    for _ in range(4):
        resample_hidden_state(position.game, position.tables, 0, rng)
        goals_by_hex = []
        for piece.hex in range(position.tables.hex_count):
            goals_by_hex.append(find_nearest_enemy(position.game, position.tables, piece, False, NO_ROUTE))
        goals.add(tuple(goals_by_hex))
    assert len(goals) == 1
    assert len(set(*goals)) > 4
