"""The units and hexes that a side may select for an event or an action.

A `cause` is the value of a `FateEvent` or of a `Selection`.
"""

from enum import IntEnum

from simcc.engine.board import BLOCKED
from simcc.engine.compilation.linking import battle_function, inline_battle_function
from simcc.games.afv.battle.map_tables.records import MapTables
from simcc.games.afv.battle.rules.queries.board import (
    compute_cover,
    compute_hex_cover,
    compute_hindrance,
    compute_stat_bonus,
    get_distance,
    is_hostile,
)
from simcc.games.afv.battle.rules.queries.movement import can_stop
from simcc.games.afv.battle.rules.queries.setup import compute_depth_overflow, has_unit
from simcc.games.afv.battle.rules.queries.weapons import can_fire_weapon, find_afv
from simcc.games.afv.battle.state.game import GameState, Side, get_enemy
from simcc.games.afv.battle.state.input_records import Fortification
from simcc.games.afv.battle.state.pieces import (
    NO_HEX,
    NO_INDEX,
    Piece,
    PieceKind,
    Status,
    Weapon,
    WeaponKind,
    WeaponState,
    counts_for_surrender,
    has_weapon,
    is_gun_crew,
    is_on_map,
    is_ready,
    is_squad_or_team,
    is_vehicle,
)
from simcc.games.afv.cards import FateEvent

NO_CANDIDATE = 1_000  # above any distance


class Selection(IntEnum):
    """The causes that are not an event's own."""

    SCROUNGE_BEARER = 40
    DIG_IN = 41
    DEMOLITIONS = 42
    HIDDEN_UNIT = 43
    SMOKE_GRENADES = 44
    SMOKE_ROUND = 45
    SMOKE_REMOVAL = 46


def make_cause_mask(*causes: int) -> int:
    return sum(1 << cause for cause in causes)


NEAREST_UNIT_CAUSES = make_cause_mask(FateEvent.AIR_SUPPORT, FateEvent.MALFUNCTION, FateEvent.SHELL_SHOCK)
COMPULSORY_UNIT_CAUSES = make_cause_mask(
    FateEvent.BATTLE_HARDEN,
    FateEvent.COMMISSAR,
    FateEvent.INTERDICTION,
    FateEvent.KIA,
    FateEvent.MALFUNCTION,
    FateEvent.MEDIC,
    FateEvent.PRISONERS_OF_WAR,
    FateEvent.SHELL_SHOCK,
    FateEvent.WALKING_WOUNDED,
    FateEvent.WHITE_PHOSPHORUS,
    Selection.SCROUNGE_BEARER,
)
COMPULSORY_HEX_CAUSES = make_cause_mask(
    FateEvent.HERO, FateEvent.INFILTRATION, FateEvent.WALKING_WOUNDED, Selection.HIDDEN_UNIT, Selection.SMOKE_REMOVAL
)
VEHICLE_EXEMPT_CAUSES = make_cause_mask(
    FateEvent.ENTRENCH,
    FateEvent.MEDIC,
    FateEvent.PRISONERS_OF_WAR,
    FateEvent.SCROUNGE,
    FateEvent.SHELL_SHOCK,
    FateEvent.SUPPRESSING_FIRE,
    FateEvent.WALKING_WOUNDED,
    Selection.DIG_IN,
)


@battle_function
def is_cause_in(cause: int, mask: int) -> bool:
    return mask >> cause & 1 == 1


@battle_function
def can_hold_smoke(game: GameState, tables: MapTables, hex: int) -> bool:
    """Whether `hex` has neither water nor a blaze."""
    terrain = tables.hex_terrain[hex]
    return (terrain.firm != 0) & (terrain.waded == 0) & (game.hex_states[hex].blaze == 0)


@battle_function
def has_visible_fortification(game: GameState, hex: int) -> bool:
    fortification = game.hex_states[hex].fortification
    return (fortification != Fortification.NONE) & (fortification != Fortification.SECRET_MINES)


@battle_function
def can_fortify(game: GameState, tables: MapTables, hex: int) -> bool:
    return can_hold_smoke(game, tables, hex) and not has_visible_fortification(game, hex)


@battle_function
def has_mines_or_wire(game: GameState, hex: int) -> bool:
    return has_visible_fortification(game, hex) and game.hex_states[hex].fortification >= Fortification.MINES


