"""The units, hexes and cards that a player selects for events and actions."""

import numpy as np

from simcc.engine.compilation.linking import battle_function
from simcc.games.afv.battle.map_tables.records import MapTables
from simcc.games.afv.battle.players.assessment import get_worth, is_losing
from simcc.games.afv.battle.players.random_player import draw_value
from simcc.games.afv.battle.rules.queries.board import (
    FORTIFICATION_COVER,
    compute_hex_cover,
    compute_rally_morale,
    is_hostile,
)
from simcc.games.afv.battle.rules.queries.selections import (
    COMPULSORY_HEX_CAUSES,
    COMPULSORY_UNIT_CAUSES,
    Selection,
    compute_candidate_distance,
    has_mines_or_wire,
    is_candidate_hex,
    is_cause_in,
    is_scroungeable,
    make_cause_mask,
)
from simcc.games.afv.battle.rules.queries.setup import has_unit
from simcc.games.afv.battle.rules.queries.weapons import can_spray, find_afv
from simcc.games.afv.battle.state.card_fields import ORDER, get_card_field
from simcc.games.afv.battle.state.game import GameState, Side, get_enemy
from simcc.games.afv.battle.state.input_records import Fortification, Posture
from simcc.games.afv.battle.state.pieces import NO_HEX, NO_INDEX, Piece, is_on_map, is_ready, is_vehicle
from simcc.games.afv.battle.state.player import Player
from simcc.games.afv.cards import FateEvent, Order

MEAN_ROLL = 7
HARMFUL_CAUSES = make_cause_mask(
    FateEvent.INTERDICTION, FateEvent.KIA, FateEvent.MALFUNCTION, FateEvent.PRISONERS_OF_WAR, FateEvent.SUPPRESSING_FIRE
)
DECLINE_VALUE = 1.25  # the random player declines an optional selection at a `draw_value` below this


@battle_function
def compute_harm(player: Player, piece: Piece) -> float:
    """The value of eliminating `piece`, which is negative for the player's own."""
    return get_worth(player, piece) * (-1.0 if piece.side == player.side else 1.0)


@battle_function
def compute_break_harm(player: Player, piece: Piece) -> float:
    if piece.civilian:  # its wreck can cost VP (Q.1)
        return -get_worth(player, piece)
    return compute_harm(player, piece) * (1.0 if piece.broken else player.weights.break_share)


@battle_function
def compute_hex_harm(game: GameState, player: Player, hex: int) -> float:
    """The value of breaking every unit in `hex`."""
    value = 0.0
    for index in range(2):
        for piece in game.sides[index].pieces[: game.sides[index].piece_count]:
            if is_on_map(piece) and piece.hex == hex:
                value += compute_break_harm(player, piece)
    return value


@battle_function
def evaluate_unit(game: GameState, tables: MapTables, player: Player, cause: int, piece: Piece) -> float:
    """The value of selecting `piece`. An optional selection is made only above 0."""
    harm = compute_harm(player, piece)
    if cause == FateEvent.AIR_SUPPORT:
        return compute_hex_harm(game, player, piece.hex)
    if cause == FateEvent.SHELL_SHOCK or cause == FateEvent.WHITE_PHOSPHORUS:
        return compute_break_harm(player, piece)
    if cause == FateEvent.COMMISSAR:
        return -harm * (compute_rally_morale(game, tables, piece) - MEAN_ROLL)
    if cause == FateEvent.DEPLOY:  # one team serves the weapon, and the other is free to move
        return 1.0 if is_ready(piece.main) and not piece.broken else 0.0
    if cause == FateEvent.SCROUNGE:
        return float(piece.main.firepower if is_scroungeable(piece, piece.main) else piece.mg.firepower)
    if cause == FateEvent.ENTRENCH or cause == Selection.DIG_IN:
        return -harm * (FORTIFICATION_COVER[Fortification.FOXHOLES.value] - tables.hex_terrain[piece.hex].cover)
    if cause == Selection.DEMOLITIONS:
        enemy = get_enemy(game, player)
        number = find_afv(enemy, piece.hex)
        if number != NO_INDEX:
            return get_worth(player, enemy.pieces[number])
        return 1.0 if has_mines_or_wire(game, piece.hex) else 0.0
    return harm if is_cause_in(cause, HARMFUL_CAUSES) else -harm


@battle_function
def choose_unit(
    game: GameState, tables: MapTables, player: Player, cause: int, hex: int, distance: int
) -> tuple[int, int]:
    """The side and number of a candidate at `distance` from `hex`. The number is `NO_INDEX` to decline."""
    side, chosen_side, chosen = game.sides[player.side], player.side, NO_INDEX
    best = -np.inf if is_cause_in(cause, COMPULSORY_UNIT_CAUSES) else 0.0
    for index in (player.side, 1 - player.side):
        for piece in game.sides[index].pieces[: game.sides[index].piece_count]:
            if compute_candidate_distance(game, tables, side, cause, hex, piece) == distance:
                value = (
                    draw_value(player) - DECLINE_VALUE
                    if player.is_random
                    else evaluate_unit(game, tables, player, cause, piece)
                )
                if value > best:
                    chosen_side, chosen, best = index, piece.number, value
    return chosen_side, chosen


