"""Defense rolls against `game.attack`."""

from simcc.engine.compilation.linking import battle_function
from simcc.games.afv.battle.map_tables.records import MapTables
from simcc.games.afv.battle.players.dispatch import choose_to_reroll_defense
from simcc.games.afv.battle.rules.casualties import (
    apply_weapon_damage,
    break_infantry,
    immobilize_vehicle,
    suppress_piece,
)
from simcc.games.afv.battle.rules.fate_deck import draw_card, spend_initiative
from simcc.games.afv.battle.rules.fortification_actions import offer_hidden_cover
from simcc.games.afv.battle.rules.queries.board import PLUNGING_FIRE, compute_cover, compute_morale
from simcc.games.afv.battle.rules.queries.rolls import get_attack_total, get_defense_result
from simcc.games.afv.battle.rules.queries.weapons import get_attack_facing
from simcc.games.afv.battle.rules.triggers import resolve_trigger
from simcc.games.afv.battle.rules.vehicle_damage import break_vehicle, wreck_vehicle
from simcc.games.afv.battle.state.battle import Battle
from simcc.games.afv.battle.state.card_fields import get_dice_sum, is_doubles
from simcc.games.afv.battle.state.event_log import Event, log_event
from simcc.games.afv.battle.state.game import GameState, Side
from simcc.games.afv.battle.state.input_records import Posture
from simcc.games.afv.battle.state.pieces import NO_HEX, NO_INDEX, Piece, is_in_hex, is_vehicle
from simcc.games.afv.rules import (
    InfantryResult,
    VehicleResult,
    resolve_infantry_defense_roll,
)
from simcc.games.afv.rulings import TIE

BASE_GAME_TIE = TIE.choices.index("base_game")


@battle_function
def apply_vehicle_result(battle: Battle, tables: MapTables, vehicle: Piece, result: int) -> None:
    game = battle.game
    if result == VehicleResult.IMMOBILIZED:
        immobilize_vehicle(battle, vehicle)
        if game.rulings.tie == BASE_GAME_TIE and game.attack.moving:
            result = (VehicleResult.WRECKED if vehicle.broken else VehicleResult.BROKEN).value
        elif game.rulings.tie == BASE_GAME_TIE:
            suppress_piece(battle, vehicle)
    if result == VehicleResult.WRECKED:
        wreck_vehicle(battle, tables, vehicle)
    elif result == VehicleResult.BROKEN or result == VehicleResult.GUN_BROKEN:
        break_vehicle(battle, tables, vehicle)
        if result == VehicleResult.GUN_BROKEN:
            apply_weapon_damage(battle, vehicle)


@battle_function
def compute_attack_cover(game: GameState, tables: MapTables, piece: Piece) -> int:
    """The cover of `piece` against `game.attack`."""
    attack = game.attack
    return (
        0
        if attack.ignores_cover
        else compute_cover(game, tables, piece, PLUNGING_FIRE if attack.is_plunging else attack.hex)
    )


@battle_function
def compute_defense(game: GameState, tables: MapTables, piece: Piece, facing: int) -> int:
    return compute_morale(game, piece, facing, compute_attack_cover(game, tables, piece))


@battle_function
def roll_defense(battle: Battle, tables: MapTables, piece: Piece, hex: int) -> None:
    """`piece` defends, unless a trigger has taken it out of the attacked `hex`."""
    game = battle.game
    attack, side = game.attack, game.sides[piece.side]
    if game.ending or not is_in_hex(piece, hex):
        return
    if side.conditions.posture == Posture.DEFEND and not (is_vehicle(piece) or attack.ignores_cover):
        offer_hidden_cover(battle, tables, side, hex)
    facing, board_version = get_attack_facing(game, tables, piece, attack.hex, attack.from_above), game.board_version
    strength, card = compute_defense(game, tables, piece, facing), draw_card(side)
    can_reroll = game.initiative == piece.side and side.draw_count > 0
    if can_reroll and choose_to_reroll_defense(game, tables, battle.players[piece.side], piece, strength, card):
        spend_initiative(battle, side, card)
        card = draw_card(side)
    resolve_trigger(battle, tables, side, card)
    if game.ending or not is_in_hex(piece, hex):
        return
    if game.board_version != board_version:
        strength = compute_defense(game, tables, piece, facing)
    log_event(battle, Event.DEFEND, piece, strength, card, attack.total, facing)
    defense = strength + get_dice_sum(card)
    if is_vehicle(piece):
        result = get_defense_result(
            tables.rules, attack.total, defense, is_doubles(card), piece.broken != 0, piece.civilian != 0
        )
        apply_vehicle_result(battle, tables, piece, result)
        return
    harm = resolve_infantry_defense_roll(attack.total, defense, piece.broken, attack.moving)
    if harm == InfantryResult.SUPPRESSED:
        suppress_piece(battle, piece)
    elif harm != InfantryResult.NONE:
        break_infantry(battle, piece)


@battle_function
def roll_indirect_attack(battle: Battle, tables: MapTables, side: Side, firepower: int) -> int:
    """Start an attack by mines or artillery, for which `side` rolls. Returns the sum of the dice."""
    attack, card = battle.game.attack, draw_card(side)
    total = get_attack_total(tables.rules, firepower, get_dice_sum(card))
    log_event(battle, Event.ATTACK, side, firepower, card, total)
    resolve_trigger(battle, tables, side, card)
    attack.side, attack.hex, attack.total = NO_INDEX, NO_HEX, total
    attack.from_above = attack.ignores_cover = attack.moving = False
    attack.is_plunging = True
    return get_dice_sum(card)
