"""Every calibre against every armour class, and the chart values that best meet target kill probabilities."""

from collections.abc import Mapping
from itertools import combinations_with_replacement
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from simcc.engine.errors import UserError
from simcc.engine.parameters import Choice, Number, normalize_identifier
from simcc.games.atkm.roll_models.shot import SHOT
from simcc.games.atkm.rules import CHARTS, CLASSES, FACINGS
from simcc.games.atkm.shot_parameters import CHART_KEYS, CHART_PARAMETERS
from simcc.study.odds import odds
from simcc.study.sweep import parse_grid

PAIRING_AXES = {"calibre": CLASSES, "armour": CLASSES, "facing": FACINGS}
SEARCH_RANGES = {"firing_dice": range(1, 31), "saving_dice": range(21), "toughness": range(13)}
SELDOM_THRESHOLD = 0.05
ERROR_WEIGHT = 1e12  # cost per unit of squared error; changing a chart value by 1 costs 1

Pairing = tuple[int, int, int]  # calibre, armour and facing


def calibres(
    settings: Mapping[str, Any] | None = None,
    /,
    *,
    kills: Mapping[str, Any] | None = None,
    tolerance: float | str = 0.005,
    **parameters: Any,
) -> pd.DataFrame:
    """Tabulate the exact probability to hurt and to destroy an AFV, by calibre, armour and facing.

    Args:
        settings: Parameters of `atkm.shot` as a mapping, with one value each.
        kills: Target kill probabilities, as `{"heavy/heavy": 0.25, "light/light/rear": "40%"}`. The table then uses the
            chart that meets every target with the least change, or else the chart with the least error.
        tolerance: The largest difference from a target in `kills` that counts as meeting it.
        **parameters: Parameters of `atkm.shot` as keywords. They override `settings`.

    Returns:
        One row per pairing, with a `verdict` on extreme ones. With `kills`, `attrs["tuned"]` maps each changed chart
        parameter to its new value.
    """
    overrides = parse_single_values({**(settings or {}), **parameters})
    frame = build_pairing_table(overrides)
    if not kills:
        return frame
    targets = parse_kill_targets(kills)
    max_error = parse_probability("tolerance", tolerance)
    chart = {parameter.name: overrides.get(parameter.name, parameter.default) for parameter in CHART_PARAMETERS}
    tuned = {
        name: value
        for name, value in optimize_chart(overrides, chart, targets, max_error).items()
        if value != chart[name]
    }
    before, frame = frame["destroyed"], build_pairing_table(overrides | tuned)
    target_column = np.full([*map(len, PAIRING_AXES.values())], np.nan)
    target_column[tuple(np.transpose([*targets]))] = [*targets.values()]
    frame.insert(len(frame.columns) - 1, "wanted", target_column.ravel())
    frame.insert(len(frame.columns) - 1, "before", before)
    error = float((frame["destroyed"] - frame["wanted"]).abs().max())
    changes = ", ".join(f"{name.replace('_', ' ')} from {chart[name]} to {value}" for name, value in tuned.items())
    frame.attrs["tuned"] = tuned
    frame.attrs["verdicts"][:0] = [
        f"Change {changes}." if tuned else "Keep the charts as they are.",
        f"The largest miss is {100 * error:.2f} percentage points."
        + " No values in the search meet every target." * (error > max_error),
    ]
    if tuned:
        frame.attrs["notes"].append(f"To use them: {' '.join(f'{name}={value}' for name, value in tuned.items())}")
    return frame


def parse_single_values(overrides: Mapping[str, Any]) -> dict[str, Any]:
    values = {name: axis.values for name, axis in parse_grid(SHOT, overrides).axes.items()}
    for name in values:
        if name in PAIRING_AXES or name in CHARTS:
            raise UserError(
                f"The table covers every {name}. To change a chart, give a value such as heavy_toughness=4."
            )
        if len(values[name]) > 1:
            raise UserError(f"{name} takes one value here. To sweep it, use: simcc odds atkm.shot")
    return {name: value for name, [value] in values.items()}


def build_pairing_table(overrides: dict[str, Any]) -> pd.DataFrame:
    shots = odds(SHOT, PAIRING_AXES | overrides)
    frame = shots[list(PAIRING_AXES)].copy()
    for chart, printed in CHARTS.items():
        by_class = {
            class_name: overrides.get(f"{class_name}_{chart}", value)
            for class_name, value in zip(CLASSES, printed, strict=True)
        }
        frame[chart] = frame[CHART_KEYS[chart]].map(by_class)
    hurts = frame["hurts"] = shots[[outcome.name for outcome in SHOT.outcomes[1:]]].sum(axis=1)
    frame["destroyed"] = shots["destroyed"]
    extremes = {
        "cannot hurt": hurts == 0,
        "seldom hurts": hurts < SELDOM_THRESHOLD,
        "seldom fails": hurts > 1 - SELDOM_THRESHOLD,
    }
    frame["verdict"] = np.select(list(extremes.values()), list(extremes), "")
    frame.attrs = {
        "parameters": list(PAIRING_AXES),
        "outcomes": dict.fromkeys(("hurts", "destroyed", "wanted", "before"), "flag"),
        "verdicts": [
            f"{flag.capitalize()}: {describe_pairings(frame, flag)}."
            for flag in extremes
            if describe_pairings(frame, flag)
        ],
        "notes": [
            f"Seldom is under {SELDOM_THRESHOLD:.0%}. Any die can miss, so no shot strictly cannot fail.",
            *shots.attrs["notes"],
        ],
    }
    return frame


