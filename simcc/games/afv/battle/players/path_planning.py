"""The steps to a chosen hex, and a vehicle's facing."""

from simcc.engine.board import OFF_MAP, count_turns, reverse_direction
from simcc.engine.compilation.linking import battle_function
from simcc.games.afv.battle.map_tables.pathfinding import get_axis
from simcc.games.afv.battle.map_tables.records import AIMED, ROLL_COUNT, MapTables
from simcc.games.afv.battle.map_tables.terrain import BARRED, ROAD_BONUS
from simcc.games.afv.battle.rules.queries.board import get_bearing, is_in_arc
from simcc.games.afv.battle.rules.queries.movement import (
    can_stop,
    compute_movement_points,
    compute_step_cost,
    has_known_mines,
    is_toward_own_edge,
    is_wire_step,
)
from simcc.games.afv.battle.simd import i64
from simcc.games.afv.battle.state.game import MAX_STEPS, GameState, get_enemy
from simcc.games.afv.battle.state.pieces import NO_DIRECTION, NO_HEX, Piece, is_on_map, is_ready, is_vehicle
from simcc.games.afv.battle.state.player import Player
from simcc.games.afv.cards import Order
from simcc.games.afv.rules import FRONT, REAR, SIDE

UNREACHABLE_PENALTY = 1e9  # for a facing that needs too many turns


@battle_function
def find_detour(game: GameState, tables: MapTables, piece: Piece, hex: int, previous_hex: int, destination: int) -> int:
    """The best open direction from `hex` that leads no farther from `destination`, or `NO_DIRECTION`."""
    approach, best = tables.hex_pairs[destination].approach[piece.mobility], NO_DIRECTION
    best_cost = i64(approach[hex]) + 1
    for direction in range(6):
        next_hex = tables.hex_terrain[hex].neighbour[direction]
        if next_hex != OFF_MAP and (next_hex != previous_hex) & (approach[next_hex] < best_cost):
            if not has_known_mines(game, piece, next_hex):
                if compute_step_cost(game, tables, piece, hex, direction, Order.MOVE) != BARRED:
                    best, best_cost = direction, i64(approach[next_hex])
    return best


@battle_function
def find_safer_direction(
    game: GameState, tables: MapTables, player: Player, piece: Piece, hex: int, direction: int, goal: int, points: int
) -> int:
    """`direction`, or an adjacent one that draws less fire and from which `points` still reach `goal`."""
    terrain, approach = tables.hex_terrain[hex], tables.hex_pairs[goal].approach[piece.mobility]
    next_hex, exposure = terrain.neighbour[direction], player.exposure[int(not is_vehicle(piece))]
    best, best_danger = direction, player.danger[next_hex] * exposure[next_hex] - player.weights.detour_min_gain
    if best_danger <= 0 or next_hex == goal:
        return direction
    for other in ((direction + 1) % 6, (direction + 5) % 6):
        next_hex = terrain.neighbour[other]
        if next_hex != OFF_MAP and approach[next_hex] < approach[hex] and not terrain.risks_bog[other]:
            danger = player.danger[next_hex] * exposure[next_hex]
            if danger < best_danger and not has_known_mines(game, piece, next_hex):
                cost = i64(terrain.entry_cost[piece.mobility, other])
                if cost != BARRED and cost + approach[next_hex] + 2 * is_vehicle(piece) <= points:  # with two turns
                    best, best_danger = other, danger
    return best


@battle_function
def compute_route_danger(game: GameState, tables: MapTables, player: Player, piece: Piece) -> float:
    """The sum of `danger` over the hexes that `route` enters. It counts for more where the rear faces the threat."""
    route, hex, total, exposure = player.route, piece.hex, 0.0, player.exposure[int(not is_vehicle(piece))]
    for step in range(route.step_count):
        hex = tables.hex_terrain[hex].neighbour[route.directions[step]]
        danger = float(player.danger[hex] * exposure[hex])
        if is_vehicle(piece) and player.threat_hex != NO_HEX:
            shows_rear = is_in_arc(game, tables, hex, reverse_direction(route.facings[step]), player.threat_hex)
            danger *= 1 + player.weights.rear_exposure_bonus * shows_rear
        total += danger
    return total


@battle_function
def select_step_facing(
    game: GameState,
    tables: MapTables,
    player: Player,
    piece: Piece,
    next_hex: int,
    facing: int,
    direction: int,
    order: Order,
) -> int:
    """B.2, O: forward or reverse. Reversing saves turns, but is avoided if it leads with the rear toward the threat."""
    backward, threat_hex = reverse_direction(direction), player.threat_hex
    if piece.broken:
        return backward
    if count_turns(facing, direction) <= 1:
        return direction
    prefers_forward = threat_hex == NO_HEX or is_in_arc(game, tables, next_hex, direction, threat_hex)
    return direction if order == Order.MOVE and prefers_forward else backward


