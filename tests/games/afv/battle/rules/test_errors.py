"""A scripted player makes each illegal choice. Each case also runs with a legal value, which must be accepted."""

import ast
from pathlib import Path

import pytest

from simcc.games.afv.battle.rules.close_combat import offer_vehicle_ambush, resolve_close_combat
from simcc.games.afv.battle.rules.deployment import deploy_fortification, deploy_piece, load_starting_riders
from simcc.games.afv.battle.rules.errors import IllegalChoiceError
from simcc.games.afv.battle.rules.force_setup import assign_weapon
from simcc.games.afv.battle.rules.morale import retreat_piece
from simcc.games.afv.battle.rules.objectives import place_chit, reveal_objective_chit
from simcc.games.afv.battle.rules.queries.weapons import ORDNANCE, SMALL_ARMS
from simcc.games.afv.battle.rules.reinforcements import add_support_item, enter_on_own_edge, schedule_return
from simcc.games.afv.battle.rules.sequence import execute_order
from simcc.games.afv.battle.rules.sniper import resolve_sniper
from simcc.games.afv.battle.state.input_records import Fortification
from simcc.games.afv.battle.state.pieces import NO_DIRECTION, NO_HEX, NO_INDEX, Status
from simcc.games.afv.cards import Action, FateEvent, Order
from tests.support.afv.scripted_game import NE, NW, SE, N, S, make_card

pytestmark = pytest.mark.usefixtures("wrapping_arithmetic")

CASES = []


def register_case(message, legal, illegal):
    """Register a function of a `ScriptedGame` and a value. The `illegal` value must raise `message`."""

    def register_function(function):
        CASES.append(pytest.param(function, message, legal, illegal, id=function.__name__))
        return function

    return register_function


@register_case("Recover needs its card, and is ordered once a turn", 1, 2)
def order_recover_twice(game, count):
    game.play_orders(Order.RECOVER, count=count)


@register_case("Rout needs its card, and is ordered once a turn", 1, 2)
def order_rout_twice(game, count):
    game.play_orders(Order.ROUT, count=count)


@register_case("cannot be activated", 1, 2)
def activate_unit_twice(game, count):
    game.set_choices(to_fire=False)
    game.play_orders(Order.FIRE, game.tank, count)


@register_case("cannot be activated", 0, 1)
def move_activated_unit(game, turn):
    game.tank.activation_turn = turn
    game.move_along(game.tank, [])


@register_case("no such card for the order", Order.FIRE, Order.MOVE)
def order_without_card(game, held):
    game.play_orders(Order.FIRE, game.tank, held=held)


@register_case("order cannot be played", Order.ROUT, Order.COMMAND_CONFUSION)
def order_command_confusion(game, order):
    game.play_orders(order)


@register_case("number is out of range", 0, 99)
def order_missing_piece(game, number):
    game.play_orders(Order.FIRE, number)


@register_case("discard limit", 1, 2)
def discard_beyond_limit(game, count):
    game.set_sequence("discard", [*[0] * count, NO_INDEX])
    game.play_orders(Order.FIRE, count=0)


@register_case("no such card to discard", 4, 5)
def discard_missing_card(game, index):
    game.set_sequence("discard", [index, NO_INDEX])
    game.play_orders(Order.FIRE, count=0)


@register_case("route costs more movement points", 4, 3)
def move_beyond_points(game, movement):
    game.stug.movement = movement
    game.move_along(game.stug, [S, S])


@register_case("change of facing costs more", SE, NE)
def rotate_without_points(game, facing):
    game.stug.movement = 3
    game.move_along(game.stug, [S], final_facing=facing)


@register_case("too many steps", 1, 2)
def advance_two_hexes(game, count):
    game.move_along(game.squad, [S] * count, order=Order.ADVANCE)


@register_case("allows one change of facing", SE, NE)
def advance_with_two_turns(game, facing):
    game.move_along(game.stug, [facing], facing, Order.ADVANCE)


