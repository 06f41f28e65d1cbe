"""The parameters of a shot, and their conversion to the stats that its rules read."""

from typing import Any

import numpy as np

from simcc.engine.house_rules.cell_rules import CellRules
from simcc.engine.parameter_grid import ParameterGrid
from simcc.engine.parameters import Choice, Flag, Integer, UnitName
from simcc.engine.unit_stats import UnitStatReader
from simcc.games.afv.house_rules import (
    FACING_OFFSETS,
    FIREPOWER_RULE,
    HIT_RULES,
    SHOT_RULES,
    TARGETING_RULE,
    select_house_rules,
)
from simcc.games.afv.roll_models.attack import BROKEN, NO_TABLE, STATUS_COUNT, STATUS_STRIDE, SUPPRESSED
from simcc.games.afv.roll_models.checks import DECK, DISTANCE, HINDRANCE
from simcc.games.afv.roll_models.rule_stats import (
    FACINGS,
    build_facing_stats,
    build_hit_table,
    needs_hit_table,
    read_facing,
)
from simcc.games.afv.rules import FRONT, MAX_STAT, REAR, compute_condition_modifier
from simcc.games.afv.rulings import BROKEN_MORALE_OFFSET, HULL_DOWN_COVER, MINE_FIREPOWER, TIE

WEAPONS = ("gun", "placed", "mortar", "small_arms", "mine", "hidden_mine", "artillery", "bomb", "strafing")
TARGET_TYPES = ("afv", "unarmoured", "civilian")
HEIGHTS = ("below", "level", "above")
NO_SHOT, AUTOMATIC, AIMED, SPOTTED = range(4)  # how an attack reaches its target

DEFENSE_PARAMETERS = (
    Integer("firepower", "The attack's printed firepower. Or name the attacker.", None, 0, MAX_STAT),
    Integer("morale", "The target's printed morale. Or name the target.", None, 1, MAX_STAT),
    UnitName("attacker", "A unit whose main weapon fires. A stat given as well replaces the unit's."),
    UnitName("target", "A vehicle to fire at. A stat given as well replaces the unit's."),
    Choice("facing", "The side that is hit. Side equals front, and the rear halves morale (B.1).", "front", FACINGS),
    Flag("hull_down", "The target is under a Hull Down marker (C.1)."),
    Choice("state", "Whether the target is already broken (O, P).", "fresh", ("fresh", "broken")),
    Choice(
        "weapon",
        "gun is any aimed anti-tank ordnance; placed is a Molotov cocktail or a mine set by hand. Mortars and small "
        "arms cannot harm an AFV (M). Hidden mines and bombs strike the rear (J, L).",
        "gun",
        WEAPONS,
    ),
    Choice("target_type", "Any weapon harms the last two, and a tie wrecks a civilian (A.3, M).", "afv", TARGET_TYPES),
    Choice("height", "Where the attacker stands: direct fire is +1 from above and −1 from below.", "level", HEIGHTS),
    Flag("second_floor", "The attack comes from a second floor, and so strikes the rear (F.8)."),
    Flag("attacker_veteran", "+1 to a vehicle's firepower and range."),
    Flag("attacker_suppressed", "−1 to a vehicle's firepower and range. A named gun or hand weapon cannot fire."),
    Flag("target_veteran", "+1 morale."),
    Flag("target_suppressed", "−1 morale."),
    Flag("target_moving", "The shot is opportunity fire. It matters only where tie=base_game."),
    Integer("broken_morale", "The target's printed morale when broken, if it differs.", None, 1, MAX_STAT),
    DECK,
    HULL_DOWN_COVER,
    BROKEN_MORALE_OFFSET,
    TIE,
    MINE_FIREPOWER,
    *FACING_OFFSETS,
    select_house_rules(*HIT_RULES),
)
SHOT_PARAMETERS = (
    *DEFENSE_PARAMETERS[:4],
    DISTANCE,
    HINDRANCE,
    Integer("range", "The weapon's range, past which it misses. The named attacker's, or unlimited.", None, 0, 999),
    *DEFENSE_PARAMETERS[4:-1],
    select_house_rules(*SHOT_RULES),
)


