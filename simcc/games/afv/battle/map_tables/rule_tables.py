"""The replaceable rules as one record of tables, so that a house rule needs no compiling."""

from functools import cache
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simcc.engine.dtypes import make_record_dtype
from simcc.engine.house_rules.parameter import NO_TABLES, RuleTables
from simcc.games.afv.house_rules import (
    ATTACK_TOTAL_RULE,
    BOG_RULE,
    DEFENSE_MORALE_RULE,
    DEFENSE_RESULT_RULE,
    FIREPOWER_RULE,
    SPOTTING_RULE,
    TARGETING_RULE,
)

BUILT_IN_RULES = b""
FUNCTIONS_BY_FIELD = {
    "min_hit_roll": TARGETING_RULE,
    "firepower": FIREPOWER_RULE,
    "attack_total": ATTACK_TOTAL_RULE,
    "defense_morale": DEFENSE_MORALE_RULE,
    "max_bog_roll": BOG_RULE,
    "spotting_modifier": SPOTTING_RULE,
}
RULE_TABLES = make_record_dtype(
    *((name, np.int16, function.shape) for name, function in FUNCTIONS_BY_FIELD.items()),
    ("hit_chance", np.int8, TARGETING_RULE.shape),  # in 36ths
    ("has_defense_results", np.int8),  # the built-in rule is not tabulated, since its domain is large
    ("defense_results", np.int8, DEFENSE_RESULT_RULE.shape),
)


def encode_rules(rules: RuleTables) -> NDArray[Any]:
    """An array of one `RULE_TABLES`."""
    records = np.zeros(1, RULE_TABLES)
    for name, function in FUNCTIONS_BY_FIELD.items():
        records[name] = rules.get_table(function)
    rolls = np.array([white * coloured for white, coloured in product(range(1, 7), repeat=2)])
    records["hit_chance"] = (rolls >= records["min_hit_roll"][..., None]).sum(axis=-1)
    if DEFENSE_RESULT_RULE in rules.replaced:
        records["has_defense_results"], records["defense_results"] = True, rules.get_table(DEFENSE_RESULT_RULE)
    return records


def decode_rules(rule_bytes: bytes) -> NDArray[Any]:
    """An array of one `RULE_TABLES`, from its bytes or `BUILT_IN_RULES`."""
    return np.frombuffer(bytearray(rule_bytes), RULE_TABLES) if rule_bytes else _encode_built_in_rules()


@cache
def _encode_built_in_rules() -> NDArray[Any]:
    return encode_rules(NO_TABLES)
