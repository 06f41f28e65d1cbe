"""Each event, from a set position. Side a draws it."""

import pytest

from simcc.engine.board import BLOCKED
from simcc.games.afv.battle.rules.casualties import eliminate_piece
from simcc.games.afv.battle.rules.objectives import place_chit
from simcc.games.afv.battle.rules.queries.board import compute_hindrance
from simcc.games.afv.battle.rules.vehicle_damage import wreck_vehicle
from simcc.games.afv.battle.state.event_log import Event
from simcc.games.afv.battle.state.input_records import OPEN_CHIT, SECRET_CHIT, Fortification
from simcc.games.afv.battle.state.pieces import (
    NO_INDEX,
    PieceKind,
    Status,
    WeaponKind,
    WeaponState,
    has_weapon,
    is_on_map,
    is_ready,
)
from simcc.games.afv.cards import FateEvent, Order, Trigger
from tests.support.afv.positions import list_pieces
from tests.support.afv.scripted_game import S


def test_air_support_breaks_the_nearest_hex_and_ignores_armour(game):
    game.enemy_tank.morale = 99
    game.move_to(game.enemy_leader, "D7")
    game.play_event(FateEvent.AIR_SUPPORT, "D9")
    assert (game.enemy_tank.broken, game.enemy_leader.broken, game.enemy_squad.broken) == (1, 1, 0)


def test_air_support_on_own_units_is_declined(game):
    game.play_event(FateEvent.AIR_SUPPORT, "D3")
    assert not game.list_logged(Event.BREAK)


def test_battle_harden_makes_one_own_veteran(game):
    game.play_event(FateEvent.BATTLE_HARDEN)
    assert [sum(piece.veteran for piece in list_pieces(side)) for side in (game.a, game.b)] == [1, 0]


def test_battlefield_integrity_counts_wrecks_but_not_their_crews(game):
    wreck_vehicle(game.battle, game.tables, game.enemy_tank)
    eliminate_piece(game.battle, list_pieces(game.b)[-1])
    eliminate_piece(game.battle, game.enemy_squad)
    vp = game.a.vp
    game.play_event(FateEvent.BATTLEFIELD_INTEGRITY)
    assert game.a.vp == vp + 2


def test_a_blaze_clears_its_hex_of_all_but_vehicles(game):
    state = game.get_hex_state("H6")
    state.fortification = Fortification.FOXHOLES
    game.move_to(game.enemy_tank, "H6")
    game.play_event(FateEvent.DUST, "H6")
    game.play_event(FateEvent.BLAZE, "H6")
    assert (state.blaze, state.smoke, state.fortification, state.figures[1], state.vehicles[1]) == (1, 0, 0, 0, 1)
    assert is_on_map(game.enemy_squad)
    assert compute_hindrance(game.game, game.tables, *map(game.grid.parse_hex, ("H4", "H8"))) == BLOCKED


@pytest.mark.parametrize(
    ("event", "expected"),
    [
        (FateEvent.BOOBY_TRAP, Fortification.MINES),
        (FateEvent.RUBBLE, Fortification.WIRE),
        (FateEvent.SHELLHOLES, Fortification.FOXHOLES),
    ],
)
def test_a_fortification_appears_only_in_a_free_hex(game, event, expected):
    game.get_hex_state("B2").fortification = Fortification.TRENCHES
    for hex_name in ("H6", "B2"):
        game.play_event(event, hex_name)
    assert [game.get_hex_state(name).fortification for name in ("H6", "B2")] == [expected, Fortification.TRENCHES]
    assert not game.list_logged(Event.ATTACK)


def test_a_breeze_removes_all_smoke_and_spreads_a_wrecks_fire_by_one_hex(game):
    wreck_vehicle(game.battle, game.tables, game.stug)
    game.play_event(FateEvent.DUST, "L5")
    game.play_event(FateEvent.BREEZE, wind=S)
    assert [game.get_hex_state(name).blaze for name in ("D2", "D3", "D4", "D5")] == [0, 1, 1, 0]
    assert not game.game.hex_states["smoke"].any()
    assert compute_hindrance(game.game, game.tables, *map(game.grid.parse_hex, ("L3", "L7"))) == 0