@register_case("cannot enter the hex", 1, 2)
def move_into_woods(game, count):
    game.move_along(game.tank, [S] * count)


@register_case("direction is not from 0 to 5", S, 6)
def move_in_missing_direction(game, direction):
    game.move_along(game.squad, [direction])


@register_case("cannot end its move", 2, 1)
def stop_in_blaze(game, count):
    game.game.hex_states[game.grid.parse_hex("D4")].blaze = True
    game.move_along(game.stug, [S] * count)


@register_case("only forward or in reverse", N, SE)
def move_sideways(game, direction):
    game.move_along(game.stug, [direction])


@register_case("hull-down vehicle must reverse", N, S)
def move_forward_from_hull_down(game, direction):
    game.stug.hull_down = True
    game.move_along(game.stug, [direction])


@register_case("broken vehicle only reverses", NW, SE)
def move_broken_vehicle_forward(game, direction):
    game.stug.broken = True
    game.move_along(game.stug, [direction], SE)


@register_case("cannot take the order", Order.ADVANCE, Order.MOVE)
def move_gun(game, order):
    game.move_along(game.gun, [S], order=order)


@register_case("No leader has activated", "leader", "tank")
def move_unit_outside_group(game, name):
    game.move_to(game.leader, "H2")
    game.move_along(game.squad, [S], follower=getattr(game, name).number)


@register_case("outside the vehicle's front arc", S, N)
def fire_outside_arc(game, facing):
    game.stug.facing = facing
    game.fire_at(game.stug, game.enemy_tank)


@register_case("no line of sight", "enemy_squad", "enemy_leader")
def fire_through_woods(game, name):
    game.fire_at(game.tank, getattr(game, name))


@register_case("main weapon is not ready, is out of range", 4, 3)
def fire_beyond_range(game, gun_range):
    game.stug.main.range = gun_range
    game.fire_at(game.stug, game.enemy_tank)


@register_case("small arms are out of range, or have no firepower", "enemy_squad", "enemy_tank")
def fire_small_arms_at_armour(game, name):
    game.fire_at(game.tank, small_arms=getattr(game, name))


@register_case("too far from the main gun's", "C6", "H6")
def fire_outside_spread(game, hex_name):
    game.move_to(game.enemy_squad, hex_name)
    game.enemy_tank.morale = 99  # its wreck's smoke would hinder the machine gun
    game.fire_at(game.tank, game.enemy_tank, game.enemy_squad)


@register_case("target is hidden", Status.ON_MAP, Status.HIDDEN)
def fire_at_hidden_unit(game, status):
    game.enemy_tank.status = status
    game.fire_at(game.stug, game.enemy_tank)


@register_case("no Hidden marker in the hex", "D2", "D4")
def reveal_without_marker(game, hex_name):
    game.stug.status, game.stug.decoy = Status.HIDDEN, game.grid.parse_hex("D2")
    game.set_choices(marker=game.grid.parse_hex(hex_name))
    game.fire_at(game.stug, game.enemy_tank)


@register_case("unit cannot use opportunity fire", Order.MOVE, Order.ADVANCE)
def fire_at_advancing_unit(game, order):
    game.deal_cards(game.b, Order.FIRE)
    game.set_choices(opportunity_fire=(game.enemy_tank.number, ORDNANCE))
    game.move_along(game.stug, [S], order=order)


@register_case("ordnance cannot use opportunity fire", "stug", "squad")
def fire_gun_at_moving_infantry(game, name):
    game.deal_cards(game.b, Order.FIRE)
    game.move_to(game.enemy_gun, "F1")
    game.set_choices(opportunity_fire=(game.enemy_gun.number, ORDNANCE))
    game.move_along(getattr(game, name), [N])


@register_case("cannot evade the overrun", 4, 0)
def evade_without_points(game, movement):
    game.move_to(game.enemy_squad, "D4")
    game.enemy_squad.movement = movement
    game.set_choices(evasion=SE)
    game.move_along(game.stug, [S])


