"""The stages of a duel. A side's turn is an optional recovery, an optional gun repair check, and then a shot."""

from typing import Any, NamedTuple

from simcc.engine.compilation.jit import inlined
from simcc.engine.rolls import (
    UNTIL_ABSORBED,
    Chance,
    Die,
    Pair,
    Procedure,
    Product,
    Stage,
    Sum,
    SumWithDoubles,
    unpack_dice,
)
from simcc.games.afv.cards import HEX_ROWS
from simcc.games.afv.roll_models.attack import (
    BROKEN,
    STATUS_COUNT,
    SUPPRESSED,
    AttackStats,
    TargetStats,
    compute_current_morale,
    resolve_hit,
    resolve_recover_order,
    update_status,
)
from simcc.games.afv.rules import (
    MIN_DICE_SUM,
    RepairResult,
    VehicleResult,
    compute_condition_modifier,
    get_repair_result,
    is_rally_successful,
)


class DuelistStats(NamedTuple):
    attack: AttackStats
    target: TargetStats
    range: int  # 0 if it can never hit
    jams: int  # the attack rolls that carry Jammed!, as a mask of `get_jam_bit` values
    deck: int


class DuelStats(NamedTuple):
    a: DuelistStats
    b: DuelistStats
    distance: int
    min_hit_roll: int
    start: int
    a_first: float
    rally_chance: float
    repair_chance: float
    table: Any


A, B = range(2)
A_WINS, B_WINS, DRAW = range(3)
# Any other state packs five bits per side (the status of the unit and of its gun) and three flags.
GUN_BROKEN, GUN_LOST = STATUS_COUNT, 2 * STATUS_COUNT
SIDE_BITS = 5
HIT, A_WAITS, FIGHTING = (1 << 2 * SIDE_BITS + bit for bit in range(3))


@inlined
def get_jam_bit(white: int, coloured: int) -> int:
    """Return the bit for a roll, or 0 if a die exceeds 2: no built-in deck has Jammed! on such a roll."""
    return 1 << 2 * (white - 1) + coloured - 1 if white <= 2 and coloured <= 2 else 0


@inlined
def get_side_bits(state: int, side: int) -> int:
    return state >> SIDE_BITS * side & (1 << SIDE_BITS) - 1


@inlined
def replace_side_bits(state: int, side: int, bits: int) -> int:
    return state ^ (get_side_bits(state, side) ^ bits) << SIDE_BITS * side


@inlined
def break_gun(bits: int) -> int:
    return bits if bits & GUN_LOST else bits | GUN_BROKEN


@inlined
def can_fire(duel: DuelStats, unit: DuelistStats, bits: int) -> bool:
    suppressed = bits & SUPPRESSED != 0
    if bits & (BROKEN | GUN_BROKEN | GUN_LOST) or (suppressed and unit.target.crew):
        return False
    return duel.distance <= unit.range + compute_condition_modifier(0, suppressed)


@inlined
def is_silenced(duel: DuelStats, unit: DuelistStats, bits: int) -> bool:
    """Return whether `unit` can never fire again, even after every possible recovery and repair."""
    if duel.repair_chance > 0:
        bits &= ~GUN_BROKEN
    if duel.rally_chance > 0:
        bits &= ~SUPPRESSED
        if is_rally_successful(MIN_DICE_SUM, compute_current_morale(unit.target, unit.target, bits)):
            bits &= ~BROKEN
    return not can_fire(duel, unit, bits)


@inlined
def choose_first(duel: DuelStats, state: int, a_is_first: int) -> int:
    return state if a_is_first else state | A_WAITS


@inlined
def end_round(duel: DuelStats, state: int) -> int:
    if is_silenced(duel, duel.a, get_side_bits(state, A)) and is_silenced(duel, duel.b, get_side_bits(state, B)):
        return DRAW
    return state & ~A_WAITS


def build_turn_stages(side: int) -> tuple[Stage, ...]:
    enemy, wait_flag = 1 - side, A_WAITS if side == A else 0

    @inlined
    def may_recover(duel: DuelStats, state: int) -> bool:
        return get_side_bits(state, side) & (BROKEN | SUPPRESSED) != 0

    @inlined
    def play_recover(duel: DuelStats, state: int, has_card: int, roll: int) -> int:
        unit = duel.a if side == A else duel.b
        return (
            replace_side_bits(state, side, resolve_recover_order(unit.target, get_side_bits(state, side), roll))
            if has_card
            else state
        )

    @inlined
    def has_broken_gun(duel: DuelStats, state: int) -> bool:
        return get_side_bits(state, side) & GUN_BROKEN != 0

    @inlined
    def resolve_gun_repair(duel: DuelStats, state: int, hex_drawn: int, hex_row: int) -> int:
        result = get_repair_result(hex_row, not (duel.a if side == A else duel.b).target.crew)
        if not hex_drawn or result == RepairResult.STILL_BROKEN:
            return state
        return replace_side_bits(
            state, side, get_side_bits(state, side) & ~GUN_BROKEN | (GUN_LOST if result == RepairResult.LOST else 0)
        )

    @inlined
    def may_fire(duel: DuelStats, state: int) -> bool:
        return not state & wait_flag and can_fire(duel, duel.a if side == A else duel.b, get_side_bits(state, side))

    @inlined
    def resolve_targeting(duel: DuelStats, state: int, product: int) -> int:
        return state | HIT if product >= duel.min_hit_roll else state

    @inlined
    def has_hit(duel: DuelStats, state: int) -> bool:
        return state & HIT != 0

    @inlined
    def resolve_attack(duel: DuelStats, state: int, attack_dice: int, defense_roll: int) -> int:
        unit, target = (duel.a, duel.b.target) if side == A else (duel.b, duel.a.target)
        attacker_bits, target_bits = get_side_bits(state, side), get_side_bits(state, enemy)
        white, coloured = unpack_dice(attack_dice)
        status, penalty = target_bits & STATUS_COUNT - 1, (attacker_bits & SUPPRESSED) // SUPPRESSED
        result = resolve_hit(unit.attack, target, duel.table, status, penalty, white + coloured, defense_roll)
        if result == VehicleResult.WRECKED:
            return A_WINS if side == A else B_WINS
        target_bits = update_status(unit.attack, target, target_bits, white + coloured, result)
        target_bits = break_gun(target_bits) if result == VehicleResult.GUN_BROKEN else target_bits
        attacker_bits = break_gun(attacker_bits) if unit.jams & get_jam_bit(white, coloured) else attacker_bits
        return replace_side_bits(replace_side_bits(state & ~HIT, side, attacker_bits), enemy, target_bits)

    attacker_deck, target_deck = ("a.deck", "b.deck") if side == A else ("b.deck", "a.deck")
    return (
        Stage(play_recover, (Chance("rally_chance"), Sum(deck=attacker_deck)), when=may_recover),
        Stage(resolve_gun_repair, (Chance("repair_chance"), Die(HEX_ROWS)), when=has_broken_gun),
        Stage(resolve_targeting, (Product(attacker_deck),), when=may_fire),
        Stage(resolve_attack, (Pair(attacker_deck), SumWithDoubles(target_deck)), when=has_hit),
    )


PROCEDURE = Procedure(
    stats=DuelStats,
    states=2 * FIGHTING,
    absorbing=DRAW + 1,
    start="start",
    opening=(Stage(choose_first, (Chance("a_first"),)),),
    stages=(*build_turn_stages(A), *build_turn_stages(B), Stage(end_round)),
    rounds=UNTIL_ABSORBED,
)