def build_attack_stats(
    cells: ParameterGrid, rules: CellRules, attacker: UnitStatReader, armoured: Any, has_distance: bool
) -> tuple[dict[str, Any], list[str]]:
    attacker.reject_units(
        lambda unit: unit.is_infantry or unit.kind in ("machine_gun", "mortar"),
        "give its firepower, with weapon=small_arms or weapon=mortar, or try afv.battle.",
    )
    weapon = attacker.read_stat("weapon", lambda unit: WEAPONS.index("placed" if unit.placed else "gun"))

    def is_weapon_in(*weapons: str) -> Any:
        return np.isin(np.arange(len(WEAPONS)), [WEAPONS.index(name) for name in weapons])[weapon.astype(int)]

    is_mine, is_direct = is_weapon_in("mine", "hidden_mine"), is_weapon_in("gun", "placed", "mortar", "small_arms")
    if not cells.is_specified("firepower"):
        attacker.reject_units(lambda unit: not unit.firepower, "it has no main gun.")
    firepower = attacker.read_stat(
        "firepower", lambda unit: unit.firepower, cells.get_numeric_values("mine_firepower") if is_mine.all() else None
    )
    is_vehicle = attacker.read_each(lambda unit: unit.is_vehicle, 1)
    suppressed = cells.get_numeric_values("attacker_suppressed")
    bonus = (
        is_direct * is_vehicle * compute_condition_modifier(cells.get_numeric_values("attacker_veteran"), suppressed)
    )
    strength = firepower + bonus + is_direct * (cells.get_numeric_values("height") - HEIGHTS.index("level"))
    fires = ~(is_direct & (suppressed > is_vehicle))
    harms = ~(is_weapon_in("mortar", "small_arms") & armoured)
    notes = [] if harms.all() else ["Mortars and small arms cannot attack an AFV (M): those rows show no effect."]
    stats = {"distance": 0, "hindrance": 0}
    aim: Any = AUTOMATIC
    if has_distance:
        if (is_direct | is_weapon_in("artillery")).any():
            stats = {name: cells.get_numeric_values(name) for name in stats}
        if rules.is_replaced(FIREPOWER_RULE):
            change = rules.evaluate(FIREPOWER_RULE, firepower, stats["distance"]) - firepower
            strength = strength + change * is_weapon_in("gun", "placed", "mortar")
        weapon_range = attacker.read_stat("range", lambda unit: unit.range or 0, np.inf) + bonus
        unaimed = is_weapon_in("placed", "small_arms")
        strength = strength - unaimed * stats["hindrance"]
        in_range = (stats["distance"] <= weapon_range) & ~(unaimed & (strength < 1))
        if attacker.units:  # H: vehicles and guns cannot fire into their own hex
            in_range = in_range & (stats["distance"] >= attacker.read_each(lambda unit: unit.kind != "weapon"))
        fires = fires & (in_range | ~is_direct)
        aim = np.select(
            [~fires, ~harms, is_weapon_in("gun", "mortar"), is_weapon_in("artillery")],
            [NO_SHOT, AUTOMATIC, AIMED, SPOTTED],
            AUTOMATIC,
        )
        if is_weapon_in("artillery").any():
            notes.append(
                "Ruling: artillery counts as a hit if its drift leaves the target among the seven hexes attacked."
            )
        if is_weapon_in("bomb", "strafing").any():
            notes.append("Ruling: aircraft make no targeting roll.")
    is_from_above = (is_direct & (cells.get_numeric_values("second_floor") > 0)) | is_weapon_in("hidden_mine", "bomb")
    return {
        "min_hit_roll": rules.evaluate(TARGETING_RULE, stats["distance"], stats["hindrance"]),
        "aim": aim,
        "mined": is_mine,
        "attack.strength": strength,
        "attack.breaching": firepower * is_weapon_in("gun", "artillery", "bomb"),
        "attack.harms": harms & fires,
        "facing": np.select([is_from_above, is_weapon_in("mine")], [REAR, FRONT], read_facing(cells, "facing")),
    }, notes


def compute_broken_morale(cells: ParameterGrid, printed_broken_morale: Any, morale: Any) -> Any:
    """Return `printed_broken_morale`, or `morale` + `broken_morale_offset` where that is NaN."""
    return np.where(
        np.isnan(printed_broken_morale),
        np.maximum(morale + cells.get_numeric_values("broken_morale_offset"), 0),
        printed_broken_morale,
    )


def build_shot_stats(cells: ParameterGrid) -> tuple[dict[str, Any], list[str]]:
    attacker, target = UnitStatReader(cells, "attacker"), UnitStatReader(cells, "target")
    rules = CellRules(cells)
    target.reject_units(
        lambda unit: not unit.is_vehicle, "only vehicles defend in this way. Try afv.duel or afv.battle."
    )
    morale = target.read_stat("morale", lambda unit: unit.morale)
    target_type = target.read_stat(
        "target_type",
        lambda unit: TARGET_TYPES.index(
            "civilian" if unit.kind == "civilian" else "unarmoured" if unit.unarmoured else "afv"
        ),
    )
    attack, notes = build_attack_stats(
        cells, rules, attacker, target_type == TARGET_TYPES.index("afv"), "distance" in cells.parameters
    )
    printed_broken_morale = target.read_stat("broken_morale", lambda unit: unit.broken_morale or np.nan, np.nan)
    uses_base_tie = cells.get_numeric_values("tie") == TIE.choices.index("base_game")
    moving = cells.get_numeric_values("target_moving") > 0
    hull_down = cells.get_numeric_values("hull_down") * ~attack.pop("mined")
    if "shots" in cells.parameters and any(unit.one_use for unit in attacker.units):
        notes.append("A one-use weapon (K) is taken to be replaced for each shot.")
    broken_morale = compute_broken_morale(cells, printed_broken_morale, morale)
    stats = attack | build_facing_stats(cells, rules, target, attack.pop("facing"), morale, broken_morale)
    stats |= {
        "attack.table_start": NO_TABLE,
        "attack.status_stride": STATUS_STRIDE * ("shots" in cells.parameters),
        "attack.breaching": attack["attack.breaching"] * hull_down,
        "target.morale": morale,
        "target.broken_morale": broken_morale,
        "target.veteran": cells.get_numeric_values("target_veteran"),
        "target.cover": hull_down * cells.get_numeric_values("hull_down_cover"),
        "target.civilian": target_type == TARGET_TYPES.index("civilian"),
        "target.crew": 0,
        "target.tie_breaks": uses_base_tie & moving,
        "target.tie_suppresses": uses_base_tie,
        "status": BROKEN * cells.get_numeric_values("state")
        + SUPPRESSED * cells.get_numeric_values("target_suppressed"),
        "attacker_deck": cells.get_numeric_values("deck"),
        "target_deck": cells.get_numeric_values("deck"),
    }
    if needs_hit_table(rules):
        statuses = range(STATUS_COUNT) if stats["attack.status_stride"] else [stats["status"]]
        stats |= {
            "attack.table_start": 0,
            "table": build_hit_table(rules, stats, stats, stats["attack.strength"], statuses),
        }
    return stats, [*dict.fromkeys(attacker.notes + target.notes), *notes, *rules.notes]
