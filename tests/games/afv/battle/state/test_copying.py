import pytest

from simcc.engine.compilation.jit import compile_kernel
from simcc.games.afv.battle.players.dispatch import choose_order
from simcc.games.afv.battle.rules.sequence import execute_order, finish_turn, play_turns, start_turn
from simcc.games.afv.battle.state.copying import copy_game
from simcc.games.afv.battle.state.player import NO_ORDER
from tests.support.afv.positions import LANDING, Position

pytestmark = pytest.mark.usefixtures("wrapping_arithmetic")
TANKS = {"a": "2x Tiger I + Panzer IV", "b": "4x M4 Sherman", "map": "farmland"}


@compile_kernel
def run_copy(destinations, sources, map_tables):
    return copy_game(destinations[0].game, sources[0].game, map_tables[0])


def test_copying_a_small_battle_moves_a_few_kilobytes():
    source, destination = Position(TANKS, 20), Position(TANKS, 0)
    assert 4_000 < run_copy(destination.states, source.states, source.map_tables) < 7_500


@pytest.mark.slow
@pytest.mark.parametrize("settings", [TANKS, LANDING, {"a": "3x M4 Rhino", "b": "2x Panzer IV", "map": "bocage"}])
def test_a_copy_made_between_orders_continues_identically(settings):
    source, destination = Position(settings, 12), Position(settings, 60, trial=1)
    side = source.game.sides[source.game.active_side]
    start_turn(source.battle, source.tables)
    choice = choose_order(source.game, source.tables, source.battle.players[side.side])
    if choice.order != NO_ORDER:
        execute_order(source.battle, source.tables, side, choice)
    run_copy(destination.states, source.states, source.map_tables)
    destination.battle.players = source.battle.players
    for position in (source, destination):
        position.battle.log.is_recording, position.game.rulings.turn_limit = True, 24
        finish_turn(position.battle, position.tables)
        play_turns(position.battle, position.tables)
    assert len(source.get_log()) > 50
    assert destination.get_log() == source.get_log()
