"""What the side would gain at each goal: an objective, or the rear of an enemy vehicle."""

from simcc.engine.board import OFF_MAP, reverse_direction
from simcc.engine.compilation.linking import battle_function
from simcc.games.afv.battle.map_tables.records import MapTables
from simcc.games.afv.battle.players.assessment import compute_deficit, compute_elapsed_share, is_losing
from simcc.games.afv.battle.players.odds import compute_expected_loss
from simcc.games.afv.battle.rules.queries.board import is_hostile, is_in_arc
from simcc.games.afv.battle.rules.queries.objectives import get_known_value
from simcc.games.afv.battle.simd import i64
from simcc.games.afv.battle.state.game import GameState, get_enemy
from simcc.games.afv.battle.state.pieces import NO_HEX, NO_INDEX, Piece, is_on_map, is_ready, is_vehicle
from simcc.games.afv.battle.state.player import Player
from simcc.games.afv.rules import FRONT, REAR


@battle_function
def update_objective_factor(game: GameState, player: Player) -> None:
    """Objectives count for more as time runs out, and most when they could reverse the result."""
    weights = player.weights
    closeness = max(0.0, 1 - abs(compute_deficit(game, player)) / weights.close_game_margin)
    bonus = compute_elapsed_share(game) * (weights.late_objective_bonus + weights.close_objective_bonus * closeness)
    player.objective_factor = player.factors.objective * (1 + bonus)


@battle_function
def estimate_objective_vp(game: GameState, player: Player, objective: int) -> float:
    return (get_known_value(game, player.side, objective) + player.weights.unknown_chit_vp) * player.objective_factor


@battle_function
def evaluate_capture(game: GameState, player: Player, objective: int) -> float:
    """The value of taking `objective`, which is 0 if the side holds it."""
    owner, weights = game.objective_owners[objective], player.weights
    share = weights.neutral_objective_share if owner == NO_INDEX else weights.enemy_objective_share
    return share * (owner != player.side) * estimate_objective_vp(game, player, objective)


@battle_function
def evaluate_objective_goal(game: GameState, player: Player, objective: int) -> float:
    is_occupied = is_hostile(game, player.side, i64(game.objectives[objective]))
    return evaluate_capture(game, player, objective) * (player.weights.occupied_objective_share if is_occupied else 1.0)


@battle_function
def compute_goal_discount(tables: MapTables, player: Player, piece: Piece, hex: int, goal: int) -> float:
    """1 for a goal that `piece` reaches from `hex` in one Move, and less for each further Move."""
    points = max(1, piece.movement)
    excess = max(0, tables.hex_pairs[goal].approach[piece.mobility, hex] - points)
    return points / (points + player.weights.goal_decay * excess)


@battle_function
def evaluate_nearby_objectives(game: GameState, tables: MapTables, player: Player, piece: Piece, hex: int) -> float:
    """The highest of `objective_values`, discounted by the distance from `hex`."""
    best = 0.0
    for objective in range(game.objective_count):
        discount = compute_goal_discount(tables, player, piece, hex, i64(game.objectives[objective]))
        best = max(best, player.objective_values[objective] * discount)
    return best


@battle_function
def compute_flank_gain(player: Player, target: Piece, firepower: int) -> float:
    """B.1: how much more a hit on the rear of `target` is worth than the frontal shots that the approach forgoes."""
    rear = compute_expected_loss(player, target, firepower, i64(target.facing_morale[0, REAR]))
    front = compute_expected_loss(player, target, firepower, i64(target.facing_morale[0, FRONT]))
    weights = player.weights
    return (rear - weights.flank_front_share * front) * (1 + weights.immobile_flank_bonus * target.immobilized)


@battle_function
def select_flank_target(game: GameState, tables: MapTables, player: Player) -> int:
    """The number of the enemy vehicle that is most worth getting behind, or `NO_INDEX`."""
    enemy, chosen, best = get_enemy(game, player), NO_INDEX, 0.0
    for number in enemy.vehicles[: enemy.vehicle_count if player.main_firepower else 0]:
        target = enemy.pieces[number]
        if is_on_map(target) and target.armoured:
            gain = compute_flank_gain(player, target, player.main_firepower)
            # Ties go to the nearest one.
            gain *= 1 + 1 / (1 + tables.hex_terrain[target.hex].from_edge[game.sides[player.side].edge])
            chosen, best = i64(number) if gain > best else chosen, max(best, gain)
    return chosen


@battle_function
def find_flank_goal(game: GameState, tables: MapTables, player: Player, piece: Piece) -> tuple[int, float]:
    """The hex behind `flank_target`, and its discounted value to `piece`."""
    if player.flank_target == NO_INDEX or not (is_vehicle(piece) and is_ready(piece.main)) or piece.broken:
        return NO_HEX, 0.0
    target, weights = get_enemy(game, player).pieces[player.flank_target], player.weights
    if not is_on_map(target):
        return NO_HEX, 0.0
    backward = reverse_direction(target.facing)
    goal = tables.hex_terrain[target.hex].neighbour[backward]
    if goal == OFF_MAP or is_in_arc(game, tables, target.hex, backward, piece.hex):
        return NO_HEX, 0.0
    share = weights.flank_share * player.factors.flank * (1.0 if is_losing(game, player) else weights.lead_flank_factor)
    gain = max(0.0, compute_flank_gain(player, target, i64(piece.main.firepower)))
    return goal, share * gain * compute_goal_discount(tables, player, piece, piece.hex, goal)
