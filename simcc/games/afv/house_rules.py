"""The rule functions that `@simcc.house_rule` can replace, and the settings for the likeliest house rules."""

from simcc.engine.battle.kill_vp import MAX_KILL_VP
from simcc.engine.house_rules.parameter import HouseRulesParameter, make_house_rules_parameter
from simcc.engine.house_rules.rule_function import FLAG, RuleFunction
from simcc.engine.parameters import Integer
from simcc.games.afv.rules import (
    MAX_STAT,
    MAX_STRENGTH,
    VehicleResult,
    compute_facing_morale,
    compute_kill_points,
    compute_min_hit_roll,
    compute_spotting_modifier,
    resolve_vehicle_defense_roll,
)

MAX_DISTANCE, MAX_HINDRANCE = 63, 40
MIN_STRENGTH, MAX_TOTAL = -2, 159
STATS, STRENGTHS, TOTALS = range(MAX_STAT + 1), range(MAX_STRENGTH + 1), range(MAX_TOTAL + 1)
DICE_SUMS = range(2, 13)
SIGHT_ARGUMENTS = {"distance": range(MAX_DISTANCE + 1), "hindrance": range(MAX_HINDRANCE + 1)}
FACING_NAMES = ("front", "rear", "side")  # by FRONT, REAR and SIDE
RESULT_NAMES = tuple(result.name.lower() for result in VehicleResult)

TARGETING_RULE = RuleFunction("afv.targeting", SIGHT_ARGUMENTS, range(1, 38), compute_min_hit_roll)
FIREPOWER_RULE = RuleFunction(
    "afv.firepower",
    {"firepower": STATS, "distance": SIGHT_ARGUMENTS["distance"]},
    STATS,
    lambda firepower, distance: firepower,
)
ATTACK_TOTAL_RULE = RuleFunction(
    "afv.attack_total",
    {"firepower": range(MIN_STRENGTH, MAX_STRENGTH + 1), "roll": DICE_SUMS},
    TOTALS,
    lambda firepower, roll: firepower + roll,
)
DEFENSE_MORALE_RULE = RuleFunction(
    "afv.defense_morale",
    {"morale": STRENGTHS, "facing": FACING_NAMES},
    STRENGTHS,
    lambda morale, facing: compute_facing_morale(morale, FACING_NAMES.index(facing)),
)
DEFENSE_RESULT_RULE = RuleFunction(
    "afv.defense_result",
    {"attack": TOTALS, "defense": TOTALS, "doubles": FLAG, "broken": FLAG, "civilian": FLAG},
    RESULT_NAMES,
    lambda *arguments: RESULT_NAMES[resolve_vehicle_defense_roll(*arguments)],
)
BOG_RULE = RuleFunction("afv.bog", {"bog": STATS}, STATS, lambda bog: bog)
SPOTTING_RULE = RuleFunction("afv.spotting", SIGHT_ARGUMENTS, range(-11, 11), compute_spotting_modifier)
KILL_VP_RULE = RuleFunction(
    "afv.kill_vp",
    {"morale": range(1, MAX_STAT + 1), "firepower": STATS},
    range(MAX_KILL_VP + 1),
    lambda morale, firepower: compute_kill_points(morale),
)
HIT_RULES = (ATTACK_TOTAL_RULE, DEFENSE_MORALE_RULE, DEFENSE_RESULT_RULE)
SHOT_RULES = (TARGETING_RULE, FIREPOWER_RULE, *HIT_RULES)
RULE_FUNCTIONS = (*SHOT_RULES, BOG_RULE, SPOTTING_RULE, KILL_VP_RULE)

FACING_OFFSETS = tuple(
    Integer(
        f"{facing}_morale_offset", f"A house rule: added to a vehicle's morale when its {facing} is hit.", 0, -20, 20
    )
    for facing in ("side", "rear")
)


def select_house_rules(*used_functions: RuleFunction) -> HouseRulesParameter:
    return make_house_rules_parameter(RULE_FUNCTIONS, used_functions)
