"""The hex that a unit heads for, beyond its next move."""

from simcc.engine.board import MAX_HEXES
from simcc.engine.compilation.linking import battle_function
from simcc.games.afv.battle.map_tables.pathfinding import NO_ROUTE
from simcc.games.afv.battle.map_tables.records import MapTables
from simcc.games.afv.battle.players.assessment import is_losing, is_outmatched
from simcc.games.afv.battle.players.goal_values import compute_goal_discount, evaluate_objective_goal, find_flank_goal
from simcc.games.afv.battle.rules.queries.board import get_distance, is_hostile
from simcc.games.afv.battle.rules.queries.movement import is_exit_hex
from simcc.games.afv.battle.rules.queries.objectives import get_known_value
from simcc.games.afv.battle.simd import i64
from simcc.games.afv.battle.state.game import GameState, get_enemy
from simcc.games.afv.battle.state.input_records import Posture
from simcc.games.afv.battle.state.pieces import (
    NO_HEX,
    Piece,
    PieceKind,
    has_hand_weapon,
    is_deployed,
    is_gun_crew,
    is_on_map,
    is_ready,
    is_squad_or_team,
    is_vehicle,
)
from simcc.games.afv.battle.state.player import Player

TIE_RANK_COUNT = MAX_HEXES + 1
EXCLUDED_COST = 2 * NO_ROUTE


@battle_function
def can_take_objectives(game: GameState, piece: Piece) -> bool:
    if is_vehicle(piece):
        return game.special.vehicles_take_objectives > 0 and not piece.civilian
    return not is_gun_crew(piece)


@battle_function
def is_transporting(piece: Piece) -> bool:
    return piece.seats_taken > 0 or piece.civilian > 0


@battle_function
def find_nearest_objective(game: GameState, tables: MapTables, player: Player, piece: Piece) -> int:
    """The nearest reachable objective that the side does not hold, with a penalty if another group heads for it."""
    side, weights, claimed = game.sides[piece.side], player.weights, 0  # bit 1 + i of `claimed` is for objective i
    for friend in side.pieces[: side.piece_count]:
        goal = player.units[friend.number].goal
        is_separate = get_distance(tables, piece.hex, max(friend.hex, 0)) > 1 - is_vehicle(piece)
        claimed |= ((goal != NO_HEX) & is_on_map(friend) & is_separate) << i64(game.hex_states[max(goal, 0)].objective)
    is_holding = (
        side.conditions.posture == Posture.DEFEND and not is_losing(game, player) and not is_transporting(piece)
    )
    goal, best = NO_HEX, weights.counterattack_cost if is_holding else EXCLUDED_COST
    for objective in range(game.objective_count):
        hex = i64(game.objectives[objective])
        cost = tables.hex_pairs[hex].approach[piece.mobility, piece.hex] + weights.shared_goal_cost * (
            claimed >> objective + 1 & 1
        )
        cost -= weights.goal_cost_per_vp * (get_known_value(game, piece.side, objective) - game.special.objective_vp)
        cost += weights.occupied_goal_cost * is_hostile(game, piece.side, hex)
        is_reachable = (tables.hex_pairs[piece.hex].cost[piece.mobility, 0, hex] < NO_ROUTE) | is_transporting(piece)
        cost = cost if is_reachable & (game.objective_owners[objective] != piece.side) else EXCLUDED_COST
        goal, best = hex if cost < best else goal, min(best, cost)
    return goal


@battle_function
def find_nearest_enemy(game: GameState, tables: MapTables, piece: Piece, armoured_only: bool, max_distance: int) -> int:
    """The hex of the nearest Hidden marker or enemy that `piece` could harm."""
    enemy, goal, best = get_enemy(game, piece), NO_HEX, (max_distance + 1) * TIE_RANK_COUNT
    for other in enemy.pieces[: enemy.piece_count]:
        if not is_deployed(other) or other.bailed_out or other.civilian:
            continue
        if is_on_map(other) and not (is_ready(piece.main) if other.armoured else not armoured_only):
            continue
        for hex in (other.hex, other.decoy):
            if hex != NO_HEX:
                # Ties between markers go by hex, so that what is under them decides nothing.
                rank = get_distance(tables, piece.hex, hex) * TIE_RANK_COUNT + (0 if is_on_map(other) else 1 + hex)
                if rank < best:
                    goal, best = hex, rank
    return goal


@battle_function
def find_nearest_subordinate(game: GameState, tables: MapTables, leader: Piece) -> int:
    side, goal, best = game.sides[leader.side], NO_HEX, NO_ROUTE
    for piece in side.pieces[: side.piece_count]:
        if is_squad_or_team(piece) and is_on_map(piece) and not (piece.bailed_out or is_gun_crew(piece)):
            if get_distance(tables, leader.hex, piece.hex) < best:
                goal, best = piece.hex, get_distance(tables, leader.hex, piece.hex)
    return goal


@battle_function
def find_nearest_exit(game: GameState, tables: MapTables, piece: Piece) -> int:
    goal, best = NO_HEX, NO_ROUTE
    for hex in range(tables.hex_count):
        cost = i64(tables.hex_pairs[piece.hex].cost[piece.mobility, 0, hex])
        if is_exit_hex(tables, game.sides[piece.side], hex) and cost < best:
            goal, best = hex, cost
    return goal


@battle_function
def select_goal(game: GameState, tables: MapTables, player: Player, piece: Piece) -> int:
    """An objective, an exit or an enemy. It is `NO_HEX` for a winning side that has nothing to take."""
    conditions, goal = game.sides[piece.side].conditions, NO_HEX
    if piece.broken:
        return NO_HEX
    if piece.kind == PieceKind.LEADER:
        goal = find_nearest_subordinate(game, tables, piece)
    elif has_hand_weapon(piece):
        weights = player.weights
        distance = weights.stalking_distance if is_losing(game, player) else weights.ambush_distance
        goal = find_nearest_enemy(game, tables, piece, True, distance)
    elif conditions.exits and is_vehicle(piece) and not is_transporting(piece):
        goal = find_nearest_exit(game, tables, piece)
    if goal == NO_HEX and (can_take_objectives(game, piece) or is_transporting(piece)):
        goal = find_nearest_objective(game, tables, player, piece)
    if goal == NO_HEX and conditions.exits and not (piece.civilian or is_gun_crew(piece)):
        goal = find_nearest_exit(game, tables, piece)
    is_support = not can_take_objectives(game, piece) and conditions.posture != Posture.DEFEND
    is_armed = is_ready(piece.main) or is_ready(piece.mg) or not (is_vehicle(piece) or piece.bailed_out)
    if goal == NO_HEX and is_armed and not is_outmatched(player, piece) and (is_support or is_losing(game, player)):
        goal = find_nearest_enemy(game, tables, piece, False, NO_ROUTE)
    return goal


@battle_function
def update_goal(game: GameState, tables: MapTables, player: Player, piece: Piece) -> None:
    """Set the unit's `goal` and `goal_value`. The rear of an enemy replaces a goal that is worth less."""
    goal, value, memory = select_goal(game, tables, player, piece), 0.0, player.units[piece.number]
    if goal != NO_HEX and game.hex_states[goal].objective and can_take_objectives(game, piece):
        value = evaluate_objective_goal(game, player, game.hex_states[goal].objective - 1)
        value *= compute_goal_discount(tables, player, piece, piece.hex, goal)
    flank_goal, flank_value = find_flank_goal(game, tables, player, piece)
    if flank_value > value and not (is_transporting(piece) or game.sides[piece.side].conditions.exits):
        goal, value = flank_goal, flank_value
    memory.goal, memory.goal_value = goal, value
