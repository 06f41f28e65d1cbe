"""The resolution of one attack on one target, shared by the shot, kill and duel models."""

from typing import Any, NamedTuple

from simcc.engine.compilation.jit import inlined, to_int16
from simcc.engine.rolls import get_roll_total, is_doubles
from simcc.games.afv.rules import (
    MIN_DICE_SUM,
    InfantryResult,
    VehicleResult,
    compute_condition_modifier,
    is_fortification_destroyed,
    is_rally_successful,
    resolve_infantry_defense_roll,
    resolve_vehicle_defense_roll,
)

# The bit flags of a target's status.
BROKEN, SUPPRESSED, EXPOSED = 1, 2, 4  # EXPOSED: its Hull Down marker was removed
STATUS_COUNT = 8
# Under a house rule for the attack total or the defense result, a cell's table holds the attack total of each attack
# roll, and then a word for each status, attack roll and doubles. A word packs the results of the 11 defense rolls.
NO_TABLE = -1
ROLL_COUNT, RESULT_BITS = 11, 3
STATUS_STRIDE = 2 * ROLL_COUNT
HIT_TABLE_SIZE = ROLL_COUNT + STATUS_COUNT * STATUS_STRIDE


class AttackStats(NamedTuple):
    strength: int  # firepower, with all modifiers but the dice
    breaching: int  # the firepower that counts against a fortification, or 0
    harms: int  # M: whether this weapon can attack this target at all
    morale: int  # of the target, for the facing that is hit, as is the next
    broken_morale: int
    table_start: int  # or NO_TABLE
    status_stride: int  # 0 if the table has only the starting status


class TargetStats(NamedTuple):
    morale: int
    broken_morale: int
    veteran: int
    cover: int
    civilian: int
    crew: int  # a gun's crew, which defends as infantry
    tie_breaks: int
    tie_suppresses: int


@inlined
def compute_current_morale(printed: AttackStats | TargetStats, target: TargetStats, status: int) -> int:
    """Return the morale in `printed`, with the modifiers of `target`. Pass `target` itself for a Recover roll."""
    morale = printed.broken_morale if status & BROKEN else printed.morale
    cover = 0 if status & EXPOSED else target.cover
    return morale + compute_condition_modifier(target.veteran, (status & SUPPRESSED) // SUPPRESSED) + cover


@inlined
def resolve_hit(
    attack: AttackStats, target: TargetStats, table: Any, status: int, penalty: int, attack_roll: int, defense_roll: int
) -> int:
    """Return the `VehicleResult` of a hit, in 16 bits. A crew's suppression is IMMOBILIZED, since both are ties.

    `penalty` is 1 if the attacker has become suppressed, which selects its second table, and otherwise 0.
    """
    attack_total = to_int16(attack.strength + compute_condition_modifier(0, penalty) + attack_roll)
    defense_total = to_int16(compute_current_morale(attack, target, status) + get_roll_total(defense_roll))
    broken = status & BROKEN
    doubles = is_doubles(defense_roll)
    result = to_int16(resolve_vehicle_defense_roll(attack_total, defense_total, doubles, broken, target.civilian).value)
    if attack.table_start != NO_TABLE:
        start, roll_index = attack.table_start + penalty * HIT_TABLE_SIZE, attack_roll - MIN_DICE_SUM
        attack_total = to_int16(int(table[start + roll_index]))
        word = int(table[start + ROLL_COUNT + status * attack.status_stride + 2 * roll_index + doubles])
        result = to_int16(word >> RESULT_BITS * (get_roll_total(defense_roll) - MIN_DICE_SUM) & (1 << RESULT_BITS) - 1)
    if target.tie_breaks and result == to_int16(VehicleResult.IMMOBILIZED.value):
        result = to_int16((VehicleResult.WRECKED if broken else VehicleResult.BROKEN).value)
    if target.crew:
        harm = to_int16(resolve_infantry_defense_roll(attack_total, defense_total, broken, False).value)
        # The other infantry results have the values of the vehicle results that stand for them.
        result = to_int16(VehicleResult.WRECKED.value) if harm == to_int16(InfantryResult.ELIMINATED.value) else harm
    return result if attack.harms else to_int16(VehicleResult.NO_EFFECT.value)


@inlined
def update_status(attack: AttackStats, target: TargetStats, status: int, attack_roll: int, result: int) -> int:
    """Return the `status` of a target that survived a hit with `result`."""
    if result == VehicleResult.BROKEN or result == VehicleResult.GUN_BROKEN:
        status |= BROKEN
    if result == VehicleResult.IMMOBILIZED and target.tie_suppresses:
        status |= SUPPRESSED
    if attack.breaching and is_fortification_destroyed(attack_roll, attack.breaching):
        status |= EXPOSED
    return status


@inlined
def resolve_recover_order(target: TargetStats, status: int, roll: int) -> int:
    """Return the `status` after a Recover order, which removes suppression and then rolls to rally if broken."""
    status &= ~SUPPRESSED
    if not status & BROKEN:
        return status
    morale = compute_current_morale(target, target, status)
    if is_rally_successful(roll, morale):
        return status & ~BROKEN
    return status | SUPPRESSED if roll == morale else status
