"""Queries on where a piece may move."""

from typing import Any

from simcc.engine.compilation.linking import battle_function, inline_battle_function, noinline_battle_function
from simcc.engine.dtypes import to_int64
from simcc.games.aam.abilities import MAX_SPEED, Ability, has_ability, make_ability_mask
from simcc.games.aam.battle.rules.queries.pieces import get_distance
from simcc.games.aam.battle.state.game import BANZAI_STEP, BARBED_WIRE, COMBINED, TANK_OBSTACLE
from simcc.games.aam.cards import BY_ROAD, NO_SIGHT, ROAD_BONUS, SOLDIER, SWIMMING, VEHICLE

UNHINDERED = make_ability_mask(Ability.VETERAN_CREW, Ability.SS_DETERMINATION, Ability.HARDENED_VETERAN)
UNSTOPPABLE = UNHINDERED | make_ability_mask(Ability.DETERMINED_CHARGE)  # defensive fire does not end their moves
MOBILE = UNHINDERED | make_ability_mask(Ability.ROBUST)  # they move anywhere when disrupted
CHARGING = make_ability_mask(Ability.CHARGE, Ability.COURAGE)  # they move towards an enemy when disrupted


@inline_battle_function
def can_turn(piece: Any) -> bool:
    return bool(piece.card.kind == VEHICLE and (not piece.disrupted or piece.card.abilities & MOBILE))


@inline_battle_function
def limit_speed(piece: Any, speed: int) -> int:
    """Return what is left of `speed` after damage, disruption and a modifier that sets the speed."""
    speed = piece.fixed_speed - 1 if piece.fixed_speed else min(max(speed - piece.damaged, 0), MAX_SPEED)
    if has_ability(piece.card, Ability.DUG_IN):
        return 0
    if not piece.disrupted or piece.card.abilities & (UNHINDERED | CHARGING):
        return to_int64(speed)
    return to_int64(min(speed, 1)) if has_ability(piece.card, Ability.ROBUST) else 0


@inline_battle_function
def get_speed(piece: Any, is_assault_phase: bool) -> int:
    card = piece.card
    speed = max(card.speed, card.relocate) if is_assault_phase and has_ability(card, Ability.RELOCATE) else card.speed
    return limit_speed(piece, to_int64(speed) + piece.speed_bonus)


@inline_battle_function
def get_road_speed(piece: Any, speed: int) -> int:
    """Return the most hexes that the piece may move, which it does along a road."""
    high_gear = to_int64(piece.card.high_gear) * has_ability(piece.card, Ability.HIGH_GEAR)
    return to_int64(speed + high_gear + (piece.card.kind == VEHICLE))


@inline_battle_function
def get_route_mode(hexes: Any, piece: Any, destination: int, speed: int) -> int:
    """Return the piece's movement mode, or BY_ROAD if that mode does not reach `destination` at `speed`."""
    mode = to_int64(piece.card.mode)
    return mode if hexes[piece.hex].cost_to[mode, destination] <= speed else BY_ROAD


@inline_battle_function
def get_next_step(hexes: Any, mode: int, hex: int, destination: int) -> tuple[int, int]:
    """Return the next direction of the route, and the mode after that step, which may use the road bonus."""
    direction = to_int64(hexes[hex].first_step[mode, destination])
    return direction, mode - ROAD_BONUS if mode > SWIMMING and hexes[hex].road >> direction & 1 else mode


@inline_battle_function
def has_room(game: Any, piece: Any, hex: int) -> bool:
    """Return whether a piece that is elsewhere may stop in `hex`, which holds one Vehicle of either side."""
    is_place_free = (piece.card.is_large == 0) | (game.vehicle_counts[hex] == 0)
    return bool((game.sides[piece.side].stack_sizes[hex] < game.rules.stack_limit) & is_place_free)


@inline_battle_function
def is_reachable(game: Any, origin: Any, piece: Any, hex: int, speed: int) -> bool:
    is_near = (origin.cost_to[piece.card.mode, hex] <= speed) | (
        origin.cost_to[BY_ROAD, hex] <= get_road_speed(piece, speed)
    )
    return bool(is_near & has_room(game, piece, hex))


