"""Distances, arcs, lines of sight, cover and morale."""

from simcc.engine.board import BLOCKED, OFF_MAP, Terrain
from simcc.engine.board.line_of_sight import LEFT, RIGHT, compute_edge_hindrance, find_interior_crossed_edges
from simcc.engine.compilation.jit import to_int16
from simcc.engine.compilation.linking import battle_function, inline_battle_function
from simcc.games.afv.battle.map_tables.records import UNAIMED, MapTables
from simcc.games.afv.battle.map_tables.terrain import ROAD_COVER
from simcc.games.afv.battle.simd import i64, pad_length
from simcc.games.afv.battle.state.game import GameState, Side
from simcc.games.afv.battle.state.input_records import Fortification
from simcc.games.afv.battle.state.pieces import NO_HEX, Piece, get_condition, is_on_map, is_squad_or_team, is_vehicle

FORTIFICATION_COVER = (0, 3, 4, 5, 6, 1, 0, 0, 0)  # by Fortification
RUBBLE_MODIFIER = 2  # F.2
STACKING_LIMIT = 7  # figures
PLUNGING_FIRE = -2  # in place of the hex of an attacker that is a mortar or artillery
AIRBURST_BONUS = 2


@battle_function
def get_distance(tables: MapTables, start: int, end: int) -> int:
    return i64(tables.hex_pairs[start].distance[end])


@battle_function
def get_bearing(tables: MapTables, start: int, end: int) -> int:
    return i64(tables.hex_pairs[start].bearing[end])


@battle_function
def is_in_arc(game: GameState, tables: MapTables, hex: int, direction: int, other_hex: int) -> bool:
    """B.1, B.2: whether `other_hex` is in the arc that opens from `hex` in `direction`."""
    return tables.hex_pairs[hex].arcs[game.rulings.arcs, other_hex] >> direction & 1 == 1


@battle_function
def is_hostile(game: GameState, side_index: int, hex: int) -> bool:
    """Whether `hex` holds a unit or a Hidden marker of the opponent of `side_index`."""
    state, enemy = game.hex_states[hex], 1 - side_index
    return state.figures[enemy] + state.vehicles[enemy] + state.markers[enemy] > 0


@battle_function
def compute_gap_hindrance(game: GameState, tables: MapTables, start: int, end: int) -> tuple[int, int]:
    """F.4: the terrain hindrance along each edge of a line, without the broken hedgerows."""
    left = right = 0
    for edge in range(LEFT, RIGHT + 1):
        left = right
        right = compute_edge_hindrance(game.hexes, tables.columns, tables.rows, tables.sight_rules, start, end, edge)
    return left, right


@battle_function
def compute_obstruction_hindrance(game: GameState, tables: MapTables, start: int, end: int) -> tuple[int, int]:
    """The largest obstruction along each edge of a line. The loop is branch-free, so that it is vectorized."""
    first, last, obstructions = tables.hex_terrain[start], tables.hex_terrain[end], game.obstructions
    line_x, line_y, level = last.x - first.x, last.y - first.y, to_int16(max(first.level, last.level))
    left = right = zero = to_int16(0)
    for index in range(pad_length(game.obstruction_count)):
        x, y = to_int16(obstructions.x[index] - first.x), to_int16(obstructions.y[index] - first.y)
        on_left, on_right = find_interior_crossed_edges(line_x, line_y, x, y)
        hindrance = to_int16(obstructions.hindrance[index] * (obstructions.level[index] >= level))
        left, right = max(left, hindrance if on_left else zero), max(right, hindrance if on_right else zero)
    return left, right


@battle_function
def compute_hindrance(game: GameState, tables: MapTables, start: int, end: int) -> int:
    """A.6: the largest hindrance of terrain, vehicles, wrecks and smoke, or `BLOCKED`."""
    pairs = tables.hex_pairs[start]
    left, right = i64(pairs.hindrance[end, 0]), i64(pairs.hindrance[end, 1])
    if game.gap_count and max(left, right) == BLOCKED:
        left, right = compute_gap_hindrance(game, tables, start, end)
    if min(left, right) == BLOCKED or start == end:
        return min(left, right)
    on_left, on_right = compute_obstruction_hindrance(game, tables, start, end)
    left, right = max(left, on_left), max(right, on_right)
    return max(min(left, right), game.hex_states[start].smoke, game.hex_states[end].smoke)


@inline_battle_function
def may_see(game: GameState, tables: MapTables, hex: int, piece: Piece) -> bool:
    """A fast necessary condition for a line of sight from `hex` to `piece`, which ignores obstructions."""
    return is_on_map(piece) & (tables.hex_pairs[hex].chance[UNAIMED, max(piece.hex, 0)] | game.gap_count != 0)


@battle_function
def compute_rubble_modifier(game: GameState, tables: MapTables, hex: int) -> int:
    """F.2: what rubble adds to cover and movement cost, with 1 more next to other rubble."""
    for neighbour in tables.hex_terrain[hex].neighbour:
        if neighbour != OFF_MAP and game.hex_states[neighbour].rubble:
            return RUBBLE_MODIFIER + 1
    return RUBBLE_MODIFIER