@battle_function
def can_receive_infantry(game: GameState, tables: MapTables, piece: Piece, hex: int) -> bool:
    """Whether `piece` may be placed in `hex`: passable, within the stacking limit, and with no Hidden marker."""
    state = game.hex_states[hex]
    is_passable = tables.hex_terrain[hex].firm != 0 and not state.blaze
    return is_passable and not state.markers[1 - piece.side] and can_stop(game, piece, hex)


@battle_function
def can_receive_leader(game: GameState, tables: MapTables, side: Side, hex: int) -> bool:
    """The Hero and the Private may overstack a hex, but not join enemy infantry."""
    state, enemy = game.hex_states[hex], 1 - side.side
    return tables.hex_terrain[hex].firm != 0 and not (state.blaze or state.figures[enemy] or state.markers[enemy])


@battle_function
def is_scroungeable(piece: Piece, weapon: Weapon) -> bool:
    """E71: whether `weapon` is eliminated, with or without its bearer, and is not a gun."""
    is_eliminated = weapon.state == WeaponState.ABSENT or piece.status == Status.ELIMINATED
    return is_eliminated and weapon.firepower > 0 and weapon.kind > WeaponKind.CREWED_GUN


@battle_function
def is_next_to_enemy(game: GameState, tables: MapTables, piece: Piece) -> bool:
    enemy = get_enemy(game, piece)
    for other in enemy.pieces[: enemy.piece_count]:
        if is_on_map(other) and not other.civilian and get_distance(tables, piece.hex, other.hex) <= 1:
            return True
    return False


@battle_function
def is_covered_by_machine_gun(game: GameState, tables: MapTables, side: Side, hex: int) -> bool:
    """E75: whether an infantry machine gun of `side` that can fire has `hex` in range and in sight."""
    for piece in side.pieces[: side.piece_count]:
        if is_on_map(piece) and not is_vehicle(piece) and can_fire_weapon(game, tables, piece, piece.mg):
            in_range = get_distance(tables, piece.hex, hex) <= piece.mg.range + compute_stat_bonus(game, piece)
            if in_range and compute_hindrance(game, tables, piece.hex, hex) != BLOCKED:
                return True
    return False


@battle_function
def is_own_candidate(game: GameState, tables: MapTables, side: Side, cause: int, hex: int, piece: Piece) -> bool:
    """For the causes that select a unit of `side` on the map."""
    if cause == FateEvent.BATTLE_HARDEN:
        return piece.veteran == 0
    if cause == FateEvent.COMMISSAR:
        return piece.broken != 0
    if cause == FateEvent.DEPLOY:
        return piece.kind == PieceKind.SQUAD
    if cause == FateEvent.ENTRENCH or (cause == Selection.DIG_IN and not is_gun_crew(piece)):
        return can_fortify(game, tables, piece.hex)
    if cause == FateEvent.FIELD_PROMOTION:
        return piece.broken != 0 and can_receive_leader(game, tables, side, piece.hex)
    if cause == FateEvent.HERO:
        return piece.broken != 0 and piece.hex == hex
    if cause == FateEvent.PRISONERS_OF_WAR:
        return piece.broken != 0 and is_next_to_enemy(game, tables, piece)
    if cause == FateEvent.WHITE_PHOSPHORUS:
        return piece.hex == hex
    if cause == Selection.SCROUNGE_BEARER:
        return is_squad_or_team(piece) and not has_weapon(piece)
    if cause == Selection.DEMOLITIONS:
        return has_visible_fortification(game, piece.hex) or find_afv(get_enemy(game, side), piece.hex) != NO_INDEX
    return False