def describe_pairings(frame: pd.DataFrame, verdict: str) -> str:
    """List the pairings of `frame` that have `verdict`, as text."""
    flagged = frame[frame["verdict"] == verdict].groupby(["calibre", "armour"], sort=False)["facing"].agg(list)
    return "; ".join(
        f"{calibre} calibre on {armour} armour" + (f" ({', '.join(facings)})" if len(facings) < len(FACINGS) else "")
        for calibre, armour, facings in flagged.reset_index().to_numpy()
    )


def parse_probability(name: str, value: Any) -> float:
    text = str(value).strip()
    try:
        return Number(name, "").parse(text)
    except UserError:
        raise UserError(f"{name} must be a chance, such as 0.25 or 25%, not {text[:100]!r}.") from None


def parse_kill_targets(kills: Mapping[str, Any]) -> dict[Pairing, float]:
    targets: dict[Any, float] = {}
    for key, probability in kills.items():
        tokens = str(key).split("/")
        if len(tokens) not in (2, 3):
            raise UserError(
                f"Write a kill as calibre/armour or calibre/armour/facing, such as heavy/medium, not {key!r}."
            )
        pairing = tuple(
            choices.index(Choice(name, "", None, choices).parse(normalize_identifier(token)))
            for (name, choices), token in zip(PAIRING_AXES.items(), [*tokens, FACINGS[0]], strict=False)
        )
        if pairing in targets:
            raise UserError(f"{key} is given twice.")
        targets[pairing] = parse_probability(key, probability)
    return dict(sorted(targets.items()))  # a fixed summation order, so that rounding breaks ties the same way


def optimize_chart(
    overrides: dict[str, Any], chart: dict[str, int], targets: dict[Pairing, float], max_error: float
) -> dict[str, int]:
    """Return the chart of least cost in which no class has fewer dice or less toughness than a lighter one.

    The cost is the distance from `chart`, plus `ERROR_WEIGHT` × each target's squared error beyond `max_error`.
    """
    firing, saving, toughness = (np.array(values) for values in SEARCH_RANGES.values())
    shots = odds(SHOT, {"facing": FACINGS, **SEARCH_RANGES} | overrides)
    kills = shots["destroyed"].to_numpy().reshape(len(FACINGS), len(firing), len(saving), len(toughness))
    firing_indices = np.array([*combinations_with_replacement(range(len(firing)), len(CLASSES))])
    # Dynamic programming over the armour classes: for fixed firing dice, the cost of (saving dice, toughness) is the
    # class's own cost plus the minimum cost of the lighter class over values that are no greater.
    class_costs: list[NDArray[np.float64]] = []
    current_firing = [chart[f"{class_name}_firing_dice"] for class_name in CLASSES]
    lighter_cost = np.abs(firing[firing_indices] - current_firing).sum(axis=1)[:, None, None]
    for armour, class_name in enumerate(CLASSES):
        saving_steps = abs(saving - chart[f"{class_name}_saving_dice"])
        toughness_steps = abs(toughness - chart[f"{class_name}_toughness"])
        cost = lighter_cost + (saving_steps[:, None] + toughness_steps).astype(float)
        for (calibre, target, facing), probability in targets.items():
            if target == armour:
                error = abs(kills[facing] - probability)
                cost += (ERROR_WEIGHT * np.maximum(error - max_error, 0) ** 2 + error / 100)[firing_indices[:, calibre]]
        class_costs.append(cost)
        lighter_cost = np.minimum.accumulate(np.minimum.accumulate(cost, axis=1), axis=2)
    best_index = lighter_cost[:, -1, -1].argmin()
    best_chart = {
        f"{class_name}_firing_dice": int(firing[index])
        for class_name, index in zip(CLASSES, firing_indices[best_index], strict=True)
    }
    saving_index, toughness_index = len(saving), len(toughness)
    for class_name, cost in reversed([*zip(CLASSES, class_costs, strict=True)]):
        allowed = cost[best_index, : saving_index + 1, : toughness_index + 1]
        saving_index, toughness_index = map(int, np.unravel_index(allowed.argmin(), allowed.shape))
        best_chart |= {
            f"{class_name}_saving_dice": int(saving[saving_index]),
            f"{class_name}_toughness": int(toughness[toughness_index]),
        }
    return {name: best_chart[name] for name in chart}
