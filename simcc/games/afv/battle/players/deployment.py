"""Choices during set-up."""

from simcc.engine.compilation.linking import battle_function
from simcc.engine.rng import draw_integer
from simcc.games.afv.battle.map_tables.records import MapTables, SetupArea
from simcc.games.afv.battle.map_tables.terrain import BOAT
from simcc.games.afv.battle.players.assessment import is_outmatched
from simcc.games.afv.battle.players.deployment_ranking import (
    FOR_BOAT,
    FOR_CIVILIAN,
    FOR_COVER,
    FOR_GUN,
    FOR_INFANTRY,
    FOR_OBSTACLE,
    FOR_VEHICLE,
    Ranking,
)
from simcc.games.afv.battle.players.setup_scoring import find_best_setup_hex
from simcc.games.afv.battle.players.transport import should_carry_riders
from simcc.games.afv.battle.rules.queries.board import get_bearing, get_distance
from simcc.games.afv.battle.rules.queries.setup import (
    UNUSABLE,
    can_carry,
    can_place_decoy,
    compute_entry_overflow,
    compute_fortification_overflow,
    get_fortification_area,
    has_setup_capacity,
    has_unit,
)
from simcc.games.afv.battle.simd import i64
from simcc.games.afv.battle.state.game import GameState, Side
from simcc.games.afv.battle.state.pieces import (
    NO_HEX,
    NO_INDEX,
    Piece,
    PieceKind,
    Weapon,
    WeaponKind,
    WeaponState,
    is_gun_crew,
    is_on_map,
    is_squad_or_team,
    is_vehicle,
)
from simcc.games.afv.battle.state.player import Player


@battle_function
def choose_weapon_bearer(side: Side, player: Player, weapon: Weapon, first_number: int) -> int:
    """A piece number from `first_number` up, or `NO_INDEX`. Unarmed units come first, and teams take heavy weapons."""
    chosen, best = NO_INDEX, -1
    is_mg = weapon.kind == WeaponKind.MACHINE_GUN
    is_heavy = weapon.kind <= WeaponKind.MORTAR or (is_mg and weapon.firepower > player.weights.light_mg_firepower)
    for piece in side.pieces[first_number : side.piece_count]:
        if can_carry(piece, weapon):
            other = piece.main if is_mg else piece.mg
            rank = 2 * (other.state == WeaponState.ABSENT) + (is_heavy == (piece.kind == PieceKind.TEAM))
            rank += 4 * (piece.arrival_time == 0)
            if rank > best:
                chosen, best = piece.number, rank
    return chosen


@battle_function
def get_setup_purpose(game: GameState, player: Player, piece: Piece) -> int:
    if piece.mobility == BOAT or piece.civilian:
        return FOR_BOAT if piece.mobility == BOAT else FOR_CIVILIAN
    if not is_vehicle(piece):
        return FOR_GUN if is_gun_crew(piece) else FOR_INFANTRY
    is_weak = is_outmatched(player, piece) and not game.special.vehicles_take_objectives
    is_hiding = is_weak or player.units[piece.number].is_reserve != 0
    return FOR_COVER if is_hiding and not should_carry_riders(game, player, piece) else FOR_VEHICLE


@battle_function
def is_empty_setup_hex(game: GameState, tables: MapTables, piece: Piece, hex: int) -> bool:
    return not has_unit(game, piece.side, hex) and has_setup_capacity(game, tables, piece, hex)


@battle_function
def find_setup_hex(
    game: GameState, tables: MapTables, player: Player, ranking: Ranking, piece: Piece, purpose: int, leader_hex: int
) -> int:
    """A hex near `leader_hex`, or else a random one of the best empty hexes, or else the best with room."""
    side = game.sides[piece.side]
    key = side.edge, side.conditions.depth, purpose
    hexes, inside_count = ranking.hexes[key], ranking.inside_counts[key]
    if leader_hex != NO_HEX:
        if has_setup_capacity(game, tables, piece, leader_hex):
            return leader_hex
        for index in range(inside_count):
            hex = i64(hexes[index])
            if get_distance(tables, leader_hex, hex) <= player.weights.leader_setup_radius:
                if is_empty_setup_hex(game, tables, piece, hex):
                    return hex
    first = draw_integer(player.policy_rng, min(player.weights.start_hex_choices, inside_count))
    scored_count = min(player.weights.scored_start_hexes, inside_count)
    if scored_count:
        hex = find_best_setup_hex(game, tables, player, piece, hexes[:scored_count], first, purpose == FOR_COVER)
        if hex != NO_HEX:
            return hex
    for index in range(first, first + inside_count):
        hex = i64(hexes[index - inside_count * (index >= inside_count)])
        if is_empty_setup_hex(game, tables, piece, hex):
            return hex
    for index in range(ranking.total_counts[key]):
        if has_setup_capacity(game, tables, piece, i64(hexes[index])):
            return i64(hexes[index])
    return NO_HEX


