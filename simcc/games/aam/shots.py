"""The numbers of one attack, from two cards and the facts of the attack. Exact odds and battles share this."""

from typing import Any, NamedTuple

from simcc.engine.compilation.jit import inlined
from simcc.engine.dtypes import to_int64
from simcc.games.aam import attack_types
from simcc.games.aam.abilities import MAX_DICE, Ability, has_ability
from simcc.games.aam.cards import AIRCRAFT, LONG, LONG_RANGE, MEDIUM, SHORT, SOLDIER, VEHICLE, get_band
from simcc.games.aam.facts import OPPONENT_SHIFT, STATE_FACTS, Fact, has_fact, swap_units
from simcc.games.aam.house_rules import FRONT, MAX_MODIFIED_DEFENSE, MAX_SUCCESSES_NEEDED, REAR
from simcc.games.aam.modifiers import Stat, sum_own_modifiers
from simcc.games.aam.rules import (
    NO_COVER,
    compute_die_bonus,
    convert_die_bonus,
    has_attack_penalty,
    is_limited_to_front,
)

MAX_ATTACK_DICE = MAX_DICE + 3  # whatever the modifiers
HEADSHOT_DICE, HEADSHOT_SUCCESSES = 6, 3
HULL_CANNON_DICE, LIGHT_HULL_CANNON_DICE = (12, 10, 8), (8, 7, 5)  # by range band
BOMB_DICE, SALVO_DICE = (12, 8, 0), (10, 5, 0)  # by kind of target


class Shot(NamedTuple):
    dice: int  # 0 if the attack is illegal
    hit_on: int
    defense: int
    one_hit: int  # the successes needed, as are the next two fields
    two_hits: int
    three_hits: int
    cover_roll: int


class Adjustments(NamedTuple):
    """The totals of the modifiers of one attack, by `Stat`."""

    dice: int
    die_bonus: int
    no_attack: int
    short_range: int
    defense: int
    cover_bonus: int
    cover_number: int
    barred_bands: int


class Aim(NamedTuple):
    attack_type: int
    distance: int
    band_distance: int  # the distance at which the card's dice are read
    facts: int  # as the attacker sees them
    terrain: int  # the target's


@inlined
def sum_card_adjustments(card: Any, target: Any, facts: int) -> Adjustments:
    """Return the totals of the two cards' own modifiers, without those that other units grant."""
    target_facts = swap_units(facts)
    return Adjustments(
        sum_own_modifiers(card, facts, Stat.DICE),
        sum_own_modifiers(card, facts, Stat.DIE_BONUS)
        + sum_own_modifiers(target, target_facts, Stat.ATTACKER_DIE_BONUS),
        sum_own_modifiers(card, facts, Stat.NO_ATTACK),
        sum_own_modifiers(card, facts, Stat.SHORT_RANGE),
        sum_own_modifiers(target, target_facts, Stat.DEFENSE),
        sum_own_modifiers(target, target_facts, Stat.COVER_BONUS),
        sum_own_modifiers(target, target_facts, Stat.COVER_NUMBER),
        sum_own_modifiers(target, target_facts, Stat.BARRED_BANDS),
    )


@inlined
def make_aim(card: Any, target: Any, attack_type: int, distances: tuple[int, int], facts: int, terrain: int) -> Aim:
    """Return an Aim whose facts include those of the range band and of `attack_type`."""
    band = get_band(card, target.kind, distances[1])
    facts |= Fact.SHORT_RANGE.value * (band == SHORT) | Fact.LONG_RANGE.value * (band == LONG)
    facts |= Fact.DEFENSIVE_FIRE.value if attack_type == attack_types.DEFENSIVE else Fact.ASSAULT_PHASE.value
    return Aim(attack_type, distances[0], distances[1], facts, terrain)


