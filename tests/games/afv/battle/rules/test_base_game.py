"""Details of the base game's rules, from a set position."""

from collections import Counter
from types import SimpleNamespace

import pytest

from simcc.games.afv.battle.map_tables.terrain import BARRED
from simcc.games.afv.battle.rules.artillery import resolve_artillery_attack, roll_impact_hex
from simcc.games.afv.battle.rules.close_combat import resolve_close_combat
from simcc.games.afv.battle.rules.errors import IllegalChoiceError
from simcc.games.afv.battle.rules.fate_deck import advance_time
from simcc.games.afv.battle.rules.fire import FireTrigger, resolve_attack
from simcc.games.afv.battle.rules.morale import retreat_piece
from simcc.games.afv.battle.rules.queries.board import compute_cover
from simcc.games.afv.battle.rules.queries.movement import compute_movement_points, compute_step_cost
from simcc.games.afv.battle.rules.queries.weapons import ORDNANCE, SMALL_ARMS, compute_small_arms_firepower
from simcc.games.afv.battle.rules.sniper import check_repairs
from simcc.games.afv.battle.state.event_log import Event
from simcc.games.afv.battle.state.input_records import Fortification
from simcc.games.afv.battle.state.pieces import NO_HEX, NO_INDEX, Status, WeaponKind, WeaponState
from simcc.games.afv.cards import FateEvent, Order, Trigger
from simcc.games.afv.rules import SMOKE_CHIT_COUNT, get_smoke_hindrance
from tests.support.afv.scripted_game import S


def attack_with_main_weapon(game, piece, target):
    resolve_attack(game.battle, game.tables, piece, ORDNANCE, target, FireTrigger.ORDER)


def test_a_time_advance_removes_one_smoke(game):
    for hex_name in ("B2", "B4"):
        game.play_event(FateEvent.DUST, hex_name)
    advance_time(game.battle, game.tables, game.b)
    assert (game.game.hex_states["smoke"] > 0).sum() == game.game.smoke_count == 1


def test_smoke_follows_the_mix_of_chits():
    expected = dict.fromkeys(range(1, 6), 6) | dict.fromkeys(range(6, 11), 4)
    assert Counter(map(get_smoke_hindrance, range(SMOKE_CHIT_COUNT))) == expected


@pytest.mark.parametrize(
    ("name", "ruling", "expected"),
    [("squad", 0, Status.ELIMINATED), ("tank", 0, Status.ON_MAP), ("tank", 1, Status.ELIMINATED)],
)
def test_a_blocked_retreat_eliminates(game, name, ruling, expected):
    piece, game.game.rulings.blocked_retreat_wrecks = getattr(game, name), ruling
    game.move_to(piece, "L3")
    game.get_hex_state("K3").markers[1] = game.get_hex_state("K4").markers[1] = game.get_hex_state("K2").markers[1] = 1
    retreat_piece(game.battle, game.tables, piece, 1)
    assert piece.status == expected


def test_mines_attack_a_retreat_on_entering_and_on_leaving(game):
    for hex_name in ("G2", "G3", "G4"):
        game.get_hex_state(hex_name).fortification = Fortification.MINES
    game.squad.morale = 20
    retreat_piece(game.battle, game.tables, game.squad, 2)
    assert len(game.list_logged(Event.MINES)) == 2


def test_overstacking_costs_cover_and_no_unit(game):
    game.move_to(game.squad, "F5")
    assert compute_cover(game.game, game.tables, game.squad, NO_HEX) == 2
    game.leader.figures = game.gun.figures = 3
    for piece in (game.leader, game.gun):
        game.move_to(piece, "F5")
    game.pass_turn(0)
    assert compute_cover(game.game, game.tables, game.squad, NO_HEX) == 2 - 3
    assert (game.a.casualties, game.get_hex_state("F5").figures[0]) == (0, 10)


def test_a_weapon_slows_its_bearer(game):
    game.give_machine_gun(game.squad)
    game.squad.mg.movement = -2
    assert compute_movement_points(game.game, game.squad) == 2


def test_infantry_with_no_movement_points_can_advance(game):
    game.give_machine_gun(game.squad)
    game.squad.mg.movement = -4
    game.move_along(game.squad, [S], order=Order.ADVANCE)
    assert game.get_hex_name(game.squad) == "H4"


def test_a_squad_that_leaves_its_leader_has_no_movement_bonus(game):
    for piece in (game.squad, game.leader):
        game.move_to(piece, "M1")
    with pytest.raises(IllegalChoiceError, match="more movement points"):
        game.move_along(game.squad, [S] * 5)


