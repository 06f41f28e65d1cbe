"""Each action, from a set position."""

import pytest

from simcc.games.afv.battle.rules.close_combat import resolve_close_combat
from simcc.games.afv.battle.rules.fate_deck import advance_time
from simcc.games.afv.battle.rules.fire import FireTrigger, resolve_attack
from simcc.games.afv.battle.rules.queries.board import compute_rally_morale
from simcc.games.afv.battle.rules.queries.weapons import ORDNANCE, SMALL_ARMS
from simcc.games.afv.battle.rules.sequence import start_turn
from simcc.games.afv.battle.state.event_log import Event
from simcc.games.afv.battle.state.input_records import Fortification, Posture
from simcc.games.afv.battle.state.pieces import PieceKind, Status, WeaponKind, WeaponState
from simcc.games.afv.cards import DECK_NATIONS, Action
from tests.support.afv.scripted_game import S


def get_attack_strength(game):
    return game.list_logged(Event.ATTACK)[0][2]


def give_action(game, side, action, count=1):
    """Leave `side` with `count` cards, each with `action`."""
    limit, side.hand_limit = side.hand_limit, count
    game.deal_cards(side, action=action)
    side.hand_limit = limit


def attack_squad(game, action):
    give_action(game, game.a, action)
    resolve_attack(game.battle, game.tables, game.squad, SMALL_ARMS, game.enemy_squad, FireTrigger.ORDER)


def test_each_ambush_breaks_a_unit_and_can_end_the_melee(game):
    game.move_to(game.squad, "H6")
    give_action(game, game.a, Action.AMBUSH, 2)
    resolve_close_combat(game.battle, game.tables, game.squad)
    assert (game.enemy_squad.status, game.list_logged(Event.MELEE)) == (Status.ELIMINATED, [])


@pytest.mark.parametrize(("name", "is_boxed", "expected"), [("squad", 1, 1), ("squad", 0, 0), ("tank", 0, 0)])
def test_assault_fire_needs_boxed_firepower(game, name, is_boxed, expected):
    game.squad.boxed, game.action = is_boxed, Action.ASSAULT_FIRE
    game.move_along(getattr(game, name), [S])
    assert len(game.list_logged(Event.FIRE)) == len(game.list_logged(Event.ACTION)) == expected


@pytest.mark.parametrize(
    ("posture", "firepower", "bonus"), [(Posture.DEFEND, 5, 2), (Posture.DEFEND, 4, 0), (Posture.RECON, 5, 0)]
)
def test_bore_sighting_needs_a_defenders_heavy_weapon(game, posture, firepower, bonus):
    game.a.conditions.posture = posture
    game.give_machine_gun(game.squad, firepower)
    attack_squad(game, Action.BORE_SIGHTING)
    assert get_attack_strength(game) == 6 + bonus


def test_command_confusion_is_never_played(game):
    attack_squad(game, Action.COMMAND_CONFUSION)
    assert (get_attack_strength(game), game.list_logged(Event.ACTION)) == (5, [])


def test_concealment_lowers_the_attack_by_the_cover(game):
    game.get_hex_state("H6").fortification, game.squad.firepower = Fortification.FOXHOLES, 9
    give_action(game, game.b, Action.CONCEALMENT)
    attack_squad(game, Action.COMMAND_CONFUSION)
    assert game.list_logged(Event.DEFEND)[0][4] == 9 + 7 - 3


@pytest.mark.parametrize(("occasion", "bonus"), [(FireTrigger.OPPORTUNITY, 4), (FireTrigger.ORDER, 0)])
def test_crossfire_adds_up_against_a_moving_target(game, occasion, bonus):
    give_action(game, game.a, Action.CROSSFIRE, 2)
    resolve_attack(game.battle, game.tables, game.squad, SMALL_ARMS, game.enemy_squad, occasion)
    assert get_attack_strength(game) == 5 + bonus


@pytest.mark.parametrize(("discard_count", "expected"), [(1, Status.ELIMINATED), (0, Status.ON_MAP)])
def test_demolitions_wrecks_an_afv_only_after_its_side_discards(game, discard_count, expected):
    game.move_to(game.enemy_squad, "F3")
    give_action(game, game.b, Action.DEMOLITIONS)
    game.pass_turn(discard_count)
    start_turn(game.battle, game.tables)
    assert game.tank.status == expected


def test_demolitions_removes_a_fortification(game):
    game.get_hex_state("H6").fortification = Fortification.WIRE
    give_action(game, game.b, Action.DEMOLITIONS)
    game.pass_turn(1)
    assert game.get_hex_state("H6").fortification == Fortification.NONE


def test_dig_in_follows_a_time_advance_and_is_barred_to_guns_and_afvs(game):
    give_action(game, game.b, Action.DIG_IN, 4)
    advance_time(game.battle, game.tables, game.a)
    assert {game.grid.format_hex(entry[3]) for entry in game.list_logged(Event.FORTIFICATION)} == {"F7", "H6"}


@pytest.mark.parametrize(("hex_name", "bonus"), [("H5", 2), ("H4", 0)])
def test_hand_grenades_need_an_adjacent_target(game, hex_name, bonus):
    game.move_to(game.squad, hex_name)
    attack_squad(game, Action.HAND_GRENADES)
    assert get_attack_strength(game) == 5 + bonus


