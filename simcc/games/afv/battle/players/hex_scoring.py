"""Scoring the hexes that a unit can reach, by the shot, the danger, the cover and the progress toward its goal."""

from collections.abc import Callable
from typing import Any

from simcc.engine.board import MAX_HEXES, OFF_MAP
from simcc.engine.compilation.linking import battle_function, inline_battle_function
from simcc.games.afv.battle.map_tables.pathfinding import get_axis
from simcc.games.afv.battle.map_tables.records import MapTables
from simcc.games.afv.battle.players.assessment import compute_caution, compute_urgency, get_worth
from simcc.games.afv.battle.players.goal_selection import can_take_objectives, is_transporting
from simcc.games.afv.battle.players.goal_values import estimate_objective_vp, evaluate_capture
from simcc.games.afv.battle.players.influence_maps import compute_reach_range
from simcc.games.afv.battle.players.odds import compute_expected_loss
from simcc.games.afv.battle.players.path_planning import compute_route_danger, plan_route
from simcc.games.afv.battle.players.shot_cache import estimate_shot_value, locate_unit
from simcc.games.afv.battle.players.target_selection import plan_best_shots
from simcc.games.afv.battle.rules.queries.board import FORTIFICATION_COVER, compute_cover, compute_morale, get_distance
from simcc.games.afv.battle.rules.queries.movement import can_stop, compute_movement_points, has_known_mines
from simcc.games.afv.battle.rules.queries.orders import count_action_cards, find_leader
from simcc.games.afv.battle.rules.queries.weapons import compute_melee_firepower, compute_melee_strength
from simcc.games.afv.battle.simd import f32, i32, i64, pad_length
from simcc.games.afv.battle.state.game import GameState, get_enemy
from simcc.games.afv.battle.state.input_records import Fortification
from simcc.games.afv.battle.state.pieces import (
    NO_HEX,
    NO_INDEX,
    Piece,
    PieceKind,
    Status,
    WeaponKind,
    has_hand_weapon,
    is_gun_crew,
    is_on_map,
    is_ready,
    is_squad_or_team,
    is_vehicle,
)
from simcc.games.afv.battle.state.player import Player
from simcc.games.afv.cards import Action, Order
from simcc.games.afv.rules import FRONT

# A score is a fixed-point value in the high bits and its hex in the low bits, so that `max` finds both.
HEX_BITS, SCORE_SCALE, OUT_OF_REACH = MAX_HEXES.bit_length(), 64, -(1 << 30)
MIN_HEX_VALUE = -8_000  # so that a score fits in 32 bits


@battle_function
def adjust_score(player: Player, hex: int, value: float) -> None:
    player.score[hex] += int(value * SCORE_SCALE) << HEX_BITS


@battle_function
def compute_goal_weight(game: GameState, player: Player, piece: Piece) -> float:
    """The value of a movement point toward the goal. A vehicle that seeks the enemy slows down once it has a shot."""
    memory, weights = player.units[piece.number], player.weights
    if memory.goal == NO_HEX:
        return 0.0
    weight = weights.goal_progress * (1 + weights.urgency_progress_bonus * compute_urgency(game, player))
    weight *= player.factors.goal_progress
    bonus = memory.goal_value / max(1, piece.movement)
    if not is_vehicle(piece):
        return weights.infantry_progress_share * weight + weights.infantry_goal_value_share * bonus
    bonus *= weights.goal_value_share
    if game.hex_states[memory.goal].objective or is_transporting(piece) or game.sides[piece.side].conditions.exits:
        return weight + bonus
    return weight / (1 + weights.shot_progress_damping * memory.shot_value) + bonus


@battle_function
def compute_step_risk(player: Player, piece: Piece, order: Order) -> float:
    """The cost of entering a hex, for each point of its danger. An Advance draws no opportunity fire."""
    share = player.weights.route_danger_share if is_vehicle(piece) else player.weights.infantry_route_danger_share
    return share * player.caution * player.reaction_share * (order == Order.MOVE)


@inline_battle_function
def estimate_exposed_steps(distance: float, step_share: float) -> float:
    """The steps of a route that is not yet planned that are as dangerous as its last."""
    return min(distance, f32(1) + step_share * (distance - f32(1)))


