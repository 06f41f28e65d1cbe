"""A unit's card as a NumPy record, for kernels."""

import re
import zlib
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simcc.engine.compilation.jit import compile_rule, inlined
from simcc.engine.dtypes import make_record_dtype
from simcc.engine.nations import normalize_nation
from simcc.games.aam.abilities import MASK_BITS, MAX_RANGE, Ability, has_ability, make_ability_mask
from simcc.games.aam.attack_types import NO_ATTACK, NORMAL, SECOND_ATTACKS, SPECIAL_ATTACKS, TO_FRONT
from simcc.games.aam.facts import Fact
from simcc.games.aam.modifiers import MAX_MODIFIERS, MODIFIER
lazy from simcc.games.aam.units import Unit

KINDS = ("soldier", "vehicle", "aircraft")
SOLDIER, VEHICLE, AIRCRAFT = range(3)
SHORT, MEDIUM, LONG = range(3)
LONG_RANGE = 8
NO_SIGHT = MAX_RANGE + 1  # as a range: no unit has dice at it

# Movement modes. A Vehicle's mode plus ROAD_BONUS is that mode with its free road hex still unused.
ON_FOOT, ON_THIN_WHEELS, BY_ROAD, DRIVING, CLIMBING, AVOIDING_HILLS, SWIMMING = range(7)
ROAD_BONUS = 4
MODE_COUNT = SWIMMING + ROAD_BONUS + 1
VEHICLE_MODES: dict[Ability, int] = {
    Ability.AMPHIBIOUS: SWIMMING,
    Ability.EXCELLENT_SUSPENSION: CLIMBING,
    Ability.POOR_SUSPENSION: AVOIDING_HILLS,
}
# The passengers that a Vehicle holds.
CAPACITIES = {
    Ability.HEAVY_TRANSPORT: 2,
    Ability.LARGE_TRANSPORT: 2,
    Ability.GUN_TRANSPORT: 1,
    Ability.TRANSPORT: 1,
    Ability.EXPOSED_TRANSPORT: 1,
    Ability.LIGHT_TOWING: 1,
}
IMPLIED_ABILITIES = {
    Ability.HERO: Ability.FANATIC,
    Ability.IMPROVED_INDIRECT_FIRE: Ability.INDIRECT_FIRE,
    **dict.fromkeys(CAPACITIES, Ability.TRANSPORT),
}
FIRE_ROLLS = {Ability.HIGHLY_FLAMMABLE: 3, Ability.FIRE_HAZARD: 5}

CARD = make_record_dtype(
    ("abilities", np.int64),
    ("high_abilities", np.int64),
    ("cost", np.int32),
    ("facts", np.int32),
    ("key", np.uint32),  # a checksum of the printed card
    ("nation", np.uint32),  # see `hash_nation`
    ("kind", np.int8),
    ("artillery", np.int8),
    ("equipment", np.int8),
    ("is_spotter", np.int8),
    ("is_large", np.int8),  # it takes a hex's one Vehicle place
    ("may_ride", np.int8),
    ("capacity", np.int8),
    ("speed", np.int8),
    ("mode", np.int8),  # at the start of a move
    ("defense", np.int8),
    ("rear_defense", np.int8),
    ("resolve", np.int8),  # the successes over its defense that a second hit needs
    ("front_resolve", np.int8),  # Superior Frontal Armor
    ("fire_roll", np.int8),  # the minimum roll that destroys it when it is damaged, or 0
    ("inaccuracy", np.int8),
    ("shrapnel", np.int8),  # what each success against a Soldier counts as
    ("relocate", np.int8),
    ("high_gear", np.int8),
    ("aggression", np.int8),
    ("strike_and_fade", np.int8),
    ("initiative", np.int8),
    ("first_attack", np.int8),  # an attack type, as are the next two fields
    ("second_attack", np.int8),
    ("special_attack", np.int8),
    ("modifier_count", np.int8),
    ("max_range", np.int8, 3),  # by kind of target
    ("assault", np.int8, 3),  # Hand to Hand and Close Assault dice, by kind of target
    ("bands", np.int8, (3, 3)),  # the printed dice, by kind of target and range band
    ("dice", np.uint8, (3, NO_SIGHT + 1)),  # by kind of target and range
    ("modifiers", MODIFIER, MAX_MODIFIERS),
)


@inlined
def get_band(card: Any, target_kind: int, distance: int) -> int:
    has_agility = target_kind == AIRCRAFT and has_ability(card, Ability.AGILITY)
    return int(distance > 1 + has_agility) + int(distance > 4 + has_agility)


@compile_rule
def tabulate_dice(card: Any) -> None:
    """Compute the dice at each range from the printed bands and the card's abilities."""
    for kind in range(3):
        for distance in range(NO_SIGHT):
            dice = card.bands[kind, get_band(card, kind, distance)] * (distance <= card.max_range[kind])
            has_steady_bonus = dice > 0 and kind == SOLDIER and has_ability(card, Ability.STEADY_FIRING)
            card.dice[kind, distance] = dice + 2 * has_steady_bonus
        if card.assault[kind] >= card.dice[kind, 0]:
            card.dice[kind, 0] = card.assault[kind]


def hash_nation(nation: str | None) -> int:
    return zlib.crc32(normalize_nation(nation or "").casefold().encode())


def look_up(table: Mapping[Ability, int], amounts: Mapping[Ability, int], default: int) -> int:
    """Return the value of the first ability of `table` that is in `amounts`."""
    return next((value for ability, value in table.items() if ability in amounts), default)