@pytest.mark.parametrize(
    ("row", "expected"), [(2, WeaponState.READY), (6, WeaponState.BROKEN), (9, WeaponState.ABSENT)]
)
def test_a_weapon_is_repaired_on_its_own_rows(game, row, expected):
    game.give_machine_gun(game.squad)
    weapon = game.squad.mg
    weapon.state, weapon.fixed_rows, weapon.lost_rows = WeaponState.BROKEN, 0b110, 0b11 << 9
    check_repairs(game.battle, row)
    assert weapon.state == expected


def test_a_sniper_strikes_at_the_cards_hex_before_the_roll_is_applied(game):
    game.set_deck(game.a, trigger=Trigger.SNIPER, hex_name="H7")
    game.fire_at(game.squad, small_arms=game.enemy_squad)
    assert game.list_logged(Event.DEFEND)[0][2] == game.enemy_squad.broken_morale == 6


def test_a_second_artillery_denied_eliminates_the_radio(game):
    game.b.conditions.artillery_firepower = 10
    game.play_orders(Order.ARTILLERY_DENIED, count=2)
    assert game.b.conditions.artillery_firepower == 0


def test_mortars_and_artillery_burst_in_woods(game):
    game.move_to(game.enemy_squad, "F5")
    game.give_main_weapon(game.squad, WeaponKind.MORTAR)
    attack_with_main_weapon(game, game.squad, game.enemy_squad)
    resolve_artillery_attack(game.battle, game.tables, game.a, game.grid.parse_hex("F5"))
    assert [entry[2] for entry in game.list_logged(Event.ATTACK)] == [6 + 2, 10 + 2]


@pytest.mark.parametrize(
    ("kind", "map_lines", "fortification", "cover"),
    [
        (WeaponKind.CREWED_GUN, "", Fortification.FOXHOLES, 3),
        (WeaponKind.MORTAR, "", Fortification.FOXHOLES, 4),
        (WeaponKind.CREWED_GUN, 'roads = ["H6 H7"]', Fortification.FOXHOLES, 2),
        (WeaponKind.CREWED_GUN, 'walls = ["H6 N"]', Fortification.NONE, 2),
        (WeaponKind.MORTAR, 'walls = ["H6 N"]', Fortification.NONE, 0),
    ],
)
def test_cover_depends_on_the_weapon_and_the_road(create_game, kind, map_lines, fortification, cover):
    game = create_game(map_lines)
    game.get_hex_state("H6").fortification = fortification
    game.give_main_weapon(game.squad, kind)
    attack_with_main_weapon(game, game.squad, game.enemy_squad)
    assert game.list_logged(Event.DEFEND)[0][2] == 8 + cover


def test_only_artillery_destroys_a_fortification(game):
    state, game.enemy_squad.morale, game.tank.main.firepower = game.get_hex_state("H6"), 50, 10
    state.fortification = Fortification.FOXHOLES
    game.set_deck(game.a, 5, 5)
    attack_with_main_weapon(game, game.tank, game.enemy_squad)
    assert state.fortification == Fortification.FOXHOLES
    resolve_artillery_attack(game.battle, game.tables, game.a, game.enemy_squad.hex)
    assert state.fortification == Fortification.NONE


@pytest.mark.parametrize(
    ("fortification", "expected"), [(Fortification.BUNKERS, Status.ON_MAP), (Fortification.TRENCHES, Status.ELIMINATED)]
)
def test_the_holder_of_a_bunker_wins_a_tied_melee(game, fortification, expected):
    game.get_hex_state("H6").fortification = fortification
    game.move_to(game.squad, "H6")
    resolve_close_combat(game.battle, game.tables, game.squad)
    assert (game.squad.status, game.enemy_squad.status) == (Status.ELIMINATED, expected)


def test_the_inactive_side_rolls_first_in_a_melee(game):
    game.move_to(game.squad, "H6")
    for side in (game.a, game.b):
        game.set_deck(side, trigger=Trigger.TIME)
    resolve_close_combat(game.battle, game.tables, game.squad)
    assert [entry[0] for entry in game.list_logged(Event.TIME)] == [1, 0]


def test_the_drift_card_has_no_trigger(game):
    game.set_deck(game.a, trigger=Trigger.TIME)
    roll_impact_hex(game.battle, game.tables, game.a, game.leader, game.enemy_gun.hex)
    assert len(game.list_logged(Event.TIME)) == 1