@register_case("not in the melee", "enemy_squad", "enemy_leader")
def assign_ambush_elsewhere(game, name):
    game.move_to(game.squad, "H6")
    game.deal_cards(game.a, action=Action.AMBUSH)
    game.set_choices(ambush_casualty=getattr(game, name).number)
    resolve_close_combat(game.battle, game.tables, game.squad)


@register_case("Only a vehicle on the map", NO_INDEX, 0)
def fire_ambush_with_infantry(game, number):
    game.set_choices(ambush_fire=(number, SMALL_ARMS))
    offer_vehicle_ambush(game.battle, game.tables, game.squad)


@register_case("must retreat if it can", NE, NO_DIRECTION)
def skip_retreat(game, direction):
    game.set_choices(retreat=direction)
    retreat_piece(game.battle, game.tables, game.enemy_squad, 1)


@register_case("cannot retreat in that direction", NE, NW)
def retreat_forward(game, direction):
    skip_retreat(game, direction)


@register_case("sniper cannot attack", None, "enemy_tank")
def select_armour_for_sniper(game, name):
    game.set_choices(sniper_target=getattr(game, name).number if name else NO_INDEX)
    resolve_sniper(game.battle, game.tables, game.a, make_card())


@register_case("Artillery needs", "J9", "F7")
def call_artillery_unseen(game, hex_name):
    game.play_orders(Order.ARTILLERY_REQUEST, game.leader, hex=game.grid.parse_hex(hex_name))


@register_case("hex is not on the map", 0, 999)
def call_artillery_off_map(game, hex):
    game.play_orders(Order.ARTILLERY_REQUEST, game.leader, hex=hex)


@register_case("side has no radio", 10, 0)
def call_artillery_without_radio(game, firepower):
    game.a.conditions.artillery_firepower = firepower
    game.play_orders(Order.ARTILLERY_REQUEST, game.leader, hex=0)


@register_case("enemy has no radio", 10, 0)
def break_missing_radio(game, firepower):
    game.b.conditions.artillery_firepower = firepower
    game.play_orders(Order.ARTILLERY_DENIED)


@register_case("cannot set up in the hex", "B2", "F5")
def deploy_vehicle_in_woods(game, hex_name):
    game.remove_from_map(game.tank)
    game.set_choices(setup_hex=game.grid.parse_hex(hex_name))
    deploy_piece(game.battle, game.tables, game.ranking, game.tank)


@register_case("must set up in its side's area", "D1", "E1")
def deploy_beyond_depth(game, hex_name):
    deploy_vehicle_in_woods(game, hex_name)


@register_case("Hidden marker cannot be placed", "B5", "E1")
def deploy_decoy_beyond_depth(game, hex_name):
    game.a.conditions.hidden = True
    game.set_choices(decoy_hex=game.grid.parse_hex(hex_name))
    deploy_vehicle_in_woods(game, "B2")


@register_case("fortification cannot be placed", "B2", "H6")
def place_mines_under_enemy(game, hex_name):
    game.set_choices(fortification_hex=game.grid.parse_hex(hex_name))
    deploy_fortification(game.battle, game.tables, game.ranking, game.a, Fortification.MINES)


@register_case("fortification must be in its side's area", "D1", "E1")
def place_mines_beyond_depth(game, hex_name):
    place_mines_under_enemy(game, hex_name)


@register_case("cannot start in the vehicle", "squad", "gun")
def load_gun_on_tank(game, name):
    game.remove_from_map(getattr(game, name))
    game.set_sequence("starting_rider", [getattr(game, name).number, NO_INDEX])
    load_starting_riders(game.battle, game.a, game.tank)


@register_case("cannot carry the weapon", "squad", "leader")
def assign_weapon_to_leader(game, name):
    game.set_choices(weapon_bearer=getattr(game, name).number)
    assign_weapon(game.battle, game.a, game.tank, NO_INDEX, 0)


@register_case("offer is out of range", 0, 30)
def select_missing_offer(game, index):
    game.set_choices(free_offer=index)
    add_support_item(game.battle, game.a, 7, False, True)


