"""The stages of `aam.attack`: one unit's attacks of one phase on a target with no earlier hit this turn."""

from typing import NamedTuple

from simcc.engine.compilation.jit import inlined
from simcc.engine.rolls import Die, Procedure, Stage, Successes
from simcc.games.aam.house_rules import MAX_RAW_DICE
from simcc.games.aam.rules import (
    FLAMETHROWER_SIXES,
    FLAMMABLE_ROLL,
    MAX_HITS,
    Effect,
    apply_casualty_roll,
    apply_determination,
    count_hits,
    count_hits_through_cover,
    needs_casualty_roll,
    resolve_effect,
)


class Attack(NamedTuple):
    dice: int
    second_dice: int
    hit_on: int
    # A die whose 1 is re-rolled (Plentiful Ammo) is one of 36 sides. These are the sides, and the lowest success.
    pool_sides: int
    pool_hit_on: int
    success_faces: int  # the number of a die's 6 faces that are a success
    miss_faces: int
    guard_crew: int
    reroll_count: int
    vast_experience: int
    flamethrower: int
    second_flamethrower: int
    success_multiplier: int
    one_hit: int
    two_hits: int
    three_hits: int
    cover_roll: int
    second_cover_roll: int
    only_disrupts: int
    kind: int
    damaged: int
    heavy_armor: int
    endurance: int
    fire_roll: int
    flammable_roll_count: int
    fanatic: int
    lack_of_determination: int


# The state packs the hit count (bits 0-2), a re-roll flag (bit 3) and the success count. The final state is an Effect.
HITS_MASK, REROLLED_BIT, SUCCESS_UNIT = 7, 8, 16
BURNT = MAX_HITS + 1  # as a hit count or an effect: it is destroyed at once, with no roll for Endurance


@inlined
def add_successes(attack: Attack, state: int, successes: int) -> int:
    return state + SUCCESS_UNIT * successes


@inlined
def get_success_count(attack: Attack, state: int) -> int:
    return state // SUCCESS_UNIT


@inlined
def count_guarded_misses(attack: Attack, state: int) -> int:
    return (attack.dice - state // SUCCESS_UNIT) * attack.guard_crew


@inlined
def count_second_guarded_misses(attack: Attack, state: int) -> int:
    return (attack.second_dice - state // SUCCESS_UNIT) * attack.guard_crew


@inlined
def has_rerolls(attack: Attack, state: int) -> bool:
    return attack.reroll_count + attack.guard_crew > 0


@inlined
def has_second_attack(attack: Attack, state: int) -> bool:
    return attack.second_dice > 0


@inlined
def has_second_rerolls(attack: Attack, state: int) -> bool:
    return has_second_attack(attack, state) and has_rerolls(attack, state)


@inlined
def apply_rerolls(attack: Attack, state: int, dice: int, ones: int, guard_die: int, die: int) -> int:
    state += SUCCESS_UNIT * (ones > 0 and guard_die >= attack.hit_on)
    may_reroll = attack.reroll_count > 0 and not state & REROLLED_BIT and state // SUCCESS_UNIT < dice
    return state + (REROLLED_BIT + SUCCESS_UNIT * (die >= attack.hit_on)) * may_reroll


@inlined
def reroll_first(attack: Attack, state: int, ones: int, guard_die: int, die: int) -> int:
    return apply_rerolls(attack, state, attack.dice, ones, guard_die, die)


@inlined
def reroll_second(attack: Attack, state: int, ones: int, guard_die: int, die: int) -> int:
    return apply_rerolls(attack, state, attack.second_dice, ones, guard_die, die)


@inlined
def uses_sixes(attack: Attack, state: int) -> bool:
    return attack.vast_experience + attack.flamethrower > 0


@inlined
def apply_sixes(attack: Attack, state: int, sixes: int, flamethrower: int) -> int:
    state += SUCCESS_UNIT * sixes * attack.vast_experience
    return state & ~HITS_MASK | BURNT if flamethrower > 0 and sixes >= FLAMETHROWER_SIXES else state


@inlined
def apply_first_sixes(attack: Attack, state: int, sixes: int) -> int:
    return apply_sixes(attack, state, sixes, attack.flamethrower)


@inlined
def apply_second_sixes(attack: Attack, state: int, sixes: int) -> int:
    return apply_sixes(attack, state, sixes, attack.second_flamethrower)


@inlined
def score_attack(attack: Attack, state: int, is_covered: bool) -> int:
    successes, earlier_hits = state // SUCCESS_UNIT * attack.success_multiplier, state & HITS_MASK
    hits = count_hits(successes, attack.one_hit, attack.two_hits, attack.three_hits)
    if is_covered:
        hits = count_hits_through_cover(hits, earlier_hits + attack.only_disrupts)
    return (state & REROLLED_BIT) + max(min(earlier_hits + hits, 1 if attack.only_disrupts else MAX_HITS), earlier_hits)


@inlined
def score_first(attack: Attack, state: int, cover_die: int) -> int:
    return score_attack(attack, state, cover_die >= attack.cover_roll)


@inlined
def score_second(attack: Attack, state: int, cover_die: int) -> int:
    return score_attack(attack, state, cover_die >= attack.second_cover_roll)


@inlined
def has_casualty_rolls(attack: Attack, state: int) -> bool:
    return attack.endurance + attack.fire_roll + attack.flammable_roll_count > 0


@inlined
def finish_effect(attack: Attack, effect: int) -> int:
    effect = min(effect, Effect.DESTROYED.value)
    return apply_determination(effect, attack.fanatic > 0, attack.lack_of_determination > 0)


@inlined
def apply_hits(attack: Attack, state: int) -> int:
    hits = state & HITS_MASK
    effect = BURNT if hits == BURNT else resolve_effect(hits, attack.kind, attack.damaged, attack.heavy_armor).value
    return effect if has_casualty_rolls(attack, state) else finish_effect(attack, effect)


@inlined
def roll_casualty(attack: Attack, state: int, die: int, fire_count: int) -> int:
    if needs_casualty_roll(state, attack.endurance > 0, attack.fire_roll):
        state = apply_casualty_roll(state, die, attack.fire_roll)
    return finish_effect(attack, BURNT if fire_count > 0 else state)


SIXES = Successes(get_success_count, "success_faces", "success_faces")
PROCEDURE = Procedure(
    stats=Attack,
    states=SUCCESS_UNIT * (2 * MAX_RAW_DICE + 1),
    start=0,
    stages=(
        Stage(add_successes, (Successes("dice", "pool_hit_on", "pool_sides"),)),
        Stage(reroll_first, (Successes(count_guarded_misses, "miss_faces", "miss_faces"), Die(), Die()), has_rerolls),
        Stage(apply_first_sixes, (SIXES,), uses_sixes),
        Stage(score_first, (Die(),)),
        Stage(add_successes, (Successes("second_dice", "pool_hit_on", "pool_sides"),), has_second_attack),
        Stage(
            reroll_second,
            (Successes(count_second_guarded_misses, "miss_faces", "miss_faces"), Die(), Die()),
            has_second_rerolls,
        ),
        Stage(apply_second_sixes, (SIXES,), uses_sixes),
        Stage(score_second, (Die(),), has_second_attack),
        Stage(apply_hits),
        Stage(roll_casualty, (Die(), Successes("flammable_roll_count", FLAMMABLE_ROLL)), has_casualty_rolls),
    ),
)
