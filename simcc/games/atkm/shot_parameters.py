"""The parameters that the models share, and the dice counts and thresholds derived from them."""

from collections.abc import Callable
from typing import Any

import numpy as np

from simcc.engine.errors import UserError
from simcc.engine.parameter_grid import ParameterGrid
from simcc.engine.parameters import Choice, Flag, Integer, Number
from simcc.games.atkm import rules
from simcc.games.atkm.rules import CHARTS, CLASSES, COLOURS, FACINGS

MAX_DICE = 99
MAX_DISTANCE = 600  # inches; keeps every saving pool within the engine's MAX_POOL

DISTANCE = Number("distance", "Inches to the target.", 12, 0, MAX_DISTANCE)
COVER = Integer("cover", "Saving dice added by the target's cover.", 0, 0, 3)
STATE = Choice("state", "The firer's colour. Yellow needs 1 more to hit, and red 2 more.", "green", COLOURS)
HIT_ON = Integer("hit_on", "The lowest die on which a green unit hits.", 4, 2, 6)
SAVE_ON = Integer("save_on", "The lowest die that saves.", 4, 2, 6, ruling=True)
FIRER_MOVED = Flag("firer_moved", "The firer moved: +2 saving dice.")
EFFECT_DICE = Choice(
    "effect_dice",
    "Once net hits exceed toughness, roll an effect die for each of them, or for each above toughness.",
    "net_hits",
    ("net_hits", "above_toughness"),
    ruling=True,
)
CHART_KEYS = {"firing_dice": "calibre", "saving_dice": "armour", "toughness": "armour"}
CHART_PARAMETERS = tuple(
    Integer(
        f"{class_name}_{chart}",
        f"The {chart.replace('_', ' ')} of {class_name} {CHART_KEYS[chart]}.",
        printed,
        0,
        MAX_DICE,
    )
    for chart, values in CHARTS.items()
    for class_name, printed in zip(CLASSES, values, strict=True)
)
AFV_TARGET_PARAMETERS = (
    Choice("armour", "The AFV's class, which gives its saving dice and toughness.", None, CLASSES),
    Integer("saving_dice", "Saving dice before modifiers, in place of the armour's.", None, 0, MAX_DICE),
    Integer("toughness", "Toughness, in place of the armour's.", None, 0, MAX_DICE),
    Choice("facing", "The side that is hit: −2 saving dice for the flank, −3 for the rear.", "front", FACINGS),
    Flag("target_moved", "The AFV moved: +2 saving dice."),
)
FIRE_PARAMETERS = (DISTANCE, COVER, STATE, HIT_ON, SAVE_ON)

SAVES_NOTE = f"Ruling: a saving die saves on {SAVE_ON.default}+, since the text does not say. Change it with save_on."


def map_rule(rule: Callable[..., Any], *columns: Any) -> Any:
    """Apply `rule` to each cell, calling it once per combination of the distinct values in `columns`."""
    values, indices = zip(*(np.unique(column, return_inverse=True) for column in columns), strict=True)
    return np.vectorize(rule, otypes=[int])(*np.ix_(*values))[indices]


def get_chart_value(cells: ParameterGrid, chart: str, class_index: Any) -> Any:
    """Return each cell's entry of `chart` for the class at `class_index`."""
    return np.choose(np.asarray(class_index, int), [cells.get_numeric_values(f"{name}_{chart}") for name in CLASSES])


def get_armour_stat(cells: ParameterGrid, name: str) -> Any:
    """Return the parameter `name` if it is specified, or else the chart value for the `armour` class."""
    if cells.is_specified(name):
        return cells.get_numeric_values(name)
    if not cells.is_specified("armour"):
        raise UserError(f"Give {name}=…, or armour=light, medium or heavy.")
    return get_chart_value(cells, name, cells.get_numeric_values("armour"))


def build_threshold_stats(cells: ParameterGrid) -> dict[str, Any]:
    hit_on = map_rule(
        rules.compute_hit_threshold, cells.get_numeric_values("hit_on"), cells.get_numeric_values("state")
    )
    return {"hit_on": hit_on, "save_on": cells.get_numeric_values("save_on")}


def compute_saving_modifier(cells: ParameterGrid, effective_range: int, firer_moved: Any, auto_loading: Any) -> Any:
    """Return the saving dice that any target gains from range, cover and the firer's state."""
    range_modifier = map_rule(rules.compute_range_modifier, cells.get_numeric_values("distance"), effective_range)
    return range_modifier + rules.compute_common_modifier(cells.get_numeric_values("cover"), firer_moved, auto_loading)


def build_afv_stats(cells: ParameterGrid, firing_dice: Any, auto_loading: Any) -> dict[str, Any]:
    """Return the fields of `ShotStats` for a heavy weapon's shot at the AFV that `cells` describes."""
    modifier = compute_saving_modifier(
        cells, rules.HEAVY_WEAPONS_RANGE, cells.get_numeric_values("firer_moved"), auto_loading
    )
    modifier = modifier + rules.compute_afv_modifier(
        cells.get_numeric_values("facing"), cells.get_numeric_values("target_moved")
    )
    return build_threshold_stats(cells) | {
        "firing_dice": firing_dice,
        "saving_dice": map_rule(rules.count_saving_dice, get_armour_stat(cells, "saving_dice"), modifier),
        "toughness": get_armour_stat(cells, "toughness"),
        "excess_only": cells.get_numeric_values("effect_dice"),
    }


def list_ruling_notes(cells: ParameterGrid) -> list[str]:
    return [] if cells.is_specified("save_on") else [SAVES_NOTE]