@inlined
def is_flame_attack(card: Any, target_kind: int, attack_type: int, distance: int) -> bool:
    uses_card_dice = attack_type < attack_types.HULL_CANNON
    return has_ability(card, Ability.FLAMETHROWER) and uses_card_dice and distance <= 1 and target_kind != AIRCRAFT


@inlined
def is_splash(attack_type: int) -> bool:
    return attack_type == attack_types.SPLASH or attack_type == attack_types.SALVO_SPLASH


@inlined
def count_card_dice(card: Any, target: Any, aim: Aim, distance: int) -> int:
    """Return the card's dice at `distance`, or its anti-Soldier dice if Open Back allows them and they are more."""
    dice = to_int64(card.dice[target.kind, distance])
    is_open = has_ability(target, Ability.OPEN_BACK) and has_fact(aim.facts, Fact.REAR_ATTACK)
    if is_open and distance <= card.max_range[SOLDIER]:
        return max(dice, to_int64(card.bands[SOLDIER, get_band(card, SOLDIER, distance)]))
    return dice


@inlined
def count_typed_dice(card: Any, kind: int, aim: Aim, card_dice: int) -> int:
    """Return the dice of an attack that is neither normal nor defensive, or 0 if its type forbids the target."""
    attack_type, distance, is_ahead = aim.attack_type, aim.distance, has_fact(aim.facts, Fact.TARGET_AHEAD)
    if attack_type == attack_types.AT_SOLDIER or attack_type == attack_types.STRAFING:
        return card_dice * (kind == SOLDIER)
    if attack_type == attack_types.IN_HEX or attack_type == attack_types.BANZAI:
        return card_dice * (distance == 0 and (kind != AIRCRAFT or attack_type == attack_types.IN_HEX))
    if attack_type == attack_types.TO_FRONT or attack_type == attack_types.NOT_TO_FRONT:
        return card_dice * (is_ahead == (attack_type == attack_types.TO_FRONT))
    if attack_type == attack_types.HULL_CANNON:
        return HULL_CANNON_DICE[get_band(card, kind, distance)] * (
            is_ahead & (kind == VEHICLE) & (distance <= LONG_RANGE)
        )
    if attack_type == attack_types.LIGHT_HULL_CANNON:
        is_legal = is_ahead & (kind != AIRCRAFT) & (distance <= LONG_RANGE)
        return LIGHT_HULL_CANNON_DICE[get_band(card, kind, distance)] * is_legal
    if attack_type == attack_types.BOMBING:
        return BOMB_DICE[kind] * (distance == 0)
    if attack_type == attack_types.SNIPING:
        return HEADSHOT_DICE * (kind == VEHICLE and card_dice > 0)
    if attack_type >= attack_types.SALVO:
        return SALVO_DICE[kind] * (card_dice > 0 or attack_type == attack_types.SALVO_SPLASH)
    return card_dice


@inlined
def is_attack_barred(card: Any, kind: int, aim: Aim, adjustments: Adjustments) -> bool:
    """Return whether the arc or a modifier forbids the attack. Neither protects a unit from an area attack."""
    band = LONG if has_fact(aim.facts, Fact.LONG_RANGE) else SHORT if has_fact(aim.facts, Fact.SHORT_RANGE) else MEDIUM
    is_outside_arc = is_limited_to_front(card, kind) and not has_fact(aim.facts, Fact.TARGET_AHEAD)
    is_barred = is_outside_arc or adjustments.no_attack > 0 or band > LONG - adjustments.barred_bands
    return is_barred and not is_splash(aim.attack_type)


@inlined
def get_defense(tables: Any, target: Any, target_facts: int, facing: int) -> int:
    """Return the defense of the card `target` in its state, before modifiers."""
    printed_defense = target.rear_defense if facing == REAR else target.defense
    disrupted, damaged = (
        to_int64(has_fact(target_facts, Fact.DISRUPTED)),
        to_int64(has_fact(target_facts, Fact.DAMAGED)),
    )
    return to_int64(tables.defense[printed_defense - 1, target.kind, disrupted, damaged, facing])


