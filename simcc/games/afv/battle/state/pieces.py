"""A piece: the stats printed on its counter, and its state in a battle."""

from enum import IntEnum
from typing import Any

import numpy as np

from simcc.engine.compilation.linking import battle_function
from simcc.engine.dtypes import make_record_dtype
from simcc.games.afv.battle.state.layout import make_fields
from simcc.games.afv.rules import compute_condition_modifier

Piece = Any
Weapon = Any
NO_HEX = NO_INDEX = NO_DIRECTION = -1


class PieceKind(IntEnum):
    VEHICLE = 0
    LEADER = 1
    SQUAD = 2
    TEAM = 3
    WEAPON = 4  # issued to infantry, and never a piece on the map


class WeaponKind(IntEnum):
    MAIN_GUN = 0
    CREWED_GUN = 1
    MORTAR = 2
    CHARGE = 3  # a satchel charge
    ANTI_TANK = 4  # K: carried by hand
    PLACED = 5  # as ANTI_TANK, with no targeting roll
    MACHINE_GUN = 6


class WeaponState(IntEnum):
    ABSENT = 0
    READY = 1
    BROKEN = 2


class Status(IntEnum):
    ON_MAP = 0
    HIDDEN = 1
    RIDING = 2
    WAITING = 3  # E: a Partisan unit not yet deployed
    ELIMINATED = 4
    LEFT = 5  # exited, removed by a rule, or on the Time track


WEAPON = make_record_dtype(
    *make_fields(np.int8, "state", "kind", "min_range", "one_use", "boxed", "boxed_range", "smoke"),
    ("flame", np.int8),  # its target has no cover
    ("movement", np.int8),  # added to its bearer's
    *make_fields(np.int16, "fixed_rows", "lost_rows"),  # bit r: a random hex in row r repairs it, or eliminates it
    *make_fields(np.int16, "firepower", "range", "unit_id"),
    ("purchase", np.int16),  # its index in the purchased force, or NO_INDEX
    ("hex", np.int16),  # in the reserve: where it was dropped, or NO_HEX if it is concealed
)
PIECE = make_record_dtype(
    # State. The fields that are often passed as arguments are 64 bits wide.
    "side",
    "number",  # its index in its side's `pieces`
    "hex",
    "decoy",  # D: the hex of its second Hidden marker. Its owner chooses which of the two it is under
    "facing",
    ("last_order", np.int32),  # the last order that activated it
    ("pending_order", np.int32),  # the order in which a leader lets it move, until it does
    ("spotted_order", np.int32),  # D.3
    ("evaded_order", np.int32),  # I.1
    ("last_shot", np.int32),  # the last small-arms attack that it took part in
    ("activation_turn", np.int16),  # it cannot be activated until after this turn
    *make_fields(np.int16, "purchase", "obstruction_index", "riding_in"),
    ("entry_hex", np.int16),  # where the scenario has it set up or enter, or NO_HEX
    ("arrival_time", np.int16),  # the Time space on which it waits to enter, with the status LEFT, or 0
    ("stack_step_count", np.int16),  # the steps that it takes with the moving stack, or 0
    *make_fields(np.int8, "status", "upstairs", "hull_down", "veteran", "broken", "suppressed", "bogged"),
    *make_fields(np.int8, "immobilized", "bailed_out", "seats_taken", "mg_fired", "hero"),
    # Printed stats
    *make_fields(np.int8, "kind", "boxed", "command", "figures", "mobility", "turret", "armoured", "civilian"),
    *make_fields(np.int8, "seats", "carrier", "american"),
    *make_fields(np.int8, "boxed_range", "boxed_movement", "broken_range", "broken_movement"),  # of infantry
    *make_fields(np.int16, "unit_id", "morale", "movement", "bog", "cover", "vp"),
    ("broken_morale", np.int16),  # NO_INDEX in the unit table, if `broken_morale_offset` decides it
    *make_fields(np.int16, "firepower", "broken_firepower", "range"),  # of infantry
    # Of a vehicle, by `broken` and facing. In the unit table it holds only the roster's side and rear morale, or 0
    ("facing_morale", np.int8, (2, 3)),
    ("main", WEAPON),
    ("mg", WEAPON),
)


@battle_function
def is_vehicle(piece: Piece) -> bool:
    return piece.kind == PieceKind.VEHICLE


@battle_function
def is_squad_or_team(piece: Piece) -> bool:
    return piece.kind >= PieceKind.SQUAD


@battle_function
def is_on_map(piece: Piece) -> bool:
    return piece.status == Status.ON_MAP


@battle_function
def is_deployed(piece: Piece) -> bool:
    """On the map or under a Hidden marker."""
    return piece.status <= Status.HIDDEN


@battle_function
def is_riding_in(piece: Piece, vehicle: Piece) -> bool:
    return piece.status == Status.RIDING and piece.riding_in == vehicle.number


@battle_function
def is_ready(weapon: Weapon) -> bool:
    return weapon.state == WeaponState.READY


@battle_function
def is_gun_crew(piece: Piece) -> bool:
    return (piece.main.state != WeaponState.ABSENT) & (piece.main.kind == WeaponKind.CREWED_GUN)


@battle_function
def has_hand_weapon(piece: Piece) -> bool:
    """Whether it carries a weapon that can attack a vehicle in its own hex."""
    return is_ready(piece.main) and piece.main.kind >= WeaponKind.CHARGE


@battle_function
def can_use_weapons(piece: Piece) -> bool:
    """O: no broken unit fires a weapon, nor does suppressed infantry."""
    return not piece.broken and (is_vehicle(piece) or not piece.suppressed)


@battle_function
def get_condition(piece: Piece) -> int:
    return compute_condition_modifier(piece.veteran, piece.suppressed)


@battle_function
def count_seats(piece: Piece) -> int:
    """The seats that it occupies: one for each figure, and twice that with a gun."""
    return piece.figures * (1 + is_gun_crew(piece))


@battle_function
def counts_for_surrender(piece: Piece) -> bool:
    return not (piece.bailed_out or piece.civilian or piece.hero)


@battle_function
def has_weapon(piece: Piece) -> bool:
    return piece.main.state != WeaponState.ABSENT or piece.mg.state != WeaponState.ABSENT


@battle_function
def is_in_hex(piece: Piece, hex: int) -> bool:
    return is_on_map(piece) & (piece.hex == hex)
