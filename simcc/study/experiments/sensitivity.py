"""`[sensitivity]`: the share of an outcome's variance due to each swept parameter, as Sobol indices from SALib."""

import numpy as np
import pandas as pd
from SALib.analyze import sobol as sobol_analysis
from SALib.sample import sobol as sobol_sampling

from simcc.engine.errors import UserError
from simcc.engine.rolls import RollModel
from simcc.engine.stats.intervals import compute_standard_error
from simcc.study.experiments.plan import Plan, convert_points_to_indices, list_swept_names
from simcc.study.experiments.results import MAIN_TABLE, Tables
from simcc.study.experiments.schema import SensitivityOptions
from simcc.study.sweep import check_size

ROLL_SAMPLE_COUNT, BATTLE_SAMPLE_COUNT, MIN_SAMPLE_COUNT = 8_192, 256, 16
MAX_CELL_COUNT = 1_000_000
NOISE_NOTE_THRESHOLD = 0.05  # sampling variance as a share of the outcome's variance
SALIB_KEYS = {"alone": "S1", "total": "ST"}  # by column


def run_sensitivity(plan: Plan, options: SensitivityOptions) -> Tables:
    seed, values = plan.experiment.seed, plan.parse_sweep()
    plan.reject_keys("plot")
    if len(factors := list_swept_names(values)) < 2:
        raise UserError(f"[sensitivity] needs two or more parameters that vary in [sweep], not {len(factors)}.")
    sample_count = get_sample_count(plan)
    check_size(sample_count * (len(factors) + 2), MAX_CELL_COUNT)
    problem = {"num_vars": len(factors), "names": factors, "bounds": [[0, 1]] * len(factors)}
    points = sobol_sampling.sample(problem, sample_count, calc_second_order=False, seed=seed)
    # Points that map to the same cell share one evaluation.
    indices, cell_indices = np.unique(convert_points_to_indices(values, points), axis=0, return_inverse=True)
    cells = plan.build_grid_from_indices(values, indices)
    outcome = plan.find_outcome(options.outcome, plan.list_outcomes(cells)).name
    odds = plan.evaluate_cells(cells)
    results = odds[outcome].to_numpy()[cell_indices]
    has_variance = np.ptp(results) > 1e-12 * np.abs(results).max()
    # SALib treats a seed of 0 as no seed.
    analysis = sobol_analysis.analyze(problem, results, False, seed=seed + 1) if has_variance else {}
    frame = pd.DataFrame({"factor": factors})
    for column, key in SALIB_KEYS.items():
        share, half_width = analysis.get(key, 0.0), analysis.get(f"{key}_conf", 0.0)  # SALib's 95% bootstrap interval
        figures = (share, share - half_width, share + half_width)
        for suffix, figure in zip(("", "_low", "_high"), figures, strict=True):
            frame[f"{column}{suffix}"] = np.clip(figure, 0, 1)
    frame = frame.sort_values("total", ascending=False, kind="stable", ignore_index=True)
    notes = [
        f"Shares of the variance of {outcome} over {len(cells):,} cells, with every listed value equally likely. "
        "Alone is a factor's effect by itself, and total adds its interactions with the others."
    ]
    if has_variance and "trials" in odds:
        half_widths = (odds[f"{outcome}_high"] - odds[f"{outcome}_low"]).to_numpy() / 2
        standard_errors = compute_standard_error(half_widths[cell_indices])
        if (noise := np.mean(standard_errors**2) / results.var()) > NOISE_NOTE_THRESHOLD:
            notes.append(f"The dice may account for up to {min(noise, 1):.0%} of the variance: play more trials.")
    largest = ", ".join(f"{factor} ({total:.0%})" for factor, total in frame[["factor", "total"]].head(3).to_numpy())
    verdict = f"{outcome} depends most on {largest}." if has_variance else f"{outcome} is the same in every cell."
    frame.attrs = {
        "table": "sensitivity",
        "notes": [*notes, *odds.attrs["notes"]],
        "parameters": ["factor"],
        "model": plan.model.name,
        "outcomes": dict.fromkeys(SALIB_KEYS, "flag"),
        "main": [outcome],
        "verdicts": [verdict],
    }
    return {MAIN_TABLE: frame, **dict.fromkeys(options.tables, odds)}


def get_sample_count(plan: Plan) -> int:
    count = plan.experiment.samples or (ROLL_SAMPLE_COUNT if isinstance(plan.model, RollModel) else BATTLE_SAMPLE_COUNT)
    if count < MIN_SAMPLE_COUNT or count.bit_count() != 1:
        suggestion = max(MIN_SAMPLE_COUNT, 1 << (count - 1).bit_length())
        raise UserError(
            f"For [sensitivity], samples must be a power of two from {MIN_SAMPLE_COUNT}, "
            f"such as {suggestion}, not {count}."
        )
    return count