@pytest.mark.parametrize(
    ("action", "posture", "objective", "cover"),
    [
        (Action.HIDDEN_ENTRENCHMENTS, Posture.DEFEND, 0, 3),
        (Action.HIDDEN_ENTRENCHMENTS, Posture.RECON, 0, 0),
        (Action.HIDDEN_PILLBOX, Posture.DEFEND, 1, 5),
        (Action.HIDDEN_PILLBOX, Posture.DEFEND, 0, 0),
    ],
)
def test_hidden_cover_counts_for_the_roll(game, action, posture, objective, cover):
    game.b.conditions.posture, game.get_hex_state("H6").objective = posture, objective
    give_action(game, game.b, action)
    attack_squad(game, Action.COMMAND_CONFUSION)
    assert game.list_logged(Event.DEFEND)[0][2] == 8 + cover
    assert game.game.is_pillbox_used == (cover == 5)


def test_hidden_mines_attack_the_unit_that_entered(game):
    game.b.conditions.posture = Posture.DEFEND
    give_action(game, game.b, Action.HIDDEN_MINES)
    game.move_along(game.squad, [S])
    assert (game.get_hex_state("H4").fortification, get_attack_strength(game)) == (Fortification.MINES, 6)


def test_hidden_wire_stops_the_move_and_lowers_morale(game):
    game.b.conditions.posture = Posture.DEFEND
    give_action(game, game.b, Action.HIDDEN_WIRE)
    game.move_along(game.squad, [S, S])
    assert (game.get_hex_name(game.squad), compute_rally_morale(game.game, game.tables, game.squad)) == ("H4", 6)


@pytest.mark.parametrize(("posture", "expected"), [(Posture.DEFEND, ["N2"]), (Posture.RECON, [])])
def test_a_hidden_unit_appears_in_cover_in_the_defenders_area(game, posture, expected):
    game.b.conditions.posture, game.get_hex_state("N2").fortification = posture, Fortification.FOXHOLES
    give_action(game, game.b, Action.HIDDEN_UNIT)
    game.pass_turn(1)
    assert [game.grid.format_hex(entry[2]) for entry in game.list_logged(Event.ENTER)] == expected


def test_light_wounds_save_a_broken_squad_as_a_team_for_1_vp(game):
    game.enemy_squad.broken, game.squad.firepower, vp = True, 20, game.a.vp
    give_action(game, game.b, Action.LIGHT_WOUNDS)
    attack_squad(game, Action.COMMAND_CONFUSION)
    assert (game.enemy_squad.kind, game.enemy_squad.broken, game.enemy_squad.status) == (
        PieceKind.TEAM,
        1,
        Status.ON_MAP,
    )
    assert (game.a.vp, game.b.casualties, game.get_hex_state("H6").figures[1]) == (vp + 1, 0, 2)


def test_flame_ignores_cover_and_concealment(game):
    game.get_hex_state("H6").fortification = Fortification.BUNKERS
    game.give_main_weapon(game.squad, WeaponKind.CHARGE, 12)
    game.squad.main.flame = True
    give_action(game, game.b, Action.CONCEALMENT)
    resolve_attack(game.battle, game.tables, game.squad, ORDNANCE, game.enemy_squad, FireTrigger.ORDER)
    assert game.list_logged(Event.DEFEND)[0][2::2] == [8, 12 + 7]


def test_marksmanship_adds_2(game):
    attack_squad(game, Action.MARKSMANSHIP)
    assert get_attack_strength(game) == 7


@pytest.mark.parametrize(
    ("nation", "enemy_nation", "bonus"), [("Russian", "Italian", 2), ("German", "Russian", 2), ("German", "British", 0)]
)
def test_no_quarter_depends_on_the_nations(game, nation, enemy_nation, bonus):
    game.a.nation, game.b.nation, vp = DECK_NATIONS.index(nation), DECK_NATIONS.index(enemy_nation), game.a.vp
    game.move_to(game.squad, "F7")
    give_action(game, game.a, Action.NO_QUARTER)
    resolve_close_combat(game.battle, game.tables, game.squad)
    assert game.a.vp == vp + game.enemy_leader.vp + bonus


@pytest.mark.parametrize("is_boxed", [False, True])
def test_smoke_grenades_need_boxed_movement(game, is_boxed):
    game.squad.boxed_movement, game.action = is_boxed, Action.SMOKE_GRENADES
    game.set_choices(hex=game.grid.parse_hex("H4"))
    game.move_along(game.squad, [S])
    assert bool(game.get_hex_state("H4").smoke) == is_boxed


@pytest.mark.parametrize("is_boxed", [False, True])
def test_spray_fire_attacks_two_hexes_with_one_roll(game, is_boxed):
    game.move_to(game.enemy_leader, "H7")
    game.squad.boxed_range = is_boxed
    attack_squad(game, Action.SPRAY_FIRE)
    assert [entry[4] for entry in game.list_logged(Event.DEFEND)] == [12] * (1 + is_boxed)


@pytest.mark.parametrize(
    ("dice", "count", "expected"),
    [((1, 2), 2, WeaponState.READY), ((2, 2), 1, WeaponState.BROKEN), ((2, 2), 2, WeaponState.ABSENT)],
)
def test_sustained_fire_damages_a_weapon_for_each_card_on_doubles(game, dice, count, expected):
    game.give_machine_gun(game.squad)
    game.set_deck(game.a, *dice)
    give_action(game, game.a, Action.SUSTAINED_FIRE, count)
    resolve_attack(game.battle, game.tables, game.squad, SMALL_ARMS, game.enemy_squad, FireTrigger.ORDER)
    assert (get_attack_strength(game), game.squad.mg.state) == (6 + 2 * count, expected)