@pytest.mark.parametrize(("leader_hex", "expected"), [("I3", 3), ("I1", 1)])
def test_a_fire_group_is_a_chain_of_adjacent_hexes(game, leader_hex, expected):
    game.move_to(game.leader, leader_hex)
    game.move_to(game.gun, "J3")
    game.game.order_id = game.gun.last_order = game.leader.last_order = 1
    game.gun.range = game.leader.range = 9
    resolve_attack(game.battle, game.tables, game.squad, SMALL_ARMS, game.enemy_squad, FireTrigger.ORDER)
    assert game.list_logged(Event.FIRE)[0][4] == expected


def test_a_broken_leader_has_no_range(game):
    game.move_to(game.leader, "H5")
    game.leader.broken = True
    assert compute_small_arms_firepower(game.game, game.tables, game.leader, game.enemy_squad) == (0, 0)


@pytest.mark.parametrize(
    ("kind", "dice", "expected"),
    [
        (WeaponKind.CHARGE, (1, 1), WeaponState.READY),
        (WeaponKind.CHARGE, (3, 4), WeaponState.ABSENT),
        (WeaponKind.ANTI_TANK, (1, 1), WeaponState.ABSENT),
    ],
)
def test_a_satchel_charge_is_not_spent_by_a_miss(game, kind, dice, expected):
    game.move_to(game.squad, "D6")
    game.give_main_weapon(game.squad, kind)
    game.squad.main.one_use = True
    game.set_deck(game.a, *dice)
    attack_with_main_weapon(game, game.squad, game.enemy_tank)
    assert game.squad.main.state == expected


def test_only_an_advance_without_a_weapon_crosses_a_cliff(create_game):
    game = create_game('cliffs = ["H3 S"]')

    def can_cross(order):
        return compute_step_cost(game.game, game.tables, game.squad, game.squad.hex, S, order) != BARRED

    assert (can_cross(Order.ADVANCE), can_cross(Order.MOVE)) == (True, False)
    game.give_machine_gun(game.squad)
    assert not can_cross(Order.ADVANCE)


@pytest.mark.parametrize(
    ("fortification", "cost", "shot_count"), [(Fortification.TRENCHES, 1, 0), (Fortification.FOXHOLES, 2, 1)]
)
def test_a_step_along_a_trench_costs_1_and_draws_no_fire(game, fortification, cost, shot_count):
    game.move_to(game.squad, "F4")
    game.get_hex_state("F4").fortification = game.get_hex_state("F5").fortification = fortification
    game.deal_cards(game.b, Order.FIRE)
    game.set_choices(opportunity_fire=(game.enemy_squad.number, SMALL_ARMS))
    game.move_along(game.squad, [S])
    assert (game.list_logged(Event.STEP)[0][3], len(game.list_logged(Event.FIRE))) == (cost, shot_count)


@pytest.mark.parametrize("has_smoke", [False, True])
def test_ordnance_that_is_marked_for_it_fires_smoke(game, has_smoke):
    game.give_main_weapon(game.squad, WeaponKind.MORTAR)
    game.squad.main.smoke = has_smoke
    game.set_choices(hex=game.enemy_squad.hex)
    game.fire_at(game.squad)
    assert bool(game.get_hex_state("H6").smoke) == has_smoke


def test_a_radio_lays_seven_hexes_of_smoke(game):
    game.a.radio_smoke = True
    game.set_deck(game.a, 6, 3)
    game.set_choices(to_fire_smoke_barrage=True)
    game.play_orders(Order.ARTILLERY_REQUEST, game.leader, hex=game.enemy_squad.hex)
    assert (game.game.smoke_count, game.list_logged(Event.ATTACK)) == (7, [])


def test_the_free_shot_can_be_taken_once_in_mid_move(game):
    route = SimpleNamespace(step_count=3, directions=[S] * 3, facings=[S] * 3)
    game.stug.movement = 6
    game.set_choices(route=route, to_fire=True, to_fire_first=False, to_fire_en_route=True, final_facing=S)
    game.set_choices(ordnance_target=game.enemy_tank.number, small_arms_target=NO_INDEX)
    game.enemy_tank.morale = 50
    game.play_orders(Order.MOVE, game.stug)
    events = [entry[0] for entry in game.get_log() if entry[0] in (Event.STEP, Event.AIM)]
    assert events == [Event.STEP, Event.AIM, Event.STEP, Event.STEP]


@pytest.mark.parametrize("ruling", [False, True])
def test_a_free_shot_without_moving_is_a_ruling(game, ruling):
    game.game.rulings.stationary_free_shot = ruling
    game.set_choices(route=SimpleNamespace(step_count=0), to_fire=True, to_fire_first=True)
    game.set_choices(ordnance_target=game.enemy_tank.number, small_arms_target=NO_INDEX)
    game.play_orders(Order.MOVE, game.stug)
    assert len(game.list_logged(Event.AIM)) == ruling
