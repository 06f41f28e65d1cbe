"""The features of the two forces, and the factors by which they adapt a player's weights."""

from simcc.engine.battle.weights import scale_weight
from simcc.engine.compilation.linking import battle_function
from simcc.games.afv.battle.players.odds import UNBROKEN_VEHICLE, get_loss_share
from simcc.games.afv.battle.simd import i64
from simcc.games.afv.battle.state.game import GameState, Side, get_enemy
from simcc.games.afv.battle.state.input_records import Posture
from simcc.games.afv.battle.state.pieces import (
    Piece,
    WeaponKind,
    WeaponState,
    counts_for_surrender,
    is_gun_crew,
    is_vehicle,
)
from simcc.games.afv.battle.state.player import Player

Features = tuple[float, float, float, float]
MIN_LOSS_SHARE = 0.05  # avoids a division by zero


@battle_function
def compute_mean_armour(side: Side) -> int:
    """The mean morale of the side's vehicles, or 0 if it has none."""
    total = 0
    for number in side.vehicles[: side.vehicle_count]:
        total += side.pieces[number].morale
    return total // max(1, i64(side.vehicle_count))


@battle_function
def is_anti_tank(piece: Piece) -> bool:
    return (piece.main.state != WeaponState.ABSENT) & (piece.main.kind != WeaponKind.MORTAR)


@battle_function
def estimate_penetration(player: Player, piece: Piece, armour: int) -> float:
    """The share of its worth that a vehicle of morale `armour` loses to a frontal hit by `piece`."""
    if not (armour and is_anti_tank(piece)):
        return 0.0
    return get_loss_share(player, UNBROKEN_VEHICLE, i64(piece.main.firepower), armour)


@battle_function
def compute_mean_firepower(side: Side) -> int:
    """Of the side's weapons that can harm armour."""
    total = count = 0
    for piece in side.pieces[: side.piece_count]:
        total, count = total + piece.main.firepower * is_anti_tank(piece), count + is_anti_tank(piece)
    return total // max(1, count)


@battle_function
def estimate_trade(player: Player, vehicle: Piece, enemy_armour: int, enemy_firepower: int) -> float:
    """The damage that a hit by `vehicle` does, for each VP that a hit on it gives away. Its crew is 1 VP."""
    loss_share = get_loss_share(player, UNBROKEN_VEHICLE, enemy_firepower, i64(vehicle.morale))
    return estimate_penetration(player, vehicle, enemy_armour) / (MIN_LOSS_SHARE + loss_share) / (vehicle.vp + 1)


@battle_function
def assign_reserves(game: GameState, player: Player) -> None:
    """Orders limit how many vehicles can act, so only the best few set up to fight, and far weaker ones keep away."""
    side, enemy, weights, trades = game.sides[player.side], get_enemy(game, player), player.weights, player.priorities
    armour, firepower, best = compute_mean_armour(enemy), compute_mean_firepower(enemy), 0.0
    for number in side.vehicles[: side.vehicle_count]:
        trades[number] = estimate_trade(player, side.pieces[number], armour, firepower)
        best = max(best, trades[number])
    for number in side.vehicles[: side.vehicle_count]:
        memory, better_count = player.units[number], 0
        for other in side.vehicles[: side.vehicle_count]:
            better_count += (trades[other] > trades[number]) | ((trades[other] == trades[number]) & (other < number))
        # Against infantry, any vehicle's machine gun is of use.
        is_weak = trades[number] < weights.min_trade_share * best and not enemy.leader_count
        memory.is_reserve = is_weak or better_count >= weights.front_line_size
        if is_weak:
            memory.risk_weight = max(memory.risk_weight, weights.weak_risk_weight)


@battle_function
def add_firepower_worth(game: GameState, player: Player, side: Side) -> float:
    """Share `anti_tank_worth` among the units that can harm the opposing vehicles. Returns the best penetration."""
    armour, total, best = compute_mean_armour(get_enemy(game, side)), 0.0, 0.0
    for piece in side.pieces[: side.piece_count]:
        penetration = estimate_penetration(player, piece, armour)
        total, best = total + penetration, max(best, penetration)
    scale = player.weights.anti_tank_worth / (1 + total)
    for piece in side.pieces[: side.piece_count]:
        player.worth[side.side, piece.number] += scale * estimate_penetration(player, piece, armour)
    return best


@battle_function
def count_units(side: Side) -> tuple[int, int]:
    """The side's units, in play or not, and those of them that are infantry other than gun crews."""
    unit_count = infantry_count = 0
    for piece in side.pieces[: side.piece_count]:
        unit_count += counts_for_surrender(piece)
        infantry_count += counts_for_surrender(piece) & ~(is_vehicle(piece) | is_gun_crew(piece))
    return unit_count, infantry_count


@battle_function
def compute_factor(
    features: Features, per_infantry: float, per_numbers: float, per_armour: float, per_defense: float
) -> float:
    infantry, numbers, armour, defense = features
    return scale_weight(
        1.0, per_infantry * infantry + per_numbers * numbers + per_armour * armour + per_defense * defense
    )


@battle_function
def compare_forces(game: GameState, player: Player) -> None:
    """Fill `factors` from four features, each within -1 to 1, and add to `worth` what depends on both forces."""
    side, enemy, weights, factors = game.sides[player.side], get_enemy(game, player), player.weights, player.factors
    (own_count, own_infantry), (enemy_count, enemy_infantry) = count_units(side), count_units(enemy)
    total_count = max(1, own_count + enemy_count)
    features = (
        (own_infantry + enemy_infantry) / total_count,
        (own_count - enemy_count) / total_count,
        add_firepower_worth(game, player, side) - add_firepower_worth(game, player, enemy),
        1.0 * (side.conditions.posture == Posture.DEFEND) - (enemy.conditions.posture == Posture.DEFEND),
    )
    factors.caution = compute_factor(
        features,
        weights.caution_per_infantry,
        weights.caution_per_numbers,
        weights.caution_per_armour,
        weights.caution_per_defense,
    )
    factors.goal_progress = compute_factor(
        features,
        weights.goal_progress_per_infantry,
        weights.goal_progress_per_numbers,
        weights.goal_progress_per_armour,
        weights.goal_progress_per_defense,
    )
    factors.objective = compute_factor(
        features,
        weights.objective_per_infantry,
        weights.objective_per_numbers,
        weights.objective_per_armour,
        weights.objective_per_defense,
    )
    factors.flank = compute_factor(
        features,
        weights.flank_per_infantry,
        weights.flank_per_numbers,
        weights.flank_per_armour,
        weights.flank_per_defense,
    )
    factors.refresh = compute_factor(
        features,
        weights.refresh_per_infantry,
        weights.refresh_per_numbers,
        weights.refresh_per_armour,
        weights.refresh_per_defense,
    )
    factors.hold_fire = compute_factor(
        features,
        weights.hold_fire_per_infantry,
        weights.hold_fire_per_numbers,
        weights.hold_fire_per_armour,
        weights.hold_fire_per_defense,
    )
    factors.mover_shot = compute_factor(
        features,
        weights.mover_shot_per_infantry,
        weights.mover_shot_per_numbers,
        weights.mover_shot_per_armour,
        weights.mover_shot_per_defense,
    )