@battle_function
def choose_setup_hex(game: GameState, tables: MapTables, player: Player, ranking: Ranking, piece: Piece) -> int:
    """Squads and teams without a gun are shared out among the leaders. `NO_HEX` means that there is no room."""
    side, leader_hex, purpose = game.sides[piece.side], NO_HEX, get_setup_purpose(game, player, piece)
    if side.leader_count and is_squad_or_team(piece) and not is_gun_crew(piece):
        leader_hex = side.pieces[side.leaders[piece.number % side.leader_count]].hex
    hex = find_setup_hex(game, tables, player, ranking, piece, purpose, leader_hex)
    if hex == NO_HEX and purpose == FOR_CIVILIAN:
        return find_setup_hex(game, tables, player, ranking, piece, FOR_VEHICLE, NO_HEX)
    return hex


@battle_function
def choose_decoy_hex(game: GameState, tables: MapTables, player: Player, ranking: Ranking, piece: Piece) -> int:
    """D: the hex of a hidden unit's second marker, or `NO_HEX`."""
    hex = find_setup_hex(game, tables, player, ranking, piece, get_setup_purpose(game, player, piece), NO_HEX)
    return hex if hex != NO_HEX and can_place_decoy(game, tables, piece, hex) else NO_HEX


@battle_function
def choose_setup_facing(tables: MapTables, side: Side, hex: int) -> int:
    """Toward the middle of the far edge from the west or east, and straight across from the north or south."""
    column, row = (tables.columns - 1) * (1 - side.edge), tables.rows // 2
    if side.edge > 1:
        column, row = hex // tables.rows, (tables.rows - 1) * (3 - side.edge)
    return get_bearing(tables, hex, column * tables.rows + row)


@battle_function
def choose_fortification_hex(
    game: GameState, tables: MapTables, ranking: Ranking, side: Side, fortification: int
) -> int:
    """Cover goes to the infantry that has the least, and an obstacle across the enemy's approach."""
    best, gives_cover = NO_HEX, get_fortification_area(fortification) == SetupArea.INFANTRY
    for piece in side.pieces[: side.piece_count if gives_cover else 0]:
        if is_squad_or_team(piece) and is_on_map(piece):
            if compute_fortification_overflow(game, tables, side, fortification, piece.hex) == 0:
                if best == NO_HEX or tables.hex_terrain[piece.hex].cover < tables.hex_terrain[best].cover:
                    best = piece.hex
    if best != NO_HEX:
        return best
    key = side.edge, side.conditions.depth, FOR_INFANTRY if gives_cover else FOR_OBSTACLE
    for index in range(ranking.total_counts[key]):
        hex = i64(ranking.hexes[key][index])
        if not has_unit(game, side.side, hex):
            if compute_fortification_overflow(game, tables, side, fortification, hex) != UNUSABLE:
                return hex
    return NO_HEX


@battle_function
def choose_entry_hex(game: GameState, tables: MapTables, piece: Piece) -> int:
    """The legal hex for a reinforcement that is nearest to an objective, or `NO_HEX`."""
    chosen, best = NO_HEX, (UNUSABLE, 0)
    for hex in range(tables.hex_count):
        distance = UNUSABLE
        for objective in range(game.objective_count):
            distance = min(distance, get_distance(tables, hex, i64(game.objectives[objective])))
        rank = compute_entry_overflow(game, tables, piece, hex), distance
        if rank < best:
            chosen, best = hex, rank
    return chosen


@battle_function
def choose_return_time(game: GameState) -> int:
    """The Time space on which a unit that has exited waits to enter again."""
    return game.time + 1