@battle_function
def plan_route(game: GameState, tables: MapTables, player: Player, piece: Piece, destination: int, order: Order) -> int:
    """Fill `route` with the longest legal prefix of the path to `destination`, and return its last hex."""
    route, points, road_bonus = player.route, compute_movement_points(game, piece), ROAD_BONUS
    hex, end_hex, previous_hex, facing = piece.hex, piece.hex, NO_HEX, piece.facing
    route.step_count = 0
    for step in range(MAX_STEPS if order == Order.MOVE else 1):
        if hex == destination:
            break
        direction = i64(tables.hex_pairs[destination].first_direction[piece.mobility, hex, get_axis(facing)])
        if order == Order.ADVANCE:
            direction = get_bearing(tables, hex, destination)
        elif direction != NO_DIRECTION and not piece.broken:
            direction = find_safer_direction(game, tables, player, piece, hex, direction, destination, points)
        is_backing_out = step == 0 and piece.hull_down and is_vehicle(piece)  # C.1
        if is_backing_out:
            direction = reverse_direction(facing)
        cost = BARRED if direction == NO_DIRECTION else compute_step_cost(game, tables, piece, hex, direction, order)
        if order == Order.MOVE and not is_backing_out:
            if cost == BARRED or has_known_mines(game, piece, tables.hex_terrain[hex].neighbour[direction]):
                detour = find_detour(game, tables, piece, hex, previous_hex, destination)
                if detour != NO_DIRECTION:
                    direction, cost = detour, compute_step_cost(game, tables, piece, hex, detour, order)
        if cost == BARRED:
            break
        next_hex = tables.hex_terrain[hex].neighbour[direction]
        if is_vehicle(piece) and not is_backing_out:
            new_facing = select_step_facing(game, tables, player, piece, next_hex, facing, direction, order)
            cost, facing = cost + count_turns(facing, new_facing), new_facing
        if piece.broken and not is_toward_own_edge(game, tables, piece, hex, next_hex):  # O
            break
        if tables.hex_terrain[next_hex].road:
            points, road_bonus = points + road_bonus, 0
        points -= cost
        if points < 0 and order == Order.MOVE:
            break
        route.directions[step], route.facings[step] = direction, facing
        previous_hex, hex = hex, next_hex
        if can_stop(game, piece, hex):
            route.step_count, end_hex = step + 1, hex
        if is_wire_step(game, piece, previous_hex, hex):
            break
    return end_hex


@battle_function
def find_best_facing(
    game: GameState, tables: MapTables, player: Player, piece: Piece, max_turns: int
) -> tuple[int, float]:
    """The facing within `max_turns` that best protects the rear and aims a fixed gun, and its gain in score."""
    enemy_side, pairs, scores, weights = (
        get_enemy(game, piece),
        tables.hex_pairs[piece.hex],
        player.facing_scores,
        player.weights,
    )
    for facing in range(6):
        scores[facing] = -weights.turn_penalty * count_turns(facing, piece.facing)
    morale = piece.facing_morale[0]  # a house rule may weaken the sides, by this share of the rear's weakness
    side_share = (morale[FRONT] - morale[SIDE]) / max(1, morale[FRONT] - morale[REAR], morale[FRONT] - morale[SIDE])
    for enemy in enemy_side.pieces[: enemy_side.piece_count]:
        if (not is_on_map(enemy)) | (enemy.hex == piece.hex) | enemy.bailed_out:
            continue
        chance, arcs = pairs.chance[AIMED, enemy.hex], pairs.arcs[game.rulings.arcs, enemy.hex]
        threat = (chance + weights.unseen_threat_chance) * (1 / ROLL_COUNT) * is_ready(enemy.main)
        needs_arc = not piece.turret and (is_ready(piece.main) or not enemy.armoured)
        front_value = weights.front_arc_bonus * (chance + weights.unseen_target_chance) * (1 / ROLL_COUNT) * needs_arc
        rear_cost = weights.rear_arc_penalty * threat
        for facing in range(6):
            scores[facing] += front_value * (arcs >> facing & 1) - rear_cost * (arcs >> reverse_direction(facing) & 1)
        for facing in range(6 if side_share else 0):
            scores[facing] -= rear_cost * side_share * ((arcs >> facing | arcs >> reverse_direction(facing)) & 1 == 0)
        scores[pairs.bearing[enemy.hex]] += weights.head_on_bonus * threat
    best, best_score = piece.facing, scores[piece.facing]
    for facing in range(6):
        score = scores[facing] - UNREACHABLE_PENALTY * (count_turns(facing, piece.facing) > max_turns)
        best, best_score = facing if score > best_score else best, max(best_score, score)
    return best, best_score - scores[piece.facing]
