"""C, D: where pieces, markers and fortifications may be set up.

A hex's overflow is its distance beyond the set-up depth. It is legal if no usable hex has a smaller one.
"""

from simcc.engine.compilation.linking import battle_function
from simcc.games.afv.battle.map_tables.records import UNAIMED, MapTables, SetupArea
from simcc.games.afv.battle.map_tables.terrain import BOAT
from simcc.games.afv.battle.rules.queries.board import get_distance, is_hostile
from simcc.games.afv.battle.rules.queries.movement import can_stop, can_vehicle_enter
from simcc.games.afv.battle.simd import i64
from simcc.games.afv.battle.state.game import GameState, Side, get_enemy
from simcc.games.afv.battle.state.input_records import Fortification
from simcc.games.afv.battle.state.pieces import (
    NO_HEX,
    Piece,
    Status,
    Weapon,
    WeaponKind,
    WeaponState,
    is_on_map,
    is_squad_or_team,
    is_vehicle,
)

UNUSABLE = 1_000  # the overflow of a hex that has the wrong terrain or no room


@battle_function
def is_unplaced(piece: Piece) -> bool:
    return is_on_map(piece) and piece.hex == NO_HEX


@battle_function
def get_setup_area(piece: Piece) -> int:
    if piece.mobility == BOAT:
        return SetupArea.BOAT.value
    return SetupArea.VEHICLE.value if is_vehicle(piece) else SetupArea.INFANTRY.value


@battle_function
def get_fortification_area(fortification: int) -> int:
    return SetupArea.INFANTRY.value if fortification <= Fortification.BUNKERS else SetupArea.OBSTACLE.value


@battle_function
def compute_depth_overflow(tables: MapTables, side: Side, hex: int) -> int:
    return max(tables.hex_terrain[hex].from_edge[side.edge] + 1 - side.conditions.depth, 0)


@battle_function
def has_setup_capacity(game: GameState, tables: MapTables, piece: Piece, hex: int) -> bool:
    state = game.hex_states[hex]
    if is_hostile(game, piece.side, hex) or state.markers[piece.side] or state.fortification >= Fortification.MINES:
        return False
    return can_vehicle_enter(game, tables, piece, hex) if is_vehicle(piece) else can_stop(game, piece, hex)


@battle_function
def has_unit(game: GameState, side_index: int, hex: int) -> bool:
    state = game.hex_states[hex]
    return state.figures[side_index] + state.vehicles[side_index] > 0


@battle_function
def compute_setup_overflow(game: GameState, tables: MapTables, piece: Piece, hex: int) -> int:
    """E: a civilian vehicle starts on a road at any depth, and elsewhere only if the roads are full."""
    in_area = tables.hex_terrain[hex].in_setup_area
    if not (in_area[get_setup_area(piece)] and has_setup_capacity(game, tables, piece, hex)):
        return UNUSABLE
    needs_road = piece.civilian != 0 and piece.mobility != BOAT
    if needs_road and in_area[SetupArea.ROAD.value]:
        return 0
    return compute_depth_overflow(tables, game.sides[piece.side], hex) + needs_road


@battle_function
def compute_entry_overflow(game: GameState, tables: MapTables, piece: Piece, hex: int) -> int:
    """For a reinforcement: the distance of `hex` from its `entry_hex` or, without one, from its side's edge."""
    terrain = tables.hex_terrain[hex]
    is_suitable = hex == piece.entry_hex or terrain.in_setup_area[get_setup_area(piece)] != 0
    if not (is_suitable and has_setup_capacity(game, tables, piece, hex)) or game.hex_states[hex].blaze:
        return UNUSABLE
    if piece.entry_hex != NO_HEX:
        return get_distance(tables, i64(piece.entry_hex), hex)
    return i64(terrain.from_edge[game.sides[piece.side].edge])


@battle_function
def compute_fortification_overflow(game: GameState, tables: MapTables, side: Side, fortification: int, hex: int) -> int:
    """A fortification needs a vacant hex, but one that gives cover may also go under the side's own infantry."""
    state, area = game.hex_states[hex], get_fortification_area(fortification)
    if state.fortification:
        return UNUSABLE
    if area == SetupArea.INFANTRY and state.figures[side.side] and not state.vehicles[side.side]:
        return 0
    is_occupied = is_hostile(game, 0, hex) or is_hostile(game, 1, hex)
    if is_occupied or state.rubble or not tables.hex_terrain[hex].in_setup_area[area]:
        return UNUSABLE
    return compute_depth_overflow(tables, side, hex)


@battle_function
def can_hide(game: GameState, tables: MapTables, side: Side, hex: int) -> bool:
    """D: a Hidden marker is alone in its hex, and out of sight of the enemy's markers."""
    if has_unit(game, side.side, hex):
        return False
    enemy = get_enemy(game, side)
    for other in enemy.pieces[: enemy.piece_count if enemy.hidden_count else 0]:
        for marker in (other.hex, other.decoy):
            if other.status == Status.HIDDEN and marker != NO_HEX and tables.hex_pairs[hex].chance[UNAIMED, marker]:
                return False
    return True


@battle_function
def can_place_decoy(game: GameState, tables: MapTables, piece: Piece, hex: int) -> bool:
    return compute_setup_overflow(game, tables, piece, hex) == 0 and can_hide(game, tables, game.sides[piece.side], hex)


@battle_function
def can_carry(piece: Piece, weapon: Weapon) -> bool:
    """A squad or team carries one machine gun and one other weapon. A gun's crew takes no more."""
    held, other = (piece.mg, piece.main) if weapon.kind == WeaponKind.MACHINE_GUN else (piece.main, piece.mg)
    return is_squad_or_team(piece) and held.state == WeaponState.ABSENT and other.kind != WeaponKind.CREWED_GUN
