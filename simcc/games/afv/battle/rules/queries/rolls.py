"""The rules that a house rule can replace, read from their tables."""

from typing import Any

from simcc.engine.compilation.linking import battle_function, inline_battle_function
from simcc.games.afv.battle.map_tables.records import MapTables
from simcc.games.afv.battle.simd import i64
from simcc.games.afv.house_rules import MAX_DISTANCE, MAX_HINDRANCE, MAX_TOTAL, MIN_STRENGTH
from simcc.games.afv.rules import MAX_STRENGTH, MIN_DICE_SUM, resolve_vehicle_defense_roll

Rules = Any  # a RULE_TABLES record


@inline_battle_function
def look_up_by_sight(table: Any, distance: int, hindrance: int) -> int:
    return i64(table[min(distance, MAX_DISTANCE), min(hindrance, MAX_HINDRANCE)])


@battle_function
def is_hit(tables: MapTables, product: int, distance: int, hindrance: int) -> bool:
    return product >= look_up_by_sight(tables.rules.min_hit_roll, distance, hindrance)


@battle_function
def get_hit_chance(tables: MapTables, distance: int, hindrance: int) -> int:
    """In 36ths."""
    return look_up_by_sight(tables.rules.hit_chance, distance, hindrance)


@battle_function
def get_attack_total(rules: Rules, strength: int, dice_sum: int) -> int:
    return i64(rules.attack_total[min(strength, MAX_STRENGTH) - MIN_STRENGTH, dice_sum - MIN_DICE_SUM])


@battle_function
def get_defense_result(rules: Rules, attack: int, defense: int, doubles: bool, broken: bool, civilian: bool) -> int:
    """The value of a `VehicleResult`."""
    if not rules.has_defense_results:
        return resolve_vehicle_defense_roll(attack, defense, doubles, broken, civilian).value
    attack, defense = min(max(attack, 0), MAX_TOTAL), min(max(defense, 0), MAX_TOTAL)
    return i64(rules.defense_results[attack, defense, int(doubles), int(broken), int(civilian)])