@inline_battle_function
def is_restricted(piece: Any, occasion: int) -> bool:
    """Return whether the piece may move only as `meets_restriction` allows."""
    return bool(occasion == BANZAI_STEP or (piece.disrupted and not piece.card.abilities & MOBILE))


@noinline_battle_function
def meets_restriction(game: Any, hexes: Any, piece: Any, hex: int, occasion: int) -> bool:
    """A Banzai Charge enters an enemy's hex. Charge nears any enemy Soldier, and Courage the closest enemy."""
    enemy, min_distance = game.sides[1 - piece.side], NO_SIGHT
    if occasion == BANZAI_STEP:
        return bool(enemy.stack_sizes[hex] > 0 and get_distance(hexes, piece.hex, hex) == 1)
    for index in range(enemy.piece_count):
        if enemy.pieces[index].on_ground:
            min_distance = min(min_distance, get_distance(hexes, piece.hex, enemy.pieces[index].hex))
    for index in range(enemy.piece_count):
        other = enemy.pieces[index]
        if other.on_ground and get_distance(hexes, hex, other.hex) < get_distance(hexes, piece.hex, other.hex):
            if has_ability(piece.card, Ability.CHARGE) and other.card.kind == SOLDIER:
                return True
            if has_ability(piece.card, Ability.COURAGE) and get_distance(hexes, piece.hex, other.hex) == min_distance:
                return True
    return False


@battle_function
def can_move_to(game: Any, hexes: Any, piece: Any, destination: int, speed: int, occasion: int) -> bool:
    """Return whether the piece may end its move in `destination`, which is not its current hex."""
    if not (0 <= destination < game.hex_count and is_reachable(game, hexes[piece.hex], piece, destination, speed)):
        return False
    return not is_restricted(piece, occasion) or meets_restriction(game, hexes, piece, destination, occasion)


@battle_function
def list_destinations(game: Any, hexes: Any, piece: Any, speed: int, occasion: int, destinations: Any) -> int:
    """Write the piece's hex and then every hex that `can_move_to` allows to `destinations`. Return their count."""
    origin, road_speed, count = hexes[piece.hex], get_road_speed(piece, speed), 1
    costs, road_costs = origin.cost_to[piece.card.mode], origin.cost_to[BY_ROAD]
    stack_sizes, stack_limit, is_small = (
        game.sides[piece.side].stack_sizes,
        game.rules.stack_limit,
        piece.card.is_large == 0,
    )
    for index in range(1, origin.count_within[road_speed if origin.road else speed + (piece.card.kind == VEHICLE)]):
        # This is `is_reachable` with its loads hoisted, and branch-free: the next hex overwrites an illegal one.
        destinations[count] = hex = origin.hexes_by_distance[index]
        is_near = (costs[hex] <= speed) | (road_costs[hex] <= road_speed)
        count += is_near & (stack_sizes[hex] < stack_limit) & (is_small | (game.vehicle_counts[hex] == 0))
    destinations[0] = piece.hex
    if not is_restricted(piece, occasion):
        return count
    kept_count = 1
    for index in range(1, count):
        destinations[kept_count] = destinations[index]
        kept_count += meets_restriction(game, hexes, piece, to_int64(destinations[index]), occasion)
    return kept_count


@inline_battle_function
def needs_obstacle_roll(game: Any, piece: Any, hex: int) -> bool:
    hindering_type = BARBED_WIRE if piece.card.kind == SOLDIER else TANK_OBSTACLE
    return bool(game.has_obstacle[hex] and game.rules.obstacle_type in (COMBINED, hindering_type))


@inline_battle_function
def needs_terrain_roll(piece: Any, hex_table: Any) -> bool:
    """Return whether the piece needs a movement roll to enter a hex off a road."""
    is_steep = (hex_table.hill != 0) & has_ability(piece.card, Ability.WEAK_SUSPENSION)
    return bool((piece.card.kind == VEHICLE) & (hex_table.forest != 0) | is_steep)