def test_command_and_control_scores_each_held_objective(game):
    game.game.objective_count, game.game.objective_owners[:4], vp = 4, (0, 1, 0, NO_INDEX), game.a.vp
    game.play_event(FateEvent.COMMAND_AND_CONTROL)
    assert game.a.vp == vp + 2


@pytest.mark.parametrize(("dice", "expected"), [((3, 4), Status.ON_MAP), ((4, 4), Status.ELIMINATED)])
@pytest.mark.parametrize("name", ["squad", "tank"])
def test_a_commissar_rallies_or_eliminates(game, name, dice, expected):
    piece = getattr(game, name)
    piece.broken, piece.broken_morale = True, 7
    game.play_event(FateEvent.COMMISSAR, dice=dice)
    assert (piece.status, piece.broken) == (expected, expected == Status.ELIMINATED)


@pytest.mark.parametrize(("leader_hex", "is_broken", "expected"), [("H1", 0, 0), ("H1", 1, 1), ("E3", 0, 1)])
def test_cower_suppresses_only_squads_out_of_command(game, leader_hex, is_broken, expected):
    game.move_to(game.leader, leader_hex)
    game.leader.broken = is_broken
    game.play_event(FateEvent.COWER)
    assert game.squad.suppressed == len(game.list_logged(Event.SUPPRESS)) == expected


def test_deploy_replaces_a_squad_with_two_teams(game):
    game.squad.broken = game.squad.veteran = True
    game.give_machine_gun(game.squad)
    game.set_choices(unit=(0, game.squad.number))
    game.play_event(FateEvent.DEPLOY)
    teams = [piece for piece in list_pieces(game.a) if piece.hex == game.squad.hex]
    assert [(team.kind, team.broken, team.veteran, team.mg.state) for team in teams] == [
        (PieceKind.TEAM, 1, 1, 1),
        (PieceKind.TEAM, 1, 0, 0),
    ]
    assert (game.get_hex_state("H3").figures[0], game.a.casualties) == (4, 0)


def test_dust_hinders_sight_through_its_hex(game):
    game.play_event(FateEvent.DUST, "H4")
    assert (
        0
        < compute_hindrance(game.game, game.tables, game.squad.hex, game.enemy_squad.hex)
        == game.get_hex_state("H4").smoke
    )


def test_elan_raises_the_surrender_level(game):
    level = game.a.conditions.surrender
    game.play_event(FateEvent.ELAN)
    assert game.a.conditions.surrender == level + 1


def test_entrench_adds_foxholes_under_own_infantry(game):
    game.play_event(FateEvent.ENTRENCH)
    [[_, _, fortification, hex, *_]] = game.list_logged(Event.FORTIFICATION)
    assert (fortification, game.game.hex_states[hex].figures[0] > 0) == (Fortification.FOXHOLES, True)


def test_field_promotion_adds_the_one_private_with_a_broken_unit(game):
    count = game.a.piece_count
    game.play_event(FateEvent.FIELD_PROMOTION)
    assert game.a.piece_count == count
    game.squad.broken = True
    for _ in range(2):
        game.play_event(FateEvent.FIELD_PROMOTION)
    [private] = list_pieces(game.a)[count:]
    assert (private.hex, private.morale, private.command, private.vp) == (game.squad.hex, 6, 2, 3)


def test_fog_of_war_takes_a_card_from_each_hand(game):
    game.play_event(FateEvent.FOG_OF_WAR)
    assert (game.a.hand_count, game.b.hand_count) == (4, 4)


def test_the_hero_rallies_a_unit_is_no_casualty_and_returns(game):
    game.tank.broken, count, vp = True, game.a.piece_count, game.b.vp
    for _ in range(2):
        game.play_event(FateEvent.HERO)
    [hero] = list_pieces(game.a)[count:]
    assert (hero.hex, hero.morale, hero.movement, game.tank.broken) == (game.tank.hex, 9, 7, 0)
    eliminate_piece(game.battle, hero)
    assert (game.a.casualties, game.b.vp) == (0, vp)
    game.play_event(FateEvent.HERO)
    assert is_on_map(hero)
    game.set_choices(to_fire=False)
    game.play_orders(Order.FIRE, hero, count=2)
    assert len(game.list_logged(Event.ORDER)) == 2


