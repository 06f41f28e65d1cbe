"""The rule functions that a house rule may replace, and the record that holds their tables."""

import zlib
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simcc.engine.dtypes import make_record_dtype
from simcc.engine.house_rules.parameter import RuleTables, make_house_rules_parameter
from simcc.engine.house_rules.rule_function import FLAG, RuleFunction
from simcc.games.aam.abilities import MAX_DEFENSE, MAX_RANGE
from simcc.games.aam.cards import KINDS
from simcc.games.aam.rules import NO_COVER, TERRAINS, compute_cover_roll, compute_defense, count_successes_needed

MAX_RAW_DICE = 99
MAX_MODIFIED_DEFENSE = 2 * MAX_DEFENSE
MAX_SUCCESSES_NEEDED = 2 * MAX_MODIFIED_DEFENSE
FRONT, REAR = range(2)
DISTANCES, DEFENSES, HIT_NUMBERS = range(MAX_RANGE + 1), range(1, MAX_DEFENSE + 1), range(2, 7)
ATTACK_ARGUMENTS = {"distance": DISTANCES, "attacker": KINDS, "target": KINDS}

ATTACK_DICE = RuleFunction(
    "aam.attack_dice",
    {"dice": range(1, MAX_RAW_DICE + 1), **ATTACK_ARGUMENTS},
    range(MAX_RAW_DICE + 1),
    lambda dice, *_: dice,
)
HIT_NUMBER = RuleFunction(
    "aam.hit_number", {"hit_on": HIT_NUMBERS, **ATTACK_ARGUMENTS}, HIT_NUMBERS, lambda hit_on, *_: hit_on
)
DEFENSE = RuleFunction(
    "aam.defense",
    {"defense": DEFENSES, "target": KINDS, "disrupted": FLAG, "damaged": FLAG, "facing": ("front", "rear")},
    DEFENSES,
    lambda defense, _, disrupted, damaged, __: compute_defense(defense, disrupted or damaged),
)
SUCCESSES_NEEDED = RuleFunction(
    "aam.successes_needed",
    {"defense": range(1, MAX_MODIFIED_DEFENSE + 1), "resolve": DEFENSES, "hits": range(1, 4)},
    range(1, MAX_SUCCESSES_NEEDED + 1),
    lambda defense, resolve, hits: count_successes_needed(hits, defense, resolve),
)
COVER_ROLL = RuleFunction(
    "aam.cover_roll",
    {"target": KINDS[:2], "terrain": TERRAINS, "distance": DISTANCES},
    range(1, NO_COVER + 1),
    lambda target, terrain, distance: compute_cover_roll(KINDS.index(target), TERRAINS.index(terrain), distance),
)
HOUSE_RULES = make_house_rules_parameter((ATTACK_DICE, HIT_NUMBER, DEFENSE, SUCCESSES_NEEDED, COVER_ROLL))

# Each table has its function's axes, indexed from the first value of each domain.
RULE_TABLES = make_record_dtype(
    "checksum",  # of the other fields, and never 0
    "changes_dice",  # if false, the last two tables are unused and empty
    ("defense", np.int8, DEFENSE.shape),
    ("successes_needed", np.int8, SUCCESSES_NEEDED.shape),
    ("cover_roll", np.int8, COVER_ROLL.shape),
    ("hit_number", np.int8, HIT_NUMBER.shape),
    ("attack_dice", np.int8, ATTACK_DICE.shape),
)


@lru_cache(maxsize=64)
def build_rule_record(rule_set: RuleTables) -> Any:
    """Return the RULE_TABLES record of the house rules `rule_set`."""
    record = np.zeros(1, RULE_TABLES)[0]
    record.defense, record.cover_roll = rule_set.get_table(DEFENSE), rule_set.get_table(COVER_ROLL)
    # Successes that score a number of hits also score each lower number.
    descending = rule_set.get_table(SUCCESSES_NEEDED)[..., ::-1]
    record.successes_needed = np.minimum.accumulate(descending, axis=-1)[..., ::-1]
    if ATTACK_DICE in rule_set.replaced or HIT_NUMBER in rule_set.replaced:
        record.changes_dice = True
        record.attack_dice, record.hit_number = rule_set.get_table(ATTACK_DICE), rule_set.get_table(HIT_NUMBER)
    record.checksum = 1 + zlib.crc32(record.tobytes())
    return record


def build_rule_records(rule_sets: Sequence[RuleTables]) -> NDArray[Any]:
    return np.frombuffer(bytearray(b"".join(build_rule_record(each).tobytes() for each in rule_sets)), RULE_TABLES)


def list_house_rule_notes(rule_sets: Sequence[RuleTables]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(note for rule_set in rule_sets for note in rule_set.notes))
