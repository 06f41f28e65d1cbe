"""Infantry that moves as a stack. The squad has 4 movement points, and its leader 6 and a command of 2."""

import pytest

from simcc.games.afv.battle.rules.errors import IllegalChoiceError
from simcc.games.afv.battle.rules.queries.weapons import SMALL_ARMS
from simcc.games.afv.battle.state.event_log import Event
from simcc.games.afv.battle.state.input_records import Fortification
from simcc.games.afv.battle.state.pieces import NO_INDEX
from simcc.games.afv.cards import Order
from tests.support.afv.log_validator import validate_battles
from tests.support.afv.scripted_game import S


@pytest.fixture
def game(game):
    game.move_to(game.leader, "M1")
    game.move_to(game.squad, "M1")
    return game


def test_a_squad_that_stays_with_its_leader_adds_his_command(game):
    game.move_along(game.squad, [S] * 6, companions=[(game.leader, 6)])
    assert [game.get_hex_name(game.squad), game.get_hex_name(game.leader)] == ["M7", "M7"]
    assert game.leader.activation_turn == game.game.turn
    assert (game.game.has_stack, game.squad.stack_step_count, game.leader.stack_step_count) == (0, 0, 0)


def test_a_leader_can_leave_a_squad_on_the_way(game):
    game.move_along(game.leader, [S] * 6, companions=[(game.squad, 5)])
    assert [game.get_hex_name(game.squad), game.get_hex_name(game.leader)] == ["M6", "M7"]


def test_a_squad_goes_on_without_its_leader_within_its_own_allowance(game):
    game.move_along(game.squad, [S] * 4, companions=[(game.leader, 2)])
    assert [game.get_hex_name(game.squad), game.get_hex_name(game.leader)] == ["M5", "M3"]


@pytest.mark.parametrize(("step_count", "leader_step_count"), [(5, 4), (7, 7)])
def test_the_bonus_is_lost_on_leaving_the_leader_and_is_no_more_than_his_command(game, step_count, leader_step_count):
    with pytest.raises(IllegalChoiceError, match="more movement points"):
        game.move_along(game.squad, [S] * step_count, companions=[(game.leader, leader_step_count)])


def test_a_stack_is_as_slow_as_its_slowest_unit(game):
    game.give_machine_gun(game.squad)
    game.squad.mg.movement = -1
    with pytest.raises(IllegalChoiceError, match="more movement points"):
        game.move_along(game.leader, [S] * 6, companions=[(game.squad, 6)])


def react_to_every_hex(game):
    game.move_to(game.enemy_squad, "N4")
    game.enemy_squad.range = 9
    game.deal_cards(game.b, Order.FIRE)
    game.set_choices(opportunity_fire=(game.enemy_squad.number, SMALL_ARMS))


def test_a_stack_draws_one_attack_for_each_hex_and_all_of_it_defends(game):
    react_to_every_hex(game)
    game.move_along(game.squad, [S] * 3, companions=[(game.leader, 3)])
    assert [len(game.list_logged(event)) for event in (Event.STEP, Event.FIRE, Event.DEFEND)] == [6, 3, 6]


@pytest.mark.parametrize("names", [("leader", "squad"), ("squad", "leader")])
def test_a_tie_breaks_any_unit_of_a_stack_and_the_rest_go_on_without_its_command(game, names):
    react_to_every_hex(game)
    game.enemy_squad.firepower, game.squad.morale = game.leader.morale, 20
    game.set_sequence("opportunity_fire", [(game.enemy_squad.number, SMALL_ARMS), *[(NO_INDEX, 0)] * 5])
    piece, companion = (getattr(game, name) for name in names)
    game.move_along(piece, [S] * 6, companions=[(companion, 6)])
    assert game.leader.broken
    assert [game.get_hex_name(game.leader), game.get_hex_name(game.squad)] == ["M2", "M5"]


def test_one_mine_roll_attacks_the_whole_stack(game):
    game.get_hex_state("M2").fortification, game.game.special.infantry_mines = Fortification.MINES, 1
    game.move_along(game.squad, [S], companions=[(game.leader, 1)])
    assert [len(game.list_logged(event)) for event in (Event.ATTACK, Event.DEFEND)] == [1, 2]


@pytest.mark.parametrize(("tactics", "uses_stacks"), [("balanced", True), ("random", True), ("novice", False)])
def test_players_move_in_stacks_unless_they_are_novices(tactics, uses_stacks):
    force = "6x German Rifle Squad"
    battles = validate_battles(8, a=force, b=force, scenario="infantry", a_tactics=tactics, b_tactics=tactics)
    assert any(validator.event_counts["stack"] for validator in battles) == uses_stacks
