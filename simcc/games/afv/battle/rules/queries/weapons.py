"""What each weapon may fire at, and with what firepower."""

from simcc.engine.board import compute_crossing, reverse_direction
from simcc.engine.compilation.linking import battle_function, inline_battle_function
from simcc.games.afv.battle.map_tables.records import MapTables
from simcc.games.afv.battle.rules.queries.board import (
    compute_hindrance,
    compute_stat_bonus,
    get_airburst_bonus,
    get_bearing,
    get_distance,
    is_in_arc,
    is_in_wire,
)
from simcc.games.afv.battle.state.game import GameState, Side
from simcc.games.afv.battle.state.input_records import Fortification
from simcc.games.afv.battle.state.pieces import (
    NO_HEX,
    NO_INDEX,
    Piece,
    Status,
    Weapon,
    WeaponKind,
    can_use_weapons,
    get_condition,
    is_on_map,
    is_ready,
    is_vehicle,
)
from simcc.games.afv.house_rules import MAX_DISTANCE
from simcc.games.afv.rules import FRONT, REAR, SIDE

ORDNANCE, SMALL_ARMS = range(2)  # the two attack types
MG_SPREAD = 2  # H.2, in hexes


@battle_function
def get_height_bonus(tables: MapTables, piece: Piece, target: Piece) -> int:
    difference = tables.hex_terrain[piece.hex].level - tables.hex_terrain[target.hex].level
    return max(-1, min(1, difference))


@battle_function
def is_in_firing_arc(game: GameState, tables: MapTables, piece: Piece, target: Piece) -> bool:
    """B.2, H.2: a vehicle with no turret fires to its front only. A hidden one chooses its facing when revealed."""
    if is_vehicle(piece) and not piece.turret:
        facing = get_bearing(tables, piece.hex, target.hex) if piece.status == Status.HIDDEN else piece.facing
        return is_in_arc(game, tables, piece.hex, facing, target.hex)
    return True


@battle_function
def can_fire_weapon(game: GameState, tables: MapTables, piece: Piece, weapon: Weapon) -> bool:
    """Infantry fires no weapon from a stream, a marsh or wire."""
    if not (is_ready(weapon) and can_use_weapons(piece)):
        return False
    return is_vehicle(piece) or not (tables.hex_terrain[piece.hex].waded or is_in_wire(game, piece))


@battle_function
def can_harm(game: GameState, weapon: Weapon, target: Piece) -> bool:
    """M: no mortar harms armour. K: an anti-tank weapon attacks infantry only in a bunker or pillbox."""
    if is_vehicle(target):
        return weapon.kind != WeaponKind.MORTAR or not target.armoured
    if weapon.kind < WeaponKind.ANTI_TANK:
        return True
    return Fortification.PILLBOXES <= game.hex_states[target.hex].fortification <= Fortification.BUNKERS


@inline_battle_function
def compute_ordnance_firepower(game: GameState, tables: MapTables, piece: Piece, target: Piece) -> int:
    """H: the firepower of the main weapon against `target`, with no leader bonus, or 0 if it cannot fire."""
    weapon, bonus = piece.main, get_condition(piece) * is_vehicle(piece)
    distance = get_distance(tables, piece.hex, target.hex)
    in_range = weapon.min_range <= distance <= weapon.range + bonus
    if in_range and can_fire_weapon(game, tables, piece, weapon) and can_harm(game, weapon, target):
        if weapon.kind == WeaponKind.MORTAR:
            bonus += get_airburst_bonus(tables, target.hex)
        against_vehicle = tables.rules.firepower[weapon.firepower, min(distance, MAX_DISTANCE)]
        firepower = against_vehicle if is_vehicle(target) else weapon.firepower
        return max(1, firepower + bonus + get_height_bonus(tables, piece, target))
    return 0


@inline_battle_function
def compute_small_arms_firepower(game: GameState, tables: MapTables, piece: Piece, target: Piece) -> tuple[int, int]:
    """The inherent and the machine-gun firepower against `target`, each 0 if it cannot fire."""
    distance, bonus = get_distance(tables, piece.hex, target.hex), compute_stat_bonus(game, piece)
    if target.armoured or distance == 0:
        return 0, 0
    inherent = mg = 0
    if not is_vehicle(piece) and distance <= (piece.broken_range if piece.broken else piece.range) + bonus:
        inherent = max(0, (piece.broken_firepower if piece.broken else piece.firepower) + bonus)
    if can_fire_weapon(game, tables, piece, piece.mg) and distance <= piece.mg.range + bonus:
        mg = max(0, piece.mg.firepower + bonus)
    if game.is_assault_fire:
        return inherent * ((piece.boxed != 0) & (piece.broken == 0)), mg * (piece.mg.boxed != 0)
    return inherent, mg


