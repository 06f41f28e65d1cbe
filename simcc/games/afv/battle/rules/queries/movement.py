"""Movement points, the cost of a step, and where a unit may go."""

from simcc.engine.board import OFF_MAP, Hexside
from simcc.engine.compilation.linking import battle_function, inline_battle_function
from simcc.games.afv.battle.map_tables.records import MapTables
from simcc.games.afv.battle.map_tables.terrain import BARRED
from simcc.games.afv.battle.rules.queries.board import (
    STACKING_LIMIT,
    compute_rubble_modifier,
    is_hostile,
)
from simcc.games.afv.battle.simd import i64
from simcc.games.afv.battle.state.game import GameState, Side
from simcc.games.afv.battle.state.input_records import Fortification
from simcc.games.afv.battle.state.pieces import (
    Piece,
    WeaponState,
    count_seats,
    get_condition,
    has_weapon,
    is_gun_crew,
    is_vehicle,
)
from simcc.games.afv.cards import Order

TRENCH_COST = CLIFF_COST = 1
BEACH_OBSTACLE_COST = 2  # F.7
VEHICLES_PER_HEX = 2


@battle_function
def compute_infantry_points(piece: Piece, command: int) -> int:
    """Weapons slow infantry, and the `command` of leaders who move with it speeds it."""
    points = (piece.broken_movement if piece.broken else piece.movement) + get_condition(piece) + command
    points += piece.main.movement * (piece.main.state != WeaponState.ABSENT)
    return max(0, points + piece.mg.movement * (piece.mg.state != WeaponState.ABSENT))


@battle_function
def compute_movement_points(game: GameState, piece: Piece) -> int:
    """The allowance of a unit that moves alone."""
    if is_vehicle(piece):
        return max(0, piece.movement + get_condition(piece)) if piece.movement else 0
    return compute_infantry_points(piece, i64(0))


@battle_function
def can_climb_cliff(tables: MapTables, piece: Piece, hex: int, direction: int) -> bool:
    """O16: whether the hexside is a cliff across which `piece` may Advance, as infantry with no weapon."""
    next_hex = tables.hex_terrain[hex].neighbour[direction]
    if next_hex == OFF_MAP or is_vehicle(piece) or has_weapon(piece):
        return False
    return tables.hexes[hex]["side"][direction] == Hexside.CLIFF and tables.hex_terrain[next_hex].firm != 0


@battle_function
def is_trench_step(game: GameState, piece: Piece, hex: int, next_hex: int) -> bool:
    """F105: whether infantry steps between a trench and a trench, pillbox or bunker."""
    first, second = game.hex_states[hex].fortification, game.hex_states[next_hex].fortification
    is_connected = min(first, second) == Fortification.TRENCHES and max(first, second) <= Fortification.BUNKERS
    return is_connected and not is_vehicle(piece)


@battle_function
def is_wire_step(game: GameState, piece: Piece, hex: int, next_hex: int) -> bool:
    """F106: whether infantry enters or leaves wire, which ends its Move."""
    first, second = game.hex_states[hex].fortification, game.hex_states[next_hex].fortification
    return ((first == Fortification.WIRE) | (second == Fortification.WIRE)) & (not is_vehicle(piece))


@battle_function
def can_vehicle_enter(game: GameState, tables: MapTables, vehicle: Piece, hex: int) -> bool:
    """F.1, G: no enemy vehicle, room for one more, and no bunker or pillbox off a road."""
    state, enemy = game.hex_states[hex], 1 - vehicle.side
    occupant_count = state.vehicles[vehicle.side] + state.markers[vehicle.side] + state.wrecks
    if state.vehicles[enemy] or occupant_count >= VEHICLES_PER_HEX or (vehicle.civilian and state.figures[enemy]):
        return False
    return (
        not Fortification.PILLBOXES <= state.fortification <= Fortification.BUNKERS or tables.hex_terrain[hex].road > 0
    )


@inline_battle_function
def compute_step_cost(game: GameState, tables: MapTables, piece: Piece, hex: int, direction: int, order: Order) -> int:
    """The cost of leaving `hex` in `direction`, or `BARRED`. Infantry enters an enemy's hex only by an Advance."""
    terrain = tables.hex_terrain[hex]
    has_gap = game.hex_states[hex].gaps >> direction & 1
    cost = i64((terrain.gap_cost if has_gap else terrain.entry_cost)[piece.mobility, direction])
    if cost == BARRED:
        if order != Order.ADVANCE or not can_climb_cliff(tables, piece, hex, direction):
            return BARRED
        cost = CLIFF_COST
    next_hex = terrain.neighbour[direction]
    state, enemy = game.hex_states[next_hex], 1 - piece.side
    if is_vehicle(piece):
        if not can_vehicle_enter(game, tables, piece, next_hex):
            return BARRED
    elif state.blaze or (order != Order.ADVANCE and (state.figures[enemy] or state.vehicles[enemy])):
        return BARRED
    elif state.fortification and is_trench_step(game, piece, hex, next_hex):
        return TRENCH_COST
    if state.rubble:
        cost += compute_rubble_modifier(game, tables, next_hex)
    return cost + BEACH_OBSTACLE_COST * (state.fortification == Fortification.BEACH_OBSTACLES)