@battle_function
def fill_scores(
    game: GameState, tables: MapTables, player: Player, piece: Piece, points: int, order: Order, anchor_hex: int
) -> None:
    """Fill `score` from the influence maps. `anchor_hex` is the hex of the group to stay near, or `NO_HEX`."""
    pairs, on_foot, weights = tables.hex_pairs[piece.hex], int(not is_vehicle(piece)), player.weights
    costs = pairs.cost[piece.mobility, get_axis(piece.facing)] if order == Order.MOVE else pairs.distance[:]
    approach = tables.hex_pairs[max(player.units[piece.number].goal, 0)].approach[piece.mobility]
    from_anchor = tables.hex_pairs[max(anchor_hex, 0)].distance
    utility, exposure, gain, danger = player.utility[on_foot], player.exposure[on_foot], player.gain, player.danger
    caution, goal_weight = f32(player.caution), f32(compute_goal_weight(game, player, piece))
    shot_weight = f32(weights.infantry_shot_share if on_foot else weights.vehicle_shot_share)
    # A.1: the free shot is taken from the start or from the end of the move, whichever is better.
    free_shot_weight = f32(0 if on_foot else weights.free_shot_share)
    current_shot = f32(player.units[piece.number].shot_value)
    path_risk = f32(weights.path_danger_share * (order == Order.MOVE))
    distances, max_distance = pairs.distance, f32(weights.max_move_distance)
    step_risk, step_share = f32(compute_step_risk(player, piece, order)), f32(weights.unseen_step_share)
    straying_weight, zero = f32(weights.straying_penalty * (anchor_hex != NO_HEX)), f32(0)
    free_radius = f32(0 if piece.kind == PieceKind.LEADER else weights.group_radius)
    # A vehicle that ends its move in danger keeps a point to turn with.
    keeps_point = order == Order.MOVE and not on_foot and points >= weights.turn_reserve_min_points
    max_cost, max_cost_in_danger = f32(points), f32(points - keeps_point)
    for hex in range(pad_length(tables.hex_count)):
        player.score[hex] = OUT_OF_REACH
    start, stop = compute_reach_range(game, tables, player, piece, order)
    for hex in range(start, stop):  # branch-free, so that it is vectorized
        cost, straying = f32(costs[hex]), max(zero, f32(from_anchor[hex]) - free_radius)
        value = utility[hex] + shot_weight * gain[hex] - goal_weight * f32(approach[hex]) - straying_weight * straying
        value -= caution * danger[hex] * (exposure[hex] + path_risk * cost)
        value += free_shot_weight * max(zero, gain[hex] - current_shot)
        distance = f32(distances[hex])
        value -= step_risk * danger[hex] * exposure[hex] * estimate_exposed_steps(distance, step_share)
        score = i32(i32(max(i32(value * f32(SCORE_SCALE)), i32(MIN_HEX_VALUE * SCORE_SCALE)) << HEX_BITS) + hex)
        is_reachable = (cost <= max_cost_in_danger) | ((cost <= max_cost) & (danger[hex] <= zero))
        player.score[hex] = score if is_reachable & (distance <= max_distance) else i32(OUT_OF_REACH)


@battle_function
def has_known_shot(player: Player, piece: Piece) -> bool:
    """Whether a move is scored against the unit's actual shot, and not only against the influence map."""
    return piece.turret != 0 or is_gun_crew(piece) or (is_vehicle(piece) and player.weights.free_shot_share > 0)


@battle_function
def score_reachable_hexes(
    game: GameState,
    tables: MapTables,
    player: Player,
    piece: Piece,
    order: Order,
    anchor_hex: int,
    plan_shots: Callable[..., Any],
) -> bool:
    """Clear the route and fill `score`. Returns false if the unit has no movement points."""
    points = compute_movement_points(game, locate_unit(player, piece))
    player.route.step_count, player.caution = 0, compute_caution(game, player, piece)
    if is_squad_or_team(piece) and game.sides[piece.side].leader_count and anchor_hex == NO_HEX:
        if find_leader(game, tables, piece) == NO_INDEX:
            player.caution *= player.weights.unled_caution_factor
    if not points and (order == Order.MOVE or is_vehicle(piece)):
        return False
    if has_known_shot(player, piece):
        estimate_shot_value(game, tables, player, piece, 0.0, plan_shots)
    fill_scores(
        game, tables, player, locate_unit(player, piece), points if order == Order.MOVE else 1, order, anchor_hex
    )
    return True


