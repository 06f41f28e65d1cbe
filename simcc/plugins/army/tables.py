"""The kernel's tables, from the exact odds of a game's functions."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simcc.engine.errors import UserError
from simcc.plugins.army.functions import Arguments, GameFunctions
from simcc.plugins.army.players import tabulate_goals
from simcc.plugins.army.sheet import MAX_HEALTH, ArmyUnit
from simcc.plugins.army.state import ATTACK, UNIT, WORD_COUNT, Tables

MAX_ATTACK_COUNT = 5_000_000  # entries of the table of attacks


@dataclass(frozen=True)
class TableVariant:
    """Every variant has the same units, perhaps with other stats."""

    units: Sequence[ArmyUnit]
    arguments: Arguments
    spills: bool


def build_tables(functions: GameFunctions, variants: Sequence[TableVariant], max_distance: int) -> Tables:
    """The tables depend on the arguments alone, since saved jobs are found by their digest."""
    all_units = [unit for variant in variants for unit in variant.units]
    max_range = min(max((unit.get_engine_stat("range") for unit in all_units), default=0), max_distance)
    shape = len(variants), len(variants[0].units)
    attacks_shape = *shape, shape[1], max_range + 2, 1 + functions.uses_moved
    if (attack_count := int(np.prod(attacks_shape))) > MAX_ATTACK_COUNT:
        raise UserError(
            f"{shape[1]} units at {max_range + 1:,} distances in {shape[0]:,} variants give {attack_count:,} attacks: "
            f"the limit is {MAX_ATTACK_COUNT:,}. Sweep fewer stats, or measure range and distance in larger steps."
        )
    units, attacks = np.zeros(shape, UNIT), np.zeros(attacks_shape, ATTACK)
    for stat in ("figures", "health", "move"):
        units[stat] = np.reshape([unit.get_engine_stat(stat) for unit in all_units], shape)
    units["cost"] = np.reshape([unit.cost for unit in all_units], shape)
    morale, thresholds = np.zeros((*shape, units["figures"].max(initial=1)), np.int64), list[int]()
    for index, variant in enumerate(variants):
        damage_indices = functions.tabulate_damage(variant.units, max_distance, variant.arguments)
        keys = damage_indices * (MAX_HEALTH + 1) + units["health"][index, :, None, None]
        attacks[index, :, :, : keys.shape[2]] = _build_attacks(functions, keys, variant.spills, thresholds)
        attacks["goal"][index] = tabulate_goals(attacks["kill_rate"][index].max(axis=3))[..., None]
        for unit, row in zip(variant.units, morale[index], strict=True):
            probabilities = functions.tabulate_morale(unit, variant.arguments)
            row[: len(probabilities)] = np.round(probabilities * WORD_COUNT)
    return Tables(units, attacks, attacks["kill_rate"].max(axis=(3, 4)), np.array(thresholds, np.int64), morale)


def _build_attacks(
    functions: GameFunctions, keys: NDArray[np.int64], spills: bool, all_thresholds: list[int]
) -> NDArray[Any]:
    """Return a record for each of `keys`, which encode a distribution and a health. Extend `all_thresholds`."""
    distinct_keys, first_indices, inverse = np.unique(keys, return_index=True, return_inverse=True)
    records = np.zeros(len(distinct_keys), ATTACK)
    for index in np.argsort(first_indices):
        damage_index, health = divmod(int(distinct_keys[index]), MAX_HEALTH + 1)
        thresholds = functions.damage_thresholds[damage_index][: None if spills else health]
        rate = sum(thresholds) / WORD_COUNT / health if spills else compute_kill_rate(thresholds, health)
        records[index] = len(all_thresholds), len(thresholds), rate, 0
        all_thresholds += thresholds
    return records[inverse]


@lru_cache(maxsize=10_000)
def compute_kill_rate(thresholds: tuple[int, ...], health: int) -> float:
    """Return 1 / the mean number of attacks that deal `health` damage, or 0 if they deal none."""
    if not thresholds:
        return 0.0
    probabilities = -np.diff(thresholds, append=0)[::-1] / WORD_COUNT  # of the most damage, down to 1
    means = np.zeros(len(thresholds) + health)  # by the health left, from 1 − len(thresholds)
    for start in range(health):
        stop = start + len(thresholds)
        means[stop] = (1 + probabilities @ means[start:stop]) / probabilities.sum()
    return float(1 / means[-1])