@battle_function
def evaluate_placement(game: GameState, tables: MapTables, player: Player, owner: int, hex: int) -> float:
    """For the side `owner`: cover, an objective to take, and no enemy or obstacle."""
    state, weights = game.hex_states[hex], player.weights
    value = weights.terrain_cover * compute_hex_cover(game, tables, hex, False)
    if state.objective and game.objective_owners[state.objective - 1] != owner:
        value += weights.placement_objective_bonus
    return value - weights.placement_hazard_penalty * (is_hostile(game, owner, hex) or has_mines_or_wire(game, hex))


@battle_function
def evaluate_hero_hex(game: GameState, player: Player, hex: int) -> float:
    """The worth of the best broken unit that the Hero could rally."""
    side, value = game.sides[player.side], 0.0
    for piece in side.pieces[: side.piece_count]:
        if is_on_map(piece) and piece.hex == hex and piece.broken:
            value = max(value, get_worth(player, piece))
    return value


@battle_function
def evaluate_hex(game: GameState, tables: MapTables, player: Player, cause: int, piece: Piece, hex: int) -> float:
    """The value of selecting `hex`. An optional selection is made only above 0."""
    state, side, weights = game.hex_states[hex], game.sides[player.side], player.weights
    is_defending = side.conditions.posture == Posture.DEFEND
    if cause == Selection.SMOKE_REMOVAL:  # smoke helps the side that must cross open ground
        return float(-state.smoke if is_losing(game, player) else state.smoke)
    if cause == FateEvent.SAPPERS:
        is_useful = state.fortification_owner == player.side or (is_defending and state.fortification_owner == NO_INDEX)
        return float(1 - is_useful + has_unit(game, player.side, hex))
    if cause == FateEvent.WHITE_PHOSPHORUS:
        return compute_hex_harm(game, player, hex)
    if cause == Selection.SMOKE_ROUND:
        if side.conditions.posture != Posture.ATTACK or state.smoke or not has_unit(game, 1 - player.side, hex):
            return 0.0
        return weights.smoke_round_value - player.units[piece.number].shot_value
    if cause == Selection.SMOKE_GRENADES:
        route = player.route
        is_first_step = route.step_count > 0 and tables.hex_terrain[piece.hex].neighbour[route.directions[0]] == hex
        if state.smoke or not (is_first_step and player.influence_start <= hex < player.influence_stop):
            return 0.0
        return player.danger[hex] - weights.smoke_min_danger
    if cause == FateEvent.HERO:
        return evaluate_placement(game, tables, player, player.side, hex) + evaluate_hero_hex(game, player, hex)
    value = evaluate_placement(game, tables, player, piece.side, hex)
    return value if piece.side == player.side else -value


@battle_function
def choose_hex(game: GameState, tables: MapTables, player: Player, cause: int, origin: int, piece: Piece) -> int:
    """A candidate hex, or `NO_HEX`. Ties go to the hex nearest the enemy's edge, so that neither edge is favoured."""
    side, chosen = game.sides[player.side], NO_HEX
    best = -np.inf if is_cause_in(cause, COMPULSORY_HEX_CAUSES) else 0.0
    if player.is_random and best == 0 and draw_value(player) < DECLINE_VALUE:
        return NO_HEX
    for hex in range(tables.hex_count):
        is_possible = (cause != Selection.SMOKE_REMOVAL) | (game.hex_states[hex].smoke > 0)  # the commonest cause
        if is_possible and is_candidate_hex(game, tables, side, cause, origin, piece, hex):
            value = (
                draw_value(player) - DECLINE_VALUE
                if player.is_random
                else evaluate_hex(game, tables, player, cause, piece, hex)
            )
            is_tied = chosen != NO_HEX and value == best
            if value > best or (
                is_tied
                and tables.hex_terrain[hex].from_edge[side.edge] > tables.hex_terrain[chosen].from_edge[side.edge]
            ):
                chosen, best = hex, value
    return chosen


@battle_function
def choose_interrogation_discard(enemy: Side) -> int:
    """E61: an index in the revealed hand of `enemy`: a Recover card that it needs, or else Fire, Move or Advance."""
    chosen, best = NO_INDEX, Order.RECOVER.value
    for index in range(enemy.hand_count):
        order = get_card_field(enemy.hand[index], ORDER)
        rank = -1 if order == Order.RECOVER and enemy.needs_recovery else order
        if rank < best:
            chosen, best = index, rank
    return chosen


@battle_function
def choose_spray_target(game: GameState, tables: MapTables, player: Player, target: Piece, hindrance: int) -> int:
    """A40: the most valuable enemy in a second hex, or `NO_INDEX`."""
    enemy, chosen, best = get_enemy(game, player), NO_INDEX, 0.0
    for other in enemy.pieces[: enemy.piece_count]:
        if get_worth(player, other) > best and can_spray(game, tables, target, other, hindrance):
            chosen, best = other.number, get_worth(player, other)
    return chosen


@battle_function
def choose_to_fire_smoke_barrage(game: GameState, player: Player, hex: int) -> bool:
    """O18.2: smoke, if every unit in `hex` is a vehicle that the barrage is unlikely to harm."""
    if player.is_random:
        return draw_value(player) < DECLINE_VALUE
    enemy = get_enemy(game, player)
    min_morale = game.sides[player.side].conditions.artillery_firepower + player.weights.smoke_morale_margin
    for piece in enemy.pieces[: enemy.piece_count]:
        if is_on_map(piece) and piece.hex == hex and not (is_vehicle(piece) and piece.morale >= min_morale):
            return False
    return game.hex_states[hex].smoke == 0