@battle_function
def compute_vehicle_cover(game: GameState, hex: int) -> int:
    """A.5: the best cover that the vehicles in `hex` give."""
    best = 0
    for index in range(2):
        side = game.sides[index]
        for number in side.vehicles[: side.vehicle_count]:
            vehicle = side.pieces[number]
            if is_on_map(vehicle) and vehicle.hex == hex:
                best = max(best, vehicle.cover)
    return best


@battle_function
def compute_hex_cover(game: GameState, tables: MapTables, hex: int, is_plunging: bool) -> int:
    """The better cover of terrain and fortification. A road lowers both, and plunging fire raises the second."""
    terrain, state = tables.hex_terrain[hex], game.hex_states[hex]
    cover = i64(terrain.cover)
    if state.rubble:
        cover += compute_rubble_modifier(game, tables, hex)
    if Fortification.NONE < state.fortification <= Fortification.BUNKERS:
        return max(cover, FORTIFICATION_COVER[state.fortification] + is_plunging + ROAD_COVER * terrain.road)
    if state.fortification == Fortification.BEACH_OBSTACLES:
        return max(cover, FORTIFICATION_COVER[state.fortification])
    return cover


@battle_function
def get_airburst_bonus(tables: MapTables, hex: int) -> int:
    """T99: what a mortar or artillery adds to an attack on `hex`."""
    return AIRBURST_BONUS if tables.hexes[hex]["terrain"] == Terrain.WOODS else 0


@battle_function
def is_in_wire(game: GameState, piece: Piece) -> bool:
    """F106. Wire has no effect on a vehicle (F)."""
    return (game.hex_states[max(piece.hex, 0)].fortification == Fortification.WIRE) & (not is_vehicle(piece))


@battle_function
def compute_infantry_cover(game: GameState, tables: MapTables, piece: Piece, attacker_hex: int) -> int:
    """The best cover of the hex or of the hexside that the fire crosses, less any overstacking (A.5)."""
    terrain, state = tables.hex_terrain[piece.hex], game.hex_states[piece.hex]
    cover = compute_hex_cover(game, tables, piece.hex, attacker_hex == PLUNGING_FIRE)
    if state.wrecks or state.vehicles[0] or state.vehicles[1]:
        cover = max(cover, state.wreck_cover, compute_vehicle_cover(game, piece.hex))
    if piece.hull_down:
        cover = max(cover, game.rulings.hull_down_cover)
    if attacker_hex >= 0 and attacker_hex != piece.hex:
        crossed = get_bearing(tables, piece.hex, attacker_hex)
        if terrain.side_cover[crossed] and not state.gaps >> crossed & 1:
            cover = max(cover, terrain.side_cover[crossed])
    return cover - max(state.figures[piece.side] - STACKING_LIMIT, 0)


@inline_battle_function
def compute_cover(game: GameState, tables: MapTables, piece: Piece, attacker_hex: int) -> int:
    """M: a vehicle has no cover but a Hull Down marker."""
    if is_vehicle(piece):
        return piece.hull_down * game.rulings.hull_down_cover
    return compute_infantry_cover(game, tables, piece, attacker_hex)


@battle_function
def compute_command(side: Side, piece: Piece) -> int:
    """The total command of the unbroken leaders on the same floor of the same hex."""
    command = 0
    for number in side.leaders[: side.leader_count]:
        leader = side.pieces[number]
        if is_on_map(leader) and piece.hex == leader.hex and piece.upstairs == leader.upstairs and not leader.broken:
            command += leader.command
    return command


@battle_function
def compute_stat_bonus(game: GameState, piece: Piece) -> int:
    """What condition, command and wire add to firepower, range and morale."""
    if is_vehicle(piece):
        return get_condition(piece)
    command = compute_command(game.sides[piece.side], piece) if is_squad_or_team(piece) else 0
    return get_condition(piece) + command - is_in_wire(game, piece)


@battle_function
def get_printed_morale(piece: Piece) -> int:
    return i64(piece.broken_morale if piece.broken else piece.morale)


@inline_battle_function
def compute_morale(game: GameState, piece: Piece, facing: int, cover: int) -> int:
    """B.1, M: morale for a defense roll. `facing` is FRONT, REAR or SIDE, and matters only to a vehicle."""
    printed = i64(piece.facing_morale[piece.broken, int(facing)]) if is_vehicle(piece) else get_printed_morale(piece)
    return printed + compute_stat_bonus(game, piece) + cover


@battle_function
def compute_rally_morale(game: GameState, tables: MapTables, piece: Piece) -> int:
    """Morale for Recover and Rout rolls, in which cover counts."""
    return get_printed_morale(piece) + compute_stat_bonus(game, piece) + compute_cover(game, tables, piece, NO_HEX)