@register_case("must enter as near to its edge", "A5", "B5")
def enter_beyond_edge(game, hex_name):
    game.remove_from_map(game.squad)
    game.set_choices(entry_hex=game.grid.parse_hex(hex_name))
    enter_on_own_edge(game.battle, game.tables, game.squad)


@register_case("return has already been reached", 1, 0)
def return_at_past_time(game, time):
    game.set_choices(return_time=time)
    schedule_return(game.battle, game.squad)


@register_case("not one of the side's secret chits", 0, 1)
def reveal_undrawn_chit(game, chit):
    place_chit(game.battle, game.a, 0, True)
    game.set_choices(chit_to_reveal=chit)
    reveal_objective_chit(game.battle, game.a)


@register_case("A unit must be selected", 0, NO_INDEX)
def decline_compulsory_event(game, number):
    game.set_choices(unit=(0, number))
    game.play_event(FateEvent.BATTLE_HARDEN)


@register_case("unit cannot be selected", 0, 1)
def harden_enemy_unit(game, side):
    game.set_choices(unit=(side, 0))
    game.play_event(FateEvent.BATTLE_HARDEN)


@register_case("hex cannot be selected", "H3", "H4")
def place_hero_in_empty_hex(game, hex_name):
    game.set_choices(hex=game.grid.parse_hex(hex_name) if hex_name else NO_HEX)
    game.play_event(FateEvent.HERO)


@register_case("A hex must be selected", "H3", None)
def decline_hero(game, hex_name):
    place_hero_in_empty_hex(game, hex_name)


@register_case("interrogated hand has no such card", 4, 5)
def interrogate_missing_card(game, index):
    game.set_choices(interrogation_discard=index)
    game.play_event(FateEvent.INTERROGATION)


@register_case("cannot spray the second hex", "H7", "H8")
def spray_distant_hex(game, hex_name):
    game.move_to(game.enemy_leader, hex_name)
    game.squad.boxed_range, game.action = True, Action.SPRAY_FIRE
    game.set_choices(spray_target=game.enemy_leader.number)
    game.fire_at(game.squad, small_arms=game.enemy_squad)


@register_case("wire ends a Move", 1, 2)
def move_through_wire(game, count):
    game.get_hex_state("H4").fortification = Fortification.WIRE
    game.move_along(game.squad, [S] * count)


def move_as_stack(game, hex_name="H3", step_count=1, copy_count=1):
    game.move_to(game.leader, hex_name)
    game.move_along(game.squad, [S], companions=[(game.leader, step_count)] * copy_count)


@register_case("stack has too many units", 1, 7)
def name_too_many_companions(game, count):
    move_as_stack(game, copy_count=count)


@register_case("starts in one hex", "H3", "H2")
def join_a_stack_from_another_hex(game, hex_name):
    move_as_stack(game, hex_name)


@register_case("from one to all of the steps", 1, 2)
def move_past_the_end_of_a_stacks_route(game, count):
    move_as_stack(game, step_count=count)


@register_case("units of the stack cannot end their move", 2, 3)
def overstack_with_a_stack(game, figures):
    game.get_hex_state("H4").figures[0] = figures
    move_as_stack(game)


@pytest.mark.parametrize(("function", "message", "legal", "illegal"), CASES)
def test_only_the_illegal_choice_is_rejected(create_game, function, message, legal, illegal):
    function(create_game(), legal)
    with pytest.raises(IllegalChoiceError, match=message):
        function(create_game(), illegal)


def test_every_rejection_has_a_case():
    files = Path(execute_order.__code__.co_filename).parent.glob("*.py")
    nodes = [node for file in files for node in ast.walk(ast.parse(file.read_bytes()))]
    messages = [node.exc.args[0].value for node in nodes if isinstance(node, ast.Raise)]
    assert len(messages) > 40
    assert [message for message in messages if not any(case.values[1] in message for case in CASES)] == []
