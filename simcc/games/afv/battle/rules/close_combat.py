"""I: what follows an Advance into a hex with enemy infantry or an enemy vehicle."""

from simcc.engine.compilation.linking import battle_function
from simcc.games.afv.battle.map_tables.records import MapTables
from simcc.games.afv.battle.players.dispatch import choose_ambush_fire, choose_to_attack_in_hex
from simcc.games.afv.battle.rules.errors import IllegalChoiceError, get_chosen_piece
from simcc.games.afv.battle.rules.fire import FireTrigger, resolve_attack
from simcc.games.afv.battle.rules.hand import offer_action
from simcc.games.afv.battle.rules.melee import apply_melee_rolls, is_contested, offer_no_quarter, start_melee
from simcc.games.afv.battle.rules.queries.orders import count_action_cards
from simcc.games.afv.battle.rules.queries.weapons import ORDNANCE, compute_ordnance_firepower, find_afv, is_in_melee
from simcc.games.afv.battle.rules.triggers import roll_dice
from simcc.games.afv.battle.rules.victory import check_surrender
from simcc.games.afv.battle.state.battle import Battle
from simcc.games.afv.battle.state.game import get_enemy
from simcc.games.afv.battle.state.pieces import NO_INDEX, Piece, has_hand_weapon, is_on_map, is_vehicle
from simcc.games.afv.cards import Action


@battle_function
def offer_vehicle_ambush(battle: Battle, tables: MapTables, target: Piece) -> None:
    """I: for an Ambush card, another vehicle fires at a unit that has advanced into an AFV's hex."""
    game = battle.game
    side = get_enemy(game, target)
    game.volley_start = game.shot_count
    number, attack_type = choose_ambush_fire(game, tables, battle.players[side.side], target)
    if number != NO_INDEX:
        vehicle = get_chosen_piece(side, number)
        if not (is_vehicle(vehicle) and is_on_map(vehicle)):
            raise IllegalChoiceError("Only a vehicle on the map fires for an Ambush card (I).")
        if offer_action(battle, side, Action.AMBUSH, 1):
            resolve_attack(battle, tables, vehicle, attack_type, target, FireTrigger.AMBUSH)


@battle_function
def offer_close_attack(battle: Battle, tables: MapTables, piece: Piece, vehicle: Piece, occasion: FireTrigger) -> bool:
    """I, I.1: a free attack with a hand weapon on a vehicle in the same hex. Returns whether it was made."""
    can_attack = has_hand_weapon(piece) and compute_ordnance_firepower(battle.game, tables, piece, vehicle) > 0
    if not (can_attack and choose_to_attack_in_hex(piece, vehicle)):
        return False
    resolve_attack(battle, tables, piece, ORDNANCE, vehicle, occasion)
    return True


@battle_function
def resolve_close_combat(battle: Battle, tables: MapTables, piece: Piece) -> None:
    """After all units of an Advance have moved: ambushes, melee and anti-tank weapons."""
    game = battle.game
    enemy, hex = get_enemy(game, piece), piece.hex
    if find_afv(enemy, hex) != NO_INDEX and count_action_cards(enemy, Action.AMBUSH):
        offer_vehicle_ambush(battle, tables, piece)
    if is_contested(game, hex) and not game.ending:
        side = game.sides[piece.side]
        if start_melee(battle, hex):
            apply_melee_rolls(battle, side, hex, roll_dice(battle, tables, enemy), roll_dice(battle, tables, side))
        offer_no_quarter(battle, hex)
    number = find_afv(enemy, hex)
    if number != NO_INDEX and is_in_melee(piece, hex) and not game.ending:
        offer_close_attack(battle, tables, piece, enemy.pieces[number], FireTrigger.ORDER)
    check_surrender(battle)
