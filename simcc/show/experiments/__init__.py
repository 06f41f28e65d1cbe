"""`simcc.run`: running an experiment, and saving its results with a plot."""

import os
from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from simcc.engine.house_rules.declaration import load_house_rules
from simcc.show.experiments.plot_dispatch import render_plot
from simcc.show.style import get_image_format
from simcc.study.execution.cluster import open_runner
from simcc.study.execution.sampling import Progress
from simcc.study.experiments.execution import ExperimentSource, run_experiment
from simcc.study.experiments.inputs import compute_relative_name


def run(
    experiment: ExperimentSource,
    out: str | os.PathLike[str] | None = None,
    *,
    units: str | os.PathLike[str] | None = None,
    scenario: str | os.PathLike[str] | None = None,
    house_rules: str | os.PathLike[str] | None = None,
    trials: int | None = None,
    precision: float | None = None,
    seed: int | None = None,
    jobs: int | None = None,
    cluster: str | None = None,
    overwrite: bool = False,
    plot: str | os.PathLike[str] | None = None,
    progress: Progress | None = None,
) -> pd.DataFrame:
    """Run an experiment and save its results. Finished jobs are saved too, so repeating the call resumes it.

    Args:
        experiment: The path of an experiment file, or a mapping with the same keys.
        out: The output directory. The default is a directory in `results/`.
        units: A roster file, in place of the experiment's.
        scenario: A scenario's name or file, in place of the experiment's.
        house_rules: A Python file of house rules, in place of the one in the experiment's sweep.
        trials: The trial count of each cell, in place of the experiment's `trials` or `precision`.
        precision: The largest half-width of a 95% interval, in place of the experiment's `trials` or `precision`.
        seed: The random seed, in place of the experiment's.
        jobs: The number of threads or local workers. The default is one for each core.
        cluster: `"local"`, or the address of a Dask scheduler. The default is to use threads.
        overwrite: Whether to replace other work, and edited or unrecognised files, in `out` and at `plot`.
        plot: The path of an additional copy of the plot, ending in .png, .svg or .pdf.
        progress: A function that receives the completed count, the total count and the stage's name.

    Returns:
        The main table. `attrs["run"]` holds run.json, and `attrs["work"]["folder"]` is the output directory.
    """
    if plot is not None:
        get_image_format(Path(plot))
    if house_rules:
        load_house_rules(str(house_rules))  # the experiment may then name the file
    directory = Path() if isinstance(experiment, Mapping) else Path(experiment).expanduser().parent
    overrides = {
        "units": units and compute_relative_name(directory, units),
        "scenario": compute_relative_name(directory, scenario) if scenario and Path(scenario).suffix else scenario,
        "house_rules": house_rules and compute_relative_name(directory, house_rules),
        "trials": trials,
        "precision": precision,
        "seed": seed,
    }
    with open_runner(cluster, jobs, progress) as runner:
        return run_experiment(
            experiment,
            overrides,
            output_path=out,
            plot_path=None if plot is None else Path(plot),
            overwrite=overwrite,
            render_plot=render_plot,
            runner=runner,
            progress=progress,
        )