def compute_card_facts(unit: Unit) -> int:
    amounts = unit.ability_amounts
    facts = {
        Fact[unit.kind.upper()]: True,
        Fact.ARTILLERY: unit.is_artillery,
        Fact.COMMANDER: unit.is_commander or unit.has_subtype("commander"),
        Fact.PARATROOPER: Ability.PARATROOPER in amounts or unit.has_subtype("paratrooper"),
        Fact.SS: bool(re.search(r"\bSS\b", f"{unit.name} {unit.subtype}")),
        Fact.HAS_BLAST: Ability.BLAST in amounts,
        Fact.HAS_CLOSE_ASSAULT: Ability.CLOSE_ASSAULT in amounts,
        Fact.HAS_VETERAN_CREW: Ability.VETERAN_CREW in amounts,
        Fact.SPEED_1: unit.speed == 1,
        Fact.SPEED_3_OR_MORE: (unit.speed or 0) >= 3,
    }
    return sum(fact for fact, is_true in facts.items() if is_true)


def fill_movement_stats(card: Any, unit: Unit, amounts: Mapping[Ability, int]) -> None:
    is_vehicle, is_dug_in = unit.kind == "vehicle", Ability.DUG_IN in amounts
    card.speed, card.is_large = 0 if is_dug_in else unit.speed or 0, is_vehicle or Ability.LARGE in amounts
    soldier_mode = ON_THIN_WHEELS if Ability.THIN_WHEELS in amounts else ON_FOOT
    card.mode = look_up(VEHICLE_MODES, amounts, DRIVING) + ROAD_BONUS if is_vehicle else soldier_mode
    card.relocate, card.high_gear = amounts.get(Ability.RELOCATE, 0), amounts.get(Ability.HIGH_GEAR, 0)
    card.aggression, card.strike_and_fade = amounts.get(Ability.AGGRESSION, 0), amounts.get(Ability.STRIKE_AND_FADE, 0)
    card.capacity = look_up(CAPACITIES, amounts, 0) * is_vehicle
    is_mounted = unit.has_subtype("motorcycle") or unit.has_subtype("cavalry")
    card.may_ride = unit.kind == "soldier" and not (is_mounted or is_dug_in)


def fill_attack_stats(card: Any, unit: Unit, amounts: Mapping[Ability, int]) -> None:
    card.inaccuracy, card.shrapnel = amounts.get(Ability.INACCURATE, 0), amounts.get(Ability.SHRAPNEL, 1)
    card.first_attack = TO_FRONT if Ability.MULTITURRETED in amounts else NORMAL
    card.second_attack = look_up(SECOND_ATTACKS, amounts, NO_ATTACK)
    card.special_attack = look_up(SPECIAL_ATTACKS, amounts, NO_ATTACK)
    card.max_range[:] = amounts.get(Ability.LIMITED_RANGE, amounts.get(Ability.ENHANCED_RANGE, LONG_RANGE))
    card.max_range[VEHICLE] = max(card.max_range[VEHICLE], amounts.get(Ability.EXTENDED_RANGE, 0))
    card.assault[:] = amounts.get(Ability.HAND_TO_HAND, 0), amounts.get(Ability.CLOSE_ASSAULT, 0), 0
    card.bands[:] = unit.get_dice("soldier"), unit.get_dice("vehicle"), unit.get_dice("soldier")
    if Ability.BOMBARDMENT in amounts or (unit.is_artillery and Ability.ANTIAIR not in amounts):
        card.bands[AIRCRAFT] = 0
    tabulate_dice(card)


@lru_cache(maxsize=20_000)
def build_card(unit: Unit) -> Any:
    amounts, card = unit.ability_amounts, np.zeros(1, CARD)[0]
    implied = (IMPLIED_ABILITIES[ability] for ability in amounts if ability in IMPLIED_ABILITIES)
    card.high_abilities, card.abilities = divmod(make_ability_mask(*amounts, *implied), 1 << MASK_BITS)
    card.cost, card.kind, card.nation = unit.cost, KINDS.index(unit.kind), hash_nation(unit.nation)
    card.facts, card.artillery, card.equipment = compute_card_facts(unit), unit.is_artillery, unit.is_equipment
    card.is_spotter, card.initiative = unit.is_spotter, amounts.get(Ability.COMMANDER_ABILITIES, 0)
    card.defense, card.fire_roll = unit.defense, look_up(FIRE_ROLLS, amounts, 0)
    card.rear_defense = unit.rear_defense if unit.kind == "vehicle" and unit.rear_defense else unit.defense
    card.resolve = max(amounts.get(Ability.STEELY_RESOLVE, 1), amounts.get(Ability.SUPERIOR_ARMOR, 1))
    card.front_resolve = amounts.get(Ability.SUPERIOR_FRONTAL_ARMOR, 0)
    fill_movement_stats(card, unit, amounts)
    fill_attack_stats(card, unit, amounts)
    for index, modifier in enumerate(unit.modifiers):
        card.modifiers[index], card.modifier_count = modifier, index + 1
    card.key = zlib.crc32(card.tobytes())
    return card


def build_card_table(units: Sequence[Unit]) -> tuple[NDArray[Any], NDArray[np.int16]]:
    """Return the cards by descending cost, whatever the order of `units`, and each unit's index among them."""
    cards = [build_card(unit) for unit in units]
    order = sorted(range(len(units)), key=lambda index: (-units[index].cost, cards[index].tobytes(), units[index].name))
    table = np.frombuffer(bytearray(b"".join(cards[index].tobytes() for index in order)), CARD)
    return table, np.argsort(order).astype(np.int16)
