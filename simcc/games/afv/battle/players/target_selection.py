"""Evaluating shots by their exact odds."""

from simcc.engine.board import BLOCKED
from simcc.engine.compilation.linking import battle_function, inline_battle_function
from simcc.games.afv.battle.map_tables.records import AIMED, ROLL_COUNT, MapTables
from simcc.games.afv.battle.players.assessment import get_worth
from simcc.games.afv.battle.players.odds import compute_expected_loss
from simcc.games.afv.battle.rules.queries.board import (
    compute_cover,
    compute_hindrance,
    compute_morale,
    get_distance,
    may_see,
)
from simcc.games.afv.battle.rules.queries.rolls import get_hit_chance
from simcc.games.afv.battle.rules.queries.weapons import (
    ORDNANCE,
    SMALL_ARMS,
    compute_group_firepower,
    compute_ordnance_firepower,
    compute_small_arms_firepower,
    get_attack_facing,
    get_height_bonus,
    is_in_firing_arc,
    is_within_spread,
)
from simcc.games.afv.battle.state.game import GameState, get_enemy
from simcc.games.afv.battle.state.pieces import NO_HEX, NO_INDEX, Piece, WeaponKind, is_ready, is_vehicle
from simcc.games.afv.battle.state.player import Player

MAX_COMMAND = 2  # of one leader


@inline_battle_function
def list_visible_enemies(game: GameState, tables: MapTables, player: Player, piece: Piece) -> int:
    """Fill `visible_enemies` with the enemies that `piece` may see, without branches, and return their count."""
    enemy, hex, count = get_enemy(game, piece), piece.hex, 0
    for number in range(enemy.piece_count):
        player.visible_enemies[count] = number
        count += may_see(game, tables, hex, enemy.pieces[number])
    return count


@battle_function
def get_max_loss_factor(player: Player, target: Piece) -> float:
    """An upper bound on the loss from one attack, as a multiple of the worth of `target`."""
    return 1.0 + player.weights.rider_share * target.seats_taken if is_vehicle(target) else player.weights.crowd_factor


@battle_function
def compute_jam_cost(player: Player, piece: Piece) -> float:
    """N: the value that a vehicle's machine gun must exceed, since Jammed! breaks its main gun too."""
    return player.weights.jam_share * get_worth(player, piece) * (is_vehicle(piece) & is_ready(piece.main))


@inline_battle_function
def evaluate_target(
    game: GameState, tables: MapTables, player: Player, piece: Piece, target: Piece
) -> tuple[int, float]:
    """The defense strength of `target`, and the multiple of its worth that is at risk."""
    facing = get_attack_facing(game, tables, target, piece.hex, piece.upstairs)
    defense = compute_morale(game, target, facing, compute_cover(game, tables, target, piece.hex))
    if is_vehicle(target):
        owner = game.sides[target.side]
        may_be_empty = target.civilian and owner.car_count > owner.waiting_count  # Q.1: its wreck would cost VP
        return defense, 0.0 if may_be_empty else get_max_loss_factor(player, target)
    is_stacked = game.hex_states[target.hex].figures[target.side] > target.figures
    return defense, player.weights.crowd_factor if is_stacked else 1.0


@inline_battle_function
def is_bounded_by_map(game: GameState, piece: Piece) -> bool:
    """Whether the printed map's chance to hit is an upper bound for the main weapon."""
    return (piece.main.kind != WeaponKind.PLACED) & (game.gap_count == 0)


@battle_function
def evaluate_ordnance(
    game: GameState, tables: MapTables, player: Player, piece: Piece, target: Piece, threshold: float
) -> float:
    """The expected loss from a main-weapon attack, or 0 if it is illegal or cannot exceed `threshold`."""
    firepower = compute_ordnance_firepower(game, tables, piece, target)
    if not firepower or not is_in_firing_arc(game, tables, piece, target):
        return 0.0
    is_placed = piece.main.kind == WeaponKind.PLACED
    defense, factor = evaluate_target(game, tables, player, piece, target)
    if piece.main.flame and player.weights.charge_approach_share:
        defense -= compute_cover(game, tables, target, piece.hex)
    value_per_roll = factor * compute_expected_loss(player, target, firepower, defense) * (1 / ROLL_COUNT)
    upper_bound = tables.hex_pairs[piece.hex].chance[AIMED, target.hex] * value_per_roll
    if upper_bound <= threshold and is_bounded_by_map(game, piece):
        return 0.0
    hindrance = compute_hindrance(game, tables, piece.hex, target.hex)
    if hindrance == BLOCKED or (is_placed and hindrance >= firepower):
        return 0.0
    if is_placed:
        return factor * compute_expected_loss(player, target, firepower - hindrance, defense)
    return get_hit_chance(tables, get_distance(tables, piece.hex, target.hex), hindrance) * value_per_roll