def test_infiltration_adds_a_free_unit_near_the_random_hex(game):
    count, lead = game.a.piece_count, game.a.vp - game.b.vp
    game.play_event(FateEvent.INFILTRATION, "M3")
    [piece] = list_pieces(game.a)[count:]
    assert game.grid.compute_distance(int(piece.hex), game.grid.parse_hex("M3")) <= 1
    assert game.a.vp - game.b.vp == lead


def test_reinforcements_enter_on_their_own_edge(game):
    count = game.a.piece_count
    game.play_event(FateEvent.REINFORCEMENTS)
    [piece] = list_pieces(game.a)[count:]
    assert game.get_hex_name(piece).startswith("A")


def test_interdiction_must_take_an_own_vehicle_if_no_other_unit_is_exposed(game):
    for piece in (*list_pieces(game.a), *list_pieces(game.b)):
        game.game.hex_states[piece.hex].fortification = Fortification.FOXHOLES
    game.get_hex_state("F3").fortification = Fortification.NONE
    game.play_event(FateEvent.INTERDICTION)
    assert [entry[:2] for entry in game.list_logged(Event.SUPPRESS)] == [[0, game.tank.number]]


def test_interrogation_discards_the_enemys_best_card(game):
    game.deal_cards(game.b, Order.ROUT, Order.FIRE, Order.MOVE)
    game.play_event(FateEvent.INTERROGATION)
    assert (game.b.hand_count, game.b.orders_held[Order.FIRE]) == (4, 0)


def test_kia_takes_an_enemy_first_ignores_armour_and_is_compulsory(game):
    game.squad.broken = game.enemy_tank.broken = True
    game.play_event(FateEvent.KIA)
    assert (game.enemy_tank.status, game.squad.status) == (Status.ELIMINATED, Status.ON_MAP)
    list_pieces(game.b)[-1].broken = False
    game.play_event(FateEvent.KIA)
    assert game.squad.status == Status.ELIMINATED


def test_malfunction_breaks_the_nearest_working_weapon(game):
    game.play_event(FateEvent.MALFUNCTION, "H7")
    assert [entry[:3] for entry in game.list_logged(Event.JAM)] == [[1, game.enemy_gun.number, WeaponKind.CREWED_GUN]]


def test_a_medic_must_rally_an_enemy_and_never_a_vehicle(game):
    game.tank.broken = game.enemy_squad.broken = True
    game.play_event(FateEvent.MEDIC)
    assert (game.tank.broken, game.enemy_squad.broken) == (1, 0)


@pytest.mark.parametrize(("hex_name", "expected"), [("H5", Status.ELIMINATED), ("H4", Status.ON_MAP)])
def test_prisoners_of_war_takes_broken_infantry_next_to_an_enemy(game, hex_name, expected):
    game.move_to(game.squad, hex_name)
    game.move_to(game.tank, "D6")
    game.squad.broken = game.tank.broken = True
    game.play_event(FateEvent.PRISONERS_OF_WAR)
    assert (game.squad.status, game.tank.status) == (expected, Status.ON_MAP)


def test_sappers_remove_wire_but_not_secret_mines_or_cover(game):
    fortifications = {"B2": Fortification.WIRE, "B3": Fortification.SECRET_MINES, "B4": Fortification.BUNKERS}
    for hex_name, fortification in fortifications.items():
        state = game.get_hex_state(hex_name)
        state.fortification, state.fortification_owner = fortification, 1
    for _ in range(2):
        game.play_event(FateEvent.SAPPERS)
    assert [entry[3] for entry in game.list_logged(Event.BREACH)] == [Fortification.WIRE]


def test_scrounge_recovers_a_machine_gun_once_and_never_a_gun(game):
    game.give_machine_gun(game.enemy_squad)
    for piece in (game.enemy_squad, game.enemy_gun):
        eliminate_piece(game.battle, piece)
    game.play_event(FateEvent.SCROUNGE)
    assert (game.squad.mg.state, game.squad.mg.firepower, game.squad.main.state) == (WeaponState.READY, 4, 0)
    game.squad.mg.state = game.squad.mg.firepower = 0
    game.play_event(FateEvent.SCROUNGE)
    assert not has_weapon(game.squad)