@battle_function
def can_stop(game: GameState, piece: Piece, hex: int) -> bool:
    """F, G: no vehicle stops in a blaze, no infantry overstacks by choice, and no gun joins other infantry."""
    state = game.hex_states[hex]
    if is_vehicle(piece):
        return not state.blaze
    max_figures = 0 if is_gun_crew(piece) else STACKING_LIMIT - piece.figures
    return state.figures[piece.side] <= max_figures and not state.markers[piece.side]


@battle_function
def is_mined_for(game: GameState, piece: Piece, hex: int) -> bool:
    """J: anti-tank mines attack only vehicles, and secret ones only the enemy's. Other mines spare armour."""
    state = game.hex_states[hex]
    if state.fortification == Fortification.SECRET_MINES:
        return is_vehicle(piece) and state.fortification_owner != piece.side
    if state.fortification == Fortification.ANTI_TANK_MINES:
        return is_vehicle(piece)
    return state.fortification == Fortification.MINES and not piece.armoured


@battle_function
def has_known_mines(game: GameState, piece: Piece, hex: int) -> bool:
    """`is_mined_for`, as far as the owner of `piece` knows."""
    return game.hex_states[hex].fortification != Fortification.SECRET_MINES and is_mined_for(game, piece, hex)


@battle_function
def is_toward_own_edge(game: GameState, tables: MapTables, piece: Piece, hex: int, next_hex: int) -> bool:
    edge = game.sides[piece.side].edge
    return tables.hex_terrain[next_hex].from_edge[edge] < tables.hex_terrain[hex].from_edge[edge]


@battle_function
def is_exit_hex(tables: MapTables, side: Side, hex: int) -> bool:
    return tables.hex_terrain[hex].from_edge[side.edge ^ 1] == 0


@battle_function
def can_exit(game: GameState, tables: MapTables, piece: Piece) -> bool:
    """Q.2."""
    side = game.sides[piece.side]
    if not (side.conditions.exits and is_exit_hex(tables, side, piece.hex)):
        return False
    return not (piece.broken or piece.civilian or piece.hero or piece.bogged or piece.immobilized)


@battle_function
def can_evade(game: GameState, tables: MapTables, piece: Piece, direction: int) -> bool:
    """I.1: whether an overrun unit may leave in `direction`. It does so once in an order, and never with a gun."""
    if piece.evaded_order == game.order_id or is_gun_crew(piece):
        return False
    cost = compute_step_cost(game, tables, piece, piece.hex, direction, Order.MOVE)
    if not BARRED < cost <= compute_movement_points(game, piece):
        return False
    next_hex = tables.hex_terrain[piece.hex].neighbour[direction]
    return can_stop(game, piece, next_hex) and not (
        is_hostile(game, piece.side, next_hex) or is_mined_for(game, piece, next_hex)
    )


@battle_function
def can_retreat(game: GameState, tables: MapTables, piece: Piece, direction: int) -> bool:
    """Whether a routed unit may retreat in `direction`."""
    terrain = tables.hex_terrain[piece.hex]
    next_hex = terrain.neighbour[direction]
    if next_hex == OFF_MAP or not is_toward_own_edge(game, tables, piece, piece.hex, next_hex):
        return False
    if is_hostile(game, piece.side, next_hex):
        return False
    if compute_step_cost(game, tables, piece, piece.hex, direction, Order.ROUT) == BARRED:
        return False
    return not is_vehicle(piece) or (not terrain.hedge[direction] and can_stop(game, piece, next_hex))


@battle_function
def has_seat(vehicle: Piece, piece: Piece) -> bool:
    """G.2, G.5: whether `piece` may ride in `vehicle`. Only an armoured troop transport tows a gun."""
    if vehicle.broken or vehicle.civilian or vehicle.seats_taken + count_seats(piece) > vehicle.seats:
        return False
    return not is_gun_crew(piece) or (vehicle.carrier != 0 and vehicle.armoured != 0)
