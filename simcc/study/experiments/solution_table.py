"""The main table of `[solve]`: where each cell's curve crosses the target."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from simcc.engine.model import Outcome, OutcomeKind
from simcc.engine.stats.intervals import Floats
from simcc.engine.stats.root_finding import find_crossings, interpolate_root
from simcc.study.experiments.formatting import MAX_VERDICT_COUNT, format_outcome_value, format_setting, format_settings

NO_EFFECT = "has no effect"


def get_band(curve: pd.DataFrame, outcome: str) -> Floats:
    """Return three rows: the estimates, and their lower and upper bounds. A missing bound equals its estimate."""
    suffixes = ("", "_low", "_high")
    return np.array([curve.get(outcome + suffix, curve[outcome]).fillna(curve[outcome]) for suffix in suffixes], float)


def summarize_root(xs: Floats, band: Floats, target: float) -> dict[str, Any]:
    """Return the `crossing` columns and the `remark` of one curve. A bound beyond `xs` is NaN."""
    root = interpolate_root(xs, band, target).to_columns("crossing")
    remark = {0: "not reached", 1: ""}.get(len(find_crossings(xs, band[0], target)), "reached more than once")
    is_constant = len(xs) > 1 and np.ptp(band[0]) == 0
    columns = {name: value if np.isfinite(value) else np.nan for name, value in root.items()}
    return columns | {"remark": NO_EFFECT if is_constant else remark}


def build_solution_table(curves: pd.DataFrame, name: str, outcome: Outcome, target: float) -> pd.DataFrame:
    """For each cell, return the evaluated value of `name` that is nearest to `target`, and the interpolated root."""
    xs, band = curves[name].to_numpy(float), get_band(curves, outcome.name)
    nearest_rows, roots = [], []
    for rows in map(np.asarray, curves.groupby(level=0).indices.values()):
        roots.append(summarize_root(xs[rows], band[:, rows], target))
        if not np.isnan(crossing := roots[-1]["crossing"]):
            upper_index = int(np.searchsorted(xs[rows], crossing))
            rows = rows[max(upper_index - 1, 0) : upper_index + 1]
        nearest_rows.append(rows[np.abs(band[0, rows] - target).argmin()])
    parameters = curves.attrs["parameters"]
    columns = [*parameters, outcome.name, f"{outcome.name}_low", f"{outcome.name}_high", "trials"]
    frame = curves.iloc[nearest_rows].filter(columns).reset_index(drop=True)
    frame = frame.join(pd.DataFrame(roots).drop(columns=[] if "trials" in frame else ["crossing_low", "crossing_high"]))
    swept_names = [key for key in parameters if key != name and frame[key].nunique() > 1]
    verdict_rows = frame.to_dict("records") if len(frame) <= MAX_VERDICT_COUNT else []
    frame.attrs = curves.attrs | {
        "outcomes": {outcome.name: outcome.kind.value, "crossing": OutcomeKind.NUMBER.value},
        "verdicts": [format_verdict(row, swept_names, name, outcome, target) for row in verdict_rows],
    }
    return frame


def format_verdict(row: Mapping[Any, Any], swept_names: list[str], name: str, outcome: Outcome, target: float) -> str:
    prefix = f"At {format_settings({key: row[key] for key in swept_names})}, " if swept_names else ""
    value_text, target_text = format_outcome_value(row[outcome.name], outcome), format_outcome_value(target, outcome)
    nearest_text = f"{format_setting(name, row[name])} gives {value_text}"
    if row["remark"] == NO_EFFECT:
        return f"{prefix}{outcome.name} is {value_text} whatever {name} is, in this range."
    if math.isnan(row["crossing"]):
        return f"{prefix}{outcome.name} does not reach {target_text} in this range. At best, {nearest_text}."
    root_text = f"{name}={row['crossing']:.4g}"
    if bounds := [row[column] for column in ("crossing_low", "crossing_high") if column in row]:
        root_text += (
            f" ({' to '.join('beyond the range' if math.isnan(bound) else f'{bound:.4g}' for bound in bounds)})"
        )
    if row["remark"]:
        root_text += ", and again later"
    return f"{prefix}{outcome.name} reaches {target_text} at {root_text}. The nearest value, {nearest_text}."
