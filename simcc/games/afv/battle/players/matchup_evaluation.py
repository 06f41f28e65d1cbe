"""Initializing a player's memory from the two forces, which both players know."""

from simcc.engine.compilation.linking import battle_function
from simcc.games.afv.battle.players.assessment import compute_worth, update_surrender_bonuses
from simcc.games.afv.battle.players.card_selection import initialize_card_memory
from simcc.games.afv.battle.players.force_comparison import assign_reserves, compare_forces
from simcc.games.afv.battle.players.influence_maps import estimate_armament
from simcc.games.afv.battle.players.odds import compute_expected_loss
from simcc.games.afv.battle.simd import i64
from simcc.games.afv.battle.state.game import GameState, get_enemy
from simcc.games.afv.battle.state.pieces import (
    NO_HEX,
    NO_INDEX,
    Piece,
    WeaponKind,
    counts_for_surrender,
    is_ready,
    is_vehicle,
)
from simcc.games.afv.battle.state.player import Player
from simcc.games.afv.rules import FRONT, REAR

MIN_DAMAGE = 0.01  # avoids a division by zero


@battle_function
def estimate_damage(game: GameState, player: Player, piece: Piece, target: Piece, rear_share: float) -> float:
    """The expected loss from one hit by `piece`, if `rear_share` of its hits strike the rear."""
    firepower = estimate_armament(game, piece, target)[1]
    if not firepower:
        return 0.0
    if not is_vehicle(target):
        return compute_expected_loss(player, target, firepower, target.morale + player.weights.expected_cover)
    front = compute_expected_loss(player, target, firepower, i64(target.facing_morale[0, FRONT]))
    rear = compute_expected_loss(player, target, firepower, i64(target.facing_morale[0, REAR]))
    return front + rear_share * (rear - front)


@battle_function
def has_gun(piece: Piece) -> bool:
    return is_ready(piece.main) and piece.main.kind <= WeaponKind.CREWED_GUN


@battle_function
def compute_risk_weight(game: GameState, player: Player, vehicle: Piece) -> float:
    """The worst damage taken over the mean damage dealt, on an evenly spaced sample of the enemy's pieces."""
    enemy, weights = get_enemy(game, player), player.weights
    dealt, taken, sample_count = 0.0, 0.0, 0
    for number in range(0, enemy.piece_count, 1 + enemy.piece_count // weights.enemy_sample_size):
        other = enemy.pieces[number]
        dealt += estimate_damage(game, player, vehicle, other, weights.flanking_share)
        taken = max(taken, estimate_damage(game, player, other, vehicle, 0.0) * has_gun(other))
        sample_count += 1
    ratio = taken * sample_count / (weights.acceptable_trade * dealt + MIN_DAMAGE)
    return min(max(ratio, 1.0), weights.max_risk_weight)


@battle_function
def register_piece(player: Player, piece: Piece) -> None:
    """Reset what `player` remembers of a new piece of either side."""
    worth = player.weights.crew_worth if piece.bailed_out else compute_worth(player, piece)
    player.worth[piece.side, piece.number] = worth + player.surrender_bonuses[piece.side] * counts_for_surrender(piece)
    if piece.side == player.side:
        memory = player.units[piece.number]
        memory.risk_weight, memory.shot_value, memory.shot_threshold, memory.move_turn = 1.0, 0.0, 0.0, 0
        memory.target = memory.shot_version = NO_INDEX
        memory.goal = memory.marker = NO_HEX
        memory.goal_value, memory.is_reserve = 0.0, False
        memory.idle_until[:] = 0


@battle_function
def initialize_player(game: GameState, player: Player) -> None:
    """Reset the memory, once both forces exist."""
    for index in range(2):
        side, player.surrender_bonuses[index] = game.sides[index], 0.0
        for piece in side.pieces[: side.piece_count]:
            register_piece(player, piece)
    compare_forces(game, player)
    update_surrender_bonuses(game, player)
    side, player.main_firepower = game.sides[player.side], 0
    for number in side.vehicles[: side.vehicle_count]:
        player.units[number].risk_weight = compute_risk_weight(game, player, side.pieces[number])
        player.main_firepower = max(player.main_firepower, side.pieces[number].main.firepower)
    player.last_mover = player.flank_target = player.exposed_turn = NO_INDEX
    player.objective_factor = player.factors.objective
    assign_reserves(game, player)
    initialize_card_memory(side, player)