@battle_function
def evaluate_small_arms(
    game: GameState, tables: MapTables, player: Player, piece: Piece, target: Piece, threshold: float
) -> float:
    """As `evaluate_ordnance`, for the unit's small arms without a fire group."""
    inherent, mg = compute_small_arms_firepower(game, tables, piece, target)
    if not (inherent or mg) or not is_in_firing_arc(game, tables, piece, target):
        return 0.0
    best, size, height_bonus = (
        max(inherent, mg),
        int(inherent > 0) + int(mg > 0),
        get_height_bonus(tables, piece, target),
    )
    defense, factor = evaluate_target(game, tables, player, piece, target)
    firepower = compute_group_firepower(best, size, 0, height_bonus)
    if factor * compute_expected_loss(player, target, firepower, defense) <= threshold:
        return 0.0
    hindrance = compute_hindrance(game, tables, piece.hex, target.hex)
    firepower = compute_group_firepower(best, size, hindrance, height_bonus)
    if hindrance == BLOCKED or not firepower:
        return 0.0
    return factor * compute_expected_loss(player, target, firepower, defense)


@battle_function
def evaluate_best_attack(
    game: GameState,
    tables: MapTables,
    player: Player,
    piece: Piece,
    target: Piece,
    with_ordnance: bool,
    threshold: float,
) -> tuple[int, float]:
    """The better attack type against `target`, and its value."""
    if not may_see(game, tables, piece.hex, target):
        return ORDNANCE, 0.0
    ordnance = evaluate_ordnance(game, tables, player, piece, target, threshold) if with_ordnance else 0.0
    if target.armoured:
        return ORDNANCE, ordnance
    jam_cost = compute_jam_cost(player, piece)
    small_arms = evaluate_small_arms(game, tables, player, piece, target, max(ordnance, threshold, jam_cost))
    return (ORDNANCE, ordnance) if max(ordnance, jam_cost) >= small_arms else (SMALL_ARMS, small_arms)


@battle_function
def is_small_arms_target(target: Piece, fires_at_crews: bool) -> bool:
    """A bailed-out crew is never worth the risk of a jam."""
    return (target.armoured == 0) & ((target.bailed_out == 0) | fires_at_crews)


@battle_function
def find_small_arms_target(
    game: GameState, tables: MapTables, player: Player, piece: Piece, visible_count: int, main_hex: int
) -> tuple[int, float]:
    """The best of `visible_enemies`, or `NO_INDEX`, and the value of the attack."""
    enemy, chosen, best = get_enemy(game, piece), NO_INDEX, compute_jam_cost(player, piece)
    fires_at_crews = best == 0
    max_range = max(piece.range, piece.mg.range) + piece.veteran + MAX_COMMAND * game.sides[piece.side].leader_count + 1
    for index in range(visible_count):
        target = enemy.pieces[player.visible_enemies[index]]
        if is_small_arms_target(target, fires_at_crews) & (get_distance(tables, piece.hex, target.hex) <= max_range):
            if is_within_spread(tables, piece, target.hex, main_hex):
                value = evaluate_small_arms(game, tables, player, piece, target, best)
                chosen, best = target.number if value > best else chosen, max(best, value)
    return chosen, best * (chosen != NO_INDEX)


@inline_battle_function
def plan_best_shots(
    game: GameState, tables: MapTables, player: Player, piece: Piece, threshold: float
) -> tuple[int, float]:
    """The main weapon's best target above `threshold`, or `NO_INDEX`, and the total value of both attacks."""
    enemy, visible_count = get_enemy(game, piece), list_visible_enemies(game, tables, player, piece)
    if not visible_count:
        return NO_INDEX, 0.0
    chosen, sees_unarmoured = NO_INDEX, False
    best = max(threshold, player.weights.one_use_shot_value * piece.main.one_use)
    is_armed, chances = is_ready(piece.main) & (piece.broken == 0), tables.hex_pairs[piece.hex].chance[AIMED]
    fires_at_crews = compute_jam_cost(player, piece) == 0
    is_unbounded = not is_bounded_by_map(game, piece)
    for index in range(visible_count):
        target = enemy.pieces[player.visible_enemies[index]]
        sees_unarmoured |= is_small_arms_target(target, fires_at_crews)
        worth = get_worth(player, target)
        is_negligible = target.bailed_out & (worth <= best)
        upper_bound = chances[target.hex] * worth * get_max_loss_factor(player, target)
        if is_armed & (is_negligible == 0) & (is_unbounded | (upper_bound > ROLL_COUNT * best)):
            value = evaluate_ordnance(game, tables, player, piece, target, best)
            chosen, best = target.number if value > best else chosen, max(best, value)
    total = best * (chosen != NO_INDEX)
    if sees_unarmoured:
        main_hex = enemy.pieces[chosen].hex if chosen != NO_INDEX and is_vehicle(piece) else NO_HEX
        total += find_small_arms_target(game, tables, player, piece, visible_count, main_hex)[1]
    return chosen, total
