"""The rolls of Axis & Allies Miniatures, as plain functions of cards and dice."""

from enum import IntEnum
from typing import Any

from simcc.engine.compilation.jit import inlined
from simcc.engine.dtypes import to_int64
from simcc.games.aam.abilities import Ability, has_ability
from simcc.games.aam.cards import AIRCRAFT, SOLDIER, VEHICLE

BASE_HIT_ON = 4
ENDURANCE_ROLL = 5
FLAMMABLE_ROLL = 5
FLAMETHROWER_SIXES = 3
MAX_HITS = 4  # in one turn: enough to destroy any unit
NO_COVER = 7  # as a minimum cover roll: no die reaches it


TERRAINS = ("clear", "forest", "town", "hill", "marsh")
CLEAR, FOREST, TOWN, HILL, MARSH = range(len(TERRAINS))


class IllegalChoiceError(Exception):
    """A player returned a choice that the rules do not allow."""


class Effect(IntEnum):
    NO_EFFECT = 0
    DISRUPTED = 1
    DAMAGED = 2
    DESTROYED = 3


@inlined
def has_attack_penalty(card: Any, disrupted: int, damaged: int) -> bool:
    """Return whether the unit succeeds on 5+: it is damaged, or disrupted without Veteran Crew."""
    return bool(damaged) or (bool(disrupted) and not has_ability(card, Ability.VETERAN_CREW))


@inlined
def compute_die_bonus(card: Any, is_penalized: bool, target_kind: int, target_weakened: bool) -> int:
    """Return what states, and the abilities that are code, add to each attack die."""
    bonus = -to_int64(card.inaccuracy) - is_penalized
    if target_kind == AIRCRAFT:
        bonus -= not (has_ability(card, Ability.ANTIAIR) or has_ability(card, Ability.ACE))
    else:
        bonus += has_ability(card, Ability.CRACK_SHOT)
    return int(bonus + (target_weakened and has_ability(card, Ability.RUTHLESS)))


@inlined
def convert_die_bonus(bonus: int) -> int:
    """Return the minimum die value that is a success. Ruling: a 6 always succeeds, and a 1 never does."""
    return min(max(BASE_HIT_ON - bonus, 2), 6)


@inlined
def compute_hit_on(card: Any, is_penalized: bool, target_kind: int, target_weakened: bool) -> int:
    return convert_die_bonus(compute_die_bonus(card, is_penalized, target_kind, target_weakened))


@inlined
def get_success_multiplier(card: Any, target_kind: int) -> int:
    """Return the number of successes that each successful die counts as (Shrapnel)."""
    return to_int64(card.shrapnel) if target_kind == SOLDIER else 1


def compute_defense(printed_defense: int, is_weakened: bool) -> int:
    """Subtract 1 from the defense of a disrupted or damaged unit. Ruling: the minimum is 1."""
    return max(printed_defense - is_weakened, 1)


def count_successes_needed(hits: int, defense: int, resolve: int) -> int:
    """One hit needs `defense` successes, two need `defense + resolve`, and three need twice `defense`."""
    return min((defense, defense + resolve, 2 * defense)[hits - 1], 2 * defense)


def has_cover(kind: int, terrain: int) -> bool:
    return kind != AIRCRAFT and terrain != CLEAR and (terrain != MARSH or kind == SOLDIER)


def compute_cover_roll(kind: int, terrain: int, distance: int) -> int:
    """Soldiers pass on 4+ and Vehicles on 5+, at −1 from the same hex."""
    return 4 + (kind == VEHICLE) + (distance == 0) if has_cover(kind, terrain) else NO_COVER


@inlined
def count_hits(successes: int, one_hit: int, two_hits: int, three_hits: int) -> int:
    """Return the hits that `successes` scores, given the ascending numbers of successes that they need."""
    return int(successes >= one_hit) + int(successes >= two_hits) + int(successes >= three_hits)


@inlined
def count_hits_through_cover(hits: int, earlier_hits: int) -> int:
    """A passed cover roll leaves one hit, or none on a unit that already has one this turn."""
    return 0 if earlier_hits else min(hits, 1)


@inlined
def resolve_effect(hits: int, kind: int, damaged: int, heavy_armor: int) -> Effect:
    """Return the effect of one turn's `hits`. While `heavy_armor` is unused, the second hit is not counted."""
    counted_hits = hits - (hits > 1 and heavy_armor != 0)
    if counted_hits < 2:
        return Effect.DISRUPTED if hits else Effect.NO_EFFECT
    return Effect.DESTROYED if counted_hits > 2 or kind != VEHICLE or damaged else Effect.DAMAGED


@inlined
def needs_casualty_roll(effect: int, has_endurance: bool, fire_roll: int) -> bool:
    return (effect == Effect.DESTROYED.value and has_endurance) or (effect == Effect.DAMAGED.value and fire_roll > 0)


@inlined
def apply_casualty_roll(effect: int, die: int, fire_roll: int) -> int:
    """Return the effect after the roll of a destroyed unit with Endurance, or of a damaged one that may burn."""
    if effect == Effect.DESTROYED.value:
        return Effect.DISRUPTED.value if die >= ENDURANCE_ROLL else effect
    return Effect.DESTROYED.value if die >= fire_roll else effect


@inlined
def apply_determination(effect: int, is_fanatic: bool, lacks_determination: bool) -> int:
    """Return the effect on a unit that disruption leaves alone (Fanatic) or destroys (Lack of Determination)."""
    if is_fanatic:
        return Effect.NO_EFFECT.value if effect == Effect.DISRUPTED.value else effect
    return Effect.DESTROYED.value if lacks_determination and effect != Effect.NO_EFFECT.value else effect


@inlined
def is_limited_to_front(card: Any, target_kind: int) -> bool:
    if card.kind != VEHICLE:
        return False
    return has_ability(card, Ability.FIXED_HOWITZER) or (
        target_kind == VEHICLE and has_ability(card, Ability.NO_TURRET)
    )