@inlined
def get_resolve(target: Any, facing: int) -> int:
    return to_int64(max(target.resolve, target.front_resolve * (facing == FRONT)))


@inlined
def get_cover_roll(tables: Any, card: Any, kind: int, aim: Aim, adjustments: Adjustments, dice: int) -> int:
    """Return the minimum cover roll that passes, or NO_COVER. `dice` is the count before modifiers.

    Ruling: a number that a modifier sets is not changed by other modifiers.
    """
    is_close_assault = (
        aim.distance == 0 and 0 < dice == card.assault[kind] and aim.attack_type < attack_types.HULL_CANNON
    )
    if (
        kind == AIRCRAFT
        or is_close_assault
        or has_ability(card, Ability.BOMBARDMENT)
        or is_flame_attack(card, kind, aim.attack_type, aim.distance)
    ):
        return NO_COVER
    if adjustments.cover_number:
        return adjustments.cover_number
    base_roll = to_int64(tables.cover_roll[kind, aim.terrain, aim.distance])
    modified_roll = base_roll + has_ability(card, Ability.SEASONED_CREW) - adjustments.cover_bonus
    return base_roll if base_roll == NO_COVER else min(max(modified_roll, min(base_roll, 2)), NO_COVER)


@inlined
def build_shot(tables: Any, card: Any, target: Any, aim: Aim, adjustments: Adjustments) -> Shot:
    """Return the attack of `card` on the card `target`, under the RULE_TABLES record `tables`."""
    kind, facts, attack_type = target.kind, aim.facts, aim.attack_type
    is_made_short = 1 < aim.distance <= 1 + adjustments.short_range
    base_dice = count_card_dice(card, target, aim, 1 if is_made_short else aim.band_distance)
    if attack_type > attack_types.SPLASH:
        base_dice = count_typed_dice(card, kind, aim, base_dice)
    dice = min(max(base_dice + adjustments.dice, 0), MAX_ATTACK_DICE)
    dice *= base_dice > 0 and not is_attack_barred(card, kind, aim, adjustments)
    is_penalized = has_attack_penalty(card, has_fact(facts, Fact.DISRUPTED), has_fact(facts, Fact.DAMAGED))
    bonus = compute_die_bonus(card, is_penalized, kind, facts >> OPPONENT_SHIFT & STATE_FACTS != 0)
    hit_on = convert_die_bonus(bonus + adjustments.die_bonus + (attack_type == attack_types.BANZAI))
    if tables.changes_dice:
        dice = (
            min(to_int64(tables.attack_dice[dice - 1, aim.distance, card.kind, kind]), MAX_ATTACK_DICE) if dice else 0
        )
        hit_on = to_int64(tables.hit_number[hit_on - 2, aim.distance, card.kind, kind])
    if attack_type == attack_types.SNIPING:  # Ruling: there is no cover roll against it.
        return Shot(
            dice, hit_on, HEADSHOT_SUCCESSES, HEADSHOT_SUCCESSES, MAX_SUCCESSES_NEEDED, MAX_SUCCESSES_NEEDED, NO_COVER
        )
    facing = REAR if has_fact(facts, Fact.REAR_ATTACK) else FRONT
    defense = get_defense(tables, target, facts >> OPPONENT_SHIFT, facing) + adjustments.defense
    defense = min(max(defense, 1), MAX_MODIFIED_DEFENSE)
    needed = tables.successes_needed[defense - 1, get_resolve(target, facing) - 1]
    one_hit = to_int64(needed[0]) - (kind == SOLDIER and has_ability(card, Ability.SIRENS))
    cover_roll = get_cover_roll(tables, card, kind, aim, adjustments, base_dice)
    return Shot(dice, hit_on, defense, one_hit, to_int64(needed[1]), to_int64(needed[2]), cover_roll)
