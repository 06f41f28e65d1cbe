"""The rolls of CC:AFV, as plain functions of stats and dice. Letters are the variant's rule numbers."""

from enum import IntEnum
from typing import Any

import numpy as np

from simcc.engine.compilation.jit import inlined, to_int16

MAX_STAT = 99  # twice any total must fit in an int16
MAX_STRENGTH = 127  # a stat with its modifiers
MIN_DICE_SUM = 2
FRONT, REAR, SIDE = range(3)  # where an attack strikes a vehicle
STARTING_STATES = ("broken", "suppressed", "immobilized", "damaged")
SMOKE_CHIT_COUNT = 50
SPOTTING_BASE = 6
FORTIFICATION_TARGET = 20


class VehicleResult(IntEnum):
    """The effect of an attack on a vehicle, in order of increasing severity."""

    NO_EFFECT = 0
    IMMOBILIZED = 1
    BROKEN = 2
    GUN_BROKEN = 3  # both the vehicle and its gun are broken
    WRECKED = 4


class InfantryResult(IntEnum):
    """The effect of an attack on infantry, in order of increasing severity."""

    NONE = 0
    SUPPRESSED = 1
    BROKEN = 2
    ELIMINATED = 3


class RepairResult(IntEnum):
    STILL_BROKEN = 0
    FIXED = 1
    LOST = 2


def compute_min_hit_roll(distance: int, hindrance: int) -> int:
    """H.1: ordnance hits if the product of the two dice, minus `hindrance`, exceeds `distance`."""
    return distance + hindrance + 1


@inlined
def compute_condition_modifier(veteran: int, suppressed: int) -> int:
    """A.1: return the modifier to firepower, range, movement and morale: +1 if `veteran`, −1 if `suppressed`."""
    return veteran - suppressed


def compute_facing_morale(morale: int, facing: int) -> int:
    """B.1: a vehicle defends its rear with half its printed `morale`."""
    return morale // 2 if facing == REAR else morale


@inlined
def adjust_facing_morale(rule_morale: Any, roster_morale: Any, offset: Any, morale: Any, unbroken_morale: Any) -> Any:
    """Return `offset` plus the facing's `roster_morale` or, where that is 0, its `rule_morale`.

    `roster_morale` is that of the unbroken vehicle, so it is scaled by its current `morale`. Arguments may be arrays.
    """
    base = rule_morale * (roster_morale == 0) + roster_morale * morale // unbroken_morale
    return np.minimum(np.maximum(base + offset, 0), MAX_STRENGTH)


@inlined
def resolve_vehicle_defense_roll(attack: int, defense: int, doubles: int, broken: int, civilian: int) -> VehicleResult:
    """A.3, M, N, P: compare the `attack` and `defense` totals. `doubles` refers to the defense roll."""
    attack, defense = to_int16(attack), to_int16(defense)
    if defense > attack:
        return VehicleResult.NO_EFFECT
    if civilian or to_int16(2 * defense) <= attack:
        return VehicleResult.WRECKED
    if defense == attack:
        return VehicleResult.IMMOBILIZED
    if broken:
        return VehicleResult.WRECKED
    return VehicleResult.GUN_BROKEN if doubles else VehicleResult.BROKEN


@inlined
def resolve_infantry_defense_roll(attack: int, defense: int, broken: int, moving: int) -> InfantryResult:
    """Base game: a lower `defense` breaks the unit, or eliminates it if `broken`. A tie suppresses unless `moving`."""
    if defense > attack:
        return InfantryResult.NONE
    if defense == attack and not moving:
        return InfantryResult.SUPPRESSED
    return InfantryResult.ELIMINATED if broken else InfantryResult.BROKEN


@inlined
def is_artillery_on_target(accurate: int, white: int, coloured: int) -> bool:
    """Return whether the target hex is among the seven attacked after the spotting round drifts.

    Ruling: an `accurate` round drifts one hex in the direction of each die. An inaccurate round drifts `coloured` hexes
    in the direction of the `white` die.
    """
    if accurate:
        return 2 <= abs(white - coloured) <= 4
    return coloured == 1


@inlined
def is_fortification_destroyed(attack_roll: int, firepower: int) -> bool:
    """C.1: a fortification or Hull Down marker is removed if `attack_roll` equals 20 minus `firepower`."""
    return attack_roll == to_int16(FORTIFICATION_TARGET - firepower)


@inlined
def is_bog_roll_failed(roll: int, bog: int) -> bool:
    """F.3: a vehicle bogs if `roll` is at most its `bog` number."""
    return roll <= bog


def compute_spotting_modifier(distance: int, hindrance: int) -> int:
    """D.3: spotting succeeds if the roll + `distance` + `hindrance` is at most the hider's roll + 6."""
    return SPOTTING_BASE - distance - hindrance


@inlined
def is_spotting_successful(roll: int, hider_roll: int, modifier: int) -> bool:
    return to_int16(roll - hider_roll) <= modifier


@inlined
def is_rally_successful(roll: int, morale: int) -> bool:
    """Recover: a unit rallies if `roll` is below `morale`. The caller suppresses it on an equal roll."""
    return roll < morale


@inlined
def get_repair_result(hex_row: int, is_vehicle: int) -> RepairResult:
    """H.3: return the effect of a random hex's `hex_row` (1 to 10) on a broken vehicle weapon or crewed gun."""
    if is_vehicle:
        return RepairResult.FIXED if hex_row <= 3 else RepairResult.LOST if hex_row >= 9 else RepairResult.STILL_BROKEN
    return (
        RepairResult.FIXED
        if 5 <= hex_row <= 6
        else RepairResult.LOST
        if 7 <= hex_row <= 8
        else RepairResult.STILL_BROKEN
    )


@inlined
def get_smoke_hindrance(chit: int) -> int:
    """Return the hindrance of smoke `chit`, from 0 to 49: there are six each of 1 to 5, and four each of 6 to 10."""
    return 1 + chit // 6 if chit < 30 else 6 + (chit - 30) // 4


@inlined
def compute_kill_points(morale: int) -> int:
    """Q.1: return the VP for a wreck: half its unbroken `morale`, rounded down."""
    return morale // 2