@battle_function
def compute_group_firepower(best: int, piece_count: int, hindrance: int, height_bonus: int) -> int:
    """A fire group has its best firepower, plus 1 for each other piece. It cannot attack with less than 1."""
    return max(0, best + piece_count - 1 - hindrance + height_bonus) if piece_count else 0


@battle_function
def get_attack_facing(game: GameState, tables: MapTables, target: Piece, hex: int, from_above: int) -> int:
    """B.1, F.8, J: where an attack from `hex` strikes a vehicle. One from its own hex, or from none, hits the front."""
    arcs = tables.hex_pairs[target.hex].arcs[game.rulings.arcs, max(hex, 0)]
    has_direction = (hex >= 0) & (hex != target.hex)
    is_rear = (from_above != 0) | (has_direction & (arcs >> reverse_direction(target.facing) & 1 == 1))
    is_side = has_direction & (arcs >> target.facing & 1 == 0)
    return (REAR if is_rear else SIDE if is_side else FRONT) * is_vehicle(target)


@battle_function
def is_within_spread(tables: MapTables, piece: Piece, hex: int, main_hex: int) -> bool:
    """H.2: a vehicle's machine gun fires near its main gun's target or, if that is out of range, on the line to it."""
    if main_hex == NO_HEX or get_distance(tables, hex, main_hex) <= MG_SPREAD:
        return True
    distance = get_distance(tables, piece.hex, main_hex)
    is_between = get_distance(tables, piece.hex, hex) + get_distance(tables, hex, main_hex) == distance
    return distance > piece.mg.range and is_between and compute_crossing(tables.hexes, piece.hex, main_hex, hex) > 0


@battle_function
def is_in_melee(piece: Piece, hex: int) -> bool:
    return is_on_map(piece) and piece.hex == hex and not is_vehicle(piece)


@battle_function
def compute_melee_firepower(game: GameState, piece: Piece) -> int:
    printed = piece.broken_firepower if piece.broken else piece.firepower + piece.boxed
    return max(0, printed + compute_stat_bonus(game, piece))


@battle_function
def compute_melee_strength(game: GameState, side: Side, hex: int) -> int:
    strength = 0
    for piece in side.pieces[: side.piece_count]:
        if is_in_melee(piece, hex):
            strength += compute_melee_firepower(game, piece)
    return strength


@battle_function
def can_snipe(game: GameState, tables: MapTables, hex: int, target: Piece) -> bool:
    """Whether a Sniper! trigger in `hex` may break `target`."""
    is_vulnerable = not target.civilian and (game.rulings.snipers_break_vehicles != 0 or not is_vehicle(target))
    return is_on_map(target) & is_vulnerable & (get_distance(tables, hex, max(target.hex, 0)) <= 1)


@battle_function
def can_spray(game: GameState, tables: MapTables, target: Piece, other: Piece, hindrance: int) -> bool:
    """A40: whether the fire group that attacks `target` through `hindrance` can attack the hex of `other` as well."""
    if not is_on_map(other) or is_vehicle(other) or get_distance(tables, target.hex, other.hex) != 1:
        return False
    side = game.sides[1 - target.side]
    for member in side.pieces[: side.piece_count]:
        if member.last_shot == game.shot_count:
            inherent, mg = compute_small_arms_firepower(game, tables, member, target)
            other_inherent, other_mg = compute_small_arms_firepower(game, tables, member, other)
            if inherent and not (other_inherent and member.boxed_range and not member.broken):
                return False
            if is_vehicle(member) or (mg and not (other_mg and member.mg.boxed_range)):
                return False
            if compute_hindrance(game, tables, member.hex, other.hex) > hindrance:
                return False
            if get_height_bonus(tables, member, other) < get_height_bonus(tables, member, target):
                return False
    return True


@battle_function
def find_afv(side: Side, hex: int) -> int:
    for number in side.vehicles[: side.vehicle_count]:
        vehicle = side.pieces[number]
        if is_on_map(vehicle) and vehicle.hex == hex and not vehicle.civilian:
            return number
    return NO_INDEX