def test_shell_shock_breaks_the_nearest_infantry(game):
    game.play_event(FateEvent.SHELL_SHOCK, "D3")
    assert [entry[:2] for entry in game.list_logged(Event.BREAK)] == [[0, game.leader.number]]


@pytest.mark.parametrize("is_suppressed", [False, True])
def test_suppressing_fire_needs_an_infantry_machine_gun_that_can_fire(game, is_suppressed):
    game.give_machine_gun(game.squad)
    game.squad.suppressed = is_suppressed
    game.play_event(FateEvent.SUPPRESSING_FIRE)
    assert sum(piece.suppressed for piece in list_pieces(game.b)) == (not is_suppressed)
    assert not game.enemy_tank.suppressed


def test_walking_wounded_returns_infantry_broken_and_leaves_the_vp(game):
    wreck_vehicle(game.battle, game.tables, game.tank)
    eliminate_piece(game.battle, game.squad)
    vp = game.b.vp
    for _ in range(2):
        game.play_event(FateEvent.WALKING_WOUNDED, "M3")
    assert (game.squad.status, game.squad.broken, game.tank.status) == (Status.ON_MAP, 1, Status.ELIMINATED)
    assert game.grid.compute_distance(int(game.squad.hex), game.grid.parse_hex("M3")) <= 1
    assert (game.a.casualties, game.b.vp) == (1, vp)


def test_a_melee_that_an_event_causes_has_no_triggers(game):
    eliminate_piece(game.battle, game.enemy_leader)
    game.set_deck(game.b, trigger=Trigger.SNIPER)
    game.set_choices(hex=game.squad.hex)
    game.play_event(FateEvent.WALKING_WOUNDED, "H3")
    assert (len(game.list_logged(Event.MELEE)), game.enemy_leader.status) == (1, Status.ELIMINATED)
    assert not game.list_logged(Event.SNIPER)


def test_white_phosphorus_smokes_a_hex_and_breaks_a_vehicle_in_it(game):
    game.move_to(game.enemy_tank, "H4")
    game.play_event(FateEvent.WHITE_PHOSPHORUS)
    assert (game.enemy_tank.broken, game.get_hex_state("H4").smoke > 0) == (1, True)


@pytest.mark.parametrize("event", [FateEvent.MISSION_OBJECTIVE, FateEvent.STRATEGIC_OBJECTIVE])
def test_an_objective_event_draws_one_chit(game, event):
    game.game.chit_states[1:] = OPEN_CHIT
    game.play_event(event)
    assert game.game.chit_states[0] == (SECRET_CHIT if event == FateEvent.MISSION_OBJECTIVE else OPEN_CHIT)


def test_reconnaissance_reveals_an_enemys_chit(game):
    place_chit(game.battle, game.a, 0, True)
    place_chit(game.battle, game.b, 1, True)
    game.play_event(FateEvent.RECONNAISSANCE)
    assert game.game.chit_states[:2].tolist() == [SECRET_CHIT, OPEN_CHIT]


def test_with_events_off_the_trigger_reveals_no_card(game):
    game.game.rulings.events, count = False, game.a.draw_count
    game.play_event(FateEvent.ELAN)
    assert (game.get_log(), game.a.draw_count) == ([], count)


def test_a_random_hex_of_an_event_checks_repairs(game):
    game.enemy_tank.main.state = WeaponState.BROKEN
    game.play_event(FateEvent.DUST, "M2")
    assert is_ready(game.enemy_tank.main)


def test_an_event_is_resolved_before_its_roll_is_applied(game):
    game.set_deck(game.b, 1, 2, trigger=Trigger.EVENT, event=FateEvent.KIA)
    game.enemy_squad.broken = True
    game.fire_at(game.squad, small_arms=game.enemy_squad)
    assert (game.b.casualties, game.list_logged(Event.DEFEND)) == (1, [])