@battle_function
def score_current_hex(game: GameState, tables: MapTables, player: Player, piece: Piece) -> None:
    """Correct the influence maps, which use the printed map, with the actual shot and cover."""
    hex, fortification, weights = piece.hex, game.hex_states[piece.hex].fortification, player.weights
    if piece.turret or is_gun_crew(piece):
        share = weights.vehicle_shot_share + weights.free_shot_share if is_vehicle(piece) else 1.0
        adjust_score(player, hex, share * min(0.0, player.units[piece.number].shot_value - player.gain[hex]))
    extra_cover = game.rulings.hull_down_cover * piece.hull_down
    if not is_vehicle(piece) and Fortification.NONE < fortification <= Fortification.BUNKERS:
        extra_cover = FORTIFICATION_COVER[fortification] - tables.hex_terrain[hex].cover
    if extra_cover > 0:
        avoided_loss = player.caution * player.danger[hex] * (1 - weights.terrain_exposure**extra_cover)
        adjust_score(player, hex, avoided_loss + weights.fortification_bonus * extra_cover)
    if piece.status == Status.HIDDEN:
        adjust_score(player, hex, weights.hidden_bonus)


@battle_function
def score_objectives(game: GameState, player: Player, piece: Piece) -> None:
    weights = player.weights
    for objective in range(game.objective_count):
        hex, is_held = i64(game.objectives[objective]), game.objective_owners[objective] == piece.side
        needs_guard = is_held & (game.hex_states[hex].holders[piece.side] == (hex == piece.hex))
        share = weights.guarded_objective_share if player.danger[hex] > 0 else weights.quiet_objective_share
        guard_value = share * needs_guard * estimate_objective_vp(game, player, objective)
        is_contested = game.hex_states[hex].figures[1 - piece.side] > 0
        share = weights.contested_objective_share if is_contested else 1.0
        adjust_score(player, hex, guard_value + share * evaluate_capture(game, player, objective))


@battle_function
def evaluate_assault(game: GameState, player: Player, piece: Piece, enemy: Piece) -> float:
    """The value of advancing into the hex of `enemy`, with any friendly infantry that is already there."""
    side, weights = game.sides[piece.side], player.weights
    if is_vehicle(enemy):
        share = weights.armed_assault_share if has_hand_weapon(piece) else -weights.unarmed_assault_penalty
        if count_action_cards(side, Action.DEMOLITIONS):
            share = max(share, weights.demolitions_share)
        return share * get_worth(player, enemy)
    strength = compute_melee_firepower(game, piece) + compute_melee_strength(game, side, enemy.hex)
    strength += weights.ambush_strength * count_action_cards(side, Action.AMBUSH)
    margin = strength - compute_melee_strength(game, game.sides[enemy.side], enemy.hex) - 1  # a tie loses too
    chance = min(
        max(weights.melee_base_chance + weights.melee_chance_per_point * margin, 0.0), weights.melee_max_chance
    )
    value = chance * get_worth(player, enemy) - (1 - chance) * weights.melee_loss_factor * get_worth(player, piece)
    return value - weights.risky_melee_penalty * (chance < weights.melee_min_chance)


@battle_function
def score_enemy_hexes(game: GameState, tables: MapTables, player: Player, piece: Piece, order: Order) -> None:
    """I: overruns by a vehicle, and assaults by advancing infantry."""
    enemy_side, weights = get_enemy(game, piece), player.weights
    if not (enemy_side.has_unarmoured if is_vehicle(piece) else order == Order.ADVANCE):
        return
    for enemy in enemy_side.pieces[: enemy_side.piece_count]:
        if not is_on_map(enemy):
            continue
        if is_vehicle(piece):  # an overrun suppresses a crew, which then cannot fire its gun
            silences_gun = is_gun_crew(enemy) and not enemy.suppressed
            adjust_score(player, enemy.hex, weights.gun_overrun_bonus if silences_gun else -weights.overrun_penalty)
        elif get_distance(tables, piece.hex, enemy.hex) == 1:
            value = -weights.gun_assault_penalty if is_gun_crew(piece) else evaluate_assault(game, player, piece, enemy)
            adjust_score(player, enemy.hex, value)