@battle_function
def is_candidate(game: GameState, tables: MapTables, side: Side, cause: int, hex: int, piece: Piece) -> bool:
    """Whether `side` may select `piece`, which is of either side, if distance from `hex` is ignored."""
    if (is_vehicle(piece) and is_cause_in(cause, VEHICLE_EXEMPT_CAUSES)) or (
        piece.civilian and cause != FateEvent.AIR_SUPPORT
    ):
        return False
    if cause == FateEvent.SCROUNGE:
        return is_scroungeable(piece, piece.main) or is_scroungeable(piece, piece.mg)
    if cause == FateEvent.WALKING_WOUNDED:
        return piece.status == Status.ELIMINATED and counts_for_surrender(piece)
    if not is_on_map(piece) or piece.hex == NO_HEX:
        return False
    if cause == FateEvent.AIR_SUPPORT or cause == FateEvent.SHELL_SHOCK:
        return True
    if cause == FateEvent.KIA or cause == FateEvent.MEDIC:
        return piece.broken != 0
    if cause == FateEvent.MALFUNCTION:
        return is_ready(piece.main) or is_ready(piece.mg)
    if cause == FateEvent.INTERDICTION:
        cover = compute_cover(game, tables, piece, NO_HEX)
        if is_vehicle(piece):
            cover = max(cover, compute_hex_cover(game, tables, piece.hex, False))
        return cover < 1 and not piece.suppressed
    if piece.side == side.side:
        return is_own_candidate(game, tables, side, cause, hex, piece)
    if cause == FateEvent.SUPPRESSING_FIRE:
        return not piece.suppressed and is_covered_by_machine_gun(game, tables, side, piece.hex)
    return False


@battle_function
def compute_candidate_distance(
    game: GameState, tables: MapTables, side: Side, cause: int, hex: int, piece: Piece
) -> int:
    """`NO_CANDIDATE`, or the distance from `hex` if `cause` selects the nearest unit, or else 0."""
    if not is_candidate(game, tables, side, cause, hex, piece):
        return NO_CANDIDATE
    return get_distance(tables, hex, piece.hex) if is_cause_in(cause, NEAREST_UNIT_CAUSES) else 0


@battle_function
def find_min_candidate_distance(game: GameState, tables: MapTables, side: Side, cause: int, hex: int) -> int:
    """The units that `side` may select are those with this `compute_candidate_distance`."""
    min_distance = NO_CANDIDATE
    for index in range(2):
        for piece in game.sides[index].pieces[: game.sides[index].piece_count]:
            if min_distance:
                min_distance = min(min_distance, compute_candidate_distance(game, tables, side, cause, hex, piece))
    return min_distance


@battle_function
def is_next_to_unbroken_squad(tables: MapTables, side: Side, hex: int) -> bool:
    for piece in side.pieces[: side.piece_count]:
        if (
            is_on_map(piece)
            and piece.kind == PieceKind.SQUAD
            and not piece.broken
            and get_distance(tables, piece.hex, hex) == 1
        ):
            return True
    return False


@inline_battle_function
def is_candidate_hex(
    game: GameState, tables: MapTables, side: Side, cause: int, origin: int, piece: Piece, hex: int
) -> bool:
    """Whether `side` may select `hex`. `piece` is the unit that is placed or that acts, in or near `origin`."""
    state = game.hex_states[hex]
    if cause == Selection.SMOKE_REMOVAL:
        return state.smoke > 0
    if cause == FateEvent.SAPPERS:
        return has_mines_or_wire(game, hex)
    if cause == FateEvent.HERO:
        is_held = state.objective > 0 and game.objective_owners[state.objective - 1] == side.side
        is_friendly = has_unit(game, side.side, hex) or (is_held and not is_hostile(game, side.side, hex))
        return is_friendly and can_receive_leader(game, tables, side, hex)
    if cause == FateEvent.WHITE_PHOSPHORUS:
        return can_hold_smoke(game, tables, hex) and is_next_to_unbroken_squad(tables, side, hex)
    if cause == Selection.HIDDEN_UNIT:
        if is_hostile(game, 0, hex) or is_hostile(game, 1, hex) or compute_depth_overflow(tables, side, hex):
            return False
        return compute_hex_cover(game, tables, hex, False) >= 1 and can_receive_infantry(game, tables, piece, hex)
    distance = get_distance(tables, origin, hex)
    if cause == Selection.SMOKE_ROUND:
        in_range = piece.main.min_range <= distance <= piece.main.range
        return (
            in_range and can_hold_smoke(game, tables, hex) and compute_hindrance(game, tables, origin, hex) != BLOCKED
        )
    if cause == Selection.SMOKE_GRENADES:
        return distance <= 1 and can_hold_smoke(game, tables, hex)
    return distance <= 1 and can_receive_infantry(game, tables, piece, hex)