@battle_function
def score_charge_hexes(game: GameState, tables: MapTables, player: Player, piece: Piece) -> None:
    """The hexes next to enemy infantry, for a flamethrower or a satchel charge, which the influence maps leave out."""
    enemy_side, share = get_enemy(game, piece), player.weights.charge_approach_share
    if not (share and is_ready(piece.main) and piece.main.kind == WeaponKind.CHARGE):
        return
    for enemy in enemy_side.pieces[: enemy_side.piece_count]:
        if is_on_map(enemy) and not (is_vehicle(enemy) or enemy.bailed_out):
            defense = compute_morale(
                game, enemy, FRONT, 0 if piece.main.flame else compute_cover(game, tables, enemy, NO_HEX)
            )
            value = share * compute_expected_loss(player, enemy, i64(piece.main.firepower), defense)
            for hex in tables.hex_terrain[enemy.hex].neighbour:
                if hex != OFF_MAP:
                    adjust_score(player, hex, value)


@battle_function
def find_max_score(tables: MapTables, player: Player) -> int:
    best = i32(OUT_OF_REACH)
    for hex in range(pad_length(tables.hex_count)):
        best = max(best, player.score[hex])
    return i64(best)


@battle_function
def evaluate_route(game: GameState, tables: MapTables, player: Player, piece: Piece, order: Order) -> int:
    """The correction to the score of the end of `route`, for the fire and the objectives along it."""
    step_risk, value, hex = compute_step_risk(player, piece, order), 0.0, piece.hex
    if order != Order.MOVE or not player.weights.route_danger_share:
        return 0
    for step in range(player.route.step_count):
        if game.hex_states[hex].objective and can_take_objectives(game, piece):
            value += evaluate_capture(game, player, game.hex_states[hex].objective - 1) * (step > 0)
        hex = tables.hex_terrain[hex].neighbour[player.route.directions[step]]
    step_count = estimate_exposed_steps(
        f32(get_distance(tables, piece.hex, hex)), f32(player.weights.unseen_step_share)
    )
    estimate = step_count * player.danger[hex] * player.exposure[int(not is_vehicle(piece)), hex]
    value += step_risk * (estimate - compute_route_danger(game, tables, player, piece))
    return int(value * SCORE_SCALE) << HEX_BITS


@battle_function
def plan_route_by_score(game: GameState, tables: MapTables, player: Player, piece: Piece, order: Order) -> bool:
    """Try the best-scoring hexes in turn, until no other could improve on the best route by `route_tolerance`."""
    weights, goal = player.weights, player.units[piece.number].goal
    adjust_score(player, piece.hex, weights.min_move_gain)
    current_score = best_score = i64(player.score[piece.hex])
    best_hex = planned_hex = NO_HEX
    tolerance = int(weights.route_tolerance * SCORE_SCALE) << HEX_BITS
    for _ in range(weights.route_attempts):
        max_score = find_max_score(tables, player)
        if max_score <= best_score + tolerance * (best_hex != NO_HEX):
            break
        hex = max_score & (1 << HEX_BITS) - 1
        if can_stop(game, piece, hex) and not (has_known_mines(game, piece, hex) and hex != goal):
            planned_hex, end_hex = hex, plan_route(game, tables, player, piece, hex, order)
            score = player.score[end_hex] + evaluate_route(game, tables, player, piece, order)
            if player.route.step_count and score > best_score:
                best_hex, best_score = hex, score
                if max_score <= score + tolerance:
                    break
        player.score[hex] = OUT_OF_REACH
    if best_hex == NO_HEX:
        player.route.step_count = 0
        return False
    if best_hex != planned_hex:
        plan_route(game, tables, player, piece, best_hex, order)
    player.move_value = (best_score - current_score >> HEX_BITS) / SCORE_SCALE + weights.min_move_gain
    return True


@battle_function
def find_best_route(
    game: GameState, tables: MapTables, player: Player, piece: Piece, order: Order, anchor_hex: int
) -> bool:
    """Fill `route` from the current influence maps, and return whether it has any step."""
    if not score_reachable_hexes(game, tables, player, piece, order, anchor_hex, plan_best_shots):
        return False
    piece = locate_unit(player, piece)
    score_current_hex(game, tables, player, piece)
    if can_take_objectives(game, piece):
        score_objectives(game, player, piece)
    if anchor_hex != NO_HEX:
        adjust_score(player, anchor_hex, player.weights.stacking_bonus)
    score_enemy_hexes(game, tables, player, piece, order)
    score_charge_hexes(game, tables, player, piece)
    return plan_route_by_score(game, tables, player, piece, order)
